//! ESLint's "stylish" format, which Stylelint and yamllint follow: a file's name, and its problems in columns below.

use super::diagnostic::{Diagnostic, Origin, Part};
use crate::compact::document::{Lines, indent_of, is_blank, squeeze};
use crate::compact::pattern::pattern;

pub fn parse<'a>(lines: Lines<'a>, heading: usize) -> Vec<Diagnostic<'a>> {
    let file = lines.line(heading);
    let problem = pattern!(r"^ +(\d+:\d+) +((?:error|warning|[✖⚠])  .*)$");
    if is_blank(file) || indent_of(file) > 0 || !file.contains('.') {
        return Vec::new();
    }
    let problems = (heading + 1..).map_while(|at| Some((at, problem.groups(lines.line(at))?)));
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
    if !is_blank(lines.line(heading + 1 + diagnostics.len())) {
        diagnostics.clear();
    }
    diagnostics
}
