//! Among more failures than there is room for, the later ones are cut to their name, place and message.
//! One note tells of all that a failure lost, since a gap for each hole would take much of the limit.

use super::Failure;
use crate::compact::clip::clip_line;
use crate::compact::document::{Document, Protection, Rule, is_blank, line_span};
use crate::compact::stage::Stage;
use crate::text::cut::char_count;

/// A message can hold a whole value, and its start and end mostly tell enough.
const BRIEF_LINE_CHARS: usize = 400;
/// What a note mostly takes.
const NOTE_CHARS: usize = 32;
/// One part in this many of the limit is kept for totals, and for errors that belong to no test.
const OTHER_TEXT_SHARE: usize = 6;
/// A failure that keeps its details is expected to use up to one part in this many of the limit.
const DETAILS_SHARE: usize = 8;

/// Shortens as few of `failures` as it takes for all of them to fit in `budget`.
pub fn shorten_failures(document: &mut Document, failures: &[Failure], budget: usize) {
    // The first is left to the ranking as an example in full. The last may run on into whatever was printed next.
    let [_, failures @ .., _] = failures else { return };
    let sizes: Vec<Sizes> = failures.iter().map(|failure| Sizes::of(document, failure)).collect();
    let all_brief: usize = sizes.iter().map(|size| size.brief).sum();
    let mut spare = (budget - budget / OTHER_TEXT_SHARE).saturating_sub(all_brief);

    let cutting = document.rule(Stage::Limit, "details of a later failure", Protection::Exact);
    let noting = document.rule(Stage::Limit, "note on a later failure", Protection::Pinned);
    for (failure, size) in failures.iter().zip(sizes) {
        let extra = size.whole.min(size.essentials + budget / DETAILS_SHARE).saturating_sub(size.brief);
        if extra <= spare {
            spare -= extra;
        } else {
            shorten(document, failure, cutting, noting);
        }
    }
}

/// The characters of one failure.
struct Sizes {
    whole: usize,
    essentials: usize,
    /// The essentials clipped, and the note.
    brief: usize,
}

impl Sizes {
    fn of(document: &Document, failure: &Failure) -> Self {
        let size = |at: usize| document.shown(at).map_or(0, |line| char_count(line) + 1);
        let essentials = || failure.essentials.iter().map(|&at| size(at));
        Self {
            whole: failure.lines.clone().map(size).sum(),
            essentials: essentials().sum(),
            brief: essentials().map(|size| size.min(BRIEF_LINE_CHARS)).sum::<usize>() + NOTE_CHARS,
        }
    }
}

fn shorten(document: &mut Document, failure: &Failure, cutting: Rule, noting: Rule) {
    let is_essential = |at: &usize| failure.essentials.contains(at);
    let details = failure.lines.clone().filter(|at| !is_essential(at) && document.protection(*at) < Protection::Pinned);
    let details: Vec<(usize, &str)> = details.filter_map(|at| Some((at, document.shown(at)?))).collect();
    details.iter().for_each(|&(at, _)| document.absorb(at, cutting));

    let with_text: Vec<usize> = details.iter().filter(|(_, line)| !is_blank(line)).map(|&(at, _)| at).collect();
    let mut note = with_text.first().zip(with_text.last()).map(|(&first, &last)| {
        let span = line_span(document.number(first), document.number(last));
        format!("\n[… {} cut in lines {span}]", with_text.len())
    });
    for &at in failure.essentials.iter().rev() {
        if let Some(line) = document.shown(at) {
            let clipped = clip_line(line, BRIEF_LINE_CHARS, document.number(at));
            document.rewrite(at, &format!("{clipped}{}", note.take().unwrap_or_default()), noting);
        }
    }
}
