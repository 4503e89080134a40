//! Stack traces: the user's frames stay, and so does the library frame that raised the error.

use super::pattern::{Pattern, has_any, pattern};
use super::sheet::{Sheet, indent_of};

/// Frames of a language's runtime or a test framework, which never explain a failure.
static PLUMBING: Pattern = Pattern::any(&[
    r"node:(?:internal|async_hooks)|\(<anonymous>\)|node_modules[/\\](?:\.pnpm[/\\])?@?(?:expect|jest|vitest|mocha|chai)",
    r"^\s*at (?:[\w.]+/+)?(?:org\.(?:junit|testng|gradle|opentest4j|assertj|apache\.maven)|junit|jdk|sun|java\.lang\.reflect)\.",
    r"^\s*at (?:Xunit|NUnit|Microsoft\.VisualStudio|System\.(?:Reflection|Runtime\w*))\.",
    r"^\s*at /rustc/|^\s*\d+: +(?:0x\w+ - )?<?(?:std|core|alloc|test|__rustc)::|^\s*\d+: +(?:rust_begin_unwind|__)",
    // A project may have folders of these names, so Go's are known by their package and gems by their version.
    r"^(?:created by )?(?:testing|runtime)\.\S|^panic\(|/gems/(?:rspec|minitest)[a-z-]*-\d+\.\d",
    r"^ +#\d+ 0x\w+ in (?:__libc_start_\w+|_start) ",
    r"<frozen |-packages/(?:_pytest|pluggy)/",
]);

static LIBRARY: Pattern = Pattern::any(&[
    r"node_modules[/\\]|[( ]node:\w|[/\\](?:site|dist)-packages[/\\]|/lib/python\d|\.cargo/registry/",
    r"/pkg/mod/\S+@v\d|/gems/[\w.-]+-\d+\.\d[^/]*/|/bundler/gems/|/lib/ruby/(?:\d|gems/|\w+_ruby/)",
    r"^\s*at (?:[\w.]+/+)?(?:javax?|jakarta|kotlin|scala|com\.sun|org\.(?:springframework|apache|hibernate|eclipse))\.",
    r"^\s*at (?:System|Microsoft)\.",
]);

pub fn fold(text: &str) -> Option<String> {
    if !has_any(text, &["  at ", "\tat ", "  File \"", ".go:", ".rb:", " ❯ ", "(node:", ": in ", "^^^", " #1 0x"]) {
        return None;
    }
    let mut sheet = Sheet::new(text);
    let (mut at, mut is_first) = (0, true);
    while at < sheet.len() {
        let Some(size) = frame_at(&sheet, at) else {
            // Python underlines the part of a line that failed, which costs more than it tells.
            if at > 0 && pattern!(r"^ {4,}~*\^{3,}[~^]*$").is_match(sheet.line(at)) {
                sheet.drop(at);
            }
            (at, is_first) = (at + 1, true);
            continue;
        };
        let frame = &sheet.lines[at..at + size];
        let is_python = frame[0].trim_start().starts_with("File \"") || frame[0].contains(".py:");
        let is_innermost = if is_python { frame_at(&sheet, at + size).is_none() } else { is_first };
        let place = if is_python { &frame[..1] } else { frame };
        let matches = |pattern: &Pattern| place.iter().any(|line| pattern.is_match(line));
        if matches(&PLUMBING) || (matches(&LIBRARY) && !is_innermost) {
            // Node opens an error's properties on the line of its last frame.
            match frame[0].ends_with(" {") {
                true => sheet.replace(at, format!("{}{{", &frame[0][..indent_of(frame[0])])),
                false => sheet.drop_all(at..at + size),
            }
        } else if size > 1 && frame[size - 1].trim().chars().all(|c| matches!(c, '^' | '~')) {
            sheet.drop(at + size - 1);
        }
        (at, is_first) = (at + size, false);
    }
    sheet.finish()
}

/// The number of lines in the frame that starts at `at`.
fn frame_at(sheet: &Sheet, at: usize) -> Option<usize> {
    let (line, next) = (sheet.line(at), sheet.line(at + 1));
    if pattern!(r#"^\s+File ".+", line \d+"#, r"^\S+\.py:\d+: in \S+$").is_match(line) {
        let is_source =
            |source: &str| indent_of(source) > indent_of(line) && !source.trim_start().starts_with("File \"");
        return Some(sheet.end_of(at + 1, is_source) - at);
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
