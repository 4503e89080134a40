//! Folds a line, or a few lines, that repeat back to back.

use super::document::{Document, Protection};
use super::stage::Stage;

/// Each length is tried at every line, so this bounds the time.
const LONGEST_BLOCK: usize = 8;
/// Two copies may be a coincidence that matters.
const FEWEST_COPIES: usize = 3;

/// Keeps one copy of each run of identical lines or blocks, and a count.
pub fn fold(document: &mut Document) {
    let lines = document.lines;
    let rule = document.rule(Stage::Repeats, "identical repeats", Protection::Quoted);
    let mut at = 0;
    while at < lines.len() {
        let rest = &lines[at..];
        let copies_of = |size: usize| rest.chunks_exact(size).take_while(|block| *block == &rest[..size]).count();
        let mut repeats = (1..=LONGEST_BLOCK).map(|size| (size, copies_of(size)));
        let repeat = document.is_free(at, rule).then(|| repeats.find(|&(_, copies)| copies >= FEWEST_COPIES));
        let Some((size, copies)) = repeat.flatten() else {
            at += 1;
            continue;
        };
        let subject = if size == 1 { "line".to_owned() } else { format!("{size} lines") };
        let note = format!("[previous {subject} repeated {} more times]", copies - 1);
        let is_worthwhile = rest[size..size * copies].iter().map(|line| line.len() + 1).sum::<usize>() > 2 * note.len();
        if is_worthwhile && (at..at + size).all(|at| document.is_free(at, rule)) {
            document.replace(at + size..at + size * copies, &note, rule);
            document.put_under(at, at + 1..at + size + 1);
        }
        at += size * copies;
    }
}
