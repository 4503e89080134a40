//! The lines of a failure's details that give its message, its values and its place.

use super::report::{Line, Report};
use crate::compact::document::indent_of;
use crate::compact::pattern::{pattern, raises_alarm};

/// A message that ends in a colon goes on for at most this many lines.
const MOST_CONTINUED_LINES: usize = 4;
/// What was expected and what came, where each has a line that labels it.
const MOST_VALUES: usize = 2;
/// Of each side of a diff that stands in for a message.
const MOST_CHANGES: usize = 2;

/// What a failure's details cannot do without.
pub struct Essentials<'a> {
    /// The message comes first. Empty if the report only names its test.
    pub lines: Vec<Line<'a>>,
    /// The message has the form of an error or an assertion.
    pub states_error: bool,
}

impl<'a> Essentials<'a> {
    pub fn of(report: &Report<'a>) -> Self {
        let details = &report.details[..];
        let statements = statements_in(details);
        let states_error = !statements.is_empty();
        let openings = first_and_last(if states_error { statements } else { plain_message_in(report) });
        let mut lines: Vec<Line> = openings.iter().flat_map(|&index| continued(&details[index..])).copied().collect();
        let has_message = !lines.is_empty();
        let own = details.iter().take_while(|line| has_message || report.own.contains(&line.at)).count();
        let details = &details[..own];
        lines.extend(values_in(details, &lines));
        // A message that starts with a place, as Go's does, needs no other.
        if !lines.iter().any(|line| pattern!(r"^\s*[^\s:]+\.[a-zA-Z]+:\d+: ").is_match(line.text)) {
            let places: Vec<&Line> = details.iter().filter(|line| gives_place(line.text)).collect();
            // An error that a helper raised has two places: the helper's, and the test's own.
            let is_in_test = pattern!(r"(?:^|[\s/\\(])test_\w+\.\w+|(?:[._]test|[._]spec|[a-z]Tests?)\.\w+[:(]");
            lines.extend(places.first().copied());
            lines.extend(places.into_iter().find(|line| is_in_test.is_match(line.text)));
        }
        Self { lines, states_error }
    }
}

fn is_among(lines: &[Line], line: &Line) -> bool {
    lines.iter().any(|known| known.at == line.at)
}

/// The lines that have the form of an error or of a failed assertion, by their index.
fn statements_in(details: &[Line]) -> Vec<usize> {
    let statement = pattern!(
        r"^[\s│#]*(?:Caused by: |Uncaught |\*\* \()?[\w.$:/\\]*(?:Error|Exception|Failure)(?: \[\w+\])?(?:[:)]|$)",
        r"^[\s│]*(?:error|panic): |panicked at |: Failure$|^[\s│]*(?:Failed asserting |ASSERT FAILED|Assertion (?:[Ff]ailed|with ))",
        r"^\s*(?:expect\(|Assert\.\w+\(\) Failure|Error Message:)|[Aa]ssertion .*failed",
    );
    let is_marked = |index: usize| details.get(index).is_some_and(|line| line.text.starts_with("E  "));
    let is_statement = |&index: &usize| match is_marked(index) {
        // pytest marks each line of a message.
        true => !is_marked(index.wrapping_sub(1)),
        false => statement.is_match(details[index].text),
    };
    (0..details.len()).filter(is_statement).collect()
}

/// For a failure that states no error: the lines that speak of one, or else all of its own words.
fn plain_message_in(report: &Report) -> Vec<usize> {
    let starts_diff = pattern!(r"^[\s│]*(?:@@ |-+ (?i-u:expected)\b)");
    let details = &report.details[..report.details.iter().take_while(|line| !starts_diff.is_match(line.text)).count()];
    let is_prose = |line: &Line| {
        let is_value = is_labelled(line.text) || pattern!(r"^[\s│]*(?:[-+@?])").is_match(line.text);
        line.text.contains(char::is_alphanumeric) && !is_value && !is_source_or_frame(line.text)
    };
    let compares = pattern!(r"\b(?i-u:expect\w*|got|want|assert\w*|should|must)\b|!=");
    let is_own = |line: &Line| report.own.contains(&line.at);
    let is_telling = |line: &Line| match is_own(line) {
        true => compares.is_match(line.text) || raises_alarm(line.text),
        // Further on may be the runner's totals, or other tests' names.
        false => gives_place(line.text) && (compares.is_match(line.text) || raises_alarm(line.text)),
    };
    let all = |is_wanted: &dyn Fn(&Line) -> bool| -> Vec<usize> {
        (0..details.len()).filter(|&index| is_prose(&details[index]) && is_wanted(&details[index])).collect()
    };
    let telling = all(&is_telling);
    if telling.is_empty() { all(&is_own) } else { telling }
}

