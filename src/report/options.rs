//! What to replay a session with.

use std::sync::Arc;

use crate::compact;
use crate::provider::{Model, known_models};
use crate::text::cut::one_line;
use crate::transcript::Protect;
use crate::{Error, Result};

/// An error suggests this many of some two hundred models.
const SUGGESTED_MODELS: usize = 16;

#[derive(Clone, Default)]
pub struct Options {
    pub compaction: compact::Settings,
    pub filters: Vec<Arc<compact::Filter>>,
    pub makes_checkpoints: bool,
    pub keep_turns: usize,
    pub protect: Protect,
    pub models: Models,
    /// In place of the models that were recorded.
    pub model: Option<Model>,
    /// A cache that never expires and always keeps the unchanged prefix, whatever the provider.
    pub has_ideal_cache: bool,
    /// Milliseconds since 1970. Earlier turns are not counted.
    pub since: Option<u64>,
}

/// pi's own entries for models, which win over our catalogue.
#[derive(Clone, Default)]
pub struct Models(pub Vec<Model>);

impl Models {
    /// The model that a session names. A subscription's entry has no prices, and gets the list prices.
    pub(super) fn recorded(&self, provider: &str, id: &str) -> Model {
        let listed = Model::named(id);
        match self.find(provider, id) {
            Some(entry) if entry.tariff.is_known() => entry.clone(),
            Some(entry) => Model { tariff: listed.tariff, ..entry.clone() },
            None => listed,
        }
    }

    /// The model that the user names, by its id or as `provider/id`.
    pub fn chosen(&self, name: &str) -> Result<Model> {
        let listed = Model::listed(name);
        let with_provider = name.split_once('/').and_then(|(provider, id)| self.find(provider, id));
        let from_maker = listed.as_ref().and_then(|listed| self.find(&listed.provider, name));
        let from_anyone = self.0.iter().filter(|entry| entry.id == name);
        let mut candidates = with_provider.into_iter().chain(from_maker).chain(from_anyone).chain(&listed);
        candidates.find(|model| model.tariff.is_known()).cloned().ok_or_else(|| unknown_model(name))
    }

    fn find(&self, provider: &str, id: &str) -> Option<&Model> {
        self.0.iter().find(|entry| entry.id == id && entry.provider == provider)
    }
}

fn unknown_model(name: &str) -> Error {
    let name = one_line(name, 60);
    let lower_case = name.to_lowercase();
    let shared_words = |id: &&str| lower_case.split(['-', '/', ' ']).filter(|word| id.contains(word)).count();
    let most = known_models().map(|id| shared_words(&id)).max().unwrap_or(0);
    let nearest: Vec<&str> = known_models().filter(|id| shared_words(id) == most).take(SUGGESTED_MODELS).collect();
    Error::invalid(format!(
        "model must be one whose prices are known, not \"{name}\". Among them: {}.",
        nearest.join(", ")
    ))
}
