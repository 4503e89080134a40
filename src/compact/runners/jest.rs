//! Jest.

use super::{Results, Role, Runner, code_frame};
use crate::compact::pattern::{Pattern, pattern};

pub static RUNNER: Runner = Runner {
    signs: &["Test Suites: ", "\n  ● "],
    noise: Pattern::any(&[r"^\s+[✓√] ", r"^ ?PASS +\S", r"^Snapshots: +0 total$", r"^Ran all test suites\.$"]),
    failure: Pattern::any(&[r"^  ● (.+)$"]),
    mention: Pattern::any(&[r"^\s+[✕×] (.+?)(?: \([0-9.]+ m?s\))?$"]),
    read: Some(read),
};

fn read(results: &mut Results) {
    code_frame::read(results);
    results.drop_empty_suites(pattern!(r"^ {2,12}\w[^:]*$"));
    results.assign(Role::Source, pattern!(r"^    expect\(received\)\.to(?:Be|Equal|StrictEqual)\(expected\) // "));
}
