//! What the agent is turning to: the names in its latest note, prompt, words, calls and failure.

use regex::regex;
use rustc_hash::FxHashSet;

use super::source::Source;
use crate::text::cut::head;
use crate::transcript::{File, Speaker, Subject};

/// What was said or called longer ago has been dealt with.
const RECENT_TURNS: usize = 6;
/// A pasted log names everything, and so points at nothing.
const TEXT_CHARS: usize = 4_000;

/// Names of files and identifiers.
pub struct Focus<'a>(FxHashSet<&'a str>);

impl<'a> Focus<'a> {
    pub fn of(source: &Source<'a>) -> Self {
        let transcript = source.transcript;
        let is_recent = |turn: usize| source.turns_since(turn) < RECENT_TURNS;
        let said = || transcript.dialogue.utterances.iter().rev();
        let mut texts: Vec<&str> = said().take_while(|said| is_recent(said.turn)).map(|said| &*said.text).collect();
        texts.extend(said().find(|said| said.speaker == Speaker::User).map(|prompt| &*prompt.text));
        texts.extend(transcript.notes.all.last().map(|note| &*note.text));
        for (&position, record) in transcript.results.records.iter().rev().take_while(|(_, it)| is_recent(it.turn)) {
            if let Subject::Command(text) | Subject::Topic(text, _) = &record.subject {
                texts.push(text);
            }
            texts.extend(record.text.as_deref().filter(|_| transcript.failures.is_open(position)));
        }
        let touches = transcript.results.files.all.iter().flat_map(|file| &file.contents.touches);
        texts.extend(touches.filter(|touch| touch.is_written && is_recent(touch.when.turn)).map(|touch| &*touch.text));
        let starts = texts.into_iter().map(|text| head(text, TEXT_CHARS));
        Self(starts.flat_map(|text| names(text).chain(file_names(text))).collect())
    }

    pub fn has_file(&self, file: &File) -> bool {
        file.path.rsplit('/').next().is_some_and(|name| self.0.contains(name))
    }

    /// Those of the identifiers that `lines` hold.
    pub fn identifiers_in<'l>(&self, lines: &'l [String]) -> FxHashSet<&'l str> {
        lines.iter().flat_map(|line| names(line)).filter(|name| self.0.contains(name)).collect()
    }
}

/// Words that cannot be prose: `snake_case` and `camelCase`.
fn names(text: &str) -> impl Iterator<Item = &str> {
    regex!(r"(?-u)\w*(?:[A-Za-z0-9]_[A-Za-z]|[a-z][A-Z])\w*").find_iter(text).map(|found| found.as_str())
}

fn file_names(text: &str) -> impl Iterator<Item = &str> {
    regex!(r"[\w.-]+\.[A-Za-z]+").find_iter(text).map(|found| found.as_str())
}
