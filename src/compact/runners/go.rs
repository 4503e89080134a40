//! `go test`.

use rustc_hash::FxHashSet;

use super::{Results, Role, Runner};
use crate::compact::pattern::Pattern;

pub static RUNNER: Runner = Runner {
    signs: &["=== RUN ", "--- FAIL: ", "--- PASS: ", "[no test files]"],
    noise: Pattern::any(&[r"^\s*--- PASS: ", r"^=== PAUSE ", r"^PASS$", r"^\? +\t\S+\t\[no test files\]$"]),
    failure: Pattern::any(&[r"^\s*--- FAIL: (\S+)"]),
    mention: Pattern::none(),
    read: Some(read),
};

/// A test's start stays if it heads that test's output, or if the test never ended.
fn read(results: &mut Results) {
    let sheet = &results.sheet;
    let ended: FxHashSet<&str> = sheet
        .lines
        .iter()
        .filter_map(|line| name_after(line.trim_start(), &["--- PASS: ", "--- FAIL: ", "--- SKIP: "]))
        .collect();
    for (at, line) in sheet.lines.iter().enumerate() {
        let next = sheet.line(at + 1).trim_start();
        let is_silent = next.starts_with("=== ") || next.starts_with("--- ");
        if is_silent
            && name_after(line, &["=== RUN ", "=== CONT ", "=== NAME "]).is_some_and(|name| ended.contains(name))
        {
            results.roles[at] = Role::Noise;
        }
    }
}

fn name_after<'a>(line: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| line.strip_prefix(prefix))?.split_whitespace().next()
}
