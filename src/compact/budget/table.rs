//! A table past the limit keeps its header, its row count, its last rows, the unusual ones, and as many of its
//! first as its allowance holds.

use rustc_hash::{FxHashMap, FxHashSet};

use super::allowance;
use super::outliers::{Column, in_turn, number_in};
use super::signs::protect_errors;
use crate::compact::document::{Document, GAP_CHARS, Lines, Protection, Role, is_blank};
use crate::compact::pattern::{pattern, raises_alarm};
use crate::compact::stage::Stage;
use crate::text::cut::char_count;

/// A shorter table is left to the ranking, since its sample would be most of it.
const FEWEST_ROWS: usize = 60;
/// The ends that stay of even the largest table.
const FIRST_ROWS: usize = 20;
const LAST_ROWS: usize = 5;
/// The rows at the top of a ranking, and at its end if the command sorted it.
const SORTED_ROWS: usize = 50;
/// Of each kind: rows with an alarm, with a rare value, and of another layout.
const MOST_UNUSUAL_ROWS: usize = 24;
/// More lines of another layout than this end a table.
const MOST_ODD_IN_A_ROW: usize = 3;
/// These two bound the time that a huge table takes.
const MOST_COLUMNS: usize = 32;
const SAMPLED_LINES: usize = 300;
/// Room for the line that gives a table's size.
const COUNT_CHARS: usize = 60;
/// One space stands for any white space, and two for the space between aligned columns.
const SEPARATORS: [&str; 7] = ["|", "│", "\t", ",", ";", " ", "  "];

/// What the rows of one table have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Layout {
    Fields(&'static str, usize),
    /// For a last column that holds spaces: which of the first four words start with a digit.
    Numbers(u8),
}

fn cells<'a>(row: &'a str, separator: &'static str) -> Vec<&'a str> {
    let mut is_quoted = false;
    let ends_field = |c: char| {
        is_quoted ^= c == '"';
        c == ',' && !is_quoted
    };
    match separator {
        " " => row.split_whitespace().collect(),
        "  " => row.split(separator).map(str::trim).filter(|cell| !cell.is_empty()).collect(),
        "," => row.split(ends_field).map(str::trim).collect(),
        _ => row.split(separator).map(str::trim).collect(),
    }
}

impl Layout {
    fn fields(row: &str, separator: &'static str) -> Option<Self> {
        let count = cells(row, separator).len();
        let is_row = match separator {
            " " => count >= 2 && (row.contains(|c: char| c.is_ascii_digit()) || row.trim().contains("  ")),
            "," => count >= 2 && !row.ends_with(','),
            _ => count >= 3,
        };
        is_row.then_some(Self::Fields(separator, count))
    }

    fn numbers(row: &str) -> Option<Self> {
        let words = row.split_whitespace().take(4);
        let mask = words.fold(0u8, |mask, word| mask << 1 | u8::from(word.starts_with(|c: char| c.is_ascii_digit())));
        (mask.count_ones() >= 2 && (row.trim().contains("  ") || row.contains('\t'))).then_some(Self::Numbers(mask))
    }

    fn fits(self, row: &str) -> bool {
        Some(self)
            == if let Self::Fields(separator, _) = self { Self::fields(row, separator) } else { Self::numbers(row) }
    }

    fn separator(self) -> &'static str {
        if let Self::Fields(separator, _) = self { separator } else { " " }
    }

    /// The layout that nearly all of `sample` has.
    fn of(sample: &[&str]) -> Option<Self> {
        let commonest = |layouts: &mut dyn Iterator<Item = Self>| {
            let mut counts = FxHashMap::<Self, usize>::default();
            layouts.for_each(|layout| *counts.entry(layout).or_default() += 1);
            counts.into_iter().find(|&(_, count)| count * 100 >= sample.len() * 75).map(|(layout, _)| layout)
        };
        let by_fields = |separator| commonest(&mut sample.iter().filter_map(|row| Self::fields(row, separator)));
        SEPARATORS
            .into_iter()
            .find_map(by_fields)
            .or_else(|| commonest(&mut sample.iter().filter_map(|row| Self::numbers(row))))
    }
}

