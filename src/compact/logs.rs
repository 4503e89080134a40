//! Lines of one shape fold into an example and a count. Rare shapes stay, and so do the lines of a
//! common shape whose numbers stand out.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outliers::Column;
use super::pattern::{ALARM, Pattern, pattern};
use super::shape::shape_of;
use super::sheet::{Sheet, indent_of, is_blank};

const FEWEST_LOG_LINES: usize = 40;
const FEWEST_OF_A_SHAPE: usize = 5;
/// Errors and warnings have to be this common before they fold, and then several stay.
const FEWEST_ALARMS: usize = 20;
const ALARM_EXAMPLES: usize = 3;
/// Outside logs, similar lines may be the very answer, so it takes a flood of them.
const FEWEST_IN_A_FLOOD: usize = 40;
const SMALLEST_FLOOD_BYTES: usize = 3_000;
/// Errors with more codes than this differ in ids, not in causes.
const MOST_CODES: usize = 200;
const LAST_LINES_KEPT: usize = 2;
const MOST_SHAPES: usize = 20_000;
const MOST_COLUMNS: usize = 24;

/// A time with a level or an HTTP request.
static LEVELLED: Pattern = Pattern::any(&[
    r#"^[ -~]{0,60}\d:\d\d:\d\d\S*[ \]|"][ -~]{0,60}\b(?:(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|LOG)\b|(?:GET|POST|PUT|PATCH|DELETE|HEAD) +"?(?:/|http))"#,
    r"^[ -~]{0,60}\d:\d\d:\d\d\S* [ -~]{0,30}(?:[\[=](?:debug|info|notice|warn|warning|error)\b|\b(?:debug|info|warn|error):)",
    r"^\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR)\b[ -~]{0,30}\d:\d\d:\d\d|^(?:DEBUG|INFO|WARNING):|^[IWE]\d{4} \d\d:",
]);

