//! The lines of an output, and what a stage has decided about each. Lines stay unless told otherwise.

use std::ops::Range;

enum Edit {
    Keep,
    Drop,
    Replace(Box<str>),
}

pub struct Sheet<'a> {
    pub lines: Vec<&'a str>,
    edits: Vec<Edit>,
}

impl<'a> Sheet<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
        let lines: Vec<&str> = ends.map(|end| &text[std::mem::replace(&mut start, end + 1)..end]).collect();
        Self { edits: lines.iter().map(|_| Edit::Keep).collect(), lines }
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Empty past the end.
    pub fn line(&self, at: usize) -> &'a str {
        self.lines.get(at).copied().unwrap_or_default()
    }

    /// The first line at or after `from` that `belongs` refuses.
    pub fn end_of(&self, from: usize, belongs: impl Fn(&'a str) -> bool) -> usize {
        (from..self.len()).find(|&at| !belongs(self.lines[at])).unwrap_or(self.len())
    }

    /// The last line with text. It shows where a command stopped, so noise filters leave it.
    pub fn last_with_text(&self) -> usize {
        self.lines.iter().rposition(|line| !is_blank(line)).unwrap_or(0)
    }

    pub fn drop(&mut self, at: usize) {
        self.edits[at] = Edit::Drop;
    }

    pub fn drop_all(&mut self, lines: Range<usize>) {
        lines.for_each(|at| self.drop(at));
    }

    pub fn replace(&mut self, at: usize, text: impl Into<Box<str>>) {
        self.edits[at] = Edit::Replace(text.into());
    }

    /// Puts `text` in the place of `lines`.
    pub fn replace_all(&mut self, lines: Range<usize>, text: impl Into<Box<str>>) {
        self.drop_all(lines.clone());
        self.replace(lines.start, text);
    }

    /// Keeps the first and the last of three or more `lines`, and says that others like them went.
    pub fn cut_between_ends(&mut self, lines: &[usize]) {
        if let [_, second, rest @ .., _] = lines {
            self.replace(*second, "[… more such lines cut]");
            rest.iter().for_each(|&at| self.drop(at));
        }
    }

    /// The edited text, if anything was edited. Blank lines that a cut brings together become one.
    pub fn finish(self) -> Option<String> {
        if self.edits.iter().all(|edit| matches!(edit, Edit::Keep)) {
            return None;
        }
        let (mut kept, mut after_blank, mut after_cut) = (Vec::new(), true, false);
        for (at, (&line, edit)) in self.lines.iter().zip(&self.edits).enumerate() {
            let line = match edit {
                Edit::Keep => line,
                Edit::Replace(text) => text,
                Edit::Drop => {
                    after_cut = true;
                    continue;
                }
            };
            if !(after_cut && after_blank && is_blank(line)) || at + 1 == self.len() {
                kept.push(line);
                (after_blank, after_cut) = (is_blank(line), false);
            }
        }
        Some(kept.join("\n"))
    }
}

pub fn is_blank(line: &str) -> bool {
    line.trim_start().is_empty()
}

pub fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// `line` with one space between its words.
pub fn squeeze(line: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(" ")
}
