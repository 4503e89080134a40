//! Cuts that never split a character. A "character" is a Unicode scalar value everywhere.

use std::ops::Range;

pub const ELLIPSIS: char = '…';

pub fn char_count(text: &str) -> usize {
    text.chars().count()
}

/// The first `chars` characters.
pub fn head(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}

/// The last `chars` characters.
pub fn tail(text: &str, chars: usize) -> &str {
    let start = text.char_indices().rev().take(chars).last().map_or(text.len(), |(start, _)| start);
    &text[start..]
}

/// `text` on one line of at most `chars` characters, ending in an ellipsis if it was cut.
pub fn one_line(text: &str, chars: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let line: String =
        words.flat_map(|word| " ".chars().chain(word.chars())).skip(1).take(chars.saturating_add(1)).collect();
    if char_count(&line) <= chars {
        return line;
    }
    line.chars().take(chars.saturating_sub(1)).chain([ELLIPSIS]).take(chars).collect()
}

/// About `chars` characters on one line, around the bytes `focus`.
pub fn excerpt(text: &str, focus: Range<usize>, chars: usize) -> String {
    let spare = chars.saturating_sub(char_count(head(&text[focus.clone()], chars)));
    let after = char_count(head(&text[focus.end..], spare));
    let lead = tail(&text[..focus.start], (spare / 3).max(spare - after));
    if lead.len() == focus.start {
        return one_line(text, chars);
    }
    let start = focus.start - lead.len() + lead.find(char::is_whitespace).unwrap_or(0);
    format!("{ELLIPSIS}{}", one_line(&text[start..], chars))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn korean_and_emoji_survive_every_limit() {
        let text = "한국어 요약 👩‍👩‍👧 done ".repeat(8);
        for limit in 1..=64 {
            assert_eq!(char_count(head(&text, limit)), limit);
            assert_eq!(char_count(tail(&text, limit)), limit);
            assert_eq!(char_count(&one_line(&text, limit)), limit);
        }
    }

    #[test]
    fn an_excerpt_holds_its_focus() {
        let text = format!("{}needle{}", "before ".repeat(100), " after".repeat(100));
        let shown = excerpt(&text, 700..706, 60);
        assert!(shown.starts_with("…before") && shown.contains("needle") && shown.ends_with('…'), "{shown}");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn one_line_is_bounded_and_free_of_controls(text in any::<String>(), limit in 0..40usize) {
            let line = one_line(&text, limit);
            prop_assert!(char_count(&line) <= limit);
            prop_assert!(!line.contains(char::is_control));
        }
    }
}
