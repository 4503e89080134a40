//! A message above ` --> file:line:column`: rustc, clippy, ruff and deno lint.

use super::diagnostic::{Diagnostic, Origin, Part};
use crate::compact::document::{Lines, is_blank, squeeze};
use crate::compact::pattern::pattern;

pub fn parse<'a>(lines: Lines<'a>, at: usize) -> Vec<Diagnostic<'a>> {
    let Some(location) = pattern!(r"^ +--> (.+:\d+:\d+)$").group(lines.line(at + 1)) else { return Vec::new() };
    let message = lines.line(at);
    if !pattern!(r"^(?:error|warning|[A-Z]+\d+ |[a-z]+(?:-[a-z]+)+:)").is_match(message) {
        return Vec::new();
    }
    let belongs = pattern!(r"^ *\d* *(?:[|=+~-]|:::)(?: |$)|^ +--> |^\.\.\.|^(?:help|note|info): |^ {5,}[^ A-Z]");
    let end = lines.end_of(at + 2, |line| !is_blank(line) && belongs.is_match(line));
    let is_error = message.starts_with("error");
    let is_lint = !is_error && !message.starts_with("warning");
    // For an error every label counts; a warning's labels only restate its message.
    let detail = if is_error { Part::Note } else { Part::Advice };

    let mut parts = Vec::new();
    let mut rule = None;
    let mut is_clippy = false;
    for at in at + 2..end {
        let line = lines.line(at);
        let named = pattern!(
            r"= help: for further information visit \S+#(\w+)$",
            r"= note: `#\[\w+\(([\w:]+)\)\]`.* by default$"
        );
        if let Some(name) = named.group(line) {
            rule = Some(name);
            is_clippy = is_clippy || line.contains("clippy");
        } else if let Some(marks) = pattern!(r"^ +\|(.*)$").group(line) {
            let label = pattern!(r"^[ |_/]*(?:[\^+~-]+(?:[ |_]+|$))*").replace_all(marks, "");
            parts.extend((!label.is_empty()).then(|| detail(format!("  ^ {label}"))));
        } else if pattern!(r"^ *\d+ *\|").is_match(line) {
            let is_marked = pattern!(r"^ +\|[ |_/]*[\^+~-]").is_match(lines.line(at + 1));
            parts.extend((is_marked || pattern!(r"^ *\d+ *\| /").is_match(line)).then(|| Part::Source(squeeze(line))));
        } else if pattern!(r"^ *\d+ *[+~]|^ *\d* *-(?: |$)").is_match(line) {
            // Both sides of a fix, with their indentation.
            parts.push(Part::Source(line.into()));
        } else if !pattern!(r"^\.\.\.$|= help: to override `-D").is_match(line) {
            parts.push(detail(line.trim_start().into()));
        }
    }
    let link = lines.line(end + 1).strip_prefix("  docs: ").filter(|_| is_blank(lines.line(end)));
    let end = end + if link.is_some() { 2 } else { 0 };
    let rule = rule.map_or(String::new(), |rule| format!(" [{rule}]"));
    parts.insert(0, Part::Headline(format!("{message}{rule}\n --> {location}")));
    vec![Diagnostic {
        lines: at..end,
        origin: if is_lint || is_clippy || link.is_some() { Origin::Linter } else { Origin::Compiler },
        is_error,
        location: location.into(),
        message: message.into(),
        parts,
        heading: None,
    }]
}
