//! The part of a text that a request asks for. Offsets count the text as it is stored.

use std::borrow::Cow;
use std::ops::Range;

use super::request::GetRequest;
use crate::text::cut::char_count;
use crate::text::lines::{LineRange, LineRequest, select};
use crate::text::page::{PageRequest, page};
use crate::text::redact::redact_part;
use crate::{Cancel, Result};

pub struct View {
    pub text: String,
    pub offset: usize,
    pub next_offset: Option<usize>,
    pub total_chars: usize,
    pub is_redacted: bool,
    /// What was shown, and how to read on.
    pub footer: Option<String>,
}

/// The page that `request` asks for, redacted unless `is_exact`.
pub fn view(text: &str, is_exact: bool, request: &GetRequest, max_chars: usize, cancel: &Cancel) -> Result<View> {
    let mut is_redacted = false;
    let mut show = |bytes: Range<usize>| {
        let shown = if is_exact { Cow::Borrowed(&text[bytes]) } else { redact_part(text, bytes) };
        is_redacted |= matches!(shown, Cow::Owned(_));
        shown
    };
    let offset = request.offset;
    let text_search = request.text_search.as_deref();
    let view = if request.is_by_line() {
        let range = request.lines.as_deref().map_or(Ok(LineRange::ALL), LineRange::parse)?;
        let matching = request.matching.as_deref().or(text_search);
        let found = select(text, &LineRequest { range, matching, offset, max_chars }, cancel)?;
        let pieces: Vec<String> = found.pieces.into_iter().map(|(label, bytes)| label + &show(bytes)).collect();
        View {
            text: pieces.join("\n"),
            offset: found.offset,
            next_offset: found.next_offset,
            total_chars: char_count(text),
            is_redacted,
            footer: Some(found.footer),
        }
    } else {
        let page = page(text, &PageRequest { offset, max_chars, text_search, ..PageRequest::default() })?;
        let text = show(page.start..page.start + page.text.len()).into_owned();
        View {
            text,
            offset: page.offset,
            next_offset: page.next_offset,
            total_chars: page.total_chars,
            is_redacted,
            footer: page.footer(),
        }
    };
    cancel.check().map(|()| view)
}
