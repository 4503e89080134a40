//! The one pager, for `history_get` and `get_search_content`. Offsets count characters.

use regex::Regex;

use super::cut::{char_count, head, one_line, tail};
use super::query::{MAX_QUERY_CHARS, phrase_pattern};
use crate::{Error, Result};

const COLOUR_CODES: &str = r"(?-u:\x1b\[[0-9;]*[mK])*";
/// Keeps the footer to one short line.
const MAX_LISTED_MATCHES: usize = 8;

/// Which part of a text is wanted.
#[derive(Clone, Debug, Default)]
pub struct PageRequest<'a> {
    pub offset: usize,
    pub max_chars: usize,
    /// Jump to this text, in any letter case, at or after `offset`.
    pub text_search: Option<&'a str>,
    /// Which match to jump to, counted from 1. The default is the first.
    pub occurrence: Option<usize>,
    /// Characters on each side of the match. By default the page starts a little before the
    /// match and runs to `max_chars`.
    pub context_chars: Option<usize>,
}

/// That part, and where it is in the whole.
#[derive(Clone, Debug, PartialEq)]
pub struct Page<'a> {
    pub text: &'a str,
    /// The byte at which it starts.
    pub start: usize,
    pub offset: usize,
    pub next_offset: Option<usize>,
    pub total_chars: usize,
    /// Matches of `text_search` at or after the requested offset.
    pub matches: usize,
    /// Where the first few matches after this page are.
    pub later_matches: Vec<usize>,
}

impl Page<'_> {
    /// One line that says what was shown and how to read on; `None` if the page is the whole text.
    pub fn footer(&self) -> Option<String> {
        if self.offset == 0 && self.next_offset.is_none() {
            return None;
        }
        let end = self.next_offset.unwrap_or(self.total_chars);
        let mut footer = format!("[chars {}-{end} of {}", self.offset, self.total_chars);
        if let Some(next) = self.next_offset {
            footer += &format!("; next offset {next}");
        }
        if !self.later_matches.is_empty() {
            let offsets: Vec<String> = self.later_matches.iter().map(usize::to_string).collect();
            footer += &format!("; {} matches, later ones at {}", self.matches, offsets.join(", "));
        }
        Some(footer + "]")
    }

    /// The page and its footer.
    pub fn render(&self) -> String {
        self.footer().map_or_else(|| self.text.to_owned(), |footer| format!("{}\n{footer}", self.text))
    }
}

/// Finds `wanted` in `text` in any letter case, and through colour codes.
pub(super) fn search_pattern(text: &str, wanted: &str) -> Result<Regex> {
    if char_count(wanted) > MAX_QUERY_CHARS {
        return Err(Error::invalid("The text to find is over the limit of 2,000 characters."));
    }
    let is_coloured = memchr::memchr(0x1b, text.as_bytes()).is_some();
    phrase_pattern(wanted, if is_coloured { COLOUR_CODES } else { "" })
}

/// An error if the offset is past the end, or the text to find is not there.
pub fn page<'a>(text: &'a str, request: &PageRequest) -> Result<Page<'a>> {
    let total_chars = char_count(text);
    if request.offset > 0 && request.offset >= total_chars {
        return Err(Error::invalid(format!(
            "Offset {} is past the end: the text has {total_chars} characters.",
            request.offset
        )));
    }
    let from = head(text, request.offset).len();
    let slice = |start: usize, chars: usize| {
        let shown = head(&text[start..], chars.max(1));
        let offset = char_count(&text[..start]);
        let next_offset = (start + shown.len() < text.len()).then(|| offset + char_count(shown));
        Page { text: shown, start, offset, next_offset, total_chars, matches: 0, later_matches: Vec::new() }
    };
    let Some(wanted) = request.text_search.filter(|wanted| !wanted.is_empty()) else {
        return Ok(slice(from, request.max_chars));
    };

    let pattern = search_pattern(text, wanted)?;
    let matches = pattern.find_iter(&text[from..]).count();
    let occurrence = request.occurrence.unwrap_or(1).max(1);
    let Some(found) = pattern.find_iter(&text[from..]).nth(occurrence - 1) else {
        let place = if from == 0 { String::new() } else { format!(" after offset {}", request.offset) };
        let wanted = one_line(wanted, 80);
        return Err(Error::invalid(match matches {
            0 => format!("No match for \"{wanted}\"{place} in {total_chars} characters."),
            _ => format!("\"{wanted}\" occurs {matches} times{place}, so there is no occurrence {occurrence}."),
        }));
    };

    let match_chars = char_count(found.as_str());
    let room = request.max_chars.saturating_sub(match_chars);
    let lead =
        tail(&text[from..from + found.start()], request.context_chars.unwrap_or(room.min(600) / 2).min(room / 2));
    let start = from + found.start() - lead.len();
    let wanted_chars = request.context_chars.map(|context| context.saturating_add(char_count(lead) + match_chars));
    let shown = slice(start, wanted_chars.unwrap_or(usize::MAX).min(request.max_chars));

    let mut byte = start;
    let mut offset = shown.offset;
    let later = pattern.find_iter(&text[from..]).map(|later| from + later.start());
    let later_matches = later.filter(|&at| at >= start + shown.text.len()).take(MAX_LISTED_MATCHES).map(|at| {
        offset += char_count(&text[byte..at]);
        byte = at;
        offset
    });
    Ok(Page { matches, later_matches: later_matches.collect(), ..shown })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_search_jumps_to_the_match_and_lists_later_ones() {
        let text = format!("{0}Needle{0}needle", "é".repeat(1_000));
        let request = PageRequest { max_chars: 100, text_search: Some("NEEDLE"), ..Default::default() };
        let first = page(&text, &request).unwrap();
        assert!(first.text.contains("Needle"));
        assert_eq!((first.matches, first.later_matches), (2, vec![2_006]));
        let second = page(&text, &PageRequest { occurrence: Some(2), context_chars: Some(2), ..request }).unwrap();
        assert_eq!(second.render(), "ééneedle\n[chars 2004-2012 of 2012]");
    }

    #[test]
    fn a_search_sees_through_colour() {
        let request = PageRequest { max_chars: 99, text_search: Some("error: widget"), ..Default::default() };
        assert_eq!(page("\x1b[31merror\x1b[0m: \x1b[1m widget", &request).unwrap().matches, 1);
    }

    #[test]
    fn a_miss_and_a_bad_offset_name_their_cause() {
        let miss = PageRequest { max_chars: 9, text_search: Some("z"), ..Default::default() };
        assert!(page("abc", &miss).unwrap_err().to_string().starts_with("No match"));
        let beyond = PageRequest { offset: 3, max_chars: 9, ..Default::default() };
        assert!(page("abc", &beyond).unwrap_err().to_string().contains("has 3 characters"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn following_the_offsets_gives_the_text_back(text in any::<String>(), max_chars in 1..20usize) {
            let mut joined = String::new();
            let mut next = Some(0);
            while let Some(offset) = next {
                let page = page(&text, &PageRequest { offset, max_chars, ..Default::default() }).unwrap();
                joined += page.text;
                next = page.next_offset;
            }
            prop_assert_eq!(joined, text);
        }
    }
}
