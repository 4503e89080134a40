//! Stack traces: the user's frames stay, and so does the library frame that raised the error.

use crate::compact::document::{Document, Lines, Protection, indent_of};
use crate::compact::pattern::{ALARM, Pattern, pattern};
use crate::compact::stage::Stage;

/// Drops the frames that `runtimes` or `libraries` match.
pub fn fold(document: &mut Document, runtimes: &[&Pattern], libraries: &[&Pattern]) {
    let lines = document.lines;
    // With no error in sight it is a dump of threads or a profile, whose frames are the answer.
    let is_dump = || {
        !lines.iter().any(|line| ALARM.is_match(line))
            || lines.iter().any(|line| line.ends_with("(most recent call first):"))
    };
    if runtimes.is_empty() && libraries.is_empty() || is_dump() {
        return;
    }
    let rule = document.rule(Stage::Frames, "runtime or library frame", Protection::Quoted);
    let mut at = 0;
    let mut is_first = true;
    while at < lines.len() {
        let Some(size) = document.is_free(at, rule).then(|| frame_at(lines, at)).flatten() else {
            at += 1;
            is_first = true;
            continue;
        };
        let frame = &lines[at..at + size];
        let is_python = frame[0].trim_start().starts_with("File \"") || frame[0].contains(".py:");
        let is_innermost = if is_python { frame_at(lines, at + size).is_none() } else { is_first };
        let place = if is_python { &frame[..1] } else { frame };
        let matches = |patterns: &[&Pattern]| place.iter().any(|line| patterns.iter().any(|kind| kind.is_match(line)));
        if matches(runtimes) || (matches(libraries) && !is_innermost) {
            // Node opens an error's properties on the line of its last frame.
            match frame[0].ends_with(" {") {
                true => document.rewrite(at, &format!("{}{{", &frame[0][..indent_of(frame[0])]), rule),
                false => document.drop_all(at..at + size, rule),
            }
        } else if size > 1 && !is_innermost && frame[size - 1].trim().chars().all(|c| matches!(c, '^' | '~')) {
            // Python underlines the part of a line that failed. In outer frames that is only the next call.
            document.drop(at + size - 1, rule);
        }
        at += size;
        is_first = false;
    }
}

/// The number of lines in the frame that starts at `at`.
fn frame_at(lines: Lines, at: usize) -> Option<usize> {
    let line = lines.line(at);
    let next = lines.line(at + 1);
    if pattern!(r#"^\s+File ".+", line \d+"#, r"^\S+\.py:\d+: in \S+$").is_match(line) {
        let is_source =
            |source: &str| indent_of(source) > indent_of(line) && !source.trim_start().starts_with("File \"");
        return Some(lines.end_of(at + 1, is_source) - at);
    }
    let is_rust = pattern!(r"^\s+\d+: +\S").is_match(line) && pattern!(r"^\s+at \S+:\d+").is_match(next);
    if is_rust || (next.starts_with('\t') && pattern!(r"^\t\S+\.(?:go|s):\d+").is_match(next)) {
        return Some(2);
    }
    let one_line = pattern!(
        r"^\s+at \S.*(?:\)|:\d+|:line \d+)(?: \{| ~?\[.*\])?$",
        r"^\s+\d+: +(?:0x\w+ - )?<?(?:std|core|alloc|test|__rustc)::",
        r"^ +#\d+ 0x\w+ in \S",
        r"^\s+❯ .*:\d+:\d+$",
        r"^\s+(?:# |from )?\S+\.rb:\d+:in ",
        r"^\s+(?:async )?\S+ \(\S+:\d+:\d+\)$",
    );
    one_line.is_match(line).then_some(1)
}
