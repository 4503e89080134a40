//! A parsed page as a flat list in document order, so that no walk needs recursion.

use dom_query::{NodeData, NodeRef};
use html5ever::local_name;
use html5ever::tendril::StrTendril;

use super::node::{Node, holds};
use super::parse::{Syntax, parse};
use super::roles::{self, Styles, WhiteSpace};
use super::shadow::{Scoped, Shadows};
use crate::{Cancel, Result};

/// A page's nodes, and what its head says.
#[derive(Default)]
pub struct Dom {
    /// The first is the document. Scripts, styles and comments are left out.
    pub nodes: Vec<Node>,
    pub title: String,
    pub base: Option<String>,
    /// The `content` of a `<meta http-equiv=refresh>`, and whether it is only for browsers without scripts.
    pub refresh: Option<(String, bool)>,
    pub has_scripts: bool,
    /// Scripts and attributes that may hold the page's text as data.
    pub data: Vec<StrTendril>,
    styles: Styles,
}

impl Dom {
    pub fn parse(html: &str, syntax: Syntax, cancel: &Cancel) -> Result<Self> {
        let document = parse(html, syntax, cancel)?;
        let mut dom = Self { nodes: vec![Node { tag: local_name!("html"), ..Node::default() }], ..Self::default() };
        let mut shadows = Shadows::default();
        let mut pending = vec![(shadows.children_of(Scoped::document(document.root())).into_iter(), 0)];
        while let Some((siblings, parent)) = pending.last_mut() {
            let parent = *parent;
            let Some(source) = siblings.next() else {
                pending.pop();
                continue;
            };
            if let Some(node) = dom.adopt(&source.node, parent) {
                if !node.is_text() && &*node.tag != "svg" {
                    pending.push((shadows.children_of(source).into_iter(), dom.nodes.len()));
                }
                dom.nodes.push(Node { parent, ..node });
            }
        }
        dom.mark_struck();
        dom.add_up();
        Ok(dom)
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        let within = move |child: usize| (child < self.nodes[index].end).then_some(child);
        std::iter::successors(within(index + 1), move |&child| within(self.nodes[child].end))
    }

    /// The children, white space aside.
    pub fn parts(&self, index: usize) -> impl Iterator<Item = usize> {
        self.children(index).filter(|&child| !self.nodes[child].is_text() || self.nodes[child].text > 0)
    }

