//! `bun test`.

use super::{Runner, code_frame};
use crate::compact::pattern::Pattern;

pub static RUNNER: Runner = Runner {
    signs: &["bun test v", "expect() calls"],
    noise: Pattern::any(&[r"^(?:\(pass\)|✓) ", r"^bun test v"]),
    failure: Pattern::any(&[r"^(?:\(fail\)|✗) (.+?)(?: \[[0-9.]+m?s\])?$"]),
    mention: Pattern::none(),
    read: Some(code_frame::read),
};
