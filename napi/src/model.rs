use napi_derive::napi;
use pi_stow::provider::{self, Model, Rates, Tariff, Tier, Warming};

use crate::guard::{Result, guard};

/// Dollars for a million tokens, as in pi's entry for a model. Zero or absent is unknown.
#[napi(object)]
#[derive(Default)]
pub struct ModelCost {
    pub input: Option<f64>,
    pub output: Option<f64>,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
    /// On a tier: the size of prompt past which it applies.
    pub input_tokens_above: Option<f64>,
    pub tiers: Option<Vec<ModelCost>>,
}

/// How many seconds a cache lives, with each retention.
#[napi(object)]
pub struct PromptCache {
    pub short: Option<f64>,
    pub long: Option<f64>,
}

/// pi's entry for a model, and those of pi's settings that bear on its cost.
#[napi(object)]
pub struct ModelEntry {
    /// Empty if it is not known.
    pub id: String,
    pub provider: Option<String>,
    pub cost: Option<ModelCost>,
    pub prompt_cache: Option<PromptCache>,
    pub context_window: Option<f64>,
    /// Whether `PI_CACHE_RETENTION` is `long` for its provider.
    pub long_retention: Option<bool>,
    /// pi's setting of that name.
    #[napi(ts_type = "'off' | 'streaming' | 'idle'")]
    pub cache_warming: Option<String>,
    /// `compaction.reserveTokens` as it applies to this model.
    pub reserve_tokens: Option<f64>,
    /// Whether pi sends a change of the system prompt where it happened, and not folded into the start.
    pub takes_prompt_changes: Option<bool>,
    /// The same for a change of the tools.
    pub takes_tool_changes: Option<bool>,
}

fn positive(value: Option<f64>) -> Option<f64> {
    value.filter(|value| value.is_finite() && *value > 0.0)
}

impl ModelCost {
    fn rates(&self) -> Rates {
        let price = |value| positive(value).unwrap_or(0.0);
        Rates {
            input: price(self.input),
            output: price(self.output),
            cache_read: price(self.cache_read),
            cache_write: price(self.cache_write),
        }
    }

    fn tier(&self) -> Option<Tier> {
        Some(Tier { input_tokens_above: positive(self.input_tokens_above)?, rates: self.rates() })
    }
}

impl From<ModelEntry> for Model {
    fn from(entry: ModelEntry) -> Self {
        let cost = entry.cost.unwrap_or_default();
        let tiers = cost.tiers.iter().flatten().filter_map(ModelCost::tier).collect();
        let has_long_retention = entry.long_retention == Some(true);
        let lifetime = entry.prompt_cache.and_then(|cache| if has_long_retention { cache.long } else { cache.short });
        Self {
            id: entry.id,
            provider: entry.provider.unwrap_or_default(),
            tariff: Tariff { base: cost.rates(), tiers },
            has_long_retention,
            cache_lifetime_ms: positive(lifetime).map(|seconds| (seconds * 1e3) as u64),
            // pi, too, takes any other value for the default.
            warming: match entry.cache_warming.as_deref() {
                Some("off") => Warming::Off,
                Some("streaming") => Warming::Streaming,
                _ => Warming::Idle,
            },
            window: positive(entry.context_window).map(|tokens| tokens as usize),
            reserved_tokens: entry.reserve_tokens.map(|tokens| tokens as usize),
            takes_prompt_changes: entry.takes_prompt_changes == Some(true),
            takes_tool_changes: entry.takes_tool_changes == Some(true),
        }
    }
}

/// Why a provider refused a request.
#[napi(string_enum = "camelCase")]
pub enum Refusal {
    /// Its size in bytes.
    Bytes,
    /// The key or a quota.
    Access,
    /// Something else in it.
    Shape,
}

/// Null if the error does not say.
#[napi]
pub fn refusal_of(error: String) -> Result<Option<Refusal>> {
    guard(|| {
        Ok(provider::Refusal::of(&error).map(|refusal| match refusal {
            provider::Refusal::Bytes => Refusal::Bytes,
            provider::Refusal::Access => Refusal::Access,
            provider::Refusal::Thinking | provider::Refusal::Shape => Refusal::Shape,
        }))
    })
}
