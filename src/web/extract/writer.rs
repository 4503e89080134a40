//! Lays out Markdown. Breaks, spaces and opening marks wait for the next word, so an empty
//! element leaves no trace.

use crate::web::markdown::{STRIKE, fence_for};

/// Deeper nesting adds no more indentation, or the output could grow with the square of the input.
const MAX_PREFIX_BYTES: usize = 24;

/// What stands between two words that no white space parts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edge {
    #[default]
    None,
    /// Digits on its two sides are two numbers.
    Markup,
    /// One element ends where the next begins, so a capital or a digit starts a new word.
    Seam,
}

/// The Markdown so far, and what is waiting for the next word.
#[derive(Default)]
pub struct Writer {
    out: String,
    prefix: String,
    /// A list marker, and where it replaces the next line's prefix.
    bullet: Option<(usize, String)>,
    breaks: usize,
    space: bool,
    edge: Edge,
    /// Comes before the next word of a cell, in place of a line break.
    separator: &'static str,
    opening: String,
    /// Where the latest struck-out text ends, with its mark.
    struck_end: Option<usize>,
    /// How many enclosing elements must stay on one line.
    pub one_line: usize,
    pub in_cell: bool,
}

impl Writer {
    pub fn finish(self) -> String {
        self.out
    }

    /// Asks for a new line (1) or a new paragraph (2).
    pub fn line_break(&mut self, breaks: usize) {
        if self.one_line > 0 {
            self.space = true;
        } else if self.bullet.is_none() {
            self.breaks = self.breaks.max(breaks);
        }
    }

    /// Sets the break, whatever was asked for before.
    pub fn tighten(&mut self) {
        self.breaks = self.breaks.min(1);
    }

    /// A `<br>`. Two in a row end the paragraph.
    pub fn hard_break(&mut self) {
        self.line_break((self.breaks + 1).min(2));
    }

    pub fn space(&mut self) {
        self.space = true;
    }

    pub fn edge(&mut self, edge: Edge) {
        self.edge = self.edge.max(edge);
    }

    /// Sets an item or a line of a cell apart from the one before it.
    pub fn separate(&mut self) {
        self.space = true;
        if !self.out.trim_end_matches('`').ends_with(['|', ';', ',', '.', ':']) {
            self.separator = ";";
        }
    }

    /// The character that the next word would touch.
    pub fn touching(&self) -> Option<char> {
        self.out.chars().next_back().filter(|_| !self.space && self.breaks == 0)
    }

    /// Text whose line breaks and indentation show.
    pub fn lines(&mut self, text: &str) {
        for (index, line) in text.split('\n').enumerate() {
            let words = line.trim_start_matches([' ', '\t']);
            if index > 0 {
                self.hard_break();
            }
            if index > 0 && self.one_line == 0 && !words.trim().is_empty() && words.len() < line.len() {
                self.word(&line[..line.len() - words.len()]);
                self.text(words);
            } else {
                self.text(line);
            }
        }
    }

    pub fn text(&mut self, text: &str) {
        for (index, word) in text.split([' ', '\n', '\t', '\r', '\u{c}', '\u{a0}']).enumerate() {
            self.space |= index > 0;
            if word.is_empty() {
                continue;
            }
            let starts_line = (self.breaks > 0 || self.out.is_empty()) && self.opening.is_empty();
            self.start_word(word);
            if starts_line
                && (word.bytes().all(|byte| byte == b'#') || word.starts_with("```") || word.starts_with("~~~"))
            {
                self.out.push('\\');
            }
            self.push_escaped(word);
        }
    }

    /// Text that is already Markdown.
    pub fn word(&mut self, word: &str) {
        self.start_word(word);
        self.push_escaped(word);
    }

    /// A cell's border.
    pub fn border(&mut self, border: &str) {
        self.space = true;
        self.separator = "";
        self.start_word(border);
        self.out.push_str(border);
        self.space = true;
    }

