//! The two levels of source filtering.

use std::ops::Range;

use super::language::Language;
use super::outline::{Comment, Outline};
use crate::compact::document::{Document, Protection, Rule, gap, is_blank};
use crate::compact::pattern::pattern;
use crate::compact::stage::Stage;
use crate::text::cut::char_count;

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
pub fn drop_comments(document: &mut Document, outline: &Outline, language: &Language) {
    let rule = document.rule(Stage::Source, "plain comment or blank line", Protection::Open);
    // Backwards, since a Go comment documents a declaration only if the comments below it do.
    for comment in outline.comments.iter().rev() {
        if is_removable(document, comment, language, rule) {
            remove(document, comment, rule);
        }
    }
    let in_string = marked(document.lines.len(), &outline.strings);
    let mut follows_blank = true;
    for (at, in_string) in in_string.into_iter().enumerate() {
        let Some(line) = document.shown(at) else { continue };
        if is_blank(line) && follows_blank && !in_string {
            document.drop(at, rule);
        }
        follows_blank = is_blank(line);
    }
}

fn is_removable(document: &Document, comment: &Comment, language: &Language, rule: Rule) -> bool {
    let &Comment { start, end, in_body } = comment;
    let Some((code, opening)) = document.shown(start.row).and_then(|line| line.split_at_checked(start.column)) else {
        return false;
    };
    let ends_its_line = document.lines.line(end.row).get(end.column..).is_none_or(is_blank);
    let is_above_code = || document.shown(end.row + 1).is_some_and(|next| !is_blank(next));
    let is_doc = language.documents_by_position && !in_body && is_blank(code) && is_above_code();
    ends_its_line && document.is_free(start.row, rule) && !is_doc && !has_meaning(opening)
}

fn remove(document: &mut Document, &Comment { start, end, .. }: &Comment, rule: Rule) {
    let line = document.lines[start.row];
    let line_end = if line.ends_with('\r') { "\r" } else { "" };
    match line[..start.column].trim_end() {
        "" => document.drop(start.row, rule),
        code => document.rewrite(start.row, &format!("{code}{line_end}"), rule),
    }
    document.drop_all(start.row + 1..end.row + 1, rule);
}

/// `aggressive`: also folds imports and function bodies, where that is shorter than showing them.
pub fn fold_bodies(document: &mut Document, outline: &Outline) {
    let lines = document.lines;
    let rule = document.rule(Stage::Source, "import or body", Protection::Open);
    let in_fold = marked(lines.len(), outline.bodies.iter().chain(&outline.imports));
    let is_key = marked(lines.len(), &outline.key_rows);
    let joins_folds =
        |at: usize| is_blank(lines[at]) && at > 0 && in_fold[at - 1] && in_fold.get(at + 1) == Some(&true);
    let folds = |at: usize| !is_key[at] && (in_fold[at] || joins_folds(at));
    let shown: Vec<usize> = (0..lines.len()).filter(|&at| document.shown(at).is_some()).collect();
    for run in shown.chunk_by(|&a, &b| folds(a) == folds(b)).filter(|run| folds(run[0])) {
        let chars: usize = run.iter().filter_map(|&at| document.shown(at)).map(|line| char_count(line) + 1).sum();
        if chars > gap(run[0], run[run.len() - 1]).len() {
            run.iter().for_each(|&at| document.cut(at, rule));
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