    /// From the parent upwards.
    pub fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&at| (at > 0).then(|| self.nodes[at].parent)).skip(1)
    }

    /// The node itself and its descendants.
    pub fn subtree(&self, index: usize) -> &[Node] {
        &self.nodes[index..self.nodes[index].end]
    }

    /// The runs of text within.
    pub fn texts(&self, index: usize) -> impl Iterator<Item = &str> {
        self.subtree(index).iter().filter(|node| node.is_text()).map(|node| &*node.content)
    }

    fn adopt(&mut self, source: &NodeRef, parent: usize) -> Option<Node> {
        let mut node = source.query(|node| match &node.data {
            NodeData::Text { contents } => Some(Node { content: contents.clone(), ..Node::default() }),
            NodeData::Element(element) => {
                Some(Node { tag: element.name.local.clone(), attrs: element.attrs.clone(), ..Node::default() })
            }
            _ => None,
        })??;
        if let Some(text) = node.attr("data-cfemail").and_then(unmasked) {
            return Some(Node { content: text.into(), ..Node::default() });
        }
        let is_data = |value: &StrTendril| value.len() > 100 && value.starts_with(['{', '[']);
        self.data.extend(node.attrs.iter().map(|attr| &attr.value).filter(|value| is_data(value)).cloned());
        match &*node.tag {
            "title" if self.title.is_empty() => self.title = source.text().to_string(),
            "base" if self.base.is_none() => self.base = node.attr("href").map(str::to_owned),
            "meta" if node.attr("http-equiv").is_some_and(|name| name.eq_ignore_ascii_case("refresh")) => {
                let is_fallback = &*self.nodes[parent].tag == "noscript";
                self.refresh = self.refresh.take().or(node.attr("content").map(|to| (to.to_owned(), is_fallback)));
            }
            // MathJax reads formulas from scripts.
            "script" if node.attr("type").is_some_and(|kind| kind.starts_with("math/tex")) => {
                return Some(Node { tag: local_name!("math"), ..node });
            }
            "script" => {
                self.has_scripts = true;
                self.data.push(source.text());
            }
            "style" => self.styles.read(&source.text()),
            "svg" => return Some(Node { content: drawing_name(source), ..node }),
            // `<rp>` holds brackets for browsers that cannot set a reading above its word.
            "template" | "rp" | "title" | "iframe" | "noembed" | "noframes" | "meta" | "link" | "datalist" => {}
            _ => {
                if let Some(tag) = roles::acting_tag(&node) {
                    node.tag = tag;
                }
                return Some(node);
            }
        }
        None
    }

    /// Comes after the walk, since a style sheet may follow what it styles.
    fn mark_struck(&mut self) {
        for index in 1..self.nodes.len() {
            let node = &self.nodes[index];
            self.nodes[index].is_struck = self.nodes[node.parent].is_struck || self.styles.is_struck(node);
        }
    }

    fn add_up(&mut self) {
        // Whether a line break stands inside a node's text, rather than around it.
        let mut has_lines = vec![false; self.nodes.len()];
        for index in (0..self.nodes.len()).rev() {
            let node = &mut self.nodes[index];
            node.end = node.end.max(index + 1);
            if node.is_text() {
                node.text = node.content.bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
                let parent = node.parent;
                let content = node.content.clone();
                let text = if index == parent + 1 { content.trim_start() } else { &content };
                let is_last = self.nodes.get(index + 1).is_none_or(|next| next.parent != parent);
                has_lines[index] = if is_last { text.trim_end() } else { text }.contains('\n');
            } else {
                self.recognise_listing(index, has_lines[index]);
            }
            let node = &mut self.nodes[index];
            if let Some(href) = node.attr("href").filter(|_| &*node.tag == "a") {
                node.anchor_text = if href.starts_with('#') { node.text } else { 0 };
                node.link_text = node.text;
            }
            let end = node.end;
            let text = node.text;
            let link_text = node.link_text;
            let bits = node.holds | node.own_bits();
            if index > 0 {
                let parent = node.parent;
                let anchor_text = node.anchor_text;
                has_lines[parent] |= has_lines[index];
                let parent = &mut self.nodes[parent];
                parent.end = parent.end.max(end);
                parent.text += text;
                parent.link_text += link_text;
                parent.anchor_text += anchor_text;
                parent.holds |= bits;
            }
        }
    }

    /// Makes a `<pre>` of an element that shows code without one.
    fn recognise_listing(&mut self, index: usize, has_lines: bool) {
        let node = &self.nodes[index];
        let is_plain = has_lines && node.holds & holds::BLOCK == 0;
        let white_space = is_plain.then(|| self.styles.white_space(node)).flatten();
        let is_listing = match &*node.tag {
            "code" => white_space.is_some(),
            "div" | "p" | "span" | "samp" | "tt" if white_space == Some(WhiteSpace::Fixed) => true,
            "div" | "table" => self.holds_only_lines(index),
            _ => false,
        };
        if is_listing {
            self.nodes[index].tag = local_name!("pre");
        }
        self.nodes[index].keeps_lines = white_space.is_some();
    }

    /// Editors and code hosts give each line a block or a row.
    fn holds_only_lines(&self, index: usize) -> bool {
        let body = self.parts(index).next().filter(|&part| &*self.nodes[part].tag == "tbody").unwrap_or(index);
        let line_in = |part: usize| match &*self.nodes[part].tag {
            "tr" => self.parts(part).last().unwrap_or(part),
            _ => part,
        };
        let lines = || self.parts(body).map(|part| &self.nodes[line_in(part)]);
        let mut around =
            lines().take(1).chain([index].into_iter().chain(self.ancestors(index).take(3)).map(|at| &self.nodes[at]));
        lines().all(roles::is_named_line) && lines().nth(1).is_some() && around.any(roles::is_named_code)
    }
}

/// Cloudflare masks whatever looks like an email address, `react@19.1.0` included, for a script to restore:
/// hexadecimal bytes, each XORed with the first.
fn unmasked(hex: &str) -> Option<String> {
    let byte_at = |at: usize| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    let key = byte_at(0)?;
    let bytes = (2..hex.len()).step_by(2).map(|at| Some(byte_at(at)? ^ key));
    String::from_utf8(bytes.collect::<Option<_>>()?).ok()
}

/// A drawing's `<title>`, or the name of the symbol that it uses.
fn drawing_name(source: &NodeRef) -> StrTendril {
    let title = source.children_it(false).find(|child| child.has_name("title"));
    let symbol = || {
        let target = source.children_it(false).find(|child| child.has_name("use"))?.attr("href")?;
        target.rsplit('#').next().filter(|name| roles::is_value_icon(name)).map(StrTendril::from)
    };
    title.map(|title| title.text()).or_else(symbol).unwrap_or_default()
}
