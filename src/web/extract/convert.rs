//! Says what each element becomes in Markdown.

use url::Url;

use super::dom::Dom;
use super::links::Links;
use super::node::{Node, holds};
use super::panels::Panels;
use super::table::{self, Table};
use super::writer::{Edge, Writer};
use super::{code, icons, math, numbers, roles};
use crate::web::markdown::{STRIKE, fence_for};

/// What to do at an element's end.
enum Exit {
    Break(usize),
    Edge(Edge),
    Lines,
    Outdent { to: usize, breaks: usize },
    Mark { opened: usize, closing: String },
    Line { opened: usize, closing: &'static str, is_signature: bool },
    Strike { opened: usize },
    Ruby { is_last: bool },
    List,
    Table,
    Row,
    Cell,
}

struct Converter<'a> {
    dom: &'a Dom,
    dropped: &'a [bool],
    panels: &'a Panels<'a>,
    links: Links<'a>,
    writer: Writer,
    /// The next number and the step of each open list that has numbers.
    lists: Vec<Option<(u32, i32)>>,
    table: Option<Table>,
    /// How many enclosing elements are API signatures, in which links and marks are noise.
    signatures: usize,
    /// How many enclosing elements show their line breaks.
    line_keepers: usize,
    /// The open cell has no text, so its icons are its value.
    is_cell_blank: bool,
    /// The text that will carry a linked block's target, and the end of that link.
    card: Option<(usize, String)>,
    /// The readings of the words with ruby that have just been written.
    readings: Vec<String>,
}

/// The page without its `dropped` nodes. `page` makes links absolute.
pub fn to_markdown(dom: &Dom, dropped: &[bool], panels: &Panels, page: Option<&Url>) -> String {
    let links = Links::new(page, dom.base.as_deref());
    let writer = Writer::default();
    let mut converter = Converter {
        dom,
        dropped,
        panels,
        links,
        writer,
        lists: Vec::new(),
        table: None,
        signatures: 0,
        line_keepers: 0,
        is_cell_blank: false,
        card: None,
        readings: Vec::new(),
    };
    let mut index = 1;
    // What to do at the end of each element that is open.
    let mut open: Vec<(usize, Exit)> = Vec::new();
    loop {
        while let Some((_, exit)) = open.pop_if(|(end, _)| *end <= index) {
            converter.leave(exit);
        }
        let Some(node) = dom.nodes.get(index) else { return converter.writer.finish() };
        if !node.is_text() {
            let (before, after) = numbers::edges(dom, index, converter.signatures > 0);
            converter.writer.edge(before);
            open.push((node.end, Exit::Edge(after)));
        }
        // Markdown strikes out only within a line, so each run of a struck block gets marks of its own.
        if node.is_struck_run() && !dom.nodes[node.parent].is_struck_run() {
            open.push((node.end, Exit::Strike { opened: converter.writer.open(STRIKE) }));
        }
        if dropped[index] || converter.write_whole(index) {
            if dropped[index] && node.is_block() {
                converter.writer.space();
            }
            index = node.end;
        } else {
            if node.keeps_lines {
                converter.line_keepers += 1;
                open.push((node.end, Exit::Lines));
            }
            open.extend(converter.enter(index).map(|exit| (node.end, exit)));
            index += 1;
        }
    }
}

