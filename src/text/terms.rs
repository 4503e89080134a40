//! Splits text into tokens, and reduces tokens to the terms that ranking compares.

use std::ops::Range;

use rust_stemmers::{Algorithm, Stemmer};

use super::fold::{is_accent, is_unspaced, is_word_char};

/// Longer tokens are hashes or encoded data, which have no word forms.
const MAX_STEMMED_BYTES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    /// A piece of a word such as `camelCase` or `TS2307`.
    Part,
    /// One character of an unspaced script, and two neighbouring ones.
    Single,
    Pair,
}

/// The byte ranges of the runs of letters and digits.
pub fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find(is_word_char)?;
        end = word_end(text, start);
        Some(start..end)
    })
}

/// The run of letters and digits that holds byte `at`.
pub fn word_around(text: &str, at: usize) -> Range<usize> {
    let ascii = text.as_bytes()[..at].iter().rev().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    text[..at - ascii].trim_end_matches(is_word_char).len()..word_end(text, at)
}

fn word_end(text: &str, from: usize) -> usize {
    let ascii = text.as_bytes()[from..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    text.len() - text[from + ascii..].trim_start_matches(is_word_char).len()
}

/// Emits the tokens of one of [`words`], as byte ranges within it, in order of their start.
pub fn tokens(word: &str, mut emit: impl FnMut(Range<usize>, TokenKind)) {
    let mut start = 0;
    while let Some(first) = word[start..].chars().next() {
        let rest = &word[start..];
        if is_unspaced(first) {
            let end = start + first.len_utf8();
            emit(start..end, TokenKind::Single);
            if let Some(second) = word[end..].chars().next().filter(|&c| is_unspaced(c)) {
                emit(start..end + second.len_utf8(), TokenKind::Pair);
            }
            start = end;
        } else {
            let spaced = &rest[..rest.find(is_unspaced).unwrap_or(rest.len())];
            emit(start..start + spaced.len(), TokenKind::Word);
            parts(spaced, |part| emit(start + part.start..start + part.end, TokenKind::Part));
            start += spaced.len();
        }
    }
}

fn parts(word: &str, mut emit: impl FnMut(Range<usize>)) {
    let digit_edges = word.as_bytes().windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    // More edges than `utf8Decode` has mean a hash, whose pieces would match anything.
    let splits_digits = digit_edges.count() <= 2 && word.len() > 3;
    let mut letters = word.char_indices().filter(|&(_, c)| !is_accent(c)).peekable();
    let Some((_, mut previous)) = letters.next() else { return };
    let mut start = 0;
    while let Some((at, current)) = letters.next() {
        let starts_word = previous.is_lowercase() || letters.peek().is_some_and(|&(_, next)| next.is_lowercase());
        let at_digit_edge = previous.is_ascii_digit() != current.is_ascii_digit();
        if (current.is_uppercase() && starts_word) || (splits_digits && at_digit_edge) {
            emit(start..at);
            start = at;
        }
        previous = current;
    }
    if start > 0 {
        emit(start..word.len());
    }
}

/// The term of a folded token. The token always starts with the term's [`root`].
pub fn term(token: &str) -> String {
    if token.len() > MAX_STEMMED_BYTES || !token.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return token.to_owned();
    }
    let stem = Stemmer::create(Algorithm::English).stem(token);
    if token.starts_with(root(&stem)) { stem.into_owned() } else { token.to_owned() }
}

/// What every form of a term starts with: stemming rewrites the last letter of `hoping` (hope),
/// `copy` (copi) and `possibility` (possibl).
pub fn root(term: &str) -> &str {
    let rewritten = term.len() >= 3 && (term.ends_with(['e', 'i']) || term.ends_with("bl"));
    if rewritten { &term[..term.len() - 1] } else { term }
}

/// English words too common to tell texts apart.
pub fn is_stop_word(token: &str) -> bool {
    const STOP_WORDS: &str = "a about after an and are as at be been but by can could did do does for from had has have \
        how i if in into is it its me my of on or our s should so t than that the their them then there these they this \
        those to us vs was we were what when where which while who why will with would you your";
    STOP_WORDS.split(' ').any(|word| word == token)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        let mut found = Vec::new();
        for word in words(text).map(|range| &text[range]) {
            tokens(word, |range, _| found.push(&word[range]));
        }
        found
    }

    #[test]
    fn identifiers_and_paths_split() {
        assert_eq!(split("parseHTTPReply"), ["parseHTTPReply", "parse", "HTTP", "Reply"]);
        assert_eq!(split("src/max_size.rs"), ["src", "max", "size", "rs"]);
        assert_eq!(split("TS2307 0db2eb3b e2e"), ["TS2307", "TS", "2307", "0db2eb3b", "e2e"]);
    }

    #[test]
    fn unspaced_scripts_give_characters_and_pairs() {
        assert_eq!(split("dev는 编排器"), ["dev", "는", "编", "编排", "排", "排器", "器"]);
    }

    #[test]
    fn word_forms_share_a_term() {
        for (left, right) in [("hoping", "hope"), ("copies", "copy"), ("using", "used"), ("possibility", "possible")] {
            assert_eq!(term(left), term(right));
        }
    }
}