    /// A whole cell, of text that was written before.
    pub fn cell(&mut self, text: &str) {
        if !text.is_empty() {
            self.word(text);
        }
        self.border("|");
    }

    pub fn written(&self) -> &str {
        &self.out
    }

    /// Returns what [`Self::close`] needs.
    pub fn open(&mut self, mark: &str) -> usize {
        self.opening.push_str(mark);
        mark.len()
    }

    pub fn close(&mut self, opened: usize, mark: &str) {
        if self.opening.is_empty() {
            self.out.push_str(mark);
        } else {
            self.opening.truncate(self.opening.len().saturating_sub(opened));
        }
    }

    /// As [`Self::close`], for text that is struck out.
    pub fn close_strike(&mut self, opened: usize) {
        let has_words = self.opening.is_empty();
        self.close(opened, STRIKE);
        if has_words {
            self.struck_end = Some(self.out.len());
        }
    }

    /// Returns what [`Self::outdent`] needs.
    pub fn indent(&mut self, prefix: &str) -> usize {
        let before = self.prefix.len();
        if before + prefix.len() <= MAX_PREFIX_BYTES {
            self.prefix.push_str(prefix);
        }
        before
    }

    pub fn start_item(&mut self, bullet: String) -> usize {
        self.line_break(1);
        let before = self.indent(&" ".repeat(bullet.len()));
        self.bullet = Some((before, bullet));
        before
    }

    pub fn outdent(&mut self, before: usize) {
        self.prefix.truncate(before);
        self.bullet.take_if(|(at, _)| *at >= before);
    }

    pub fn code_block(&mut self, code: &str, language: &str) {
        let code = code.trim_start_matches(['\n', '\r']).trim_end();
        if code.is_empty() {
            return;
        }
        let fence = fence_for(code, 3);
        self.line_break(2);
        self.word(&format!("{fence}{language}"));
        for line in code.lines().chain([fence.as_str()]) {
            self.out.push('\n');
            if !line.is_empty() {
                self.out.push_str(&self.prefix);
                self.out.push_str(line);
            }
        }
        self.line_break(2);
    }

    fn start_word(&mut self, word: &str) {
        self.out.push_str(std::mem::take(&mut self.separator));
        // Neighbours that are both struck out share one pair of marks.
        let is_same_line = self.breaks == 0 && self.bullet.is_none();
        if self.struck_end.take() == Some(self.out.len()) && is_same_line && self.opening.starts_with(STRIKE) {
            self.out.truncate(self.out.len() - STRIKE.len());
            self.opening.drain(..STRIKE.len());
        }
        let meet = |left: fn(char) -> bool, right: fn(char) -> bool| {
            self.out.strip_suffix("**").unwrap_or(&self.out).ends_with(left) && word.starts_with(right)
        };
        self.space |= match std::mem::take(&mut self.edge) {
            _ if !matches!(&*self.opening, "" | "**") => false,
            Edge::None => false,
            Edge::Markup => meet(char::is_numeric, char::is_numeric),
            Edge::Seam => meet(|c| c.is_numeric() || c.is_lowercase(), |c| c.is_numeric() || c.is_uppercase()),
        };
        if self.breaks > 0 || self.out.is_empty() || self.bullet.is_some() {
            if !self.out.is_empty() {
                self.out.push_str(if self.breaks > 1 { "\n\n" } else { "\n" });
            }
            let (at, bullet) = self.bullet.take().unwrap_or_default();
            self.out.push_str(&self.prefix[..at]);
            self.out.push_str(&bullet);
            self.out.push_str(self.prefix.get(at + bullet.len()..).unwrap_or_default());
        } else if self.space {
            self.out.push(' ');
        }
        self.breaks = 0;
        self.space = false;
        self.out.push_str(&self.opening);
        self.opening.clear();
    }

    fn push_escaped(&mut self, word: &str) {
        if self.in_cell && word.contains('|') {
            self.out.push_str(&word.replace('|', "\\|"));
        } else {
            self.out.push_str(word);
        }
    }
}
