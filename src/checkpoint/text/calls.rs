//! The latest calls, a line each with the outcome.

use regex::regex;

use super::page::{Part, Section};
use super::source::{Source, brief};
use crate::session::Ending;
use crate::shell::Span;
use crate::transcript::{Record, reports_failure};

/// About fifteen calls: enough to show what was just tried, so that it is not tried again.
const CALLS_BYTES: usize = 2_400;
/// Output up to this size is quoted whole.
pub const SHORT_OUTPUT_CHARS: usize = 160;
const LINE_CHARS: usize = 80;
/// Before these, reads and edits are left to the views, and a command is listed only by its latest run.
const LATEST_CALLS: usize = 6;
const LABEL: &str = "earlier calls, oldest first, each after its id; older reads, edits and repeats are left out";

pub fn calls(section: &mut Section, source: &Source) {
    let mut room = CALLS_BYTES.min(section.room.saturating_sub(Part::data(LABEL, "").size()));
    let mut lines = Vec::new();
    let mut subjects = Vec::new();
    for (rank, (position, record)) in source.leaving().enumerate() {
        let is_on_file = matches!(record.tool.as_str(), "read" | "edit" | "write");
        if rank >= LATEST_CALLS && (is_on_file || subjects.contains(&&record.subject)) {
            continue;
        }
        subjects.push(&record.subject);
        let line = format!("{} {} → {}", record.id, source.subject(record), outcome(position, record, source));
        let Some(rest) = room.checked_sub(line.len() + 1) else { break };
        room = rest;
        lines.push(line);
    }
    lines.reverse();
    if !lines.is_empty() {
        section.add(Part::data(LABEL, &lines.join("\n")));
    }
}

/// It quotes the output, and says "failed" only where pi or a check did.
fn outcome(position: usize, record: &Record, source: &Source) -> String {
    let output = Ending::of(&record.ending);
    let commit = source.transcript.commits.standing.iter().rfind(|commit| commit.position == position);
    let is_change = matches!(record.tool.as_str(), "edit" | "write");
    let quoted = match (record.span, commit) {
        _ if record.images > 0 => "an image".to_owned(),
        (_, Some(commit)) => format!("committed {}", commit.line),
        (Some(Span(first, _)), _) => format!("lines {first}-{}", first.saturating_add(record.lines - 1)),
        _ if is_change && record.has_failed => brief(&record.opening, SHORT_OUTPUT_CHARS),
        _ if record.tool == "edit" && !record.opening.is_empty() => {
            format!("done: {}", brief(&record.opening, LINE_CHARS))
        }
        _ if is_change => "done".to_owned(),
        _ if record.chars <= SHORT_OUTPUT_CHARS => {
            brief(&output.body.trim().replace('\n', " ⏎ "), 2 * SHORT_OUTPUT_CHARS)
        }
        _ if record.is_report() => format!("{} lines, starting: {}", record.lines, brief(&record.opening, LINE_CHARS)),
        _ => match verdict(output.body).filter(|_| record.files.is_empty()) {
            Some(line) => format!("{} lines, among the last: {}", record.lines, brief(line, LINE_CHARS)),
            None => format!("{} lines", record.lines),
        },
    };
    match output.status_line.trim() {
        _ if source.transcript.failures.is_hidden_failure(position) => format!("a check in it failed: {quoted}"),
        _ if !record.has_failed => quoted,
        "" => format!("failed: {quoted}"),
        status => format!("{status}: {quoted}"),
    }
}

/// The line that says how a run went. One that reports a failure counts above any other.
fn verdict(ending: &str) -> Option<&str> {
    // The first line may be part of one.
    let lines = || ending.lines().skip(usize::from(ending.contains('\n')));
    let sums_up =
        regex!(r"(?i-u)\b(?:ok|pass(?:ed|ing)?|success\w*|built|done|finished|changed|errors?|warnings?|problems?)\b");
    lines().filter(|line| reports_failure(line)).last().or_else(|| lines().filter(|line| sums_up.is_match(line)).last())
}
