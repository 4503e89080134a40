//! ESLint's "stylish" format, which Stylelint and yamllint follow: a file's name, and its problems in columns below.

use super::{Diagnostic, Format, Origin, Part};
use crate::compact::pattern::pattern;
use crate::compact::sheet::{Sheet, indent_of, is_blank, squeeze};

pub const FORMAT: Format = Format { signs: &["  error  ", "  warning  ", "  ✖  ", "  ⚠  "], parse };

fn parse<'a>(sheet: &Sheet<'a>, heading: usize) -> Vec<Diagnostic<'a>> {
    let (file, problem) = (sheet.line(heading), pattern!(r"^ +(\d+:\d+) +((?:error|warning|[✖⚠])  .*)$"));
    if is_blank(file) || indent_of(file) > 0 || !file.contains('.') {
        return Vec::new();
    }
    let problems = (heading + 1..).map_while(|at| Some((at, problem.groups(sheet.line(at))?)));
    let diagnostics = problems.map(|(at, [position, message])| Diagnostic {
        lines: at..at + 1,
        origin: Origin::Linter,
        is_error: message.starts_with("error") || message.starts_with('✖'),
        location: format!("{file}:{position}"),
        message: squeeze(message),
        parts: vec![Part::Headline(format!("  {position} {}", squeeze(message)))],
        heading: Some((heading, file)),
    });
    let mut diagnostics: Vec<Diagnostic> = diagnostics.collect();
    // A message that runs over several lines ends the list early, and the rest still needs its file.
    if !is_blank(sheet.line(heading + 1 + diagnostics.len())) {
        diagnostics.clear();
    }
    diagnostics
}
