//! The hard limit: one ranking of blocks by the weights of their lines.

use std::borrow::Cow;
use std::ops::Range;

use super::weights::{ALWAYS_SHOWN, Subject, Weights, weigh};
use crate::compact::clip::clip_line;
use crate::compact::document::{Document, GAP_CHARS, Protection, Role, gap, indent_of, is_blank};
use crate::compact::stage::Stage;
use crate::text::cut::char_count;

/// A longer block is ranked in parts, so that one cannot crowd out the others.
const BLOCK_BYTES: usize = 600;
/// Where several lines are too long, there is room for this many of them,
const LONG_LINES_SHOWN: usize = 8;
/// and none is clipped to less than this.
const NARROWEST_LINE_CHARS: usize = 100;
/// In a failure's report a line is clipped to this, so that one dump cannot crowd out the errors,
const FOCUSED_LINE_CHARS: usize = 1_500;
/// unless the report has no more lines than this.
const FEW_LINES: usize = 50;
/// In a failure's report, the last quarter of the limit is only for blocks of this weight.
const BEARS_ON_FAILURE: f32 = 0.4;
/// When the essentials alone pass the limit, one part in this many of it is added for other errors.
const GROWTH_SHARE: usize = 8;
/// More blocks than this are never shown, so they need not be sorted.
const MOST_RANKED: usize = 50_000;

/// What a document is cut to.
#[derive(Clone, Copy)]
pub struct Limit<'l> {
    pub chars: usize,
    /// Gaps count too.
    pub lines: usize,
    /// Groups of lines that come before all but the last and the pinned ones, each whole or not at all.
    pub essentials: &'l [&'l [usize]],
    /// How far the essentials may take the document past `chars`.
    pub most_chars: usize,
    pub subject: Subject,
    /// Gets the credit.
    pub stage: Stage,
}

/// Cuts the document to the limit.
pub fn enforce(document: &mut Document, limit: Limit) {
    let shown: Vec<(usize, &str)> =
        (0..document.lines.len()).filter_map(|at| Some((at, document.shown(at)?))).collect();
    let Weights { of_line, is_focused } = weigh(document, &shown, limit.subject);
    let widest = widest_line(&shown, limit.chars, is_focused);
    let ranked = match limit.subject {
        Subject::Source => rank((0..shown.len()).map(|index| index..index + 1), &of_line),
        _ => rank(blocks(document, &shown), &of_line),
    };
    let (first, others) = ranked.split_at(ranked.partition_point(|block| block.weight >= ALWAYS_SHOWN));

    let mut view = View::new(document, &shown, widest);
    let room = Size { chars: limit.chars, lines: limit.lines };
    first.iter().for_each(|block| _ = view.pick(block.lines.clone(), room));
    for group in limit.essentials {
        let indices: Vec<usize> = group.iter().filter_map(|&at| view.index_of(at)).collect();
        view.pick(indices, Size { chars: limit.most_chars, lines: usize::MAX });
    }
    view.close_small_gaps(limit.lines);

    let has_grown = view.spent.chars > limit.chars;
    let grown_chars = limit.most_chars.min(view.spent.chars + limit.chars / GROWTH_SHARE);
    for block in others {
        let chars = match block.weight {
            ..BEARS_ON_FAILURE if is_focused => limit.chars / 4 * 3,
            _ if has_grown => grown_chars,
            _ => limit.chars,
        };
        // What is not about a failure stays in one piece. Of a failure, a smaller block may still fit.
        if !view.pick(block.lines.clone(), Size { chars, ..room })
            && (!is_focused || view.spent.chars + GAP_CHARS >= chars)
        {
            break;
        }
    }
    view.close_small_gaps(limit.lines);

    let is_picked = view.is_picked;
    let cutting = document.rule(limit.stage, "ranked too low", Protection::Pinned);
    let clipping = document.rule(limit.stage, "long line", Protection::Pinned);
    for (&(at, line), is_picked) in shown.iter().zip(is_picked) {
        match is_picked {
            true => document.rewrite(at, &clipped(line, widest, document.number(at)), clipping),
            false => document.cut(at, cutting),
        }
    }
}

/// The length to which lines are clipped. If clipping the longest alone makes all fit, they keep what they can.
fn widest_line(shown: &[(usize, &str)], budget: usize, is_focused: bool) -> usize {
    let share = budget / shown.len().clamp(1, LONG_LINES_SHOWN);
    let share = share.saturating_sub(2 * GAP_CHARS).max(NARROWEST_LINE_CHARS);
    if is_focused && shown.len() > FEW_LINES {
        return share.min(FOCUSED_LINE_CHARS);
    }
    let lengths = || shown.iter().map(|(_, line)| line.len() + 1);
    let in_short_lines: usize = lengths().filter(|&length| length <= share).sum();
    let long_lines = lengths().filter(|&length| length > share).count();
    let left = budget.saturating_sub(in_short_lines) / long_lines.max(1);
    share.max(left.saturating_sub(LONG_LINES_SHOWN * GAP_CHARS))
}

/// A regrouped diagnostic is several lines, and has room for them.
fn clipped(text: &str, widest: usize, number: usize) -> Cow<'_, str> {
    clip_line(text, if text.contains('\n') { widest.saturating_mul(3) } else { widest }, number)
}

