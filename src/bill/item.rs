//! The facts that a bill is made from. Sizes are in the provider's tokens.

use crate::provider::{Cause, Terms, Tokens, Wait};
use crate::session::Usage;

#[derive(Debug)]
pub(super) enum Item {
    Request(Request),
    /// pi kept the cache warm.
    Refresh(Usage),
    /// A summary or a failed attempt.
    Aside(Usage),
    Checkpoint,
}

/// A request that the agent answered.
#[derive(Debug, Default)]
pub(super) struct Request {
    pub model: String,
    /// Counted from 1.
    pub turn: usize,
    /// As the provider reported it.
    pub usage: Option<Usage>,
    pub is_fast: bool,
    pub prompt: f64,
    pub output: f64,
    /// The part of the prompt that is new since the last request.
    pub added: f64,
    /// The start of the prompt that has not changed since, and the part of that which precedes all messages.
    pub intact: f64,
    pub system: f64,
    /// The foremost change since the last request.
    pub change: Option<Cause>,
    pub follows_compaction: bool,
    pub gap: Gap,
    pub plain: PlainRequest,
}

/// The time between two requests.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Gap {
    pub pause_ms: u64,
    /// The part of it after pi's last recorded refresh.
    pub idle_ms: u64,
    pub wait: Wait,
}

/// How plain pi's request would have differed.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PlainRequest {
    /// What its context has gained since the last request.
    pub growth: f64,
    /// What pi's summariser would be given of that.
    pub summarisable: f64,
    /// The definitions of pi-stow's tools, which it lacks.
    pub our_tools: f64,
    /// The part of the output that is a note for a checkpoint.
    pub note: f64,
    /// It would not have been made: all it does is get back what pi-stow took out, or write a note.
    pub is_detour: bool,
    /// The size at which pi would compact, as the latest checkpoint recorded it.
    pub token_limit: Option<usize>,
}

impl Request {
    /// What the provider would have had cached, going by its rules, if the last prompt had `last_prompt` tokens.
    pub fn estimated_tokens(&self, terms: &Terms, last_prompt: f64, is_cold: bool) -> Tokens {
        let kept = match self.change {
            _ if is_cold => 0.0,
            None => last_prompt,
            Some(change) => terms.cached_after(change, self.intact, self.system),
        };
        let cached = kept.min(last_prompt).min(self.prompt);
        Tokens { cached, fresh: self.prompt - cached, output: self.output }
    }
}

pub(super) fn tokens_of(usage: Usage) -> Tokens {
    Tokens { cached: usage.cache_read, fresh: usage.input + usage.cache_write, output: usage.output }
}
