//! What a call did, given its result.

use super::call::Call;
use super::signs::shows_failed_check;
use super::tool::Tool;
use crate::session::{Ending, Status};
use crate::shell::{Access, Command, Fate, Outcome, Reach, Run, Span, resolve};

/// The reason for blocking a command is a few sentences.
const LONGEST_REFUSAL_BYTES: usize = 1_000;

/// A call's result, in pi's terms.
#[derive(Clone, Copy, Debug, Default)]
pub struct Printed<'a> {
    pub text: &'a str,
    pub is_error: bool,
    /// The record does not say how the command ended, or says that it is still running.
    pub is_ending_unknown: bool,
    /// Whether the text was compacted.
    pub is_cut: bool,
}

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every program's own exit status says so.
    Passed,
    /// By the exit status, or by what a check printed.
    Failed,
    /// A pipe or a filter hides the exit status, or the command did not get to its end.
    Unknown,
    /// The user or a permission rule blocked the command.
    NotRun,
}

/// One call with its result.
#[derive(Clone, Debug)]
pub struct Action {
    pub verdict: Verdict,
    /// The files that it has read or changed, by absolute path.
    pub files: Vec<(String, Access)>,
    /// The programs that a command has run, or may have.
    pub runs: Vec<Run>,
    pub reach: Reach,
}

impl Action {
    /// `cwd` is resolved.
    pub fn of(call: &Call, printed: Printed, cwd: &str) -> Self {
        match &call.parsed {
            Some(command) => {
                let is_ending_unknown = printed.is_ending_unknown || call.asks_for_background;
                Self::of_command(command, Printed { is_ending_unknown, ..printed }, cwd)
            }
            None if printed.is_error => {
                Self { verdict: Verdict::Failed, files: Vec::new(), runs: Vec::new(), reach: Reach::Project }
            }
            None => {
                let access = access_of(call, printed);
                let files = call.path.iter().chain(&call.patched).map(|path| (resolve(cwd, path), access.clone()));
                Self { verdict: Verdict::Passed, files: files.collect(), runs: Vec::new(), reach: reach_of(call) }
            }
        }
    }

    fn of_command(command: &Command, printed: Printed, cwd: &str) -> Self {
        let ending = Ending::of(printed.text);
        let (verdict, outcome) = match ending.status.filter(|_| printed.is_error) {
            Some(Status::Exited(_)) => (Verdict::Failed, Outcome::new(Fate::Failed, printed.text)),
            Some(Status::Aborted) => (Verdict::Unknown, Outcome::stopped(printed.text)),
            Some(Status::TimedOut | Status::Killed) => (Verdict::Failed, Outcome::stopped(printed.text)),
            // An error with no exit status is a refusal, unless it is so long that it has to be output.
            None if printed.is_error && printed.text.len() <= LONGEST_REFUSAL_BYTES => {
                (Verdict::NotRun, Outcome::new(Fate::NotRun, ""))
            }
            None if printed.is_error => (Verdict::Failed, Outcome::new(Fate::Perhaps, "")),
            None if printed.is_ending_unknown => (Verdict::Unknown, Outcome::new(Fate::Ran, printed.text)),
            None => (Verdict::Passed, Outcome::new(Fate::Succeeded, printed.text)),
        };
        let runs = command.runs_given(cwd, &outcome);
        let mut files = command.accesses(cwd, &outcome);
        let is_exact = !printed.is_error && !printed.is_cut && ending.footer.is_empty();
        for (_, access) in files.iter_mut().filter(|(_, access)| !is_exact && matches!(access, Access::Read(_))) {
            *access = Access::Dump;
        }
        let reach = runs.iter().filter(|run| !run.is_check()).map(|run| run.reach).max();
        let verdict = if printed.is_error { verdict } else { despite_status(verdict, &runs, ending.body) };
        Self { verdict, files, runs, reach: reach.unwrap_or_default() }
    }

    /// How its checks ended. A failed command's status may be that of another program, such as `grep` or `git push`.
    pub fn verdict_of_checks(&self, output: &str) -> Verdict {
        let is_checks_own = |run: &Run| if run.is_check() { !run.is_status_hidden } else { run.is_chore };
        let is_in_doubt = self.verdict == Verdict::Failed && !self.runs.iter().all(is_checks_own);
        if is_in_doubt && !shows_failed_check(output, &self.runs) { Verdict::Unknown } else { self.verdict }
    }
}

/// An exit status of 0 is that of the last program in a pipe, and says nothing of the others.
fn despite_status(verdict: Verdict, runs: &[Run], output: &str) -> Verdict {
    let hidden = || runs.iter().filter(|run| !run.is_chore && run.fate != Fate::Succeeded);
    if hidden().any(Run::is_check) && shows_failed_check(output, runs) {
        Verdict::Failed
    } else if hidden().next().is_some() {
        Verdict::Unknown
    } else {
        verdict
    }
}

/// What a tool that has worked did to the files that it names.
fn access_of(call: &Call, printed: Printed) -> Access {
    match call.tool {
        Tool::Read if printed.is_cut => Access::Dump,
        Tool::Read => match Ending::of_read(printed.text) {
            Ending { body: "", .. } => Access::Peek,
            ending => Access::Read(span_read(call, ending)),
        },
        Tool::Write => Access::Write,
        _ if call.is_edit() => Access::Edit,
        _ => Access::Search,
    }
}

fn span_read(call: &Call, ending: Ending) -> Span {
    let first = call.offset.unwrap_or(1).max(1);
    let lines = memchr::memchr_iter(b'\n', ending.body.as_bytes()).count() + 1;
    let stops_early = !ending.footer.is_empty() || call.limit.is_some_and(|limit| lines >= limit);
    Span(first, if stops_early { first.saturating_add(lines - 1) } else { usize::MAX })
}

fn reach_of(call: &Call) -> Reach {
    match call.tool {
        _ if call.is_edit() => Reach::Project,
        Tool::Mcp => Reach::of_words(words_in(&call.name)),
        Tool::Script => Reach::of_words(words_in(&call.arguments)),
        Tool::Other => Reach::Unknown,
        _ => Reach::Project,
    }
}

/// The words of names in snake case or camel case.
fn words_in(text: &str) -> impl Iterator<Item = &str> {
    regex::regex!("[A-Z]?[a-z]+").find_iter(text).map(|word| word.as_str())
}
