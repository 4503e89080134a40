//! The numbered source excerpt that JavaScript runners print around a caret.

use super::{Results, Role};
use crate::compact::pattern::pattern;

/// Keeps the line that the caret points at.
pub fn read(results: &mut Results) {
    let sheet = &results.sheet;
    let is_numbered = |line: &str| pattern!(r"^\s*(?:> *)?\d+ ?\|").is_match(line);
    for caret in 1..sheet.len() {
        if !pattern!(r"^\s*\|?\s*\^$").is_match(sheet.line(caret)) || !is_numbered(sheet.line(caret - 1)) {
            continue;
        }
        let start = (0..caret).rev().take_while(|&at| is_numbered(sheet.line(at))).last().unwrap_or(caret);
        results.roles[start..sheet.end_of(caret + 1, is_numbered)].fill(Role::Noise);
        results.roles[caret - 1] = Role::Source;
    }
}
