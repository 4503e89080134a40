//! Splits a text into passages, and those into sections by headings and defined terms.

use std::borrow::Cow;
use std::ops::Range;

use super::markdown::{self, without_links};
use crate::text::cut::one_line;

const PROSE_BYTES: usize = 300;
const CODE_BYTES: usize = 480;
/// A sentence or a line that is longer is cut, so that every passage fits a brief.
const MAX_UNIT_BYTES: usize = 900;
/// The rest of a text with more is cut by size alone, so millions of tiny blocks cannot exhaust memory.
const MAX_STRUCTURED_PASSAGES: usize = 30_000;
const MAX_TITLE_CHARS: usize = 160;
const MAX_SECTION_DEPTH: usize = 12;
/// Defined terms rank below every heading, by their indentation.
const TERM_LEVEL: usize = 7;

#[derive(Clone, Debug, PartialEq)]
pub enum Kind<'a> {
    Title,
    Prose,
    Code { language: &'a str },
    Row { header: Option<&'a str> },
    Plain,
}

#[derive(Clone, Debug)]
pub struct Passage<'a> {
    pub bytes: Range<usize>,
    pub kind: Kind<'a>,
    pub section: usize,
    /// The pieces of one paragraph or listing share this number.
    pub block: usize,
    /// The columns that enclosing lists add to each line.
    pub indent: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Section {
    pub title: String,
    pub level: usize,
    pub parent: usize,
    /// Subsections included.
    pub bytes: Range<usize>,
}

pub struct Document<'a> {
    pub text: &'a str,
    pub passages: Vec<Passage<'a>>,
    /// The first is the whole text, and has no title.
    pub sections: Vec<Section>,
    open: Vec<usize>,
}

struct Line<'a> {
    bytes: Range<usize>,
    indent: usize,
    body: &'a str,
}

impl<'a> Document<'a> {
    pub fn split(text: &'a str, is_plain: bool) -> Self {
        let whole = Section { bytes: 0..text.len(), ..Section::default() };
        let mut document = Self { text, passages: Vec::new(), sections: vec![whole], open: Vec::new() };
        let lines = lines_of(text);
        let mut rest = lines.as_slice();
        while let Some(first) = rest.first() {
            let used = match first.body {
                "" => 1,
                _ if document.passages.len() >= MAX_STRUCTURED_PASSAGES => {
                    document.add_pieces(span(rest), Kind::Plain, 0);
                    rest.len()
                }
                _ if is_plain => document.add_plain(rest),
                _ => document.add_block(rest),
            };
            rest = &rest[used..];
        }
        document
    }

