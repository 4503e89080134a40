//! Mocha.

use super::Runner;
use crate::compact::pattern::Pattern;

pub static RUNNER: Runner = Runner {
    signs: &[" passing ("],
    noise: Pattern::any(&[r"^\s+[✔✓√] "]),
    failure: Pattern::none(),
    mention: Pattern::none(),
    read: None,
};
