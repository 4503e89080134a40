//! What a body is. Servers label JSON and source code `text/html` by default, so the text has the last word.

use std::sync::LazyLock;

use regex::Regex;

use super::parse::Syntax;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("valid")
}

static OPENING_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)\A<(!doctype|!--|[a-z][a-z0-9:-]*[\s/>])"));
static DOCUMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)<(!doctype html|(html|head|body)[\s>])"));
static COMMON_TAG: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)</?(a|b|i|p|br|hr|em|strong|span|div|pre|code|h[1-6]|[uod]l|li|d[td]|table|t[rdh]|img|sup|blockquote)(\s+[a-z-]+=|\s*/?>)",
    )
});

/// `None` for text that must pass through as it is.
pub fn markup(text: &str, media_type: &str) -> Option<Syntax> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let is_declared = media_type.contains("html");
    if text.starts_with("<?xml") || media_type.ends_with("xml") {
        let first_element = text.split('<').skip(1).find(|tag| tag.starts_with(char::is_alphabetic));
        let is_page = first_element.is_some_and(|tag| tag.starts_with("html")) && !media_type.starts_with("text/plain");
        return (is_page || media_type.contains("xhtml")).then_some(Syntax::Xhtml);
    }
    let is_html = if is_declared || matches!(media_type, "" | "application/octet-stream") {
        (OPENING_TAG.is_match(text) || (is_declared && is_html_after_text(text))) && !is_source(text)
    } else {
        false
    };
    is_html.then_some(Syntax::Html)
}

/// A Vue or Svelte component, or Markdown that opens with a tag.
fn is_source(text: &str) -> bool {
    static COMPONENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\A<(template>|script (setup|lang=))"));
    static MARKDOWN: LazyLock<Regex> = LazyLock::new(|| pattern(r"\n\r?\n(##+ [A-Z]|```[a-z]*\r?\n)"));
    !DOCUMENT.is_match(text) && (COMPONENT.is_match(text) || (MARKDOWN.is_match(text) && !text.contains("<pre")))
}

/// A page after a server's warning, or a sentence with tags in it, but not code that quotes markup.
fn is_html_after_text(text: &str) -> bool {
    let is_code = |lead: &str| lead.trim_end().contains(['\n', '{', '[', '=', ';', '#', '`', '<', '(', '"']);
    let is_page = text.ends_with('>') && !text.starts_with("<?php") && DOCUMENT.is_match(text);
    is_page || COMMON_TAG.find(text).is_some_and(|tag| !is_code(&text[..tag.start()]))
}

/// Whether a file's name or a URL's path says that it is Markdown.
pub fn is_markdown_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    [".md", ".mdx", ".markdown", "llms.txt", "llms-full.txt"].iter().any(|ending| name.ends_with(ending))
}

/// Names a PDF or an image.
pub fn binary_kind(text: &str, media_type: &str) -> Option<&'static str> {
    // As they decode: a PNG, a JPEG and two kinds of GIF.
    const IMAGE_SIGNATURES: [&str; 4] = ["\u{fffd}PNG", "\u{fffd}\u{fffd}\u{fffd}\u{fffd}\0", "GIF87a", "GIF89a"];
    if text.starts_with("%PDF-") || media_type == "application/pdf" {
        Some("a PDF")
    } else if media_type.starts_with("image/") || IMAGE_SIGNATURES.iter().any(|start| text.starts_with(start)) {
        Some("an image")
    } else {
        None
    }
}

/// A stray NUL does not make a page binary.
pub fn looks_binary(text: &str) -> bool {
    let start = &text.as_bytes()[..text.len().min(4_096)];
    let controls = start.iter().filter(|&&byte| byte < 9 || (14..27).contains(&byte)).count();
    controls > 1 && controls * 50 > start.len()
}
