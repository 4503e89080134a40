//! Pyright: a file's name, and below it problems that each give the path again.

use super::{Diagnostic, Format, Origin, Part};
use crate::compact::pattern::pattern;
use crate::compact::sheet::Sheet;

pub const FORMAT: Format = Format { signs: &[" - error: ", " - warning: "], parse };

fn parse<'a>(sheet: &Sheet<'a>, start: usize) -> Vec<Diagnostic<'a>> {
    let problem = pattern!(r"^  (\S.*:\d+:\d+) - ((?:error|warning|information): .*)$");
    let is_heading = |location: &str| location.rsplitn(3, ':').nth(2) == Some(sheet.line(start));
    let at = start + usize::from(problem.group(sheet.line(start + 1)).is_some_and(is_heading));
    let Some([location, message]) = problem.groups(sheet.line(at)) else { return Vec::new() };
    // It indents its explanations with no-break spaces.
    let end = sheet.end_of(at + 1, |line| line.starts_with("  \u{a0}") || line.starts_with("    "));
    let notes = sheet.lines[at + 1..end].iter().map(|line| Part::Note(line.replace('\u{a0}', " ")));
    vec![Diagnostic {
        lines: start..end,
        origin: Origin::Linter,
        is_error: message.starts_with("error"),
        location: location.into(),
        message: message.into(),
        parts: [Part::Headline(sheet.line(at).trim_start().into())].into_iter().chain(notes).collect(),
        heading: None,
    }]
}
