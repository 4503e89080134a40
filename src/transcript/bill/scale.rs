//! How a provider's count of tokens compares with our estimate from characters.

use crate::text::tokens::estimate;
use crate::transcript::context::Context;

/// pi's prompt and tools, for a session that does not record them.
const ASSUMED_SYSTEM_TOKENS: f64 = 1_500.0;
/// No tokenizer is further from the estimate than this. A count that is includes something that the session lacks.
const LEAST_DENSITY: f64 = 0.5;
const GREATEST_DENSITY: f64 = 2.5;

/// Turns characters of context into a provider's tokens.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    /// What every request has and the session does not show, such as another agent's system prompt.
    unseen_tokens: f64,
    /// The provider's tokens for one estimated token.
    density: f64,
}

impl Scale {
    /// For a context that no provider has counted.
    pub fn assumed(context: &Context) -> Self {
        Self { unseen_tokens: if context.system_chars() == 0 { ASSUMED_SYSTEM_TOKENS } else { 0.0 }, density: 1.0 }
    }

    /// From the provider's count of `context`. The first count is of little else than what is unseen.
    pub(super) fn measured(earlier: Option<Self>, context: &Context, prompt_tokens: f64) -> Self {
        let estimated = estimate(context.chars()).max(1) as f64;
        let unseen_tokens = earlier.map_or((prompt_tokens - estimated).max(0.0), |scale| scale.unseen_tokens);
        let density = (prompt_tokens - unseen_tokens) / estimated;
        Self { unseen_tokens, density: density.clamp(LEAST_DENSITY, GREATEST_DENSITY) }
    }

    /// The size of a prompt that starts with the first `chars` of the context.
    pub fn prompt_tokens(self, chars: usize) -> f64 {
        self.unseen_tokens + self.tokens(chars)
    }

    pub(super) fn tokens(self, chars: usize) -> f64 {
        self.density * estimate(chars) as f64
    }
}