/// Whether the lines are a log of commits.
pub fn is_commit_log(lines: Lines) -> bool {
    let start = &lines[..lines.len().min(SAMPLED_LINES)];
    let hashes = start.iter().filter_map(|line| pattern!(r"^[*|/\\ ]*([0-9a-f]{7,40}) ").group(line));
    // Digits alone are mostly a time or an id.
    let commits = hashes.filter(|hash| hash.contains(char::is_alphabetic)).count();
    commits * 2 > start.len() || pattern!(r"^commit [0-9a-f]{40}").is_match(lines.line(0))
}

/// Samples the tables of a document that is little else.
pub fn sample_tables(document: &mut Document, is_sorted_by_command: bool, budget: usize) {
    let lines = document.lines;
    let rule = document.rule(Stage::Limit, "ordinary rows of a table", Protection::Open);
    // What a tool's rules have read, such as diagnostics and hits, is no table.
    let is_plain = |at: usize| document.is_free(at, rule) && matches!(document.role(at), Role::Text | Role::Red);
    let shown: Vec<usize> = (0..lines.len()).filter(|&at| document.shown(at).is_some()).collect();
    let sample = shown.iter().step_by(shown.len() / SAMPLED_LINES + 1);
    let sample: Vec<&str> = sample.map(|&at| if is_plain(at) { lines[at] } else { "" }).collect();
    let Some(layout) = Layout::of(&sample).filter(|_| !is_commit_log(lines)) else { return };
    let rows: Vec<usize> = shown.into_iter().filter(|&at| is_plain(at) && layout.fits(lines[at])).collect();
    // A few rows in a table may be odd, and a blank line ends it.
    let is_next =
        |&a: &usize, &b: &usize| b - a <= 1 + MOST_ODD_IN_A_ROW && !lines[a..b].iter().any(|line| is_blank(line));
    let tables = rows.chunk_by(is_next).filter(|table| table.len() >= FEWEST_ROWS);
    let samples: Vec<Sample> =
        tables.filter_map(|table| Sample::of(lines, table, layout.separator(), is_sorted_by_command)).collect();
    if samples.is_empty() {
        return;
    }
    protect_errors(document);

    let size = document.chars_up_to(allowance::largest_with_allowance(budget));
    let chars_of = |at: usize| if document.is_free(at, rule) { char_count(lines[at]) + 1 } else { 0 };
    let spare = match allowance::for_distinct(size, budget) {
        0 => 0,
        allowed => {
            let ordinary: usize = samples.iter().flat_map(|sample| &sample.ordinary).map(|&at| chars_of(at)).sum();
            let notes: usize = samples.iter().map(Sample::note_chars).sum();
            allowed.saturating_sub(size.saturating_sub(ordinary) + notes) / samples.len()
        }
    };
    for sample in samples {
        let mut used = 0;
        let past_spare = sample.ordinary.iter().skip_while(|&&at| {
            used += char_count(lines[at]) + 1;
            used <= spare
        });
        past_spare.for_each(|&at| document.cut(at, rule));
        // Rows of the same layout elsewhere may be more of the same table.
        let name = if sample.rows == rows.len() { "The table" } else { "This run of the table" };
        document.rewrite(sample.end, &format!("{}\n[{name} has {}]", lines[sample.end], sample.count), rule);
    }
}

/// What can go of one table.
struct Sample {
    /// The lines that are neither at an end nor unusual, in order.
    ordinary: Vec<usize>,
    rows: usize,
    /// Its last row.
    end: usize,
    /// Its size in words, such as `300 rows`.
    count: String,
}

