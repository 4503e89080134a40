//! Python's unittest, also under Django.

use super::{Results, Role, Runner};
use crate::compact::pattern::{Pattern, pattern};

pub static RUNNER: Runner = Runner {
    signs: &["\nRan ", ") ... ok\n"],
    noise: Pattern::any(&[r"^\w+ \([\w.]+\) \.\.\. ok$", r"^(?:={70}|-{70})$", r"^[.FEsx]*\.{4}[.FEsx]*$"]),
    failure: Pattern::any(&[r"^(?:FAIL|ERROR): (\S+ \([\w.]+\))"]),
    mention: Pattern::any(&[r"^(\S+ \([\w.]+\)) \.\.\. (?:FAIL|ERROR)$"]),
    read: Some(read),
};

/// A test with a docstring takes two lines.
fn read(results: &mut Results) {
    for at in 1..results.sheet.len() {
        if results.sheet.line(at).ends_with(" ... ok")
            && pattern!(r"^\w+ \([\w.]+\)$").is_match(results.sheet.line(at - 1))
        {
            results.roles[at - 1..=at].fill(Role::Noise);
        }
    }
}
