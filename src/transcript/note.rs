//! What the agent wrote down when it was told that a checkpoint comes next.

use super::event::Reply;

/// A shorter text is what agents say before any call, such as "Now the tests", and not where the work stands.
const SHORTEST_NOTE_BYTES: usize = 60;

/// The text of a reply that followed the request for a note.
#[derive(Debug)]
pub struct Note {
    pub id: String,
    pub position: usize,
    pub turn: usize,
    pub text: String,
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

#[derive(Debug, Default)]
pub struct Notes {
    /// The oldest first.
    pub all: Vec<Note>,
    pub stage: NoteStage,
}

impl Notes {
    pub(super) fn hear_reply(&mut self, id: &str, position: usize, turn: usize, reply: &Reply) {
        let was_asked = self.stage == NoteStage::Asked;
        self.stage = if was_asked { NoteStage::Answered } else { NoteStage::NotAsked };
        let text = reply.text.trim();
        if was_asked && text.len() >= SHORTEST_NOTE_BYTES {
            self.all.push(Note { id: id.to_owned(), position, turn, text: text.to_owned() });
        }
    }
}
