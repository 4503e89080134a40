//! Scores passages with the shared ranking. An answer often lacks the question's words, which
//! stand in its heading or in the sentence before it, so each passage is scored at three widths.

use std::sync::LazyLock;

use regex::Regex;

use super::passages::{Document, Kind, Passage};
use super::related::related_words;
use super::weights::WEIGHTS;
use crate::text::query::{MAX_TERMS, Query};
use crate::text::rank::{Corpus, Evidence, Matcher, Scorer};
use crate::text::terms::term;
use crate::{Cancel, Result};

/// The typical sizes of a passage, of one with its neighbours, and of a section.
const WIDTHS: [usize; 3] = [240, 720, 1_500];
/// A shorter passage is scored as if this long, or a bare label would beat the sentence that explains it.
const MIN_SCORED_BYTES: usize = 200;
/// A related word this close to the best match counts as part of it.
const RELATED_NEAR_BYTES: usize = 120;
/// How many items of a list share the score of the sentence that ends in a colon before it.
const INTRODUCED_ITEMS: usize = 4;
/// A page's first passages, which mostly say what it is about, get the opening bonus.
const OPENING_PASSAGES: usize = 6;
/// Shorter prose, such as "Note", does not part a listing from the sentence that introduces it.
const LABEL_BYTES: usize = 12;

/// What one document's passages and section titles show of a query.
struct Findings {
    passages: Vec<Evidence>,
    titles: Vec<Evidence>,
}

/// For each document, each passage's score. Zero means that nothing near it bears on the question.
pub fn score(documents: &[&Document], question: &str, cancel: &Cancel) -> Result<Vec<Vec<f32>>> {
    let query = Query::question(question)?;
    let literal = find(documents, &query, cancel)?;
    let mut scores = score_findings(documents, &literal, &query);
    if let Some(widened) = with_related_words(documents, literal, &query, cancel)? {
        let loose = score_findings(documents, &widened, &query);
        let pairs = scores.iter_mut().flatten().zip(loose.iter().flatten());
        pairs.for_each(|(score, loose)| *score += WEIGHTS.related * loose);
    }

    let wants_example = asks_how(question);
    for (document, scores) in documents.iter().zip(&mut scores) {
        weigh_by_place(document, scores, wants_example);
    }
    Ok(scores)
}

fn find(documents: &[&Document], query: &Query, cancel: &Cancel) -> Result<Vec<Findings>> {
    let mut matcher = Matcher::new(query);
    let mut evidence_in = |text: &str| {
        cancel.check()?;
        Ok(matcher.evidence(text).unwrap_or_else(|| nothing(query.terms().len(), text.len())))
    };
    let findings = documents.iter().map(|document| {
        let passages =
            document.passages.iter().map(|passage| evidence_in(&document.visible(passage))).collect::<Result<_>>()?;
        let titles = document.sections.iter().map(|section| evidence_in(&section.title)).collect::<Result<_>>()?;
        Ok(Findings { passages, titles })
    });
    findings.collect()
}

/// `findings` as if each related word were the word that was asked for.
fn with_related_words(
    documents: &[&Document],
    mut findings: Vec<Findings>,
    query: &Query,
    cancel: &Cancel,
) -> Result<Option<Vec<Findings>>> {
    let related = related_words(query);
    if related.is_empty() {
        return Ok(None);
    }
    let words: Vec<&str> = related.iter().take(MAX_TERMS).map(|&(word, _)| word).collect();
    let wider = Query::question(&words.join(" "))?;
    let place_of = |word: &str| wider.terms().iter().position(|known| known.text == term(word));
    let places: Vec<(usize, usize)> =
        related.iter().filter_map(|&(word, asked)| Some((place_of(word)?, asked))).collect();
    for (own, more) in findings.iter_mut().zip(find(documents, &wider, cancel)?) {
        for (own, more) in own.passages.iter_mut().zip(&more.passages).chain(own.titles.iter_mut().zip(&more.titles)) {
            for &(from, to) in places.iter().filter(|&&(from, _)| more.counts[from] > 0) {
                own.counts[to] = own.counts[to].saturating_add(more.counts[from]);
                if own.near == 0 || more.focus.start.abs_diff(own.focus.start) < RELATED_NEAR_BYTES {
                    own.near |= 1 << to;
                }
            }
        }
    }
    Ok(Some(findings))
}

fn asks_how(question: &str) -> bool {
    static HOW: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i)\bhow (to|(do|can|should|would) (i|you|we))\b|\b(example|command|syntax|code)\b")
            .expect("valid")
    });
    HOW.is_match(question)
}

fn nothing(terms: usize, bytes: usize) -> Evidence {
    Evidence { counts: vec![0; terms].into(), near: 0, partial: 0, has_phrase: false, bytes, focus: 0..0 }
}

/// Adds `part`'s terms to `whole`, as if its text had been appended.
fn absorb(whole: &mut Evidence, part: &Evidence) {
    whole.counts.iter_mut().zip(&part.counts).for_each(|(count, more)| *count = count.saturating_add(*more));
    whole.bytes += part.bytes;
}

