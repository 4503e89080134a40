//! The agents whose sessions can be read.

use super::entry::{Entry, content_id};
use super::format::{Format, Guess};
use super::formats::{ClaudeCode, Codex, Pi};
use super::json::is_json;

/// The program that wrote a session.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Agent {
    #[default]
    Pi,
    ClaudeCode,
    Codex,
}

impl Agent {
    pub const ALL: [Self; 3] = [Self::Pi, Self::ClaudeCode, Self::Codex];

    /// Its name as its makers write it.
    pub fn title(self) -> &'static str {
        match self {
            Self::Pi => "pi",
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
        }
    }

    pub(super) fn format(self) -> &'static dyn Format {
        match self {
            Self::Pi => &Pi,
            Self::ClaudeCode => &ClaudeCode,
            Self::Codex => &Codex,
        }
    }

    /// One line, which needs no header. `None` if it is malformed; valid JSON of an unknown shape is
    /// [`super::Body::Other`].
    pub fn entry(self, line: &[u8]) -> Option<Entry<'_>> {
        let unknown = || is_json(line).then(|| Entry { line, ..Entry::default() });
        self.format().entry(line).or_else(unknown)
    }

    /// What the line probably is, at a small part of the cost of [`Self::entry`].
    pub fn guess(self, line: &[u8]) -> Guess {
        self.format().guess(line)
    }

    /// How much of the line's start a [`super::Skim`] need not read.
    pub fn envelope_bytes(self, line: &[u8]) -> usize {
        self.format().envelope_bytes(line)
    }

    /// False if a line that is guessed to be a tool's result is sure to report no failure.
    pub fn may_have_failed(self, line: &[u8]) -> bool {
        self.format().may_have_failed(line)
    }

    /// The id of an entry that is written without one.
    pub fn implied_id(self, line: &[u8]) -> Option<String> {
        self.format().links(line)?.id.is_none().then(|| content_id(line))
    }
}
