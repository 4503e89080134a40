//! The text and the language of code.

use super::dom::Dom;
use super::node::Node;
use super::{math, roles};
use crate::web::markdown::STRIKE;

const LANGUAGE_PREFIXES: &[&str] = &["language-", "lang-", "highlight-source-", "highlight-", "sp-", "src-"];
/// For highlighters that use the bare name as a class, and prefixes that are also used otherwise.
#[rustfmt::skip]
const COMMON_LANGUAGES: &[&str] = &[
    "bash", "c", "cpp", "csharp", "css", "go", "haskell", "html", "java", "javascript", "js", "json", "jsx", "kotlin",
    "php", "python", "r", "ruby", "rust", "sh", "shell", "sql", "swift", "toml", "ts", "tsx", "typescript", "xml", "yaml",
];

/// The text as a browser lays it out: highlighters put each line in an element, or end it with `<br>`.
pub fn text(dom: &Dom, dropped: &[bool], root: usize) -> String {
    let mut code = String::new();
    let mut index = root + 1;
    let mut line_ends = Vec::new();
    let mut script_ends = Vec::new();
    let mut owes_break = false;
    let mut change = None;
    // Code within a line that is struck out whole has its marks outside the backticks.
    let is_struck_outside = dom.nodes[root].is_struck_run();
    let alike_lines = holder_of_alike_lines(dom, root);
    while index < dom.nodes[root].end {
        let node = &dom.nodes[index];
        while let Some((_, is_empty_line)) = line_ends.pop_if(|(end, _)| *end <= index) {
            owes_break |= is_empty_line || !code.ends_with('\n');
        }
        let follows_script = script_ends.pop_if(|end| *end <= index).is_some();
        if dropped[index] {
            index = node.end;
            continue;
        }
        let is_line = roles::is_named_line(node) || (!node.is_text() && alike_lines == Some(node.parent));
        if is_line || is_block(node, root) {
            let is_empty_line = is_line && dom.subtree(index).iter().all(|node| content_of(node).is_empty());
            if !code.is_empty() && (owes_break || !code.ends_with('\n')) && node.text + usize::from(is_line) > 0 {
                code.push('\n');
                owes_break = false;
            }
            line_ends.push((node.end, is_empty_line));
            if is_line {
                change = change_of(node).filter(|_| node.text > 0);
            }
        }
        let content = content_of(node);
        if !content.is_empty() {
            if std::mem::take(&mut owes_break) && !code.is_empty() && !content.starts_with('\n') {
                code.push('\n');
            }
            code.extend(change.take().filter(|&sign| !content.starts_with(sign)));
            if follows_script && content.starts_with(|c: char| c.is_ascii_digit()) {
                code.push(' ');
            }
            if node.is_struck && !is_struck_outside {
                push_struck(&mut code, content);
            } else {
                code.push_str(content);
            }
        }
        match &*node.tag {
            "sup" | "sub" if node.text > 0 => {
                code.push(if &*node.tag == "sup" { '^' } else { '_' });
                script_ends.push(node.end);
            }
            "rt" if node.text > 0 => {
                code += &format!("({})", dom.texts(index).collect::<String>());
                index = node.end - 1;
            }
            "math" => {
                code += &math::text(dom, index);
                index = node.end - 1;
            }
            _ => {}
        }
        index += 1;
    }
    if code.contains('\u{a0}') { code.replace('\u{a0}', " ") } else { code }
}

/// Marks each line apart, since a brief may show only some of them.
fn push_struck(code: &mut String, content: &str) {
    for line in content.split_inclusive('\n') {
        let words = line.trim();
        let (indent, rest) = line.split_at(line.len() - line.trim_start().len());
        code.push_str(indent);
        if !words.is_empty() {
            // A highlighter gives each token a node of its own.
            let end = code.trim_end_matches(' ').len();
            if code[..end].ends_with(STRIKE) {
                code.drain(end - STRIKE.len()..end);
            } else {
                code.push_str(STRIKE);
            }
            code.extend([words, STRIKE, &rest[words.len()..]]);
        }
    }
}

/// The sign that a style sheet draws before a line of a diff.
fn change_of(line: &Node) -> Option<char> {
    line.classes().find_map(|class| match class.strip_prefix("diff-").unwrap_or(class) {
        "add" | "added" | "ins" | "inserted" => Some('+'),
        "remove" | "removed" | "del" | "deleted" => Some('-'),
        _ => None,
    })
}

fn content_of(node: &Node) -> &str {
    match &*node.tag {
        "br" => "\n",
        "" => &node.content,
        _ => "",
    }
}

fn is_block(node: &Node, root: usize) -> bool {
    let is_display = |value: &str| matches!(value, "block" | "flex" | "grid" | "table-row" | "list-item");
    let is_listing = &*node.tag == "code" && node.parent == root && language_of(node).is_some();
    node.is_block() || is_listing || node.style("display").is_some_and(is_display) || node.classes().any(is_display)
}

/// Where a listing has no line break and consists of like elements that hold several tokens, those are its lines.
fn holder_of_alike_lines(dom: &Dom, root: usize) -> Option<usize> {
    let first = dom.parts(root).next().filter(|_| &*dom.nodes[root].tag == "pre")?;
    let holder = if dom.parts(root).nth(1).is_none() { first } else { root };
    let lines = || dom.children(holder).map(|line| &dom.nodes[line]);
    let model = lines().next().filter(|line| !line.is_text())?;
    let are_alike = lines().all(|line| line.tag == model.tag && line.attr("class") == model.attr("class"));
    let holds_tokens = || dom.children(holder).any(|line| dom.children(line).any(|at| !dom.nodes[at].is_text()));
    let is_unbroken = || dom.subtree(root).iter().all(|node| !content_of(node).contains('\n'));
    let is_statement =
        |line: usize| dom.texts(line).any(|text| text.trim().contains([' ', '(', '=']) && text.len() > 2);
    let is_marked = || {
        &*model.tag == "code"
            || holds_tokens()
            || (model.attr("class").is_some() && dom.children(holder).any(is_statement))
    };
    (are_alike && is_marked() && is_unbroken()).then_some(holder)
}

/// The language that the listing, or an element close around it, names.
pub fn language(dom: &Dom, pre: usize) -> Option<&str> {
    let inner = dom.children(pre).filter(|&child| &*dom.nodes[child].tag == "code").take(1);
    inner.chain([pre]).chain(dom.ancestors(pre).take(3)).find_map(|index| language_of(&dom.nodes[index]))
}

fn language_of(node: &Node) -> Option<&str> {
    let is_code = matches!(&*node.tag, "pre" | "code");
    let prefixed = node.classes().find_map(|class| {
        let (prefix, name) =
            LANGUAGE_PREFIXES.iter().find_map(|&prefix| Some((prefix, class.strip_prefix(prefix)?)))?;
        (prefix != "sp-" || COMMON_LANGUAGES.contains(&name)).then_some(name)
    });
    let bare = || node.classes().find(|class| is_code && COMMON_LANGUAGES.contains(class));
    let name = node.attr("data-language").or(node.attr("data-lang")).or(prefixed).or_else(bare)?;
    let is_name = name.len() <= 20 && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+#-_".contains(&byte));
    (is_name && !matches!(name, "" | "default" | "none" | "auto" | "plaintext")).then_some(name)
}
