//! What an entry shows of the query, read from its raw line.
//!
//! The counts of the terms are exact. Everything else errs in the entry's favour, so its true score is never
//! above that of its estimate.

use std::borrow::Cow;
use std::ops::Range;

use super::prefilter::{Prefilter, Sign};
use super::searchable::is_own_tool;
use crate::session::{Agent, Skim};
use crate::text::fold::composed;
use crate::text::lossy;
use crate::text::rank::{Evidence, Matcher};
use crate::text::terms::word_around;

pub enum Estimate {
    AtMost(Evidence),
    NoMatch,
    /// Only the parsed entry can tell.
    Unclear,
}

/// Holds scratch space, so each thread has its own.
#[derive(Default)]
pub struct Estimator {
    skim: Skim,
    signs: Vec<(usize, Sign)>,
}

impl Estimator {
    /// `from` is the place of the line's first sign.
    pub fn estimate(
        &mut self,
        prefilter: &Prefilter,
        matcher: &mut Matcher,
        agent: Agent,
        line: &[u8],
        from: usize,
    ) -> Estimate {
        prefilter.list_signs(line, from, &mut self.signs);
        let Some(&(last_sign, _)) = self.signs.last() else { return Estimate::Unclear };
        if !self.skim.read(agent, line, last_sign, is_own_tool) {
            return Estimate::Unclear;
        }

        matcher.start_estimate();
        let mut bytes = 0;
        let mut texts_with_signs = 0;
        for range in self.skim.texts() {
            let Some(text) = as_searched(&line[range.clone()]) else { return Estimate::Unclear };
            bytes += self.skim.decoded_offset(range.end) - self.skim.decoded_offset(range.start);
            let signs = self.signs_in(range);
            texts_with_signs += usize::from(!signs.is_empty());
            let mut read = 0;
            for &(at, sign) in signs {
                if sign == Sign::Unclear {
                    return Estimate::Unclear;
                }
                if at - range.start >= read {
                    let mut word = word_around(text, at - range.start);
                    word.start += usize::from(self.skim.is_escaped(range.start + word.start));
                    read = word.end;
                    let offset = self.skim.decoded_offset(range.start + word.start);
                    matcher.add_word(text, word, offset);
                }
            }
        }
        if texts_with_signs == 0 {
            return Estimate::NoMatch;
        }
        let mut evidence = matcher.finish_estimate(bytes, texts_with_signs == 1);
        evidence.has_phrase = evidence.has_phrase && self.may_hold_phrase(matcher, &evidence, line);
        Estimate::AtMost(evidence)
    }

    fn signs_in(&self, range: &Range<usize>) -> &[(usize, Sign)] {
        let before = |end: usize| self.signs.partition_point(|&(at, _)| at < end);
        &self.signs[before(range.start)..before(range.end)]
    }

    /// The phrase holds every term, so only the surroundings of the rarest one are decoded.
    fn may_hold_phrase(&self, matcher: &Matcher, evidence: &Evidence, line: &[u8]) -> bool {
        let query = matcher.query();
        let Some(needles) = query.needles() else { return true };
        let rarest = (0..evidence.counts.len()).min_by_key(|&term| evidence.counts[term]).unwrap_or(0);
        self.skim.texts().iter().any(|text| {
            let places = self.signs_in(text).iter().map(|&(at, _)| at);
            places.filter(|&at| needles.spelled_by(&line[at..]) & 1 << rarest != 0).any(|at| {
                let start = self.reach(line, (text.start..at).rev(), query.longest_phrase());
                let end = self.reach(line, at..text.end, query.longest_phrase());
                // It may run on into the next text.
                if self.skim.texts().len() > 1 && (start.is_none() || end.is_none()) {
                    return true;
                }
                matcher.has_phrase(&self.decoded(line, start.unwrap_or(text.start)..end.unwrap_or(text.end)))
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

/// `None` if a search would see other characters than these.
fn as_searched(raw: &[u8]) -> Option<&str> {
    let text = simdutf8::basic::from_utf8(raw).ok()?;
    matches!(composed(text.into()), Cow::Borrowed(_)).then_some(text)
}
