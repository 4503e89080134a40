//! Leaves out what the markup itself calls furniture: menus, controls, permalinks and line numbers.
//! A tag is only a hint: prose and code outweigh it, because a kept menu costs little and a dropped answer is lost.

use url::Url;

use super::dom::Dom;
use super::node::{Node, holds};
use super::panels::Panels;
use super::{roles, spoken};

/// This much text outside links is more than a label or a notice.
const PROSE_BYTES: usize = 400;
/// Up to this much text is a control's label, and more is a sentence.
const LABEL_BYTES: usize = 40;

/// Classes of permalinks, edit links and the labels of listings.
const DECORATION_CLASSES: &[&str] =
    &["headerlink", "hash-link", "mw-editsection", "mw-jump-link", "doc-anchor", "hideme", "language-name"];
const DECORATION_LINK_CLASSES: &[&str] = &["tooltip", "src"];
const GUTTER_CLASSES: &[&str] =
    &["linenos", "lineno", "linenodiv", "gutter", "line-numbers-rows", "lnt", "ln", "hljs-ln-numbers", "blob-num"];
const GUTTER_WORDS: &[&str] = &["line-number", "line-num", "line-no", "linenumber", "lineNumber", "LineNumber"];

/// For each node, whether to leave it out with all that it holds.
pub fn find(dom: &Dom, panels: &Panels, page: Option<&Url>) -> Vec<bool> {
    let main = main_landmark(dom);
    let is_paragraph = |node: &Node| matches!(&*node.tag, "p" | "pre") && prose(node) > 2 * LABEL_BYTES;
    let first_paragraph = dom.nodes.iter().position(is_paragraph).filter(|_| main.is_none()).unwrap_or(0);
    let mut dropped = vec![false; dom.nodes.len()];
    let mut index = 1;
    let mut code_end = 0;
    let mut content_end = 0;
    while let Some(node) = dom.nodes.get(index) {
        let leads_to_main = main.is_some_and(|main| (index..node.end).contains(&main));
        let beside_main = main.is_some_and(|main| node.parent < main && main < dom.nodes[node.parent].end);
        dropped[index] = if leads_to_main {
            false
        } else if index < code_end {
            // Highlighters use class names of every kind.
            is_gutter(dom, index) || is_beside_code(dom, index)
        } else if (beside_main
            && !has_substance(node)
            && !is_title_block(node)
            && !is_remark(node)
            && !holds_reply(dom, index))
            || (node.end <= first_paragraph && is_menu(dom, index))
        {
            true
        } else {
            !node.is_text()
                && (is_decoration(dom, index, page) || is_furniture(dom, index, index < content_end, panels))
        };
        if matches!(&*node.tag, "pre" | "code") {
            code_end = code_end.max(node.end);
        }
        if &*node.tag == "article" || main == Some(index) {
            content_end = content_end.max(node.end);
        }
        index = if dropped[index] { node.end } else { index + 1 };
    }
    dropped
}

/// The page's main landmark, unless much of the prose is elsewhere.
fn main_landmark(dom: &Dom) -> Option<usize> {
    let is_main = |node: &Node| &*node.tag == "main" || node.attr("role") == Some("main");
    let (index, main) =
        dom.nodes.iter().enumerate().filter(|(_, node)| is_main(node)).max_by_key(|(_, node)| node.text)?;
    (prose(main) * 2 >= prose(&dom.nodes[0])).then_some(index)
}

fn prose(node: &Node) -> usize {
    node.text - node.link_text
}

fn is_mostly_links(node: &Node) -> bool {
    node.link_text * 2 > node.text
}

fn has_substance(node: &Node) -> bool {
    node.is_or_holds(holds::CODE) || (prose(node) >= PROSE_BYTES && !is_mostly_links(node))
}

/// Short, but a post or a sentence rather than a label or a list of links.
fn is_remark(node: &Node) -> bool {
    &*node.tag == "article" || (prose(node) > LABEL_BYTES && node.link_text * 4 < node.text)
}

