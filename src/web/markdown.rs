//! A Markdown text's blocks and links, as byte ranges of the text.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

/// How often an indented block is read again as Markdown.
const MAX_NESTING: usize = 8;
const CODE_INDENT: usize = 4;
/// Stands on both sides of text that is struck out.
pub const STRIKE: &str = "~~";

/// What kind of block it is.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A paragraph, or a list item, whose marker ends at `marker_end`.
    Prose {
        marker_end: Option<usize>,
    },
    Heading {
        level: usize,
        title: Range<usize>,
    },
    /// `info` is what follows the opening fence. `indent` is what enclosing lists add to each line.
    Code {
        info: Range<usize>,
        body: Range<usize>,
        indent: usize,
    },
    Row {
        is_header: bool,
    },
}

/// Whole lines.
#[derive(Clone, Debug)]
pub struct Block {
    pub bytes: Range<usize>,
    pub shape: Shape,
}

/// A text and where its blocks and links are.
pub struct Markdown<'a> {
    pub text: &'a str,
    pub blocks: Vec<Block>,
    /// The brackets and targets of links, in order.
    link_marks: Vec<Range<usize>>,
    /// What is struck out, with its marks, in order.
    struck: Vec<Range<usize>>,
    line_breaks: Vec<usize>,
    /// The text before this is in blocks.
    done: usize,
    marker_end: Option<usize>,
}

/// Backticks that nothing in `code` can close.
pub fn fence_for(code: &str, at_least: usize) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

/// The number of leading spaces.
pub fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

impl<'a> Markdown<'a> {
    /// Text with no structure.
    pub fn plain(text: &'a str) -> Self {
        Self {
            text,
            blocks: Vec::new(),
            link_marks: Vec::new(),
            struck: Vec::new(),
            line_breaks: Vec::new(),
            done: 0,
            marker_end: None,
        }
    }

    pub fn parse(text: &'a str) -> Self {
        let mut markdown =
            Self { line_breaks: memchr::memchr_iter(b'\n', text.as_bytes()).collect(), ..Self::plain(text) };
        // Prose about HTML, and MDX, start lines with tags, which must not swallow the blocks after them.
        markdown.read(&text.replace('<', ",").replace('\r', " "), 0, 0);
        markdown.end_prose(text.len());
        markdown.link_marks.sort_by_key(|mark| mark.start);
        markdown
    }

    /// The parts of `bytes` that a reader sees: `[text](target)` as `text`.
    pub fn visible_parts(&self, bytes: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let first = self.link_marks.partition_point(|mark| mark.end <= bytes.start);
        let marks = self.link_marks[first..].iter().take_while(move |mark| mark.start < bytes.end).cloned();
        let mut at = bytes.start;
        let gaps = marks.chain(std::iter::once(bytes.end..bytes.end));
        gaps.map(move |mark| std::mem::replace(&mut at, mark.end)..mark.start).filter(|part| !part.is_empty())
    }

