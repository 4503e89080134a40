//! Plain pi's context and cache, followed beside the real ones.

use super::item::Request;
use crate::provider::{Cause, Terms, Tokens};

/// What pi's compaction leaves beside the system prompt: its default `keepRecentTokens`, and the summary.
const KEPT_TOKENS: f64 = 20_000.0;
const SUMMARY_TOKENS: f64 = 2_000.0;

/// How the real request fared with the cache. That shows more of the provider than its rules do.
pub(super) struct Outcome {
    pub tokens: Tokens,
    /// What was in the last prompt and was paid for again.
    pub missed: f64,
    /// `None` for a hit.
    pub cause: Option<Cause>,
    pub was_refreshed: bool,
    /// pi should have refreshed the cache and did not, so it was not running.
    pub was_pi_closed: bool,
}

#[derive(Debug, Default)]
pub(super) struct PlainPi {
    /// The size of its context.
    pub prompt: f64,
    /// What its cache holds.
    cached: f64,
    /// What pi's summariser would be given of its messages.
    summarisable: f64,
}

impl PlainPi {
    /// What plain pi would have paid since the last request, this one included.
    pub fn follow(&mut self, request: &Request, outcome: &Outcome, terms: &Terms) -> f64 {
        let warming = self.wait(request, outcome, terms);
        let ours = request.plain;
        let real_cached = (outcome.tokens.cached - ours.our_tools).max(0.0);
        match outcome.cause {
            // Providers cache whole blocks, so even a hit misses a little.
            None => self.cached = (self.cached - outcome.missed).max(0.0),
            Some(cause) if cause.is_ours() || cause == Cause::Pause => {}
            Some(_) => self.cached = self.cached.min(real_cached),
        }
        if self.prompt == 0.0 || request.follows_compaction {
            self.prompt = (request.prompt - ours.our_tools).max(0.0);
            self.cached = real_cached;
            self.summarisable = 0.0;
        } else {
            self.prompt = (self.prompt + ours.growth).max(0.0);
        }
        self.summarisable += ours.summarisable;
        if ours.is_detour {
            return warming;
        }
        let summary = self.compact_if_full(request, terms);
        let cached = self.cached.min(self.prompt);
        self.cached = self.prompt;
        warming
            + summary
            + terms.cost(Tokens { cached, fresh: self.prompt - cached, output: request.output - ours.note })
    }

    /// Returns the cost of warming. Its context is larger, so pi may warm it where it let the real one go.
    fn wait(&mut self, request: &Request, outcome: &Outcome, terms: &Terms) -> f64 {
        let gap = request.gap;
        let pause = terms.after_pause(gap.pause_ms, self.cached, gap.wait);
        let refreshes = if outcome.was_pi_closed { 0 } else { pause.refreshes };
        let warming = refreshes as f64 * terms.cost(Tokens { cached: self.cached, ..Tokens::default() });
        match outcome.cause {
            Some(Cause::Pause) if pause.is_cold || refreshes == 0 => {
                self.cached = self.cached.min(outcome.tokens.cached)
            }
            _ if pause.is_cold && outcome.was_refreshed => self.cached = 0.0,
            _ => {}
        }
        warming
    }

    /// Returns the cost of the summary.
    fn compact_if_full(&mut self, request: &Request, terms: &Terms) -> f64 {
        let limit = terms.token_limit.or(request.plain.token_limit).map_or(f64::MAX, |limit| limit as f64);
        // A real request past the limit shows that pi does not compact there.
        if self.prompt <= limit || request.usage.is_some_and(|usage| usage.prompt() > limit) {
            return 0.0;
        }
        let system = (request.system - request.plain.our_tools).max(0.0);
        let summarised = (self.prompt - system - KEPT_TOKENS).max(0.0);
        if summarised <= SUMMARY_TOKENS {
            return 0.0;
        }
        let read = self.summarisable * summarised / (summarised + KEPT_TOKENS);
        self.summarisable += SUMMARY_TOKENS - read;
        self.prompt += SUMMARY_TOKENS - summarised;
        self.cached = self.cached.min(system);
        // It is written to no cache, so its input has the base price.
        read + SUMMARY_TOKENS * terms.prices.output
    }
}
