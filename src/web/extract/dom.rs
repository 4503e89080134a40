//! A parsed page as a flat list in document order, so that no walk needs recursion.

use dom_query::{Attr, Document, NodeData, NodeId, NodeRef};
use html5ever::tendril::{StrTendril, TendrilSink};
use html5ever::{LocalName, ParseOpts, local_name};

use crate::{Cancel, Error, Result};

/// The parser's work for each tag grows with the depth.
const MAX_DEPTH: usize = 2_000;
const MAX_NODES: usize = 2_000_000;
const CHUNK_BYTES: usize = 8_192;

/// Bits for what an element is, or holds at any depth.
pub mod holds {
    pub const CODE: u8 = 1;
    pub const HEADING: u8 = 2;
    pub const TABLE: u8 = 4;
    pub const BLOCK: u8 = 8;
    pub const TOP_HEADING: u8 = 16;
}

#[derive(Default)]
pub struct Node {
    /// Empty for text.
    pub tag: LocalName,
    attrs: Vec<Attr>,
    pub content: StrTendril,
    pub parent: usize,
    /// The index after the last descendant.
    pub end: usize,
    /// Bytes of text within, white space aside, and those of them that are in links.
    pub text: usize,
    pub link_text: usize,
    /// The part of `link_text` that leads to a place on this page.
    pub anchor_text: usize,
    /// What the descendants are.
    pub holds: u8,
}

impl Node {
    pub fn attr(&self, name: &str) -> Option<&str> {
        self.attrs.iter().find(|attr| &*attr.name.local == name).map(|attr| &*attr.value)
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.attr("class").unwrap_or_default().split_ascii_whitespace()
    }

    pub fn is_text(&self) -> bool {
        self.tag.is_empty()
    }

    pub fn heading_level(&self) -> Option<usize> {
        match self.tag.as_bytes() {
            &[b'h', digit @ b'1'..=b'6'] => Some(usize::from(digit - b'0')),
            _ => None,
        }
    }

    #[rustfmt::skip]
    pub fn is_block(&self) -> bool {
        matches!(
            &*self.tag,
            "p" | "div" | "li" | "ul" | "ol" | "dl" | "dt" | "dd" | "pre" | "table" | "tr" | "td" | "th" | "caption"
                | "section" | "article" | "main" | "aside" | "nav" | "header" | "footer" | "blockquote" | "figure"
                | "figcaption" | "details" | "summary" | "form" | "fieldset" | "legend" | "address" | "center" | "hr"
                | "hgroup" | "dialog" | "menu" | "xmp" | "textarea"
        ) || self.heading_level().is_some()
    }

    /// [`Self::holds`], and what the element itself is.
    pub fn is_or_holds(&self, bits: u8) -> bool {
        (self.holds | self.own_bits()) & bits != 0
    }

    fn own_bits(&self) -> u8 {
        match &*self.tag {
            "pre" => holds::BLOCK | holds::CODE,
            "table" => holds::BLOCK | holds::TABLE,
            "h1" => holds::BLOCK | holds::HEADING | holds::TOP_HEADING,
            _ if self.heading_level().is_some() => holds::BLOCK | holds::HEADING,
            _ if self.is_block() => holds::BLOCK,
            _ => 0,
        }
    }
}

#[derive(Default)]
pub struct Dom {
    /// The first is the document. Scripts, styles and comments are left out.
    pub nodes: Vec<Node>,
    pub title: String,
    pub base: Option<String>,
    pub has_scripts: bool,
}

