//! Smart truncation: keeps a file's start, end and landmarks within a budget of lines and characters.

use super::listing::{Fate, Line, gap_label};

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub lines: usize,
    pub chars: usize,
}

impl Size {
    fn fits(self, budget: Self) -> bool {
        self.lines <= budget.lines && self.chars <= budget.chars
    }

    fn tenths(self, tenths: usize) -> Self {
        Self { lines: self.lines / 10 * tenths, chars: self.chars / 10 * tenths }
    }
}

/// Chooses among the rows that earlier stages did not drop, and counts each gap's label too.
struct Selection<'a> {
    lines: &'a [Line<'a>],
    rows: Vec<usize>,
    kept: Vec<bool>,
    used: Size,
    label_chars: usize,
}

impl Selection<'_> {
    fn size_with(&self, index: usize) -> Size {
        let is_gap = |at: Option<usize>| usize::from(at.and_then(|at| self.kept.get(at)) == Some(&false));
        // The line replaces one gap with as many as it has unkept neighbours.
        let gaps = is_gap(index.checked_sub(1)) + is_gap(Some(index + 1));
        let chars = self.lines[self.rows[index]].chars() + 1 + gaps * self.label_chars;
        Size { lines: self.used.lines + gaps, chars: self.used.chars + chars - self.label_chars }
    }

    /// Takes lines until the budget is spent. A line that would take much of it alone is passed over.
    fn take(&mut self, order: impl IntoIterator<Item = usize>, budget: Size) {
        for index in order {
            let line = &self.lines[self.rows[index]];
            if self.kept[index] || line.fate != Fate::Shown {
                continue;
            }
            let size = self.size_with(index);
            if size.fits(budget) {
                (self.kept[index], self.used) = (true, size);
            } else if line.chars() <= budget.chars / 4 {
                break;
            }
        }
    }
}

/// Pinned lines stay even if they alone exceed `budget`.
pub fn fit(lines: &mut [Line], landmarks: &[usize], budget: Size) {
    let rows: Vec<usize> = (0..lines.len()).filter(|&row| lines[row].fate != Fate::Dropped).collect();
    let all = 0..rows.len();
    let pinned: Vec<usize> = all.clone().filter(|&index| lines[rows[index]].pinned).collect();
    let mut landmarks: Vec<usize> = landmarks.iter().filter_map(|row| rows.binary_search(row).ok()).collect();
    landmarks.sort_by_cached_key(|&index| (lines[rows[index]].indent(), index));

    let label_chars = gap_label(&(lines.len()..lines.len() + 2)).len();
    let used = Size { lines: 1, chars: label_chars };
    let mut selection = Selection { lines, kept: vec![false; rows.len()], rows, used, label_chars };
    selection.take(pinned, Size { lines: usize::MAX, chars: usize::MAX });
    selection.take(all.clone(), budget.tenths(2));
    selection.take(all.clone().rev(), budget.tenths(3));
    selection.take(landmarks, budget);
    selection.take(all, budget);

    let Selection { rows, kept, .. } = selection;
    for (row, _) in rows.into_iter().zip(kept).filter(|(_, kept)| !kept) {
        lines[row].hide(Fate::Omitted);
    }
}

/// Markdown's headings, or else the lines that open an indented block. These need no grammar, and
/// include a class that does not parse because pi's read ends inside it.
pub fn plain_landmarks(lines: &[Line], is_markdown: bool) -> Vec<usize> {
    let is_landmark = |pair: &[Line]| match is_markdown {
        true => pair[0].text.starts_with('#'),
        false => !pair[0].is_blank() && pair[0].indent() == 0 && pair[1].indent() > 0,
    };
    lines.windows(2).enumerate().filter(|(_, pair)| is_landmark(pair)).map(|(row, _)| row).collect()
}
