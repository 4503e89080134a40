//! Finds where in a message's line its text is, without decoding it.
//!
//! Decoding escapes is most of the cost of parsing a session. A large search looks for words in these stretches
//! of the raw line instead, and parses only the entries that may be among the best.

use std::ops::Range;

use super::agent::Agent;
use super::format::Holds;
use super::json::MAX_DEPTH;
use super::quotes::Quotes;

/// A message's own fields are in the object at this depth.
const MESSAGE_DEPTH: usize = 2;

/// Holds scratch space, so each thread has its own.
#[derive(Default)]
pub struct Skim {
    quotes: Quotes,
    texts: Vec<Range<usize>>,
}

impl Skim {
    /// Reads a line whose role [`Agent::guess`] knows, at least as far as `needed`. False if only parsing can tell
    /// what it says, or if `is_special` takes one of its strings.
    pub fn read(&mut self, agent: Agent, line: &[u8], needed: usize, is_special: impl Fn(&[u8]) -> bool) -> bool {
        self.quotes.restart();
        self.texts.clear();
        let format = agent.format();
        let mut depth = 0usize;
        // What the value that is being read holds, and the depth of its key.
        let mut holds = Holds::Text;
        let mut key_depth = 0;
        let mut read = 0;
        loop {
            let open = self.quotes.next(line);
            let between = read..open.unwrap_or(line.len());
            if holds == Holds::Arguments {
                self.add_literals(line, between.clone());
            }
            for byte in &line[between] {
                depth += usize::from(matches!(byte, b'{' | b'['));
                depth = depth.saturating_sub(usize::from(matches!(byte, b'}' | b']')));
            }
            let Some(open) = open else { break };
            let Some(close) = self.quotes.next(line) else { return false };
            read = close + 1;
            let string = &line[open + 1..close];
            if depth <= key_depth || holds == Holds::Text {
                if line[read..].iter().find(|byte| **byte > b' ') == Some(&b':') {
                    holds = format.holds(string);
                    key_depth = depth;
                    if holds == Holds::Other && depth <= MESSAGE_DEPTH && open > needed {
                        break;
                    }
                    continue;
                }
                if is_special(string) {
                    return false;
                }
            }
            if holds != Holds::Other {
                // Very deep arguments are not decoded.
                let is_wrapped = string.starts_with(b"{") && format.quirks().wraps_json;
                if is_wrapped || depth > key_depth + MAX_DEPTH {
                    return false;
                }
                self.texts.push(open + 1..close);
            }
        }
        !self.quotes.has_coded_char()
    }

    /// The numbers, and words such as `true`, that stand between a call's strings.
    fn add_literals(&mut self, line: &[u8], between: Range<usize>) {
        let mut start = between.start;
        for literal in line[between].split(|byte| b"{}[],: ".contains(byte)) {
            self.texts.extend((!literal.is_empty()).then_some(start..start + literal.len()));
            start += literal.len() + 1;
        }
    }

    /// The stretches of the line that [`super::Entry::text`] is made of, in order. Some after `needed` may be missing.
    pub fn texts(&self) -> &[Range<usize>] {
        &self.texts
    }

    /// False if the texts are sure to hold no accent that stands apart from its letter.
    pub fn may_hold_accent(&self) -> bool {
        self.quotes.has_letter_past_latin()
    }

    /// Whether a byte of a text is the `n` of a `\n` or the like, and so no letter.
    #[inline]
    pub fn is_escaped(&self, at: usize) -> bool {
        self.quotes.is_escaped(at)
    }

    /// Two places of one text are as far apart when it is decoded as these offsets are.
    #[inline]
    pub fn decoded_offset(&self, at: usize) -> usize {
        self.quotes.decoded_offset(at)
    }
}
