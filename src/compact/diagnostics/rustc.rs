//! A message above ` --> file:line:column`: rustc, clippy, ruff and deno lint.

use super::{Diagnostic, Format, Origin, Part};
use crate::compact::pattern::pattern;
use crate::compact::sheet::{Sheet, is_blank, squeeze};

pub const FORMAT: Format = Format { signs: &[" --> "], parse };

fn parse<'a>(sheet: &Sheet<'a>, at: usize) -> Vec<Diagnostic<'a>> {
    let Some(location) = pattern!(r"^ +--> (.+:\d+:\d+)$").group(sheet.line(at + 1)) else { return Vec::new() };
    let message = sheet.line(at);
    if !pattern!(r"^(?:error|warning|[A-Z]+\d+ |[a-z]+(?:-[a-z]+)+:)").is_match(message) {
        return Vec::new();
    }
    let belongs = pattern!(r"^ *\d* *(?:[|=+~-]|:::)(?: |$)|^ +--> |^\.\.\.|^(?:help|note|info): |^ {5,}[^ A-Z]");
    let end = sheet.end_of(at + 2, |line| !is_blank(line) && belongs.is_match(line));
    let is_error = message.starts_with("error");
    let is_lint = !is_error && !message.starts_with("warning");
    // For an error every label counts; a warning's labels only restate its message.
    let detail = if is_error { Part::Note } else { Part::Advice };

    let (mut parts, mut rule, mut is_clippy) = (Vec::new(), None, false);
    for at in at + 2..end {
        let line = sheet.line(at);
        let named = pattern!(
            r"= help: for further information visit \S+#(\w+)$",
            r"= note: `#\[\w+\(([\w:]+)\)\]`.* by default$"
        );
        if let Some(name) = named.group(line) {
            (rule, is_clippy) = (Some(name), is_clippy || line.contains("clippy"));
        } else if let Some(marks) = pattern!(r"^ +\|(.*)$").group(line) {
            let label = pattern!(r"^[ |_/]*(?:[\^+~-]+(?:[ |_]+|$))*").replace(marks, "");
            parts.extend((!label.is_empty()).then(|| detail(format!("  ^ {label}"))));
        } else if pattern!(r"^ *\d+ *\|").is_match(line) {
            let is_marked = pattern!(r"^ +\|[ |_/]*[\^+~-]").is_match(sheet.line(at + 1));
            parts.extend((is_marked || pattern!(r"^ *\d+ *\| /").is_match(line)).then(|| Part::Source(squeeze(line))));
        } else if pattern!(r"^ *\d+ *[+~]").is_match(line) {
            parts.push(Part::Source(squeeze(line)));
        } else if !pattern!(r"^ *\d* *-(?: |$)|^\.\.\.$|= help: to override `-D").is_match(line) {
            parts.push(detail(line.trim_start().into()));
        }
    }
    let link = sheet.line(end + 1).strip_prefix("  docs: ").filter(|_| is_blank(sheet.line(end)));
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
