//! Finds the places where a folded string may occur, without folding the text.
//!
//! An occurrence is either spelled like its needle but for ASCII case, or it holds a character that
//! folding changes. One pass looks for both.

use super::fold::{fold_char, is_unspaced, is_word_char};
use super::sieve::{Sieve, WIDTH};

/// Buckets 0 to 3 take long needles, and 4 and 5 short ones, whose wildcards would blunt the others.
const LONG_BUCKETS: usize = 4;
const SHORT_BUCKETS: usize = 2;

#[derive(Clone, Debug)]
pub struct Needles {
    literals: Vec<Box<[u8]>>,
    sieve: Sieve,
    alphabet: Vec<char>,
}

impl Needles {
    /// `needles` are folded.
    pub fn new<'a>(needles: impl IntoIterator<Item = &'a str>) -> Self {
        let needles: Vec<&str> = needles.into_iter().collect();
        let mut alphabet: Vec<char> = needles.iter().flat_map(|needle| needle.chars()).collect();
        alphabet.sort_unstable();
        alphabet.dedup();
        // The first bytes of all characters that folding can change; the rest are CJK.
        let mut sieve = Sieve::default();
        sieve.add(6, (0xc2..=0xdf).chain([0xf0]), &[]);
        sieve.add(7, [0xe0, 0xe1, 0xe2, 0xea, 0xef], &[]);
        needles.into_iter().fold(Self { literals: Vec::new(), sieve, alphabet }, Self::or_literal)
    }

    /// Also finds `literal`, which has no other spellings than in ASCII case.
    pub fn or_literal(mut self, literal: &str) -> Self {
        if let Some((first, rest)) = literal.as_bytes().split_first() {
            let count = self.literals.len();
            let bucket =
                if literal.len() < WIDTH { LONG_BUCKETS + count % SHORT_BUCKETS } else { count % LONG_BUCKETS };
            self.sieve.add(bucket, [*first, first.to_ascii_uppercase()], rest);
            self.literals.push(literal.as_bytes().into());
        }
        self
    }

    /// The first place at or after `from` where a needle starts, or a character that may be part of one.
    pub fn next(&self, bytes: &[u8], from: usize) -> Option<usize> {
        self.sieve.find(bytes, from, |rest| self.confirms(rest))
    }

    fn confirms(&self, rest: &[u8]) -> bool {
        let spells =
            |literal: &[u8]| rest.get(..literal.len()).is_some_and(|start| start.eq_ignore_ascii_case(literal));
        match rest {
            // Punctuation, arrows, boxes and ticks fill terminal output, and are part of no word.
            [0xe2, 0x80 | 0x94..=0x9c, ..] | [0xe2, 0x86, 0x90..=0xbf, ..] => false,
            [first, ..] => {
                let first = first.to_ascii_lowercase();
                self.literals.iter().any(|literal| literal[0] == first && spells(literal))
                    || first_non_ascii(rest).is_some_and(|c| self.is_disguised(c))
            }
            [] => false,
        }
    }

    fn is_disguised(&self, c: char) -> bool {
        if is_unspaced(c) || !is_word_char(c) {
            return false;
        }
        let (mut vanishes, mut changes, mut relevant) = (true, false, false);
        fold_char(c, |part| {
            vanishes = false;
            changes |= part != c;
            relevant |= self.alphabet.binary_search(&part).is_ok();
        });
        vanishes || (changes && relevant)
    }
}

fn first_non_ascii(bytes: &[u8]) -> Option<char> {
    let width = bytes.first()?.leading_ones() as usize;
    if width < 2 { None } else { str::from_utf8(bytes.get(..width)?).ok()?.chars().next() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::fold::fold;

    #[test]
    fn every_letter_is_found_by_its_folded_form() {
        for c in ('\0'..='\u{2ffff}').filter(|&c| is_word_char(c)) {
            let (text, needle) = (format!("--{c}"), fold(&c.to_string()));
            assert_eq!(Needles::new([needle.as_str()]).next(text.as_bytes(), 0), Some(2), "{c:?}");
        }
    }

    #[test]
    fn a_needle_is_found_at_every_distance_from_a_block_border() {
        let needles = Needles::new(["quill"]);
        for lead in 0..100 {
            assert_eq!(needles.next(format!("{}QUILL", "q".repeat(lead)).as_bytes(), 0), Some(lead));
        }
    }
}
