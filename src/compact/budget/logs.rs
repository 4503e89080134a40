//! Lines of one shape fold into an example and a count. Rare shapes stay, and so do the lines of a
//! common shape whose numbers stand out.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::allowance;
use super::outliers::{Column, Trend};
use crate::compact::document::{Document, Lines, Protection, Rule, indent_of, is_blank, line_span};
use crate::compact::parsers::hits;
use crate::compact::pattern::{ALARM, pattern};
use crate::compact::shape::shape_of;
use crate::compact::stage::Stage;
use crate::text::cut::char_count;

/// A few timestamped lines do not make a log.
const FEWEST_LOG_LINES: usize = 40;
/// A rarer record is an event of its own.
const FEWEST_OF_A_SHAPE: usize = 5;
/// Errors and warnings have to be this common before they fold, and then several stay.
const FEWEST_ALARMS: usize = 20;
const ALARM_EXAMPLES: usize = 3;
/// Outside logs, similar lines may be the very answer, so it takes a flood of them.
const FEWEST_IN_A_FLOOD: usize = 40;
const SMALLEST_FLOOD_BYTES: usize = 3_000;
/// Errors with more codes than this differ in ids, not in causes.
const MOST_CODES: usize = 200;
/// They show how the log ends.
const LAST_LINES_KEPT: usize = 2;
/// These two bound the time and memory that a huge log takes.
const MOST_SHAPES: usize = 20_000;
const MOST_COLUMNS: usize = 24;
/// Room for the count that an example gets.
const NOTE_CHARS: usize = 40;

/// A time with a level or an HTTP request.
fn is_levelled(line: &str) -> bool {
    // Most lines of most outputs fail this test, and then the large patterns are never compiled.
    pattern!(r"\d:\d\d:\d\d|^(?:DEBUG|INFO|WARNING):").is_match(line)
        && pattern!(
            r#"^[ -~]{0,60}\d:\d\d:\d\d\S*[ \]|"][ -~]{0,60}\b(?:(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|LOG)\b|(?:GET|POST|PUT|PATCH|DELETE|HEAD) +"?(?:/|http))"#,
            r"^[ -~]{0,60}\d:\d\d:\d\d\S* [ -~]{0,30}(?:[\[=](?:debug|info|notice|warn|warning|error)\b|\b(?:debug|info|warn|error):)",
            r"^\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR)\b[ -~]{0,30}\d:\d\d:\d\d|^(?:DEBUG|INFO|WARNING):|^[IWE]\d{4} \d\d:",
        )
        .is_match(line)
}

