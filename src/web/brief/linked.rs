//! What a link to a section does to a brief.

use std::ops::Range;

use super::labels;
use crate::web::passages::Document;

/// As shares of the best score: what every passage of the section gains, and the least that its best one has.
const BONUS: f32 = 0.5;
const LEAD: f32 = 1.2;
/// What is left of a score elsewhere that the section matches or beats.
const RIVAL: f32 = 0.5;

/// The places of the passages that hold some of `bytes`.
pub fn passages_in(document: &Document, bytes: &Range<usize>) -> Range<usize> {
    let first = document.passages.partition_point(|passage| passage.bytes.end <= bytes.start);
    first..document.passages.partition_point(|passage| passage.bytes.start < bytes.end).max(first)
}

/// Puts the `section`'s best passage first, or its opening if none matches. A better match elsewhere keeps its
/// score, since the answer may be there.
pub fn favour(document: &Document, section: Range<usize>, scores: &mut [f32]) {
    let best = scores.iter().copied().fold(0.0, f32::max);
    let body = || section.clone().filter(|&at| !labels::is_label(document, at));
    let Some(leader) = body().rev().max_by(|&left, &right| scores[left].total_cmp(&scores[right])) else { return };
    let best_within = scores[leader];
    for (at, score) in scores.iter_mut().enumerate() {
        if !section.contains(&at) && *score <= best_within {
            *score *= RIVAL;
        }
    }
    body().for_each(|at| scores[at] += BONUS * best);
    scores[leader] = scores[leader].max(LEAD * best);
}
