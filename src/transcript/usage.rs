//! What the provider has counted, and what that shows of its tokens and its cache.

use super::context::Context;
use super::event::Reply;
use super::scale::Scale;
use crate::provider::{CacheWatch, Evidence, Sighting};
use crate::text::tokens::estimate;

#[derive(Debug, Default)]
pub struct Usage {
    /// The size of the last request.
    pub last_prompt: f64,
    /// Of the whole conversation, and of what the last request added to it.
    scale: Option<Scale>,
    latest_scale: Option<Scale>,
    /// The context's characters at the last count, and that count. A compaction makes it one of another context.
    counted: Option<(usize, f64)>,
    /// Of the latest model.
    cache: CacheWatch,
}

impl Usage {
    /// `context` is what the request held, and `idle_ms` the pause before it.
    pub(super) fn record(&mut self, reply: &Reply, context: &Context, idle_ms: u64) {
        if context.model() != Some(&reply.model) {
            self.cache = CacheWatch::default();
            self.counted = None;
        }
        self.last_prompt = reply.usage.map_or_else(|| self.tokens_in(context), |usage| usage.prompt());
        let Some(usage) = reply.usage else { return };
        let scale = Scale::measured(self.scale, context, usage.prompt());
        if let Some((chars, tokens)) = self.counted.replace((context.chars(), usage.prompt())) {
            let added = estimate(context.chars().saturating_sub(chars)) as f64;
            self.latest_scale = scale.with_density_of(usage.prompt() - tokens, added).or(self.latest_scale);
        }
        self.scale = Some(scale);
        let share_of = |chars: usize| usage.prompt() * chars as f64 / context.chars().max(1) as f64;
        self.cache.observe(&Sighting {
            read: usage.cache_read,
            written: usage.cache_write,
            intact: share_of(context.intact_chars()),
            system: share_of(context.system_chars()),
            idle_ms,
        });
    }

    pub(super) fn evidence(&self) -> Evidence {
        self.cache.evidence
    }

    pub(super) fn hear_compaction(&mut self) {
        self.counted = None;
    }

    /// How the provider has counted the conversation so far.
    pub fn scale(&self) -> Scale {
        self.scale.unwrap_or_default()
    }

    /// The tokens of text that no provider has counted. It is likely to be like what came last, and too low a
    /// figure gets a request refused.
    pub fn unsent_tokens(&self, chars: usize) -> f64 {
        self.scale().tokens(chars).max(self.latest_scale.map_or(0.0, |scale| scale.tokens(chars)))
    }

    pub(super) fn tokens_in(&self, context: &Context) -> f64 {
        match self.counted {
            Some((chars, tokens)) if chars <= context.chars() => tokens + self.unsent_tokens(context.chars() - chars),
            Some((chars, tokens)) => (tokens - self.scale().tokens(chars - context.chars())).max(0.0),
            None => {
                let unsent = context.unsent_chars();
                self.scale().prompt_tokens(context, context.chars() - unsent) + self.unsent_tokens(unsent)
            }
        }
    }
}
