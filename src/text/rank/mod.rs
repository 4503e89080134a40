//! The one ranking, for history entries and web passages: an exact phrase first, then BM25 with a
//! bonus for terms that stand close together.
//!
//! A [`Matcher`] reads each text once and keeps only its [`Evidence`]. Scores come afterwards,
//! when the [`Corpus`] knows how rare each term is.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::fold::{fold_into, is_unspaced, is_word_char};
use super::query::Query;
use super::terms::{root, term, tokens, word_around};

/// Low, because code and logs repeat a word without being any more about it.
const SATURATION: f32 = 0.5;
const LENGTH_PENALTY: f32 = 0.75;
/// Above 1, so that one rare word outweighs the filler of a question.
const RARITY_POWER: f32 = 1.3;
/// Terms within this many bytes of each other are about the same thing.
const NEAR_BYTES: usize = 120;
const NEAR_BONUS: f32 = 0.6;
/// A shorter query inside another word is an accident; a longer one may be part of a hash or name.
const MIN_FRAGMENT_BYTES: usize = 4;
const MAX_CACHED_WORDS: usize = 4_096;
const MAX_CACHED_WORD_BYTES: usize = 64;

/// What one text shows of a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    /// Occurrences of each of the query's terms.
    pub counts: Box<[u16]>,
    /// The terms of the densest stretch, as bits.
    pub near: u64,
    /// The whole query occurs, as whole words.
    pub has_phrase: bool,
    pub bytes: usize,
    /// The bytes that show the match best.
    pub focus: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
struct Occurrence {
    bytes: Range<usize>,
    term: usize,
}

/// Holds scratch space and a word cache, so give each thread its own.
pub struct Matcher {
    query: Query,
    known_words: FxHashMap<Box<str>, Box<[Occurrence]>>,
    found: Vec<Occurrence>,
}

impl Matcher {
    pub fn new(query: &Query) -> Self {
        Self { query: query.clone(), known_words: FxHashMap::default(), found: Vec::new() }
    }

    pub fn query(&self) -> &Query {
        &self.query
    }

    /// `None` if the text does not match.
    pub fn evidence(&mut self, text: &str) -> Option<Evidence> {
        let mut first_quote = None;
        for quoted in &self.query.quoted {
            let start = text.find(quoted.as_str())?;
            first_quote.get_or_insert(start..start + quoted.len());
        }
        self.find_terms(text);
        let mut counts = vec![0u16; self.query.terms.len()].into_boxed_slice();
        for occurrence in &self.found {
            counts[occurrence.term] = counts[occurrence.term].saturating_add(1);
        }

        // The pieces of a word are missing where the text spells it in another case.
        let has_every_word = self.query.terms.iter().zip(&counts).all(|(term, &count)| count > 0 || term.weight < 1.0);
        let phrase = has_every_word.then(|| self.whole_phrase(text)).flatten();
        let (near, densest) = self.densest_stretch();
        let focus = phrase.clone().or(first_quote).or(densest).or_else(|| self.fragment(text))?;
        Some(Evidence { counts, near, has_phrase: phrase.is_some(), bytes: text.len(), focus })
    }

