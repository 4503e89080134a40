//! The few words around a hit's best match.

use std::ops::Range;

use regex::regex;

use crate::session::Entry;
use crate::text::cut::{ELLIPSIS, char_count, excerpt, head, one_line, tail};
use crate::text::escapes::without_escapes;
use crate::text::rank::Matcher;
use crate::text::redact::{REDACTED, redact, redact_part};

/// Enough to tell whether a hit is the one, with six of them in about 600 tokens.
const SNIPPET_CHARS: usize = 220;
const SENTENCE_CHARS: usize = 400;
/// Redacted on each side of the match: more than the longest private key.
const REDACTED_CHARS: usize = 16_000;

pub struct Snippet {
    pub text: String,
    /// The bytes of `text` that match the query.
    pub highlights: Vec<Range<usize>>,
}

/// One redacted line around the bytes in `focus`.
pub fn snippet(text: &str, focus: Range<usize>, matcher: &mut Matcher) -> Snippet {
    let start = focus.start - tail(&text[..focus.start], REDACTED_CHARS).len();
    let region = redact(&text[start..focus.end + head(&text[focus.end..], REDACTED_CHARS).len()]);
    let focus = match &region {
        std::borrow::Cow::Borrowed(_) => focus.start - start..focus.end - start,
        std::borrow::Cow::Owned(redacted) => matcher.evidence(redacted).map_or_else(
            || redacted.find(REDACTED).map_or(0..0, |at| at..at + REDACTED.len()),
            |evidence| evidence.focus,
        ),
    };
    let mut text = excerpt(&region, focus, SNIPPET_CHARS);
    if start > 0 && !text.starts_with(ELLIPSIS) {
        text.insert(0, ELLIPSIS);
    }
    Snippet { highlights: matcher.highlights(&text), text }
}

/// The same for a note, whose sentences each stand alone: the one that holds `focus`, or as much of it as fits.
pub fn sentence(text: &str, focus: Range<usize>, matcher: &mut Matcher) -> Snippet {
    let border = regex!(r"[.!?] +|[。\n]");
    let start = border.find_iter(&text[..focus.start]).last().map_or(0, |found| found.end());
    let end = border.find(&text[focus.end..]).map_or(text.len(), |found| focus.end + found.end());
    let line = one_line(&redact_part(text, start..end), usize::MAX);
    if char_count(&line) > SENTENCE_CHARS {
        return snippet(text, focus, matcher);
    }
    Snippet { highlights: matcher.highlights(&line), text: line }
}

/// The start of what a message says, redacted, on one line.
pub fn opening(entry: &Entry, chars: usize) -> String {
    let said = entry.said();
    // White space and colour take no room in the line, so more than `chars` is read.
    let start = head(&said, 8 * chars);
    one_line(&without_escapes(redact_part(&said, 0..start.len())), chars)
}