struct Block {
    /// Indexes the lines that are shown.
    lines: Range<usize>,
    /// That of its heaviest line.
    weight: f32,
}

/// The heaviest first, and of equal ones the earliest.
fn rank(blocks: impl Iterator<Item = Range<usize>>, weights: &[f32]) -> Vec<Block> {
    let weighed =
        |lines: Range<usize>| Block { weight: weights[lines.clone()].iter().copied().fold(0.0, f32::max), lines };
    let mut ranked: Vec<Block> = blocks.map(weighed).collect();
    let by_weight = |a: &Block, b: &Block| b.weight.total_cmp(&a.weight).then(a.lines.start.cmp(&b.lines.start));
    if ranked.len() > MOST_RANKED {
        ranked.select_nth_unstable_by(MOST_RANKED, by_weight);
        ranked.truncate(MOST_RANKED);
    }
    ranked.sort_unstable_by(by_weight);
    ranked
}

/// A block is a line with what is indented under it and the blank lines after that, or a failure's details.
/// A failure's heading stands alone, so that every name can stay where not all details can.
fn blocks<'a>(document: &'a Document, shown: &'a [(usize, &str)]) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut start = 0;
    std::iter::from_fn(move || {
        let &(first_at, first) = shown.get(start)?;
        let failure = document.heading(first_at).filter(|&heading| document.role(heading) == Role::Failure);
        let mut bytes = if document.role(first_at) == Role::Failure { BLOCK_BYTES } else { first.len() };
        let belongs = |&&(at, line): &&(usize, &str)| {
            bytes += line.len() + 1;
            let is_detail = failure.is_some() && document.heading(at) == failure;
            let is_nested = is_blank(line) || indent_of(line) > indent_of(first);
            bytes <= BLOCK_BYTES && (is_detail || is_nested) && document.role(at) != Role::Failure
        };
        let end = start + 1 + shown[start + 1..].iter().take_while(belongs).count();
        Some(std::mem::replace(&mut start, end)..end)
    })
}

#[derive(Clone, Copy)]
struct Size {
    chars: usize,
    lines: usize,
}

/// The lines that have been picked so far, by their index among those that are shown.
struct View<'v> {
    document: &'v Document<'v>,
    shown: &'v [(usize, &'v str)],
    is_picked: Vec<bool>,
    widest: usize,
    /// What the longest gap in this document takes.
    gap_chars: usize,
    /// With a gap for each run of lines that are not picked.
    spent: Size,
}

impl<'v> View<'v> {
    fn new(document: &'v Document<'v>, shown: &'v [(usize, &'v str)], widest: usize) -> Self {
        let last = document.line_count();
        let gap_chars = char_count(&gap(last, 2 * last + 1)) + 1;
        let spent = Size { chars: gap_chars, lines: 1 };
        Self { document, shown, is_picked: vec![false; shown.len()], widest, gap_chars, spent }
    }

    fn index_of(&self, at: usize) -> Option<usize> {
        self.shown.binary_search_by_key(&at, |&(at, _)| at).ok()
    }

    /// Picks lines and the headings that they need, if that keeps within `room`.
    fn pick(&mut self, indices: impl IntoIterator<Item = usize>, room: Size) -> bool {
        let mut pending = Vec::from_iter(indices);
        let mut picked = Vec::new();
        let before = self.spent;
        while let Some(index) = pending.pop() {
            if !self.is_picked[index] {
                self.add(index);
                picked.push(index);
                pending.extend(self.document.heading(self.shown[index].0).and_then(|heading| self.index_of(heading)));
            }
        }
        let fits = self.spent.chars <= room.chars && self.spent.lines <= room.lines;
        if !fits {
            picked.into_iter().for_each(|index| self.is_picked[index] = false);
            self.spent = before;
        }
        fits
    }

    fn add(&mut self, index: usize) {
        let (at, line) = self.shown[index];
        let is_open = |neighbour: usize| self.is_picked.get(neighbour) == Some(&false);
        // A gap that an earlier stage left stays on either side, if this line's neighbour closes it in.
        let old_gap = |from: usize, to: usize| usize::from((from..to).any(|at| self.document.is_cut(at)));
        let previous = index.checked_sub(1).map_or(0, |index| self.shown[index].0);
        let next = self.shown.get(index + 1).map_or(self.document.lines.len(), |&(at, _)| at);
        let above = if is_open(index.wrapping_sub(1)) { 1 } else { old_gap(previous, at) };
        let below = if is_open(index + 1) { 1 } else { old_gap(at, next) };
        // The line and the gaps beside it take the place of the one gap that it was in.
        let chars = char_count(&clipped(line, self.widest, self.document.number(at))) + 1;
        self.spent.chars = self.spent.chars + chars + (above + below) * self.gap_chars - self.gap_chars;
        self.spent.lines += above + below;
        self.is_picked[index] = true;
    }

    /// Shows the lines of each gap that would take no less room than they do.
    fn close_small_gaps(&mut self, most_lines: usize) {
        let mut start = 0;
        while start < self.shown.len() {
            let length = self.is_picked[start..].iter().take_while(|is_picked| !**is_picked).count();
            if (1..=self.gap_chars).contains(&length) {
                self.pick(start..start + length, Size { lines: most_lines, ..self.spent });
            }
            start += length + 1;
        }
    }
}
