//! Turns a response body into text: HTML into Markdown, other text as it is.

mod charset;
mod code;
mod convert;
mod dom;
mod furniture;
mod links;
mod table;
mod writer;

use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use self::dom::Dom;
use crate::text::cut::one_line;
use crate::{Cancel, Error, Result};

pub const MAX_PAGE_BYTES: usize = 10_000_000;
const MAX_TITLE_CHARS: usize = 200;
/// A page with less text than this may be a shell that scripts fill in.
const SHELL_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub struct Extracted {
    pub title: String,
    pub text: String,
    /// Not Markdown, so a leading `#` is no heading.
    pub is_plain: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Origin<'a> {
    pub url: Option<&'a str>,
    pub content_type: Option<&'a str>,
}

impl Origin<'_> {
    fn media_type(&self) -> String {
        self.content_type.and_then(|value| value.split(';').next()).unwrap_or_default().trim().to_ascii_lowercase()
    }
}

pub fn extract(bytes: &[u8], origin: Origin, cancel: &Cancel) -> Result<Extracted> {
    check_size(bytes.len())?;
    let media_type = origin.media_type();
    if let Some(kind) = binary_kind(bytes, &media_type) {
        return Err(Error::invalid(format!("This is {kind}, from which pi-stow extracts no text.")));
    }
    let is_markup = is_html(&String::from_utf8_lossy(&bytes[..bytes.len().min(1_024)]), &media_type);
    let text = charset::decode(bytes, origin.content_type, is_markup || media_type.ends_with("xml"));
    if looks_binary(&text) {
        let declared = if media_type.is_empty() { "no content type" } else { &media_type };
        return Err(Error::invalid(format!("This is binary data ({}), not text.", one_line(declared, 80))));
    }
    convert_text(&text, origin, cancel)
}

/// [`extract`] for text that is already decoded.
pub fn extract_text(text: &str, origin: Origin, cancel: &Cancel) -> Result<Extracted> {
    check_size(text.len())?;
    convert_text(text, origin, cancel)
}

fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_PAGE_BYTES { Err(Error::invalid("The page is over the limit of 10 MB.")) } else { Ok(()) }
}

fn convert_text(text: &str, origin: Origin, cancel: &Cancel) -> Result<Extracted> {
    if text.trim().is_empty() {
        return Err(Error::invalid("The page is empty."));
    }
    let (media_type, url) = (origin.media_type(), origin.url.and_then(|url| Url::parse(url).ok()));
    if is_html(text, &media_type) {
        return from_html(text, url, cancel);
    }
    let is_markdown = media_type.ends_with("markdown") || url.is_some_and(|url| is_markdown_name(url.path()));
    Ok(Extracted { title: String::new(), text: text.to_owned(), is_plain: !is_markdown })
}

pub fn is_markdown_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    [".md", ".mdx", ".markdown", "llms.txt", "llms-full.txt"].iter().any(|ending| name.ends_with(ending))
}

fn is_html(start: &str, media_type: &str) -> bool {
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\A\x{feff}?\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|[a-z][a-z0-9]*[\s>])").expect("valid")
    });
    media_type.contains("html") || (matches!(media_type, "" | "application/octet-stream") && OPENING.is_match(start))
}

fn binary_kind(bytes: &[u8], media_type: &str) -> Option<&'static str> {
    const IMAGE_SIGNATURES: [&[u8]; 4] = [b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"];
    if bytes.starts_with(b"%PDF-") || media_type == "application/pdf" {
        Some("a PDF")
    } else if media_type.starts_with("image/") || IMAGE_SIGNATURES.iter().any(|start| bytes.starts_with(start)) {
        Some("an image")
    } else {
        None
    }
}

/// A stray NUL does not make a page binary.
fn looks_binary(text: &str) -> bool {
    let start = &text.as_bytes()[..text.len().min(4_096)];
    let controls = start.iter().filter(|&&byte| byte < 9 || (14..27).contains(&byte)).count();
    controls > 1 && controls * 50 > start.len()
}

fn from_html(html: &str, url: Option<Url>, cancel: &Cancel) -> Result<Extracted> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)(enable|requires?|needs?|without|turn on) (javascript|js)\b|javascript (is|must)|\A\W*loading\W*\z",
        )
        .expect("valid")
    });
    let dom = Dom::parse(html, cancel)?;
    let mut text = convert::to_markdown(&dom, &furniture::find(&dom), url.as_ref());
    if text.len() < SHELL_BYTES {
        if dom.has_scripts && (text.is_empty() || PLACEHOLDER.is_match(&text)) && dom.nodes[0].text < 10 * SHELL_BYTES {
            return Err(Error::invalid(
                "The page has no text of its own: it needs JavaScript, which pi-stow does not run.",
            ));
        }
        // What looked like furniture is all there is, as on an index page.
        if text.is_empty() || dom.nodes[0].text > 10 * SHELL_BYTES {
            text = convert::to_markdown(&dom, &vec![false; dom.nodes.len()], url.as_ref());
        }
    }
    if text.is_empty() {
        return Err(Error::invalid("The page has no text."));
    }
    Ok(Extracted { title: one_line(&dom.title, MAX_TITLE_CHARS), text, is_plain: false })
}

#[cfg(test)]
mod tests;
