//! What a value looks like.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::names::words;
use super::pattern::{REDACTED, compile};
use crate::text::terms::is_stop_word;

/// No service issues a shorter key, while shorter ids and hashes are common.
pub const SHORTEST_KEY: usize = 16;

/// A variable, a template's slot or a YAML anchor.
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"\$[{(]|\{\{|^#?\{[\w.:\[\] ]*\}$|^<[^<>]*>?$|^%(?:\w+%|\(\w+\)s|\w)$|^\$\w+(?:$|->|[\[.:/])|^[=>]|^[*&][a-z_-]+$",
    )
});

/// A regular expression.
static PATTERN: LazyLock<Regex> = LazyLock::new(|| compile(r"\w-\w[^\]]*\][+*{]|\(\?P?[<:]"));

static TYPE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"^&?(?:(?:[A-Z]\w*)?(?:Str|String|Bytes|Key|Type|Array|Buffer|Field|Ref|Id|Data|Input|Like|Options|Config)",
        r"|Any|Final|Text|Boolean|Int|Object|str|string|bytes|text|number|int|bool|boolean|any|unknown|object|never",
        r"|[uif](?:8|16|32|64|128|size)|c_\w+)[?!]?$",
    ))
});

/// Random text falls into many short pieces, where an identifier falls into words.
pub fn is_generated(value: &str) -> bool {
    let pieces = words(value);
    let letters: usize = pieces.iter().map(String::len).sum();
    let separators = value.bytes().filter(|byte| b"_.-/: ".contains(byte)).count();
    let numbers = pieces.iter().filter(|piece| piece.starts_with(|c: char| c.is_ascii_digit())).count();
    let is_choppy = letters < 3 * pieces.len() || (numbers >= 3 && letters < 5 * pieces.len());
    letters >= 10 && pieces.len() >= 5 + separators && is_choppy
}

/// A password manager's mix of cases, digits and symbols, whose brackets and dollars are not code's.
pub fn is_scrambled(value: &str) -> bool {
    let has = |is_kind: fn(&u8) -> bool| value.as_bytes().iter().any(is_kind);
    let pieces = words(value);
    let is_choppy = pieces.len() >= 4 && pieces.iter().map(String::len).sum::<usize>() < 3 * pieces.len();
    let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase);
    is_choppy && is_mixed && value.len() >= 8 && !value.contains([' ', '"']) && !PATTERN.is_match(value.as_bytes())
}

/// Also a version such as `1.2.3`.
pub fn is_number(value: &str) -> bool {
    let digits = value.trim_start_matches('-');
    match digits.strip_prefix("0x") {
        Some(hex) => hex.len() <= 16,
        None => digits.bytes().all(|byte| byte.is_ascii_digit() || b"._".contains(&byte)),
    }
}

/// Digits among other characters.
pub fn mixes_digits(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit()) && !is_number(value)
}

/// Could be a name in a program.
pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(|c| c.is_alphanumeric() || "_$?".contains(c))
}

/// The name of a type, as in `password: string`.
pub fn is_type(value: &str) -> bool {
    TYPE_NAME.is_match(value.as_bytes())
}

/// A label or a line of documentation, as opposed to a passphrase.
pub fn is_sentence(value: &str) -> bool {
    let is_telling = |word: &String| is_stop_word(word) || ["password", "secret", "token"].contains(&&**word);
    value.contains(' ')
        && !value.split(' ').any(is_generated)
        && (!value.starts_with(|c: char| c.is_ascii_lowercase() || c.is_ascii_digit())
            || value.ends_with('.')
            || words(value).iter().any(is_telling))
}

/// It stands for a secret that is somewhere else, or for none.
pub fn is_placeholder(value: &str) -> bool {
    const LITERALS: &[&str] = &["true", "false", "null", "none", "nil", "undefined", "required", "optional"];
    value.len() < 3
        || value.starts_with(REDACTED)
        || value.ends_with("...")
        || PATTERN.is_match(value.as_bytes())
        || value.chars().all(|c| "*.x…•".contains(c))
        || LITERALS.iter().any(|literal| literal.eq_ignore_ascii_case(value))
        || (REFERENCE.is_match(value.as_bytes()) && !is_generated(value))
}
