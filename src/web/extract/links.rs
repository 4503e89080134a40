//! Link targets, absolute and safe to put in Markdown.

use url::{ParseError, Position, Url};

/// A longer target is tracking data, and its link is written as text.
const MAX_LINK_BYTES: usize = 600;
/// A long base URL, repeated in every link, must not blow up the text.
const MAX_TOTAL_BYTES: usize = 10_000_000;

/// Resolves the links of one page.
pub struct Links<'a> {
    page: Option<&'a Url>,
    base: Option<Url>,
    total_bytes: usize,
}

impl<'a> Links<'a> {
    pub fn new(page: Option<&'a Url>, base: Option<&str>) -> Self {
        let base = base.and_then(|base| Url::options().base_url(page).parse(base).ok()).or(page.cloned());
        Self { page, base, total_bytes: 0 }
    }

    /// `None` for a place on this page, and for what is not on the web.
    pub fn target(&mut self, href: &str) -> Option<String> {
        if href.starts_with('#') || self.total_bytes > MAX_TOTAL_BYTES {
            return None;
        }
        let is_here =
            |url: &Url| self.page.is_some_and(|page| page[..Position::AfterQuery] == url[..Position::AfterQuery]);
        let target = match Url::options().base_url(self.base.as_ref()).parse(href) {
            Ok(url) if matches!(url.scheme(), "http" | "https" | "mailto" | "ftp") && !is_here(&url) => {
                String::from(url)
            }
            Err(ParseError::RelativeUrlWithoutBase) => href.trim().to_owned(),
            _ => return None,
        };
        self.total_bytes += target.len();
        let mut escaped = String::with_capacity(target.len());
        for c in target.chars() {
            match c {
                '(' | ')' | '|' | '<' | '>' | '\0'..=' ' => escaped += &format!("%{:02X}", u32::from(c)),
                _ => escaped.push(c),
            }
        }
        (escaped.len() <= MAX_LINK_BYTES).then_some(escaped)
    }
}
