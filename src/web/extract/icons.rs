//! The words for what a page shows without text: images, icons and form controls.

use super::dom::Dom;
use super::node::Node;
use super::roles;

/// An `alt` of fewer words names a picture and says nothing.
const DESCRIPTION_WORDS: usize = 6;
const ICON_PREFIXES: [&str; 7] = ["fa-", "bi-", "icon-", "lucide-", "octicon-", "mdi-", "glyphicon-"];

/// `[x]` or `[ ]`, in a list or a table. Elsewhere a checkbox is a setting, or opens a menu.
pub fn tick(dom: &Dom, index: usize) -> Option<&'static str> {
    let node = &dom.nodes[index];
    let is_ticked = match node.attr("role") {
        Some("checkbox") if node.attr("aria-checked").is_some() => node.attr("aria-checked") == Some("true"),
        _ if &*node.tag == "input" && matches!(node.attr("type"), Some("checkbox" | "radio")) => {
            node.attr("checked").is_some()
        }
        _ => return None,
    };
    let is_item = |at: usize| &*dom.nodes[at].tag == "li" || dom.nodes[at].is_cell();
    dom.ancestors(index).take(4).any(is_item).then_some(if is_ticked { "[x]" } else { "[ ]" })
}

/// What a screen reader would say of an element in a cell. Beside text, only pictures and fields count.
pub fn value(node: &Node, is_alone: bool) -> Option<&str> {
    if !is_alone && !matches!(&*node.tag, "img" | "svg" | "input") {
        return None;
    }
    let entered = node.attr("value").filter(|_| node.attr("type") != Some("hidden"));
    let names = [node.attr("alt"), entered, node.attr("aria-label"), Some(&*node.content), node.attr("title")];
    names.into_iter().flatten().find(|name| !name.trim().is_empty()).or_else(|| icon_name(node).filter(|_| is_alone))
}

/// Forums and wikis draw a tick or a warning sign as an image, and name it by its character.
pub fn emoji(node: &Node) -> Option<&str> {
    let alt = node.attr("alt").filter(|alt| !alt.is_empty())?;
    let is_symbol = alt.chars().all(|c| !c.is_ascii() && !c.is_alphanumeric());
    (is_symbol || node.classes().any(|class| class == "emoji")).then_some(alt)
}

/// The name of an unlabelled tick or cross.
fn icon_name(node: &Node) -> Option<&str> {
    let classes = node.classes().filter_map(|class| ICON_PREFIXES.iter().find_map(|prefix| class.strip_prefix(prefix)));
    classes.chain(node.attr("data-icon")).find(|name| roles::is_value_icon(name))
}

/// Of an image in the text, if it is as long as a sentence. A linked image is a thumbnail or a banner.
pub fn description(dom: &Dom, index: usize) -> Option<&str> {
    let alt = dom.nodes[index].attr("alt").filter(|_| dom.nodes[index].attr("aria-hidden") != Some("true"))?;
    let around = || dom.ancestors(index).take(4).map(|at| &*dom.nodes[at].tag);
    let is_figure = around().all(|tag| tag != "a") && around().take(2).any(|tag| matches!(tag, "p" | "figure"));
    let describes = alt.split_whitespace().nth(DESCRIPTION_WORDS - 1).is_some() && !alt.starts_with("{\\");
    (is_figure && describes).then_some(alt)
}
