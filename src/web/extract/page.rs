//! From a body to its text, or to the cause that it has none.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use url::{Position, Url};

use super::dom::Dom;
use super::panels::Panels;
use super::parse::Syntax;
use super::{content, convert, embedded, furniture, kind, target};
use crate::text::cut::one_line;
use crate::web::fragment::{Linked, find_in_markdown};
use crate::{Cancel, Error, Result};

/// The most that is downloaded or parsed for one page.
pub const MAX_PAGE_BYTES: usize = 10_000_000;
const MAX_TITLE_CHARS: usize = 200;
/// A page with less text may be a shell that scripts fill in.
const SHELL_BYTES: usize = 200;
/// A page with less text may be a notice, such as that it has moved.
const NOTICE_BYTES: usize = 1_000;
/// A later refresh ends an idle login, and is no redirect.
const NOTICE_SECONDS: f32 = 60.0;

/// A page as it is stored.
#[derive(Clone, Debug, PartialEq)]
pub struct Extracted {
    pub title: String,
    pub text: String,
    /// Not Markdown, so a leading `#` is no heading.
    pub is_plain: bool,
    /// Where the fragment of the page's URL points.
    pub linked: Option<Linked>,
}

/// What the response said of a body.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin<'a> {
    pub url: Option<&'a str>,
    pub content_type: Option<&'a str>,
}

impl Origin<'_> {
    fn media_type(&self) -> String {
        self.content_type.and_then(|value| value.split(';').next()).unwrap_or_default().trim().to_ascii_lowercase()
    }

    fn url(&self) -> Option<Url> {
        Url::parse(self.url?).ok()
    }
}

/// The text of a body, or an error that says why it has none.
pub fn extract(body: &str, origin: Origin, cancel: &Cancel) -> Result<Extracted> {
    if body.len() > MAX_PAGE_BYTES {
        return Err(Error::invalid("The page is over the limit of 10 MB."));
    }
    let media_type = origin.media_type();
    if let Some(kind) = kind::binary_kind(body, &media_type) {
        return Err(Error::invalid(format!("This is {kind}, from which pi-stow extracts no text.")));
    }
    if kind::looks_binary(body) {
        let declared = if media_type.is_empty() { "no content type" } else { &media_type };
        return Err(Error::invalid(format!("This is binary data ({}), not text.", one_line(declared, 80))));
    }
    if body.trim().is_empty() {
        return Err(Error::invalid("The page is empty."));
    }
    let url = origin.url();
    let fragment = url.as_ref().and_then(Url::fragment);
    if let Some(syntax) = kind::markup(body, &media_type) {
        let dom = Dom::parse(body, syntax, cancel)?;
        let Converted { text, target } = markdown_of(&dom, url.as_ref(), cancel)?;
        // Some sites leave it to a script to give their headings ids.
        let find =
            |fragment| Linked::found_by(&text, fragment, || target.or_else(|| find_in_markdown(&text, fragment)));
        let linked = fragment.and_then(find);
        return Ok(Extracted { title: one_line(&dom.title, MAX_TITLE_CHARS), text, is_plain: false, linked });
    }
    let linked = fragment.and_then(|fragment| Linked::in_text(body, fragment));
    let is_markdown = media_type.ends_with("markdown") || url.is_some_and(|url| kind::is_markdown_name(url.path()));
    Ok(Extracted { title: String::new(), text: body.to_owned(), is_plain: !is_markdown, linked })
}