impl Sample {
    /// `rows` are those that have the table's layout.
    fn of(lines: Lines, rows: &[usize], separator: &'static str, is_sorted_by_command: bool) -> Option<Self> {
        let end = rows[rows.len() - 1];
        let alarms: Vec<usize> = (rows[0]..end).filter(|&at| raises_alarm(lines[at])).collect();
        // Rows that all report an error are a list of problems, and each of them counts.
        if alarms.len() * 2 > rows.len() {
            return None;
        }
        let texts: Vec<&str> = rows.iter().map(|&at| lines[at]).collect();
        let columns = Columns::of(&texts, separator);
        let is_ranked = is_sorted_by_command || columns.is_ranking;
        let first = if is_ranked { SORTED_ROWS } else { FIRST_ROWS };
        let last = if is_sorted_by_command { SORTED_ROWS / 2 } else { LAST_ROWS };
        let inside = rows[first] + 1..rows[rows.len() - last];
        let is_odd = |at: &usize| rows.binary_search(at).is_err();

        // The rows of a ranking are not the answer for a word in them, so only a verdict keeps one.
        let is_verdict = |at: usize| pattern!(r"\b(?:ERROR|FATAL|FAIL|FAILED)\b").is_match(lines[at]);
        let alarms = alarms.into_iter().filter(|at| !is_ranked || is_verdict(*at) || is_odd(at));
        let mut kept: FxHashSet<usize> = alarms.take(MOST_UNUSUAL_ROWS).collect();
        if !is_ranked {
            kept.extend(columns.unusual.iter().map(|&row| rows[row]));
            kept.extend(inside.clone().filter(is_odd).take(MOST_UNUSUAL_ROWS));
        }
        let ordinary: Vec<usize> = inside.filter(|at| !kept.contains(at)).collect();

        let has_text = |at: &usize| lines[*at].contains(char::is_alphanumeric);
        let counted: Vec<usize> = (rows[usize::from(columns.has_header)]..=end).filter(has_text).collect();
        // An odd line may be a row, a remark or the rest of a cell.
        let unit = if counted.iter().any(is_odd) { "lines" } else { "rows" };
        // Without numbers, nothing tells a header from a row.
        let place = if columns.has_header && !columns.has_numbers { " under its first" } else { "" };
        let count = format!("{} {unit}{place}", counted.len());
        (!ordinary.is_empty()).then_some(Self { ordinary, rows: rows.len(), end, count })
    }

    /// The most that its gaps and its count take.
    fn note_chars(&self) -> usize {
        self.ordinary.chunk_by(|a, b| a + 1 == *b).count() * GAP_CHARS + COUNT_CHARS
    }
}

struct Columns {
    has_header: bool,
    has_numbers: bool,
    /// The numbers of some column only fall.
    is_ranking: bool,
    unusual: Vec<usize>,
}

impl Columns {
    fn of(rows: &[&str], separator: &'static str) -> Self {
        let has_number = |row: &&str| cells(row, separator).into_iter().any(|cell| number_in(cell).is_some());
        let has_header =
            !rows.first().is_some_and(has_number) && (rows.get(1).is_some_and(has_number) || separator != " ");
        let mut columns: Vec<Column> = Vec::new();
        for (row, text) in rows.iter().enumerate().skip(usize::from(has_header)) {
            for (index, cell) in cells(text, separator).into_iter().take(MOST_COLUMNS).enumerate() {
                columns.resize_with(columns.len().max(index + 1), Default::default);
                let value = cell.rsplit('=').next().unwrap_or(cell);
                columns[index].add(value, row);
            }
        }
        let findings: Vec<Vec<usize>> =
            columns.iter().flat_map(|column| [column.unusual(), column.trend.extremes()]).collect();
        let is_ranking = columns.iter().any(|column| column.trend.only_falls());
        Self {
            has_header,
            has_numbers: rows.get(1).is_some_and(has_number),
            is_ranking,
            unusual: in_turn(findings, MOST_UNUSUAL_ROWS),
        }
    }
}