    /// A passage as a reader sees it.
    pub fn visible(&self, passage: &Passage) -> Cow<'a, str> {
        let text = &self.text[passage.bytes.clone()];
        if matches!(passage.kind, Kind::Code { .. } | Kind::Plain) { Cow::Borrowed(text) } else { without_links(text) }
    }

    /// A section and those around it, innermost first.
    pub fn lineage(&self, section: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(section), |&at| Some(self.sections[at].parent)).take_while(|&at| at > 0)
    }

    /// Returns how many lines it took, as `add_block` does.
    fn add_plain(&mut self, lines: &[Line]) -> usize {
        let used = lines.iter().take_while(|line| !line.body.is_empty()).count();
        self.add_pieces(span(&lines[..used]), Kind::Plain, 0);
        used
    }

    fn add_block(&mut self, lines: &[Line<'a>]) -> usize {
        let first = &lines[0];
        let content = markdown::after_bullet(first.body).unwrap_or(first.body);
        let run = |continues: &dyn Fn(&Line) -> bool| 1 + lines[1..].iter().take_while(|line| continues(line)).count();
        self.close_sections(TERM_LEVEL + first.indent, first.bytes.start);

        if let Some((fence, language)) = markdown::opening_fence(content) {
            let end = run(&|line| !markdown::closes(fence, line.body));
            if end > 1 {
                let indent = first.indent + first.body.len() - content.len();
                self.add_pieces(span(&lines[1..end]), Kind::Code { language }, indent);
            }
            return lines.len().min(end + 1);
        }
        if let Some((level, title)) = markdown::heading(content) {
            self.add_section(level, title, first.bytes.clone());
            return 1;
        }
        if first.body.starts_with('|') {
            let rows = &lines[..run(&|line| line.body.starts_with('|'))];
            let rows = &rows[..rows.len().min(MAX_STRUCTURED_PASSAGES)];
            let has_header = rows.get(1).is_some_and(|rule| markdown::is_table_rule(rule.body));
            for (index, row) in rows.iter().enumerate().filter(|(_, row)| !markdown::is_table_rule(row.body)) {
                let header = (has_header && index > 0).then_some(first.body);
                self.add_pieces(row.bytes.clone(), Kind::Row { header }, row.indent);
            }
            return rows.len();
        }

        let used = run(&|line| !starts_block(line.body));
        let paragraph = &lines[..used];
        let next = lines[used..].iter().find(|line| !line.body.is_empty());
        let is_bold = |line: &Line| line.body.starts_with("**") && line.body.ends_with("**");
        if paragraph.iter().all(is_bold) && next.is_some_and(|next| next.indent > first.indent) {
            let terms: Vec<&str> = paragraph.iter().map(|line| unbold(line.body)).collect();
            self.add_section(TERM_LEVEL + first.indent, &terms.join(", "), span(paragraph));
        } else if let [title, rule] = paragraph
            && let Some(level) = ['=', '-'].iter().position(|&mark| rule.body.chars().all(|c| c == mark))
        {
            self.add_section(level + 1, title.body, span(paragraph));
        } else {
            self.add_pieces(span(paragraph), Kind::Prose, first.indent);
        }
        used
    }

    fn close_sections(&mut self, level: usize, at: usize) {
        while let Some(closed) = self.open.pop_if(|open| self.sections[*open].level >= level) {
            self.sections[closed].bytes.end = at;
        }
    }

    fn add_section(&mut self, level: usize, title: &str, bytes: Range<usize>) {
        self.close_sections(level, bytes.start);
        if self.open.len() >= MAX_SECTION_DEPTH {
            return self.add_pieces(bytes, Kind::Prose, 0);
        }
        let whole_title = without_links(title);
        let title = one_line(&whole_title, MAX_TITLE_CHARS);
        // A long signature is shown in part as a title, so it is also a passage.
        let kind = if whole_title.len() > MAX_TITLE_CHARS { Kind::Prose } else { Kind::Title };
        let parent = self.open.last().copied().unwrap_or(0);
        self.open.push(self.sections.len());
        self.sections.push(Section { title, level, parent, bytes: bytes.start..self.text.len() });
        self.add_pieces(bytes, kind, 0);
    }

    /// Cuts a block between sentences or lines into pieces of about equal size.
    fn add_pieces(&mut self, bytes: Range<usize>, kind: Kind<'a>, indent: usize) {
        let (section, block) = (self.open.last().copied().unwrap_or(0), self.passages.len());
        let text = &self.text[bytes.clone()];
        let by_lines = matches!(kind, Kind::Code { .. } | Kind::Plain);
        let size = |text: &str| if by_lines { text.len() } else { without_links(text).len() };
        let limit = match kind {
            Kind::Title => usize::MAX,
            Kind::Prose => PROSE_BYTES,
            _ => CODE_BYTES,
        };
        let mut add = |piece: Range<usize>| {
            if !text[piece.clone()].trim().is_empty() {
                let bytes = bytes.start + piece.start..bytes.start + piece.end;
                self.passages.push(Passage { bytes, kind: kind.clone(), section, block, indent });
            }
        };
        let total = size(text);
        if total <= limit && text.len() <= 8 * MAX_UNIT_BYTES {
            return add(0..text.len());
        }
        let target = total / total.div_ceil(limit).max(1);
        let (mut start, mut at, mut filled) = (0, 0, 0);
        while at < text.len() {
            let length = unit_length(&text[at..], by_lines);
            let unit = size(&text[at..at + length]);
            if filled > 0 && filled + unit / 2 > target {
                add(start..at);
                (start, filled) = (at, 0);
            }
            (at, filled) = (at + length, filled + unit);
        }
        add(start..text.len());
    }
}

