//! A formula on one line: its TeX source if the page has it, or else its MathML in the same notation.

use super::dom::Dom;

/// The formula under `root`, without its `$` marks.
pub fn text(dom: &Dom, root: usize) -> String {
    let is_tex = |at: &usize| {
        let node = &dom.nodes[*at];
        &*node.tag == "annotation" && node.attr("encoding").is_none_or(|name| name.to_lowercase().contains("tex"))
    };
    let annotation = || (root..dom.nodes[root].end).find(is_tex).map(|at| dom.texts(at).collect::<String>());
    let source = dom.nodes[root].attr("alttext").map(str::to_owned).or_else(annotation);
    match source.filter(|tex| !tex.trim().is_empty()) {
        Some(tex) => {
            tex.strip_prefix("{\\displaystyle ").and_then(|rest| rest.strip_suffix('}')).unwrap_or(&tex).into()
        }
        None => linear(dom, root),
    }
}

fn linear(dom: &Dom, root: usize) -> String {
    let mut out = String::new();
    let mut index = root + 1;
    let mut open = Vec::<(usize, &str)>::new();
    loop {
        while let Some((_, closing)) = open.pop_if(|(end, _)| *end <= index) {
            out += closing;
        }
        let Some(node) = dom.nodes.get(index).filter(|_| index < dom.nodes[root].end) else { return out };
        if matches!(&*node.tag, "annotation" | "annotation-xml" | "mphantom") {
            index = node.end;
            continue;
        }
        if node.is_text() {
            let token = node.content.trim();
            if out.ends_with(|c: char| c.is_ascii_digit()) && token.starts_with(|c: char| c.is_ascii_digit()) {
                out.push(' ');
            }
            out += token;
        } else {
            for (opening, closing) in [as_argument(dom, index), as_whole(dom, index)] {
                out += opening;
                open.push((node.end, closing));
            }
        }
        index += 1;
    }
}

/// The marks that an element's place in its parent calls for.
fn as_argument(dom: &Dom, index: usize) -> (&'static str, &'static str) {
    let node = &dom.nodes[index];
    let place = dom.parts(node.parent).take(3).position(|part| part == index).unwrap_or(3);
    let is_token = matches!(&*node.tag, "mi" | "mn" | "mo" | "mtext");
    match (&*dom.nodes[node.parent].tag, place) {
        ("msup" | "msub" | "msubsup", 0) if !is_token => ("{", "}"),
        ("msup" | "mover", 1) | ("msubsup" | "munderover", 2) => ("^{", "}"),
        ("msub" | "munder" | "msubsup" | "munderover", 1) => ("_{", "}"),
        ("mfrac", 0) => ("\\frac{", "}"),
        ("mfrac", 1) => ("{", "}"),
        ("mroot", 0) => ("(", ")"),
        ("mroot", 1) => ("^{1/(", ")}"),
        ("mmultiscripts", 1..) => ("{", "}"),
        ("mtable", 1..) => ("; ", ""),
        ("mtr" | "mfenced", 1..) => (", ", ""),
        _ => ("", ""),
    }
}

fn as_whole(dom: &Dom, index: usize) -> (&str, &str) {
    let node = &dom.nodes[index];
    match &*node.tag {
        "msqrt" => ("\\sqrt{", "}"),
        "mtable" => ("[", "]"),
        "mfenced" => (node.attr("open").unwrap_or("("), node.attr("close").unwrap_or(")")),
        "mtext" | "mspace" => (" ", " "),
        _ => ("", ""),
    }
}
