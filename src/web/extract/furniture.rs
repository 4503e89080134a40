//! Decides what is page furniture. A name or a tag is only a hint: prose and code outweigh it,
//! because a kept menu costs little and a dropped answer is lost.

use super::dom::{Dom, Node, holds};

/// This much text outside links is more than a label or a notice.
const PROSE_BYTES: usize = 400;
const LABEL_BYTES: usize = 40;

/// Words in a class or id that suggest navigation.
#[rustfmt::skip]
const NAVIGATION_WORDS: &[&str] = &[
    "nav", "navbar", "navbox", "navigation", "menu", "menubar", "sidebar", "sphinxsidebar",
    "breadcrumb", "breadcrumbs", "toc", "footer", "pagination", "pager", "share", "social", "related", "banner",
    "topbar", "toolbar", "dropdown", "skip", "languages", "catlinks", "advert", "advertisement", "ads", "newsletter",
];
/// Classes of permalinks, line numbers and text meant for screen readers.
#[rustfmt::skip]
const DECORATION_CLASSES: &[&str] = &[
    "headerlink", "hash-link", "mw-editsection", "mw-jump-link", "sr-only", "visually-hidden", "visuallyhidden",
    "screen-reader-text", "doc-anchor", "hideme", "language-name", "v-visible-sr",
];
const DECORATION_LINK_CLASSES: &[&str] = &["tooltip", "src"];
const GUTTER_CLASSES: &[&str] = &["linenos", "lineno", "linenodiv", "gutter", "line-numbers-rows", "lnt", "ln"];
const CONSENT_NAMES: &[&str] = &["cookie-banner", "cookie-consent", "cookie-notice", "consent-banner", "onetrust-"];

/// For each node, whether to leave it out with all that it holds.
pub fn find(dom: &Dom) -> Vec<bool> {
    let main = main_landmark(dom);
    let is_paragraph = |node: &Node| matches!(&*node.tag, "p" | "pre") && prose(node) > 2 * LABEL_BYTES;
    let first_paragraph = dom.nodes.iter().position(is_paragraph).filter(|_| main.is_none()).unwrap_or(0);
    let mut dropped = vec![false; dom.nodes.len()];
    let (mut index, mut code_end, mut content_end) = (1, 0, 0);
    while let Some(node) = dom.nodes.get(index) {
        let leads_to_main = main.is_some_and(|main| (index..node.end).contains(&main));
        let beside_main = main.is_some_and(|main| node.parent < main && main < dom.nodes[node.parent].end);
        dropped[index] = if leads_to_main {
            false
        } else if index < code_end {
            // Highlighters use class names of every kind.
            is_gutter(dom, index) || &*node.tag == "button"
        } else if (beside_main && !has_substance(node) && !is_title_block(node) && !is_remark(node))
            || (node.end <= first_paragraph && is_menu(dom, index))
        {
            true
        } else {
            !node.is_text() && (is_decoration(dom, index) || is_furniture(dom, index, index < content_end))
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
    is_bare_anchors
        && !node.is_or_holds(holds::HEADING)
        && dom.subtree(index).iter().filter(|node| &*node.tag == "a").nth(2).is_some()
}

fn is_gutter(dom: &Dom, index: usize) -> bool {
    let only_numbers =
        |node: &Node| node.content.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace());
    dom.nodes[index].classes().any(|class| GUTTER_CLASSES.contains(&class))
        && dom.subtree(index).iter().all(only_numbers)
}

fn is_decoration(dom: &Dom, index: usize) -> bool {
    let (node, parent) = (&dom.nodes[index], &dom.nodes[dom.nodes[index].parent]);
    if is_gutter(dom, index) {
        return true;
    }
    if node.text > LABEL_BYTES {
        return &*node.tag == "select";
    }
    // In a sentence, a cell or a heading, a control's label is part of the text.
    let is_worded = || {
        matches!(&*parent.tag, "p" | "td" | "dt")
            || (&*parent.tag == "li" && parent.text > node.text)
            || (parent.heading_level().is_some() && parent.text == node.text)
    };
    match &*node.tag {
        "select" => true,
        "button" => !is_worded() && node.attr("role") != Some("tab") && node.attr("aria-expanded").is_none(),
        "a" if node.attr("href").is_some_and(|href| href.starts_with('#')) && is_symbol(dom, index) => true,
        "a" => node.classes().any(|class| {
            DECORATION_CLASSES.contains(&class) || (DECORATION_LINK_CLASSES.contains(&class) && !is_worded())
        }),
        _ => node.classes().any(|class| DECORATION_CLASSES.contains(&class)) && !is_worded(),
    }
}

fn is_symbol(dom: &Dom, index: usize) -> bool {
    let is_mark = |c: char| c.is_whitespace() || "#¶§🔗↩↑^\u{200b}\u{fe0e}".contains(c);
    dom.subtree(index).iter().all(|node| node.content.chars().all(is_mark))
}

fn is_furniture(dom: &Dom, index: usize, in_content: bool) -> bool {
    let node = &dom.nodes[index];
    if node.is_or_holds(holds::CODE) || is_title_block(node) {
        return false;
    }
    let is_minor = prose(node) * 2 < prose(&dom.nodes[0]);
    let names = || node.classes().chain(node.attr("id"));
    let is_section = || node.is_or_holds(holds::HEADING) && !is_mostly_links(node) && in_content;
    match (&*node.tag, node.attr("role").unwrap_or_default()) {
        ("nav", _) | (_, "navigation" | "search" | "menu" | "menubar") => !has_substance(node),
        ("footer", _) | (_, "contentinfo") if !in_content || is_mostly_links(node) => {
            is_minor && prose(node) < 2 * PROSE_BYTES
        }
        ("ul" | "ol", _) if is_contents(dom, index) => true,
        ("div", _) if names().any(|name| matches!(name, "navheader" | "navfooter")) => !has_substance(node),
        ("header", _) | (_, "banner") if !in_content => !has_substance(node) && node.link_text > 0 && !is_remark(node),
        ("dialog", _) | (_, "dialog" | "alertdialog") => is_minor && !has_substance(node),
        ("aside", _) | (_, "complementary") if !in_content && is_mostly_links(node) => true,
        ("noscript", _) => is_minor && !has_substance(node),
        // Closed tabs and accordions are hidden too, and hold content.
        _ if is_hidden(node) => node.text <= LABEL_BYTES && !holds_math(dom, index) || is_mostly_links(node),
        _ if !node.is_block() || node.heading_level().is_some() => false,
        _ if names().any(|name| CONSENT_NAMES.iter().any(|consent| name.contains(consent))) => {
            is_minor && !is_section()
        }
        ("div" | "ul" | "ol" | "table" | "aside" | "form", _) if names().any(suggests_navigation) => {
            let is_footer = || !in_content && prose(node) < PROSE_BYTES && names().any(|name| name == "footer");
            is_minor && (is_mostly_links(node) || (is_footer() && !node.is_or_holds(holds::HEADING)))
        }
        _ => false,
    }
}

fn is_hidden(node: &Node) -> bool {
    let by_style = node.attr("style").is_some_and(|style| style.replace(' ', "").contains("display:none"));
    (by_style || node.attr("hidden").is_some()) && node.attr("role") != Some("tabpanel")
}

fn holds_math(dom: &Dom, index: usize) -> bool {
    dom.children(index).any(|child| &*dom.nodes[child].tag == "math")
}

fn suggests_navigation(name: &str) -> bool {
    name.split(['-', '_']).any(|word| NAVIGATION_WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)))
}
