//! Paths and identifiers, indexed so that asking whether a context shows one takes no search of the context.

use std::hash::BuildHasher;

use regex::regex;
use rustc_hash::FxBuildHasher;

/// A shorter name can be guessed or remembered.
const SHORTEST_NAME: usize = 8;

/// The names in `text` that a model has to see to get them right.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let words = regex!(r"(?-u)[A-Za-z]\w*(?:[./-]\w+)*").find_iter(text).map(|found| found.as_str());
    words.filter(|word| word.len() >= SHORTEST_NAME && (word.contains(['.', '/']) || is_compound(word.as_bytes())))
}

/// Calls `visit` with the keys that `text` has: each compound word, and each two words that `.`, `/` or `-` joins.
/// A text that holds a name has all the name's keys.
pub fn for_each_key(text: &str, mut visit: impl FnMut(u64)) {
    let bytes = text.as_bytes();
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut previous = 0..0;
    let mut start = 0;
    for word in bytes.split(|byte| !is_word(byte)) {
        let end = start + word.len();
        if word.len() >= SHORTEST_NAME && is_compound(word) {
            visit(FxBuildHasher.hash_one(word));
        }
        if !word.is_empty() && !previous.is_empty() && matches!(bytes[previous.end], b'.' | b'/' | b'-') {
            visit(FxBuildHasher.hash_one(&bytes[previous.start..end]));
        }
        previous = start..end;
        start = end + 1;
    }
}

/// In snake case or camel case.
fn is_compound(word: &[u8]) -> bool {
    word.contains(&b'_') || word.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(text: &str) -> Vec<u64> {
        let mut keys = Vec::new();
        for_each_key(text, |key| keys.push(key));
        keys
    }

    #[test]
    fn a_text_has_the_keys_of_the_names_in_it_and_of_no_others() {
        let text = keys("See /home/me/app/src/pay.ts → roundHalfEven(x), and retry_count.");
        let is_shown = |name: &str| keys(name).iter().all(|key| text.contains(key));
        let names: Vec<_> =
            names_in("ordinary src/pay.ts roundHalfEven retry_count src/tax.ts roundHalfUp a.b").collect();
        assert_eq!(names.iter().map(|name| is_shown(name)).collect::<Vec<_>>(), [true, true, true, false, false]);
    }
}
