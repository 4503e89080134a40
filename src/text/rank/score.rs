//! Turns evidence into a score, once it is known how rare each term is.

use super::matcher::Evidence;
use crate::text::query::Query;

/// Low, because code and logs repeat a word without being any more about it.
const SATURATION: f32 = 0.5;
/// BM25's usual value. It keeps a long text from winning by holding every word somewhere.
const LENGTH_PENALTY: f32 = 0.75;
/// Above 1, so that one rare word outweighs the filler of a question.
const RARITY_POWER: f32 = 1.3;
/// Lets one sentence with all the words beat a text in which they are scattered.
const NEAR_BONUS: f32 = 0.6;
/// What a term is worth where it is only part of a longer word.
const PARTIAL_SHARE: f32 = 0.6;

/// How many texts were searched, and how many held each term.
#[derive(Clone, Debug)]
pub struct Corpus {
    texts: u64,
    holding: Vec<u64>,
}

impl Corpus {
    pub fn new(query: &Query) -> Self {
        Self { texts: 0, holding: vec![0; query.terms.len()] }
    }

    /// Counts texts, whether or not they matched.
    pub fn add_texts(&mut self, texts: u64) {
        self.texts += texts;
    }

    /// Counts the terms that one of those texts holds.
    pub fn add_match(&mut self, evidence: &Evidence) {
        for (holding, &count) in self.holding.iter_mut().zip(&evidence.counts) {
            *holding += u64::from(count > 0);
        }
    }

    /// `typical_bytes` is the length at which a text is neither rewarded nor penalised.
    pub fn scorer(&self, query: &Query, typical_bytes: usize) -> Scorer {
        let rarity =
            |holding: u64| (1.0 + (self.texts.saturating_sub(holding) as f32 + 0.5) / (holding as f32 + 0.5)).ln();
        let weights = query
            .terms
            .iter()
            .zip(&self.holding)
            .map(|(term, &holding)| term.weight * rarity(holding).powf(RARITY_POWER));
        Scorer { weights: weights.collect(), typical_bytes: typical_bytes.max(1) as f32 }
    }
}

/// Scores evidence by fixed weights.
pub struct Scorer {
    weights: Vec<f32>,
    typical_bytes: f32,
}

impl Scorer {
    /// Each term's weight, rarity included, in the order of [`Query::terms`].
    pub fn weights(&self) -> &[f32] {
        &self.weights
    }

    /// From 0 to 1 without the exact phrase and from 1 to 2 with it. `prior`, at most 1, is how
    /// likely a text of this kind is the one that is wanted.
    pub fn score(&self, evidence: &Evidence, prior: f32) -> f32 {
        f32::from(u8::from(evidence.has_phrase)) + prior * self.earnings(evidence).sum::<f32>()
    }

    /// What each term adds to the score. Together they are at most 1.
    pub fn earnings(&self, evidence: &Evidence) -> impl Iterator<Item = f32> {
        let length = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * evidence.bytes as f32 / self.typical_bytes;
        let possible = f32::EPSILON + self.weights.iter().sum::<f32>() * (SATURATION + 1.0 + NEAR_BONUS);
        self.weights.iter().zip(&evidence.counts).enumerate().map(move |(index, (weight, &count))| {
            let count = f32::from(count);
            let near = if evidence.near & (1 << index) == 0 { 0.0 } else { NEAR_BONUS };
            let share = if evidence.partial & (1 << index) == 0 { 1.0 } else { PARTIAL_SHARE };
            share * weight * (count * (SATURATION + 1.0) / (count + SATURATION * length) + near) / possible
        })
    }
}