/// The bytes of the first line or sentence, with the white space after it.
fn unit_length(text: &str, by_lines: bool) -> usize {
    let (mut previous, mut last_gap, mut in_target, mut seen) = (' ', None, false, 0);
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        let ends_sentence = matches!(c, '。' | '！' | '？')
            || (c == ' '
                && matches!(previous, '.' | '!' | '?')
                && !text[end..].starts_with(char::is_lowercase)
                && !text[..at].ends_with("e.g.")
                && !text[..at].ends_with("i.e."));
        if c == '\n' || (ends_sentence && !by_lines) {
            return end;
        }
        in_target = !by_lines && ((previous == ']' && c == '(') || (in_target && c != ')' && c != ' '));
        if !in_target {
            seen += c.len_utf8();
            last_gap = if matches!(c, ' ' | ',') { Some(end) } else { last_gap };
        }
        if seen >= MAX_UNIT_BYTES || end >= 8 * MAX_UNIT_BYTES {
            return last_gap.unwrap_or(end);
        }
        previous = c;
    }
    text.len()
}

fn unbold(line: &str) -> &str {
    line.strip_prefix("**").and_then(|line| line.strip_suffix("**")).unwrap_or(line)
}

fn starts_block(line: &str) -> bool {
    line.is_empty()
        || line.starts_with('|')
        || markdown::after_bullet(line).is_some()
        || markdown::heading(line).is_some()
        || markdown::opening_fence(line).is_some()
}

fn span(lines: &[Line]) -> Range<usize> {
    lines[0].bytes.start..lines[lines.len() - 1].bytes.end
}

fn lines_of(text: &str) -> Vec<Line<'_>> {
    let mut start = 0;
    let lines = text.split_inclusive('\n').map(|raw| {
        let bytes = start..start + raw.trim_end_matches(['\n', '\r']).len();
        start += raw.len();
        Line { bytes, indent: raw.len() - raw.trim_start_matches(' ').len(), body: raw.trim() }
    });
    lines.collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn headings_and_terms_scope_their_passages() {
        let text =
            "# Tool\n\n## Options\n\n**-l**\n**--local**\n\n  Links.\n\n  ```sh\n  # no heading\n  ```\n\nAfter.";
        let document = Document::split(text, false);
        let path_of = |wanted: &str| -> Vec<&str> {
            let passage = document.passages.iter().find(|passage| document.visible(passage).contains(wanted)).unwrap();
            document.lineage(passage.section).map(|at| document.sections[at].title.as_str()).collect()
        };
        assert_eq!(path_of("no heading"), ["-l, --local", "Options", "Tool"]);
        assert_eq!(path_of("After"), ["Options", "Tool"]);
    }

    #[test]
    fn a_flood_of_tiny_blocks_gives_a_bounded_number_of_passages() {
        for block in ["a\n\n", "# a\n", "|a\n"] {
            let text = block.repeat(3 * MAX_STRUCTURED_PASSAGES);
            let passages = Document::split(&text, false).passages;
            assert!(passages.len() < MAX_STRUCTURED_PASSAGES + 1_000);
            assert!(passages.last().unwrap().bytes.end >= text.trim_end().len());
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn passages_are_ordered_bounded_and_hold_every_word(
            text in r"(\n|\n\n|  |# |- |\n```\n|\| |\*\*|\. |。|word|단어{1,400}|\[a\]\(/b\)){0,60}",
            is_plain in any::<bool>(),
        ) {
            let document = Document::split(&text, is_plain);
            prop_assert!(document.passages.windows(2).all(|pair| pair[0].bytes.end <= pair[1].bytes.start));
            prop_assert!(document.passages.iter().all(|passage| document.visible(passage).len() < 3 * MAX_UNIT_BYTES));
            let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).count();
            let kept: usize = document.passages.iter().map(|passage| letters(&text[passage.bytes.clone()])).sum();
            prop_assert_eq!(kept, letters(&text));
        }
    }
}
