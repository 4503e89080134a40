//! Hides common shapes of secrets. Redact before cutting: half a key no longer has its shape.

mod assignments;
mod shapes;

use std::borrow::Cow;

use regex::bytes::Regex;

use super::escapes::without_escapes;

pub const REDACTED: &str = "[REDACTED]";

/// Text with no secret comes back as it is. Text with one also loses its colour codes, which may
/// stand between a name and its value.
pub fn redact(text: &str) -> Cow<'_, str> {
    let plain = without_escapes(Cow::Borrowed(text));
    let mut secrets = assignments::find(&plain);
    secrets.extend(shapes::find(&plain));
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    secrets.sort_by_key(|secret| secret.start);
    let (mut redacted, mut copied) = (String::with_capacity(plain.len()), 0);
    for secret in secrets {
        if secret.start >= copied {
            redacted.push_str(&plain[copied..secret.start]);
            redacted.push_str(REDACTED);
        }
        copied = copied.max(secret.end);
    }
    Cow::Owned(redacted + &plain[copied..])
}

/// Matches bytes with ASCII classes, which keeps large logs on the fast engines.
fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("a constant pattern")
}

#[cfg(test)]
mod tests;
