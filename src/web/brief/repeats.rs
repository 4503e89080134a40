//! Reference pages repeat a line under many headings. This decides which of its copies a brief may show.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::text::fold::fold;
use crate::text::terms::{is_stop_word, term, words};
use crate::web::passages::{Document, Kind};

/// A shorter line, such as "Default: none", says something new under each heading, so it is no repeat.
const REPEATABLE_BYTES: usize = 80;
/// In a [`Fit`], the bit for the section that the link points to. Those below it are the question's words.
const LINKED: u64 = 1 << 63;

/// How well the titles above a passage fit the question. Only whole words count, so `fire` does not name `fireSync`.
#[derive(Clone, Copy, Default)]
struct Fit {
    named: u64,
    /// Of two titles that hold the same words of the question, the one with fewer others is meant.
    other_words: usize,
}

struct Occurrence {
    source: usize,
    index: usize,
    score: f32,
    fit: Fit,
}

/// Gives a repeated line's best score to its copy in each section that the question asks about, and none to the
/// other copies. `linked` has, for each document, the passages that its link points to.
pub fn settle(documents: &[&Document], question: &str, linked: &[Range<usize>], scores: &mut [Vec<f32>]) {
    let asked: Vec<String> = terms_in(question).take(LINKED.ilog2() as usize).collect();
    let mut lines = FxHashMap::<_, Vec<Occurrence>>::default();
    for (source, document) in documents.iter().enumerate() {
        let fits = fits_of(document, &asked);
        for (index, passage) in document.passages.iter().enumerate() {
            let score = scores[source][index];
            if score > 0.0 && passage.kind != Kind::Title {
                let mut fit = fits[passage.section];
                fit.named |= if linked[source].contains(&index) { LINKED } else { 0 };
                lines.entry(document.visible(passage)).or_default().push(Occurrence { source, index, score, fit });
            }
        }
    }
    for (text, mut copies) in lines.into_iter().filter(|(_, copies)| copies.len() > 1) {
        copies.sort_by(|left, right| right.score.total_cmp(&left.score));
        let best = copies[0].score;
        copies.sort_by_key(|copy| (Reverse(copy.fit.named.count_ones()), copy.fit.other_words));
        let mut served: Vec<u64> = Vec::new();
        let mut sections = FxHashSet::default();
        for Occurrence { source, index, fit, .. } in copies {
            let is_first_in_section = sections.insert((source, documents[source].passages[index].section));
            if served.iter().all(|named| fit.named & !named != 0) {
                served.push(fit.named);
                scores[source][index] = best;
            } else if text.len() >= REPEATABLE_BYTES || !is_first_in_section {
                scores[source][index] = 0.0;
            }
        }
    }
}

/// For each section. A parent comes before its children.
fn fits_of(document: &Document, asked: &[String]) -> Vec<Fit> {
    let mut fits = vec![Fit::default()];
    for section in &document.sections[1..] {
        let above = fits[section.parent];
        // A signature's parameters are not its name.
        let name = section.title.split('(').next().unwrap_or_default();
        let place_of = |term: String| asked.iter().position(|asked| *asked == term);
        let named = terms_in(&section.title).filter_map(place_of).fold(above.named, |bits, place| bits | 1 << place);
        let others = terms_in(name).filter(|term| !asked.contains(term)).count();
        fits.push(Fit { named, other_words: if named == above.named { above.other_words } else { others } });
    }
    fits
}

fn terms_in(text: &str) -> impl Iterator<Item = String> {
    words(text).map(|bytes| fold(&text[bytes])).filter(|word| !is_stop_word(word)).map(|word| term(&word))
}
