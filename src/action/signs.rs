//! What a failure looks like in a tool's output. Output compaction weighs lines by these same wordings.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::shell::Run;
use crate::text::escapes::without_escapes;

/// What a line says about a failure.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    None,
    Warning,
    /// Speaks of an error, and may not report one.
    Alarm,
    Error,
    FailedTest,
    /// One side of a failed comparison.
    Change,
    /// Says that a step failed, so the cause is above it.
    Verdict,
}

const VERDICT: &[&str] = &[
    r"(?i-u:exit(?:ed)?(?: with)?(?: exit)?(?: code| status)?):? [1-9]\d*\b",
    r"\*\*\* .*Error \d|(?i-u:build failed)|non-zero exit",
];
const FAILED_TEST: &[&str] = &[
    r"^_{2,} \S.* _{2,}$|^---- .+ stdout ----$|^ {0,8}\d+\) (?:\S|$)|^\s*(?:Failures?|Error|Fail(?:ed|ing) tests):\s*$",
    r"^\s*(?:● |✖ |✗ |\[-\] |not ok \d|--- FAIL: |\(fail\) |FAIL  \S|Failed \S+ \[)|^(?:FAIL|ERROR): \S+",
    r"<<< (?:FAILURE|ERROR)!|\*\*\* FAILED \*\*\*|\S FAILED$",
];
const ERROR: &[&str] = &[
    r"(?:^\s*|: |\] )(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?: |(?:Error|Exception): |^Traceback |panicked at |^not ok ",
    r"\b(?:ERROR|FATAL|CRITICAL|FAIL|FAILED)\b|^\[error\] |^E: |^\S+ Error\b|undefined reference|^\s*\*\* ",
];
const WARNING: &[&str] = &[r"\bWARN(?:ING)?\b|(?i-u:warning)[:\]] "];
const CHANGE: &[&str] = &[r"^E?\s*(?:[-+] |(?i-u:expected|received|actual|left|right|got|want)\s*:)"];

/// The first to match decides.
pub const WORDINGS: [(Sign, &[&str]); 5] = [
    (Sign::Verdict, VERDICT),
    (Sign::FailedTest, FAILED_TEST),
    (Sign::Error, ERROR),
    (Sign::Warning, WARNING),
    (Sign::Change, CHANGE),
];

/// A runner's own count of what failed.
const FAILING_COUNT: &[&str] = &[
    r"\b[1-9]\d* (?:tests? |files? )?(?:fail|failed|failing|failures?|errors?|offenses? detected)\b",
    r"\b[1-9]\d* (?:Error\(s\)|issues?[:.])|\b(?:fail|Failures:|Failed:|Errors:) +[1-9]",
];
const PASSING_COUNT: &[&str] = &[
    r"\b[1-9]\d* pass(?:ed|ing)?\b|\bfail 0\b|\b0 fail(?:ed|ures)?\b|^OK\r?$",
    r"^ok +\t?\S|^PASS\r?$|BUILD SUCCESS|Failures: 0, Errors: 0",
];
/// The words of shells, linters and formatters, which call nothing an error.
const COMPLAINT: &[&str] = &[
    r"\b(?:AssertionError|ELIFECYCLE|FAILURES?)\b|Code style issues|would be reformatted|^[Ww]ould reformat|^Diff in ",
    r"command not found|: not found\b|No module named|Segmentation fault|^Failed to compile|^npm (?:ERR!|error) ",
    r"^E {3}|^ +\d+:\d+ +error |^\S+\.go:\d+:\d+: |^\S+:\d+:\d+: (?:undefined|cannot|missing|[A-Z]+\d{3})|\bSC\d{4}\b",
];

fn compile(groups: &[&[&str]]) -> Regex {
    let source = groups.concat().join("|");
    RegexBuilder::new(&source).unicode(false).multi_line(true).build().expect("constants that the tests compile")
}

/// Whether `text`, which has no escape codes, has a line that reports a failure.
pub fn reports_failure(text: &str) -> bool {
    static ANY: LazyLock<Regex> = LazyLock::new(|| compile(&[VERDICT, FAILED_TEST, ERROR, FAILING_COUNT, COMPLAINT]));
    text.lines().any(|line| ANY.is_match(line.as_bytes()))
}

/// Whether the line names a test that failed, or counts those that did.
pub fn names_failure(line: &str) -> bool {
    static NAMING: LazyLock<Regex> = LazyLock::new(|| compile(&[FAILED_TEST, FAILING_COUNT, &[r"^FAIL(?:ED)?\s"]]));
    NAMING.is_match(line.as_bytes())
}

/// Whether the last lines of a command's output are a check's own, or an `echo` of how that went.
pub fn ends_with_check(runs: &[Run]) -> bool {
    runs.iter().rfind(|run| run.program != "echo").is_some_and(Run::is_check)
}

/// Whether the output of a command shows that one of the checks among its `runs` failed.
pub(super) fn shows_failed_check(output: &str, runs: &[Run]) -> bool {
    static PASSING: LazyLock<Regex> = LazyLock::new(|| compile(&[PASSING_COUNT]));
    let output = without_escapes(output.into());
    let checks = runs.iter().filter(|run| run.is_check()).count();
    let is_last = ends_with_check(runs);
    // Tests that pass often log errors, so a lone runner's own tally has the last word on what came before it.
    // What follows it may be another program's.
    match PASSING.find_iter(output.as_bytes()).last().filter(|_| checks == 1) {
        Some(tally) => output.lines().any(names_failure) || (is_last && reports_failure(&output[tally.end()..])),
        None => reports_failure(&output),
    }
}
