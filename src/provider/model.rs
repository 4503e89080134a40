//! A model's terms: its family's, overruled by pi's entry for the model, overruled by what the session shows.

use super::catalogue::listing_of;
use super::families::{Binding, binding_of, cache_of, fast_factor};
use super::prices::{Prices, Tariff, Tokens};
use super::warming::{CachedPrompt, Pause, Wait, Warming};

/// pi's default `compaction.reserveTokens`.
const RESERVED_TOKENS: usize = 16_384;

/// What pi says of the model that answers.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub id: String,
    /// pi's name for who serves it. Empty if that is not known.
    pub provider: String,
    pub tariff: Tariff,
    /// Whether `PI_CACHE_RETENTION` is `long` for its provider.
    pub has_long_retention: bool,
    /// From its `promptCache`, which few entries have.
    pub cache_lifetime_ms: Option<u64>,
    pub warming: Warming,
    pub window: Option<usize>,
    /// `compaction.reserveTokens` as it applies to this model.
    pub reserved_tokens: Option<usize>,
    /// Whether pi sends a change of the system prompt where it happened, and not folded into the start.
    pub takes_prompt_changes: bool,
    /// The same for a change of the tools.
    pub takes_tool_changes: bool,
}

/// What recorded usage and pi's diagnostics have shown of a model.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    pub is_caching: Option<bool>,
    /// The longest pause after which the conversation was still cached.
    pub survived_ms: u64,
    pub binding: Binding,
}

/// What a request to a model costs. A cost is in tokens at the base price of input, so it needs no list price.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    /// Below any tier.
    pub prices: Prices,
    /// Whether the part of a prompt before an edit stays cached.
    pub keeps_prefix: bool,
    /// Without warming.
    pub cache_lifetime_ms: u64,
    pub binding: Binding,
    /// The tokens at which pi compacts.
    pub token_limit: Option<usize>,
    tariff: Tariff,
    /// The price of a write with long retention, relative to input, where it has its own.
    long_write: Option<f64>,
    fast_factor: f64,
    warming: Warming,
    stated_lifetime_ms: Option<u64>,
}

impl Model {
    /// A model as the catalogue lists it, if it does.
    pub fn listed(id: &str) -> Option<Self> {
        let listing = listing_of(id)?;
        // pi's entries for gateways state no lifetime, so it warms nothing there.
        let lifetime_seconds = listing.cache_lifetime_seconds.filter(|_| id.starts_with(&listing.id));
        Some(Self {
            id: id.to_owned(),
            provider: listing.provider.clone(),
            tariff: listing.cost.clone(),
            cache_lifetime_ms: lifetime_seconds.map(|seconds| seconds * 1_000),
            window: Some(listing.context_window),
            ..Self::default()
        })
    }

    /// A model of which only the id is at hand.
    pub fn named(id: &str) -> Self {
        Self::listed(id).unwrap_or_else(|| Self { id: id.to_owned(), ..Self::default() })
    }

    /// The tokens at which pi compacts a window of this size.
    pub fn token_limit_in(&self, window: usize) -> usize {
        window.saturating_sub(self.reserved_tokens.unwrap_or(RESERVED_TOKENS))
    }

    /// The same model with long retention.
    pub fn with_long_retention(&self) -> Self {
        Self { has_long_retention: true, cache_lifetime_ms: None, ..self.clone() }
    }

    pub fn terms(&self, evidence: Evidence) -> Terms {
        let cache = cache_of(&self.id);
        // A subscription lists no prices, and its quota drains in the proportions of the list prices.
        let listed = || listing_of(&self.id).map(|listing| listing.cost.base).unwrap_or_default();
        let rates = if self.tariff.is_known() { self.tariff.base } else { listed() };
        let mut prices = Prices::of(rates, evidence.is_caching);
        if let Some(write) = cache.long_write.filter(|_| self.has_long_retention && prices.cached < prices.fresh) {
            prices.fresh = write;
        }
        let lifetime_ms = if self.has_long_retention { cache.long_lifetime_ms } else { cache.lifetime_ms };
        Terms {
            prices,
            keeps_prefix: cache.keeps_prefix,
            cache_lifetime_ms: self.cache_lifetime_ms.unwrap_or(lifetime_ms).max(evidence.survived_ms),
            binding: binding_of(&self.id).max(evidence.binding),
            token_limit: self.window.map(|window| self.token_limit_in(window)),
            tariff: self.tariff.clone(),
            long_write: cache.long_write,
            fast_factor: fast_factor(&self.id),
            warming: self.warming,
            stated_lifetime_ms: self.cache_lifetime_ms,
        }
    }
}

