//! Where a runner quotes a failure's values and output. That text can look like any tool's noise, and is not.

use crate::compact::pattern::{Pattern, has_any};
use crate::compact::sheet::Sheet;

struct Section {
    signs: &'static [&'static str],
    /// The details lie between a line that matches `start` and the next that matches `end`.
    start: Pattern,
    end: Pattern,
}

const fn section(
    signs: &'static [&'static str],
    start: &'static [&'static str],
    end: &'static [&'static str],
) -> Section {
    Section { signs, start: Pattern::any(start), end: Pattern::any(end) }
}

static SECTIONS: [Section; 20] = [
    // behave
    section(&[" scenarios passed, "], &[r"^ {6}(?:ASSERT FAILED|Assertion Failed): "], &[r"^ {0,5}\S"]),
    // Bun
    section(&["(fail) "], &[r"^error: "], &[r"^\s+at \S|^\(fail\) "]),
    // cargo test
    section(&[" stdout ----"], &[r"^---- .+ stdout ----$"], &[r"^failures:$|^test result: "]),
    // dotnet test
    section(
        &["  Error Message:"],
        &[r"^  Error Message:$"],
        &[r"^  (?:Stack Trace:$|Passed .+ \[.*s\]$|Failed .+ \[.*s\]$)"],
    ),
    // go test
    section(&["--- FAIL: "], &[r"^ +\S+\.go:\d+: "], &[r"^\S|^ +--- (?:PASS|FAIL|SKIP): "]),
    // GoogleTest
    section(&["[  FAILED  ]"], &[r"^\S+:\d+: Failure$"], &[r"^\[  FAILED  \] "]),
    // Gradle
    section(&[" tests completed, "], &[r"^\S.* > .+ FAILED$"], &[r"^\s+at \S|^$"]),
    // Jest
    section(&["  ● "], &[r"^  ● "], &[r"^ {0,3}\S"]),
    // Maven
    section(&["<<< FAILURE!"], &[r"^\[ERROR\] \S+ .*<<< FAILURE!$"], &[r"^\tat \S|^\[INFO\] (?:Running |Results:)"]),
    // Minitest
    section(&["#test_"], &[r"^\S+#test_\S+?(?: \[.+\])?:$"], &[r"^\d+ runs, |^(?:bin/)?rails test "]),
    // Mocha
    section(&[" passing ("], &[r"^  \d+ failing$"], &[r"^> |^  \d+ passing \("]),
    // nextest
    section(
        &[" tests run: "],
        &[r"^    thread '.* panicked at "],
        &[r"^ {0,3}\S|^ +[A-Z][A-Z0-9 ]+ \[.*\] |^ +Summary \["],
    ),
    // node --test
    section(&["✖ failing tests:"], &[r"^✖ failing tests:$"], &[r"^[^\st✖]"]),
    // PHPUnit
    section(&["by Sebastian Bergmann"], &[r"^\d+\) \S+::"], &[r"^(?:FAILURES!|ERRORS!|Tests: \d)"]),
    // Playwright
    section(&[" tests using ", " test using "], &[r"^  \d+\) \S.*:\d+:\d+ › "], &[r"^ {0,3}\S"]),
    // pytest
    section(
        &["= FAILURES =", "= ERRORS =", "- Captured "],
        &[r"^_+ \S.*[^ _] _+$|^-+ Captured .* -+$"],
        &[r"^=+ \S.* =+$|^\d+ (?:failed|errors?)\b.* in \d"],
    ),
    // RSpec
    section(&["\nFailures:\n"], &[r"^Failures:$"], &[r"^\S"]),
    // TAP
    section(&["not ok "], &[r"^\s+(?:error|expected|actual|stdout|stderr): [|>]"], &[r"^\s+\.\.\.$|^\S"]),
    // unittest
    section(&["\nRan "], &[r"^(?:FAIL|ERROR): \S+ \([\w.]+\)"], &[r"^Ran \d+ tests? in "]),
    // Vitest
    section(&["⎯⎯⎯"], &[r"^ FAIL  "], &[r"^⎯|^ Test Files "]),
];

/// The runners' own rules and advice among the details.
pub static TRIMMINGS: Pattern = Pattern::any(&[
    r"^(?:_ ){10,}_? ?$|^E\s*$|^E\s+Use -v to get more diff$|^={70}$|^-{70}$",
    r"^\s*note: (?:run with `RUST_BACKTRACE|Some details are omitted)",
    r"^\s+(?:generatedMessage: (?:true|false)|diff: 'simple'),?$",
]);

/// For each line, whether it is among a failure's details.
pub fn find(text: &str, sheet: &Sheet) -> Vec<bool> {
    let mut in_details = vec![false; sheet.len()];
    for section in SECTIONS.iter().filter(|section| has_any(text, section.signs)) {
        let mut is_open = false;
        for (line, is_detail) in sheet.lines.iter().zip(&mut in_details) {
            is_open = is_open && !section.end.is_match(line);
            *is_detail |= is_open;
            is_open = is_open || section.start.is_match(line);
        }
    }
    in_details
}
