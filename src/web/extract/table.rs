//! Tables of data as pipe tables, with a spanning value in each cell that it covers.

use super::dom::Dom;
use super::node::{Node, holds};
use super::writer::Writer;

/// Without a row of headers, a table with a longer cell lays out a page rather than data.
const MAX_CELL_BYTES: usize = 2_000;
/// Keeps a huge `colspan` from multiplying the text.
const MAX_SPANNED_COLUMNS: usize = 32;
/// A longer value is given once, and the other cells that it covers point to it.
const MAX_REPEATED_BYTES: usize = 60;

/// The nearest descendants of one kind, outside nested tables.
fn within(dom: &Dom, root: usize, is_wanted: fn(&Node) -> bool) -> impl Iterator<Item = usize> {
    let mut index = root + 1;
    std::iter::from_fn(move || {
        while index < dom.nodes[root].end {
            let at = index;
            let node = &dom.nodes[index];
            index = if is_wanted(node) || &*node.tag == "table" { node.end } else { index + 1 };
            if is_wanted(node) {
                return Some(at);
            }
        }
        None
    })
}

/// Whether a `<table>` has values in rows and columns, or only lays out a page.
pub fn holds_data(dom: &Dom, table: usize) -> bool {
    let cells_of = |row: usize| within(dom, row, Node::is_cell).map(|cell| &dom.nodes[cell]);
    let rows: Vec<usize> = within(dom, table, |node| &*node.tag == "tr").collect();
    let cells = || rows.iter().flat_map(|&row| cells_of(row));
    let [first, _, ..] = rows[..] else { return false };
    let is_header = |cell: &Node| &*cell.tag == "th" || &*dom.nodes[dom.nodes[first].parent].tag == "thead";
    let columns = cells_of(first).count();
    let has_headers = columns > 1 && cells_of(first).skip(1).all(is_header);
    // In two columns, a name and its listing read as well one below the other.
    let blocks = if columns > 2 { holds::TABLE } else { holds::TABLE | holds::CODE };
    let is_value = |cell: &Node| cell.text <= MAX_CELL_BYTES && cell.holds & (blocks | holds::TOP_HEADING) == 0;
    cells().count() > rows.len() && (has_headers || cells().all(is_value))
}

/// The state of the table that is being written.
#[derive(Default)]
pub struct Table {
    row: usize,
    column: usize,
    cell_width: usize,
    cell_height: usize,
    /// Where the open cell's text starts in the output.
    cell_start: usize,
    /// For each column, the first row that no earlier cell spans, and that cell's value.
    spans: [(usize, String); MAX_SPANNED_COLUMNS],
}

impl Table {
    pub fn start_row(&mut self, writer: &mut Writer) {
        self.column = 0;
        writer.line_break(1);
        if self.row > 0 {
            writer.tighten();
        }
        writer.border("|");
        writer.one_line += 1;
    }

    pub fn end_row(&mut self, writer: &mut Writer) {
        self.fill_spanned(writer);
        writer.one_line -= 1;
        writer.line_break(1);
        self.row += 1;
        if self.row == 1 {
            writer.border(&format!("|{}", "---|".repeat(self.column.max(1))));
            writer.line_break(1);
        }
    }

    fn fill_spanned(&mut self, writer: &mut Writer) {
        while let Some((_, value)) = self.spans.get(self.column).filter(|(free_from, _)| *free_from > self.row) {
            writer.cell(value);
            self.column += 1;
        }
    }

    pub fn start_cell(&mut self, cell: &Node, writer: &mut Writer) {
        self.fill_spanned(writer);
        // A grid may leave its empty cells out, and number the others from 1.
        let numbered = cell.attr("aria-colindex").and_then(|number| number.trim().parse().ok()).unwrap_or(0usize);
        while self.column + 1 < numbered.min(MAX_SPANNED_COLUMNS) {
            writer.cell("");
            self.column += 1;
            self.fill_spanned(writer);
        }
        let span = |name: &str| {
            let value = cell.attr(name).or_else(|| cell.attr(&format!("aria-{name}")));
            value.and_then(|span| span.trim().parse().ok()).unwrap_or(1usize).max(1)
        };
        self.cell_width = span("colspan").min(MAX_SPANNED_COLUMNS);
        self.cell_height = span("rowspan");
        self.cell_start = writer.written().len();
        writer.one_line += 1;
        writer.in_cell = true;
    }

    pub fn end_cell(&mut self, writer: &mut Writer) {
        writer.one_line -= 1;
        writer.in_cell = false;
        let text = writer.written()[self.cell_start..].trim();
        let repeated = |pointer: &str| if text.len() <= MAX_REPEATED_BYTES { text } else { pointer }.to_owned();
        if self.cell_height > 1 {
            let spans = self.spans.iter_mut().skip(self.column).take(self.cell_width);
            spans.for_each(|span| *span = (self.row.saturating_add(self.cell_height), repeated("(as above)")));
        }
        // A cell that starts its row and runs on is a heading or a note.
        let beside = if self.column > 0 && self.cell_width > 1 { repeated("(as left)") } else { String::new() };
        writer.border("|");
        (1..self.cell_width).for_each(|_| writer.cell(&beside));
        self.column += self.cell_width;
    }
}
