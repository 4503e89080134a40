//! The part of a page that a link's fragment points to.

use std::ops::Range;

use super::dom::Dom;
use super::node::{Node, holds};
use super::roles;
use crate::web::fragment::name_in;

/// Less text than this only names what follows it, as a title or a version number does.
const LABEL_BYTES: usize = 80;

/// The nodes that the fragment points to. A target that was taken for furniture is no longer `dropped`.
pub fn find(dom: &Dom, dropped: &mut [bool], fragment: &str) -> Option<Range<usize>> {
    let element = element_named(dom, fragment)?;
    let is_title = |&at: &usize| is_heading(dom, at) || &*dom.nodes[at].tag == "dt";
    let start = dom.ancestors(element).find(is_title).unwrap_or(element);
    let node = &dom.nodes[start];
    let mut shown = shown_nodes(dom, dropped);
    let has_words = |at: usize| dom.nodes[at].is_text() && dom.nodes[at].text > 0;
    if node.is_or_holds(holds::BLOCK) && node.text > 0 && !(start..node.end).any(|at| shown[at] && has_words(at)) {
        dom.ancestors(start).chain(start..node.end).for_each(|at| dropped[at] = false);
        shown = shown_nodes(dom, dropped);
    }

    // The shown nodes from the target on, each with the bytes of text before it.
    let onwards = || {
        (start..dom.nodes.len()).filter(|&at| shown[at]).scan(0, |bytes, at| {
            let before = *bytes;
            *bytes += if has_words(at) { dom.nodes[at].text } else { 0 };
            Some((at, before))
        })
    };
    let leads = |&(at, before): &(usize, usize)| before == 0 || (at < node.end && before < LABEL_BYTES);
    let title = onwards().take_while(leads).map(|(at, _)| at).find(is_title);
    let end = match title.map(|title| (title, dom.nodes[title].heading_level())) {
        Some((title, Some(level))) => {
            let closes = |&at: &usize| shown[at] && is_heading(dom, at) && dom.nodes[at].heading_level() <= Some(level);
            (node.end.max(title + 1)..dom.nodes.len()).find(closes)
        }
        Some((term, None)) => Some(end_of_definition(dom, term).max(node.end)),
        None if is_whole_in_itself(node) => Some(node.end),
        None => {
            let is_next = |at: usize, before: usize| before >= LABEL_BYTES && is_like_anchor(dom, at, start);
            onwards()
                .find(|&(at, before)| at >= node.end && (is_heading(dom, at) || is_next(at, before)))
                .map(|it| it.0)
        }
    };
    // A badge above the title would read as the end of the section before.
    Some(title.unwrap_or(start)..end.unwrap_or(dom.nodes.len()))
}

/// Where `nodes` are in `text`, which `convert` gives for `dropped`: the page up to a node converts to the start
/// of the whole page's text.
pub fn bytes_of(
    nodes: Range<usize>,
    text: &str,
    dropped: &[bool],
    convert: impl Fn(&[bool]) -> String,
) -> Option<Range<usize>> {
    let offset_of = |node: usize| {
        let mut dropped = dropped.to_vec();
        dropped[node..].fill(true);
        let opening = convert(&dropped);
        text.chars().zip(opening.chars()).take_while(|(own, other)| own == other).map(|(c, _)| c.len_utf8()).sum()
    };
    let bytes: Range<usize> = offset_of(nodes.start)..offset_of(nodes.end);
    // A closing mark or a bullet of the neighbouring line may fall within.
    let is_filled = |line: &&str| line.contains(char::is_alphanumeric);
    let part = text.get(bytes.clone()).filter(is_filled)?;
    let first = part.split_inclusive('\n').next().filter(|line| !is_filled(line)).map_or(0, str::len);
    Some(bytes.start + first..bytes.end)
}

/// Browsers take an id before a name. GitHub puts a prefix before the ids of a README.
fn element_named(dom: &Dom, fragment: &str) -> Option<usize> {
    let name = name_in(fragment);
    let spellings = [fragment, &name, &format!("user-content-{name}")];
    let with = |attribute: &str, name: &str| {
        let counts = |node: &Node| attribute == "id" || &*node.tag == "a";
        dom.nodes.iter().position(|node| node.attr(attribute) == Some(name) && counts(node))
    };
    spellings.iter().filter(|name| !name.is_empty()).find_map(|name| with("id", name).or_else(|| with("name", name)))
}

fn shown_nodes(dom: &Dom, dropped: &[bool]) -> Vec<bool> {
    let mut shown = vec![true; dom.nodes.len()];
    for at in 1..dom.nodes.len() {
        shown[at] = !dropped[at] && shown[dom.nodes[at].parent];
    }
    shown
}

/// One that opens a section, as a note's heading does not.
fn is_heading(dom: &Dom, at: usize) -> bool {
    let node = &dom.nodes[at];
    node.heading_level().is_some() && node.text > 0 && !roles::is_note(&dom.nodes[node.parent])
}

/// An item, a row, a listing or a post, as opposed to a mark where something starts.
fn is_whole_in_itself(node: &Node) -> bool {
    matches!(&*node.tag, "li" | "tr" | "dd" | "pre" | "table" | "article" | "details")
        || (node.holds & holds::BLOCK != 0 && node.text >= LABEL_BYTES)
}

/// Several terms may share one definition.
fn end_of_definition(dom: &Dom, term: usize) -> usize {
    let list = dom.nodes[term].parent;
    let is_term = |at: &usize| &*dom.nodes[*at].tag == "dt";
    let mut after_terms = dom.parts(list).skip_while(|&at| at < term).skip_while(is_term);
    after_terms.find(is_term).unwrap_or(dom.nodes[list].end)
}

/// A page without headings marks each of its parts in the same way.
fn is_like_anchor(dom: &Dom, at: usize, anchor: usize) -> bool {
    let kind = |at: usize| {
        let node = &dom.nodes[at];
        let is_named = node.attr("id").or(node.attr("name")).is_some();
        (is_named, &node.tag, node.attr("class"), &dom.nodes[node.parent].tag)
    };
    kind(at) == kind(anchor)
}
