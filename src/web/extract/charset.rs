//! Finds a body's encoding: byte order mark, valid UTF-8, the header, the markup, then a guess.

use std::borrow::Cow;
use std::sync::LazyLock;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;

/// Browsers read 1,024 bytes, but also honour a later declaration by starting again.
const DECLARATION_BYTES: usize = 32_768;
const GUESS_BYTES: usize = 262_144;

static IN_HEADER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i-u)charset\s*=\s*["']?([\w.:-]+)"#).expect("valid"));
static IN_MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)<(?:meta\s[^>]*?charset|\?xml\s[^>]*?encoding)\s*=\s*["']?([\w.:-]+)"#).expect("valid")
});

pub fn decode<'a>(bytes: &'a [u8], content_type: Option<&str>, is_markup: bool) -> Cow<'a, str> {
    let from_header = content_type.and_then(|value| label(&IN_HEADER, value.as_bytes()));
    let from_markup = || {
        let start = &bytes[..bytes.len().min(DECLARATION_BYTES)];
        is_markup.then(|| label(&IN_MARKUP, start)).flatten().map(Encoding::output_encoding)
    };
    let is_utf8 = std::str::from_utf8(bytes).is_ok();
    let encoding = match from_header {
        // Other encodings are almost never valid UTF-8 by chance, and servers often mislabel it.
        _ if is_utf8 && !bytes.is_ascii() => UTF_8,
        // A server's blanket UTF-8 label yields to the page's own when the bytes belie it.
        Some(declared) if declared == UTF_8 && !is_utf8 => from_markup().unwrap_or(UTF_8),
        Some(declared) => declared,
        None => from_markup().unwrap_or_else(|| if is_utf8 { UTF_8 } else { guess(bytes) }),
    };
    encoding.decode(bytes).0
}

fn label(pattern: &Regex, bytes: &[u8]) -> Option<&'static Encoding> {
    Encoding::for_label_no_replacement(&pattern.captures(bytes)?[1])
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let rest = &bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(16)..];
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&rest[..rest.len().min(GUESS_BYTES)], rest.len() <= GUESS_BYTES);
    detector.guess(None, Utf8Detection::Allow)
}