/// syslog and JSON records.
static TAGGED: Pattern =
    Pattern::any(&[r"^[ -~]{0,60}\d:\d\d:\d\d\S* [ -~]{0,30}\w\[\d+\]: ", r#"^\{.*"(?:level|severity|lvl)": ?["0-9]"#]);

/// A time and then words, which in a file may as well be a row of data.
static STAMPED: Pattern = Pattern::any(&[r"^\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[0-9.,:+Z-]*\]? +[\[a-zA-Z]"]);

fn is_record(line: &str, forms: &[&Pattern]) -> bool {
    // Most lines of most outputs fail this test, and then the large patterns are never compiled.
    pattern!(r"\d:\d\d:\d\d|^(?:DEBUG|INFO|WARNING):|^\{").is_match(line)
        && forms.iter().any(|form| form.is_match(line))
}

/// A row of CSV or SQL, which can hold a time and a level too.
fn is_row(line: &str) -> bool {
    let row = pattern!(r#"^[^{].*\d:\d\d:\d\d[0-9.:+Z-]*["']?[,;] ?["'a-zA-Z]"#, r#"^"?\w*"?,|^(?:INSERT |\(\d+,)"#);
    row.is_match(line)
}

/// Whether `text` is a server's log and little else, judging by its start.
pub fn is_log(text: &str) -> bool {
    let lines: Vec<&str> = text.lines().take(300).filter(|line| indent_of(line) == 0 && !line.is_empty()).collect();
    let records =
        lines.iter().filter(|line| !line.starts_with('{') && is_record(line, &[&LEVELLED]) && !is_row(line)).count();
    records >= FEWEST_LOG_LINES && records * 10 >= lines.len() * 8
}

/// What is known of the text to fold.
#[derive(Clone, Copy)]
pub struct Source {
    pub is_data: bool,
    /// Each `[+N similar]` is from an earlier pass. Otherwise it may be the tool's own, and its line stays.
    pub has_our_counts: bool,
}

/// Folds log records, wherever they are in `text`.
pub fn fold(text: &str, source: Source) -> Option<String> {
    let mut sheet = Sheet::new(text);
    let is_wanted = |line: &str| match source.is_data {
        true => is_record(line, &[&LEVELLED, &TAGGED]) && !is_row(line),
        false => is_record(line, &[&LEVELLED, &TAGGED, &STAMPED]),
    };
    let shapes = tally(&sheet, 0..sheet.len(), true, source, is_wanted);
    if shapes.iter().map(|shape| shape.count).sum::<usize>() < FEWEST_LOG_LINES {
        return None;
    }
    for shape in shapes {
        let first = sheet.line(shape.records[0].start);
        let is_alarm = ALARM.is_match(first) || pattern!(r"\b(?i-u:warn|warning)\b").is_match(first);
        let (fewest, examples) = if is_alarm { (FEWEST_ALARMS, ALARM_EXAMPLES) } else { (FEWEST_OF_A_SHAPE, 1) };
        if shape.count >= fewest {
            let coded = if is_alarm { shape.first_of_each_code(&sheet) } else { Vec::new() };
            shape.fold(&mut sheet, (0..examples).chain(coded), is_alarm);
        }
    }
    sheet.finish()
}

/// Folds floods of similar lines from any tool. A failure's lines never make a flood: they end one.
/// A list of commits is never one, and a table is one only if `is_too_long`.
pub fn fold_floods(text: &str, source: Source, is_too_long: bool) -> Option<String> {
    let telling = pattern!(
        r"\b(?i-u:expected|actual|received|got|want|assert\w*|left|right)\b|\.[a-zA-Z]\w*[:(]\d",
        r#"^\s*(?:[-+>"'{\[]\s|["'{]|E\s)"#,
    );
    let is_sentence = |line: &str| {
        line.split_whitespace().nth(2).is_some()
            && pattern!(r"[a-zA-Z]{3}.*[^a-zA-Z][a-zA-Z]{2}").is_match(line)
            && !line.contains(" | ")
            && !pattern!(r"^[*|/\\ ]*[0-9a-f]{7,40} ").is_match(line)
            && (is_too_long || !pattern!(r"\S(?:  +|\t)\S(?:.*\S)?(?:  +|\t)\S").is_match(line))
    };
    let (mut sheet, mut start) = (Sheet::new(text), 0);
    while start + FEWEST_IN_A_FLOOD <= sheet.len() {
        let end = sheet.end_of(start, |line| !is_blank(line) && !telling.is_match(line) && !ALARM.is_match(line));
        if end - start >= FEWEST_IN_A_FLOOD
            && sheet.lines[start..end].iter().map(|line| line.len()).sum::<usize>() >= SMALLEST_FLOOD_BYTES
        {
            let shapes = tally(&sheet, start..end, false, source, is_sentence);
            shapes
                .iter()
                .filter(|shape| shape.count >= FEWEST_IN_A_FLOOD)
                .for_each(|shape| shape.fold(&mut sheet, 0..2, true));
        }
        start = end + 1;
    }
    sheet.finish()
}

struct Shape<'a> {
    records: Vec<Range<usize>>,
    /// More than `records` has, if some of those were folded before.
    count: usize,
    /// The variable words up to here are a timestamp.
    first_column: usize,
    columns: Vec<Column<'a>>,
}

/// Groups the records that `is_wanted` accepts. It is asked once per shape, which keeps this fast.
fn tally<'a>(
    sheet: &Sheet<'a>,
    lines: Range<usize>,
    joins_indented: bool,
    source: Source,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<Shape<'a>> {
    let (mut shapes, mut known) = (Vec::<Shape>::new(), FxHashMap::<u64, Option<usize>>::default());
    let (mut at, mut words) = (lines.start, Vec::new());
    while at < lines.end {
        let (line, weight) = split_count(sheet.line(at));
        let end = if joins_indented { sheet.end_of(at + 1, |line| indent_of(line) > 0) } else { at + 1 };
        if !source.has_our_counts && line.len() < sheet.line(at).len() {
            at = end;
            continue;
        }
        words.clear();
        let hash = shape_of(line, |word| words.push(word));
        let hash =
            sheet.lines[at + 1..end].iter().fold(hash, |hash, line| hash.rotate_left(7) ^ shape_of(line, |_| {}));
        let mut index = known.get(&hash).copied();
        if index.is_none() && known.len() < MOST_SHAPES {
            let new = is_wanted(line).then_some(shapes.len());
            shapes.extend(new.map(|_| Shape::new(line, words.len())));
            index = Some(*known.entry(hash).or_insert(new));
        }
        if let Some(shape) = index.flatten().map(|index| &mut shapes[index]) {
            for (column, word) in shape.columns.iter_mut().zip(words.iter().skip(shape.first_column)) {
                column.add(word, shape.records.len(), weight);
            }
            shape.records.push(at..end);
            shape.count += weight;
        }
        at = end;
    }
    shapes
}

/// A very large log is folded piece by piece and then once more, so a line may stand for many.
fn split_count(line: &str) -> (&str, usize) {
    let folded = line.strip_suffix(" similar]").and_then(|rest| rest.rsplit_once(" [+"));
    folded.and_then(|(line, more)| Some((line, more.parse::<u32>().ok()? as usize + 1))).unwrap_or((line, 1))
}

impl Shape<'_> {
    fn new(line: &str, variables: usize) -> Self {
        let mut first_column = 0;
        if let Some(stamp) = pattern!(r"^[ -~]{0,60}?\d:\d\d:\d\d(?:[.,]\d+)?Z?").find(line) {
            shape_of(stamp.as_str(), |_| first_column += 1);
        }
        let columns = (first_column..variables).take(MOST_COLUMNS).map(|_| Column::default()).collect();
        Self { records: Vec::new(), count: 0, first_column, columns }
    }

    /// Errors of one wording have different causes if their codes differ.
    fn first_of_each_code(&self, sheet: &Sheet) -> Vec<usize> {
        let code = pattern!(r#"\b[A-Z]{1,8}\d{2,6}\b|(?i-u:code|errno|status|sqlstate)["=: ]+[\w-]*\d\w*"#);
        let mut seen = FxHashSet::<Vec<&str>>::default();
        let codes = self
            .records
            .iter()
            .map(|record| code.find_iter(sheet.line(record.start)).map(|code| code.as_str()).collect());
        let firsts = codes.enumerate().filter_map(|(index, codes)| seen.insert(codes).then_some(index));
        let firsts: Vec<usize> = firsts.take(MOST_CODES + 1).collect();
        if firsts.len() <= MOST_CODES { firsts } else { Vec::new() }
    }

    fn fold(&self, sheet: &mut Sheet, examples: impl Iterator<Item = usize>, keeps_last: bool) {
        let mut kept: Vec<usize> = self.columns.iter().flat_map(Column::unusual).chain(examples).collect();
        kept.extend(keeps_last.then(|| self.records.len() - 1));
        kept.sort_unstable();
        let (ending, mut folded) = (sheet.last_with_text().saturating_sub(LAST_LINES_KEPT - 1), 0);
        for (index, record) in self.records.iter().enumerate() {
            if kept.binary_search(&index).is_err() && record.start < ending {
                folded += split_count(sheet.line(record.start)).1;
                sheet.drop_all(record.clone());
            }
        }
        let first = self.records[0].start;
        let (line, weight) = split_count(sheet.line(first));
        if folded > 0 {
            sheet.replace(first, format!("{line} [+{} similar]", folded + weight - 1));
        }
    }
}
