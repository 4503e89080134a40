//! Gradle's test task.

use super::Runner;
use crate::compact::pattern::Pattern;

pub static RUNNER: Runner = Runner {
    signs: &["> Task :", " tests completed, "],
    noise: Pattern::any(&[r"^\S.* > .+ (?:PASSED|STARTED)$"]),
    failure: Pattern::any(&[r"^(\S.* > .+) FAILED$"]),
    mention: Pattern::none(),
    read: None,
};
