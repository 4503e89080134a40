use napi_derive::napi;

use pi_stow::provider::{Model, Rates, Tariff};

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

/// What pi says of the model that answers.
#[napi(object)]
pub struct ModelEntry {
    /// Empty if it is not known.
    pub id: String,
    pub cost: Option<ModelCost>,
    pub long_retention: Option<bool>,
    pub cache_lifetime_seconds: Option<f64>,
    pub context_window: Option<f64>,
    /// `compaction.reserveTokens` as it applies to this model.
    pub reserve_tokens: Option<f64>,
    /// Whether pi sends a change of the system prompt where it happened, and not folded into the start.
    pub takes_prompt_changes: Option<bool>,
    pub takes_tool_changes: Option<bool>,
}

fn positive(value: Option<f64>) -> Option<f64> {
    value.filter(|value| value.is_finite() && *value > 0.0)
}

impl ModelCost {
    fn rates(&self) -> Rates {
        let [input, output, cache_read, cache_write] =
            [self.input, self.output, self.cache_read, self.cache_write].map(|price| positive(price).unwrap_or(0.0));
        Rates { input, output, cache_read, cache_write }
    }
}

impl From<ModelEntry> for Model {
    fn from(entry: ModelEntry) -> Self {
        let cost = entry.cost.unwrap_or_default();
        let tiers =
            cost.tiers.iter().flatten().filter_map(|tier| Some((tier.input_tokens_above? as usize, tier.rates())));
        Self {
            id: entry.id,
            tariff: Tariff { base: cost.rates(), tiers: tiers.collect() },
            has_long_retention: entry.long_retention == Some(true),
            cache_lifetime_ms: positive(entry.cache_lifetime_seconds).map(|seconds| (seconds * 1e3) as u64),
            window: positive(entry.context_window).map(|tokens| tokens as usize),
            reserved_tokens: entry.reserve_tokens.map(|tokens| tokens as usize),
            takes_prompt_changes: entry.takes_prompt_changes == Some(true),
            takes_tool_changes: entry.takes_tool_changes == Some(true),
        }
    }
}
