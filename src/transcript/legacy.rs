//! What a session takes over from those that it carries on: the data of a `pi-stow.continued` entry. It is a copy, so
//! that it outlives their files.

use serde::{Deserialize, Serialize};

use super::note::Now;
use super::speaker::Utterance;

/// Format 1 has none of these, and leaves it all to the hand-over's text.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Legacy {
    /// Their prompts and notes, and what the hand-over quoted of the agent's other words. Oldest first.
    pub said: Vec<Utterance>,
    pub now: Option<Now>,
    /// The rules that the user had pinned.
    pub rules: Vec<String>,
    /// What the hand-over said of plans, checks, jobs and calls outside the project: labels and their texts.
    pub state: Vec<(String, String)>,
}
