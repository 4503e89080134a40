//! An original beside what was shown of it, line by line, for a person to read.
//!
//! It goes by the two texts alone, so it is true of a cut by any release and under any settings.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffOp, capture_diff_slices_deadline};

use super::cut::head;
use super::escapes::printable;

/// These two bound what crosses to the screen.
const MOST_ROWS: usize = 100_000;
const ROW_CHARS: usize = 2_000;
/// Later repeats of a line count as removed, which bounds the work on a flood.
const MOST_REPEATS: usize = 2_000;
/// After this the alignment is coarser, so that the screen still opens.
const LONGEST_ALIGNMENT: Duration = Duration::from_secs(2);

/// What became of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Kept,
    Removed,
    /// Not a line of the original: a marker, or lines in a shorter form.
    Added,
    /// Stands for the middle of a long run of removed lines.
    Folded,
}

/// One line on the screen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub mark: Mark,
    /// In the original, from 1. For an added row, the line that it follows.
    pub line: usize,
    /// How many lines of the original it stands for.
    pub lines: usize,
    /// Printable.
    pub text: String,
}

/// Runs of more than `longest_run` removed lines keep only their ends, and so do all if there are too many rows.
pub fn compare(original: &str, shown: &str, longest_run: usize) -> Vec<Row> {
    let original = printable_lines(original);
    let shown = printable_lines(shown);
    let shown: Vec<&str> = shown.lines().collect();
    let mut kept = align(&original, &shown);
    kept.push((original.lines().count(), shown.len()));
    let longest_run = longest_run.min(MOST_ROWS / kept.chunk_by(|a, b| a.0 + 1 == b.0).count());

    let row = |mark, line, lines, text: &str| Row { mark, line, lines, text: head(text, ROW_CHARS).to_owned() };
    let mut rows = Vec::new();
    let mut lines = original.lines();
    let mut next_line = 0;
    let mut next_shown = 0;
    for (line, at) in kept {
        let run = line - next_line;
        let end = longest_run / 2;
        let folded = if run > longest_run { next_line + end..line - end } else { 0..0 };
        for (removed, text) in (next_line..line).zip(lines.by_ref()) {
            if !folded.contains(&removed) {
                rows.push(row(Mark::Removed, removed + 1, 1, text));
            } else if removed == folded.start {
                rows.push(row(Mark::Folded, removed + 1, folded.len(), ""));
            }
        }
        rows.extend(shown[next_shown..at].iter().map(|text| row(Mark::Added, line, 0, text)));
        rows.extend(lines.next().map(|text| row(Mark::Kept, line + 1, 1, text)));
        next_line = line + 1;
        next_shown = at + 1;
    }
    rows
}

/// Line by line, since an escape sequence that never ends would take line breaks with it.
fn printable_lines(text: &str) -> String {
    text.lines().flat_map(|line| [printable(line), "\n".into()]).collect()
}

/// The positions, in the original and in `shown`, of the lines that both have, in order.
fn align(original: &str, shown: &[&str]) -> Vec<(usize, usize)> {
    let shown: Vec<&str> = shown.iter().map(|line| line.trim_end()).collect();
    // Most lines of a long original are not shown at all, and the alignment need not see them.
    let mut repeats: FxHashMap<&str, usize> = shown.iter().map(|line| (*line, 0)).collect();
    let is_candidate = |(_, line): &(usize, &str)| {
        repeats.get_mut(*line).is_some_and(|count| {
            *count += 1;
            *count <= MOST_REPEATS.max(shown.len())
        })
    };
    let (positions, candidates): (Vec<usize>, Vec<&str>) =
        original.lines().map(str::trim_end).enumerate().filter(is_candidate).unzip();
    let deadline = Some(Instant::now() + LONGEST_ALIGNMENT);
    let mut pairs = Vec::new();
    for change in capture_diff_slices_deadline(Algorithm::Myers, &candidates, &shown, deadline) {
        if let DiffOp::Equal { old_index, new_index, len } = change {
            pairs.extend(positions[old_index..][..len].iter().copied().zip(new_index..));
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::Mark::*;
    use super::*;
    use crate::testing::seeded;

    #[test]
    fn colour_is_no_difference_and_a_long_run_is_folded() {
        let rows = compare("\x1b[31ma\x1b[0m\r\n2\n3\n4\n5\n6\nb\n", "a\n[5 lines]\nb\n[marker]", 2);
        let rows: Vec<_> = rows.iter().map(|row| (row.mark, row.line, row.lines, row.text.as_str())).collect();
        let removed = [(Removed, 2, 1, "2"), (Folded, 3, 3, ""), (Removed, 6, 1, "6"), (Added, 6, 0, "[5 lines]")];
        assert_eq!(
            rows,
            [&[(Kept, 1, 1, "a")], &removed[..], &[(Kept, 7, 1, "b"), (Added, 7, 0, "[marker]")]].concat()
        );
    }

    #[test]
    fn a_flood_gives_a_bounded_number_of_rows() {
        let rows = compare(&"y\n".repeat(300_000), "y\n[marker]", usize::MAX);
        assert!(rows.len() <= MOST_ROWS + 3);
        assert_eq!(rows.iter().map(|row| row.lines).sum::<usize>(), 300_000);
    }

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn both_texts_can_be_read_from_the_rows(
            original in vec(select(&["a\n", "b\n", "c\n", "\n"][..]), 0..30),
            shown in vec(select(&["a\n", "b\n", "x\n", "\n"][..]), 0..12),
            longest_run in 0..6usize,
        ) {
            let original = original.concat();
            let shown = shown.concat();
            let without = |rows: &[Row], marks: &[Mark]| -> String {
                rows.iter().filter(|row| !marks.contains(&row.mark)).map(|row| row.text.clone() + "\n").collect()
            };
            prop_assert_eq!(&without(&compare(&original, &shown, usize::MAX), &[Added]), &original);
            let folded = compare(&original, &shown, longest_run);
            prop_assert_eq!(without(&folded, &[Removed, Folded]), shown);
            prop_assert_eq!(folded.iter().map(|row| row.lines).sum::<usize>(), original.lines().count());
        }
    }
}
