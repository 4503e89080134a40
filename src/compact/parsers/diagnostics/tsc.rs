//! `tsc --pretty`. Its plain format is read by `one_line`.

use super::diagnostic::{Diagnostic, Part};
use crate::compact::document::{Lines, is_blank, squeeze};
use crate::compact::pattern::pattern;

pub fn parse<'a>(lines: Lines<'a>, start: usize) -> Vec<Diagnostic<'a>> {
    let Some([location, message]) = pattern!(r"^(\S.*:\d+:\d+) - (error TS\d+: .*)$").groups(lines.line(start)) else {
        return Vec::new();
    };
    let is_underline = |at: usize| pattern!(r"^ +~+$").is_match(lines.line(at));
    let mut parts = vec![Part::Headline(lines.line(start).into())];
    let mut end = start + 1;
    for at in start + 1..lines.len() {
        let line = lines.line(at);
        if is_blank(line) {
            continue;
        } else if is_underline(at + 1) {
            parts.push(Part::Source(format!("  {}", squeeze(line))));
        } else if !line.starts_with("  ") && !is_underline(at) {
            break;
        } else if !is_underline(at) {
            parts.push(Part::Note(line.into()));
        }
        end = at + 1;
    }
    let location = location.into();
    let message = message.into();
    vec![Diagnostic { lines: start..end, is_error: true, location, message, parts, ..Diagnostic::default() }]
}
