//! Finds the places where a folded string may occur, without folding the text.
//!
//! An occurrence is either spelled like its needle but for ASCII case, or it holds a character that
//! folding changes. One pass looks for both.

use super::fold::{fold_char, is_unspaced, is_word_char, may_compose};
use super::sieve::{Sieve, WIDTH};

/// Buckets 0 to 3 take long needles, and 4 the short ones, whose wildcards would blunt the others.
const LONG_BUCKETS: usize = 4;
const SHORT_BUCKET: usize = 4;

/// Strings that are looked for together.
#[derive(Clone, Debug)]
pub struct Needles {
    literals: Vec<Literal>,
    /// How many of the literals are needles.
    count: usize,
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
        sieve.add(7, [0xe0, 0xe1, 0xea, 0xef], &[]);
        if alphabet.iter().all(char::is_ascii) {
            // 0xe2 also starts the boxes that fill a terminal. Only the Kelvin and Ångström signs fold to ASCII.
            ["\u{212a}", "\u{212b}"].iter().for_each(|sign| sieve.add(5, [0xe2], &sign.as_bytes()[1..]));
        } else {
            sieve.add(5, [0xe2], &[]);
        }
        if alphabet.iter().any(|c| ('\u{3041}'..='\u{30ff}').contains(c)) {
            // The marks that decomposed kana carry.
            sieve.add(7, [0xe3], &[]);
        }
        let count = needles.len();
        needles.into_iter().fold(Self { literals: Vec::new(), count, sieve, alphabet }, Self::or_literal)
    }

    /// Also finds `literal`, which has no other spellings than in ASCII case.
    pub fn or_literal(mut self, literal: &str) -> Self {
        if let Some((first, rest)) = literal.as_bytes().split_first() {
            let count = self.literals.len();
            let bucket = if literal.len() < WIDTH { SHORT_BUCKET } else { count % LONG_BUCKETS };
            self.sieve.add(bucket, [*first, first.to_ascii_uppercase()], rest);
            self.literals.push(Literal::new(literal.as_bytes()));
        }
        self
    }

    /// The first place at or after `from` where a needle starts, or a character that may be part of one.
    pub fn next(&self, bytes: &[u8], from: usize) -> Option<usize> {
        self.find(bytes, from, |_| true)
    }

    /// The first such place that `accepts` takes.
    pub fn find(&self, bytes: &[u8], from: usize, mut accepts: impl FnMut(usize) -> bool) -> Option<usize> {
        self.sieve.find(bytes, from, |rest| self.confirms(rest) && accepts(bytes.len() - rest.len()))
    }

    /// Gives `visit` each such place, and the needles that start there as bits. Those past the last bit share it.
    pub fn each(&self, bytes: &[u8], from: usize, mut visit: impl FnMut(usize, u64)) {
        self.sieve.each(bytes, from, |rest| {
            let needles = self.spelled_by(rest);
            if needles != 0 || self.confirms(rest) {
                visit(bytes.len() - rest.len(), needles);
            }
        });
    }

    /// The needles that `rest` starts with, as bits.
    #[inline(always)]
    pub fn spelled_by(&self, rest: &[u8]) -> u64 {
        let needles = self.literals[..self.count].iter().enumerate();
        needles.fold(0, |bits, (index, needle)| bits | u64::from(needle.starts(rest)) << index.min(63))
    }

    /// Whether a character that is written as an escape may be part of a needle.
    pub fn may_hold(&self, c: char) -> bool {
        self.alphabet.binary_search(&c.to_ascii_lowercase()).is_ok() || self.is_disguised(c)
    }

    #[inline]
    fn confirms(&self, rest: &[u8]) -> bool {
        match rest {
            // Punctuation, arrows, boxes and ticks fill terminal output, and are part of no word.
            [0xe2, 0x80 | 0x94..=0x9c, ..] | [0xe2, 0x86, 0x90..=0xbf, ..] => false,
            [_, ..] => {
                self.literals.iter().any(|literal| literal.starts(rest))
                    || first_non_ascii(rest).is_some_and(|c| self.is_disguised(c))
            }
            [] => false,
        }
    }

    fn is_disguised(&self, c: char) -> bool {
        if self.alphabet.last().is_some_and(|last| !last.is_ascii()) && may_compose(c) {
            return true;
        }
        if is_unspaced(c) || !is_word_char(c) {
            return false;
        }
        let mut vanishes = true;
        let mut changes = false;
        let mut relevant = false;
        fold_char(c, |part| {
            vanishes = false;
            changes |= part != c;
            relevant |= self.alphabet.binary_search(&part).is_ok();
        });
        vanishes || (changes && relevant)
    }
}

/// Folded text that is compared in either ASCII case, its first eight bytes at once.
#[derive(Clone, Debug)]
struct Literal {
    bytes: Box<[u8]>,
    head: u64,
    /// The bits of `head` that have to be equal: not those past its end, nor those that tell a letter's case.
    mask: u64,
}

impl Literal {
    fn new(bytes: &[u8]) -> Self {
        let number = |of: fn(u8) -> u8| bytes.iter().take(8).rev().fold(0, |sum, &byte| sum << 8 | u64::from(of(byte)));
        let mask = number(|byte| if byte.is_ascii_lowercase() { !0x20 } else { 0xff });
        Self { bytes: bytes.into(), head: number(|byte| byte) & mask, mask }
    }

    #[inline(always)]
    fn starts(&self, rest: &[u8]) -> bool {
        let in_full = || rest.get(..self.bytes.len()).is_some_and(|start| start.eq_ignore_ascii_case(&self.bytes));
        match rest.first_chunk() {
            Some(head) if self.bytes.len() <= 8 => u64::from_le_bytes(*head) & self.mask == self.head,
            Some(head) => u64::from_le_bytes(*head) & self.mask == self.head && in_full(),
            None => in_full(),
        }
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
