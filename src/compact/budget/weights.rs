//! How much each line is worth when not all can stay. A failed test's name weighs 1.
//!
//! A line's own weight comes from its sign of failure. It lends some to its neighbours, and every line has a
//! little for being near an end. `npm run bench -- ci-logs --data FOLDER` shows what a change to any of these numbers does.

use rustc_hash::FxHashMap;

use super::signs::{sign_in_data, sign_in_report};
use crate::action::signs::Sign;
use crate::compact::document::{Document, Protection, Role, indent_of, is_blank};
use crate::compact::shape::shape_of;

/// Added to pinned lines and to the last ones, which puts them above all others.
pub const ALWAYS_SHOWN: f32 = 2.0;
/// Totals and verdicts are in this many last lines.
const LAST_LINES: usize = 3;

// A line's own weight, by its sign.
const FAILED_TEST: f32 = 1.0;
/// It says only that a step failed, but the cause is right above it.
const VERDICT: f32 = 0.9;
const ERROR: f32 = 0.8;
/// A line that speaks of an error, or a side of a comparison after one. Both are common in harmless output.
const HINT: f32 = 0.4;
/// Below the lines near the end, since builds warn by the hundred.
const WARNING: f32 = 0.15;
/// An early error keeps this share of its weight. A job often survives its early errors, and never its last.
const EARLY_ERROR_SHARE: f32 = 0.55;
/// The rest of its weight halves this many lines above the end.
const ERROR_HALF_DISTANCE: f32 = 120.0;

// What a line lends to its neighbours.
const TO_EXPLANATION: Loan = Loan { weight: 0.85, decay: 0.88 };
/// A test's details run longer than an error's explanation.
const TO_TEST_DETAILS: Loan = Loan { weight: 0.85, decay: 0.94 };
/// Above the names of other tests, so that some failures are always shown in full.
const TO_FIRST_TESTS_DETAILS: Loan = Loan { weight: 1.15, decay: 0.94 };
const FIRST_TESTS: usize = 3;
/// What a test lends is halved after this many tests, since later failures mostly repeat earlier ones.
const TESTS_HALF_COUNT: f32 = 50.0;
/// What is indented under an error is all its own, so the loan hardly fades there.
const INDENTED_DECAY: f32 = 0.985;
/// The few lines above an error show what was being done.
const TO_LEAD_UP: Loan = Loan { weight: 0.6, decay: 0.7 };
/// Above a verdict is the output of the step that failed.
const TO_FAILED_STEP: Loan = Loan { weight: 0.95, decay: 0.97 };
/// A loan ends here, before it becomes a subnormal number, which is slow to multiply.
const SMALLEST_LOAN: f32 = 0.001;

// What a line has for its place. Where there is a failure to explain, the start only says what ran.
const FAILURE_ENDS: Ends = Ends { weights: (0.5, 0.6), half_distances: (1.0, 30.0) };
const EVEN_ENDS: Ends = Ends { weights: (1.0, 1.0), half_distances: (40.0, 40.0) };
/// A ranking is read from its top, and its last lines show how far it goes.
const SORTED_ENDS: Ends = Ends { weights: (1.0, 1.0), half_distances: (100.0, 3.0) };
/// A file's first ten and last five lines come before its landmarks.
const SOURCE_ENDS: Ends = Ends { weights: (1.0, 1.0), half_distances: (10.0, 5.0) };
const LANDMARK: f32 = 0.5;
/// A landmark's weight halves at this indent, so that outer definitions come first.
const LANDMARK_HALF_INDENT: f32 = 200.0;

/// In a failure's report, a line with a thousand of its shape weighs half as much.
const COMMONNESS_EXPONENT: f32 = 0.1;
/// It also weighs less for its length, by up to a third at `LONGEST_WEIGHED` bytes.
const LENGTH_HALF_BYTES: f32 = 3_000.0;
const LONGEST_WEIGHED: usize = 1_500;
/// A line with a shape of its own stands out in an output of few shapes, each with several lines.
const RARE: f32 = 0.6;
const FEW_SHAPES: usize = 60;
const LINES_PER_SHAPE: usize = 4;

