//! The one model of a replayed agent, for the report and the benchmark. Its calls are the recorded ones. It also
//! writes each note that it is asked for, and takes a further request to get back what it uses and no longer sees.

use std::cmp::Reverse;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::names::names_in;
use crate::action::{Call, Tool};

// A note is as long as real ones are, and like them it holds about thirty names.
const PROSE: &str = "This stands for what it found, decided and will do next. ";
const LEARNT_SENTENCES: usize = 16;
const NOW_SENTENCES: usize = 18;
const NAMES_IN_NOTE: usize = 30;
/// A search that finds some forty lines.
const LOOK_UP_CHARS: usize = 2_400;
/// They bound memory in a session of any length.
const MOST_VIEWS: usize = 500;
const MOST_NAMES: usize = 100_000;

/// A recorded reply that the agent is about to give.
pub struct Intent<'a> {
    pub text: &'a str,
    pub calls: &'a [Call],
    /// The text of those calls' arguments.
    pub arguments: &'a str,
}

impl<'a> Intent<'a> {
    /// What its edits replace.
    pub fn old_texts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.calls.iter().flat_map(|call| &call.replacements).map(|(old, _)| old.as_str())
    }

    /// The paths and identifiers in its calls.
    pub fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        names_in(self.arguments)
    }
}

/// A call that the recording does not have.
pub struct Extra {
    pub tool: &'static str,
    pub arguments: Value,
    pub result: String,
}

/// How the agent answers one request.
pub struct Answer {
    pub calls: Vec<Extra>,
    /// False if those calls are the whole reply, and the recorded one is still to come.
    pub gives_reply: bool,
}

#[derive(Default)]
pub struct Agent {
    /// By path, what it last read or wrote.
    views: FxHashMap<String, String>,
    /// Since the last note: in how many replies it said each name.
    said: FxHashMap<String, usize>,
    notes: usize,
    /// What it has done already on the way to the next recorded reply.
    has_noted: bool,
    has_detoured: bool,
}

impl Agent {
    /// Takes each recorded call, with its result.
    pub fn see(&mut self, call: &Call, result: &str) {
        let view = if call.tool == Tool::Read { Some(result) } else { call.content.as_deref() };
        if let Some((path, view)) = call.path.as_ref().zip(view) {
            if self.views.len() >= MOST_VIEWS {
                self.views.clear();
            }
            self.views.insert(path.clone(), view.to_owned());
        }
    }

    /// `lost` has those of the reply's old texts and names that plain pi had in view, and this request has not.
    pub fn answer(&mut self, intent: &Intent, is_note_asked: bool, lost: &[&str]) -> Answer {
        let mut calls = Vec::new();
        if is_note_asked && !self.has_noted {
            calls.push(self.note());
            // Every second note comes in a request of its own, and so does one before a final answer.
            if self.notes % 2 == 1 || intent.calls.is_empty() {
                return Answer { calls, gives_reply: false };
            }
        }
        let detour = if self.has_detoured { Vec::new() } else { self.detour(intent, lost) };
        self.has_detoured = !detour.is_empty();
        if !self.has_detoured {
            self.say(intent.text);
        }
        calls.extend(detour);
        Answer { calls, gives_reply: !self.has_detoured }
    }

    fn say(&mut self, text: &str) {
        self.has_noted = false;
        let names: FxHashSet<&str> = names_in(text).take(MOST_NAMES.saturating_sub(self.said.len())).collect();
        names.into_iter().for_each(|name| *self.said.entry(name.to_owned()).or_default() += 1);
    }

    /// It holds the names that the agent has said most often.
    fn note(&mut self) -> Extra {
        self.has_noted = true;
        self.notes += 1;
        let mut said: Vec<_> = self.said.drain().map(|(name, count)| (Reverse(count), name)).collect();
        said.sort_unstable();
        let names: Vec<String> = said.into_iter().take(NAMES_IN_NOTE).map(|(_, name)| name).collect();
        let learnt = PROSE.repeat(LEARNT_SENTENCES) + &names.join(", ");
        let arguments = json!({ "learnt": learnt, "now": PROSE.repeat(NOW_SENTENCES) });
        Extra { tool: "history_note", arguments, result: "Noted.".to_owned() }
    }

    /// It reads again each file whose text it is about to replace, and then searches for the names that it lacks.
    fn detour(&self, intent: &Intent, lost: &[&str]) -> Vec<Extra> {
        let is_blind = |call: &&Call| call.replacements.iter().any(|(old, _)| lost.contains(&old.as_str()));
        let mut calls: Vec<Extra> = intent.calls.iter().filter(is_blind).map(|edit| self.read_again(edit)).collect();
        let is_lacking = |name: &&str| lost.contains(name) && !calls.iter().any(|read| read.result.contains(name));
        let mut names: Vec<&str> = intent.names().filter(is_lacking).collect();
        names.sort_unstable();
        names.dedup();
        if !names.is_empty() {
            let arguments = json!({ "pattern": names.join("|") });
            calls.push(Extra { tool: "grep", arguments, result: "-".repeat(LOOK_UP_CHARS) });
        }
        calls
    }

    fn read_again(&self, edit: &Call) -> Extra {
        let view = edit.path.as_ref().and_then(|path| self.views.get(path)).map_or("", String::as_str);
        let missing = edit.replacements.iter().map(|(old, _)| old.as_str()).filter(|old| !view.contains(old));
        let result = [view].into_iter().chain(missing).collect::<Vec<_>>().join("\n");
        // The text need not be the whole file, so the read does not claim that it is.
        let arguments = json!({ "path": edit.path, "offset": 2, "limit": result.split('\n').count() });
        Extra { tool: "read", arguments, result }
    }
}
