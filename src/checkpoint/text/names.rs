//! The files and identifiers that the agent's latest note and turns name.

use regex::regex;
use rustc_hash::FxHashSet;

use super::source::Source;
use crate::action::Subject;
use crate::text::cut::head;

/// What was said or called longer ago has been dealt with.
const LATEST_TURNS: usize = 5;
/// A pasted log names everything, and so points at nothing.
const TEXT_CHARS: usize = 4_000;

pub struct Names<'a> {
    /// In what is still to be done: the latest prompt, and the note's word on where the work stands.
    ahead: FxHashSet<&'a str>,
    /// In the rest of that note, and in the latest turns.
    others: FxHashSet<&'a str>,
}

impl<'a> Names<'a> {
    pub fn of(source: &Source<'a>) -> Self {
        let transcript = source.transcript;
        let said = &transcript.dialogue.utterances;
        let prompt = said.iter().rfind(|said| said.speaker.is_prompt()).map(|prompt| &prompt.text);
        let now = transcript.dialogue.now.as_ref().map(|now| &now.text);

        let is_latest = |turn: usize| turn + LATEST_TURNS > transcript.turn;
        let words =
            said.iter().rev().take_while(|said| is_latest(said.turn)).chain(source.latest_note().map(|(_, note)| note));
        let calls = transcript.results.records.values().rev().take_while(|record| is_latest(record.turn));
        let subjects = calls.filter_map(|record| match &record.subject {
            Subject::Command(text) | Subject::Topic(text, _) | Subject::Path(text) => Some(text),
            Subject::Arguments(_) => None,
        });
        let checks = transcript
            .checks
            .latest
            .iter()
            .filter(|run| source.record(run.position).is_some_and(|it| is_latest(it.turn)));
        let others = words.map(|said| &said.text).chain(subjects).chain(checks.flat_map(|run| &run.lines));
        Self {
            ahead: prompt.into_iter().chain(now).flat_map(|text| names_in(text)).collect(),
            others: others.flat_map(|text| names_in(text)).collect(),
        }
    }

    pub fn is_mentioned(&self, name: &str) -> bool {
        self.others.contains(name)
    }

    pub fn is_ahead(&self, name: &str) -> bool {
        self.ahead.contains(name)
    }
}

/// The names of files, words that cannot be prose, and words that are marked as code, as in `split` and split().
fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let text = head(text, TEXT_CHARS);
    let identifiers = regex!(r"(?-u)\w*(?:[A-Za-z0-9]_[A-Za-z]|[a-z][A-Z])\w*").find_iter(text);
    let others = regex!(r"(?-u)[\w.-]+\.[A-Za-z]+|`\w+|\w+\(\)").find_iter(text);
    let words = regex!(r"(?-u)`[\w.]+`").find_iter(text);
    identifiers.chain(others).chain(words).map(|found| found.as_str().trim_matches(['`', '(', ')']))
}