/// What an output is, as far as that decides which of its lines matter.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    /// The report of a command that failed.
    Failure,
    Report,
    Data,
    /// Its head stays in one piece.
    Sorted,
    /// A file that was read, with its landmarks marked.
    Source,
}

/// What [`weigh`] found.
pub struct Weights {
    /// One for each of the lines given.
    pub of_line: Vec<f32>,
    /// There is a failure to explain, so lines far from any sign of it are worth little.
    pub is_focused: bool,
}

/// Weight that a line passes on to its neighbours.
#[derive(Clone, Copy, Default)]
struct Loan {
    weight: f32,
    /// The share that is left one line further on.
    decay: f32,
}

impl Loan {
    fn times(self, factor: f32) -> Self {
        Self { weight: self.weight * factor, ..self }
    }

    fn fade(&mut self, decay: f32) {
        self.weight = if self.weight > SMALLEST_LOAN { self.weight * decay } else { 0.0 };
    }
}

/// What lines weigh for being near the start and near the end, in that order.
struct Ends {
    weights: (f32, f32),
    half_distances: (f32, f32),
}

impl Ends {
    fn weight(&self, from_start: usize, from_end: usize) -> f32 {
        let at_start = self.weights.0 * fading(from_start, self.half_distances.0);
        at_start.max(self.weights.1 * fading(from_end, self.half_distances.1))
    }
}

struct Line<'a> {
    text: &'a str,
    sign: Sign,
    role: Role,
    /// It stands under a heading that a filter took for a failure's.
    is_detail: bool,
    /// Indexes the counts of shapes.
    shape: u32,
    /// How many lines up to this one have its shape.
    turn: u32,
}

/// `shown` are the lines that are still there, each with its place in the document.
pub fn weigh(document: &Document, shown: &[(usize, &str)], subject: Subject) -> Weights {
    let mut shapes = FxHashMap::<u64, u32>::default();
    let mut counts = Vec::<u32>::new();
    shapes.reserve(shown.len());
    let read = |&(at, text)| {
        let shape = *shapes.entry(shape_of(text, |_| {})).or_insert(counts.len() as u32);
        counts.resize(shapes.len(), 0);
        counts[shape as usize] += 1;
        let role = document.role(at);
        let sign = match subject {
            Subject::Source => Sign::None,
            Subject::Data | Subject::Sorted => sign_in_data(text, role),
            Subject::Failure | Subject::Report => sign_in_report(text, role),
        };
        let is_detail = document.heading(at).is_some_and(|heading| document.role(heading) == Role::Failure);
        Line { text, sign, role, is_detail, shape, turn: counts[shape as usize] }
    };
    let lines: Vec<Line> = shown.iter().map(read).collect();
    let reports_error = |line: &Line| matches!(line.sign, Sign::Error | Sign::FailedTest);
    let is_focused = subject == Subject::Failure || (subject == Subject::Report && lines.iter().any(reports_error));

    let own = own_weights(&lines, is_focused);
    let mut weights = own.clone();
    lend_to_what_follows(&lines, &own, &mut weights);
    lend_to_what_precedes(&lines, &own, &mut weights);

    let has_few_shapes = counts.len() * LINES_PER_SHAPE < lines.len() && counts.len() <= FEW_SHAPES;
    for (index, (weight, line)) in weights.iter_mut().zip(&lines).enumerate() {
        let from_end = lines.len() - 1 - index;
        let alike = counts[line.shape as usize];
        *weight = match subject {
            Subject::Source => landmark_weight(line).max(SOURCE_ENDS.weight(index, from_end)),
            Subject::Sorted => weight.max(SORTED_ENDS.weight(index, from_end)),
            _ if line.role == Role::Failure => *weight,
            _ if is_focused => weight.max(FAILURE_ENDS.weight(index, from_end)) / dullness(line, alike),
            _ if has_few_shapes && alike == 1 => weight.max(RARE).max(EVEN_ENDS.weight(index, from_end)),
            _ => weight.max(EVEN_ENDS.weight(index, from_end)),
        };
        if from_end < LAST_LINES || document.protection(shown[index].0) == Protection::Pinned {
            *weight += ALWAYS_SHOWN;
        }
    }
    Weights { of_line: weights, is_focused }
}

