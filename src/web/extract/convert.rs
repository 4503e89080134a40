//! Says what each element becomes in Markdown.

use url::Url;

use super::code;
use super::dom::{Dom, Node, holds};
use super::links::Links;
use super::table::{self, Table};
use super::writer::Writer;
use crate::web::markdown::fence_for;

const NOTE_CLASSES: &[&str] = &["note", "tip", "warning", "caution", "important", "admonition", "alert", "example"];

/// What to do at an element's end.
enum Exit {
    Break(usize),
    Outdent { to: usize, breaks: usize },
    Mark { opened: usize, closing: String },
    Line { opened: usize, closing: &'static str, is_signature: bool },
    Address(String),
    List,
    Table,
    Row,
    Cell,
}

struct Converter<'a> {
    dom: &'a Dom,
    dropped: &'a [bool],
    links: Links<'a>,
    writer: Writer,
    /// The next number of each open list that has numbers.
    lists: Vec<Option<u32>>,
    table: Option<Table>,
    /// How many enclosing elements are API signatures, in which links and marks are noise.
    signatures: usize,
}

pub fn to_markdown(dom: &Dom, dropped: &[bool], page: Option<&Url>) -> String {
    let (links, writer) = (Links::new(page, dom.base.as_deref()), Writer::default());
    let mut converter = Converter { dom, dropped, links, writer, lists: Vec::new(), table: None, signatures: 0 };
    let (mut index, mut open): (usize, Vec<(usize, Exit)>) = (1, Vec::new());
    loop {
        while let Some((_, exit)) = open.pop_if(|(end, _)| *end <= index) {
            converter.leave(exit);
        }
        let Some(node) = dom.nodes.get(index) else { return converter.writer.finish() };
        if dropped[index] || converter.write_whole(index) {
            if dropped[index] && node.is_block() {
                converter.writer.space();
            }
            index = node.end;
        } else {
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
            "" => self.writer.text(&node.content),
            "br" => self.writer.hard_break(),
            "pre" | "xmp" | "textarea" if self.writer.one_line == 0 => self.code_block(index),
            "code" | "tt" | "samp" | "kbd" if !node.is_or_holds(holds::CODE) && self.signatures == 0 => {
                self.code(index)
            }
            "img" => self.image(node),
            "math" => return self.formula(index),
            // KaTeX repeats each formula for display.
            "span" => return node.attr("class") == Some("katex-html"),
            _ => return false,
        }
        true
    }

    fn enter(&mut self, index: usize) -> Option<Exit> {
        let node = &self.dom.nodes[index];
        let is_inline = !node.is_or_holds(holds::BLOCK) && self.signatures == 0;
        match &*node.tag {
            "a" => self.link(node),
            "strong" | "b" if is_inline && self.writer.one_line == 0 => Some(self.mark("**", "**")),
            "del" | "s" | "strike" if is_inline => Some(self.mark("~~", "~~")),
            "sup"
                if is_inline
                    && node.link_text == 0
                    && self.dom.ancestors(index).next().is_some_and(|at| &*self.dom.nodes[at].tag != "a") =>
            {
                Some(self.mark("^", ""))
            }
            "button" | "label" => {
                self.writer.space();
                None
            }
            "tr" if self.table.is_some() => {
                self.table.as_mut()?.start_row(&mut self.writer);
                Some(Exit::Row)
            }
            "td" | "th" if self.table.is_some() && !self.writer.in_cell => {
                self.table.as_mut()?.start_cell(node, &mut self.writer);
                Some(Exit::Cell)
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
            if self.dom.nodes[node.parent].classes().any(|class| NOTE_CLASSES.contains(&class)) {
                return self.line("**", "**", false);
            }
            let is_signature = node.classes().any(|class| class == "code-header");
            return self.line(&format!("{} ", "#".repeat(level)), "", is_signature);
        }
        match &*node.tag {
            "li" => {
                let number = self.lists.last_mut().and_then(Option::as_mut);
                let bullet =
                    number.map_or("- ".into(), |next| format!("{}. ", std::mem::replace(next, next.saturating_add(1))));
                Exit::Outdent { to: self.writer.start_item(bullet), breaks: 1 }
            }
            "ul" | "ol" | "menu" => {
                self.writer.line_break(if self.lists.is_empty() { 2 } else { 1 });
                let start = node.attr("start").and_then(|start| start.parse().ok()).unwrap_or(1);
                self.lists.push((&*node.tag == "ol").then_some(start));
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
            "table" if !wraps_content && table::holds_data(self.dom.subtree(index)) => {
                self.writer.line_break(2);
                self.table = Some(Table::default());
                Exit::Table
            }
            _ => {
                self.writer.line_break(2);
                Exit::Break(2)
            }
        }
    }

    fn leave(&mut self, exit: Exit) {
        match exit {
            Exit::Break(breaks) => self.writer.line_break(breaks),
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
            Exit::Address(target) => {
                self.writer.space();
                self.writer.word(&format!("<{target}>"));
                self.writer.line_break(2);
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

    fn follows_term(&self, index: usize) -> bool {
        let parent = self.dom.nodes[index].parent;
        let before = (parent + 1..index).rev().find(|&at| {
            let node = &self.dom.nodes[at];
            node.parent == parent && !node.is_text()
        });
        before.is_some_and(|at| &*self.dom.nodes[at].tag == "dt")
    }

    fn link(&mut self, node: &Node) -> Option<Exit> {
        if self.signatures > 0 || node.text == 0 {
            return None;
        }
        let target = self.links.target(node.attr("href")?)?;
        let is_card = node.is_or_holds(holds::BLOCK) && self.writer.one_line == 0;
        Some(if is_card { Exit::Address(target) } else { self.mark("[", &format!("]({target})")) })
    }

    fn code_block(&mut self, index: usize) {
        let language = code::language(self.dom, index).unwrap_or_default();
        self.writer.code_block(&code::text(self.dom, self.dropped, index), language);
    }

    fn code(&mut self, index: usize) {
        let text = code::text(self.dom, self.dropped, index);
        let is_listing = self.dom.subtree(index)[1..].iter().any(|node| &*node.tag == "br" || node.is_block());
        if is_listing && self.writer.one_line == 0 {
            return self.code_block(index);
        }
        let code = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if text.starts_with(char::is_whitespace) {
            self.writer.space();
        }
        if !code.is_empty() {
            let (fence, pad) = (fence_for(&code, 1), if code.contains('`') { " " } else { "" });
            self.writer.word(&format!("{fence}{pad}{code}{pad}{fence}"));
        }
        if text.ends_with(char::is_whitespace) {
            self.writer.space();
        }
    }

    /// An icon's or an avatar's label would only interrupt the sentence; in a cell it may be the value.
    fn image(&mut self, node: &Node) {
        let alt = node.attr("alt").unwrap_or_default();
        let describes = alt.split_whitespace().nth(2).is_some() && !alt.ends_with("avatar");
        if node.attr("aria-hidden") != Some("true") && !alt.starts_with("{\\") && (describes || self.writer.in_cell) {
            let opened = self.writer.open("(image: ");
            self.writer.text(alt);
            self.writer.close(opened, ")");
        }
    }

    fn formula(&mut self, index: usize) -> bool {
        let nodes = self.dom.subtree(index);
        let annotation = nodes.windows(2).find(|pair| &*pair[0].tag == "annotation").map(|pair| &*pair[1].content);
        let Some(tex) = nodes[0].attr("alttext").or(annotation) else { return false };
        let tex = tex.strip_prefix("{\\displaystyle ").and_then(|rest| rest.strip_suffix('}')).unwrap_or(tex);
        let opened = self.writer.open("$");
        self.writer.text(tex);
        self.writer.close(opened, "$");
        true
    }
}
