//! The agents whose sessions can be read.

use std::path::PathBuf;

use super::entry::{Entry, content_id};
use super::folders::Lookup;
use super::format::{Format, Guess};
use super::json::is_json;
use super::message::ToolResult;

pub use super::formats::Agent;

impl Agent {
    /// What options and results call it.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// Its name as its makers write it.
    pub fn title(self) -> &'static str {
        self.row().title
    }

    pub(super) fn format(self) -> &'static dyn Format {
        self.row().format
    }

    /// Those of its usual folders that exist and may hold the wanted sessions. Some hold other projects' too.
    pub fn folders(self, lookup: &Lookup) -> Vec<PathBuf> {
        self.format().folders(lookup).into_iter().filter(|folder| folder.exists()).collect()
    }

    /// Whether it keeps large results in files, which [`super::Session::saved_result`] reads.
    pub fn saves_results(self) -> bool {
        self.format().quirks().saves_results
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

    /// Rewrites the result of a call of `tool` as pi would have recorded it.
    pub fn put_in_pi_terms(self, tool: &str, result: &mut ToolResult) {
        result.tool = tool.to_owned().into();
        self.format().put_in_pi_terms(result);
    }

    /// The id of an entry that is written without one.
    pub fn implied_id(self, line: &[u8]) -> Option<String> {
        self.format().links(line)?.id.is_none().then(|| content_id(line))
    }
}

impl From<Agent> for String {
    fn from(agent: Agent) -> Self {
        agent.name().to_owned()
    }
}