/// 1 at no distance, and a half at `half`.
fn fading(distance: usize, half: f32) -> f32 {
    1.0 / (1.0 + distance as f32 / half)
}

fn landmark_weight(line: &Line) -> f32 {
    if line.role == Role::Landmark { LANDMARK * fading(indent_of(line.text), LANDMARK_HALF_INDENT) } else { 0.0 }
}

/// Common and long lines tell less for their cost. `alike` lines have this one's shape.
fn dullness(line: &Line, alike: u32) -> f32 {
    // The first failure's details are no worse for being repeated by later ones.
    let alike = if line.is_detail { line.turn } else { alike };
    (alike as f32).powf(COMMONNESS_EXPONENT) / fading(line.text.len().min(LONGEST_WEIGHED), LENGTH_HALF_BYTES)
}

/// A sign counts less for each earlier line of its shape, and less far from the end.
fn own_weights(lines: &[Line], is_focused: bool) -> Vec<f32> {
    let mut has_seen_error = false;
    let weigh = |(index, line): (usize, &Line)| {
        let strength = match line.sign {
            Sign::FailedTest => FAILED_TEST,
            Sign::Verdict => VERDICT,
            Sign::Error => ERROR,
            Sign::Alarm if is_focused => HINT,
            Sign::Change if has_seen_error => HINT,
            Sign::Warning => WARNING,
            Sign::None | Sign::Alarm | Sign::Change => return 0.0,
        };
        has_seen_error |= line.sign != Sign::Warning;
        let nearness = EARLY_ERROR_SHARE + (1.0 - EARLY_ERROR_SHARE) * fading(lines.len() - index, ERROR_HALF_DISTANCE);
        if line.role == Role::Failure { FAILED_TEST } else { strength * nearness / (line.turn as f32).sqrt() }
    };
    lines.iter().enumerate().map(weigh).collect()
}

/// What follows an error explains it, above all what is indented under it.
fn lend_to_what_follows(lines: &[Line], own: &[f32], weights: &mut [f32]) {
    let mut loan = Loan::default();
    let mut lenders_indent = 0;
    let mut tests = 0;
    let mut known_tests = 0;
    for ((line, &own), weight) in lines.iter().zip(own).zip(weights) {
        *weight = weight.max(loan.weight);
        if loan.weight > 0.0 {
            let is_under_lender = indent_of(line.text) > lenders_indent || is_blank(line.text);
            loan.fade(if is_under_lender { INDENTED_DECAY } else { loan.decay });
        }
        if line.sign == Sign::FailedTest {
            tests += 1;
            known_tests += usize::from(line.role == Role::Failure);
            loan = match line.role {
                Role::Failure if known_tests <= FIRST_TESTS => TO_FIRST_TESTS_DETAILS,
                _ => TO_TEST_DETAILS.times(own * fading(tests, TESTS_HALF_COUNT)),
            };
            lenders_indent = indent_of(line.text);
        } else if TO_EXPLANATION.times(own).weight > loan.weight {
            loan = TO_EXPLANATION.times(own);
            lenders_indent = indent_of(line.text);
        }
    }
}

fn lend_to_what_precedes(lines: &[Line], own: &[f32], weights: &mut [f32]) {
    let mut loan = Loan::default();
    for ((line, &own), weight) in lines.iter().zip(own).zip(weights).rev() {
        *weight = weight.max(loan.weight);
        loan.fade(loan.decay);
        let offer = if line.sign == Sign::Verdict { TO_FAILED_STEP } else { TO_LEAD_UP }.times(own);
        if offer.weight > loan.weight {
            loan = offer;
        }
    }
}
