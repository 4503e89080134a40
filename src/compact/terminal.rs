//! What was written for a terminal and not for a reader: escapes, redrawn lines and binary bytes.

use std::borrow::Cow;

use super::pattern::{ALARM, pattern};
use crate::text::{cut, escapes};

/// Whether `text` is not text at all. Text in a legacy encoding has invalid bytes but no control codes.
pub(super) fn is_binary(text: &str) -> bool {
    let sample: Vec<char> = cut::head(text, 4_096).chars().collect();
    let is_control = |c: char| c.is_control() && !"\t\n\r\x07\x08\x0c\x1b".contains(c);
    // A lone NUL between words is a separator, as in `find -print0`.
    let is_odd = |w: &&[char]| is_control(w[2]) && (w[2] != '\0' || w[..2].iter().any(|&c| is_control(c)));
    let controls = sample.windows(3).filter(is_odd).count();
    let invalid = sample.iter().filter(|&&c| c == char::REPLACEMENT_CHARACTER).count();
    controls * 50 > sample.len() && (controls + invalid) * 8 > sample.len()
}

/// Removes colours and line erasures only. No text goes with them, so this needs no marker.
pub(super) fn without_colour(text: &str) -> Cow<'_, str> {
    let colour = pattern!(r"\x1b\[[0-9;]*[mK]|\x1b\(B");
    match colour.replace_all(text, "") {
        // The halves of a broken escape have joined, and a second pass would take them for colour.
        Cow::Owned(plain) if colour.is_match(&plain) => Cow::Borrowed(text),
        plain => plain,
    }
}

pub(super) fn strip_escapes(text: &str) -> Option<String> {
    let is_plain = |byte: u8| (byte >= b' ' && byte != 0x7f && byte != 0xc2) || matches!(byte, b'\t' | b'\n' | b'\r');
    // Without an early exit inside a chunk, the compiler vectorises the test.
    if text.as_bytes().chunks(256).all(|chunk| chunk.iter().fold(true, |all, &byte| all & is_plain(byte))) {
        return None;
    }
    // Moving to the first column redraws a line as `\r` does; a backspace erases; NUL separates.
    let text = pattern!(r"\x1b\[[01]?G").replace_all(text, "\r");
    let text = pattern!(r"[^\x08\n]\x08").replace_all(&text, "").replace('\0', " ");
    Some(escapes::strip(&text, &['\t', '\n', '\r']).into_owned())
}

/// Whether `text` has carriage returns other than those of Windows line ends.
pub(super) fn has_redraws(text: &str) -> bool {
    pattern!(r"\r[^\r\n]").is_match(text)
}

/// Keeps the last state of each redrawn line, and any message that a redraw would have hidden.
pub(super) fn collapse_progress(text: &str) -> Option<String> {
    memchr::memchr(b'\r', text.as_bytes())?;
    let mut kept = Vec::new();
    for line in text.split('\n') {
        let mut states = line.split('\r').filter(|state| !state.trim().is_empty()).peekable();
        if states.peek().is_none() {
            kept.push(line.trim_matches('\r'));
        }
        while let Some(state) = states.next() {
            if !states.peek().is_some_and(|next| is_redrawn_as(state, next)) {
                kept.push(state);
            }
        }
    }
    Some(kept.join("\n"))
}

fn is_redrawn_as(state: &str, next: &str) -> bool {
    let same_words = state.chars().filter(|c| c.is_alphabetic()).eq(next.chars().filter(|c| c.is_alphabetic()));
    same_words || (pattern!(r"\d ?%|\d/\d|[⠁-⣿█━]|\d:\d\d:\d\d").is_match(state) && !ALARM.is_match(state))
}

/// Output that is still streaming, as a terminal would show it.
pub fn settle(text: &str) -> String {
    let stripped = strip_escapes(text).unwrap_or_else(|| text.to_owned());
    collapse_progress(&stripped).unwrap_or(stripped)
}
