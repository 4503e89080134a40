//! What was written for a terminal and not for a reader: escapes, redrawn lines and binary bytes.

use std::borrow::Cow;

use super::document::{Document, Protection, Role};
use super::pattern::{pattern, raises_alarm};
use super::stage::Stage;
use crate::text::{cut, escapes};

/// Errors from the middle of binary output. A program file holds many that nobody reported.
const MOST_BURIED_ERRORS: usize = 3;

/// A control code that neither lays text out nor separates its fields.
fn is_control(c: char) -> bool {
    c.is_control() && !"\t\n\r\x07\x08\x0c\x1b\x1c\x1d\x1e\x1f".contains(c)
}

/// Whether `text` is not text at all. Text in a legacy encoding has invalid bytes but no control codes.
pub(super) fn is_binary(text: &str) -> bool {
    let sample: Vec<char> = cut::head(text, 4_096).chars().collect();
    // A lone NUL between words is a separator, as in `find -print0`.
    let is_odd = |w: &&[char]| is_control(w[2]) && (w[2] != '\0' || w[..2].iter().any(|&c| is_control(c)));
    let controls = sample.windows(3).filter(is_odd).count();
    let invalid = sample.iter().filter(|&&c| c == char::REPLACEMENT_CHARACTER).count();
    controls * 50 > sample.len() && (controls + invalid) * 8 > sample.len()
}

/// Puts a note in the place of binary bytes. Text before and after them stays, and so do long stretches
/// and error lines between them.
pub(super) fn remove_binary(document: &mut Document, text: &str) {
    let mut kept = Vec::new();
    let mut cut_chars = 0;
    let mut errors = 0;
    let mut number = document.number(0);
    let mut counted = 0;
    let note = |number, chars: usize| (chars > 0).then(|| (number, format!("[Binary output, {chars} characters]")));
    let mut stretches = text.split(|c| is_control(c) || c == char::REPLACEMENT_CHARACTER).enumerate().peekable();
    while let Some((index, stretch)) = stretches.next() {
        let is_last = stretches.peek().is_none();
        let is_text =
            stretch.len() >= 8 && stretch.contains([' ', '\n']) && !stretch.contains(['\x1c', '\x1d', '\x1e', '\x1f']);
        let is_error = |line: &&str| line.ends_with('\n') && line.contains(": ") && raises_alarm(line);
        let shown = match is_text {
            true if index == 0 || is_last || stretch.len() * 10 >= text.len() => Some(stretch),
            true if errors < MOST_BURIED_ERRORS => {
                stretch.split_inclusive('\n').skip(1).find(is_error).inspect(|_| errors += 1)
            }
            _ => None,
        };
        cut_chars += cut::char_count(stretch) - shown.map_or(0, cut::char_count);
        if let Some(shown) = shown.map(|shown| shown.trim_matches('\n')) {
            kept.extend(note(number, std::mem::take(&mut cut_chars)));
            let start = shown.as_ptr().addr() - text.as_ptr().addr();
            number += text[counted..start].matches('\n').count();
            kept.extend((number..).zip(shown.split('\n').map(String::from)));
            number += shown.matches('\n').count();
            counted = start + shown.len();
        }
        cut_chars += usize::from(!is_last);
    }
    kept.extend(note(number, cut_chars));
    let rule = document.rule(Stage::Binary, "binary bytes", Protection::Pinned);
    document.reset(rule, &kept);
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

/// Notes which lines of `coloured` are red, since that is how tools point at a failure.
pub(super) fn mark_red(document: &mut Document, coloured: &str) {
    let red = pattern!(r"\x1b\[(?:[01];)*[39]1(?:;[01])*m[^\x1b\r]*\w");
    for (at, _) in coloured.lines().enumerate().take(document.lines.len()).filter(|(_, line)| red.is_match(line)) {
        document.set_role(at, Role::Red);
    }
}

pub(super) fn has_escapes(text: &str) -> bool {
    let is_plain = |byte: u8| (byte >= b' ' && byte != 0x7f && byte != 0xc2) || matches!(byte, b'\t' | b'\n' | b'\r');
    // Without an early exit inside a chunk, the compiler vectorises the test.
    !text.as_bytes().chunks(256).all(|chunk| chunk.iter().fold(true, |all, &byte| all & is_plain(byte)))
}

pub(super) fn strip_escapes(text: &str) -> Option<String> {
    if !has_escapes(text) {
        return None;
    }
    // Moving to the first column redraws a line as `\r` does; a backspace erases; NUL, RS and US separate.
    let text = pattern!(r"\x1b\[[01]?G").replace_all(text, "\r");
    let text = pattern!(r"[^\x08\n]\x08").replace_all(&text, "").replace(['\0', '\x1e', '\x1f'], " ");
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
    let mut next_words = next.split_whitespace();
    if state.split_whitespace().all(|word| next_words.any(|other| other == word)) {
        return true;
    }
    let same_words = state.chars().filter(|c| c.is_alphabetic()).eq(next.chars().filter(|c| c.is_alphabetic()));
    let is_progress = pattern!(r"\d ?%|\d/\d|[⠁-⣿█━]|\d:\d\d:\d\d").is_match(state);
    let is_message =
        |text: &str| raises_alarm(text) || pattern!(r"\b(?i-u:warn|warning|invalid|skipping)\b").is_match(text);
    if !is_message(state) {
        return same_words || is_progress;
    }
    // A bar's label and its tallies may speak of errors, and the next state has them too.
    let label = pattern!(r"^([^0-9]*)\d+%").group(state).filter(|label| next.starts_with(label)).unwrap_or_default();
    let tally = pattern!(r"[,(|\[] ?\d+ (?:errors?|failed|failures?)\b", r"\b(?:errors|failed|failures): ?\d|\w+=\d");
    is_progress && same_words && !is_message(&tally.replace_all(&state[label.len()..], ""))
}

/// Output that is still streaming, as a terminal would show it.
pub fn settle(text: &str) -> String {
    let stripped = strip_escapes(text).unwrap_or_else(|| text.to_owned());
    collapse_progress(&stripped).unwrap_or(stripped)
}