/// syslog and JSON records.
fn is_tagged(line: &str) -> bool {
    pattern!(r"^[ -~]{0,60}\d:\d\d:\d\d\S* [ -~]{0,30}\w\[\d+\]: ", r#"^\{.*"(?:level|severity|lvl)": ?["0-9]"#)
        .is_match(line)
}

/// A row of CSV or SQL, which can hold a time and a level too.
fn is_row(line: &str) -> bool {
    let row = pattern!(r#"^[^{].*\d:\d\d:\d\d[0-9.:+Z-]*["']?[,;] ?["'a-zA-Z]"#, r#"^"?\w*"?,|^(?:INSERT |\(\d+,)"#);
    row.is_match(line)
}

/// Whether the lines are a server's log and little else, judging by their start.
pub fn is_log(lines: Lines) -> bool {
    let starts: Vec<&&str> = lines.iter().take(300).filter(|line| indent_of(line) == 0 && !line.is_empty()).collect();
    let records = starts.iter().filter(|line| !line.starts_with('{') && is_levelled(line) && !is_row(line)).count();
    records >= FEWEST_LOG_LINES && records * 10 >= starts.len() * 8
}

/// Folds log records, wherever they are.
pub fn fold_logs(document: &mut Document, budget: usize) {
    let rule = document.rule(Stage::Logs, "similar records", Protection::Open);
    let is_record = |line: &str| (is_levelled(line) || is_tagged(line)) && !is_row(line);
    let shapes = tally(document, 0..document.lines.len(), rule, true, is_record);
    if shapes.iter().map(|shape| shape.records.len()).sum::<usize>() < FEWEST_LOG_LINES {
        return;
    }
    let mut folds = Vec::new();
    for shape in shapes {
        let first = document.lines[shape.records[0].start];
        let is_alarm = ALARM.is_match(first) || pattern!(r"\b(?i-u:warn|warning)\b").is_match(first);
        let (fewest, examples) = if is_alarm { (FEWEST_ALARMS, ALARM_EXAMPLES) } else { (FEWEST_OF_A_SHAPE, 1) };
        if shape.records.len() >= fewest {
            let coded = if is_alarm { shape.first_of_each_code(document.lines) } else { Vec::new() };
            folds.extend(shape.into_fold((0..examples).chain(coded), is_alarm).by_file(document.lines));
        }
    }
    apply(document, &folds, rule, budget);
}

/// Folds floods of similar lines from any tool. A failure's lines never make a flood: they end one.
pub fn fold_floods(document: &mut Document, budget: usize) {
    let telling = pattern!(
        r"\b(?i-u:expected|actual|received|got|want|assert\w*|left|right)\b|\.[a-zA-Z]\w*[:(]\d",
        r#"^\s*(?:[-+>"'{\[]\s|["'{]|E\s)"#,
    );
    let is_sentence = |line: &str| {
        line.split_whitespace().nth(2).is_some()
            && pattern!(r"[a-zA-Z]{3}.*[^a-zA-Z][a-zA-Z]{2}").is_match(line)
            && !pattern!(r"^[*|/\\ ]*[0-9a-f]{7,40} ").is_match(line)
    };
    let lines = document.lines;
    let rule = document.rule(Stage::Repeats, "flood", Protection::Open);
    let mut start = 0;
    let mut folds = Vec::new();
    while start + FEWEST_IN_A_FLOOD <= lines.len() {
        let end = lines.end_of(start, |line| !is_blank(line) && !telling.is_match(line) && !ALARM.is_match(line));
        if end - start >= FEWEST_IN_A_FLOOD
            && lines[start..end].iter().map(|line| line.len()).sum::<usize>() >= SMALLEST_FLOOD_BYTES
        {
            let shapes = tally(document, start..end, rule, false, is_sentence);
            let floods = shapes.into_iter().filter(|shape| shape.records.len() >= FEWEST_IN_A_FLOOD);
            folds.extend(floods.map(|shape| shape.into_fold(0..2, true)));
        }
        start = end + 1;
    }
    apply(document, &folds, rule, budget);
}

/// The records of one shape that can go, and the line that will count them.
struct Fold {
    example: usize,
    ordinary: Vec<Range<usize>>,
}

impl Fold {
    /// Among a search's hits, each file gets its own example and count, so that none stands for another.
    fn by_file(self, lines: Lines) -> Vec<Self> {
        let Some(mut path) = hits::path_of(lines, self.example) else { return vec![self] };
        let mut folds = vec![Self { example: self.example, ordinary: Vec::new() }];
        let mut known = FxHashMap::from_iter([(path, 0)]);
        for record in self.ordinary {
            if !lines[record.start].strip_prefix(path).is_some_and(|hit| hit.starts_with(':')) {
                path = hits::path_of(lines, record.start).unwrap_or(path);
            }
            match known.get(path) {
                Some(&index) => folds[index].ordinary.push(record),
                None => {
                    known.insert(path, folds.len());
                    folds.push(Self { example: record.start, ordinary: Vec::new() });
                }
            }
        }
        folds
    }
}

fn apply(document: &mut Document, folds: &[Fold], rule: Rule, budget: usize) {
    let unfolded = start_of_unfolded_end(document, folds, budget);
    for Fold { example, ordinary } in folds {
        let folded = &ordinary[..ordinary.partition_point(|record| record.start < unfolded)];
        if let [first, .., last] = folded {
            let span = line_span(document.number(first.start), document.number(last.end - 1));
            let counted = format!("{} [+{} similar in lines {span}]", document.lines[*example], folded.len());
            document.rewrite(*example, &counted, rule);
            folded.iter().for_each(|record| document.drop_all(record.clone(), rule));
        }
    }
}

/// The latest records stay as they are, as many as the allowance holds.
fn start_of_unfolded_end(document: &Document, folds: &[Fold], budget: usize) -> usize {
    let mut start = document.lines.last_with_text().saturating_sub(LAST_LINES_KEPT - 1);
    let size = document.chars_up_to(allowance::largest_with_allowance(budget));
    let allowed = allowance::for_similar(size, budget);
    if allowed == 0 {
        return start;
    }
    let chars_in = |record: &Range<usize>| -> usize {
        record.clone().filter_map(|at| document.shown(at)).map(|line| char_count(line) + 1).sum()
    };
    let mut records: Vec<&Range<usize>> = folds.iter().flat_map(|fold| &fold.ordinary).collect();
    records.sort_unstable_by_key(|record| record.start);
    let mut size = size.saturating_sub(records.iter().copied().map(chars_in).sum()) + folds.len() * NOTE_CHARS;
    for record in records.into_iter().rev() {
        size += chars_in(record);
        if size > allowed {
            break;
        }
        start = start.min(record.start);
    }
    start
}

struct Shape<'a> {
    records: Vec<Range<usize>>,
    /// The variable words up to here are a timestamp.
    first_column: usize,
    columns: Vec<Column<'a>>,
}

/// Groups the records that `is_wanted` accepts. It is asked once per shape, which keeps this fast.
fn tally<'a>(
    document: &Document<'a>,
    within: Range<usize>,
    rule: Rule,
    joins_indented: bool,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Shape<'a>> {
    let mut shapes = Vec::<Shape>::new();
    let mut known = FxHashMap::<u64, Option<usize>>::default();
    let lines = document.lines;
    let mut at = within.start;
    let mut words = Vec::new();
    while at < within.end {
        if !document.is_free(at, rule) {
            at += 1;
            continue;
        }
        let end = if joins_indented { lines.end_of(at + 1, |line| indent_of(line) > 0) } else { at + 1 };
        words.clear();
        let hash = shape_of(lines[at], |word| words.push(word));
        let hash = lines[at + 1..end].iter().fold(hash, |hash, line| hash.rotate_left(7) ^ shape_of(line, |_| {}));
        let mut index = known.get(&hash).copied();
        if index.is_none() && known.len() < MOST_SHAPES {
            let new = is_wanted(lines[at]).then_some(shapes.len());
            shapes.extend(new.map(|_| Shape::new(lines[at], words.len())));
            index = Some(*known.entry(hash).or_insert(new));
        }
        if let Some(shape) = index.flatten().map(|index| &mut shapes[index]) {
            for (column, word) in shape.columns.iter_mut().zip(words.iter().skip(shape.first_column)) {
                column.add(word, shape.records.len());
            }
            shape.records.push(at..end);
        }
        at = end;
    }
    shapes
}

