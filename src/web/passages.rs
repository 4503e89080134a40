//! Splits a text into passages, and those into sections by headings and defined terms.

use std::borrow::Cow;
use std::ops::Range;

use super::markdown::{Block, Markdown, STRIKE, Shape, indent_of};
use crate::text::cut::one_line;

/// Two or three sentences: enough to stand alone, and small enough that a brief holds several.
const PROSE_BYTES: usize = 300;
/// A listing needs more lines than that to make sense.
const CODE_BYTES: usize = 480;
/// A sentence or a line that is longer is cut, so that every passage fits a brief.
const MAX_UNIT_BYTES: usize = 900;
/// The rest of a text with more is cut by size alone, so millions of tiny blocks cannot exhaust memory.
const MAX_STRUCTURED_PASSAGES: usize = 30_000;
/// A shorter line with a link is an entry of an index, and a longer one is prose.
const ENTRY_BYTES: usize = 100;
const MAX_TITLE_CHARS: usize = 160;
/// Bounds the work for each passage, which is scored with every title above it.
const MAX_SECTION_DEPTH: usize = 12;
/// Defined terms rank below every heading, by their indentation.
const TERM_LEVEL: usize = 7;

/// How a passage is shown in a brief.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind<'a> {
    Title,
    Prose,
    Code {
        language: &'a str,
    },
    /// `header` is the passage that names the columns.
    Row {
        header: Option<usize>,
    },
    Plain,
}

/// The unit that a brief takes or leaves.
#[derive(Clone, Debug)]
pub struct Passage<'a> {
    pub bytes: Range<usize>,
    pub kind: Kind<'a>,
    pub section: usize,
    /// The pieces of one paragraph or listing share this number.
    pub block: usize,
    /// The columns that enclosing lists add to each line.
    pub indent: usize,
    pub is_item: bool,
}

/// The text under a heading or a defined term.
#[derive(Clone, Debug, Default)]
pub struct Section {
    pub title: String,
    /// The title as it is written, if it is a heading.
    source: Range<usize>,
    pub level: usize,
    pub parent: usize,
    /// Subsections included.
    pub bytes: Range<usize>,
}

/// A text, split into passages and sections.
pub struct Document<'a> {
    pub text: &'a str,
    pub passages: Vec<Passage<'a>>,
    /// The first is the whole text, and has no title.
    pub sections: Vec<Section>,
    markdown: Markdown<'a>,
    /// Most of it leads elsewhere, as `llms.txt` does, so its links are its content.
    is_index: bool,
    open: Vec<usize>,
    table_header: Option<usize>,
}

impl<'a> Document<'a> {
    pub fn split(text: &'a str, is_plain: bool) -> Self {
        let sections = vec![Section { bytes: 0..text.len(), ..Section::default() }];
        let mut markdown = if is_plain { Markdown::plain(text) } else { Markdown::parse(text) };
        let blocks = std::mem::take(&mut markdown.blocks);
        let passages = Vec::new();
        let open = Vec::new();
        let mut document = Self { text, passages, sections, markdown, is_index: false, open, table_header: None };
        let done = if is_plain { document.add_paragraphs() } else { document.add_blocks(&blocks) };
        document.add_pieces(done..text.len(), Kind::Plain, 0);

        let starts = || document.passages.iter().enumerate().filter(|(index, passage)| passage.block == *index);
        let links = starts().filter(|(_, passage)| document.is_entry(passage)).count();
        document.is_index = links * 2 >= starts().filter(|(_, passage)| passage.kind != Kind::Title).count();
        document
    }

