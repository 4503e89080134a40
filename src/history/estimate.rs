//! What an entry shows of the query, read from its raw line.
//!
//! Which terms it holds is exact. Everything else errs in the entry's favour, so its true score is never above
//! that of its estimate.

use std::borrow::Cow;
use std::ops::Range;

use super::prefilter::{Prefilter, Sign};
use super::searchable::needs_parsing;
use crate::session::{Agent, Skim};
use crate::text::fold::composed;
use crate::text::lossy;
use crate::text::query::MAX_TERMS;
use crate::text::rank::{Evidence, Matcher};
use crate::text::terms::word_around;

/// Once this many lines have shown more terms than one does, that one is hardly among the best. It gets a rough
/// estimate, which costs a parse if that turns out wrong.
const ENOUGH_BETTER_LINES: u32 = 64;

pub enum Estimate {
    AtMost(Evidence),
    NoMatch,
    /// Only the parsed entry can tell.
    Unclear,
}

/// A stretch of the line that is part of the entry's text.
struct Text {
    bytes: Range<usize>,
    /// The indices of the signs in it.
    signs: Range<usize>,
    /// Where it starts if all the texts are decoded and stand end to end.
    offset: usize,
}

/// Holds scratch space, so each thread has its own.
pub struct Estimator {
    skim: Skim,
    signs: Vec<(usize, Sign)>,
    texts: Vec<Text>,
    /// For each number of terms, how many lines have had more.
    lines_with_more: [u32; MAX_TERMS + 1],
}

impl Estimator {
    pub fn new() -> Self {
        Self { skim: Skim::default(), signs: Vec::new(), texts: Vec::new(), lines_with_more: [0; MAX_TERMS + 1] }
    }

    /// `from` is the place of the line's first sign.
    pub fn estimate(
        &mut self,
        prefilter: &Prefilter,
        matcher: &mut Matcher,
        agent: Agent,
        line: &[u8],
        from: usize,
    ) -> Estimate {
        let start = agent.envelope_bytes(line);
        let line = &line[start..];
        prefilter.list_signs(line, from.saturating_sub(start), &mut self.signs);
        let Some(&(last_sign, _)) = self.signs.last() else { return Estimate::Unclear };
        if !self.skim.read(agent, line, last_sign, needs_parsing) {
            return Estimate::Unclear;
        }
        let bytes = self.place_texts();
        let mut needles = 0;
        for text in &self.texts {
            for (_, sign) in &self.signs[text.signs.clone()] {
                let Sign::Needles(terms) = sign else { return Estimate::Unclear };
                needles |= terms;
            }
        }
        if needles == 0 {
            return Estimate::NoMatch;
        }
        if self.skim.may_hold_accent() && !self.texts.iter().all(|text| is_composed(&line[text.bytes.clone()])) {
            return Estimate::Unclear;
        }
        let terms = needles.count_ones() as usize;
        let is_rough = terms == 1 || self.lines_with_more[terms] >= ENOUGH_BETTER_LINES;
        let Some(mut evidence) = self.read_words(matcher, line, bytes, is_rough) else { return Estimate::Unclear };
        let present = evidence.counts.iter().filter(|&&count| count > 0).count();
        self.lines_with_more[..present].iter_mut().for_each(|lines| *lines = lines.saturating_add(1));
        evidence.has_phrase = evidence.has_phrase && self.may_hold_phrase(matcher, &evidence, line);
        Estimate::AtMost(evidence)
    }

    /// A rough reading stops looking at a term once it is found, and counts each later needle as that term.
    /// `None` if a word is not UTF-8.
    fn read_words(&self, matcher: &mut Matcher, line: &[u8], bytes: usize, is_rough: bool) -> Option<Evidence> {
        matcher.start_estimate();
        let mut found = 0;
        let mut assumed = [0u16; MAX_TERMS];
        for Text { bytes: range, signs, offset } in self.texts.iter().filter(|text| !text.signs.is_empty()) {
            let text = &line[range.clone()];
            let start = self.skim.decoded_offset(range.start);
            let mut read = 0;
            for &(at, sign) in &self.signs[signs.clone()] {
                let at = at - range.start;
                let terms = sign.terms();
                if is_rough && terms.is_power_of_two() && terms & found != 0 {
                    let count = &mut assumed[terms.trailing_zeros() as usize];
                    *count = count.saturating_add(1);
                } else if at >= read {
                    let mut word = word_at(text, at)?;
                    word.start += usize::from(self.skim.is_escaped(range.start + word.start));
                    read = word.end;
                    let offset = offset + self.skim.decoded_offset(range.start + word.start) - start;
                    found |= matcher.add_word(text, word, offset);
                }
            }
        }
        // Between two texts the entry has punctuation, so they are further apart than here.
        let is_in_one_text =
            |it: Range<usize>| !self.texts.iter().any(|text| it.start < text.offset && text.offset < it.end);
        let mut evidence = matcher.finish_estimate(bytes, (!is_rough).then_some(is_in_one_text));
        evidence.counts.iter_mut().zip(&assumed).for_each(|(count, more)| *count = count.saturating_add(*more));
        Some(evidence)
    }