/// Where a refresh leads, given in `header` or in a `<meta>`. A page with text of its own is left only if a
/// browser would leave it at once.
pub fn refresh_target(body: &str, header: Option<&str>, origin: Origin, cancel: &Cancel) -> Result<Option<Url>> {
    static SIGN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?i-u)http-equiv\s*=\s*["']?refresh"#).expect("valid"));
    static CONTENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?is)\A\s*([0-9.]+)[\s;,]+(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))"#).expect("valid")
    });
    let syntax = match header {
        Some(_) => Some(Syntax::Html),
        None => kind::markup(body, &origin.media_type()).filter(|_| SIGN.is_match(body)),
    };
    let Some(syntax) = syntax else { return Ok(None) };
    let dom = Dom::parse(body, syntax, cancel)?;
    let target = || {
        let (content, is_fallback) = header.map(|content| (content.to_owned(), false)).or(dom.refresh.clone())?;
        let page = origin.url()?;
        let parts = CONTENT.captures(&content)?;
        let base = dom.base.as_ref().and_then(|base| page.join(base).ok()).unwrap_or(page.clone());
        let target = base.join(parts.iter().skip(2).flatten().next()?.as_str().trim()).ok()?;
        let delay: f32 = parts[1].parse().ok()?;
        let is_notice = dom.nodes[0].text < NOTICE_BYTES && delay < NOTICE_SECONDS;
        let leaves = target[..Position::AfterQuery] != page[..Position::AfterQuery];
        (leaves && (is_notice || (delay < 1.0 && !is_fallback))).then_some(target)
    };
    Ok(target())
}

/// The text outside links and footers.
fn body_bytes(dom: &Dom) -> usize {
    let footers = dom.nodes.iter().filter(|node| &*node.tag == "footer").map(|node| node.text - node.link_text);
    (dom.nodes[0].text - dom.nodes[0].link_text).saturating_sub(footers.sum())
}

/// A page's Markdown, and the bytes in it of the element that its URL points to.
struct Converted {
    text: String,
    target: Option<Range<usize>>,
}

fn markdown_of(dom: &Dom, url: Option<&Url>, cancel: &Cancel) -> Result<Converted> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(?i)(enable|requires?|needs?|without|turn on) (javascript|js)\b|javascript (is|must)|\A\W*loading\W*\z",
        )
        .expect("valid")
    });
    let panels = Panels::of(dom);
    let mut dropped = furniture::find(dom, &panels, url);
    content::narrow(dom, &panels, &mut dropped);
    let nodes = url.and_then(Url::fragment).and_then(|fragment| target::find(dom, &mut dropped, fragment));
    let convert = |dropped: &[bool]| convert::to_markdown(dom, dropped, &panels, url);
    let located = |text: String, dropped: &[bool]| {
        let target = nodes.clone().and_then(|nodes| target::bytes_of(nodes, &text, dropped, convert));
        Converted { text, target }
    };
    let mut text = convert(&dropped);
    let is_placeholder = text.len() < SHELL_BYTES && (text.is_empty() || PLACEHOLDER.is_match(&text));

    let is_shell = body_bytes(dom) < SHELL_BYTES && text.len() < 10 * NOTICE_BYTES;
    if is_shell || text.len() < NOTICE_BYTES {
        let data = embedded::as_html(dom.data.iter().map(|data| &**data), &text);
        let data = Dom::parse(&data, Syntax::Html, cancel)?;
        let from_data = convert::to_markdown(&data, &vec![false; data.nodes.len()], &Panels::of(&data), url);
        if is_placeholder && !from_data.is_empty() {
            return Ok(Converted { text: from_data, target: None });
        } else if from_data.len() > if is_shell { 0 } else { 2 * text.len() } {
            return Ok(located(format!("{text}\n\n{from_data}"), &dropped));
        }
    }
    if is_placeholder && dom.has_scripts && dom.nodes[0].text < 10 * SHELL_BYTES {
        return Err(Error::invalid(
            "The page has no text of its own: it needs JavaScript, which pi-stow does not run.",
        ));
    }
    // What looked like furniture is all there is, as on an index page.
    if text.is_empty() || (text.len() < SHELL_BYTES && dom.nodes[0].text > 10 * SHELL_BYTES) {
        dropped.fill(false);
        text = convert(&dropped);
    }
    if text.is_empty() { Err(Error::invalid("The page has no text.")) } else { Ok(located(text, &dropped)) }
}