    pub fn visible(&self, bytes: Range<usize>) -> Cow<'a, str> {
        match self.visible_parts(bytes.clone()).next() {
            Some(part) if part == bytes => Cow::Borrowed(&self.text[bytes]),
            _ => self.visible_parts(bytes).map(|part| &self.text[part]).collect(),
        }
    }

    /// Whether a cut before this byte would part struck-out text from one of its marks.
    pub fn is_struck_at(&self, at: usize) -> bool {
        self.struck[..self.struck.partition_point(|span| span.start < at)].last().is_some_and(|span| at < span.end)
    }

    /// `source` stands for the text from `offset` on, with every word in the same place.
    fn read(&mut self, source: &str, offset: usize, nesting: usize) {
        // For each open link, where it starts and whether it has an address; and where the latest event ended.
        let mut links = Vec::new();
        let mut reached = 0;
        for (event, within) in
            Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH).into_offset_iter()
        {
            let bytes = offset + within.start..offset + within.end;
            let is_start = matches!(event, Event::Start(_));
            match event {
                Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) => {
                    let opening = bytes.start..bytes.start + if source[within].starts_with('!') { 2 } else { 1 };
                    // In prose, `handlers[0](event)` is code.
                    let has_address = link_type == LinkType::Inline && dest_url.contains(['/', '.', '#', ':']);
                    reached = opening.end;
                    links.push(has_address.then_some(opening));
                    continue;
                }
                Event::End(TagEnd::Link | TagEnd::Image) => {
                    let marks = links.pop().flatten().map(|opening| [opening, reached..bytes.end]);
                    self.link_marks.extend(marks.into_iter().flatten());
                }
                Event::Start(Tag::Strikethrough) if source[within.clone()].starts_with(STRIKE) => {
                    self.struck.push(bytes.clone());
                }
                Event::Start(Tag::Item) => {
                    self.end_prose(self.line_start(bytes.start));
                    let item = self.text[bytes.clone()].trim_start();
                    self.marker_end = Some(bytes.end - item.trim_start_matches(|c: char| !c.is_whitespace()).len());
                }
                Event::Start(Tag::Paragraph) => self.end_prose(self.line_start(bytes.start)),
                Event::End(TagEnd::Paragraph) => self.end_prose(bytes.end),
                Event::Rule => {
                    self.end_prose(self.line_start(bytes.start));
                    self.done = self.done.max(bytes.end);
                }
                Event::Start(Tag::Heading { level, .. }) => self.add_heading(level as usize, bytes.clone()),
                Event::Start(Tag::TableHead) => {
                    self.add(bytes.clone(), Shape::Row { is_header: true });
                    self.done = self.line_end(self.done).max(self.done);
                }
                Event::Start(Tag::TableRow) => self.add(bytes.clone(), Shape::Row { is_header: false }),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => self.add_fenced(bytes.clone()),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                    if nesting < MAX_NESTING && self.is_nested_markdown(bytes.clone()) {
                        let start = self.line_start(bytes.start).max(offset + 1) - 1;
                        self.read(&outdented(&source[start - offset..within.end]), start, nesting + 1);
                    } else {
                        let info = bytes.start..bytes.start;
                        let body = self.line_start(bytes.start)..bytes.end;
                        self.add(bytes.clone(), Shape::Code { info, body, indent: CODE_INDENT });
                    }
                }
                _ => {}
            }
            reached = if is_start { bytes.start } else { bytes.end };
        }
    }

    /// Nested definitions and MDX components indent Markdown as far as code is indented.
    fn is_nested_markdown(&self, bytes: Range<usize>) -> bool {
        let start = self.line_start(bytes.start);
        let before = self.text[..start].trim_end().rsplit('\n').next().unwrap_or_default();
        let is_under_term = before.starts_with(' ') || before.ends_with("**") || before.starts_with('<');
        start > 0 && (is_under_term || self.text[bytes].contains("```"))
    }

    fn line_start(&self, at: usize) -> usize {
        self.line_breaks[..self.line_breaks.partition_point(|&end| end < at)].last().map_or(0, |end| end + 1)
    }

    /// After the line break.
    fn line_end(&self, at: usize) -> usize {
        self.line_breaks.get(self.line_breaks.partition_point(|&end| end < at)).map_or(self.text.len(), |end| end + 1)
    }

    fn add_heading(&mut self, level: usize, bytes: Range<usize>) {
        let source = self.text[bytes.clone()].trim_end();
        let (start, title) = match source.rsplit_once('\n') {
            Some((above_rule, _)) => (bytes.start, above_rule),
            None => {
                let title = source.trim_start_matches('#');
                let unclosed = title.trim_end_matches('#');
                (bytes.start + source.len() - title.len(), if unclosed.ends_with(' ') { unclosed } else { title })
            }
        };
        self.add(bytes, Shape::Heading { level, title: start..start + title.len() });
    }

    fn add_fenced(&mut self, bytes: Range<usize>) {
        let source = &self.text[bytes.clone()];
        let body_start = self.line_end(bytes.start).min(bytes.end);
        let fence = &source[..source.len() - source.trim_start_matches(['`', '~']).len()];
        let last_line = self.line_start(bytes.start + source.trim_end().len()).max(body_start);
        let closing = self.text[last_line..bytes.end].trim_start_matches([' ', '\t', '>']).trim_end();
        let is_closed = closing.starts_with(fence) && closing.trim_matches(['`', '~']).is_empty();
        let body = body_start..if is_closed { last_line } else { bytes.end };
        let info = bytes.start + fence.len()..body_start;
        let indent = bytes.start - self.line_start(bytes.start);
        self.add(bytes, Shape::Code { info, body, indent });
    }

    fn add(&mut self, bytes: Range<usize>, shape: Shape) {
        self.end_prose(self.line_start(bytes.start));
        let start = self.done;
        let length = self.text.get(start..bytes.end).unwrap_or_default().trim_end().len();
        self.blocks.push(Block { bytes: start..start + length, shape });
        self.done = self.line_end(start + length);
        self.marker_end = None;
    }

    /// What lies between other blocks is prose, so that no word is left out.
    fn end_prose(&mut self, end: usize) {
        let Some(text) = self.text.get(self.done..end).filter(|text| !text.is_empty()) else { return };
        let marker_end = self.marker_end.take();
        if text.contains(|c: char| !c.is_whitespace() && c != '>') {
            let start = self.line_start(end - text.trim_start().len()).max(self.done);
            let bytes = start..self.done + text.trim_end().len();
            self.blocks.push(Block { bytes, shape: Shape::Prose { marker_end } });
        }
        self.done = end;
    }
}

