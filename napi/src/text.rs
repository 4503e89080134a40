use napi_derive::napi;

use crate::guard::{Result, guard};
use pi_stow::text;

/// Replaces keys, tokens and passwords with `[REDACTED]`.
#[napi]
pub fn redact(text: String) -> Result<String> {
    guard(|| Ok(text::redact::redact(&text).into_owned()))
}

/// `text` on one printable line of at most `chars` characters.
#[napi]
pub fn one_line(text: String, chars: u32) -> Result<String> {
    guard(|| Ok(text::cut::one_line(&text::escapes::without_escapes(text.into()), chars as usize)))
}

/// Removes escape sequences and control codes, so that stored text cannot drive a terminal.
#[napi]
pub fn printable(text: String) -> Result<String> {
    guard(|| Ok(text::escapes::printable(&text).into_owned()))
}

/// The one token estimate.
#[napi]
pub const CHARS_PER_TOKEN: u32 = pi_stow::text::tokens::CHARS_PER_TOKEN as u32;