    /// A passage as a reader sees it.
    pub fn visible(&self, passage: &Passage) -> Cow<'a, str> {
        self.markdown.visible(passage.bytes.clone())
    }

    /// A passage as a brief shows it: with its links' targets only on a page of links, and still struck out if it is
    /// cut from text that is.
    pub fn shown(&self, passage: &Passage) -> Cow<'a, str> {
        let text = if self.is_index { Cow::Borrowed(&self.text[passage.bytes.clone()]) } else { self.visible(passage) };
        let mark_at = |at: usize| if self.markdown.is_struck_at(at) { STRIKE } else { "" };
        match [mark_at(passage.bytes.start), mark_at(passage.bytes.end)] {
            ["", ""] => text,
            [opening, closing] => format!("{opening}{}{closing}", text.trim_end()).into(),
        }
    }

    /// The link in a section's title, on a page of links.
    pub fn shown_title(&self, section: usize) -> &str {
        let Section { title, source, .. } = &self.sections[section];
        if self.is_index && (1..=MAX_UNIT_BYTES).contains(&source.len()) {
            self.text[source.clone()].trim()
        } else {
            title
        }
    }

    /// It starts with a link, or is a line about one.
    fn is_entry(&self, passage: &Passage) -> bool {
        let mut parts = self.markdown.visible_parts(passage.bytes.clone());
        let Some(first) = parts.next().filter(|first| *first != passage.bytes) else { return false };
        let is_short = self.visible(passage).len() < ENTRY_BYTES && !self.text[passage.bytes.clone()].ends_with('.');
        is_short || first.start > passage.bytes.start || !self.text[first].contains(char::is_alphabetic)
    }

    /// A section and those around it, innermost first.
    pub fn lineage(&self, section: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(section), |&at| Some(self.sections[at].parent)).take_while(|&at| at > 0)
    }

    /// Returns how far it came, as `add_blocks` does.
    fn add_paragraphs(&mut self) -> usize {
        let mut start = 0;
        let mut at = 0;
        for line in self.text.split_inclusive('\n') {
            if self.passages.len() >= MAX_STRUCTURED_PASSAGES {
                break;
            }
            if line.trim().is_empty() {
                self.add_pieces(start..start + self.text[start..at].trim_end().len(), Kind::Plain, 0);
                start = at + line.len();
            }
            at += line.len();
        }
        start
    }

    fn add_blocks(&mut self, blocks: &[Block]) -> usize {
        for (index, block) in blocks.iter().enumerate() {
            if self.passages.len() >= MAX_STRUCTURED_PASSAGES {
                return block.bytes.start;
            }
            self.add_block(block, blocks.get(index + 1));
        }
        self.text.len()
    }

    fn add_block(&mut self, Block { bytes, shape }: &Block, next: Option<&Block>) {
        let text = self.text;
        let bytes = bytes.clone();
        let indent = indent_of(&text[bytes.clone()]);
        self.close_sections(TERM_LEVEL + indent, bytes.start);
        match shape.clone() {
            Shape::Heading { level, title } => {
                let shown = self.markdown.visible(title.clone());
                self.add_section(level, &shown, title, bytes);
            }
            Shape::Code { info, body, indent } => {
                let language = text[info].split_whitespace().next().unwrap_or_default();
                self.add_pieces(body.start..body.start + text[body].trim_end().len(), Kind::Code { language }, indent);
            }
            Shape::Row { is_header } => {
                let header = self.table_header.filter(|_| !is_header);
                self.table_header = header.or(Some(self.passages.len()));
                self.add_pieces(bytes, Kind::Row { header }, indent);
            }
            Shape::Prose { marker_end } => {
                let first = self.passages.len();
                let has_definition = next.is_some_and(|next| indent_of(&text[next.bytes.clone()]) > indent);
                let lines = self.markdown.visible(if has_definition { bytes.clone() } else { 0..0 });
                match lines.lines().map(unbold).collect::<Option<Vec<_>>>().filter(|terms| !terms.is_empty()) {
                    Some(terms) => self.add_section(TERM_LEVEL + indent, &terms.join(", "), 0..0, bytes),
                    None => self.add_pieces(bytes, Kind::Prose, indent),
                }
                self.passages[first..].iter_mut().for_each(|passage| passage.is_item = marker_end.is_some());
            }
        }
    }

    fn close_sections(&mut self, level: usize, at: usize) {
        while let Some(closed) = self.open.pop_if(|open| self.sections[*open].level >= level) {
            self.sections[closed].bytes.end = at;
        }
    }

    fn add_section(&mut self, level: usize, whole_title: &str, source: Range<usize>, bytes: Range<usize>) {
        self.close_sections(level, bytes.start);
        if self.open.len() >= MAX_SECTION_DEPTH {
            return self.add_pieces(bytes, Kind::Prose, 0);
        }
        let title = one_line(whole_title, MAX_TITLE_CHARS);
        // A long signature is shown in part as a title, so it is also a passage.
        let kind = if whole_title.len() > MAX_TITLE_CHARS { Kind::Prose } else { Kind::Title };
        let parent = self.open.last().copied().unwrap_or(0);
        self.open.push(self.sections.len());
        self.sections.push(Section { title, source, level, parent, bytes: bytes.start..self.text.len() });
        self.add_pieces(bytes, kind, 0);
    }

    /// Cuts a block between sentences or lines into pieces of about equal size.
    fn add_pieces(&mut self, bytes: Range<usize>, kind: Kind<'a>, indent: usize) {
        let section = self.open.last().copied().unwrap_or(0);
        let block = self.passages.len();
        let text = &self.text[bytes.clone()];
        let by_lines = matches!(kind, Kind::Code { .. } | Kind::Plain);
        let size = |piece: Range<usize>| -> usize {
            self.markdown.visible_parts(bytes.start + piece.start..bytes.start + piece.end).map(|part| part.len()).sum()
        };
        let limit = match kind {
            Kind::Title => usize::MAX,
            Kind::Prose => PROSE_BYTES,
            _ => CODE_BYTES,
        };
        let mut add = |piece: Range<usize>| {
            if !text[piece.clone()].trim().is_empty() {
                let bytes = bytes.start + piece.start..bytes.start + piece.end;
                self.passages.push(Passage { bytes, kind: kind.clone(), section, block, indent, is_item: false });
            }
        };
        let total = size(0..text.len());
        if total <= limit && text.len() <= 8 * MAX_UNIT_BYTES {
            return add(0..text.len());
        }
        let target = total / total.div_ceil(limit).max(1);
        let mut start = 0;
        let mut at = 0;
        let mut filled = 0;
        while at < text.len() {
            let length = unit_length(&text[at..], by_lines);
            let unit = size(at..at + length);
            if filled > 0 && filled + unit / 2 > target {
                add(start..at);
                start = at;
                filled = 0;
            }
            at += length;
            filled += unit;
        }
        add(start..text.len());
    }
}

