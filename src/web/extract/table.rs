//! Tables of data as pipe tables, with spanned cells keeping the columns in line.

use super::dom::Node;
use super::writer::Writer;

/// A table with a longer cell lays out a page rather than data.
const MAX_CELL_BYTES: usize = 2_000;
const MAX_SPANNED_COLUMNS: usize = 32;

pub fn holds_data(table: &[Node]) -> bool {
    let cells = || table.iter().filter(|node| matches!(&*node.tag, "td" | "th"));
    let rows = table.iter().filter(|node| &*node.tag == "tr").count();
    rows > 1 && cells().count() > rows && cells().all(|cell| cell.text <= MAX_CELL_BYTES)
}

#[derive(Default)]
pub struct Table {
    row: usize,
    column: usize,
    cell_width: usize,
    /// For each column, the first row that no earlier cell spans.
    free_from: [usize; MAX_SPANNED_COLUMNS],
}

impl Table {
    pub fn start_row(&mut self, writer: &mut Writer) {
        self.column = 0;
        writer.line_break(1);
        writer.border("|");
    }

    pub fn end_row(&mut self, writer: &mut Writer) {
        writer.line_break(1);
        self.row += 1;
        if self.row == 1 {
            writer.border(&format!("|{}", "---|".repeat(self.column.max(1))));
            writer.line_break(1);
        }
    }

    pub fn start_cell(&mut self, cell: &Node, writer: &mut Writer) {
        while self.free_from.get(self.column).is_some_and(|&row| row > self.row) {
            writer.border("|");
            self.column += 1;
        }
        let span = |name: &str| cell.attr(name).and_then(|span| span.parse().ok()).unwrap_or(1usize).max(1);
        self.cell_width = span("colspan").min(MAX_SPANNED_COLUMNS);
        let spanned = self.free_from.iter_mut().skip(self.column).take(self.cell_width);
        spanned.for_each(|row| *row = self.row.saturating_add(span("rowspan")));
        self.column += self.cell_width;
        writer.one_line += 1;
        writer.in_cell = true;
    }

    pub fn end_cell(&self, writer: &mut Writer) {
        (0..self.cell_width).for_each(|_| writer.border("|"));
        writer.one_line -= 1;
        writer.in_cell = false;
    }
}
