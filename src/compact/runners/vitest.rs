//! Vitest.

use rustc_hash::FxHashSet;

use super::{Results, Role, Runner, code_frame};
use crate::compact::pattern::Pattern;

pub static RUNNER: Runner = Runner {
    signs: &[" Test Files ", " RUN  v", "⎯⎯⎯"],
    noise: Pattern::any(&[
        r"^\s+✓ ",
        r"^ RUN  v\d",
        r"^⎯+(?:\[\d+/\d+\]⎯*)?$",
        r"^⎯+ Failed Tests \d+ ⎯+$",
        r"^   Start at  ",
        r"^ +Isolate  \d+ workers spawned",
        r"^ +at least ~\S+ faster with ",
    ]),
    failure: Pattern::any(&[r"^ FAIL  (.+)$"]),
    mention: Pattern::any(&[r"^\s+× (.+?)(?: \d+ms)?$"]),
    read: Some(read),
};

fn read(results: &mut Results) {
    code_frame::read(results);
    // The verbose reporter gives each message under its test, and again with the details.
    let sheet = &results.sheet;
    let detailed: FxHashSet<&str> = sheet.lines.iter().filter_map(|line| Some(line.split_once("Error: ")?.1)).collect();
    for (at, line) in sheet.lines.iter().enumerate() {
        if line.trim_start().strip_prefix("→ ").is_some_and(|message| detailed.contains(message)) {
            results.roles[at] = Role::Noise;
        }
    }
}