impl Dom {
    pub fn parse(html: &str, cancel: &Cancel) -> Result<Self> {
        let document = parse_bounded(html, cancel)?;
        let mut dom = Self { nodes: vec![Node { tag: local_name!("html"), ..Node::default() }], ..Self::default() };
        let mut pending = vec![(document.root().first_child(), 0)];
        while let Some((next, parent)) = pending.pop() {
            let Some(source) = next else { continue };
            pending.push((source.next_sibling(), parent));
            if let Some(node) = dom.adopt(&source) {
                dom.nodes.push(Node { parent, ..node });
                pending.push((first_child(&source), dom.nodes.len() - 1));
            }
        }
        dom.add_up();
        Ok(dom)
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let within = move |child: usize| (child < self.nodes[index].end).then_some(child);
        std::iter::successors(within(index + 1), move |&child| within(self.nodes[child].end))
    }

    /// From the parent upwards.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&at| (at > 0).then(|| self.nodes[at].parent)).skip(1)
    }

    /// The node itself and its descendants.
    pub fn subtree(&self, index: usize) -> &[Node] {
        &self.nodes[index..self.nodes[index].end]
    }

    fn adopt(&mut self, source: &NodeRef) -> Option<Node> {
        let node = source.query(|node| match &node.data {
            NodeData::Text { contents } => Some(Node { content: contents.clone(), ..Node::default() }),
            NodeData::Element(element) => {
                Some(Node { tag: element.name.local.clone(), attrs: element.attrs.clone(), ..Node::default() })
            }
            _ => None,
        })??;
        match &*node.tag {
            "title" if self.title.is_empty() => self.title = source.text().to_string(),
            "base" if self.base.is_none() => self.base = node.attr("href").map(str::to_owned),
            "script" => self.has_scripts = true,
            "template" if node.attr("shadowrootmode").is_none() => {}
            "title" | "style" | "svg" | "iframe" | "noembed" | "noframes" | "meta" | "link" | "datalist" => {}
            _ => return Some(node),
        }
        None
    }

    fn add_up(&mut self) {
        for index in (0..self.nodes.len()).rev() {
            let node = &mut self.nodes[index];
            node.end = node.end.max(index + 1);
            node.text += node.content.bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
            if let Some(href) = node.attr("href").filter(|_| &*node.tag == "a") {
                node.anchor_text = if href.starts_with('#') { node.text } else { 0 };
                node.link_text = node.text;
            }
            let (end, text, link_text, bits) = (node.end, node.text, node.link_text, node.holds | node.own_bits());
            if index > 0 {
                let (parent, anchor_text) = (node.parent, node.anchor_text);
                let parent = &mut self.nodes[parent];
                parent.end = parent.end.max(end);
                parent.text += text;
                parent.link_text += link_text;
                parent.anchor_text += anchor_text;
                parent.holds |= bits;
            }
        }
    }
}

/// A template keeps its children apart from the tree.
fn first_child<'a>(source: &NodeRef<'a>) -> Option<NodeRef<'a>> {
    let contents: Option<NodeId> = source.query(|node| node.as_element()?.template_contents).flatten();
    contents.map_or_else(|| source.first_child(), |id| source.tree.first_child_of(&id))
}

/// Parses a piece at a time, to stop early on a page that would take minutes or gigabytes.
fn parse_bounded(html: &str, cancel: &Cancel) -> Result<Document> {
    let mut options = ParseOpts::default();
    // Forums serve their posts inside <noscript>.
    options.tree_builder.scripting_enabled = false;
    let mut parser = html5ever::parse_document(Document::default(), options);
    let mut rest = html;
    while !rest.is_empty() {
        cancel.check()?;
        let cut = (CHUNK_BYTES..rest.len()).find(|&at| rest.is_char_boundary(at)).unwrap_or(rest.len());
        parser.process(rest[..cut].into());
        rest = &rest[cut..];

        let tree = &parser.tokenizer.sink.sink.tree;
        if std::iter::successors(Some(tree.root()), NodeRef::last_child).nth(MAX_DEPTH).is_some() {
            return Err(Error::invalid("The page nests its elements deeper than the limit of 2,000."));
        }
        if tree.len() > MAX_NODES {
            return Err(Error::invalid("The page has more than the limit of 2 million elements."));
        }
    }
    Ok(parser.finish())
}
