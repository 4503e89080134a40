//! The hard limit. It keeps the start, the end, and the error lines wherever they are.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::pattern::{ALARM, Pattern, pattern};
use super::shape::shape_of;
use crate::text::cut::{char_count, head, tail};

/// Room for one `[… lines 1234567-1234568 cut]`.
const GAP_CHARS: usize = 30;
const LINES_BEFORE_ERROR: usize = 2;
const LINES_AFTER_ERROR: usize = 6;
const LINES_OF_A_FAILURE: usize = 16;
/// An error line is clipped to this, so that one cannot crowd out the others.
const ERROR_LINE_CHARS: usize = 400;

static FAILED_TEST: Pattern = Pattern::any(&[
    r"^_{2,} \S.* _{2,}$|^---- .+ stdout ----$|^ {2,8}\d+\) \S|^\d+\) \S+::",
    r"^\s*(?:● |✖ |not ok \d|--- FAIL: |\(fail\) |FAIL  \S|Failed \S+ \[)|^(?:FAIL|ERROR): \S+ \(",
]);

static REPORTED_ERROR: Pattern = Pattern::any(&[
    r"(?:^\s*|: |\] )(?:error|fatal|panic)(?:\[\w+\]| \w+\d)?: |(?:Error|Exception): |^Traceback |panicked at |^not ok ",
    r"\b(?:ERROR|FATAL|CRITICAL|FAIL|FAILED)\b",
]);

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Report,
    /// Source code mentions errors everywhere, so only a reported one interrupts the start and the end.
    Data,
    /// Data that no stage has touched, so a gap can give the numbers of its lines.
    WholeData,
}

/// `text` in at most `budget` characters, if it has more. `has_our_counts` says that its gaps are from an earlier pass.
pub fn enforce(text: &str, budget: usize, subject: Subject, has_our_counts: bool) -> Option<String> {
    if head(text, budget).len() == text.len() {
        return None;
    }
    let lines: Vec<&str> = text.trim_end_matches('\n').split('\n').collect();
    let widest = (budget / lines.len().min(8)).saturating_sub(2 * GAP_CHARS).max(80);
    let count = lines.len();
    let mut view = View { shown: FxHashMap::default(), lines, spent: GAP_CHARS, budget, widest };

    view.extend((0..count).rev(), budget / 5);
    view.extend(0..count, budget / 6);
    let Notable { failed_tests, first_errors, repeated_errors, changes, warnings, rare } =
        Notable::among(&view.lines, subject);
    view.pick(failed_tests.iter().take(3).flat_map(|&at| at..count.min(at + LINES_OF_A_FAILURE)), budget / 8);
    view.pick(failed_tests.iter().copied(), budget * 2 / 5);
    view.pick(first_errors.iter().copied(), budget / 3);
    let context =
        |&at: &usize| (at..count.min(at + 1 + LINES_AFTER_ERROR)).chain(at.saturating_sub(LINES_BEFORE_ERROR)..at);
    view.pick(first_errors.iter().take(5).flat_map(context), budget / 6);
    view.pick(changes.into_iter(), budget / 6);
    view.pick(first_errors.iter().chain(&repeated_errors).copied(), budget / 3);
    view.pick(failed_tests.into_iter(), budget);
    view.pick(warnings.into_iter(), budget / 8);
    view.pick(rare.into_iter(), budget / 6);
    view.pick(first_errors.iter().flat_map(context), budget / 4);
    view.extend(0..count, budget.saturating_sub(view.spent) / 2);
    view.extend((0..count).rev(), budget);
    Some(head(&view.render(subject, has_our_counts), budget).to_owned())
}

/// Line numbers, by why they matter.
#[derive(Default)]
struct Notable {
    /// The headings that name them.
    failed_tests: Vec<usize>,
    /// The first error of each shape, the strongest wording first.
    first_errors: Vec<usize>,
    repeated_errors: Vec<usize>,
    /// Both sides of a failed comparison.
    changes: Vec<usize>,
    /// The first of each shape.
    warnings: Vec<usize>,
    /// Lines of a shape of their own, in an output where that is unusual.
    rare: Vec<usize>,
}

