//! A reply as the pieces that can be quoted alone: a paragraph, or a list, table or block of code with its lead-in.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};
use regex::regex;

#[derive(Clone, Debug)]
pub struct Paragraph {
    pub bytes: Range<usize>,
    /// The headings that it stands under, the outermost first.
    pub headings: Vec<Range<usize>>,
    pub has_list: bool,
    pub has_code: bool,
}

impl Paragraph {
    pub fn asks(&self, text: &str) -> bool {
        !self.has_code && regex!(r#"(?m)\?[*_")]*(?: |$)|[？؟]"#).is_match(&text[self.bytes.clone()])
    }
}

pub fn paragraphs(text: &str) -> Vec<Paragraph> {
    /// A line in bold serves as a heading below all real ones.
    const BOLD_LEVEL: usize = 7;
    let mut found: Vec<Paragraph> = Vec::new();
    let mut headings: Vec<(usize, Range<usize>)> = Vec::new();
    let mut can_join = false;
    for (tag, bytes) in top_level(text) {
        let level = match tag {
            Tag::Heading { level, .. } => Some(level as usize),
            _ => regex!(r"\A\*\*[^*\n]+\*\*:?\z").is_match(&text[bytes.clone()]).then_some(BOLD_LEVEL),
        };
        if let Some(level) = level {
            headings.retain(|(outer, _)| *outer < level);
            headings.push((level, bytes));
            can_join = false;
            continue;
        }
        let has_list = matches!(tag, Tag::List(_) | Tag::Table(_));
        let has_code = matches!(tag, Tag::CodeBlock(_));
        let leads_in = |last: &&mut Paragraph| {
            let is_plain = !last.has_list && !last.has_code;
            can_join
                && ((is_plain && (has_list || has_code))
                    || text[last.bytes.clone()].trim_end_matches('*').ends_with([':', '：']))
        };
        match found.last_mut().filter(leads_in) {
            Some(last) => {
                last.bytes.end = bytes.end;
                last.has_list |= has_list;
                last.has_code |= has_code;
            }
            None => {
                let headings = headings.iter().map(|(_, bytes)| bytes.clone()).collect();
                found.push(Paragraph { bytes, headings, has_list, has_code });
            }
        }
        can_join = true;
    }
    // A reply may be nothing but a heading, or end in a line in bold.
    if let Some((_, bytes)) = headings.pop().filter(|_| !can_join) {
        found.push(Paragraph { bytes, headings: Vec::new(), has_list: false, has_code: false });
    }
    found
}

fn top_level(text: &str) -> impl Iterator<Item = (Tag<'_>, Range<usize>)> {
    let mut depth = 0usize;
    Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter().filter_map(move |(event, bytes)| match event {
        Event::Start(tag) => {
            depth += 1;
            (depth == 1).then(|| (tag, bytes.start..bytes.start + text[bytes].trim_end().len()))
        }
        Event::End(_) => {
            depth = depth.saturating_sub(1);
            None
        }
        _ => None,
    })
}

/// The paragraphs that `is_chosen` takes by their index, under their headings, with a mark in each gap.
pub fn excerpt(text: &str, paragraphs: &[Paragraph], is_chosen: impl Fn(usize) -> bool) -> String {
    let mut pieces: Vec<&str> = Vec::new();
    let mut shown_up_to = 0;
    for (index, paragraph) in paragraphs.iter().enumerate() {
        if is_chosen(index) {
            let headings = paragraph.headings.iter().filter(|heading| heading.start >= shown_up_to);
            pieces.extend(headings.chain([&paragraph.bytes]).map(|bytes| &text[bytes.clone()]));
            shown_up_to = paragraph.bytes.end;
        } else if pieces.last() != Some(&"…") {
            pieces.push("…");
        }
    }
    pieces.join("\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_list_keeps_its_lead_in_and_its_headings() {
        let text = "Done.\n\n## Plan\n\nFirst this.\n\n### Steps\n\nIn order:\n\n1. a\n\n2. b\n\nAll right?";
        let found = paragraphs(text);
        assert_eq!(found.len(), 4);
        assert_eq!(excerpt(text, &found, |index| index == 2), "…\n## Plan\n### Steps\nIn order:\n\n1. a\n\n2. b\n…");
        assert!(found[3].asks(text) && !found[2].asks(text));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn every_line_of_an_excerpt_is_in_the_text(text in "(# |- |1\\. |```|\\*\\*|\n|\n\n|é|a:|\\|| ){0,30}", mask: u32) {
            let found = paragraphs(&text);
            prop_assert!(found.windows(2).all(|pair| pair[0].bytes.end <= pair[1].bytes.start));
            let excerpt = excerpt(&text, &found, |index| mask >> (index % 32) & 1 == 1);
            prop_assert!(excerpt.lines().all(|line| line == "…" || text.contains(line)));
        }
    }
}
