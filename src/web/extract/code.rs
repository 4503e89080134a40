//! The text and the language of code.

use super::dom::{Dom, Node};

const LANGUAGE_PREFIXES: &[&str] = &["language-", "lang-", "highlight-source-", "highlight-", "sp-", "src-"];
/// For highlighters that use the bare name as a class, and prefixes that are also used otherwise.
#[rustfmt::skip]
const COMMON_LANGUAGES: &[&str] = &[
    "bash", "c", "cpp", "csharp", "css", "go", "haskell", "html", "java", "javascript", "js", "json", "jsx", "kotlin",
    "php", "python", "r", "ruby", "rust", "sh", "shell", "sql", "swift", "toml", "ts", "tsx", "typescript", "xml", "yaml",
];

/// The text as a browser lays it out: highlighters put each line in a block, or end it with `<br>`.
pub fn text(dom: &Dom, dropped: &[bool], root: usize) -> String {
    let (mut code, mut index) = (String::new(), root + 1);
    let (mut line_ends, mut owes_break) = (Vec::new(), false);
    while index < dom.nodes[root].end {
        let node = &dom.nodes[index];
        while line_ends.pop_if(|end| *end <= index).is_some() {
            owes_break = true;
        }
        if dropped[index] {
            index = node.end;
            continue;
        }
        let is_listing = &*node.tag == "code" && node.parent == root && node.attr("class").is_some();
        if node.is_block() || is_listing && language_of(node).is_some() {
            line_ends.push(node.end);
            owes_break = true;
        }
        let content = if &*node.tag == "br" { "\n" } else { &node.content };
        if !content.is_empty() {
            if owes_break && !code.is_empty() && !code.ends_with('\n') && !content.starts_with('\n') {
                code.push('\n');
            }
            owes_break = false;
            code.push_str(content);
        }
        index += 1;
    }
    if code.contains('\u{a0}') { code.replace('\u{a0}', " ") } else { code }
}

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
