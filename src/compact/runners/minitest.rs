//! Minitest, also under Rails.

use super::Runner;
use crate::compact::pattern::Pattern;

pub static RUNNER: Runner = Runner {
    signs: &["# Running:", " assertions, "],
    noise: Pattern::any(&[r"^\S+#.+ = [0-9.]+ s = \.$", r"^# Running:$", r"^[.FES]*\.{4}[.FES]*$"]),
    failure: Pattern::any(&[r"^(\S+#test_\S+?)(?: \[.+\])?:$"]),
    mention: Pattern::any(&[r"^(\S+#.+) = [0-9.]+ s = [FE]$"]),
    read: None,
};
