//! Puts the candidates in order, and parses no more of them than it takes to be sure of the best.
//!
//! An estimate never scores below the truth. So once the best of what is left is exact, it is the next hit.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::candidate::{Asks, Candidate, Part};
use super::request::Filter;
use crate::Result;
use crate::session::Copies;
use crate::text::query::MAX_TERMS;
use crate::text::rank::Scorer;

/// What an entry can borrow from the one before it and the one after it, and from a question just before it.
const SHARE_BEFORE: f32 = 0.5;
const SHARE_AFTER: f32 = 0.2;
const SHARE_OF_QUESTION: f32 = 0.8;
/// Each step further away leaves this much, up to `REACH` steps.
const FADING: f32 = 0.8;
pub const REACH: usize = 3;
/// A longer entry names its subject itself, and borrows less.
const SHORT_ENTRY_BYTES: f32 = 400.0;
/// A note is long and says each thing once, so by its words alone it loses to any short remark on the same subject.
/// It counts as if it had matched this often, and with all the words as if it had the phrase. No note is estimated.
const NOTE_REPEATS: i32 = 4;
/// Added to a score that rests on an estimate, so that rounding cannot put it below the exact one.
const ROUNDING: f32 = 1e-5;
/// Estimates are checked on all threads, in batches that grow from the first size to the last.
const FIRST_BATCH: usize = 32;
const LAST_BATCH: usize = 1_024;
/// They grow slowly, because much of the last one is parsed in vain.
const BATCH_GROWTH_DIVISOR: usize = 8;
/// Fewer than this are scored sooner than another thread wakes.
const CANDIDATES_PER_THREAD: usize = 1_024;

/// A candidate, by its index, and its score.
pub struct Ranked {
    pub index: usize,
    pub score: f32,
}

pub struct Ranking<'a> {
    candidates: &'a mut [Candidate],
    /// The indices of those that the filter includes. A `rank` is a place in this list.
    included: Vec<usize>,
    scorer: Scorer,
    /// For each rank, what each term earns.
    earned: Vec<f32>,
}

/// Orders as a heap wants it: the highest score first, and of equals the one that a fork may have copied.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Waiting {
    /// The bits of a score, which is never negative, order as it does.
    score_bits: u32,
    rank: Reverse<u32>,
    is_exact: bool,
}

impl Waiting {
    fn score(&self) -> f32 {
        f32::from_bits(self.score_bits)
    }

    fn rank(&self) -> usize {
        self.rank.0 as usize
    }
}

impl<'a> Ranking<'a> {
    pub fn new(candidates: &'a mut [Candidate], filter: &Filter, scorer: Scorer) -> Self {
        let is_included = |it: &Candidate| !it.is_refuted && filter.includes(it.finding.role);
        let indices = (0..candidates.len()).into_par_iter().with_min_len(CANDIDATES_PER_THREAD);
        let included: Vec<usize> = indices.filter(|&index| is_included(&candidates[index])).collect();
        let terms = scorer.weights().len();
        let mut earned = vec![0.0; included.len() * terms];
        // A query of only a quotation may have no term.
        let rows = earned.par_chunks_mut(terms.max(1)).zip(&included).with_min_len(CANDIDATES_PER_THREAD);
        rows.for_each(|(row, &index)| write_earnings(&scorer, &candidates[index], row));
        Self { candidates, included, scorer, earned }
    }

    /// The indices of the `count` best as they are estimated, and of their neighbours.
    pub fn likeliest(&self, count: usize) -> Vec<usize> {
        let mut waiting = self.queue();
        let best = std::iter::from_fn(|| waiting.pop()).take(count).map(|it| it.rank());
        best.flat_map(|rank| self.around(rank)).map(|rank| self.included[rank]).collect()
    }

    /// The best `limit`, best first, with each entry once however many forks copied it. `check` replaces the
    /// estimates of the candidates whose indices it gets.
    pub fn best(
        &mut self,
        limit: usize,
        mut check: impl FnMut(&mut [Candidate], &[usize]) -> Result<()>,
    ) -> Result<Vec<Ranked>> {
        let mut waiting = self.queue();
        let mut best: Vec<Ranked> = Vec::new();
        let mut copies = Copies::default();
        let mut batch_size = FIRST_BATCH;
        loop {
            // Equals of the last hit are looked at too, since the order among them is not the queue's.
            let least = best.get(limit - 1).map_or(0.0, |last| last.score);
            let mut next_if = |is_exact: bool| {
                let is_wanted = waiting.peek().is_some_and(|it| it.is_exact == is_exact && it.score() >= least);
                if is_wanted { waiting.pop() } else { None }
            };
            if let Some(next) = next_if(true) {
                let Candidate { at, finding, .. } = self.candidate(next.rank());
                if !finding.fingerprint.is_some_and(|fingerprint| copies.is_copy(at.session, fingerprint)) {
                    best.push(Ranked { index: self.included[next.rank()], score: next.score() });
                }
                continue;
            }
            let batch: Vec<usize> =
                std::iter::from_fn(|| next_if(false)).take(batch_size).map(|it| it.rank()).collect();
            if batch.is_empty() {
                break;
            }
            self.settle(&batch, &mut check)?;
            waiting.extend(batch.into_iter().filter(|&it| !self.candidate(it).is_refuted).map(|it| self.scored(it)));
            batch_size = (batch_size + batch_size / BATCH_GROWTH_DIVISOR).min(LAST_BATCH);
        }
        // Of equals, the later one is likelier to still hold.
        best.sort_by(|left, right| right.score.total_cmp(&left.score).then(right.index.cmp(&left.index)));
        best.truncate(limit);
        Ok(best)
    }

