//! Maven's Surefire and Failsafe plugins.

use super::{Results, Role, Runner};
use crate::compact::pattern::{Pattern, pattern};

pub static RUNNER: Runner = Runner {
    signs: &["Tests run: "],
    noise: Pattern::any(&[
        r"^(?:\[INFO\] )?Tests run: \d+, Failures: 0, Errors: 0, Skipped: 0, Time elapsed",
        r"^(?:\[INFO\] )? T E S T S$",
        r"^\[INFO\] Results:$",
    ]),
    failure: Pattern::any(&[r"^\[ERROR\] (\S+) .*<<< (?:FAILURE|ERROR)!$"]),
    mention: Pattern::none(),
    read: Some(read),
};

/// A class's start stays if it heads that class's output.
fn read(results: &mut Results) {
    for at in 1..results.sheet.len() {
        if results.sheet.line(at).contains("Tests run: ")
            && pattern!(r"^(?:\[INFO\] )?Running \S+$").is_match(results.sheet.line(at - 1))
        {
            results.roles[at - 1] = Role::Noise;
        }
    }
}