/// A reply may be a few words under its author's name. Notices are written in the same way, so the
/// block must also be named for what it is.
fn holds_reply(dom: &Dom, index: usize) -> bool {
    let is_named = |name: &str| ["comment", "repl", "answer"].iter().any(|word| name.contains(word));
    let is_reply = |node: &Node| &*node.tag == "article" || node.classes().chain(node.attr("id")).any(is_named);
    dom.subtree(index).iter().any(|node| prose(node) > 0 && is_reply(node))
}

fn is_title_block(node: &Node) -> bool {
    node.is_or_holds(holds::TOP_HEADING) && !is_mostly_links(node)
}

/// On a page with no landmark, what little of it is bare links and comes before any paragraph.
fn is_menu(dom: &Dom, index: usize) -> bool {
    let node = &dom.nodes[index];
    let is_bare_links = node.link_text * 10 > node.text * 8 && node.text * 10 < dom.nodes[0].text;
    matches!(&*node.tag, "div" | "ul" | "p") && is_bare_links && !node.is_or_holds(holds::TOP_HEADING | holds::CODE)
}

/// A table of contents repeats the headings, and would outrank what they head.
fn is_contents(dom: &Dom, index: usize) -> bool {
    let node = &dom.nodes[index];
    let is_bare_anchors = node.anchor_text * 10 > node.text * 9 && node.text * 4 < dom.nodes[0].text;
    // A list that completes a sentence is part of it.
    let is_introduced = || {
        let before = dom.nodes[..index].iter().rev().take(4).find(|node| node.is_text() && node.text > 0);
        before.is_some_and(|text| text.content.trim_end().ends_with(':') && text.text > LABEL_BYTES / 2)
    };
    is_bare_anchors && !node.is_or_holds(holds::HEADING) && links_in(dom, index) > 2 && !is_introduced()
}

fn links_in(dom: &Dom, index: usize) -> usize {
    dom.subtree(index).iter().filter(|node| &*node.tag == "a").count()
}

fn holds_only_numbers(dom: &Dom, index: usize) -> bool {
    let is_number = |node: &Node| node.content.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace());
    dom.subtree(index).iter().all(is_number)
}

/// In a listing: a button, a pop-up, or a number that is kept out of copies or links to its own line.
fn is_beside_code(dom: &Dom, index: usize) -> bool {
    let node = &dom.nodes[index];
    if &*node.tag == "button" || node.attr("role") == Some("tooltip") || node.classes().any(|it| it.contains("-popup"))
    {
        return true;
    }
    let is_unselectable = || {
        node.style("user-select").or(node.style("-webkit-user-select")) == Some("none")
            || node.attr("data-nosnippet").is_some()
            || node.attr("aria-hidden") == Some("true")
            || node.classes().any(|class| class == "select-none")
    };
    let links_to_itself = || {
        let place = node.attr("href").and_then(|href| href.strip_prefix('#'));
        place.is_some_and(|place| dom.texts(index).all(|number| place.ends_with(number.trim())))
    };
    !node.attrs.is_empty()
        && node.text > 0
        && holds_only_numbers(dom, index)
        && (is_unselectable() || links_to_itself())
}

fn is_gutter(dom: &Dom, index: usize) -> bool {
    let node = &dom.nodes[index];
    let is_named = |class: &str| {
        let is_singular = |word: &&str| class.ends_with(word) || class.contains(&format!("{word}_"));
        // A line may carry the class that makes a style sheet number it.
        GUTTER_CLASSES.contains(&class)
            || (class.contains("ine") && GUTTER_WORDS.iter().any(is_singular) && !roles::is_named_line(node))
    };
    node.classes().any(is_named) && holds_only_numbers(dom, index)
}

