//! A search past the limit: every file keeps as many hits as there is room for in all of them, or at least its name.

use std::ops::Range;

use crate::compact::clip::clip_line;
use crate::compact::document::{Document, Protection, gap};
use crate::compact::parsers::hits::{File, searched_files};
use crate::compact::stage::Stage;

/// A hit in a minified file is clipped to this.
const HIT_CHARS: usize = 300;
/// What the gap after a file's hits mostly takes.
const GAP_BYTES: usize = 28;

/// For hits that are ranked as other text is, such as a log's records: each file keeps its first.
pub fn keep_every_file(document: &mut Document, budget: usize) {
    let mut files = searched_files(document.lines);
    files.retain(|file| document.shown(file.lines.start).is_some());
    let firsts = files.iter().map(|file| file.lines.start..file.lines.start + 1);
    // Half is left for the ranking, which finds errors. With too many files for that, all get the same share.
    if firsts.clone().map(|first| bytes(document, first) + GAP_BYTES).sum::<usize>() <= budget / 2 {
        firsts.for_each(|first| document.protect(first, Protection::Pinned));
    } else {
        cap_hits(document, &files, budget);
    }
}

/// Cuts the later hits of each of `files`, until they fit in `budget`.
pub fn cap_hits(document: &mut Document, files: &[File], budget: usize) {
    if files.is_empty() || document.fits(budget) {
        return;
    }
    let rule = document.rule(Stage::Search, "hits in a file", Protection::Open);
    let clipping = document.rule(Stage::Limit, "long hit", Protection::Open);
    for at in files.iter().flat_map(|file| file.lines.clone()) {
        if let Some(hit) = document.shown(at) {
            document.rewrite(at, &clip_line(hit, HIT_CHARS, document.number(at)), clipping);
        }
    }
    let size_of = |document: &Document, File { lines, .. }: &File, cap: usize| {
        bytes(document, lines.start..lines.end.min(lines.start + cap)) + if lines.len() > cap { GAP_BYTES } else { 0 }
    };
    let size_at = |cap| files.iter().map(|file| size_of(document, file, cap)).sum::<usize>();
    let longest = files.iter().map(|file| file.lines.len()).max().unwrap_or(0);
    // Other text may be what is too long, and then the hits still get half.
    let room = budget.saturating_sub(bytes(document, 0..document.lines.len()) - size_at(longest)).max(budget / 2);
    let cap = (1..=longest.min(room)).collect::<Vec<_>>().partition_point(|&cap| size_at(cap) <= room);

    let name_size = |file: &File| file.path.len() + 1 + GAP_BYTES;
    let mut spare = room.saturating_sub(files.iter().map(name_size).sum());
    for file in files {
        let extra = size_of(document, file, 1).saturating_sub(name_size(file));
        if cap > 0 || extra <= spare {
            spare = spare.saturating_sub(extra);
            file.lines.clone().skip(cap.max(1)).for_each(|at| document.cut(at, rule));
        } else {
            let gap = gap(document.number(file.lines.start), document.number(file.lines.end - 1));
            document.rewrite(file.lines.start, &format!("{} {gap}", file.path), rule);
            file.lines.clone().skip(1).for_each(|at| document.absorb(at, rule));
        }
    }
}

fn bytes(document: &Document, lines: Range<usize>) -> usize {
    lines.filter_map(|at| document.shown(at)).map(|hit| hit.len() + 1).sum()
}
