//! Shortens one line.

use std::borrow::Cow;

use super::pattern::ALARM;
use crate::text::cut::{char_count, head, tail};

/// Room for two notes.
const NOTES_CHARS: usize = 80;

/// At most `chars` characters of a long line: its start, its end, and the first error between them.
pub fn clip(line: &str, chars: usize) -> Cow<'_, str> {
    clip_with_place(line, chars, "")
}

/// As [`clip`], for line `number` of the original.
pub fn clip_line(line: &str, chars: usize, number: usize) -> Cow<'_, str> {
    if line.len() <= chars { line.into() } else { clip_with_place(line, chars, &format!(" in line {number}")) }
}

fn clip_with_place<'a>(line: &'a str, chars: usize, place: &str) -> Cow<'a, str> {
    if head(line, chars).len() == line.len() {
        return line.into();
    }
    let room = chars.saturating_sub(NOTES_CHARS);
    let middle = &line[head(line, room / 2).len()..line.len() - tail(line, room / 4).len()];
    let gap =
        |cut: &str| if cut.is_empty() { String::new() } else { format!("[… {} chars cut{place}]", char_count(cut)) };
    let from = ALARM.find(middle).map_or(0, |word| word.start - tail(&middle[..word.start], room / 16).len());
    let start = head(line, room / 2);
    let focus = head(&middle[from..], room / 4);
    let end = tail(line, room / 4);
    format!("{start}{}{focus}{}{end}", gap(&middle[..from]), gap(&middle[from + focus.len()..])).into()
}