    /// The bytes of `text` that match, in order and without overlap.
    pub fn highlights(&mut self, text: &str) -> Vec<Range<usize>> {
        self.find_terms(text);
        let mut ranges: Vec<_> = self.found.iter().map(|occurrence| occurrence.bytes.clone()).collect();
        ranges.extend(self.whole_phrase(text).or_else(|| self.fragment(text)));
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|later, earlier| {
            let overlaps = later.start <= earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        ranges
    }

    /// Splits only the words that the needles point at.
    fn find_terms(&mut self, text: &str) {
        let Self { query, known_words, found } = self;
        found.clear();
        let mut from = 0;
        while let Some(at) = query.needles.next(text.as_bytes(), from) {
            let range = word_around(text, at);
            let word = &text[range.clone()];
            let mut record = |within: &[Occurrence]| {
                found.extend(within.iter().map(|Occurrence { bytes, term }| Occurrence {
                    bytes: range.start + bytes.start..range.start + bytes.end,
                    term: *term,
                }));
            };
            if let Some(known) = known_words.get(word) {
                record(known);
            } else {
                let within = terms_in_word(query, word);
                record(&within);
                if known_words.len() < MAX_CACHED_WORDS && word.len() <= MAX_CACHED_WORD_BYTES {
                    known_words.insert(word.into(), within.into());
                }
            }
            from = range.end.max(at + 1);
        }
    }

    fn whole_phrase(&self, text: &str) -> Option<Range<usize>> {
        self.query
            .phrase
            .find_iter(text)
            .map(|found| found.range())
            .find(|range| is_token_edge(text, range.start) && is_token_edge(text, range.end))
    }

    fn fragment(&self, text: &str) -> Option<Range<usize>> {
        self.query.phrase.find(text).map(|found| found.range()).filter(|range| range.len() >= MIN_FRAGMENT_BYTES)
    }

    fn densest_stretch(&self) -> (u64, Option<Range<usize>>) {
        let terms = &self.query.terms;
        // Rarity is not known yet, and longer terms tend to be rarer.
        let worth = |index: usize| (terms[index].weight * 100.0) as usize * (4 + terms[index].text.len().min(8));
        let mut inside = [0u32; super::query::MAX_TERMS];
        let (mut first, mut mask, mut total) = (0, 0u64, 0);
        let mut best = (0, 0, None);
        for last in &self.found {
            if inside[last.term] == 0 {
                (mask, total) = (mask | 1 << last.term, total + worth(last.term));
            }
            inside[last.term] += 1;
            loop {
                let oldest = &self.found[first];
                if inside[oldest.term] == 1 && last.bytes.start - oldest.bytes.start <= NEAR_BYTES {
                    break;
                }
                inside[oldest.term] -= 1;
                if inside[oldest.term] == 0 {
                    (mask, total) = (mask & !(1 << oldest.term), total - worth(oldest.term));
                }
                first += 1;
            }
            if total > best.0 || best.2.is_none() {
                best = (total, mask, Some(self.found[first].bytes.start..last.bytes.end));
            }
        }
        (best.1, best.2)
    }
}

fn terms_in_word(query: &Query, word: &str) -> Vec<Occurrence> {
    let (mut found, mut folded) = (Vec::new(), String::new());
    tokens(word, |bytes, _| {
        fold_into(&word[bytes.clone()], &mut folded);
        if query.terms.iter().any(|term| folded.starts_with(root(&term.text))) {
            let text = term(&folded);
            found.extend(query.terms.iter().position(|term| term.text == text).map(|term| Occurrence { bytes, term }));
        }
    });
    found
}

fn is_token_edge(text: &str, at: usize) -> bool {
    let (Some(before), Some(after)) = (text[..at].chars().next_back(), text[at..].chars().next()) else { return true };
    let joins = |c: char| is_word_char(c) && !is_unspaced(c);
    !joins(before) || !joins(after) || (before.is_lowercase() && after.is_uppercase())
}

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
        let length = 1.0 - LENGTH_PENALTY + LENGTH_PENALTY * evidence.bytes as f32 / self.typical_bytes;
        let (mut earned, mut possible) = (0.0, f32::EPSILON);
        for (index, (weight, &count)) in self.weights.iter().zip(&evidence.counts).enumerate() {
            let count = f32::from(count);
            let near = if evidence.near & (1 << index) == 0 { 0.0 } else { NEAR_BONUS };
            earned += weight * (count * (SATURATION + 1.0) / (count + SATURATION * length) + near);
            possible += weight * (SATURATION + 1.0 + NEAR_BONUS);
        }
        f32::from(u8::from(evidence.has_phrase)) + prior * earned / possible
    }
}

#[cfg(test)]
mod tests;
