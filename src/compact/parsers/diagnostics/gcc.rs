//! gcc and clang, with the include chains and template instantiations around a diagnostic.

use super::diagnostic::{Diagnostic, Part};
use crate::compact::clip::clip;
use crate::compact::document::{Lines, squeeze};
use crate::compact::pattern::pattern;

/// No real chain is longer, and a bound keeps the search for its end linear.
const LONGEST_PREAMBLE: usize = 100;
/// Instantiated types can run to thousands of characters.
const NOTE_CHARS: usize = 400;

fn is_preamble(line: &str) -> bool {
    pattern!(
        r"^(?:In file included| +) from \S+[:,]$",
        r"^\S+: (?:In [a-z]+ .*|In [a-z]+|At (?:global scope|top level)):$",
        r"^\S+:\d+:\d+: {3}(?:recursively )?(?:required|in ‘?constexpr)",
    )
    .is_match(line)
}

fn is_in_system_header(line: &str) -> bool {
    pattern!(
        r"^(?:(?:In file included| +) from )?(?:/usr/(?:local/)?(?:include|lib|bin/\.\.)/|\S*/include/c\+\+/|\S*\.sdk/)"
    )
    .is_match(line)
}

fn is_excerpt(line: &str) -> bool {
    pattern!(r"^ *(?:\d+|\+\+\+)? +\|").is_match(line)
}

fn is_caret(line: &str) -> bool {
    pattern!(r"^ *\|? *[~ ]*\^[~^ ]*$", r"^ +\|[ |~]*$").is_match(line)
}

pub fn parse<'a>(lines: Lines<'a>, start: usize) -> Vec<Diagnostic<'a>> {
    let past_preamble =
        |from: usize| (from..from + LONGEST_PREAMBLE).find(|&at| !is_preamble(lines.line(at))).unwrap_or(from);
    let at = past_preamble(start);
    let headline = pattern!(
        r"^(\S+\.(?:[ch](?:c|h|pp|xx)?|mm?|cu|tcc|inl|ipp):\d+:\d+): ((?:fatal )?error: .*|warning: .*)$",
        r"^(\S*/include/\S+:\d+:\d+): (error: .*|warning: .*)$",
    );
    let Some([location, message]) = headline.groups(lines.line(at)) else { return Vec::new() };
    let is_error = !message.starts_with("warning");

    let mut parts = Vec::new();
    for line in lines[start..at].iter().filter(|line| !is_in_system_header(line)) {
        let line = line.trim_start();
        let part = if is_error && line.contains("required ") { Part::Note } else { Part::Source };
        parts.push(part(clip(line, NOTE_CHARS).into()));
    }
    parts.push(Part::Headline(lines.line(at).into()));
    let mut owner = at;
    let mut end = at + 1;
    let mut is_ours = !is_in_system_header(location);
    loop {
        let line = lines.line(end);
        let next = past_preamble(end);
        let excerpt = if end == owner + 1 { &lines[end..lines.end_of(end, is_excerpt)] } else { &[] };
        // A label or a fix means something only in its column.
        if excerpt.iter().any(|line| line.trim_start().starts_with('|') && !is_caret(line)) {
            parts.extend(is_ours.then(|| Part::Source(excerpt.join("\n"))));
            end += excerpt.len() - 1;
        } else if is_caret(line) {
        } else if is_excerpt(line) || (end == owner + 1 && is_caret(lines.line(end + 1))) {
            parts.extend(is_ours.then(|| Part::Source(squeeze(line))));
        } else if pattern!(r"^\S+:\d+(?::\d+)?: note: ").is_match(lines.line(next)) {
            owner = next;
            end = next;
            let note = lines.line(next);
            // An indented note explains the one before it, wherever it points.
            is_ours = !is_in_system_header(note) && (is_ours || !note.contains(": note:  "));
            // A library's note on what it expected helps; its list of candidates does not.
            if is_ours || pattern!(r"note: (?:expected|declared here|.* is defined in)").is_match(note) {
                parts.push(if is_error { Part::Note } else { Part::Advice }(clip(note, NOTE_CHARS).into()));
            }
        } else {
            break;
        }
        end += 1;
    }
    let location = location.into();
    let message = message.into();
    vec![Diagnostic { lines: start..end, is_error, location, message, parts, ..Diagnostic::default() }]
}
