//! The commands that have failed and have not passed since.

use std::collections::{BTreeMap, BTreeSet};

use regex::{Regex, regex};

use super::event::Output;
use crate::session::{Ending, Status};
use crate::shell::{Fate, Run};
use crate::text::escapes::without_escapes;

/// Most commands that fail are never run again, and each later run is compared with all that are open.
const MOST_OPEN: usize = 200;
/// After this many turns, a one-off script that failed has been given up.
const ABANDONED_TURNS: usize = 20;
/// With this many files changed since, a failure's message describes code that is gone.
const MANY_FILES: usize = 10;

#[derive(Debug)]
struct Failure {
    turn: usize,
    /// The programs of which one failed, less those that have passed since.
    suspects: Vec<Run>,
    /// Those of them that have not even run again with a hidden exit status and no sign of failure.
    likely: Vec<Run>,
    has_sign_of_passing: bool,
}

/// A failure that the agent should still know of.
#[derive(Debug, PartialEq)]
pub struct Unmended {
    /// Of the result that shows it.
    pub position: usize,
    /// How many files the agent has changed since.
    pub changed_files: usize,
    /// One of its runners has since run without a failure, though not provably on the same tests.
    pub has_sign_of_passing: bool,
    /// It is worth a mention, and not its whole message.
    pub is_probably_mended: bool,
}

#[derive(Debug, Default)]
pub struct Failures {
    /// By the position of the result that shows the latest state of each.
    open: BTreeMap<usize, Failure>,
    /// The positions of all results whose check failed although the command did not, as behind `| tail`.
    hidden: BTreeSet<usize>,
}

/// Whether the text has a line by which runners, compilers, linters and formatters report a failure.
pub fn reports_failure(text: &str) -> bool {
    let words = regex!(
        r"(?x-u) \b(?:FAIL|FAILED|FAILURES?|AssertionError|ELIFECYCLE)\b | \berror(?:\ [A-Z]+[0-9]+|\[[a-zA-Z0-9-]+\])?:
        | failing\ tests: | Code\ style\ issues | would\ be\ reformatted | command\ not\ found | :\ not\ found\b
        | No\ module\ named | Segmentation\ fault | \bpanicked\ at\b"
    );
    let openings = regex!(
        r"(?mx-u) ^(?: panic:\ | not\ ok\ | Traceback\ | npm\ (?:ERR!|error)\ | make[!-~]*:\ \*\*\*\ | ninja:\ build\ stopped
        | error\ (?:Command\ failed|during\ build) | ERROR\b | [A-Za-z]*Error:\ | E\ {3} | [Ww]ould\ reformat | Diff\ in\ 
        | Failed\ to\ compile | (?i:exit(?:[\ _]?(?:code|status))?|rc)[=:\ ]+[1-9][0-9]*\r?$
        | \ +[0-9]+:[0-9]+\ +error\ 
        | [!-~]+\.go:[0-9]+:[0-9]+:\ | [!-~]+:[0-9]+:[0-9]+:\ (?:undefined|cannot|missing|[A-Z]+[0-9]{3}) )"
    );
    let text = without_escapes(text.into());
    [failing_count(), words, openings].iter().any(|pattern| pattern.is_match(&text))
}

fn failing_count() -> &'static Regex {
    regex!(
        r"(?x-u) \b[1-9][0-9]*\ (?:tests?\ |files?\ )?(?:fail|failed|failing|failures?|errors?|offenses?\ detected)\b
        | \b[1-9][0-9]*\ (?:Error\(s\)|issues?[:.]) | \b(?:fail|Failures:|Failed:|Errors:)\ +[1-9]"
    )
}

/// Whether the output of a command shows that one of its checks failed.
pub(super) fn shows_failed_check(runs: &[Run], output: &str) -> bool {
    let output = without_escapes(output.into());
    // Tests that pass often log errors, so a lone runner's own tally has the last word on what came before it.
    let passing_count = regex!(r"(?-u)\b[1-9][0-9]* pass(?:ed|ing)?\b|\bfail 0\b|\b0 fail(?:ed|ures)?\b|(?m:^OK\r?$)");
    let is_lone = runs.iter().filter(|run| run.is_check()).count() == 1;
    match passing_count.find_iter(&output).last().filter(|_| is_lone) {
        Some(tally) => failing_count().is_match(&output) || reports_failure(&output[tally.end()..]),
        None => reports_failure(&output),
    }
}

impl Failures {
    /// Follows the programs of one command.
    pub(super) fn note(&mut self, position: usize, turn: usize, runs: &[Run], output: &Output) {
        let suspects = suspects(runs);
        let may_hide_failure = suspects.iter().any(|run| run.is_check() && run.is_status_hidden);
        let fails_unseen = !output.has_failed && may_hide_failure && shows_failed_check(runs, &output.text);
        let has_failed = output.has_failed || fails_unseen;
        if fails_unseen {
            self.hidden.insert(position);
        }
        let mut is_open = has_failed && !suspects.is_empty();
        self.open.retain(|_, earlier| {
            let is_run_again = earlier.suspects.iter().all(|old| runs.iter().any(|run| run.covers(old)));
            let has_passed = |old: &Run| runs.iter().any(|run| run.fate == Fate::Succeeded && run.covers(old));
            earlier.has_sign_of_passing |=
                !has_failed && earlier.suspects.iter().any(|old| runs.iter().any(|run| has_same_runner(run, old)));
            let looks_passed =
                |old: &Run| !has_failed && runs.iter().any(|run| run.fate == Fate::Ran && run.covers(old));
            earlier.suspects.retain(|old| !has_passed(old));
            earlier.likely.retain(|old| !has_passed(old) && !looks_passed(old));
            is_open |= is_run_again && !earlier.suspects.is_empty();
            !is_run_again && !earlier.suspects.is_empty()
        });
        if is_open {
            let is_clear = has_failed && Ending::of(&output.text).status != Some(Status::Aborted);
            let likely = if is_clear { suspects.clone() } else { Vec::new() };
            self.open.insert(position, Failure { turn, suspects, likely, has_sign_of_passing: false });
        }
        if self.open.len() > MOST_OPEN {
            let oldest = self.open.iter().min_by_key(|(_, failure)| failure.is_check()).map(|(&position, _)| position);
            self.open.retain(|&position, _| Some(position) != oldest);
        }
    }