    /// Gives each text its signs and its offset, and returns their length when decoded.
    fn place_texts(&mut self) -> usize {
        self.texts.clear();
        let mut offset = 0;
        let mut next = 0;
        let mut pass_signs_before = |end: usize| {
            next += self.signs[next..].iter().take_while(|(at, _)| *at < end).count();
            next
        };
        for bytes in self.skim.texts() {
            let signs = pass_signs_before(bytes.start)..pass_signs_before(bytes.end);
            self.texts.push(Text { bytes: bytes.clone(), signs, offset });
            offset += self.skim.decoded_offset(bytes.end) - self.skim.decoded_offset(bytes.start);
        }
        offset
    }

    /// The phrase holds every term, so only the surroundings of the rarest one are decoded.
    fn may_hold_phrase(&self, matcher: &Matcher, evidence: &Evidence, line: &[u8]) -> bool {
        let query = matcher.query();
        let rarest = (0..evidence.counts.len()).min_by_key(|&term| evidence.counts[term]).unwrap_or(0);
        self.texts.iter().any(|Text { bytes: text, signs, .. }| {
            self.signs[signs.clone()].iter().filter(|(_, sign)| sign.terms() & 1 << rarest != 0).any(|&(at, _)| {
                let start = self.reach(line, (text.start..at).rev(), query.longest_phrase());
                let end = self.reach(line, at..text.end, query.longest_phrase());
                // It may run on from one text into another, and then holds the word at the edge.
                let may_hold = |word: Option<&str>| self.texts.len() > 1 && word.is_none_or(|it| query.may_hold(it));
                (start.is_none() && may_hold(self.decoded(line, text.start..at + 1).split_whitespace().next()))
                    || (end.is_none() && may_hold(self.decoded(line, at..text.end).split_whitespace().next_back()))
                    || matcher.has_phrase(&self.decoded(line, start.unwrap_or(text.start)..end.unwrap_or(text.end)))
            })
        })
    }

    /// The first of `places` with over `bytes` before it that are no white space.
    fn reach(&self, line: &[u8], places: impl Iterator<Item = usize>, bytes: usize) -> Option<usize> {
        places.filter(|&at| !matches!(line[at], b' ' | b'\\') && !self.skim.is_escaped(at)).nth(bytes)
    }

    fn decoded(&self, line: &[u8], range: Range<usize>) -> String {
        let bytes = range.filter_map(|at| match (line[at], self.skim.is_escaped(at)) {
            (b'\\', false) => None,
            (b'n' | b'r' | b't' | b'f', true) => Some(b' '),
            (b'b', true) => Some(b'\x08'),
            (byte, _) => Some(byte),
        });
        lossy(bytes.collect())
    }
}

/// The run of letters and digits that holds byte `at`. `None` if it is not UTF-8.
#[inline]
fn word_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let run = |holds: fn(&u8) -> bool| {
        let start = text[..at].iter().rposition(|byte| !holds(byte)).map_or(0, |before| before + 1);
        start..text[at..].iter().position(|byte| !holds(byte)).map_or(text.len(), |length| at + length)
    };
    let ascii = run(u8::is_ascii_alphanumeric);
    if text[..ascii.start].last().is_none_or(u8::is_ascii) && text.get(ascii.end).is_none_or(u8::is_ascii) {
        return Some(ascii);
    }
    let wide = run(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    let word = word_around(str::from_utf8(&text[wide.clone()]).ok()?, at - wide.start);
    Some(wide.start + word.start..wide.start + word.end)
}

/// False if a search would see other characters than these.
fn is_composed(raw: &[u8]) -> bool {
    simdutf8::basic::from_utf8(raw).is_ok_and(|text| matches!(composed(text.into()), Cow::Borrowed(_)))
}
