//! `go test`.

use rustc_hash::FxHashSet;

use super::claims::{Claim, Claims};
use crate::compact::document::Lines;
use crate::compact::pattern::{pattern, raises_alarm};

/// From fewer tests than this, logs may be what was wanted.
const FEWEST_LOGGING: usize = 12;
const STARTS: &[&str] = &["=== RUN ", "=== CONT ", "=== NAME "];

/// A test's start stays if it heads that test's output, or if the test never ended.
pub fn read(claims: &mut Claims) {
    drop_logs_of_passes(claims);
    let lines = claims.lines;
    let ended = tests_with(lines, &["--- PASS: ", "--- FAIL: ", "--- SKIP: "]);
    for (at, line) in lines.numbered() {
        let heads_nothing = is_verdict_or_start(lines.line(at + 1)) && !claims.is_quoted(at + 1);
        if heads_nothing && !claims.is_quoted(at) && name_after(line, STARTS).is_some_and(|name| ended.contains(name)) {
            claims.set(at, Claim::Noise);
        }
    }
}

/// With `-v`, what passing tests log can bury a failure. In a green run, or from a few tests, it may be what was wanted.
fn drop_logs_of_passes(claims: &mut Claims) {
    let lines = claims.lines;
    let failed = tests_with(lines, &["--- FAIL: "]);
    if failed.is_empty() {
        return;
    }
    let passed = tests_with(lines, &["--- PASS: "]);
    let is_routine = |line: &str| {
        pattern!(r"^    \S+\.go:\d+: ").is_match(line)
            && !raises_alarm(line)
            && !pattern!(r"(?i-u:warn)").is_match(line)
    };
    let logs = lines.numbered().filter_map(|(at, line)| {
        // Two packages may each have a test of one name.
        name_after(line, STARTS)
            .filter(|name| passed.contains(name) && !failed.contains(name) && !claims.is_quoted(at))?;
        let end = lines.end_of(at + 1, is_routine);
        (end > at + 1 && is_verdict_or_start(lines.line(end))).then_some(at..end)
    });
    let logs: Vec<_> = logs.collect();
    if logs.len() >= FEWEST_LOGGING {
        logs.into_iter().for_each(|log| claims.set_all(log, Claim::Noise));
    }
}

fn tests_with<'a>(lines: Lines<'a>, verdicts: &[&str]) -> FxHashSet<&'a str> {
    lines.iter().filter_map(|line| name_after(line.trim_start(), verdicts)).collect()
}

fn is_verdict_or_start(line: &str) -> bool {
    line.trim_start().starts_with("=== ") || line.trim_start().starts_with("--- ")
}

fn name_after<'a>(line: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| line.strip_prefix(prefix))?.split_whitespace().next()
}
