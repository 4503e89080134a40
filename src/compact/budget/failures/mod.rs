//! Finds each failed test, and the few lines that give its name, its place and its message.
//!
//! `heading` finds where a test's report starts, `report` how far it goes, and `essentials` what it cannot do
//! without. `brief` cuts failures to that.

mod brief;
mod essentials;
mod heading;
mod report;

use std::ops::Range;

use memchr::memmem;
use rustc_hash::FxHashSet;

pub use self::brief::shorten_failures;
use self::essentials::Essentials;
use self::heading::{Heading, heading_at, name_in};
use self::report::Report;
use crate::compact::document::{Document, Protection, is_blank};
use crate::compact::parsers::short_name;

/// The names alone of more failures than this are longer than any result.
const MOST_FAILURES: usize = 5_000;

/// One failed test. All numbers are places in the document.
pub struct Failure {
    /// Its heading and its details.
    pub lines: Range<usize>,
    /// The lines with its name, place and message, in order.
    pub essentials: Vec<usize>,
    /// The first line of its message, if it has one.
    pub message: Option<usize>,
}

/// The failures among the lines that are shown, in order. Their essentials are protected from later steps.
pub fn find_failures(document: &mut Document) -> Vec<Failure> {
    let headings = (0..document.lines.len()).filter_map(|at| Some((at, heading_at(document, at)?)));
    let mut headings: Vec<(usize, Heading)> = headings.take(MOST_FAILURES).collect();
    let name_at = |at: usize| name_in(document.shown(at).unwrap_or_default());
    let verdicts = headings.iter().filter(|(_, heading)| heading.says_failed());
    let failed: FxHashSet<&str> = verdicts.map(|&(at, _)| name_at(at)).collect();
    if !failed.is_empty() {
        let is_title = |&at: &usize| {
            let is_name = document.shown(at).is_some_and(|line| !is_blank(line) && failed.contains(line.trim()));
            is_name && document.protection(at) == Protection::Open && heading_at(document, at).is_none()
        };
        let titles = (0..document.lines.len()).filter(is_title).take(MOST_FAILURES);
        headings.extend(titles.map(|at| (at, Heading::Title)));
        headings.sort_by_key(|&(at, _)| at);
    }

    let mut failures: Vec<Failure> = Vec::new();
    let mut only_named = Vec::new();
    let mut detailed_names = String::new();
    let mut earliest = 0;
    for (index, &(at, heading)) in headings.iter().enumerate() {
        let next = headings.get(index + 1).map_or(document.lines.len(), |&(next, _)| next);
        let report = Report::read(document, at, heading, earliest..next);
        let essentials = Essentials::of(&report);
        let failure = Failure::new(&report, &essentials);
        earliest = at + 1;
        let has_failed = heading.says_failed() || essentials.states_error;
        if essentials.lines.is_empty() {
            only_named.extend(has_failed.then_some((name_at(at), failure)));
        } else if has_failed || (heading == Heading::Start && failed.contains(name_at(at))) {
            // A start does not say that its test failed, so the verdict is still needed.
            let names = report.names.iter().filter(|_| heading != Heading::Start);
            detailed_names.extend(names.flat_map(|name| [name.text, "\n"]));
            earliest = failure.lines.end;
            failures.push(failure);
        }
    }

    // Runners name a failure up to three times: as it happens, above its details, and in a summary.
    // Of those that have no details, the last naming is the fullest.
    let mut names = FxHashSet::default();
    let lacks_details = |name: &str| !name.is_empty() && !has_word(&detailed_names, short_name(name));
    let only_named = only_named.into_iter().rev().filter(|(name, _)| lacks_details(name) && names.insert(*name));
    failures.extend(only_named.map(|(_, failure)| failure));
    failures.sort_by_key(|failure| failure.lines.start);
    let mut reports = FxHashSet::<Vec<_>>::default();
    failures.retain(|failure| reports.insert(failure.essentials.iter().map(|&at| document.shown(at)).collect()));

    for &at in failures.iter().flat_map(|failure| &failure.essentials) {
        document.protect(at..at + 1, Protection::Quoted);
    }
    failures
}

impl Failure {
    fn new(report: &Report, essentials: &Essentials) -> Self {
        let mut places: Vec<usize> = report.names.iter().chain(&essentials.lines).map(|line| line.at).collect();
        places.sort_unstable();
        places.dedup();
        let end = places.last().map_or(0, |last| last + 1).max(report.own.end);
        Self { lines: report.own.start..end, essentials: places, message: essentials.lines.first().map(|line| line.at) }
    }
}

/// Whether `word` is in `text`, and not as a part of a longer name.
fn has_word(text: &str, word: &str) -> bool {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    memmem::find_iter(text.as_bytes(), word)
        .any(|at| !text[..at].ends_with(is_in_name) && !text[at + word.len()..].starts_with(is_in_name))
}
