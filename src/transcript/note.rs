//! What the agent writes down with `history_note`, and the exchange that asks it to.

use serde::{Deserialize, Serialize};

use crate::action::{Call, Tool};

/// The arguments of a call of `history_note`.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Note {
    /// What the agent has found and decided since its last note. It stays in every later checkpoint.
    pub learnt: String,
    /// Where the work stands. The next note replaces it.
    pub now: String,
}

impl Note {
    /// `None` for any other call, and for a note that says nothing.
    pub fn of(call: &Call) -> Option<Self> {
        let note: Self = (call.tool == Tool::Note).then(|| serde_json::from_str(&call.arguments).ok())??;
        let note = Self { learnt: note.learnt.trim().to_owned(), now: note.now.trim().to_owned() };
        (!note.learnt.is_empty() || !note.now.is_empty()).then_some(note)
    }
}

/// Where the work stands, by the latest note.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Now {
    /// Of the reply that holds the note.
    pub id: String,
    pub text: String,
    #[serde(skip)]
    pub position: usize,
    #[serde(skip)]
    pub turn: usize,
    /// It was written in a session that this one carries on.
    #[serde(skip)]
    pub is_inherited: bool,
}

/// How far the exchange that leads up to a checkpoint has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NoteStage {
    #[default]
    NotAsked,
    Asked,
    /// The latest reply had the chance to hold a note, whether or not it does.
    Answered,
}
