//! What a pause does to the cache. pi refreshes a waiting cache for a while, and each refresh is billed as a read.
//! The numbers are those of `cache-warming.js` in pi-ai.

/// pi refreshes only if it expects that to save this much.
const LEAST_SAVING_DOLLARS: f64 = 0.05;
/// It refreshes at this share of the lifetime, and at least this long before its end.
const REFRESH_AT: f64 = 0.9;
const MARGIN_MS: u64 = 10_000;

/// pi's setting `cacheWarming`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Warming {
    Off,
    /// Only while the agent runs.
    Streaming,
    /// Between prompts too.
    #[default]
    Idle,
}

/// What the next request waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wait {
    #[default]
    ForUser,
    ForTools,
}

/// What became of the cache between two requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pause {
    /// How often pi read the whole prompt again to keep it cached.
    pub refreshes: u64,
    /// From the earlier request to the last of them.
    pub last_refresh_ms: u64,
    /// From the earlier request until the cache is lost, however long the pause lasts.
    pub warm_for_ms: u64,
    /// Whether the pause lasted longer than that.
    pub is_cold: bool,
}

/// One cached prompt, as pi's warmer sees it.
pub(super) struct CachedPrompt {
    pub lifetime_ms: u64,
    /// The lifetime in pi's entry for the model. Without one, pi warms nothing.
    pub stated_lifetime_ms: Option<u64>,
    pub read_dollars: f64,
    pub write_dollars: f64,
}

impl Wait {
    /// How likely pi takes another request to be.
    fn chance_of_return(self) -> f64 {
        match self {
            Self::ForUser => 0.15,
            Self::ForTools => 1.0,
        }
    }

    fn longest_warming_ms(self) -> u64 {
        match self {
            Self::ForUser => 30 * 60_000,
            Self::ForTools => 60 * 60_000,
        }
    }
}

impl Warming {
    pub(super) fn over(self, pause_ms: u64, wait: Wait, prompt: &CachedPrompt) -> Pause {
        let Some(interval_ms) = self.interval_ms(wait, prompt) else {
            return Pause {
                warm_for_ms: prompt.lifetime_ms,
                is_cold: pause_ms > prompt.lifetime_ms,
                ..Pause::default()
            };
        };
        let most_refreshes = wait.longest_warming_ms() / interval_ms;
        let refreshes = most_refreshes.min(pause_ms / interval_ms);
        let warm_for_ms = (most_refreshes * interval_ms).saturating_add(prompt.lifetime_ms);
        Pause { refreshes, last_refresh_ms: refreshes * interval_ms, warm_for_ms, is_cold: pause_ms > warm_for_ms }
    }

    /// The time between refreshes, if pi makes any.
    fn interval_ms(self, wait: Wait, prompt: &CachedPrompt) -> Option<u64> {
        let is_allowed = self == Self::Idle || (self == Self::Streaming && wait == Wait::ForTools);
        let saving = wait.chance_of_return() * (prompt.write_dollars - prompt.read_dollars) - prompt.read_dollars;
        let lifetime_ms = prompt.stated_lifetime_ms.filter(|&lifetime_ms| lifetime_ms > MARGIN_MS)?;
        let interval_ms = ((lifetime_ms as f64 * REFRESH_AT) as u64).min(lifetime_ms - MARGIN_MS);
        (is_allowed && saving >= LEAST_SAVING_DOLLARS).then_some(interval_ms)
    }
}
