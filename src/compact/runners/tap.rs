//! The Test Anything Protocol, as `node --test`, tape, bats and prove print it.

use super::{Results, Role, Runner};
use crate::compact::pattern::{Pattern, pattern, raises_alarm};

pub static RUNNER: Runner = Runner {
    signs: &["TAP version ", "\nok 1 ", "\nnot ok ", "\n1.."],
    noise: Pattern::any(&[
        r"^\s*ok \d+(?: [^#]*)?$",
        r"^TAP version ",
        r"^\s+1\.\.\d+$",
        r"^# (?:cancelled|skipped|todo) 0$",
    ]),
    failure: Pattern::any(&[r"^\s*not ok \d+ (?:- )?(.*)$"]),
    mention: Pattern::none(),
    read: Some(read),
};

/// Drops a subtest's announcement, and the bookkeeping in the YAML block under its result.
fn read(results: &mut Results) {
    drop_names_of_passes(results);
    let sheet = &results.sheet;
    let bookkeeping =
        pattern!(r"^\s+(?:---|\.\.\.|duration_ms: [0-9.]+|type: '(?:test|suite)'|failureType: 'testCodeFailure')$");
    let is_result = |line: &str| pattern!(r"^\s*(?:not )?ok \d").is_match(line);
    let mut in_block = false;
    for (at, line) in sheet.lines.iter().enumerate() {
        in_block |= at > 0 && line.trim() == "---" && is_result(sheet.line(at - 1));
        let announces_result = line.trim_start().starts_with("# Subtest: ") && is_result(sheet.line(at + 1));
        if announces_result || (in_block && bookkeeping.is_match(line)) {
            results.roles[at] = Role::Noise;
        }
        in_block &= line.trim() != "...";
    }
}

/// tape puts a test's name above its assertions. In other producers' output such a line is a diagnostic.
fn drop_names_of_passes(results: &mut Results) {
    let sheet = &results.sheet;
    if !sheet.lines.iter().any(|line| pattern!(r"^# pass  \d+$").is_match(line)) {
        return;
    }
    for at in (0..sheet.len()).filter(|&at| sheet.line(at).starts_with("# ") && !raises_alarm(sheet.line(at))) {
        let end = sheet.end_of(at + 1, |line| pattern!(r"^ok \d+ [^#]*$").is_match(line));
        if end > at + 1 && (sheet.line(end).starts_with("# ") || sheet.line(end).is_empty()) {
            results.roles[at] = Role::Noise;
        }
    }
}
