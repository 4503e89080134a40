//! The best matches so far, in bounded memory.

use rustc_hash::FxHashSet;

use crate::session::Role;
use crate::store::Handle;
use crate::text::query::Query;
use crate::text::rank::{Corpus, Evidence};

/// Far more than any reply shows, because scores still move while term rarity is being counted.
const KEPT: usize = 2_048;
const TYPICAL_ENTRY_BYTES: usize = 2_000;

pub struct Candidate {
    pub session: usize,
    pub offset: u64,
    pub bytes: usize,
    pub line: u64,
    /// Equal for the copies that forks make of one entry.
    pub identity: u64,
    pub role: Role,
    /// The original in which the match is, if it is not in the entry itself.
    pub stowed: Option<Handle>,
    pub only_in_thinking: bool,
    pub evidence: Evidence,
    pub score: f32,
}

pub struct Pool<'a> {
    query: &'a Query,
    corpus: Corpus,
    candidates: Vec<Candidate>,
    identities: FxHashSet<u64>,
    matches: u64,
}

impl Candidate {
    /// People mostly look for what they said themselves, and least for a thought that only restates it.
    fn prior(&self) -> f32 {
        match self.role {
            Role::User => 1.0,
            _ if self.only_in_thinking => 0.68,
            _ => 0.8,
        }
    }
}

impl<'a> Pool<'a> {
    pub fn new(query: &'a Query) -> Self {
        Self { query, corpus: Corpus::new(query), candidates: Vec::new(), identities: FxHashSet::default(), matches: 0 }
    }

    pub fn add(&mut self, entries_searched: u64, candidates: impl IntoIterator<Item = Candidate>) {
        self.corpus.add_texts(entries_searched);
        for candidate in candidates {
            self.corpus.add_match(&candidate.evidence);
            if self.identities.insert(candidate.identity) {
                self.matches += 1;
                self.candidates.push(candidate);
            }
        }
        if self.candidates.len() > 4 * KEPT {
            self.keep_best(KEPT);
            self.identities = self.candidates.iter().map(|candidate| candidate.identity).collect();
        }
    }

    /// The best `limit`, best first, and how many entries matched.
    pub fn finish(mut self, limit: usize) -> (Vec<Candidate>, u64) {
        self.keep_best(limit);
        self.candidates.sort_by(better_first);
        (self.candidates, self.matches)
    }

    fn keep_best(&mut self, count: usize) {
        let scorer = self.corpus.scorer(self.query, TYPICAL_ENTRY_BYTES);
        for candidate in &mut self.candidates {
            candidate.score = scorer.score(&candidate.evidence, candidate.prior());
        }
        if self.candidates.len() > count {
            self.candidates.select_nth_unstable_by(count, better_first);
            self.candidates.truncate(count);
        }
    }
}

/// Of equals, the later one is likelier to still hold.
fn better_first(left: &Candidate, right: &Candidate) -> std::cmp::Ordering {
    right.score.total_cmp(&left.score).then((right.session, right.offset).cmp(&(left.session, left.offset)))
}
