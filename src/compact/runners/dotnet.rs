//! `dotnet test`.

use super::Runner;
use crate::compact::pattern::Pattern;

pub static RUNNER: Runner = Runner {
    signs: &["Starting test execution", "Total tests: ", "- Failed: "],
    noise: Pattern::any(&[
        r"^\s+Passed .+ \[[^\]]*s\]$",
        r"^(?:Starting test execution|A total of \d+ test files matched|Copyright \(c\) Microsoft|VSTest version|Microsoft \(R\) Test)",
        r"^\[xUnit\.net [0-9:.]+\] +(?:Discover|Starting|Finished|xUnit)",
        r"^  Stack Trace:$",
    ]),
    failure: Pattern::any(&[r"^\s+Failed (.+) \[[^\]]*s\]$"]),
    mention: Pattern::any(&[r"^\[xUnit\.net [0-9:.]+\] +(.+) \[FAIL\]$"]),
    read: None,
};
