//! Reads a text by line: a range of lines, or those that hold some text. Lines count from 1.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr};

use super::cut::{char_count, head, one_line, tail};
use super::page::search_pattern;
use crate::{Cancel, Error, Result};

/// Of a longer line that matches, only the part around the match is shown.
const MATCHED_LINE_CHARS: usize = 500;

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineRange {
    first: usize,
    last: usize,
}

impl LineRange {
    pub const ALL: Self = Self { first: 1, last: usize::MAX };

    /// `93-337`, `93` or `93-`.
    pub fn parse(typed: &str) -> Result<Self> {
        let digits: String = typed.chars().filter(|c| !matches!(c, ',' | 'L') || !typed.contains(['-', '–'])).collect();
        let (first, last) = digits.split_once(['-', '–', ':']).unwrap_or((&digits, &digits));
        let last = if last.trim().is_empty() { Ok(usize::MAX) } else { last.trim().parse() };
        match (first.trim().parse(), last) {
            (Ok(first), Ok(last)) if first <= last && last > 0 => Ok(Self { first: usize::max(first, 1), last }),
            _ => Err(Error::invalid(format!(
                "lines must be a range such as 93-337, counted from 1, not \"{}\".",
                one_line(typed, 40)
            ))),
        }
    }
}

/// Which lines to show, and in how much room.
pub struct LineRequest<'a> {
    pub range: LineRange,
    /// In any letter case.
    pub matching: Option<&'a str>,
    /// Nothing before this character is shown.
    pub offset: usize,
    pub max_chars: usize,
}

/// One page of the lines that were asked for.
#[derive(Debug)]
pub struct Selection {
    /// The bytes to show, each on a line of its own after its label.
    pub pieces: Vec<(String, Range<usize>)>,
    /// In characters of the whole text.
    pub offset: usize,
    pub next_offset: Option<usize>,
    pub footer: String,
}

/// An error says that the range or the offset is past the end.
pub fn select(text: &str, request: &LineRequest, cancel: &Cancel) -> Result<Selection> {
    let total = line_feeds(text) + usize::from(!text.is_empty() && !text.ends_with('\n'));
    let LineRange { first, last } = request.range;
    if first > total {
        return Err(Error::invalid(format!("Line {first} is past the end: the text has {total} lines.")));
    }
    let end_of = |line: usize| memchr_iter(b'\n', text.as_bytes()).nth(line - 1).map_or(text.len(), |at| at + 1);
    let start = if first == 1 { 0 } else { end_of(first - 1) }.max(head(text, request.offset).len());
    let (last, end) = if last >= total { (total, text.len()) } else { (last, end_of(last)) };
    if start >= end {
        return Err(Error::invalid(format!("Offset {} is past the end of line {last}.", request.offset)));
    }
    let stretch = Stretch { text, bytes: start..end, first: line_feeds(&text[..start]) + 1, last, total };
    match request.matching {
        Some(wanted) => stretch.matching(wanted, request.max_chars, cancel),
        None => Ok(stretch.whole_lines(request.max_chars)),
    }
}

fn line_feeds(text: &str) -> usize {
    memchr_iter(b'\n', text.as_bytes()).count()
}

struct Stretch<'a> {
    text: &'a str,
    bytes: Range<usize>,
    first: usize,
    last: usize,
    total: usize,
}

