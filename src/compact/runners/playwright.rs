//! Playwright Test's list and line reporters.

use super::{Results, Role, Runner, code_frame};
use crate::compact::pattern::{Pattern, pattern};

pub static RUNNER: Runner = Runner {
    signs: &[" tests using ", " test using "],
    noise: Pattern::any(&[r"^  (?:✓|ok) +\d+ \S.*:\d+:\d+ › "]),
    failure: Pattern::any(&[r"^  \d+\) (\S.*:\d+:\d+ › .*?)[ ─]*$"]),
    mention: Pattern::none(),
    read: Some(read),
};

/// A test's start matters only if something other than the next start follows.
fn read(results: &mut Results) {
    let start = pattern!(r"^\[\d+/\d+\] \S.*:\d+:\d+ › ");
    for at in 0..results.sheet.len() {
        let line = results.sheet.line(at);
        if start.is_match(line) && start.is_match(results.sheet.line(at + 1)) {
            results.roles[at] = Role::Noise;
        }
    }
    code_frame::read(results);
}
