//! A location and a message on one line, with indented lines below: tsc, javac, go and go vet,
//! MSBuild, mypy, pylint, flake8, markdownlint, and the many tools that copy them.

use super::{Diagnostic, Format, Origin, Part};
use crate::compact::pattern::pattern;
use crate::compact::sheet::{Sheet, indent_of, is_blank};

pub const FORMAT: Format = Format {
    signs: &["0: ", "1: ", "2: ", "3: ", "4: ", "5: ", "6: ", "7: ", "8: ", "9: ", "): error ", "): warning ", " MD0"],
    parse,
};

fn parse<'a>(sheet: &Sheet<'a>, start: usize) -> Vec<Diagnostic<'a>> {
    // Without a column or a severity, it could as well be a stack frame or a search hit.
    let headline = pattern!(
        r"^((?:[A-Z]:)?[^\s:]+\.[a-zA-Z]\w*:\d+:\d+): (\S.*)$",
        r"^((?:[A-Z]:)?[^\s:]+\.[a-zA-Z]\w*(?::\d+|\(\d+,\d+\))): ((?:error|warning)\b.*)$",
        r"^((?:[A-Z]:)?[^\s:]+:\d+(?::\d+)?) ((?:error |warning )?MD0\d\d/.*)$",
    );
    let Some([location, message]) = headline.groups(sheet.line(start)) else { return Vec::new() };
    let is_caret = |at: usize| {
        sheet.line(at).trim_start().starts_with('^') && sheet.line(at).trim_matches([' ', '\t', '^', '~']).is_empty()
    };
    let (mut parts, mut end) = (vec![Part::Headline(sheet.line(start).into())], start + 1);
    if is_caret(start + 2) && !headline.is_match(sheet.line(end)) {
        parts.push(Part::Source(format!("  {}", sheet.line(end).trim())));
        end += 2;
    }
    let is_note = |line: &str| pattern!(r"^\S+:\d+(?::\d+)?: note: ").is_match(line);
    let notes = end..sheet.end_of(end, |line| is_note(line) || (indent_of(line) > 0 && !is_blank(line)));
    parts.extend(sheet.lines[notes.clone()].iter().map(|&line| Part::Note(line.into())));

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