impl Notable {
    fn among(lines: &[&str], subject: Subject) -> Self {
        let alarm = if subject == Subject::Report { &ALARM } else { &REPORTED_ERROR };
        let (mut notable, mut counts) = (Self::default(), FxHashMap::<u64, (usize, usize)>::default());
        let change = pattern!(r"^(?:E)?\s*(?:[-+] |(?i-u:expected|received|actual|left|right|got|want):)");
        for (at, line) in lines.iter().enumerate() {
            let (count, _) = counts.entry(shape_of(line, |_| {})).or_insert((0, at));
            *count += 1;
            if subject == Subject::Report && FAILED_TEST.is_match(line) {
                notable.failed_tests.push(at);
            } else if alarm.is_match(line) {
                if *count == 1 { &mut notable.first_errors } else { &mut notable.repeated_errors }.push(at);
            } else if !notable.first_errors.is_empty() && change.is_match(line) {
                notable.changes.push(at);
            } else if *count == 1 && pattern!(r"\bWARN(?:ING)?\b|(?i-u:warning): ").is_match(line) {
                notable.warnings.push(at);
            }
        }
        notable.first_errors.sort_by_cached_key(|&at| !REPORTED_ERROR.is_match(lines[at]));
        if counts.len() * 4 < lines.len() {
            notable.rare = counts.into_values().filter(|&(count, _)| count == 1).map(|(_, at)| at).collect();
            notable.rare.sort_unstable();
        }
        notable
    }
}

struct View<'a> {
    lines: Vec<&'a str>,
    shown: FxHashMap<usize, Cow<'a, str>>,
    spent: usize,
    budget: usize,
    widest: usize,
}

impl View<'_> {
    /// Shows lines from one end of the output.
    fn extend(&mut self, order: impl Iterator<Item = usize>, allowance: usize) {
        self.show(order, allowance, self.widest);
    }

    fn pick(&mut self, order: impl Iterator<Item = usize>, allowance: usize) {
        self.show(order, allowance, self.widest.min(ERROR_LINE_CHARS));
    }

    /// Stops once `allowance` is spent, or at a line that the budget has no room for.
    fn show(&mut self, order: impl Iterator<Item = usize>, allowance: usize, widest: usize) {
        let stop = self.spent + allowance;
        for at in order {
            if self.shown.contains_key(&at) {
                continue;
            }
            let line = clip(self.lines[at], widest);
            let is_at_edge = at == 0 || at + 1 == self.lines.len();
            let adjoins = is_at_edge || self.shown.contains_key(&(at - 1)) || self.shown.contains_key(&(at + 1));
            let cost = char_count(&line) + 1 + if adjoins { 0 } else { GAP_CHARS };
            if self.spent >= stop || self.spent + cost > self.budget {
                return;
            }
            self.spent += cost;
            self.shown.insert(at, line);
        }
    }

    fn render(&self, subject: Subject, has_our_counts: bool) -> String {
        let mut order: Vec<usize> = self.shown.keys().copied().collect();
        order.sort_unstable();
        let (mut parts, mut next) = (Vec::new(), 0);
        for at in order.into_iter().chain([self.lines.len()]) {
            if next < at && subject == Subject::WholeData {
                parts.push(Cow::Owned(format!("[… lines {}-{at} cut]", next + 1)));
            } else if next < at {
                let count = if has_our_counts { self.original_lines(next..at) } else { at - next };
                parts.push(Cow::Owned(format!("[… {count} lines cut]")));
            }
            parts.extend(self.shown.get(&at).cloned());
            next = at + 1;
        }
        parts.join("\n")
    }

    /// A very large output is cut piece by piece first, and those gaps count in full.
    fn original_lines(&self, lines: Range<usize>) -> usize {
        let gap = |line: &str| line.strip_prefix("[… ")?.strip_suffix(" lines cut]")?.parse::<u32>().ok();
        self.lines[lines].iter().map(|line| gap(line).unwrap_or(1) as usize).sum()
    }
}

/// About `chars` characters of a long line: its start, its end, and the first error between them.
pub fn clip(line: &str, chars: usize) -> Cow<'_, str> {
    if head(line, chars).len() == line.len() {
        return line.into();
    }
    let room = chars.saturating_sub(2 * GAP_CHARS);
    let (start, end) = (head(line, room / 2), tail(line, room / 4));
    let middle = &line[start.len()..line.len() - end.len()];
    let gap = |cut: &str| if cut.is_empty() { String::new() } else { format!("[… {} chars cut]", char_count(cut)) };
    let from = ALARM.find(middle).map_or(0, |word| word.start() - tail(&middle[..word.start()], room / 16).len());
    let focus = head(&middle[from..], room / 4);
    format!("{start}{}{focus}{}{end}", gap(&middle[..from]), gap(&middle[from + focus.len()..])).into()
}
