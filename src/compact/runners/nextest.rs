//! `cargo nextest`. What it captures from each test is read as `cargo test`.

use super::{Results, Role, Runner};
use crate::compact::pattern::{Pattern, pattern};

pub static RUNNER: Runner = Runner {
    signs: &["Nextest run ID", " tests run: ", "        PASS ["],
    noise: Pattern::any(&[
        r"^\s+(?:PASS|START) \[",
        r"^ Nextest run ID ",
        r"^─+$",
        r"^  std(?:out|err) ─+$",
        r"^    test result: FAILED\. 0 passed; 1 failed;",
    ]),
    failure: Pattern::none(),
    mention: Pattern::none(),
    read: Some(read),
};

/// Each failure has its own status line, so the captured run's lines that name it again can go.
fn read(results: &mut Results) {
    let mut failing = "";
    for (line, role) in results.sheet.lines.iter().zip(&mut results.roles) {
        if let Some(name) = pattern!(r"^\s+(?:FAIL|SIG[A-Z]+) \[.* (\S+)$").group(line) {
            failing = name;
        } else if *role == Role::Mention(failing)
            || (!failing.is_empty() && line.strip_prefix("        ") == Some(failing))
        {
            *role = Role::Noise;
        }
    }
}
