//! A file's lines and what becomes of each. A line that is shown is the original, or the part of it
//! before a comment.

use std::ops::Range;

use crate::text::cut::char_count;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Shown,
    /// A comment or a blank line, which the closing note accounts for.
    Dropped,
    /// Named by its line number where it stood.
    Omitted,
}

pub struct Line<'a> {
    pub text: &'a str,
    ending: &'a str,
    pub fate: Fate,
    /// Stays whatever the settings.
    pub pinned: bool,
}

impl Line<'_> {
    pub fn chars(&self) -> usize {
        char_count(self.text) + self.ending.len()
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    pub fn hide(&mut self, fate: Fate) {
        if self.fate == Fate::Shown && !self.pinned {
            self.fate = fate;
        }
    }
}

pub fn lines_of(source: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<Line> = (source.split_inclusive('\n'))
        .map(|line| line.split_at(line.trim_end_matches(['\r', '\n']).len()))
        .map(|(text, ending)| Line { text, ending, fate: Fate::Shown, pinned: false })
        .collect();
    pin_userscript_metadata(&mut lines);
    lines
}

/// The block looks like comments, but a script manager reads it as the script's manifest.
fn pin_userscript_metadata(lines: &mut [Line]) {
    let is = |line: &Line, tag: &str| line.text.split_once("//").is_some_and(|(_, rest)| rest.trim() == tag);
    let Some(start) = lines.iter().position(|line| is(line, "==UserScript==")) else { return };
    if let Some(length) = lines[start..].iter().position(|line| is(line, "==/UserScript==")) {
        lines[start..=start + length].iter_mut().for_each(|line| line.pinned = true);
    }
}

/// The longest runs of rows that are not shown and hold an omitted line.
pub fn gaps(lines: &[Line]) -> Vec<Range<usize>> {
    let mut end = 0;
    (lines.chunk_by(|a, b| (a.fate == Fate::Shown) == (b.fate == Fate::Shown)))
        .filter_map(|run| {
            end += run.len();
            run.iter().any(|line| line.fate == Fate::Omitted).then_some(end - run.len()..end)
        })
        .collect()
}

pub fn gap_label(rows: &Range<usize>) -> String {
    match rows.len() {
        1 => format!("[line {} omitted]\n", rows.end),
        _ => format!("[lines {}-{} omitted]\n", rows.start + 1, rows.end),
    }
}

/// Ends in a line break, unless it is empty.
pub fn render(lines: &[Line]) -> String {
    let mut text = String::new();
    let mut gaps = gaps(lines).into_iter().peekable();
    for (row, line) in lines.iter().enumerate() {
        if let Some(gap) = gaps.next_if(|gap| gap.start == row) {
            text.push_str(&gap_label(&gap));
        } else if line.fate == Fate::Shown {
            text.extend([line.text, line.ending, if line.ending.ends_with('\n') { "" } else { "\n" }]);
        }
    }
    text
}