    /// Whether the result at `position` failed, and has not been seen to pass since.
    pub fn is_open(&self, position: usize) -> bool {
        self.open.contains_key(&position)
    }

    /// Whether a check failed in the result at `position`, although the command's exit status was 0.
    pub fn is_hidden_failure(&self, position: usize) -> bool {
        self.hidden.contains(&position)
    }

    /// What is worth telling at `turn`, the newest first. `changed_since` counts the files changed after a position.
    pub fn unmended(&self, turn: usize, changed_since: impl Fn(usize) -> usize) -> Vec<Unmended> {
        let is_worth_telling = |failure: &Failure| {
            // A search that fails is often just an answer.
            let has_suspect = failure.likely.iter().any(|run| !run.is_chore);
            let is_abandoned = !failure.is_check() && failure.turn + ABANDONED_TURNS <= turn;
            has_suspect && !is_abandoned
        };
        let told = self.open.iter().rev().filter(|(_, failure)| is_worth_telling(failure));
        told.map(|(&position, failure)| {
            let changed_files = changed_since(position);
            let has_sign_of_passing = failure.has_sign_of_passing;
            let is_probably_mended = changed_files >= MANY_FILES || (changed_files > 0 && has_sign_of_passing);
            Unmended { position, changed_files, has_sign_of_passing, is_probably_mended }
        })
        .collect()
    }
}

impl Failure {
    fn is_check(&self) -> bool {
        self.suspects.iter().any(Run::is_check)
    }
}

/// A command's failure is put down to its checks, or else to its other programs, or else to its chores.
fn suspects(runs: &[Run]) -> Vec<Run> {
    let rank = |run: &Run| (run.is_check(), !run.is_chore);
    let candidates = || runs.iter().filter(|run| run.fate != Fate::Succeeded && !run.is_background);
    let highest = candidates().map(rank).max();
    candidates().filter(|run| Some(rank(run)) == highest).cloned().collect()
}

fn has_same_runner(run: &Run, other: &Run) -> bool {
    run.check.as_ref().zip(other.check.as_ref()).is_some_and(|(check, other)| check.runner == other.runner)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::transcript::testing::Branch;

    fn open(branch: &Branch, changed_files: usize) -> Vec<bool> {
        let unmended = branch.transcript.failures.unmended(branch.transcript.turn, |_| changed_files);
        unmended.iter().map(|failure| failure.is_probably_mended).collect()
    }

    #[test]
    fn a_check_behind_a_pipe_has_failed_if_it_says_so() {
        for (command, output, has_failed) in [
            ("npm run lint", "[warn] Code style issues found in the above file.", true),
            ("npm test", "Tests \x1b[31m1 failed\x1b[0m", true),
            ("./scripts/check.sh", "a.py:3:1: F401 unused import", true),
            ("dotnet build", "a.cs(1,2): error CS1002: ; expected", true),
            ("pytest", "bash: pytest: command not found", true),
            ("cargo test", "test result: ok. 3 passed; 0 failed", false),
            ("npx eslint .", "2 problems (0 errors, 2 warnings)", false),
            ("bun test", "error: Database is down\n 12 pass\n 0 fail", false),
            ("npm run check", "12 passed\nerror TS2305: no member", true),
            ("git log", "Mend 3 errors", false),
        ] {
            let mut branch = Branch::new();
            branch.bash(&format!("{command} 2>&1 | tail"), output);
            assert_eq!(open(&branch, 0).len(), usize::from(has_failed), "{command}");
            assert_eq!(branch.transcript.failures.is_hidden_failure(1), has_failed, "{command}");
        }
    }

    #[test]
    fn the_checks_of_one_command_may_be_cleared_one_by_one() {
        let mut branch = Branch::new();
        branch.bash("go build ./... | head; go test ./a | tail", "FAIL");
        branch.bash("go test ./... | tail", "ok  a");
        assert_eq!(open(&branch, 0).len(), 1);
        branch.bash("go build ./... | head", "");
        assert_eq!(open(&branch, 0).len(), 0);
    }

    #[test]
    fn a_check_that_was_blocked_has_not_failed() {
        let mut branch = Branch::new();
        branch.call_with("bash", json!({"command": "npm test"}), json!({"content": "Blocked.", "isError": true}));
        assert!(open(&branch, 0).is_empty());
    }

    #[test]
    fn a_failure_is_probably_mended_after_a_change_and_a_similar_run_or_after_many_changes() {
        let mut branch = Branch::new();
        branch.fail("pytest");
        assert_eq!([open(&branch, 1), open(&branch, 10)], [[false], [true]]);
        branch.bash("pytest a.py", "1 passed");
        assert_eq!([open(&branch, 0), open(&branch, 1)], [[false], [true]]);
    }
}
