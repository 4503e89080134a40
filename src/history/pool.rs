//! The matches so far, in bounded memory, and how many there are of each kind.

use super::candidate::{Candidate, Finding};
use super::ranking::{REACH, Ranking};
use super::request::Filter;
use super::result::LeftOut;
use crate::session::{Copies, Extent, Role};
use crate::text::query::Query;
use crate::text::rank::{Corpus, Scorer};

/// Guards memory: past this many candidates, all but the best and their neighbours are only counted.
const CAPACITY: usize = 400_000;
const KEPT_WHEN_FULL: usize = CAPACITY / 2 / (2 * REACH + 1);
/// An entry of this length is neither rewarded nor penalised for it.
const TYPICAL_ENTRY_BYTES: usize = 2_000;

pub struct Pool<'a> {
    query: &'a Query,
    filter: &'a Filter,
    /// In file order.
    pub candidates: Vec<Candidate>,
    /// What is known of the candidates that were let go.
    dropped: Tally,
    corpus_without_candidates: Corpus,
}

/// How many matches there are.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub matches: u64,
    pub left_out: LeftOut,
    pub is_estimate: bool,
}

impl Tally {
    fn add(&mut self, finding: &Finding, filter: &Filter, is_on_branch: bool) {
        self.is_estimate |= finding.is_estimate();
        let count = match finding.role {
            _ if !is_on_branch => &mut self.left_out.other_branches,
            role if filter.includes(role) => &mut self.matches,
            Role::ToolResult => &mut self.left_out.tool_results,
            _ => &mut self.left_out.bash_output,
        };
        *count += u64::from(finding.is_likely());
    }
}

impl<'a> Pool<'a> {
    pub fn new(query: &'a Query, filter: &'a Filter) -> Self {
        let corpus_without_candidates = Corpus::new(query);
        Self { query, filter, candidates: Vec::new(), dropped: Tally::default(), corpus_without_candidates }
    }

    pub fn add(&mut self, entries_searched: u64, candidates: Vec<Candidate>) {
        self.corpus_without_candidates.add_texts(entries_searched);
        self.candidates.extend(candidates);
        if self.candidates.len() > CAPACITY {
            self.make_room();
        }
    }

    fn make_room(&mut self) {
        let scorer = self.scorer();
        let mut is_kept = vec![false; self.candidates.len()];
        for index in Ranking::new(&mut self.candidates, self.filter, scorer).likeliest(KEPT_WHEN_FULL) {
            is_kept[index] = true;
        }
        let mut is_kept = is_kept.into_iter();
        for Candidate { finding, .. } in self.candidates.extract_if(.., |_| is_kept.next() != Some(true)) {
            self.dropped.add(&finding, self.filter, true);
            if self.filter.includes(finding.role) {
                self.corpus_without_candidates.add_match(&finding.evidence);
            }
        }
        self.dropped.is_estimate = true;
    }

    /// Counts and lets go of the candidates on other branches.
    pub fn keep_to(&mut self, branches: &[Extent]) {
        let is_elsewhere = |it: &mut Candidate| !branches[it.at.session].holds(it.at.offset);
        for Candidate { finding, .. } in self.candidates.extract_if(.., is_elsewhere) {
            self.dropped.add(&finding, self.filter, false);
        }
    }

    /// The indices of all candidates that have yet to be parsed, unless their lines take more than `room` bytes.
    pub fn all_unsure_within(&self, mut room: usize) -> Option<Vec<usize>> {
        let mut indices = Vec::new();
        for (index, candidate) in self.candidates.iter().enumerate().filter(|(_, it)| it.is_unsure()) {
            room = room.checked_sub(candidate.at.bytes)?;
            indices.push(index);
        }
        Some(indices)
    }

    /// Counts each entry once, however many forks copied it. `copies` has those that were met before.
    pub fn tally(&self, copies: &mut Copies, first_session: usize) -> Tally {
        let mut tally = self.dropped;
        for Candidate { at, finding, .. } in self.candidates.iter().filter(|it| !it.is_refuted) {
            if !finding.fingerprint.is_some_and(|it| copies.is_copy(first_session + at.session, it)) {
                tally.add(finding, self.filter, true);
            }
        }
        tally
    }

    /// Weighs each term by how rare it is among the entries that the filter includes.
    pub fn scorer(&self) -> Scorer {
        let mut corpus = self.corpus_without_candidates.clone();
        let included = self.candidates.iter().filter(|it| !it.is_refuted && self.filter.includes(it.finding.role));
        included.for_each(|candidate| corpus.add_match(&candidate.finding.evidence));
        corpus.scorer(self.query, TYPICAL_ENTRY_BYTES)
    }
}
