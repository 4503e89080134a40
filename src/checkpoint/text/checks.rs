//! The latest run of each check: the command as it was written, how it ended, and its age.

use super::page::{Part, Section};
use super::source::{Source, counted};
use crate::action::Verdict;
use crate::session::Ending;
use crate::transcript::{CheckRun, Record};

/// A project has few ways to be built, tested and linted. More are one-off experiments.
const MOST_WITHOUT_FAILURE: usize = 4;
/// Set aside for the runs that take a line each.
const LIST_BYTES: usize = 1_200;

/// Failures come first and with the lines that name them, as far as there is room.
pub fn checks(section: &mut Section, source: &Source, _: &[Part]) {
    let leaving = source.transcript.checks.latest.iter().rev().filter(|run| run.position < source.first_kept);
    let runs = leaving.filter_map(|run| Some((run, source.record(run.position)?)));
    let (failed, others): (Vec<_>, Vec<_>) = runs.partition(|(run, _)| run.verdict == Verdict::Failed);
    let mut lines = Vec::new();
    for (run, record) in failed {
        let more = (run.more_lines > 0).then(|| format!("… and {}", counted(run.more_lines, "more such line")));
        let text: Vec<String> = [source.subject(record)].into_iter().chain(run.lines.clone()).chain(more).collect();
        let again = if run.was_run_again { ", though the end of a later run showed no failure" } else { "" };
        let label = format!(
            "a check that failed {} ({}){again}; its output is {}",
            source.age(record.turn),
            ending(run, record),
            record.id
        );
        let part = Part::data(&label, &text.join("\n"));
        if part.size() + LIST_BYTES.min(section.room / 4) <= section.room {
            section.add(part);
        } else {
            lines.push(line(run, record, source));
        }
    }
    lines.extend(others.iter().take(MOST_WITHOUT_FAILURE).map(|(run, record)| line(run, record, source)));
    section.add_list("the latest runs of checks, each after its id", lines, usize::MAX);
}

fn line(run: &CheckRun, record: &Record, source: &Source) -> String {
    let quoted = run.lines.first().map(|line| format!(": {line}")).unwrap_or_default();
    format!("{} {} → {}, {}{quoted}", record.id, source.subject(record), source.age(record.turn), ending(run, record))
}

fn ending<'a>(run: &CheckRun, record: &'a Record) -> &'a str {
    match (Ending::of(&record.ending).status_line.trim(), run.verdict) {
        ("", _) if run.is_unfinished => "not seen to end",
        ("", Verdict::Passed) => "exit code 0",
        ("", Verdict::Failed) => "by its output, as its exit code is hidden",
        ("", _) if run.lines.is_empty() => "exit code hidden",
        ("", _) => "exit code hidden, last line",
        (status, _) => status,
    }
}