impl Stretch<'_> {
    fn selection(&self, pieces: Vec<(String, Range<usize>)>, next: Option<usize>, footer: String) -> Selection {
        let offset = |byte: usize| char_count(&self.text[..byte]);
        Selection { pieces, offset: offset(self.bytes.start), next_offset: next.map(offset), footer }
    }

    fn whole_lines(&self, max_chars: usize) -> Selection {
        let Self { first, last, total, .. } = *self;
        let start = self.bytes.start;
        let wanted = &self.text[self.bytes.clone()];
        let fitting = head(wanted, max_chars.max(1));
        let is_cut = fitting.len() < wanted.len();
        let shown = fitting.rfind('\n').filter(|_| is_cut).map_or(fitting, |at| &fitting[..=at]);
        let end = start + shown.len();
        let reached = first + line_feeds(shown.strip_suffix('\n').unwrap_or(shown));
        let onward = match (is_cut, shown.ends_with('\n')) {
            (false, _) => String::new(),
            (true, true) => format!("; next lines {}-{last}", reached + 1),
            (true, false) => format!(", cut short; next offset {}", char_count(&self.text[..end])),
        };
        let footer = format!("[lines {first}-{reached} of {total}{onward}]");
        self.selection(vec![(String::new(), start..end)], is_cut.then_some(end), footer)
    }

    fn matching(&self, wanted: &str, max_chars: usize, cancel: &Cancel) -> Result<Selection> {
        let text = &self.text[..self.bytes.end];
        let pattern = search_pattern(self.text, wanted)?;
        let mut pieces = Vec::new();
        let mut next = None;
        let mut matches = 0usize;
        let mut room = max_chars;
        let mut from = self.bytes.start;
        let mut counted = self.bytes.start;
        let mut number = self.first;
        while let Some(found) = (from < text.len()).then(|| pattern.find_at(text, from)).flatten() {
            cancel.check()?;
            let start = memrchr(b'\n', &text.as_bytes()[..found.start()]).map_or(0, |at| at + 1);
            let end = memchr(b'\n', &text.as_bytes()[found.start()..]).map_or(text.len(), |at| found.start() + at);
            from = end + 1;
            if found.end() > end {
                continue;
            }
            matches += 1;
            if next.is_some() {
                continue;
            }
            number += line_feeds(&text[counted..found.start()]);
            counted = found.start();
            let (label, bytes) = labelled(text, number, start..end, found.start(), max_chars);
            let size = label.len() + char_count(&text[bytes.clone()]) + 1;
            if size > room && !pieces.is_empty() {
                next = Some((start, number));
            } else {
                room = room.saturating_sub(size);
                pieces.push((label, bytes));
            }
        }
        let Self { first, last, total, .. } = *self;
        let searched = if (first, last) == (1, total) { total.to_string() } else { format!("lines {first}-{last}") };
        let footer = match next {
            Some((_, line)) => format!("[{} of {matches} matching lines; next lines {line}-{last}]", pieces.len()),
            None => format!("[{matches} matching lines of {searched}]"),
        };
        Ok(self.selection(pieces, next.map(|(byte, _)| byte), footer))
    }
}

fn labelled(text: &str, number: usize, line: Range<usize>, found: usize, max_chars: usize) -> (String, Range<usize>) {
    let chars = MATCHED_LINE_CHARS.min(max_chars);
    if head(&text[line.clone()], chars).len() == line.len() {
        return (format!("{number}:"), line);
    }
    let start = found - tail(&text[line.start..found], chars / 4).len();
    (format!("{number} (part):"), start..start + head(&text[start..line.end], chars).len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str, lines: &str, matching: Option<&str>, offset: usize, max_chars: usize) -> Result<Selection> {
        select(text, &LineRequest { range: LineRange::parse(lines)?, matching, offset, max_chars }, &Cancel::default())
    }

    fn shown(text: &str, selection: &Selection) -> Vec<String> {
        selection.pieces.iter().map(|(label, bytes)| format!("{label}{}", &text[bytes.clone()])).collect()
    }

    #[test]
    fn a_range_ends_with_a_whole_line_and_names_the_next() {
        let text = "one\ntwo\nthree\nfour";
        let cut = read(text, "2-9", None, 0, 12).unwrap();
        assert_eq!(
            (shown(text, &cut), &*cut.footer),
            (vec!["two\nthree\n".into()], "[lines 2-3 of 4; next lines 4-4]")
        );
        assert_eq!(shown(text, &read(text, "4", None, 0, 99).unwrap()), ["four"]);
        assert!(read(text, "5-", None, 0, 9).unwrap_err().to_string().contains("has 4 lines"));
        for bad in ["3-2", "x", "0", "1,3"] {
            assert!(LineRange::parse(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn matching_lines_are_numbered_and_a_match_spans_no_line_break() {
        let text = "a b\na\nb\n\x1b[1mA\x1b[0m  B\n";
        assert_eq!(shown(text, &read(text, "1-", Some("a b"), 0, 99).unwrap()), ["1:a b", "4:\x1b[1mA\x1b[0m  B"]);
        assert_eq!(read(text, "1-", Some("b"), 0, 6).unwrap().footer, "[1 of 3 matching lines; next lines 3-4]");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn following_the_offsets_gives_the_lines(text in "[aé\n]{1,40}", first in 1..5usize, count in 1..5usize, max_chars in 1..9usize) {
            let expected: String = text.split_inclusive('\n').skip(first - 1).take(count).collect();
            let mut joined = String::new();
            let mut next = Some(0).filter(|_| !expected.is_empty());
            while let Some(offset) = next {
                let page = read(&text, &format!("{first}-{}", first + count - 1), None, offset, max_chars).unwrap();
                joined += &shown(&text, &page)[0];
                next = page.next_offset;
            }
            prop_assert_eq!(joined, expected);
        }
    }
}
