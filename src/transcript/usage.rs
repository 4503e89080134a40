//! What each request was billed for, and what that shows of the provider's cache.

use super::context::Context;
use super::event::Reply;
use crate::provider::Evidence;
use crate::text::tokens::estimate;

/// After this many requests in a row without a hit, the provider is taken not to cache.
const MISSES_WITHOUT_CACHE: usize = 4;
/// A shorter prefix cannot be told from the system prompt in the recorded usage.
const TELLING_PREFIX_CHARS: usize = 16_000;

#[derive(Debug, Default)]
pub struct Usage {
    /// The size of the last request.
    pub last_prompt: f64,
    /// Of the latest model.
    evidence: Evidence,
    misses: usize,
    /// The provider's count of the last prompt, less our estimate of it.
    token_error: f64,
}

impl Usage {
    /// `context` is what the request held, and `idle_ms` the pause before it.
    pub(super) fn record(&mut self, reply: &Reply, context: &Context, idle_ms: u64) {
        if context.model() != Some(&reply.model) {
            (self.evidence, self.misses) = (Evidence::default(), 0);
        }
        let estimated = estimate(context.chars()) as f64;
        self.last_prompt = reply.usage.map_or(estimated, |usage| usage.prompt());
        let Some(usage) = reply.usage else { return };
        self.token_error = usage.prompt() - estimated;
        self.misses = if usage.cache_read + usage.cache_write == 0.0 { self.misses + 1 } else { 0 };
        if self.misses >= MISSES_WITHOUT_CACHE {
            self.evidence.is_caching = Some(false);
        } else if usage.cache_read > 0.0 || self.evidence.is_caching == Some(false) {
            self.evidence.is_caching = Some(true);
        }
        let prefix = context.intact_chars().saturating_sub(context.system_chars());
        if prefix < TELLING_PREFIX_CHARS {
            return;
        }
        let cached_chars = usage.cache_read / usage.prompt() * context.chars() as f64;
        let has_kept = cached_chars >= (context.system_chars() + prefix / 2) as f64;
        if has_kept {
            self.evidence.survived_ms = self.evidence.survived_ms.max(idle_ms);
        }
    }

    pub(super) fn evidence(&self) -> Evidence {
        self.evidence
    }

    /// The count of the last prompt is of another context once there has been a compaction.
    pub(super) fn forget_error(&mut self) {
        self.token_error = 0.0;
    }

    pub(super) fn tokens_in(&self, context: &Context) -> f64 {
        (estimate(context.chars()) as f64 + self.token_error).max(0.0)
    }
}
