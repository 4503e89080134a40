//! What an element acts as. ARIA roles and styles make tables, listings and superscripts of any tag.

use html5ever::{LocalName, local_name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::node::{Node, declared, declared_words};

/// A style that shows the line breaks of the source.
#[derive(Clone, Copy, PartialEq)]
pub enum WhiteSpace {
    /// As in `<pre>`.
    Fixed,
    /// Lines are kept and also wrap, as in a post.
    Wrapped,
}

impl WhiteSpace {
    fn named(value: &str) -> Option<Self> {
        match value {
            "pre" => Some(Self::Fixed),
            "pre-wrap" | "pre-line" | "break-spaces" => Some(Self::Wrapped),
            _ => None,
        }
    }
}

/// What the page's own style sheets say of each class.
#[derive(Default)]
pub struct Styles {
    white_space: FxHashMap<String, WhiteSpace>,
    /// Selectors that strike text out, such as `.old` or `p.old`.
    struck: FxHashSet<String>,
}

impl Styles {
    /// Takes only selectors of one class, such as `.listing` or `div.listing`.
    pub fn read(&mut self, sheet: &str) {
        if !sheet.contains("white-space") && !sheet.contains("line-through") {
            return;
        }
        for (selectors, declarations) in sheet.split('}').filter_map(|rule| rule.rsplit_once('{')) {
            let simple = selectors.split(',').filter_map(|selector| selector.trim().split_once('.'));
            let classes = simple.filter(|(tag, _)| tag.bytes().all(|byte| byte.is_ascii_alphabetic()));
            if let Some(value) = declared(declarations, "white-space").and_then(WhiteSpace::named) {
                self.white_space.extend(classes.clone().map(|(_, class)| (class.to_owned(), value)));
            }
            if strikes_out(declarations) {
                self.struck.extend(classes.map(|(tag, class)| format!("{tag}.{class}")));
            }
        }
    }

    /// Whether a line is drawn through the element's text.
    pub fn is_struck(&self, node: &Node) -> bool {
        let is_styled = |class: &str| {
            !self.struck.is_empty() && ["", &node.tag].iter().any(|tag| self.struck.contains(&format!("{tag}.{class}")))
        };
        matches!(&*node.tag, "del" | "s" | "strike")
            || node.attr("role") == Some("deletion")
            || node.attr("style").is_some_and(strikes_out)
            || node.classes().any(|class| class == "line-through" || is_styled(class))
    }

    pub fn white_space(&self, node: &Node) -> Option<WhiteSpace> {
        if let Some(own) = node.style("white-space") {
            return WhiteSpace::named(own);
        }
        // Utility classes spell out their rule.
        let of_class = |class: &str| class.strip_prefix("whitespace-").and_then(WhiteSpace::named);
        node.classes().find_map(|class| of_class(class).or_else(|| self.white_space.get(class).copied()))
    }
}

fn strikes_out(declarations: &str) -> bool {
    let properties = ["text-decoration", "text-decoration-line"];
    properties.iter().any(|property| declared_words(declarations, property).any(|word| word == "line-through"))
}

/// Whether it is a box beside the text, whose heading ends with it.
pub fn is_note(node: &Node) -> bool {
    const CLASSES: &[&str] = &["note", "tip", "warning", "caution", "important", "admonition", "alert", "example"];
    node.classes().any(|class| CLASSES.contains(&class))
}

/// The tag that says what a role or a style makes of a neutral element.
pub fn acting_tag(node: &Node) -> Option<LocalName> {
    if node.attrs.is_empty() || matches!(&*node.tag, "a" | "pre" | "code" | "table" | "tr" | "td" | "th") {
        return None;
    }
    Some(match node.attr("role").or_else(|| node.style("vertical-align").filter(|_| &*node.tag == "span"))? {
        "table" | "grid" | "treegrid" => local_name!("table"),
        "row" => local_name!("tr"),
        "cell" | "gridcell" => local_name!("td"),
        "columnheader" | "rowheader" => local_name!("th"),
        "super" | "superscript" => local_name!("sup"),
        "sub" | "subscript" => local_name!("sub"),
        _ => return None,
    })
}

/// Highlighters call a line `line`, `code-line`, `cm-line` or `codeLine_x1y2`.
pub fn is_named_line(node: &Node) -> bool {
    let ends_in_line = |name: &str| name == "line" || ["-line", "_line", "Line"].iter().any(|end| name.ends_with(end));
    let without_hash = |class: &str| class.rsplit_once('_').is_some_and(|(name, _)| ends_in_line(name));
    node.classes().any(|class| ends_in_line(class) || without_hash(class)) || node.attr("data-line").is_some()
}

/// Whether the class names are those of a highlighter, an editor or Doxygen.
pub fn is_named_code(node: &Node) -> bool {
    const SIGNS: [&str; 7] = ["code", "Code", "fragment", "highlight", "syntax", "cm-", "view-line"];
    node.attr("class").is_some_and(|classes| SIGNS.iter().any(|sign| classes.contains(sign)))
}

/// Icons are also named for their size and weight, so only a tick or a cross counts as a value.
pub fn is_value_icon(name: &str) -> bool {
    const VALUES: [&str; 11] = ["check", "tick", "yes", "no", "x", "xmark", "times", "cross", "close", "minus", "ban"];
    name.split('-').any(|word| VALUES.contains(&word))
}
