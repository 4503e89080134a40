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
    /// The position of the latest request for a note.
    asked_at: usize,
}

impl Notes {
    pub(super) fn hear_request(&mut self, position: usize) {
        self.stage = NoteStage::Asked;
        self.asked_at = position;
    }

    /// A request that is still in the context will be answered, whoever has compacted what came before it.
    pub(super) fn hear_compaction(&mut self, first_kept: usize) {
        if self.stage != NoteStage::Asked || self.asked_at < first_kept {
            self.stage = NoteStage::NotAsked;
        }
    }

    /// Whether the next reply, if it has this text and no call, is only a note and leaves the task unfinished.
    pub fn would_stall(&self, text: &str) -> bool {
        self.stage == NoteStage::Asked && is_only_a_note(text)
    }

    /// Returns whether the reply has stalled the task.
    pub(super) fn hear_reply(&mut self, id: &str, position: usize, turn: usize, reply: &Reply) -> bool {
        let was_asked = self.stage == NoteStage::Asked;
        let text = reply.text.trim();
        let goes_on = !reply.calls.is_empty();
        let has_stalled = !goes_on && self.would_stall(text);
        self.stage = if was_asked { NoteStage::Answered } else { NoteStage::NotAsked };
        if was_asked && (goes_on || has_stalled) && (is_headed(text) || text.len() >= SHORTEST_NOTE_BYTES) {
            self.all.push(Note { id: id.to_owned(), position, turn, text: text.to_owned() });
        }
        has_stalled
    }
}

fn is_headed(text: &str) -> bool {
    regex!(r"(?i-u)\A[#*_\[ ]*(?:checkpoint |my )?note").is_match(text)
}

/// Tells a reply with no call that is a note from one that is the task's answer or a question for the user. Not every
/// model heads its note as asked. In doubt it is a note: a task left half done is worse than one more short request.
pub(super) fn is_only_a_note(text: &str) -> bool {
    let text = text.trim();
    let ends_on_next_step = regex!(r"(?i)(?-u:\b)(?:next[:,]? I|next:|comes next)[^.\n]*\.?\z").is_match(text);
    let is_of_note_size = (SHORTEST_NOTE_BYTES..=LONGEST_PLAIN_NOTE_BYTES).contains(&text.len());
    let asks_user = text.ends_with('?');
    text.is_empty() || is_headed(text) || (!asks_user && (is_of_note_size || ends_on_next_step))
}
