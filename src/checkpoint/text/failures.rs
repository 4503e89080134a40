//! The commands that failed and have not been seen to pass.

use super::page::{Part, Section};
use super::source::{Source, brief, counted};
use crate::session::Ending;
use crate::text::escapes::printable;
use crate::transcript::{Record, Unmended, reports_failure};

/// The agent works on one or two at a time. Any more take a line each.
const MOST_QUOTED: usize = 3;
/// Enough for the first error with its place, and the summary.
const OUTPUT_BYTES: usize = 1_500;
const LINE_CHARS: usize = 120;
const LIST_BYTES: usize = 900;

/// Quotes the latest, and gives a line to each that is probably mended.
pub fn failures(section: &mut Section, source: &Source) {
    let transcript = source.transcript;
    let files = &transcript.results.files.all;
    let changed_since = |position: usize| files.iter().filter(|file| file.changed_at > Some(position)).count();
    let mut quoted = 0;
    let mut lines = Vec::new();
    for failure in transcript.failures.unmended(transcript.turn, changed_since) {
        let Some(record) = source.record(failure.position).filter(|_| failure.position < source.first_kept) else {
            continue;
        };
        let output = printable(record.text.as_deref().unwrap_or(&record.ending));
        let since = since(&failure, record, source);
        if !failure.is_probably_mended && quoted < MOST_QUOTED {
            let message = message(&output, record, source, OUTPUT_BYTES.min(section.room / 3));
            let label = format!("not seen to pass since it {since}");
            if section.add(Part::data(&label, &format!("{}\n{message}", source.subject(record)))) {
                quoted += 1;
                continue;
            }
        }
        let cause = output.lines().find(|line| reports_failure(line)).map(|line| brief(line, LINE_CHARS));
        let cause = cause.map(|line| format!(": {line}")).unwrap_or_default();
        lines.push(format!("{} {} → {since}{cause}", record.id, source.subject(record)));
    }
    section.add_list("failures that were not run again in the same way", lines, LIST_BYTES);
}

/// When it failed, and the signs that it has been mended.
fn since(failure: &Unmended, record: &Record, source: &Source) -> String {
    let mut text = format!("failed {}", source.age(record.turn));
    if failure.changed_files > 0 {
        text.push_str(&format!("; {} changed since, so it may be fixed", counted(failure.changed_files, "file")));
    }
    if failure.has_sign_of_passing {
        text.push_str("; a similar run has shown no failure");
    }
    text
}

/// From the first line that reports a failure, with the end and pi's status line.
fn message(output: &str, record: &Record, source: &Source, room: usize) -> String {
    let output = source.cleaned(output);
    let body = Ending::of(&output).body;
    let start = body.lines().find(|line| reports_failure(line)).and_then(|line| body.find(line));
    match start.filter(|&start| start > 0 && output.len() > room) {
        Some(start) => {
            format!(
                "[… earlier lines: history_get {}]\n{}",
                record.id,
                source.quote(&output[start..], &record.id, room)
            )
        }
        None => source.quote(&output, &record.id, room),
    }
}
