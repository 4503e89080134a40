//! Removes terminal escape sequences and control codes.

use std::borrow::Cow;

use anstyle_parse::{DefaultCharAccumulator, Parser, Perform};

/// Keeps tabs and line feeds.
pub fn printable(text: &str) -> Cow<'_, str> {
    strip(text, &['\t', '\n'])
}

/// For finding words: `ESC[31merror` has to read as `error`. Text with no escape is left as it is.
pub fn without_escapes(text: Cow<'_, str>) -> Cow<'_, str> {
    if memchr::memchr(0x1b, text.as_bytes()).is_none() {
        return text;
    }
    Cow::Owned(strip(&text, &['\t', '\n', '\r']).into_owned())
}

/// Removes escape sequences, and every control code that is not in `kept`.
pub fn strip<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let is_unwanted = |c: char| c.is_control() && !kept.contains(&c);
    if !text.contains(is_unwanted) {
        return Cow::Borrowed(text);
    }
    let mut screen = Screen { text: String::with_capacity(text.len()), kept };
    for line in text.split_inclusive('\n') {
        if !line.contains(is_unwanted) {
            screen.text.push_str(line);
            continue;
        }
        // A parser per line, so that an unfinished sequence cannot swallow the lines after it.
        let (mut parser, body) = (Parser::<DefaultCharAccumulator>::new(), line.strip_suffix('\n'));
        body.unwrap_or(line).bytes().for_each(|byte| parser.advance(&mut screen, byte));
        if body.is_some() {
            screen.print('\n');
        }
    }
    Cow::Owned(screen.text)
}

struct Screen<'a> {
    text: String,
    kept: &'a [char],
}

impl Perform for Screen<'_> {
    fn print(&mut self, c: char) {
        if !c.is_control() || self.kept.contains(&c) {
            self.text.push(c);
        }
    }

    fn execute(&mut self, byte: u8) {
        self.print(char::from(byte));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn colours_titles_and_links_go_and_text_stays() {
        assert_eq!(
            printable("\x1b[1;31m한글\x1b[0m\t\x1b]8;;http://x\x07link\x1b]8;;\x07\0\u{9b}\r\n"),
            "한글\tlink\n"
        );
        assert_eq!(printable("\x1b]0;never closed\nerror: kept"), "\nerror: kept");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn nothing_that_drives_a_terminal_is_left(text in "([\\x00-\\x1f\\x7f-\\x9f]|\\x1b[\\[\\]P]|[0-9;ma한]){0,40}") {
            prop_assert!(printable(&text).chars().all(|c| !c.is_control() || c == '\t' || c == '\n'));
        }
    }
}