impl Converter<'_> {
    /// Writes a node that needs no walk through its children, if this is one.
    fn write_whole(&mut self, index: usize) -> bool {
        let node = &self.dom.nodes[index];
        match &*node.tag {
            "" if self.card.as_ref().is_some_and(|(title, _)| *title == index) => {
                let closing = self.card.take().unwrap_or_default().1;
                self.wrapped("[", &node.content, &closing);
            }
            "" if self.line_keepers > 0 => self.writer.lines(&node.content),
            "" => self.writer.text(&node.content),
            "br" if self.writer.in_cell => self.writer.separate(),
            "br" => self.writer.hard_break(),
            "pre" | "xmp" | "textarea" if self.writer.one_line == 0 => self.code_block(index),
            "pre" if self.writer.in_cell => self.code_in_cell(index),
            "code" | "tt" | "samp" | "kbd" if !node.is_or_holds(holds::CODE) && self.signatures == 0 => {
                self.code(index)
            }
            "rt" | "rtc" if self.dom.ancestors(index).take(2).any(|at| &*self.dom.nodes[at].tag == "ruby") => {
                self.readings.push(self.dom.texts(index).collect::<String>().trim().to_owned());
            }
            "math" => self.wrapped("$", &math::text(self.dom, index), "$"),
            _ if node.text == 0 && !node.is_cell() => return self.write_wordless(index),
            // KaTeX draws a formula from pieces that are not in reading order, mostly after its MathML.
            "span" if node.attr("class") == Some("katex-html") => {
                if node.parent + 1 == index {
                    self.writer.word("(formula not shown)");
                }
            }
            _ => return false,
        }
        true
    }

    fn enter(&mut self, index: usize) -> Option<Exit> {
        let node = &self.dom.nodes[index];
        let is_inline = !node.is_or_holds(holds::BLOCK) && self.signatures == 0;
        match &*node.tag {
            "a" if self.writer.touching().is_some() && numbers::is_bare_footnote(self.dom, index) => {
                Some(self.mark("[", "]"))
            }
            "a" => self.link(index),
            "strong" | "b" if is_inline && self.writer.one_line == 0 => Some(self.mark("**", "**")),
            "ruby" => Some(Exit::Ruby { is_last: !self.is_before_ruby(index) }),
            "sup" | "sub" if !node.is_or_holds(holds::BLOCK) => {
                numbers::script_marks(self.dom, index, self.writer.touching())
                    .map(|(opening, closing)| self.mark(opening, closing))
            }
            "button" | "label" | "option" => {
                self.writer.space();
                None
            }
            "tr" if self.table.is_some() && !self.writer.in_cell => {
                self.table.as_mut()?.start_row(&mut self.writer);
                Some(Exit::Row)
            }
            "td" | "th" if self.table.is_some() && !self.writer.in_cell => {
                self.table.as_mut()?.start_cell(node, &mut self.writer);
                self.is_cell_blank = node.text == 0;
                Some(Exit::Cell)
            }
            "li" | "tr" | "dt" if self.writer.in_cell => {
                self.writer.separate();
                Some(Exit::Break(1))
            }
            _ if !node.is_block() => None,
            _ if self.writer.one_line > 0 => {
                self.writer.space();
                Some(Exit::Break(1))
            }
            _ => Some(self.block(index)),
        }
    }

    fn block(&mut self, index: usize) -> Exit {
        let node = &self.dom.nodes[index];
        let wraps_content = node.holds & (holds::CODE | holds::TABLE | holds::HEADING) != 0;
        if let Some(level) = node.heading_level().filter(|_| !wraps_content) {
            self.writer.line_break(2);
            // A note's heading ends with its box, which a Markdown heading cannot say.
            if roles::is_note(&self.dom.nodes[node.parent]) {
                return self.line("**", "**", false);
            }
            let is_signature = node.classes().any(|class| class == "code-header");
            return self.line(&format!("{} ", "#".repeat(level)), "", is_signature);
        }
        match &*node.tag {
            "li" => {
                let bullet = self.lists.last_mut().and_then(Option::as_mut).map_or("- ".into(), |(next, step)| {
                    let number = node.attr("value").and_then(|value| value.parse().ok()).unwrap_or(*next);
                    *next = number.saturating_add_signed(*step);
                    format!("{number}. ")
                });
                Exit::Outdent { to: self.writer.start_item(bullet), breaks: 1 }
            }
            "ul" | "ol" | "menu" => {
                self.writer.line_break(if self.lists.is_empty() { 2 } else { 1 });
                let (first, step) =
                    if node.attr("reversed").is_some() { (self.dom.parts(index).count() as u32, -1) } else { (1, 1) };
                let start = node.attr("start").and_then(|start| start.parse().ok()).unwrap_or(first);
                self.lists.push((&*node.tag == "ol").then_some((start, step)));
                Exit::List
            }
            "dt" if !wraps_content => {
                self.writer.line_break(2);
                if self.follows_term(index) {
                    self.writer.tighten();
                }
                // A term that is one link is an index entry, whose target matters.
                self.line("**", "**", node.link_text < node.text)
            }
            "dd" | "blockquote" => {
                self.writer.line_break(2);
                // DocBook indents listings with quotations.
                let prefix = if &*node.tag == "dd" || wraps_content { "  " } else { "> " };
                Exit::Outdent { to: self.writer.indent(prefix), breaks: 2 }
            }
            "table" if self.table.is_none() && table::holds_data(self.dom, index) => {
                self.writer.line_break(2);
                self.table = Some(Table::default());
                Exit::Table
            }
            _ => {
                self.writer.line_break(2);
                // Tabs stand in a row above their panels, where they no longer say which is which.
                if let Some(tab) = self.panels.tab_of(self.dom, index).filter(|_| node.text > 0) {
                    self.wrapped("**", &self.dom.texts(tab).collect::<String>(), "**");
                    self.writer.line_break(2);
                }
                Exit::Break(2)
            }
        }
    }

    fn leave(&mut self, exit: Exit) {
        match exit {
            Exit::Break(breaks) => self.writer.line_break(breaks),
            Exit::Edge(edge) => self.writer.edge(edge),
            Exit::Lines => self.line_keepers -= 1,
            Exit::Outdent { to, breaks } => {
                self.writer.outdent(to);
                self.writer.line_break(breaks);
            }
            Exit::Mark { opened, closing } => self.writer.close(opened, &closing),
            Exit::Line { opened, closing, is_signature } => {
                self.writer.close(opened, closing);
                self.writer.one_line -= 1;
                self.signatures -= usize::from(is_signature);
                self.writer.line_break(2);
            }
            Exit::Strike { opened } => self.writer.close_strike(opened),
            Exit::Ruby { is_last: false } => {}
            Exit::Ruby { is_last: true } => {
                let readings = std::mem::take(&mut self.readings).join(" ");
                self.wrapped("(", readings.trim(), ")");
            }
            Exit::List => {
                self.lists.pop();
                self.writer.line_break(if self.lists.is_empty() { 2 } else { 1 });
            }
            Exit::Table => {
                self.table = None;
                self.writer.line_break(2);
            }
            Exit::Row => self.table.iter_mut().for_each(|table| table.end_row(&mut self.writer)),
            Exit::Cell => self.table.iter_mut().for_each(|table| table.end_cell(&mut self.writer)),
        }
    }

    fn mark(&mut self, opening: &str, closing: &str) -> Exit {
        Exit::Mark { opened: self.writer.open(opening), closing: closing.to_owned() }
    }

    fn line(&mut self, opening: &str, closing: &'static str, is_signature: bool) -> Exit {
        self.writer.one_line += 1;
        self.signatures += usize::from(is_signature);
        Exit::Line { opened: self.writer.open(opening), closing, is_signature }
    }

    /// Each character of a word may have ruby of its own. The readings wait, so that the word can be searched for.
    fn is_before_ruby(&self, index: usize) -> bool {
        let node = &self.dom.nodes[index];
        let is_sibling_ruby = |next: &Node| &*next.tag == "ruby" && next.parent == node.parent && next.text > 0;
        self.dom.nodes.get(node.end).is_some_and(is_sibling_ruby) && !self.dropped[node.end]
    }

    fn follows_term(&self, index: usize) -> bool {
        let parent = self.dom.nodes[index].parent;
        let before = (parent + 1..index).rev().find(|&at| {
            let node = &self.dom.nodes[at];
            node.parent == parent && !node.is_text()
        });
        before.is_some_and(|at| &*self.dom.nodes[at].tag == "dt")
    }

    fn link(&mut self, index: usize) -> Option<Exit> {
        let node = &self.dom.nodes[index];
        if self.signatures > 0 || node.text == 0 {
            return None;
        }
        let closing = format!("]({})", self.links.target(node.attr("href")?)?);
        if !node.is_or_holds(holds::BLOCK) || self.writer.one_line > 0 {
            return Some(self.mark("[", &closing));
        }
        // Markdown cannot link blocks, so a card's link goes on its title.
        let title = (index..node.end).find(|&at| self.dom.nodes[at].heading_level().is_some()).unwrap_or(index);
        let words = (title..node.end).find(|&at| self.dom.nodes[at].is_text() && self.dom.nodes[at].text > 0);
        self.card = words.map(|words| (words, closing));
        None
    }

    fn code_block(&mut self, index: usize) {
        let language = code::language(self.dom, index).unwrap_or_default();
        self.writer.code_block(&code::text(self.dom, self.dropped, index), language);
    }

    fn code(&mut self, index: usize) {
        let text = code::text(self.dom, self.dropped, index);
        let is_listing = self.dom.subtree(index)[1..].iter().any(|node| &*node.tag == "br" || node.is_block());
        let parent = &self.dom.nodes[self.dom.nodes[index].parent];
        let stands_alone = parent.is_block() && parent.text == self.dom.nodes[index].text;
        let has_lines = stands_alone && text.trim().contains('\n') && !self.dom.nodes[index].is_struck_run();
        if (is_listing || has_lines) && self.writer.one_line == 0 {
            return self.code_block(index);
        }
        let code = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if text.starts_with(char::is_whitespace) {
            self.writer.space();
        }
        self.code_span(&code);
        if text.ends_with(char::is_whitespace) {
            self.writer.space();
        }
    }

    fn code_span(&mut self, code: &str) {
        if !code.trim().is_empty() {
            let fence = fence_for(code, 1);
            let pad = if code.contains('`') { " " } else { "" };
            self.writer.word(&format!("{fence}{pad}{code}{pad}{fence}"));
        }
    }

    /// A row is one line, so a listing's lines are joined as Markdown's tables join them.
    fn code_in_cell(&mut self, index: usize) {
        self.writer.space();
        for (number, line) in code::text(self.dom, self.dropped, index).trim_matches('\n').lines().enumerate() {
            if number > 0 {
                self.writer.word("<br>");
            }
            self.code_span(line);
        }
        self.writer.space();
    }

    fn wrapped(&mut self, opening: &str, text: &str, closing: &str) {
        let opened = self.writer.open(opening);
        self.writer.text(text);
        self.writer.close(opened, closing);
    }

    /// Writes a tick, an icon's label in a cell or a figure's description, if the element has one.
    fn write_wordless(&mut self, index: usize) -> bool {
        let value = || icons::value(&self.dom.nodes[index], self.is_cell_blank).filter(|_| self.writer.in_cell);
        if let Some(words) =
            icons::tick(self.dom, index).or_else(value).or_else(|| icons::emoji(&self.dom.nodes[index]))
        {
            self.writer.space();
            self.writer.text(words);
            self.writer.space();
        } else if let Some(description) = icons::description(self.dom, index) {
            self.wrapped("(image: ", description, ")");
        } else {
            return false;
        }
        true
    }
}
