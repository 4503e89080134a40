//! The little of Markdown's line syntax that passages need. Everything keeps its byte offsets.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// Backticks that nothing in `code` can close.
pub fn fence_for(code: &str, at_least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

/// `[text](target)` as `text`, outside code spans.
pub fn without_links(text: &str) -> Cow<'_, str> {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(`[^`\n]*`)|!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\([^()\s]*[/.#:][^()\s]*\)").expect("valid")
    });
    if text.contains("](") { LINK.replace_all(text, "$1$2") } else { Cow::Borrowed(text) }
}

/// The level and the title.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let title = line.trim_start_matches('#');
    let level = line.len() - title.len();
    ((1..=6).contains(&level) && title.starts_with(' ')).then(|| (level, title.trim()))
}

/// The fence and the language.
pub fn opening_fence(line: &str) -> Option<(&str, &str)> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    let fence = &line[..line.len() - info.len()];
    (fence.len() >= 3 && !info.contains('`')).then(|| (fence, info.split_whitespace().next().unwrap_or_default()))
}

pub fn closes(fence: &str, line: &str) -> bool {
    let line = line.trim();
    line.starts_with(fence) && line.bytes().all(|byte| byte == fence.as_bytes()[0])
}

/// What follows a list item's marker.
pub fn after_bullet(line: &str) -> Option<&str> {
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] = if unnumbered.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
    unnumbered.strip_prefix(marks)?.strip_prefix(' ')
}

pub fn is_table_rule(line: &str) -> bool {
    line.starts_with('|') && line.contains('-') && line.bytes().all(|byte| b"|-: ".contains(&byte))
}
