//! The latest runs of the project's tests, builds and linters.

use super::cuts::is_marker;
use super::event::Output;
use crate::action::signs::{ends_with_check, names_failure, reports_failure};
use crate::action::{Action, Verdict};
use crate::session::{Ending, Status};
use crate::shell::Run;
use crate::text::cut::{head, one_line};
use crate::text::escapes::printable;
use crate::text::redact::redact;

/// Each run is compared with all that are kept, and a checkpoint has room for far fewer.
const MOST_KEPT: usize = 100;
/// Enough to name some twenty tests, or a few with their places and messages.
const MOST_LINES: usize = 20;
const LINE_CHARS: usize = 200;
/// A run in which no line reports the failure says why at its end, if anywhere.
const LAST_LINES: usize = 6;

/// How much a run shows of how its checks ended, the least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Shown {
    /// Some lines, which a filter chose.
    Part,
    /// The end of the output, without the exit status.
    End,
    Status,
}

/// One command that ran a check.
#[derive(Debug)]
pub struct CheckRun {
    /// Of its result.
    pub position: usize,
    pub verdict: Verdict,
    /// The lines that name a failure, or else the last of the output. They are redacted.
    pub lines: Vec<String>,
    /// How many more lines report a failure.
    pub more_lines: usize,
    /// Its result came while it was still running.
    pub is_unfinished: bool,
    /// A later run of one of its checks showed the end of its output, and no failure there.
    pub was_run_again: bool,
    /// Its checks that no later run has taken the place of.
    checks: Vec<Run>,
}

#[derive(Debug, Default)]
pub struct Checks {
    /// The oldest first.
    pub latest: Vec<CheckRun>,
}

fn shown(run: &Run) -> Shown {
    match (run.is_status_hidden, run.is_filtered) {
        (false, _) => Shown::Status,
        (true, false) => Shown::End,
        (true, true) => Shown::Part,
    }
}

/// Whether `new` says all that `old` did. A narrower or more filtered run does not, nor one that may not have been
/// reached. `would_hide` says that only the old run showed a failure.
fn replaces(new: &Run, old: &Run, would_hide: bool) -> bool {
    let shows_as_much = shown(new) >= shown(old) && (shown(new) > Shown::Part || !would_hide);
    new.covers(old) && shows_as_much && (new.was_reached() || !old.was_reached())
}

impl Checks {
    pub(super) fn note(&mut self, position: usize, action: &Action, output: &Output) {
        let checks: Vec<Run> = action.runs.iter().filter(|run| run.is_check() && !run.is_background).cloned().collect();
        let ending = Ending::of(&output.text);
        // With the work stashed, a check is of other code.
        let stashes = |run: &Run| run.program == "git" && run.arguments.iter().any(|word| word == "stash");
        if checks.is_empty() || ending.status == Some(Status::Aborted) || action.runs.iter().any(stashes) {
            return;
        }
        let verdict = action.verdict_of_checks(ending.body);
        let is_unfinished = output.is_ending_unknown && verdict == Verdict::Unknown;
        self.supersede(&checks, verdict, is_unfinished);
        let (lines, more_lines) = telling_lines(ending.body, verdict, ends_with_check(&action.runs));
        self.latest.push(CheckRun {
            position,
            verdict,
            lines,
            more_lines,
            is_unfinished,
            was_run_again: false,
            checks,
        });
        if self.latest.len() > MOST_KEPT {
            self.latest.remove(self.latest.iter().position(|run| run.verdict != Verdict::Failed).unwrap_or(0));
        }
    }

    /// Drops the earlier runs whose place a new run of `checks` takes. One that is unfinished leaves failures alone.
    fn supersede(&mut self, checks: &[Run], verdict: Verdict, is_unfinished: bool) {
        for earlier in self.latest.iter_mut().filter(|earlier| !is_unfinished || earlier.verdict != Verdict::Failed) {
            let would_hide = earlier.verdict == Verdict::Failed && verdict != Verdict::Failed;
            let is_run_again =
                |old: &Run| checks.iter().any(|new| new.covers(old) && shown(new) > Shown::Part && new.was_reached());
            earlier.was_run_again |= would_hide && earlier.checks.iter().any(is_run_again);
            earlier.checks.retain(|old| !checks.iter().any(|new| replaces(new, old, would_hide)));
        }
        self.latest.retain(|earlier| !earlier.checks.is_empty());
    }

    /// What another extension took out of the context must not come back through us.
    pub(super) fn edit(&mut self, position: usize, text: &str) {
        for run in self.latest.iter_mut().filter(|run| run.position == position) {
            (run.lines, run.more_lines) = telling_lines(text, run.verdict, !run.lines.is_empty());
        }
    }
}

/// The lines to quote, in their order, and how many others report a failure.
fn telling_lines(output: &str, verdict: Verdict, is_last_line_its_own: bool) -> (Vec<String>, usize) {
    let output = printable(output);
    let lines: Vec<&str> = output.lines().filter(|line| !line.trim().is_empty() && !is_marker(line)).collect();
    let mut chosen: Vec<usize> = match verdict {
        Verdict::Failed => failure_lines(&lines),
        Verdict::Unknown if is_last_line_its_own => lines.len().checked_sub(1).into_iter().collect(),
        Verdict::Unknown | Verdict::Passed | Verdict::NotRun => Vec::new(),
    };
    let more_lines = chosen.len().saturating_sub(MOST_LINES);
    chosen.sort_by_cached_key(|&at| !names_failure(lines[at]));
    chosen.truncate(MOST_LINES);
    chosen.sort_unstable();
    let clipped = |&at: &usize| one_line(&redact(head(lines[at], 10 * LINE_CHARS)), LINE_CHARS);
    (chosen.iter().map(clipped).collect(), more_lines)
}

/// The lines that report a failure, each with the message that is indented under it.
fn failure_lines(lines: &[&str]) -> Vec<usize> {
    let reports: Vec<bool> = lines.iter().map(|line| reports_failure(line)).collect();
    if lines.len() <= LAST_LINES || !reports.contains(&true) {
        return (lines.len().saturating_sub(LAST_LINES)..lines.len()).collect();
    }
    let explains = |at: usize| at > 0 && reports[at - 1] && lines[at].starts_with([' ', '\t']);
    (0..lines.len()).filter(|&at| reports[at] || explains(at)).collect()
}
