//! What the user and the agent said to each other, what the agent remarked between its calls, and its notes.

use super::event::{Output, Reply};
use super::legacy::Legacy;
use super::note::{Note, Now};
use super::speaker::{Speaker, Utterance};
use crate::action::{Call, Tool};

/// A shorter text is what agents say in passing, such as "Now the tests", and no note.
const SHORTEST_TEXT_NOTE_BYTES: usize = 40;

/// All that was said on a branch.
#[derive(Debug, Default)]
pub struct Dialogue {
    /// Oldest first.
    pub utterances: Vec<Utterance>,
    pub now: Option<Now>,
    /// Whether the last reply left the task unfinished.
    pub is_mid_task: bool,
    /// The replies in the unfinished task.
    pub task_turns: usize,
    /// In that task.
    pub(super) has_changed_files: bool,
    /// How the messages start that extensions have queued in the user's name.
    relayed: Vec<String>,
    /// The turn that an earlier release asked to begin with a note as text.
    text_note_turn: Option<usize>,
    turn: usize,
}

impl Dialogue {
    /// Takes each reply of the agent.
    pub(super) fn reply(&mut self, id: &str, position: usize, reply: &Reply) {
        self.turn += 1;
        // What comes with a question is said to the user, as a last reply is.
        self.is_mid_task = !reply.calls.iter().all(|call| call.tool == Tool::Question);
        if !reply.text.trim().is_empty() {
            self.say(id, position, Speaker::Agent, reply.text.trim(), 0);
        }
        self.is_mid_task = !reply.calls.is_empty();
        if self.is_mid_task {
            self.task_turns += 1;
            self.take_text_note();
        } else {
            self.task_turns = 0;
            self.has_changed_files = false;
        }
        for Note { learnt, now } in reply.calls.iter().filter_map(Note::of) {
            if !learnt.is_empty() {
                self.say(id, position, Speaker::Note, &learnt, 0);
            }
            let now = Now { id: id.to_owned(), text: now, position, turn: self.turn, is_inherited: false };
            self.now = Some(now).filter(|now| !now.text.is_empty());
        }
    }

    pub(super) fn expect_text_note(&mut self) {
        self.text_note_turn = Some(self.turn + 1);
    }

    /// The task has gone on after the latest reply, so if that was asked to be a note, it is one.
    pub(super) fn take_text_note(&mut self) {
        if let Some(said) = self.utterances.last_mut()
            && Some(said.turn) == self.text_note_turn
            && said.speaker == Speaker::Agent
            && said.text.len() >= SHORTEST_TEXT_NOTE_BYTES
        {
            said.speaker = Speaker::Note;
        }
    }

    pub(super) fn say(&mut self, id: &str, position: usize, mut speaker: Speaker, text: &str, images: usize) {
        // Another extension may have put words before a relayed prompt, so its start can be anywhere.
        // pi delivers steering messages before follow-ups, whichever were queued first.
        if speaker == Speaker::User
            && let Some(at) = self.relayed.iter().position(|start| text.contains(start))
        {
            self.relayed.remove(at);
            speaker = Speaker::Relay;
        }
        // What it quotes is here already.
        if speaker == Speaker::HandOver && self.utterances.iter().any(|said| said.is_inherited) {
            return;
        }
        self.utterances.push(Utterance {
            id: id.to_owned(),
            position,
            turn: self.turn,
            speaker,
            text: text.to_owned(),
            images,
            is_mid_task: self.is_mid_task,
            follows_changes: self.has_changed_files,
            ..Utterance::default()
        });
    }

    /// Takes each result, of which a question tool's is the user's word.
    pub(super) fn answer(&mut self, id: &str, position: usize, call: &Call, output: &Output) {
        // Some question tools report that nobody could be asked as an ordinary result.
        let has_failed = output.is_error || output.text.starts_with("Error");
        if let Some(words) = &output.user_said {
            self.say(id, position, Speaker::User, words, 0);
        } else if call.tool == Tool::Question && !has_failed {
            self.say(id, position, Speaker::Answer(call.name.clone()), &output.text, output.images);
            self.utterances.last_mut().into_iter().for_each(|last| last.question = Some(call.arguments.clone()));
        }
    }

    /// Makes an earlier session's prompts and notes this one's own older ones.
    pub(super) fn inherit(&mut self, position: usize, legacy: Legacy) {
        self.utterances.extend(legacy.said.into_iter().map(|said| Utterance { position, is_inherited: true, ..said }));
        self.now = legacy.now.map(|now| Now { position, is_inherited: true, ..now });
    }

    /// The next prompt that starts so is an extension's.
    pub(super) fn expect_relayed(&mut self, start: &str) {
        self.relayed.extend((!start.is_empty()).then(|| start.to_owned()));
    }

    /// What another extension took out of the context must not come back through us. `text` is all that it left.
    pub(super) fn edit(&mut self, position: usize, text: &str) {
        let first = self.utterances.partition_point(|said| said.position < position);
        for said in self.utterances[first..].iter_mut().take_while(|said| said.position == position) {
            said.images = 0;
            if said.speaker != Speaker::Note {
                said.text = text.to_owned();
            } else if !text.contains(&said.text) {
                said.text.clear();
            }
        }
        self.now.take_if(|now| now.position == position && !text.contains(&now.text));
    }
}