/// Moves the lines' common indentation to the ends of the lines above, which keeps every offset.
fn outdented(lines: &str) -> String {
    let common = lines.lines().filter(|line| !line.trim().is_empty()).map(indent_of).min().unwrap_or(0);
    let spaces = " ".repeat(common);
    lines.replace(&format!("\n{spaces}"), &format!("{spaces}\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(text: &str) -> Vec<String> {
        let markdown = Markdown::parse(text);
        let line = |block: &Block| match &block.shape {
            Shape::Prose { .. } => format!("prose {}", markdown.visible(block.bytes.clone()).trim()),
            Shape::Heading { level, title } => format!("h{level} {}", markdown.visible(title.clone()).trim()),
            Shape::Code { body, .. } => format!("code {}", text[body.clone()].trim()),
            Shape::Row { .. } => format!("row {}", &text[block.bytes.clone()]),
        };
        markdown.blocks.iter().map(line).collect()
    }

    #[test]
    fn commonmark_is_read_as_written() {
        assert_eq!(
            outline("Kiln\n====\n\n    # a comment\n\n## Use ##\n- a\n- ~~~\n  # b\n  ~~~\n\nx | y\n--|--\n1 | 2"),
            ["h1 Kiln", "code # a comment", "h2 Use", "prose - a", "code # b", "row x | y", "row 1 | 2"]
        );
    }

    #[test]
    fn tags_and_nested_definitions_hide_no_structure() {
        assert_eq!(
            outline("<script> runs code.\n\n## Next\n\n**a**\n\n  **b**\n\n    [c](/c)\n\n    ```\n    d\n    ```"),
            ["prose <script> runs code.", "h2 Next", "prose **a**", "prose **b**", "prose c", "code d"]
        );
    }

    #[test]
    fn links_lose_their_targets_and_code_does_not() {
        assert_eq!(outline("[![a](/a.png)](/b_(c) \"title\") `[d](/e)` f[0](g)"), ["prose a `[d](/e)` f[0](g)"]);
    }
}
