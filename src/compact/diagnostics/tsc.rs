//! `tsc --pretty`. Its plain format is read by `one_line`.

use super::{Diagnostic, Format, Part};
use crate::compact::pattern::pattern;
use crate::compact::sheet::{Sheet, is_blank, squeeze};

pub const FORMAT: Format = Format { signs: &[" - error TS"], parse };

fn parse<'a>(sheet: &Sheet<'a>, start: usize) -> Vec<Diagnostic<'a>> {
    let Some([location, message]) = pattern!(r"^(\S.*:\d+:\d+) - (error TS\d+: .*)$").groups(sheet.line(start)) else {
        return Vec::new();
    };
    let is_underline = |at: usize| pattern!(r"^ +~+$").is_match(sheet.line(at));
    let (mut parts, mut end) = (vec![Part::Headline(sheet.line(start).into())], start + 1);
    for at in start + 1..sheet.len() {
        let line = sheet.line(at);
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
    let (location, message) = (location.into(), message.into());
    vec![Diagnostic { lines: start..end, is_error: true, location, message, parts, ..Diagnostic::default() }]
}
