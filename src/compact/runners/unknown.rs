//! Runners that we do not know, and known ones whose banner a pipe cut off.

use super::{Results, Role};
use crate::compact::pattern::{pattern, raises_alarm};
use crate::compact::sheet::{Sheet, is_blank};

/// Fewer ticks than this are more likely a checklist that was asked for.
pub const FEWEST_PASSES: usize = 12;
/// No test's line is this long, and the patterns would have to read all of it.
const OVERLONG_BYTES: usize = 400;

fn is_pass(line: &str) -> bool {
    let pass = pattern!(
        r"^\s*(?:[✓✔√✅]|\(pass\)|\[ *(?:PASS|PASSED|OK|ok|pass) *\]|(?:PASS|PASSED|Passed|OK|ok)[: ])\s*\S",
        r"(?:\.\.+ ?|: |\s\s)(?:ok|OK|PASS|PASSED|[Pp]assed|\[ *(?:OK|PASS) *\]|[✓✔])(?: +[(\[]?[0-9.]+ ?m?s[)\]]?)?$",
        r"\S (?:PASSED|PASS|OK {2,}[0-9.]+s)$| \| PASS \|$",
    );
    line.len() < OVERLONG_BYTES && pass.is_match(line) && !says_more(line)
}

/// A listed test with no verdict, only a time. One that took a second or more is worth seeing.
fn is_timed(line: &str) -> bool {
    let timed = pattern!(r"^\s*(?:[*•·-]|test|it) \S.* \(\d{1,3}(?:\.\d+)? ?[mµu]s\)(?: \[\S+\])?$");
    line.len() < OVERLONG_BYTES
        && timed.is_match(line)
        && !pattern!(r"\b[A-Z]{5,}\b").is_match(line)
        && !says_more(line)
}

fn says_more(line: &str) -> bool {
    let more = pattern!(
        r"\b(?:WARN|SKIP|TODO)\b|\b(?i-u:warnings?|skipped)\b",
        r"(?:\b(?i-u:not|no|never|none)|n't)[\s_-]+(?:[a-z]+ )?(?i-u:ok|pass)",
        r"\d+ (?:tests?|specs?|examples?|checks?|assertions?|passed|passing|failed|of \d)",
        r"^\s*(?:ok +\t|(?:PASS|OK|Passed):? +\(?\d+\)?$)",
    );
    more.is_match(line) || raises_alarm(line)
}

/// Leaves the first and the last, since no totals may follow to say what went.
pub fn read(results: &mut Results) {
    let Results { sheet, roles, in_details } = results;
    let unclaimed = (0..sheet.len()).filter(|&at| roles[at] == Role::Unknown && !in_details[at]);
    let (passes, others): (Vec<usize>, Vec<usize>) = unclaimed.partition(|&at| is_pass(sheet.line(at)));
    if passes.len() >= FEWEST_PASSES {
        sheet.cut_between_ends(&passes);
        passes[1..passes.len() - 1].iter().for_each(|&at| drop_frame(sheet, at));
    }
    // Without a test run's totals, the times may be the answer. A test that something else follows may have failed.
    let totals = pattern!(r"\b\d+ (?:tests|specs|examples)\b.*\b\d+ (?:fail|pass)");
    let timed: Vec<usize> =
        others.into_iter().filter(|&at| is_timed(sheet.line(at)) && is_timed(sheet.line(at + 1))).collect();
    if timed.len() >= FEWEST_PASSES && sheet.lines.iter().any(|line| totals.is_match(line)) {
        sheet.cut_between_ends(&timed);
    }
}

/// Drops the rule under a pass, and a banner that has only this pass under it, as Ansible's tasks do.
fn drop_frame(sheet: &mut Sheet, pass: usize) {
    let (above, below) = (sheet.line(pass - 1), sheet.line(pass + 1));
    if pattern!(r"^-{20,}$").is_match(below) {
        sheet.drop(pass + 1);
    } else if is_blank(below) && pattern!(r"^TASK \[.*\] \*+$").is_match(above) {
        sheet.drop(pass - 1);
    }
}