fn is_decoration(dom: &Dom, index: usize, page: Option<&Url>) -> bool {
    let node = &dom.nodes[index];
    let parent = &dom.nodes[dom.nodes[index].parent];
    if is_gutter(dom, index) {
        return true;
    }
    if node.text > LABEL_BYTES {
        return &*node.tag == "select";
    }
    if spoken::is_drawn_copy(dom, index) {
        return true;
    }
    let is_named_decoration = node.classes().any(|class| DECORATION_CLASSES.contains(&class))
        || (spoken::is_spoken_only(node) && !spoken::is_part_of_number(dom, index));
    // In a sentence, a cell or a heading, a control's label is part of the text.
    let is_worded = || {
        matches!(&*parent.tag, "p" | "dt")
            || dom.ancestors(index).take(4).any(|at| dom.nodes[at].is_cell() && dom.nodes[at].text <= LABEL_BYTES)
            || &*parent.tag == "td"
            || (&*parent.tag == "li" && parent.text > node.text)
            || (parent.heading_level().is_some() && parent.text == node.text)
    };
    match &*node.tag {
        "select" => !parent.is_cell(),
        "button" => {
            let opens = node.attr("role") == Some("tab") || node.attr("aria-expanded").is_some();
            let asks = || dom.texts(index).any(|text| text.contains('?'));
            let before_panel = || dom.nodes[node.end..].iter().take(2).any(|next| next.is_block() && next.is_hidden());
            !is_worded() && !opens && !asks() && !before_panel() && node.attr("role") != Some("checkbox")
        }
        "a" if node.attr("href").is_some_and(|href| href.starts_with('#')) && is_symbol(dom, index) => {
            !parent.is_cell()
        }
        "a" if is_share_link(node, page) => !is_worded() || is_mostly_links(parent),
        "a" => {
            is_named_decoration
                || (node.classes().any(|class| DECORATION_LINK_CLASSES.contains(&class)) && !is_worded())
        }
        _ => is_named_decoration && !is_worded(),
    }
}

fn is_symbol(dom: &Dom, index: usize) -> bool {
    let is_mark = |c: char| c.is_whitespace() || "#¶§🔗↩↑^\u{200b}\u{fe0e}".contains(c);
    dom.subtree(index).iter().all(|node| node.content.chars().all(is_mark))
}

fn is_furniture(dom: &Dom, index: usize, in_content: bool, panels: &Panels) -> bool {
    let node = &dom.nodes[index];
    if node.is_or_holds(holds::CODE) || is_title_block(node) {
        return false;
    }
    let is_minor = prose(node) * 2 < prose(&dom.nodes[0]);
    match (&*node.tag, node.attr("role").unwrap_or_default()) {
        ("nav", _) | (_, "navigation" | "search" | "menu" | "menubar") => !has_substance(node),
        ("footer", _) | (_, "contentinfo") if !in_content || is_mostly_links(node) => {
            is_minor && prose(node) < 2 * PROSE_BYTES
        }
        ("ul" | "ol", _) if is_contents(dom, index) => true,
        ("table", _) if node.attr("summary").is_some_and(|summary| summary.starts_with("Navigation")) => {
            !has_substance(node)
        }
        ("header", _) | (_, "banner") if !in_content => !has_substance(node) && node.link_text > 0 && !is_remark(node),
        ("dialog", _) | (_, "dialog" | "alertdialog") => is_minor && !has_substance(node),
        ("aside", _) | (_, "complementary") if is_mostly_links(node) => !in_content || links_in(dom, index) > 2,
        ("noscript", _) => prose(&dom.nodes[0]) > prose(node) + PROSE_BYTES && !has_substance(node),
        // Leaving out a cell would move those after it to other columns.
        ("td" | "th" | "tr", _) => false,
        _ if node.is_hidden() && panels.includes(dom, index) => is_mostly_links(node) && !in_content,
        _ if node.is_hidden() => is_mostly_links(node) || !(node.text > LABEL_BYTES || may_be_answer(dom, index)),
        _ => false,
    }
}

/// Short hidden text is mostly a message such as "Copied", unless it is a formula, a figure or a sentence.
fn may_be_answer(dom: &Dom, index: usize) -> bool {
    let states = |text: &str| {
        text.contains(|c: char| c.is_ascii_digit()) || (text.trim_end().ends_with('.') && !text.contains(".."))
    };
    dom.children(index).any(|child| &*dom.nodes[child].tag == "math")
        || (dom.nodes[index].is_block() && dom.texts(index).any(states))
}

/// It hands this page's address to another site.
fn is_share_link(node: &Node, page: Option<&Url>) -> bool {
    let shares = |(target, query): (&str, &str)| {
        page.and_then(Url::host_str)
            .is_some_and(|host| !target.contains(host) && query.contains(host) && query.contains("http"))
    };
    node.attr("href").and_then(|href| href.split_once('?')).is_some_and(shares)
}
