//! Hides common shapes of secrets. Redact before cutting: half a key no longer has its shape.

mod assignments;
mod judge;
mod names;
mod pattern;
mod shapes;
mod syntax;
mod values;

use std::borrow::Cow;
use std::ops::Range;

pub use self::pattern::REDACTED;
use super::cut::{head, tail};
use super::escapes::strip;

/// Read on each side of a part: more than the longest private key.
const MARGIN_CHARS: usize = 16_000;

/// Text with no secret comes back as it is. Text with one also loses its colour codes, which may
/// stand between a name and its value.
pub fn redact(text: &str) -> Cow<'_, str> {
    redact_part(text, 0..text.len())
}

/// The bytes `part` of `text`, redacted as they would be in the whole, at a cost that does not grow with it.
pub fn redact_part(text: &str, part: Range<usize>) -> Cow<'_, str> {
    let first = part.start - tail(&text[..part.start], MARGIN_CHARS).len();
    let last = part.end + head(&text[part.end..], MARGIN_CHARS).len();
    let is_coloured = text[first..last].contains('\x1b');
    let plain_to =
        |end: usize| if is_coloured { strip(&text[first..end], &['\t', '\n', '\r']) } else { text[first..end].into() };
    let plain = plain_to(last);
    let place = |at: usize| if at == last { plain.len() } else { plain_to(at).len() };
    let shown = place(part.start)..place(part.end);

    let mut secrets = assignments::find(&plain);
    secrets.extend(shapes::find(&plain));
    secrets.retain(|secret| secret.start < shown.end && shown.start < secret.end);
    if secrets.is_empty() {
        return Cow::Borrowed(&text[part]);
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut redacted = String::with_capacity(shown.len());
    let mut copied = shown.start;
    for secret in secrets {
        if secret.start >= copied || redacted.is_empty() {
            redacted.push_str(&plain[copied..secret.start.max(copied)]);
            redacted.push_str(REDACTED);
        }
        copied = copied.max(secret.end.min(shown.end));
    }
    Cow::Owned(redacted + &plain[copied..shown.end])
}

#[cfg(test)]
mod tests;