impl Shape<'_> {
    fn new(line: &str, variables: usize) -> Self {
        let mut first_column = 0;
        if let Some(stamp) = pattern!(r"^[ -~]{0,60}?\d:\d\d:\d\d(?:[.,]\d+)?Z?").find(line) {
            shape_of(&line[stamp], |_| first_column += 1);
        }
        let columns = (first_column..variables).take(MOST_COLUMNS).map(|_| Column::default()).collect();
        Self { records: Vec::new(), first_column, columns }
    }

    /// Errors of one wording have different causes if their codes differ.
    fn first_of_each_code(&self, lines: Lines) -> Vec<usize> {
        let code = pattern!(r#"\b[A-Z]{1,8}\d{2,6}\b|(?i-u:code|errno|status|sqlstate)["=: ]+[\w-]*\d\w*"#);
        let mut seen = FxHashSet::<Vec<&str>>::default();
        let firsts = self.records.iter().map(|record| lines.line(record.start));
        let codes = firsts.map(|line| code.find_iter(line).map(|code| &line[code]).collect());
        let firsts = codes.enumerate().filter_map(|(index, codes)| seen.insert(codes).then_some(index));
        let firsts: Vec<usize> = firsts.take(MOST_CODES + 1).collect();
        if firsts.len() <= MOST_CODES { firsts } else { Vec::new() }
    }

    fn into_fold(self, examples: impl Iterator<Item = usize>, keeps_last: bool) -> Fold {
        let mut kept: Vec<usize> = self.columns.iter().flat_map(Column::unusual).chain(examples).collect();
        let measures = self.columns.iter().map(|column| &column.trend).filter(|trend| trend.is_measure());
        kept.extend(measures.flat_map(Trend::extremes));
        kept.extend(keeps_last.then(|| self.records.len() - 1));
        kept.sort_unstable();
        let example = self.records[0].start;
        let ordinary = self.records.into_iter().enumerate().filter(|(index, _)| kept.binary_search(index).is_err());
        Fold { example, ordinary: ordinary.map(|(_, record)| record).collect() }
    }
}
