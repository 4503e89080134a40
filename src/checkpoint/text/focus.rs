//! What the agent is turning to: the names in its latest note, prompt, words, calls and failure.

use std::ops::Range;

use regex::regex;
use rustc_hash::FxHashSet;

use super::source::Source;
use crate::text::cut::head;
use crate::transcript::{File, Subject};

/// What was said or called longer ago has been dealt with.
const RECENT_TURNS: usize = 6;
/// A pasted log names everything, and so points at nothing.
const TEXT_CHARS: usize = 4_000;
/// A longer definition is a class or a module, and naming it points at no lines.
const MOST_DEFINITION_LINES: usize = 150;

/// Names of files and identifiers.
pub struct Focus<'a> {
    /// In words of the agent or the user. These say what is to be worked on.
    said: FxHashSet<&'a str>,
    /// In those, and in calls and failures.
    all: FxHashSet<&'a str>,
}

impl<'a> Focus<'a> {
    pub fn of(source: &Source<'a>) -> Self {
        let transcript = source.transcript;
        let is_recent = |turn: usize| source.turns_since(turn) < RECENT_TURNS;
        let recent = transcript.dialogue.utterances.iter().rev().take_while(|said| is_recent(said.turn));
        let note = transcript.notes.all.last().filter(|note| note.position > source.task_start());
        let words = recent.chain(source.latest_prompt()).map(|said| &*said.text).chain(note.map(|note| &*note.text));
        let said: FxHashSet<&str> = words.flat_map(names_in).collect();

        let mut all = said.clone();
        for (&position, record) in transcript.results.records.iter().rev().take_while(|(_, it)| is_recent(it.turn)) {
            if let Subject::Command(text) | Subject::Topic(text, _) = &record.subject {
                all.extend(names_in(text));
            }
            let failure = record.text.as_deref().filter(|_| transcript.failures.is_open(position));
            all.extend(failure.into_iter().flat_map(names_in));
        }
        let touches = transcript.results.files.all.iter().flat_map(|file| &file.contents.touches);
        let edits = touches.filter(|touch| touch.is_written && is_recent(touch.when.turn));
        all.extend(edits.flat_map(|edit| names_in(&edit.text)));
        Self { said, all }
    }

    pub fn has_file(&self, file: &File) -> bool {
        file.path.rsplit('/').next().is_some_and(|name| self.all.contains(name))
    }

    /// Those of the identifiers that `lines` hold.
    pub fn identifiers_in<'l>(&self, lines: &'l [String]) -> FxHashSet<&'l str> {
        lines.iter().flat_map(|line| identifiers(line)).filter(|name| self.all.contains(name)).collect()
    }

    /// Where `lines` define a function or a type that was spoken of. A definition ends where its indentation does.
    pub fn definitions_in(&self, lines: &[String]) -> Vec<Range<usize>> {
        // A name after a keyword, as in `def f` and `func (r T) f`, or before parameters and a body.
        let opening = regex!(
            r"(?x-u) \b(?:def|fn|function|class|struct|enum|interface|type|func(?:\ \([\ -(*-~]*\))?)\ (\w+)
            | \A[\w\ \t<>*&:]*?\b(\w+)(?:\ =\ (?:async\ )?)?\([\ -~]*\{\z"
        );
        let indent = |line: &str| line.len() - line.trim_start().len();
        let mut found = Vec::new();
        for (at, line) in lines.iter().enumerate() {
            let name = opening.captures(line).and_then(|captures| captures.get(1).or(captures.get(2)));
            if !name.is_some_and(|name| self.said.contains(name.as_str())) {
                continue;
            }
            let is_inside = |later: &&String| {
                later.trim().is_empty() || indent(later) > indent(line) || later.trim_start().starts_with([')', '{'])
            };
            let body = lines[at + 1..].iter().take(MOST_DEFINITION_LINES).take_while(is_inside).count();
            if body < MOST_DEFINITION_LINES {
                found.push(at..at + 1 + body);
            }
        }
        found
    }
}

/// Identifiers, the names of files, and words that are marked as code, as in `split` and split().
fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let text = head(text, TEXT_CHARS);
    let others = regex!(r"(?-u)[\w.-]+\.[A-Za-z]+|`\w+|\w+\(\)").find_iter(text);
    identifiers(text).chain(others.map(|found| found.as_str().trim_matches(['`', '(', ')'])))
}

/// Words that cannot be prose: `snake_case` and `camelCase`.
fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    regex!(r"(?-u)\w*(?:[A-Za-z0-9]_[A-Za-z]|[a-z][A-Z])\w*").find_iter(text).map(|found| found.as_str())
}
