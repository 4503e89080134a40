//! Finds the places where a folded string may occur, without folding the text.
//!
//! An occurrence is either spelled like the needle but for ASCII case, which a SIMD literal search
//! finds, or it holds a character that folding changes, which a walk over non-ASCII bytes finds.

use regex::bytes::{Regex, RegexBuilder};

use super::cut::head;
use super::fold::{fold_char, is_unspaced};
use crate::{Error, Result};

/// A prefix finds all that its needle finds, and keeps the automaton small.
const MAX_NEEDLE_CHARS: usize = 12;

#[derive(Clone, Debug)]
pub struct Needles {
    literals: Regex,
    alphabet: Vec<char>,
}

impl Needles {
    /// `needles` are folded, not empty, and made of letters and digits.
    pub fn new<'a>(needles: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let needles: Vec<&str> = needles.into_iter().map(|needle| head(needle, MAX_NEEDLE_CHARS)).collect();
        let pattern = needles.iter().map(|needle| regex::escape(needle)).collect::<Vec<_>>().join("|");
        let literals = RegexBuilder::new(&pattern).unicode(false).case_insensitive(true).build();
        let mut alphabet: Vec<char> = needles.iter().flat_map(|needle| needle.chars()).collect();
        alphabet.sort_unstable();
        alphabet.dedup();
        Ok(Self { literals: literals.map_err(|error| Error::invalid(format!("Unusable query: {error}")))?, alphabet })
    }

    /// The first place at or after `from` that spells a needle, ASCII case aside.
    pub fn next_literal(&self, bytes: &[u8], from: usize) -> Option<usize> {
        self.literals.find_at(bytes, from).map(|found| found.start())
    }

    /// The first character at or after `from` that may be part of a needle only once folded.
    pub fn next_disguised(&self, bytes: &[u8], mut from: usize) -> Option<usize> {
        loop {
            let at = next_lead_byte(bytes, from)?;
            let width = (bytes[at].leading_ones() as usize).min(bytes.len() - at);
            let decoded = str::from_utf8(&bytes[at..at + width]).ok().and_then(|text| text.chars().next());
            if decoded.is_some_and(|c| self.is_disguised(c)) {
                return Some(at);
            }
            from = at + 1;
        }
    }

    fn is_disguised(&self, c: char) -> bool {
        // Arrows, box drawing and emoji fill terminal output, and folding leaves them alone.
        if is_unspaced(c) || matches!(c, '\u{2500}'..='\u{2bff}' | '\u{1f300}'..='\u{1faff}') {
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

fn next_lead_byte(bytes: &[u8], from: usize) -> Option<usize> {
    const BLOCK: usize = 64;
    let is_lead = |byte: &u8| *byte >= 0xc2;
    let rest = bytes.get(from..)?;
    // Non-ASCII characters come in runs, so look close by before skipping whole blocks.
    if let Some(at) = rest.iter().take(8).position(is_lead) {
        return Some(from + at);
    }
    let blocks = rest.as_chunks::<BLOCK>().0.iter();
    let skipped =
        BLOCK * blocks.take_while(|block| !is_lead(&block.iter().fold(0, |most, &byte| byte.max(most)))).count();
    rest[skipped..].iter().position(is_lead).map(|at| from + skipped + at)
}
