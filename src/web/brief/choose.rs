//! Fills a budget with the best passages.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::budget::Budget;
use super::{labels, render};
use crate::web::passages::{Document, Kind};
use crate::web::weights::WEIGHTS;

/// Bounds the work on a huge page. No brief holds as many passages.
const MAX_CANDIDATES: usize = 2_000;
/// Beyond these sizes, a passage's length makes no more difference to its rank.
const SHORT_PASSAGE_BYTES: usize = 100;
const LONG_PASSAGE_BYTES: usize = 1_000;

/// The passages taken from one document.
pub struct Choice<'a> {
    document: &'a Document<'a>,
    budget: Budget,
    taken: BTreeSet<usize>,
    sections: FxHashSet<usize>,
}

impl<'a> Choice<'a> {
    pub fn new(document: &'a Document<'a>, budget: Budget) -> Self {
        Self { document, budget, taken: BTreeSet::new(), sections: FxHashSet::default() }
    }

    /// In the order of the text.
    pub fn taken(&self) -> impl Iterator<Item = usize> {
        self.taken.iter().copied()
    }

    pub fn take(&mut self, index: usize) {
        self.taken.insert(index);
        self.sections.insert(self.document.passages[index].section);
    }

    /// What taking a passage would add, with the heading, fence or table header that it needs.
    pub fn cost_of(&self, index: usize) -> usize {
        let passage = &self.document.passages[index];
        let budget = self.budget;
        let heading = match self.sections.contains(&passage.section) {
            true => 0,
            false => budget.cost(&render::heading(self.document, passage.section, None)) + "##  @0000000\n".len(),
        };
        let follows = index > 0 && self.taken.contains(&(index - 1));
        let frame = match passage.kind {
            Kind::Title => return heading,
            Kind::Code { language } => budget.cost(language) + "```\n…\n```\n".len(),
            Kind::Row { header: Some(header) } if !follows => {
                budget.cost(&render::table_header(self.document, header)) + 4
            }
            Kind::Plain if !follows => "… @0000000\n".len(),
            _ if follows => 2,
            _ => "…\n\n".len(),
        };
        heading + frame + budget.cost(&render::body(self.document, passage))
    }
}

/// For each document, the passages that fit in `room` together, best scores first.
pub fn best<'a>(documents: &[&'a Document<'a>], scores: &[Vec<f32>], budget: Budget, room: usize) -> Vec<Choice<'a>> {
    let mut choices: Vec<Choice> = documents.iter().map(|document| Choice::new(document, budget)).collect();
    let mut ranked: Vec<(f32, usize, usize)> = Vec::new();
    for (source, scores) in scores.iter().enumerate() {
        let scored = documents[source].passages.iter().zip(scores).enumerate().filter(|(_, (_, score))| **score > 0.0);
        ranked.extend(scored.map(|(index, (passage, score))| {
            (
                score
                    / (passage.bytes.len().clamp(SHORT_PASSAGE_BYTES, LONG_PASSAGE_BYTES) as f32).powf(WEIGHTS.length),
                source,
                index,
            )
        }));
    }
    ranked.sort_by(|left, right| right.0.total_cmp(&left.0));
    let floor = ranked.first().map_or(0.0, |best| best.0 * WEIGHTS.floor);

    // Every source gets a word in before any gets a second.
    let mut heard = FxHashSet::default();
    let leaders = ranked
        .iter()
        .filter(|&&(_, source, index)| documents[source].passages[index].kind != Kind::Title && heard.insert(source));
    let others = ranked.iter().take(MAX_CANDIDATES).take_while(|candidate| candidate.0 >= floor);
    let mut left = room;
    for &(_, source, index) in leaders.chain(others) {
        let choice = &mut choices[source];
        // A passage that has no room for its label still says more than none.
        for index in std::iter::once(index).chain(labels::above(documents[source], index)) {
            if !choice.taken.contains(&index) {
                let Some(rest) = left.checked_sub(choice.cost_of(index)) else { break };
                choice.take(index);
                left = rest;
            }
        }
    }
    choices
}
