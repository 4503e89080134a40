//! Folding: the spelling in which letter case and accents no longer differ.

use std::borrow::Cow;

use unicode_normalization::char::{canonical_combining_class, decompose_canonical};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// In NFC, so that text reads the same however a keyboard or a file system encoded it.
pub fn composed(text: Cow<'_, str>) -> Cow<'_, str> {
    // Most text outside ASCII is a few arrows and ticks, so whole blocks are passed over.
    const BLOCK: usize = 64;
    let mut blocks = text.as_bytes().chunks(BLOCK).enumerate().filter(|(_, block)| !block.is_ascii());
    let starts_change = |at: usize| text.get(at..).and_then(|rest| rest.chars().next()).is_some_and(may_compose);
    let may_change = blocks.any(|(index, block)| {
        block.iter().enumerate().any(|(at, &byte)| byte >= 0xcc && starts_change(index * BLOCK + at))
    });
    if may_change { text.nfc().collect() } else { text }
}

/// Whether [`composed`] may change this character.
pub fn may_compose(c: char) -> bool {
    c >= '\u{300}' && (is_nfc_quick([c].into_iter()) != IsNormalized::Yes || canonical_combining_class(c) != 0)
}

/// A combining mark of the Latin, Greek or Cyrillic script.
pub fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

/// Scripts written without spaces. Hangul counts, because particles attach to its words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c,
        '\u{e01}'..='\u{eff}' // Thai, Lao
        | '\u{1000}'..='\u{109f}' // Myanmar
        | '\u{1100}'..='\u{11ff}' | '\u{3131}'..='\u{318e}' | '\u{ac00}'..='\u{d7a3}' // Hangul
        | '\u{1780}'..='\u{17d3}' // Khmer
        | '\u{3005}' | '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' // Kana
        | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// A letter, digit or accent of any script.
#[inline]
pub fn is_word_char(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphanumeric() } else { is_unspaced(c) || is_accent(c) || c.is_alphanumeric() }
}

/// Emits the folded spelling, which is nothing for an accent and `ss` for `ß`.
pub fn fold_char(c: char, mut emit: impl FnMut(char)) {
    if c.is_ascii() || is_unspaced(c) {
        return emit(c.to_ascii_lowercase());
    }
    // The trip through upper case joins ß with ss, ς with σ and ı with i.
    for cased in c.to_lowercase().flat_map(char::to_uppercase).flat_map(char::to_lowercase) {
        decompose_canonical(cased, |part| {
            if !is_accent(part) {
                emit(part);
            }
        });
    }
}

/// [`fold`], into a buffer that is used again.
pub fn fold_into(text: &str, folded: &mut String) {
    folded.clear();
    if text.is_ascii() {
        folded.push_str(text);
        folded.make_ascii_lowercase();
    } else {
        text.chars().for_each(|c| fold_char(c, |part| folded.push(part)));
    }
}

/// In lower case and without accents.
pub fn fold(text: &str) -> String {
    let mut folded = String::new();
    fold_into(text, &mut folded);
    folded
}

#[cfg(test)]
mod tests {
    use super::fold;

    #[test]
    fn case_and_accents_fold_in_any_script() {
        for (left, right) in
            [("STRASSE", "straße"), ("ΟΔΟΣ", "οδός"), ("İzmir", "izmir"), ("Cafe\u{301}", "CAFÉ"), ("ПРИВЕТ", "привет")]
        {
            assert_eq!(fold(left), fold(right));
        }
        assert_eq!(fold("한국어 が"), "한국어 が");
    }
}