/// What a test prints comes before its message, and an error's cause comes after it.
fn first_and_last(mut indices: Vec<usize>) -> Vec<usize> {
    if indices.len() > 2 {
        indices.drain(1..indices.len() - 1);
    }
    indices
}

/// The first of `lines`, with those that it announces.
fn continued<'l, 'a>(lines: &'l [Line<'a>]) -> &'l [Line<'a>] {
    let announces = |line: &Line| pattern!(r"(?::|: [|>][-+]?|: Failure)\s*$").is_match(line.text);
    let mut count = 1;
    while count < lines.len().min(1 + MOST_CONTINUED_LINES) {
        // GoogleTest lists each side of a comparison, with its value indented under it.
        let is_listed = count > 2 && lines[0].text.ends_with(": Failure") && indent_of(lines[count].text) > 0;
        if !announces(&lines[count - 1]) && !is_listed {
            break;
        }
        count += 1;
    }
    &lines[..count]
}

/// The start of a failure's diff, or else the values that it labels, as far as its message does not give them.
fn values_in<'a>(details: &[Line<'a>], message: &[Line]) -> Vec<Line<'a>> {
    let has_values = |line: &Line| pattern!(r#"[0-9"']"#).is_match(line.text) && !gives_place(line.text);
    let is_abridged = |line: &Line| line.text.contains("...") || line.text.contains('…');
    let is_stated = message.iter().any(has_values) && !message.iter().any(is_abridged);

    let change = pattern!(r"^(?:E|\s*│)?\s*([-+])(?:\s|[^-+]).*[^\s\[\]{}(),]|^\s*([-+])\w");
    let legend = pattern!(r"[-+] (?i-u:expected|received|actual)\b");
    let side = |sign: &'static str| -> Vec<Line<'a>> {
        let is_change = |line: &&Line| change.group(line.text) == Some(sign) && !legend.is_match(line.text);
        details.iter().filter(is_change).take(MOST_CHANGES).copied().collect()
    };
    let removed = side("-");
    let added = side("+");
    let labelled =
        (0..details.len()).filter(|&index| is_labelled(details[index].text) && !is_among(message, &details[index]));
    let labelled: Vec<&[Line]> = labelled.take(MOST_VALUES).map(|index| continued(&details[index..])).collect();

    // A list that a test prints can look like one side of a diff.
    let has_diff = !removed.is_empty() && !added.is_empty();
    if !is_stated && (has_diff || labelled.is_empty()) {
        return [removed, added].concat();
    }
    let is_in_message = |value: &&[Line]| {
        let text =
            value[value.len() - 1].text.split_once(':').map_or("", |(_, text)| text.trim().trim_end_matches(','));
        is_stated && !text.is_empty() && message.iter().any(|line| line.text.contains(text))
    };
    labelled.iter().filter(|value| !is_in_message(value)).copied().flatten().copied().collect()
}

/// Whether the line gives one side of a comparison, or pytest's account of a difference.
fn is_labelled(line: &str) -> bool {
    pattern!(
        r"^[\s│#]*(?i-u:expected|received|actual|left|right|got|want|but was)(?: \w+)? *:",
        r"^E +(?:\{.*\} != |At index \d)",
    )
    .is_match(line)
}

fn is_source_or_frame(line: &str) -> bool {
    pattern!(
        r"^\s*(?:>? *\d+ ?\||> |at \S|❯ |File \x22|Traceback |\w+: \|-?$)",
        r"^[\s│#]*\S+:\d+(?::\d+|:in .*)?:?\s*$"
    )
    .is_match(line)
}

/// Whether the line points into the user's own code.
fn gives_place(line: &str) -> bool {
    let place = pattern!(
        r#"(?:^|[\s('"\[])(?:file://)?(?:[A-Za-z]:)?[^\s:]*\w\.[a-zA-Z]\w*(?::(?:line )?\d|\(\d+[,)]|"?,? line \d)"#
    );
    place.is_match(line) && !pattern!(r"node_modules[/\\]|-packages[/\\]|^\s*(?:[-+] |E  )").is_match(line)
}
