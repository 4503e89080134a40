//! What a line's role or words say about a failure.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::action::signs::{Sign, WORDINGS};
use crate::compact::document::{Document, Protection, Role};
use crate::compact::pattern::{ALARM, Pattern, pattern, raises_alarm};
use crate::compact::shape::shape_of;

/// More kinds of error than this are a list of their own, which the limit ranks.
const MOST_PROTECTED_ERRORS: usize = 40;

fn compile(sources: impl IntoIterator<Item = &'static &'static str>) -> Pattern {
    Pattern::new(sources.into_iter().copied()).expect("constants that the tests compile")
}

/// In a tool's report, any wording of an error counts.
pub fn sign_in_report(line: &str, role: Role) -> Sign {
    // Most lines have no sign, and one pass tells.
    static ANY: LazyLock<Pattern> = LazyLock::new(|| compile(WORDINGS.iter().flat_map(|(_, sources)| *sources)));
    static EACH: LazyLock<[(Sign, Pattern); 5]> =
        LazyLock::new(|| WORDINGS.map(|(sign, sources)| (sign, compile(sources))));
    let worded = || ANY.is_match(line).then(|| EACH.iter().find(|(_, pattern)| pattern.is_match(line)));
    match (role, of_role(role).or_else(|| worded().flatten().map(|&(sign, _)| sign))) {
        (Role::Red, None | Some(Sign::Warning | Sign::Change)) => Sign::Error,
        (_, Some(sign)) => sign,
        _ if ALARM.is_match(line) && raises_alarm(line) && !is_harmless(line) => Sign::Alarm,
        _ => Sign::None,
    }
}

/// Source code and prose mention errors everywhere, so only the form of a reported one counts.
pub fn sign_in_data(line: &str, role: Role) -> Sign {
    let reported = pattern!(
        r"^(?:\S+: )*(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?: |^[\w.]*(?:Error|Exception): |^Traceback |' panicked at ",
        r"^(?:not ok|FAILED|FAIL|--- FAIL:) |^[^\sa-z]{0,40} ?\[?(?:ERROR|FATAL|CRITICAL)\b|\d:\d\d\S* \[?(?:ERROR|FATAL)\b",
    );
    of_role(role).unwrap_or_else(|| if reported.is_match(line) { Sign::Error } else { Sign::None })
}

/// Keeps one error of each shape from being taken for an ordinary row of a table.
pub fn protect_errors(document: &mut Document) {
    let mut shapes = FxHashSet::default();
    let is_new_error = |&at: &usize| {
        let reports_error = |line: &&str| sign_in_data(line, Role::Text) == Sign::Error;
        document.shown(at).filter(reports_error).is_some_and(|line| shapes.insert(shape_of(line, |_| {})))
    };
    // The last errors are the likeliest to have ended the run.
    let errors: Vec<usize> = (0..document.lines.len()).rev().filter(is_new_error).take(MOST_PROTECTED_ERRORS).collect();
    errors.into_iter().for_each(|at| document.protect(at..at + 1, Protection::Quoted));
}

fn of_role(role: Role) -> Option<Sign> {
    match role {
        Role::Failure => Some(Sign::FailedTest),
        Role::Error | Role::Mention => Some(Sign::Error),
        Role::Warning => Some(Sign::Warning),
        Role::Text | Role::Red | Role::Landmark => None,
    }
}

/// A count of no errors, an echoed command, or a passing test with an error in its name.
fn is_harmless(line: &str) -> bool {
    pattern!(
        r"\b(?:0|[Nn]o|without) (?i-u:errors?|fail\w*)|(?i-u:errors?|fail\w*)[:=]? +0\b",
        r"^\s*(?:\[\w+\] +)?(?:[✓✔√$+] |\[\+\] |ok \d|--- PASS|=== RUN|PASS)|(?:\.\.\. ?ok|PASSED|passed)\b.{0,20}$",
    )
    .is_match(line)
}