    /// Checks each of `ranks` or, if it has been checked, the neighbours that it borrows from.
    fn settle(&mut self, ranks: &[usize], check: impl FnOnce(&mut [Candidate], &[usize]) -> Result<()>) -> Result<()> {
        let mut unsure = Vec::new();
        for &rank in ranks {
            if self.candidate(rank).is_unsure() {
                unsure.push(rank);
            } else {
                let lends = |other: usize| self.lend(other, rank, &mut self.earned_by(rank).to_vec());
                unsure.extend(self.around(rank).filter(|&other| self.candidate(other).is_unsure() && lends(other)));
            }
        }
        unsure.sort_unstable();
        unsure.dedup();
        check(self.candidates, &unsure.iter().map(|&rank| self.included[rank]).collect::<Vec<_>>())?;
        let terms = self.scorer.weights().len();
        for rank in unsure {
            write_earnings(&self.scorer, &self.candidates[self.included[rank]], &mut self.earned[rank * terms..]);
        }
        Ok(())
    }

    fn queue(&self) -> BinaryHeap<Waiting> {
        let ranks = (0..self.included.len()).into_par_iter().with_min_len(CANDIDATES_PER_THREAD);
        ranks.map(|rank| self.scored(rank)).collect::<Vec<_>>().into()
    }

    /// An answer often leaves out the words of its question. So for each term, an entry earns at
    /// least a share of what its neighbours earn.
    fn scored(&self, rank: usize) -> Waiting {
        let own = self.earned_by(rank);
        let in_context = &mut [0f32; MAX_TERMS][..own.len()];
        in_context.copy_from_slice(own);
        let mut is_exact = !self.candidate(rank).is_unsure();
        for other in self.around(rank).filter(|&other| other != rank) {
            let has_lent = self.lend(other, rank, in_context);
            is_exact &= !(has_lent && self.candidate(other).is_unsure());
        }
        let finding = &self.candidate(rank).finding;
        let own: f32 = own.iter().sum();
        let need = (SHORT_ENTRY_BYTES / finding.evidence.bytes as f32).min(1.0);
        let borrowed = need * (in_context.iter().sum::<f32>() - own);
        let (mut has_phrase, mut worth) = (finding.evidence.has_phrase, finding.prior() * (own + borrowed));
        if finding.part == Part::Note {
            has_phrase |= self.earned_by(rank).iter().all(|&earned| earned > 0.0);
            worth = 1.0 - (1.0 - worth).powi(NOTE_REPEATS);
        }
        let score = f32::from(u8::from(has_phrase)) + worth;
        let score = if is_exact { score } else { score + ROUNDING };
        Waiting { score_bits: score.to_bits(), rank: Reverse(rank as u32), is_exact }
    }

    /// Raises `earned` to the borrower's share of what the lender earns. False if that changes nothing.
    fn lend(&self, lender: usize, borrower: usize, earned: &mut [f32]) -> bool {
        let Some(share) = share(self.candidate(lender), self.candidate(borrower)) else { return false };
        earned.iter_mut().zip(self.earned_by(lender)).fold(false, |has_lent, (own, theirs)| {
            let lends = share * theirs > *own;
            *own = own.max(share * theirs);
            has_lent | lends
        })
    }

    fn around(&self, rank: usize) -> std::ops::Range<usize> {
        rank.saturating_sub(REACH)..(rank + REACH + 1).min(self.included.len())
    }

    fn candidate(&self, rank: usize) -> &Candidate {
        &self.candidates[self.included[rank]]
    }

    fn earned_by(&self, rank: usize) -> &[f32] {
        let terms = self.scorer.weights().len();
        &self.earned[rank * terms..][..terms]
    }
}

/// Puts what each term earns the candidate at the start of `row`.
fn write_earnings(scorer: &Scorer, candidate: &Candidate, row: &mut [f32]) {
    row.iter_mut().zip(scorer.earnings(&candidate.finding.evidence)).for_each(|(earned, now)| *earned = now);
}

fn share(lender: &Candidate, borrower: &Candidate) -> Option<f32> {
    let steps = lender.at.place.abs_diff(borrower.at.place) as usize;
    if lender.is_refuted || lender.at.session != borrower.at.session || !(1..=REACH).contains(&steps) {
        return None;
    }
    let share = match lender.at.place < borrower.at.place {
        true if steps == 1 && lender.finding.asks != Asks::Nothing => SHARE_OF_QUESTION,
        true => SHARE_BEFORE,
        false => SHARE_AFTER,
    };
    Some((1..steps).fold(share, |share, _| share * FADING))
}
