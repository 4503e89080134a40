//! What the two kinds of rule share.

use regex::bytes::Regex;

/// What stands in a secret's place.
pub const REDACTED: &str = "[REDACTED]";

/// Matches bytes with ASCII classes, which keeps large logs on the fast engines.
pub fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("a constant pattern")
}