/// Scores as parts of the best one.
fn score_findings(documents: &[&Document], findings: &[Findings], query: &Query) -> Vec<Vec<f32>> {
    let mut corpus = Corpus::new(query);
    for evidence in findings.iter().flat_map(|found| &found.passages) {
        corpus.add_texts(1);
        corpus.add_match(evidence);
    }
    let scorers = WIDTHS.map(|bytes| corpus.scorer(query, bytes));
    let mut scores: Vec<Vec<f32>> =
        documents.iter().zip(findings).map(|(document, found)| score_document(document, found, &scorers)).collect();
    let best = scores.iter().flatten().copied().fold(f32::EPSILON, f32::max);
    scores.iter_mut().flatten().for_each(|score| *score /= best);
    scores
}

fn score_document(document: &Document, Findings { passages, titles }: &Findings, scorers: &[Scorer; 3]) -> Vec<f32> {
    let [alone, with_neighbours, in_section] = scorers;
    let empty = nothing(alone.weights().len(), 0);
    // What the titles above a section add to every passage in it.
    let heading_of = |section: usize| {
        let mut heading = empty.clone();
        document.lineage(section).for_each(|above| absorb(&mut heading, &titles[above]));
        Evidence { bytes: 0, near: titles[section].near, ..heading }
    };
    let headings: Vec<Evidence> = (0..titles.len()).map(heading_of).collect();
    let score_under = |scorer: &Scorer, mut evidence: Evidence, section: usize| {
        absorb(&mut evidence, &headings[section]);
        scorer.score(&Evidence { near: evidence.near | headings[section].near, has_phrase: false, ..evidence }, 1.0)
    };
    let is_body = |index: usize| document.passages[index].kind != Kind::Title;

    let mut bodies = vec![empty.clone(); titles.len()];
    for index in (0..passages.len()).filter(|&index| is_body(index)) {
        absorb(&mut bodies[document.passages[index].section], &passages[index]);
    }
    let section_scores = bodies.into_iter().enumerate().map(|(section, body)| {
        WEIGHTS.section * score_under(in_section, body, section)
            + WEIGHTS.heading * alone.score(&headings[section], 1.0)
    });
    let section_scores: Vec<f32> = section_scores.collect();

    let scores = document.passages.iter().enumerate().map(|(index, passage)| {
        // A title with nothing under it is no answer unless its own words match.
        if !is_body(index) && titles[passage.section].counts.iter().all(|&count| count == 0) {
            return 0.0;
        }
        let own = if is_body(index) { &passages[index] } else { &empty };
        let mut window = Evidence { near: own.near, ..empty.clone() };
        let around = index.saturating_sub(1)..passages.len().min(index + 2);
        for at in around.filter(|&at| is_body(at) && document.passages[at].section == passage.section) {
            absorb(&mut window, &passages[at]);
        }
        // A few words are no better an answer for being few.
        let padded = Evidence { bytes: own.bytes.max(MIN_SCORED_BYTES), ..own.clone() };
        WEIGHTS.own * score_under(alone, padded, passage.section)
            + WEIGHTS.neighbours * score_under(with_neighbours, window, passage.section)
            + section_scores[passage.section]
    });
    scores.collect()
}

/// A page or a section says the most at its start, and a listing or a list is as good as the words that introduce it.
fn weigh_by_place(document: &Document, scores: &mut [f32], wants_example: bool) {
    // The passage before, with its score.
    let mut lead: Option<(&Passage, f32)> = None;
    let mut items_left: usize = 0;
    for (index, passage) in document.passages.iter().enumerate() {
        if passage.kind == Kind::Title {
            // A title comes with any passage under it, so it competes only when it stands alone.
            if document.passages.get(index + 1).is_some_and(|next| next.section == passage.section) {
                scores[index] = 0.0;
            }
        } else if passage.kind != Kind::Prose || passage.bytes.len() >= LABEL_BYTES {
            let before = lead.filter(|(before, _)| before.section == passage.section);
            let openings = i32::from(before.is_none()) + i32::from(index < OPENING_PASSAGES);
            let mut score = scores[index] * (1.0 + WEIGHTS.opening).powi(openings);
            let is_code = matches!(passage.kind, Kind::Code { .. });
            if let Some((before, its_score)) = before {
                let introduces = document.text[before.bytes.clone()].trim_end().ends_with([':', '：']);
                items_left = if introduces {
                    INTRODUCED_ITEMS
                } else {
                    items_left.saturating_sub(1) * usize::from(passage.is_item)
                };
                let rise = match (items_left > 0, is_code && before.block != passage.block) {
                    (true, _) => WEIGHTS.after_colon,
                    (false, true) => WEIGHTS.code_after_prose,
                    (false, false) => WEIGHTS.after_prose,
                };
                score += rise * (its_score - score).max(0.0);
            }
            lead = Some((passage, score));
            scores[index] = if wants_example && is_code { score * (1.0 + WEIGHTS.example) } else { score };
        }
    }
}
