//! What providers' refusals have shown of their models on this branch.

use rustc_hash::{FxHashMap, FxHashSet};

use super::event::CheckpointRecord;
use crate::provider::real_window;

#[derive(Debug, Default)]
pub struct Refusals {
    /// The model and the error of the latest request, if it failed.
    failure: Option<(String, String)>,
    /// The latest checkpoint, until a provider has answered a request that holds it.
    untried: Option<CheckpointRecord>,
    windows: FxHashMap<String, usize>,
    /// The models that answered a plain checkpoint.
    plain_models: FxHashSet<String>,
}

impl Refusals {
    pub(super) fn hear_reply(&mut self, model: &str) {
        self.failure = None;
        if self.untried.take().is_some_and(|checkpoint| checkpoint.plain) {
            self.plain_models.insert(model.to_owned());
        }
    }

    pub(super) fn hear_failure(&mut self, model: String, error: String) {
        self.failure = Some((model, error));
    }

    /// `ours` is `None` for anyone else's compaction.
    pub(super) fn hear_compaction(&mut self, ours: Option<&CheckpointRecord>) {
        self.untried = ours.cloned();
    }

    /// The latest failure was that of a request of about `refused` tokens, which was too long.
    pub(super) fn hear_overflow(&mut self, accepted: f64, refused: f64) {
        if let Some((model, error)) = self.failure.take() {
            self.windows.insert(model, real_window(&error, accepted, refused));
        }
    }

    /// The window that an overflow has shown the model to have.
    pub fn window_of(&self, model: &str) -> Option<usize> {
        self.windows.get(model).copied()
    }

    /// Whether the model takes only checkpoints of the plainest shape.
    pub fn needs_plain(&self, model: &str) -> bool {
        self.plain_models.contains(model)
    }

    /// Whether a checkpoint of the usual shape has yet to be answered, and so may be what a provider refuses.
    pub fn may_be_for_shape(&self) -> bool {
        self.untried.as_ref().is_some_and(|checkpoint| !checkpoint.plain)
    }
}
