//! What a cache keeps after a pause or a change, and what a provider's counts show of it.

use super::model::{Evidence, Terms};

/// No provider lets a cache expire sooner.
const SHORTEST_LIFETIME_MS: u64 = 5 * 60_000;
/// Providers cache whole blocks, so less than this is no miss. pi's own notices use the same floor.
const LEAST_MISSED_TOKENS: f64 = 1_024.0;
/// After this many requests in a row without a hit, the provider is taken not to cache.
const MISSES_WITHOUT_CACHE: usize = 4;
/// A shorter start of the conversation cannot be told from the system prompt in the counts.
const TELLING_TOKENS: f64 = 4_000.0;

/// Why a request missed the cache. Where several causes meet, the first of these is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Model,
    Pause,
    /// A compaction that plain pi would have had too.
    Summary,
    Checkpoint,
    /// Results that an earlier release replaced with stubs.
    Batch,
    Tools,
    SystemPrompt,
    /// Another extension's.
    Edit,
    Unknown,
}

impl Cause {
    /// Whether plain pi would have kept its cache.
    pub fn is_ours(self) -> bool {
        matches!(self, Self::Checkpoint | Self::Batch)
    }
}

/// Whether paying again for so many tokens counts as a miss.
pub fn is_miss(tokens: f64) -> bool {
    tokens > LEAST_MISSED_TOKENS
}

impl Terms {
    /// False if text that was sent before costs as much as new text.
    pub fn has_cache(&self) -> bool {
        self.prices.cached < self.prices.fresh
    }

    /// How much longer the cache lives once it has gone unused for `idle_ms`. `None` if it is cold.
    pub fn cache_left_ms(&self, idle_ms: u64) -> Option<u64> {
        self.cache_lifetime_ms.checked_sub(idle_ms)
    }

    /// The tokens that a warm cache holds after a change. `intact` is the start of the prompt that has not changed,
    /// and `system` the part of that which precedes all messages.
    pub fn cached_after(&self, change: Cause, intact: f64, system: f64) -> f64 {
        match change {
            Cause::Model => 0.0,
            // Current models take such a change where it happened, and the session does not say which did.
            Cause::Tools | Cause::SystemPrompt => intact,
            _ if self.keeps_prefix => intact,
            _ => system,
        }
    }

    /// Why a request missed a cache that had gone unused for `idle_ms`, given the foremost change before it.
    pub fn cause_of_miss(&self, change: Option<Cause>, idle_ms: u64) -> Cause {
        match change {
            Some(change) if idle_ms > self.cache_lifetime_ms => change.min(Cause::Pause),
            Some(change) => change,
            // Most lifetimes are assumed, and may be too long.
            None if idle_ms > self.cache_lifetime_ms.min(SHORTEST_LIFETIME_MS) => Cause::Pause,
            None => Cause::Unknown,
        }
    }
}

/// How one request fared with the cache, in the provider's tokens.
pub struct Sighting {
    pub read: f64,
    pub written: f64,
    /// The start of the prompt that the request before had too, and the part of that which precedes all messages.
    pub intact: f64,
    pub system: f64,
    /// The pause before it.
    pub idle_ms: u64,
}

/// Follows one model's requests.
#[derive(Debug, Default)]
pub struct CacheWatch {
    pub evidence: Evidence,
    misses: usize,
}

impl CacheWatch {
    pub fn observe(&mut self, sighting: &Sighting) {
        self.misses = if sighting.read + sighting.written == 0.0 { self.misses + 1 } else { 0 };
        if self.misses >= MISSES_WITHOUT_CACHE {
            self.evidence.is_caching = Some(false);
        } else if sighting.read > 0.0 || self.evidence.is_caching == Some(false) {
            self.evidence.is_caching = Some(true);
        }
        let conversation = sighting.intact - sighting.system;
        if conversation >= TELLING_TOKENS && sighting.read >= sighting.system + conversation / 2.0 {
            self.evidence.survived_ms = self.evidence.survived_ms.max(sighting.idle_ms);
        }
    }
}
