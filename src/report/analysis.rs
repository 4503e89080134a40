//! What the report finds.

use super::tally::Shares;
use crate::bill::Statement;

/// The findings for one or more sessions.
#[derive(Clone, Debug, Default)]
pub struct Analysis {
    /// The session as it ran.
    pub recorded: Statement,
    /// With pi-stow, beside plain pi.
    pub compared: Statement,
    /// The turns that ran without pi-stow, so that its part is a replay.
    pub replayed_turns: usize,
    pub shares: Shares,
    pub compacted_results: usize,
    pub compacted_chars: usize,
    /// Replies that an earlier session has too.
    pub copied_turns: usize,
    /// Entries that are not on the active branch.
    pub other_entries: usize,
    pub malformed_lines: usize,
}

impl Analysis {
    /// Adds another session's.
    pub fn merge(&mut self, other: &Self) {
        self.recorded.merge(&other.recorded);
        self.compared.merge(&other.compared);
        self.replayed_turns += other.replayed_turns;
        self.shares.merge(&other.shares);
        self.compacted_results += other.compacted_results;
        self.compacted_chars += other.compacted_chars;
        self.copied_turns += other.copied_turns;
        self.other_entries += other.other_entries;
        self.malformed_lines += other.malformed_lines;
    }
}
