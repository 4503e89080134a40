//! Tells from raw bytes which lines could match, so that the others are never parsed.
//!
//! A match shows in the JSON as a needle, as a character that folds into one, behind a `\u` escape
//! (colour codes are written so too), or in a file that the line names. The other JSON
//! escapes stand for characters that no word holds.

use std::ops::Range;

use crate::session::SAVED_RESULTS;
use crate::store::Handle;
use crate::text::fold::is_word_char;
use crate::text::needles::Needles;
use crate::text::query::Query;

pub struct Prefilter {
    /// `None` for a query that any line could match.
    needles: Option<Needles>,
    follows_handles: bool,
}

/// Why a place in a line may show a match.
#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    /// The terms whose needles start here, as bits.
    Needles(u64),
    /// Only the decoded line can tell.
    Unclear,
}

impl Sign {
    pub fn terms(self) -> u64 {
        if let Self::Needles(terms) = self { terms } else { 0 }
    }
}

impl Prefilter {
    /// The two switches let through the lines that name an original in the store, or a result that Claude Code saved.
    pub fn new(query: &Query, follows_handles: bool, follows_saved: bool) -> Self {
        // Without its first word, which nearly every line holds.
        let saved = SAVED_RESULTS.trim_start_matches("tool");
        let signs = [Some(r"\u"), follows_handles.then_some(Handle::PREFIX), follows_saved.then_some(saved)];
        let needles = query.needles().map(|it| signs.into_iter().flatten().fold(it.clone(), Needles::or_literal));
        Self { needles, follows_handles }
    }

    /// Returns a test for the chunk's lines, to be called in order, which gives the first sign's place
    /// in the line. It searches across the whole chunk, which is faster than line by line.
    pub fn over(&self, chunk: &[u8]) -> impl FnMut(&Range<usize>) -> Option<usize> {
        let mut next = None;
        move |line| {
            let Some(needles) = &self.needles else { return Some(0) };
            let is_sign = |at: usize| self.sign(needles, chunk, at, needles.spelled_by(&chunk[at..])).is_some();
            let find = || needles.find(chunk, line.start, is_sign);
            let at = *next.insert(next.filter(|&at| at >= line.start).or_else(find).unwrap_or(usize::MAX));
            (at < line.end).then(|| at - line.start)
        }
    }

    /// Puts the line's signs from `from` on into `signs`. There are none if any line could match.
    pub fn list_signs(&self, line: &[u8], from: usize, signs: &mut Vec<(usize, Sign)>) {
        signs.clear();
        let Some(needles) = &self.needles else { return };
        needles.each(line, from, |at, terms| {
            if let Some(sign) = self.sign(needles, line, at, terms) {
                signs.push((at, sign));
            }
        });
    }

    /// `at` is a place that `needles` found, at which those of `terms` start.
    #[inline(always)]
    fn sign(&self, needles: &Needles, bytes: &[u8], at: usize, terms: u64) -> Option<Sign> {
        let (before, rest) = bytes.split_at(at);
        if self.follows_handles && rest.starts_with(Handle::PREFIX.as_bytes()) && Handle::at_start(rest).is_some() {
            return Some(Sign::Unclear);
        }
        if terms != 0 {
            return Some(Sign::Needles(terms));
        }
        let matters = match rest[0] {
            b'\\' => escape_matters(needles, before, rest),
            b'-' => before.ends_with(b"tool"),
            first => !first.is_ascii(),
        };
        matters.then_some(Sign::Unclear)
    }
}

fn escape_matters(needles: &Needles, before: &[u8], rest: &[u8]) -> bool {
    let digits = rest.get(2..6).and_then(|digits| str::from_utf8(digits).ok());
    let Some(unit) = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()) else { return false };
    match char::from_u32(unit) {
        // Control codes are removed, which matters where it joins two pieces of a word.
        Some(c) if c.is_control() => may_end_word(before) && (c != '\x1b' || may_go_on_after_colour(&rest[6..])),
        Some(c) => is_word_char(c) && needles.may_hold(c),
        None => true,
    }
}

fn may_end_word(before: &[u8]) -> bool {
    match before {
        [.., third, b'\\', b'n'] if *third != b'\\' => false,
        _ => before.last().is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte >= 0x7f),
    }
}

fn may_go_on_after_colour(sequence: &[u8]) -> bool {
    let Some(parameters) = sequence.strip_prefix(b"[") else { return true };
    let length = parameters.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b';').count();
    match parameters[length..] {
        [b'm', b'\\', b'n', ..] => false,
        [b'm', next, ..] => next.is_ascii_alphanumeric() || next == b'\\' || next >= 0x7f,
        _ => true,
    }
}
