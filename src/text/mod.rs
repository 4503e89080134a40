//! Text handling that the features share.

pub mod compare;
pub mod cut;
pub mod escapes;
pub mod fold;
pub mod lines;
pub mod needles;
pub mod page;
pub mod query;
pub mod rank;
pub mod redact;
mod sieve;
pub mod terms;
pub mod tokens;

/// `bytes` as text, with U+FFFD for invalid UTF-8. Valid text is not copied.
pub fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned())
}
