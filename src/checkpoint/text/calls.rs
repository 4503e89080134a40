//! Calls whose effect or answer cannot be seen in the project's files.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::page::{Part, Section};
use super::source::{Source, brief};
use crate::action::{Tool, Verdict};
use crate::session::Ending;
use crate::shell::Reach;
use crate::text::cut::tail;
use crate::transcript::{Record, Speaker};

/// Enough for a link or an id, which a tool prints last.
const OUTPUT_CHARS: usize = 160;
/// Of the calls that are not known to change anything, only the latest show what was being tried.
const MOST_UNKNOWN: usize = 5;
/// Less than this of a report says too little to work from.
const LEAST_REPORT_BYTES: usize = 1_000;
const LABEL: &str = "calls that may have acted outside the project, oldest first, each after its id";

/// What was done outside the project, where no note covers it. Doing it again could do harm.
pub fn outside(section: &mut Section, source: &Source, _: &[Part]) {
    let mut subjects = FxHashSet::default();
    let is_wanted = |record: &&Record| {
        record.reach == Reach::Outside || (record.reach == Reach::Unknown && record.tool != Tool::Other)
    };
    let calls =
        source.uncovered().filter(is_wanted).filter(|record| subjects.insert((&record.subject, &record.ending)));
    let mut calls: Vec<(usize, &Record)> = calls.enumerate().collect();
    calls.sort_by_key(|(_, record)| Reverse(record.reach));
    calls.truncate(calls.partition_point(|(_, record)| record.reach == Reach::Outside) + MOST_UNKNOWN);

    let mut room = section.room.saturating_sub(Part::data(LABEL, "").size());
    let mut lines = Vec::new();
    for (age, record) in calls {
        let line = format!("{} {} → {}", record.id, source.subject(record), outcome(record));
        let Some(rest) = room.checked_sub(line.len() + 1) else { continue };
        room = rest;
        lines.push((Reverse(age), line));
    }
    lines.sort();
    if !lines.is_empty() {
        section.add(Part::data(LABEL, &lines.into_iter().map(|(_, line)| line).collect::<Vec<_>>().join("\n")));
    }
}

/// The end of the output, after pi's own word for a failure.
fn outcome(record: &Record) -> String {
    let ending = Ending::of(&record.ending);
    let whole = brief(&ending.body.trim().replace('\n', " ⏎ "), usize::MAX);
    let end = tail(&whole, OUTPUT_CHARS);
    let output = if end.len() < whole.len() { format!("…{end}") } else { whole };
    match ending.status_line.trim() {
        "" if record.verdict == Verdict::Failed && !record.tool.is_shell() => format!("an error: {output}"),
        "" => output,
        status => format!("{status}: {output}"),
    }
}

/// What a sub-agent or the web has returned since the latest commit is often what the agent is working through.
pub fn reports(section: &mut Section, source: &Source, _: &[Part]) {
    let committed = source.last_commit().and_then(|position| source.record(position)).map_or(0, |commit| commit.turn);
    let is_wanted = |record: &&Record| record.is_report() && !record.keep.is_wanted() && record.turn > committed;
    for record in source.uncovered().filter(is_wanted) {
        let room = section.room * 2 / 3;
        let Some(text) = record.text.as_deref().filter(|_| room >= LEAST_REPORT_BYTES) else { continue };
        let label = format!("{}, {}", brief(&source.subject(record), OUTPUT_CHARS), source.age(record.turn));
        section.add(Part::data(&label, &source.quote(text, &record.id, room)));
    }
}

/// The results and notices from position `first` on, whole, for a checkpoint after which no turn stays.
pub fn unseen(source: &Source, first: usize) -> Vec<Part> {
    let records = source.transcript.results.records.range(first..).map(|(_, record)| record);
    let quote = |record: &Record| {
        let error =
            if record.verdict == Verdict::Failed && !record.tool.is_shell() { ", which is an error" } else { "" };
        let label = format!("the result of your latest call{error}: {}", source.subject(record));
        Part::data(&label, record.text.as_deref().unwrap_or(&record.ending))
    };
    let mut parts: Vec<Part> = records.filter(|record| record.tool != Tool::Note).map(quote).collect();
    parts.extend(
        (!parts.is_empty()).then(|| Part::new("the task is still under way, and you were about to act on that", "")),
    );
    let said = source.transcript.dialogue.utterances.iter().filter(|said| said.position >= first);
    let notices = said.filter(|said| matches!(said.speaker, Speaker::Extension(_) | Speaker::UserCommand));
    parts.extend(notices.map(|notice| Part::data("a notice that has just come, whole", &notice.text)));
    parts
}