/// The bytes of the first line or sentence, with the white space after it.
fn unit_length(text: &str, by_lines: bool) -> usize {
    let mut previous = ' ';
    let mut last_gap = None;
    let mut in_target = false;
    let mut seen = 0;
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

fn unbold(line: &str) -> Option<&str> {
    line.trim().strip_prefix("**")?.strip_suffix("**")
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
        for block in ["a\n\n", "# a\n", "- a\n", "|a|\n|-|\n"] {
            let text = block.repeat(3 * MAX_STRUCTURED_PASSAGES);
            let passages = Document::split(&text, false).passages;
            assert!(passages.len() < MAX_STRUCTURED_PASSAGES + text.len() / 400);
            assert!(passages.last().unwrap().bytes.end >= text.trim_end().len());
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(1_024))]

        #[test]
        fn passages_are_ordered_bounded_and_hold_every_word(
            text in r"(\n|\n\n|  |    |\t|\r|> |<|\n\|-\|\n|\n==\n|\[a\]: /b|# |- |\n```\n|\| |\*\*|\. |。|word|단어{1,400}|\[a\]\(/b\)){0,60}",
            is_plain in any::<bool>(),
        ) {
            let document = Document::split(&text, is_plain);
            prop_assert!(document.passages.windows(2).all(|pair| pair[0].bytes.end <= pair[1].bytes.start));
            prop_assert!(document.passages.iter().all(|passage| document.visible(passage).len() < 3 * MAX_UNIT_BYTES));
            let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).count();
            let kept: usize = document.passages.iter().map(|passage| letters(&text[passage.bytes.clone()])).sum();
            let fence_words = |block: &Block| match &block.shape {
                Shape::Code { info, .. } if !is_plain => letters(&text[info.clone()]),
                _ => 0,
            };
            prop_assert_eq!(kept + Markdown::parse(&text).blocks.iter().map(fence_words).sum::<usize>(), letters(&text));
        }
    }
}
