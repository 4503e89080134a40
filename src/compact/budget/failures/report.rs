//! Which lines belong to the test that a heading names.

use std::ops::Range;

use super::heading::Heading;
use crate::compact::document::{Document, Protection, indent_of, is_blank};
use crate::compact::pattern::pattern;

/// Where nothing tells how far a test's details go, its message and place are sought in this many lines.
const NEARBY_LINES: usize = 30;

/// A line that is still shown and has text.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Its place in the document.
    pub at: usize,
    pub text: &'a str,
}

/// What a runner says of one test.
pub struct Report<'a> {
    /// The heading, and any other line of the test's name.
    pub names: Vec<Line<'a>>,
    /// Where its message and place may be.
    pub details: Vec<Line<'a>>,
    /// The lines that are surely its own. `details` may go further.
    pub own: Range<usize>,
}

impl<'a> Report<'a> {
    /// `within` lies between the reports before and after the one whose heading is at `at`.
    pub fn read(document: &Document<'a>, at: usize, heading: Heading, within: Range<usize>) -> Self {
        let title = Line { at, text: document.shown(at).unwrap_or_default() };
        let is_buns = title.text.starts_with("(fail) ") || (heading == Heading::Known && title.text.starts_with('✗'));
        match heading {
            Heading::Mention => Self { names: vec![title], details: Vec::new(), own: at..at + 1 },
            _ if is_buns => Self::above(title, shown(document, within.start..at).collect()),
            _ => Self::below(document, title, heading, within),
        }
    }

    /// Bun names a test below its details.
    fn above(title: Line<'a>, mut details: Vec<Line<'a>>) -> Self {
        let opening = details.iter().rposition(|line| line.text.starts_with("error: "));
        details.drain(..opening.unwrap_or(details.len().saturating_sub(NEARBY_LINES)));
        let start = details.first().unwrap_or(&title).at;
        Self { names: vec![title], details, own: start..title.at + 1 }
    }

    fn below(document: &Document<'a>, title: Line<'a>, heading: Heading, within: Range<usize>) -> Self {
        let introduction =
            shown(document, within.start..title.at).next_back().filter(|line| introduces_test(line.text));
        let mut details: Vec<Line> = shown(document, title.at + 1..within.end).collect();
        let next_introduction = details.pop_if(|last| within.end < document.lines.len() && introduces_test(last.text));
        let name_lines = rest_of_name(title, &details);
        let names: Vec<Line> = introduction.into_iter().chain([title]).chain(details.drain(..name_lines)).collect();

        let is_nested = |line: &Line| {
            document.protection(line.at) == Protection::Quoted
                || indent_of(line.text) > indent_of(title.text)
                || (heading == Heading::Title && indent_of(line.text) >= indent_of(title.text).max(1))
                || line.text.starts_with("# ")
        };
        // Some runners do not indent a message.
        let is_message =
            |line: &Line| heading == Heading::Known || (line.at == title.at + 1 && indent_of(title.text) == 0);
        let is_own = |(index, line): &(usize, &Line)| is_nested(line) || (*index == 0 && is_message(line));
        let owned = details.iter().enumerate().take_while(is_own).count();
        let end = details.get(owned).or(next_introduction.as_ref()).map_or(within.end, |next| next.at);
        details.truncate(if heading == Heading::Known && owned > 1 { owned } else { owned.max(NEARBY_LINES) });
        Self { own: names[0].at..end, names, details }
    }
}

fn shown<'a>(document: &Document<'a>, lines: Range<usize>) -> impl DoubleEndedIterator<Item = Line<'a>> {
    lines.filter_map(|at| Some(Line { at, text: document.shown(at).filter(|text| !is_blank(text))? }))
}

/// tape names a test above its assertions. Above its name, Node gives a test's place and Minitest its number.
fn introduces_test(line: &str) -> bool {
    pattern!(r"^# [^\s(]|^test at \S|^ +\d+\) (?:Failure|Error):$").is_match(line) && !line.starts_with("# Looks like ")
}

/// How many of the lines `below` are still the name. Mocha gives each suite a line, and ends with a colon.
fn rest_of_name(title: Line, below: &[Line]) -> usize {
    if !pattern!(r"^ +\d+\) ").is_match(title.text) || title.text.ends_with(':') {
        return 0;
    }
    let mut indent = indent_of(title.text);
    for (index, line) in below.iter().enumerate() {
        if line.at != title.at + index + 1 || indent_of(line.text) <= indent {
            break;
        } else if line.text.ends_with(':') {
            return index + 1;
        }
        indent = indent_of(line.text);
    }
    0
}
