//! The two levels of source filtering.

use std::ops::Range;

use super::language::Language;
use super::listing::{Fate, Line, gap_label, gaps};
use super::outline::{Comment, Outline};
use crate::compact::pattern::pattern;

/// Documentation, and comments that a compiler, a linter or a reviewer of unsafe code acts on.
fn has_meaning(opening: &str) -> bool {
    pattern!(
        r"^(?:///(?:[^/]|$)|//!|/\*\*(?:[^*/]|$)|/\*!|#!|#:)",
        r"^//(?:go:|export |line | \+build|# source)",
        r"^(?://|/\*|#)\s*(?:@ts-|@jsx|@flow|eslint|biome-ignore|prettier-ignore|(?:istanbul|[cv]8) ignore|SAFETY)",
        r"^(?://|/\*|#)\s*(?:(?:type|pylint|pyright|mypy|ruff|fmt|pragma):|noqa|nolint|NOLINT|clang-format|-\*-|coding[:=])"
    )
    .is_match(opening)
}

/// `minimal`: removes plain comments, and all but one blank line of each run.
pub fn drop_comments(lines: &mut [Line], outline: &Outline, language: &Language) {
    // Backwards, since a Go comment documents a declaration only if the comments below it do.
    for comment in outline.comments.iter().rev() {
        if is_removable(lines, comment, language) {
            remove(lines, comment);
        }
    }
    let in_string = marked(lines.len(), &outline.strings);
    let mut follows_blank = true;
    for (line, in_string) in lines.iter_mut().zip(in_string).filter(|(line, _)| line.fate == Fate::Shown) {
        if line.is_blank() && follows_blank && !in_string {
            line.hide(Fate::Dropped);
        }
        follows_blank = line.is_blank();
    }
}

fn is_removable(lines: &[Line], &Comment { start, end, in_body }: &Comment, language: &Language) -> bool {
    let (Some(first), Some(last)) = (lines.get(start.row), lines.get(end.row)) else { return false };
    let Some((code, opening)) = first.text.split_at_checked(start.column) else { return false };
    let ends_its_line = last.text.get(end.column..).is_none_or(|rest| rest.trim().is_empty());
    let is_above_code = || lines.get(end.row + 1).is_some_and(|next| next.fate == Fate::Shown && !next.is_blank());
    let is_doc = language.documents_by_position && !in_body && code.trim().is_empty() && is_above_code();
    ends_its_line && !first.pinned && !is_doc && !has_meaning(opening)
}

fn remove(lines: &mut [Line], &Comment { start, end, .. }: &Comment) {
    let first = &mut lines[start.row];
    match first.text[..start.column].trim_end() {
        "" => first.hide(Fate::Dropped),
        code => first.text = code,
    }
    lines[start.row + 1..=end.row].iter_mut().for_each(|line| line.hide(Fate::Dropped));
}

/// `aggressive`: also folds imports and function bodies, where that is shorter than showing them.
pub fn fold_bodies(lines: &mut [Line], outline: &Outline) {
    let folded = marked(lines.len(), outline.bodies.iter().chain(&outline.imports));
    let key = marked(lines.len(), &outline.key_rows);
    for row in 0..lines.len() {
        let joins_imports =
            || lines[row].is_blank() && row > 0 && folded[row - 1] && folded.get(row + 1) == Some(&true);
        if !key[row] && (folded[row] || joins_imports()) {
            lines[row].hide(Fate::Omitted);
        }
    }
    for gap in gaps(lines) {
        let label = gap_label(&gap);
        let mut omitted: Vec<_> = lines[gap].iter_mut().filter(|line| line.fate == Fate::Omitted).collect();
        if omitted.iter().map(|line| line.chars()).sum::<usize>() <= label.len() {
            omitted.iter_mut().for_each(|line| line.fate = Fate::Shown);
        }
    }
}

fn marked<'a>(rows: usize, ranges: impl IntoIterator<Item = &'a Range<usize>>) -> Vec<bool> {
    let mut marks = vec![false; rows];
    for range in ranges {
        marks.iter_mut().take(range.end).skip(range.start).for_each(|mark| *mark = true);
    }
    marks
}
