//! With no question to go by: the opening of a text, or of the part that its link points to, and an outline.

use std::ops::Range;

use super::budget::Budget;
use super::choose::Choice;
use super::{labels, linked, render};
use crate::text::cut::char_count;
use crate::web::passages::{Document, Kind};
use crate::web::response::Source;

const NOTE_CHARS: usize = "\n(The section goes on at @00000000.)".len();

/// What a source shows in `room`.
pub fn overview(source: &Source, document: &Document, budget: Budget, room: usize) -> String {
    let Some(bytes) = source.linked_bytes() else {
        let sections = 1..document.sections.len();
        return opening(document, 0..document.passages.len(), sections, budget, room).0;
    };
    let goes_on = |text: String, at: usize| match at < bytes.end && room > 2 * NOTE_CHARS {
        true => format!("{text}\n(The section goes on at @{}.)", char_count(&source.text[..at])),
        false => text,
    };
    let room = if room > 2 * NOTE_CHARS { room - NOTE_CHARS } else { room };
    let passages = linked::passages_in(document, &bytes);
    if source.is_plain || passages.is_empty() || source.linked.as_ref().is_some_and(|linked| linked.is_by_number()) {
        let text = render::start_of(&source.text[bytes.clone()], budget, room);
        let shown = if source.text[bytes.clone()] == text { text.len() } else { text.trim_end_matches('…').len() };
        return goes_on(text, bytes.start + shown);
    }
    let section_at = |index: usize| document.passages[index].section;
    let below = section_at(passages.start) + 1..section_at(passages.end - 1) + 1;
    let (whole, next) = opening(document, passages.clone(), 0..0, budget, room);
    let (text, next) =
        if next == passages.end { (whole, next) } else { opening(document, passages.clone(), below, budget, room) };
    goes_on(text, if next < passages.end { document.passages[next].bytes.start } else { bytes.end })
}

/// The first of `passages` and an outline of `sections`, with the first passage that is not shown.
fn opening(
    document: &Document,
    passages: Range<usize>,
    sections: Range<usize>,
    budget: Budget,
    room: usize,
) -> (String, usize) {
    let mut choice = Choice::new(document, budget);
    let has_outline = sections.len() > 1;
    let mut left = if has_outline { room * 3 / 5 } else { room };
    let mut end = passages.start;
    while let Some(rest) = (end < passages.end).then(|| left.checked_sub(choice.cost_of(end))).flatten() {
        choice.take(end);
        left = rest;
        end += 1;
    }
    while end > passages.start && end < passages.end && labels::is_label(document, end - 1) {
        end -= 1;
    }
    let is_blank = end < passages.end && (passages.start..end).all(|at| document.passages[at].kind == Kind::Title);
    let text = if is_blank {
        let bytes = document.passages[passages.start].bytes.start..document.passages[passages.end - 1].bytes.end;
        render::start_of(&document.text[bytes], budget, room / 2)
    } else {
        render::passages(document, passages.start..end)
    };
    if !has_outline {
        return (text, end);
    }
    let outline = render::outline(document, sections, budget, room.saturating_sub(budget.cost(&text)));
    (format!("{text}\n\n{outline}"), end)
}
