//! A location and a message on one line, with indented lines below: tsc, javac, go and go vet,
//! MSBuild, mypy, pylint, flake8, markdownlint, and the many tools that copy them.

use super::diagnostic::{Diagnostic, Origin, Part};
use crate::compact::document::{Lines, indent_of, is_blank};
use crate::compact::pattern::pattern;

pub fn parse<'a>(lines: Lines<'a>, start: usize) -> Vec<Diagnostic<'a>> {
    // Without a column or a severity, it could as well be a stack frame or a search hit.
    let headline = pattern!(
        r"^((?:[A-Z]:)?[^\s:]+\.[a-zA-Z]\w*:\d+:\d+): (\S.*)$",
        r"^((?:[A-Z]:)?[^\s:]+\.[a-zA-Z]\w*(?::\d+|\(\d+,\d+\))): ((?:error|warning)\b.*)$",
        r"^((?:[A-Z]:)?[^\s:]+:\d+(?::\d+)?) ((?:error |warning )?MD0\d\d/.*)$",
    );
    let Some([location, message]) = headline.groups(lines.line(start)) else { return Vec::new() };
    let is_caret = |at: usize| {
        lines.line(at).trim_start().starts_with('^') && lines.line(at).trim_matches([' ', '\t', '^', '~']).is_empty()
    };
    let mut parts = vec![Part::Headline(lines.line(start).into())];
    let mut end = start + 1;
    if is_caret(start + 2) && !headline.is_match(lines.line(end)) {
        parts.push(Part::Source(format!("  {}", lines.line(end).trim())));
        end += 2;
    }
    let is_note = |line: &str| pattern!(r"^\S+:\d+(?::\d+)?: note: ").is_match(line);
    let notes = end..lines.end_of(end, |line| is_note(line) || (indent_of(line) > 0 && !is_blank(line)));
    parts.extend(lines[notes.clone()].iter().map(|&line| Part::Note(line.into())));

    let is_compiled = pattern!(r"\.java:|\)$").is_match(location);
    vec![Diagnostic {
        lines: start..notes.end,
        origin: if is_compiled { Origin::Compiler } else { Origin::Linter },
        is_error: !message.starts_with("warning"),
        location: location.into(),
        message: message.into(),
        parts,
        heading: None,
    }]
}