impl Terms {
    /// The prices of a request of this size, still relative to the base price of input.
    pub fn prices_at(&self, prompt_tokens: f64) -> Prices {
        self.tariff.raise(self.prices, prompt_tokens)
    }

    /// A request's input and output together.
    pub fn cost(&self, tokens: Tokens) -> f64 {
        let prices = self.prices_at(tokens.prompt());
        tokens.cached * prices.cached + tokens.fresh * prices.fresh + tokens.output * prices.output
    }

    /// The terms of a request of which `long_share` of the fresh tokens were written to the cache for an hour.
    pub fn with_long_writes(&self, long_share: f64) -> Self {
        let usual = self.prices.fresh;
        let fresh = usual + long_share.clamp(0.0, 1.0) * (self.long_write.unwrap_or(usual) - usual);
        Self { prices: Prices { fresh, ..self.prices }, ..self.clone() }
    }

    /// What the provider's fast tier makes of a price.
    pub fn on_fast_tier(&self, dollars: f64) -> f64 {
        dollars * self.fast_factor
    }

    /// `None` for a model with no prices.
    pub fn dollars(&self, cost: f64) -> Option<f64> {
        self.tariff.is_known().then(|| cost * self.tariff.base.input / 1e6)
    }

    /// What a pause does to the cache of the request before it, which had `prompt_tokens`, while pi keeps running.
    pub fn after_pause(&self, pause_ms: u64, prompt_tokens: f64, wait: Wait) -> Pause {
        let prices = self.prices_at(prompt_tokens);
        let prompt = CachedPrompt {
            lifetime_ms: self.cache_lifetime_ms,
            stated_lifetime_ms: self.stated_lifetime_ms,
            read_dollars: self.dollars(prompt_tokens * prices.cached).unwrap_or(0.0),
            write_dollars: self.dollars(prompt_tokens * prices.fresh).unwrap_or(0.0),
        };
        self.warming.over(pause_ms, wait, &prompt)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tiers_and_long_retention_are_charged() {
        let haiku = Model::named("claude-haiku-5-5");
        let dollars = |model: &Model, fresh: f64| {
            let terms = model.terms(Evidence::default());
            (terms.dollars(terms.cost(Tokens { fresh, ..Tokens::default() })).unwrap() * 1e4).round() / 1e4
        };
        assert_eq!([dollars(&haiku, 80_000.0), dollars(&haiku, 160_000.0)], [0.01, 0.1]);
        assert_eq!(dollars(&Model { has_long_retention: true, ..haiku }, 80_000.0), 0.016);
    }

    #[test]
    fn evidence_overrules_the_family() {
        let model = Model { id: "claude-opus-4-5".into(), ..Model::default() };
        let terms = model.terms(Evidence { is_caching: Some(false), survived_ms: 900_000, binding: Binding::Dropped });
        assert_eq!((terms.cache_lifetime_ms, terms.binding, terms.prices.cached), (900_000, Binding::Dropped, 1.0));
        assert_eq!(terms.dollars(1.0), None);
    }

    #[test]
    fn pi_warms_a_large_prompt_for_half_an_hour_where_its_entry_has_a_lifetime() {
        let after = |model: &Model, minutes: u64, tokens: f64, wait: Wait| {
            let pause = model.terms(Evidence::default()).after_pause(minutes * 60_000, tokens, wait);
            (pause.refreshes, pause.is_cold)
        };
        let direct = Model::named("claude-opus-5-5");
        assert_eq!(after(&direct, 4, 200_000.0, Wait::ForUser), (0, false));
        assert_eq!(after(&direct, 20, 97_000.0, Wait::ForUser), (4, false));
        assert_eq!(after(&direct, 20, 95_000.0, Wait::ForUser), (0, true));
        assert_eq!(after(&direct, 33, 200_000.0, Wait::ForUser), (6, true));
        assert_eq!(after(&direct, 50, 20_000.0, Wait::ForTools), (11, false));
        assert_eq!(after(&Model::named("anthropic/claude-opus-5.5"), 20, 200_000.0, Wait::ForUser), (0, true));
        let streaming = Model { warming: Warming::Streaming, ..direct };
        assert_eq!(after(&streaming, 20, 200_000.0, Wait::ForUser), (0, true));
        assert_eq!(after(&streaming, 20, 200_000.0, Wait::ForTools), (4, false));
    }
}
