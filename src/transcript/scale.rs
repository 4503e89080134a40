//! How a provider's count of tokens compares with our estimate from characters.

use super::context::Context;
use crate::text::tokens::estimate;

/// pi's prompt and tools, for a session that does not record them.
const ASSUMED_SYSTEM_TOKENS: f64 = 1_500.0;
/// No tokenizer is further from the estimate than this. A count that is includes something that the session lacks.
const LEAST_DENSITY: f64 = 0.5;
const GREATEST_DENSITY: f64 = 4.0;
/// The count of a shorter text says more about the framing of messages than about the text.
const TELLING_TOKENS: f64 = 400.0;

/// Turns characters of context into a provider's tokens.
#[derive(Clone, Copy, Debug)]
pub struct Scale {
    /// What every request has and the session does not show, such as another agent's system prompt.
    unseen_tokens: f64,
    /// The provider's tokens for one estimated token of the conversation.
    density: f64,
}

impl Default for Scale {
    fn default() -> Self {
        Self { unseen_tokens: 0.0, density: 1.0 }
    }
}

impl Scale {
    /// For a context that no provider has counted.
    pub fn assumed(context: &Context) -> Self {
        Self { unseen_tokens: if context.system_chars() == 0 { ASSUMED_SYSTEM_TOKENS } else { 0.0 }, density: 1.0 }
    }

    /// From the provider's count of `context`. The first count is of little else than what is unseen.
    pub fn measured(earlier: Option<Self>, context: &Context, prompt_tokens: f64) -> Self {
        let system = estimate(context.system_chars()) as f64;
        let conversation = estimate(context.chars() - context.system_chars()) as f64;
        // Where the session shows the system prompt, a long first prompt is what makes any difference.
        let is_all_seen = conversation >= TELLING_TOKENS && system > 0.0;
        let first = if is_all_seen { 0.0 } else { (prompt_tokens - system - conversation).max(-system / 2.0) };
        let unmeasured = earlier.unwrap_or(Self { unseen_tokens: first, density: 1.0 });
        let counted = prompt_tokens - unmeasured.unseen_tokens - system;
        unmeasured.with_density_of(counted, conversation).unwrap_or(unmeasured)
    }

    /// The same, for text of which `estimated` tokens were `counted` so. `None` if that is too little to tell.
    pub(super) fn with_density_of(self, counted: f64, estimated: f64) -> Option<Self> {
        let density = (counted / estimated).clamp(LEAST_DENSITY, GREATEST_DENSITY);
        (estimated >= TELLING_TOKENS).then_some(Self { density, ..self })
    }

    /// The size of a prompt that starts with the first `chars` of `context`.
    pub fn prompt_tokens(self, context: &Context, chars: usize) -> f64 {
        let system_chars = context.system_chars().min(chars);
        (self.unseen_tokens + estimate(system_chars) as f64).max(0.0) + self.tokens(chars - system_chars)
    }

    /// The size of so much conversation.
    pub fn tokens(self, chars: usize) -> f64 {
        self.density * estimate(chars) as f64
    }
}
