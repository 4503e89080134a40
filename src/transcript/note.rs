//! What the agent wrote down when it was told that a checkpoint comes next.

use regex::regex;

use super::event::Reply;

/// A shorter text is what agents say in passing, such as "Now the tests" or "Done", and not where the work stands.
const SHORTEST_NOTE_BYTES: usize = 40;
/// A longer text than the request asks for holds more than a note, unless it is headed or ends as one.
const LONGEST_PLAIN_NOTE_BYTES: usize = 1_600;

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
    /// The latest reply is a note with no call, so the agent has stopped with its task unfinished.
    pub has_stalled: bool,
}

impl Notes {
    pub(super) fn hear_reply(&mut self, id: &str, position: usize, turn: usize, reply: &Reply) {
        let was_asked = self.stage == NoteStage::Asked;
        let text = reply.text.trim();
        let goes_on = !reply.calls.is_empty();
        self.stage = if was_asked { NoteStage::Answered } else { NoteStage::NotAsked };
        self.has_stalled = was_asked && !goes_on && is_only_a_note(text);
        if was_asked && (goes_on || self.has_stalled) && (is_headed(text) || text.len() >= SHORTEST_NOTE_BYTES) {
            self.all.push(Note { id: id.to_owned(), position, turn, text: text.to_owned() });
        }
    }
}

fn is_headed(text: &str) -> bool {
    regex!(r"(?i-u)\A[#*_\[ ]*(?:checkpoint |my )?note").is_match(text)
}

/// Tells a reply with no call that is a note from one that is the task's answer or a question for the user. Not every
/// model heads its note as asked. In doubt it is a note: a task left half done is worse than one more short request.
pub fn is_only_a_note(text: &str) -> bool {
    let text = text.trim();
    let ends_on_next_step = regex!(r"(?i)(?-u:\b)(?:next[:,]? I|next:|comes next)[^.\n]*\.?\z").is_match(text);
    let is_of_note_size = (SHORTEST_NOTE_BYTES..=LONGEST_PLAIN_NOTE_BYTES).contains(&text.len());
    let asks_user = text.ends_with('?');
    text.is_empty() || is_headed(text) || (!asks_user && (is_of_note_size || ends_on_next_step))
}
