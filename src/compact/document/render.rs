//! The document as text, and the account of what went.

use std::ops::ControlFlow;

use super::lines::is_blank;
use super::marks::{Document, Fate};
use crate::compact::stage::Stage;
use crate::text::cut::char_count;

/// Room for one `[… 1234567 lines cut: 1234567-2345678]` and its line break.
pub const GAP_CHARS: usize = 40;

/// Neighbouring lines of the original that one rule removed or changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ChangedLines {
    pub first_line: usize,
    pub last_line: usize,
    pub stage: Stage,
    pub rule: String,
    /// False if the lines are shown in another form.
    pub is_removed: bool,
}

/// Line numbers as `history_get` takes them.
pub fn line_span(first: usize, last: usize) -> String {
    if first == last { first.to_string() } else { format!("{first}-{last}") }
}

/// The line that stands for lines `first` to `last` of the original.
pub fn gap(first: usize, last: usize) -> String {
    let count = last - first + 1;
    format!("[… {count} line{} cut: {}]", if count == 1 { "" } else { "s" }, line_span(first, last))
}

impl Document<'_> {
    /// Hands over what is shown, in order, with how many lines of the original each part shows.
    /// Blank lines that a removal brings together become one.
    fn walk(&self, mut show: impl FnMut(&str, usize) -> ControlFlow<()>) -> ControlFlow<()> {
        let mut hidden_from = None;
        let mut has_cut = false;
        let mut after_blank = true;
        let mut merged = 0;
        for (at, mark) in self.marks.iter().enumerate() {
            if !mark.is_shown() {
                has_cut |= mark.fate == Fate::Cut;
                match mark.fate {
                    Fate::Merged if !has_cut => merged += 1,
                    _ => _ = hidden_from.get_or_insert(at),
                }
                continue;
            }
            if let Some(from) = hidden_from.filter(|_| std::mem::take(&mut has_cut)) {
                show(&gap(self.number(from), self.number(at - 1)), 0)?;
            } else if hidden_from.is_some() && after_blank && is_blank(mark.shown) {
                continue;
            }
            hidden_from = None;
            after_blank = is_blank(mark.shown);
            // A rewritten line shows at most itself and those that it replaced.
            let replaced =
                self.marks[at + 1..].iter().take_while(|next| next.fate == Fate::Dropped && next.rule == mark.rule);
            let own =
                1 + if mark.fate == Fate::Kept { 0 } else { replaced.take(mark.shown.matches('\n').count()).count() };
            show(mark.shown, own + std::mem::take(&mut merged))?;
        }
        match hidden_from.filter(|_| has_cut) {
            Some(from) => show(&gap(self.number(from), self.last_number as usize), merged),
            None if merged > 0 => show("", merged),
            None => ControlFlow::Continue(()),
        }
    }

    /// The text, without blank lines at its ends, and how many of the original's lines it shows.
    pub fn render(&self) -> (String, usize) {
        let mut text = String::new();
        let mut shown = 0;
        _ = self.walk(|part, lines| {
            text.extend([part, "\n"]);
            shown += lines;
            ControlFlow::Continue(())
        });
        (text.trim_matches('\n').to_owned(), shown.min(self.line_count()))
    }

    pub fn line_count(&self) -> usize {
        self.last_number as usize
    }

    /// The characters that rendering would give, counted no further than just past `most`.
    pub fn chars_up_to(&self, most: usize) -> usize {
        let mut chars = 0;
        _ = self.walk(|part, _| {
            chars += char_count(part) + 1;
            if chars - 1 > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        chars.saturating_sub(1)
    }

    pub fn fits(&self, budget: usize) -> bool {
        self.chars_up_to(budget) <= budget
    }

    /// The bytes that each rule saved, with its stage, in the order of the rules.
    pub fn savings(&self) -> impl Iterator<Item = (Stage, usize)> {
        self.rules.iter().filter(|rule| rule.saved_bytes > 0).map(|rule| (rule.stage, rule.saved_bytes as usize))
    }

    /// Which rule removed or changed which lines, in their order.
    pub fn changes(&self) -> Vec<ChangedLines> {
        let runs = self.marks.chunk_by(|a, b| a.rule == b.rule && a.fate == b.fate);
        let changes = runs.filter_map(|run| {
            let first = run.first()?;
            let last = run.last()?;
            let rule = &self.rules[first.rule?.id as usize];
            Some(ChangedLines {
                first_line: first.number as usize,
                last_line: last.number as usize,
                stage: rule.stage,
                rule: rule.name.clone(),
                is_removed: matches!(first.fate, Fate::Dropped | Fate::Cut),
            })
        });
        changes.collect()
    }
}
