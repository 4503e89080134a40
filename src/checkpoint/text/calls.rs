//! The latest calls, a line each with the outcome.

use regex::regex;

use super::page::{Part, Section, brief, shown_path};
use crate::session::Ending;
use crate::shell::Span;
use crate::text::cut::tail;
use crate::transcript::{Record, Subject, Transcript, reports_failure};

const COMMAND_CHARS: usize = 200;
const OUTCOME_CHARS: usize = 160;
const LINE_CHARS: usize = 80;
const REMARK_CHARS: usize = 300;
/// The part's label and the count of earlier calls.
const FRAME_BYTES: usize = 250;

pub fn calls(transcript: &Transcript, first_kept: usize, room: usize) -> Section {
    let earlier = transcript.results.records.range(..first_kept);
    let (mut lines, mut left) = (Vec::new(), room.saturating_sub(FRAME_BYTES));
    for (position, record) in earlier.clone().rev() {
        let remark = last_words(&record.remark).map(|words| format!("You said: {words}\n"));
        let commit = transcript.commits.standing.iter().rfind(|it| it.position == *position).map(|it| it.line.as_str());
        let (subject, outcome) = (subject(record, &transcript.cwd), outcome(record, commit));
        let line = format!("{}{} {subject} → {outcome}", remark.unwrap_or_default(), record.id);
        let Some(rest) = left.checked_sub(line.len() + 1) else { break };
        left = rest;
        lines.push(line);
    }
    let left_out = earlier.count() - lines.len();
    if left_out > 0 {
        lines.push(format!(
            "{left_out} earlier calls: history_search with includeToolResults finds them by words, or by file."
        ));
    }
    lines.reverse();
    let mut section = Section::new(room);
    if !lines.is_empty() {
        section.add(Part::data(
            "your calls before the messages below, oldest first, each after its id",
            &lines.join("\n"),
        ));
    }
    section
}

/// The tool and what it was called on.
pub fn subject(record: &Record, cwd: &str) -> String {
    let about = match &record.subject {
        Subject::Command(command) => command.clone(),
        Subject::Path(path) => shown_path(path, cwd).to_owned(),
        Subject::Topic(topic, Some(path)) => format!("{topic} in {}", shown_path(path, cwd)),
        Subject::Topic(text, None) | Subject::Arguments(text) => text.clone(),
    };
    brief(&format!("{} {about}", record.tool), COMMAND_CHARS)
}

/// It quotes the output, and says "failed" only where pi did.
fn outcome(record: &Record, commit: Option<&str>) -> String {
    let output = Ending::of(&record.ending);
    let quoted = match (record.span, record.tool.as_str(), commit) {
        _ if record.images > 0 => "an image".to_owned(),
        (.., Some(commit)) => format!("committed {commit}"),
        (Some(Span(first, _)), ..) => format!("lines {first}-{}", first.saturating_add(record.lines - 1)),
        (_, "edit", _) if !record.has_failed && !record.opening.is_empty() => {
            format!("done: {}", brief(&record.opening, LINE_CHARS))
        }
        (_, "edit" | "write", _) if !record.has_failed => "done".to_owned(),
        _ if record.chars <= OUTCOME_CHARS => brief(&output.body.trim().replace('\n', " ⏎ "), 2 * OUTCOME_CHARS),
        (_, "edit" | "write", _) => brief(&record.ending, OUTCOME_CHARS),
        _ if record.is_reference() => {
            format!("{} lines, starting: {}", record.lines, brief(&record.opening, LINE_CHARS))
        }
        _ => match verdict(output.body).filter(|_| record.files.is_empty()) {
            Some(line) => format!("{} lines, among the last: {}", record.lines, brief(line, LINE_CHARS)),
            None => format!("{} lines", record.lines),
        },
    };
    match output.status_line.trim() {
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

/// The last whole sentences that fit.
fn last_words(remark: &str) -> Option<String> {
    let line = brief(remark, usize::MAX / 2);
    let end = tail(&line, REMARK_CHARS);
    let words = if end.len() == line.len() { line.clone() } else { format!("… {}", end.split_once(". ")?.1) };
    (!words.is_empty()).then_some(words)
}
