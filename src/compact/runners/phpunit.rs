//! PHPUnit.

use super::Runner;
use crate::compact::pattern::Pattern;

pub static RUNNER: Runner = Runner {
    signs: &["by Sebastian Bergmann"],
    noise: Pattern::any(&[
        r"^ ✔ ",
        r"^[.FEWSIRDN]+ +\d+ / \d+ \( *\d+%\)$",
        r"^PHPUnit \S+ by Sebastian",
        r"^\s+[│┐┴]$",
    ]),
    failure: Pattern::any(&[r"^\d+\) (\S+::\S+)"]),
    mention: Pattern::none(),
    read: None,
};
