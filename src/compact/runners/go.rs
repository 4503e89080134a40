//! `go test`.

use rustc_hash::FxHashSet;

use super::unknown::FEWEST_PASSES;
use super::{Results, Role, Runner};
use crate::compact::pattern::{Pattern, pattern, raises_alarm};
use crate::compact::sheet::Sheet;

pub static RUNNER: Runner = Runner {
    signs: &["=== RUN ", "--- FAIL: ", "--- PASS: ", "[no test files]"],
    noise: Pattern::any(&[r"^\s*--- PASS: ", r"^=== PAUSE ", r"^PASS$", r"^\? +\t\S+\t\[no test files\]$"]),
    failure: Pattern::any(&[r"^\s*--- FAIL: (\S+)"]),
    mention: Pattern::none(),
    read: Some(read),
};

const STARTS: &[&str] = &["=== RUN ", "=== CONT ", "=== NAME "];

/// A test's start stays if it heads that test's output, or if the test never ended.
fn read(results: &mut Results) {
    drop_logs_of_passes(results);
    let sheet = &results.sheet;
    let ended = tests_with(sheet, &["--- PASS: ", "--- FAIL: ", "--- SKIP: "]);
    for (at, line) in sheet.lines.iter().enumerate() {
        if is_verdict_or_start(sheet.line(at + 1)) && name_after(line, STARTS).is_some_and(|name| ended.contains(name))
        {
            results.roles[at] = Role::Noise;
        }
    }
}

/// With `-v`, what passing tests log can bury a failure. In a green run, or from a few tests, it may be what was wanted.
fn drop_logs_of_passes(results: &mut Results) {
    let sheet = &results.sheet;
    let failed = tests_with(sheet, &["--- FAIL: "]);
    if failed.is_empty() {
        return;
    }
    let passed = tests_with(sheet, &["--- PASS: "]);
    let is_routine = |line: &str| {
        pattern!(r"^    \S+\.go:\d+: ").is_match(line)
            && !raises_alarm(line)
            && !pattern!(r"(?i-u:warn)").is_match(line)
    };
    let logs = sheet.lines.iter().enumerate().filter_map(|(at, line)| {
        // Two packages may each have a test of one name.
        name_after(line, STARTS).filter(|name| passed.contains(name) && !failed.contains(name))?;
        let end = sheet.end_of(at + 1, is_routine);
        (end > at + 1 && is_verdict_or_start(sheet.line(end))).then_some(at..end)
    });
    let logs: Vec<_> = logs.collect();
    if logs.len() >= FEWEST_PASSES {
        logs.into_iter().for_each(|log| results.roles[log].fill(Role::Noise));
    }
}

fn tests_with<'a>(sheet: &Sheet<'a>, verdicts: &[&str]) -> FxHashSet<&'a str> {
    sheet.lines.iter().filter_map(|line| name_after(line.trim_start(), verdicts)).collect()
}

fn is_verdict_or_start(line: &str) -> bool {
    line.trim_start().starts_with("=== ") || line.trim_start().starts_with("--- ")
}

fn name_after<'a>(line: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| line.strip_prefix(prefix))?.split_whitespace().next()
}
