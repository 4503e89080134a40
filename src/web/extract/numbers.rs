//! Keeps apart the digits that markup keeps apart.

use super::dom::Dom;
use super::spoken;
use super::writer::Edge;

/// What an element's start and end are. Emphasis, or a bare `<span>` in running text, may cover part of a number.
pub fn edges(dom: &Dom, index: usize, in_signature: bool) -> (Edge, Edge) {
    let node = &dom.nodes[index];
    let own = match &*node.tag {
        "wbr" => Edge::None,
        "b" | "strong" | "i" | "em" | "u" | "mark" | "font" if node.text > 0 => Edge::None,
        "span" if node.attrs.is_empty() => Edge::None,
        _ => Edge::Markup,
    };
    let meets_element =
        dom.nodes.get(node.end).is_some_and(|next| !next.is_text() && !matches!(&*next.tag, "wbr" | "sub" | "sup"));
    let between = if in_signature { Edge::Markup } else { Edge::Seam };
    (own, if meets_element && node.text > 0 { between } else { own })
}

/// For `<sup>` and `<sub>`: `2^8`, `2^(n-1)`, `1010_2`, and a footnote as `500[3]`.
pub fn script_marks(dom: &Dom, index: usize, before: Option<char>) -> Option<(&'static str, &'static str)> {
    let node = &dom.nodes[index];
    let parent = &dom.nodes[dom.nodes[index].parent];
    let text: String = dom.texts(index).take(8).collect();
    let text = text.trim();
    let is_raised = &*node.tag == "sup";
    let is_footnote = node.anchor_text > 0 || (&*parent.tag == "a" && parent.anchor_text == node.text);
    // Readers and searches write CO2 and 1st.
    let is_part_of_word = before.is_some_and(|before| match is_raised {
        true => before.is_numeric() && matches!(text, "st" | "nd" | "rd" | "th"),
        false => before.is_alphabetic() && text.bytes().all(|byte| byte.is_ascii_digit()),
    });
    let is_slash = |at: usize| dom.nodes.get(at).is_some_and(|text| matches!(&*text.content, "/" | "\u{2044}"));
    let is_tagged = |at: usize, tag: &str| dom.nodes.get(at).is_some_and(|node| &*node.tag == tag);
    let is_fraction = match is_raised {
        true => is_slash(node.end) && is_tagged(node.end + 1, "sub"),
        false => index > 3 && is_slash(index - 1) && is_tagged(index - 3, "sup"),
    };
    let runs_on = dom.nodes.get(node.end).is_some_and(|next| {
        next.is_text() && next.parent == node.parent && next.content.starts_with(|c: char| c.is_ascii_alphabetic())
    });
    Some(match (is_raised, text.chars().all(char::is_alphanumeric) && !runs_on) {
        _ if is_part_of_word || is_fraction || text.starts_with('[') || !text.contains(char::is_alphanumeric) => {
            return None;
        }
        _ if !is_footnote && spoken::explains_script(dom, index) => return None,
        (true, _) if is_footnote => ("[", "]"),
        (true, true) => ("^", ""),
        (true, false) => ("^(", ")"),
        (false, true) => ("_", ""),
        (false, false) => ("_(", ")"),
    })
}

/// A number that links within the page, and that only a style sheet raises.
pub fn is_bare_footnote(dom: &Dom, link: usize) -> bool {
    let node = &dom.nodes[link];
    let is_bare = node.end == link + 2 && &*dom.nodes[node.parent].tag != "sup";
    node.anchor_text > 0 && is_bare && dom.texts(link).all(|text| text.bytes().all(|byte| byte.is_ascii_digit()))
}
