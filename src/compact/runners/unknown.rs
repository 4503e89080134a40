//! Runners that we do not know, and known ones whose banner a pipe cut off.

use super::{Results, Role};
use crate::compact::pattern::pattern;

/// Fewer ticks than this are more likely a checklist that was asked for.
const FEWEST_PASSES: usize = 12;

fn is_pass(line: &str) -> bool {
    let pass = pattern!(
        r"^\s*(?:[✓✔√✅]|\(pass\)|\[ *(?:PASS|PASSED|OK|ok|pass) *\]|(?:PASS|PASSED|Passed|OK|ok)[: ])\s*\S",
        r"(?:\.\.+ ?|: |\s\s)(?:ok|OK|PASS|PASSED|[Pp]assed|\[ *(?:OK|PASS) *\]|[✓✔])(?: +[(\[]?[0-9.]+ ?m?s[)\]]?)?$",
        r"\S (?:PASSED|PASS)$",
    );
    let says_more = pattern!(
        r"\b(?:FAIL|FAILED|ERROR|WARN|WARNING|SKIP|TODO)\b|[✗✘✕✖❌]",
        r"\d+ (?:tests?|specs?|examples?|checks?|assertions?|passed|passing|failed|of \d)",
        r"^\s*(?:ok +\t|(?:PASS|OK|Passed):? +\(?\d+\)?$)",
    );
    // No test's line is this long, and the patterns would have to read all of it.
    line.len() < 400 && pass.is_match(line) && !says_more.is_match(line)
}

/// Leaves the first and the last, since no totals may follow to say what went.
pub fn read(results: &mut Results) {
    let unclaimed = (0..results.sheet.len()).filter(|&at| results.roles[at] == Role::Unknown);
    let passes: Vec<usize> = unclaimed.filter(|&at| is_pass(results.sheet.line(at))).collect();
    if passes.len() >= FEWEST_PASSES {
        results.sheet.cut_between_ends(&passes);
    }
}
