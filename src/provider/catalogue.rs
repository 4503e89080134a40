//! List prices, for a model whose entry in pi has none or is not at hand. `scripts/prices.ts` generates the data.

use std::sync::LazyLock;

use serde::Deserialize;

use super::name::Name;
use super::prices::Tariff;

/// A model as its maker offers it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Listing {
    pub id: String,
    pub provider: String,
    pub cost: Tariff,
    pub context_window: usize,
    /// Given for the models whose cache pi keeps warm.
    pub cache_lifetime_seconds: Option<u64>,
}

static CATALOGUE: LazyLock<Vec<(Name, Listing)>> = LazyLock::new(|| {
    let listings = include_str!("catalogue.jsonl").lines().filter_map(|line| serde_json::from_str(line).ok());
    listings.map(|listing: Listing| (Name::of(&listing.id), listing)).collect()
});

/// The listing of this very model, under its own id or a gateway's.
pub(super) fn listing_of(id: &str) -> Option<&'static Listing> {
    let name = Name::of(id);
    let fitting = CATALOGUE.iter().filter(|(listed, _)| name.ends_with(listed));
    // Of equals the last is taken, so the undated id, which sorts first, has to come last.
    fitting.rev().max_by_key(|(listed, listing)| (listing.id == id, listed.word_count())).map(|(_, listing)| listing)
}

/// The ids of the models that have list prices.
pub fn known_models() -> impl Iterator<Item = &'static str> {
    CATALOGUE.iter().map(|(_, listing)| listing.id.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prices_are_known_only_for_the_very_model() {
        let listed = |id: &str| listing_of(id).map(|listing| listing.id.as_str());
        assert_eq!(listed("eu.anthropic.claude-opus-4-5-20251101-v1:0"), Some("claude-opus-4-5"));
        assert_eq!(listed("anthropic/claude-opus-5.5"), Some("claude-opus-5-5"));
        assert_eq!(["claude-opus-9", "gpt-5.5-turbo", "opus", ""].map(listed), [None; 4]);
    }

    #[test]
    fn every_generated_line_is_read() {
        assert_eq!(known_models().count(), include_str!("catalogue.jsonl").lines().count());
        known_models()
            .for_each(|id| assert!(listing_of(id).is_some_and(|it| it.id == id && it.cost.is_known()), "{id}"));
    }
}
