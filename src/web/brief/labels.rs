//! A label, such as a heading or "Returns:", only announces what follows it. A brief shows it with that or not at all.

use crate::web::passages::{Document, Kind, Passage};

/// A longer line says something of its own, even if it ends in a colon.
const LABEL_BYTES: usize = 100;
/// Without a colon or bold type, it takes this few words to make a label, as in "Return value".
const BARE_LABEL_WORDS: usize = 2;
/// A table's header announces every row, so the first has only this share of its score.
const FIRST_ROW_SHARE: f32 = 0.5;

/// Whether the passage announces the next one.
pub fn is_label(document: &Document, index: usize) -> bool {
    let passage = &document.passages[index];
    let Some(next) = document.passages.get(index + 1) else { return false };
    if !document.lineage(next.section).chain([0]).any(|section| section == passage.section) {
        return false;
    }
    match passage.kind {
        Kind::Title => true,
        Kind::Row { header: None } => next.kind == Kind::Row { header: Some(index) },
        Kind::Prose if passage.block == index && next.block != index => announces(document, passage, next),
        _ => false,
    }
}

fn announces(document: &Document, passage: &Passage, next: &Passage) -> bool {
    let text = document.visible(passage);
    let text = text.trim();
    let words = text.trim_matches(['*', '_']);
    if text.len() >= LABEL_BYTES || words.ends_with(['.', '!', '。', '！']) {
        return false;
    }
    let is_bold = text.starts_with("**") && text.ends_with("**") && !words.contains("**");
    let is_bare =
        words.split(' ').count() <= BARE_LABEL_WORDS && words.chars().all(|c| c.is_ascii_alphabetic() || c == ' ');
    let heads_items = passage.is_item && next.is_item && next.indent > passage.indent;
    words.ends_with([':', '：']) || heads_items || ((is_bold || is_bare) && next.section == passage.section)
}

/// Hands each label's score on to what it announces.
pub fn pass_on(document: &Document, scores: &mut [f32]) {
    for index in 0..scores.len() {
        if scores[index] > 0.0 && is_label(document, index) {
            let is_header = matches!(document.passages[index].kind, Kind::Row { .. });
            let score = std::mem::take(&mut scores[index]) * if is_header { FIRST_ROW_SHARE } else { 1.0 };
            scores[index + 1] = scores[index + 1].max(score);
        }
    }
}

/// The label directly above a passage. A title or a table's header is shown with it in any case.
pub fn above(document: &Document, index: usize) -> Option<usize> {
    let before = index.checked_sub(1)?;
    let label = &document.passages[before];
    let is_prose_of_section = label.kind == Kind::Prose && label.section == document.passages[index].section;
    (is_prose_of_section && is_label(document, before)).then_some(before)
}
