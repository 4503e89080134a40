//! The text of a document's lines, which parsers read and no mark changes.

use std::ops::Deref;

/// Indexed by place in the document, from 0.
#[derive(Clone, Copy)]
pub struct Lines<'a>(pub &'a [&'a str]);

impl<'a> Lines<'a> {
    /// Empty past the end.
    pub fn line(self, at: usize) -> &'a str {
        self.0.get(at).copied().unwrap_or_default()
    }

    pub fn numbered(self) -> impl Iterator<Item = (usize, &'a str)> {
        self.0.iter().copied().enumerate()
    }

    /// The first line at or after `from` that `belongs` refuses.
    pub fn end_of(self, from: usize, belongs: impl Fn(&'a str) -> bool) -> usize {
        (from..self.len()).find(|&at| !belongs(self.0[at])).unwrap_or(self.len())
    }

    /// The last line with text. It shows where a command stopped.
    pub fn last_with_text(self) -> usize {
        self.iter().rposition(|line| !is_blank(line)).unwrap_or(0)
    }
}

impl<'a> Deref for Lines<'a> {
    type Target = [&'a str];

    fn deref(&self) -> &Self::Target {
        self.0
    }
}

pub fn is_blank(line: &str) -> bool {
    line.trim_start().is_empty()
}

/// A tab counts as one.
pub fn indent_of(line: &str) -> usize {
    line.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
}

/// `line` with one space between its words.
pub fn squeeze(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}
