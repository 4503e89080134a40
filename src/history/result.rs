//! What a search finds.

use std::ops::Range;
use std::path::PathBuf;

use super::snippet::Snippet;
use crate::session::{Agent, Copies, Entry, Role, Session, Skipped};
use crate::store::Handle;

/// One entry that a search found.
#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub entry_id: String,
    pub path: PathBuf,
    pub session_id: String,
    pub agent: Agent,
    /// Set if its session ran in another worktree of the repository.
    pub worktree: Option<String>,
    pub line: u64,
    pub role: Role,
    pub tool_name: Option<String>,
    /// Whether the match is in a note of the agent's.
    pub is_note: bool,
    pub timestamp: String,
    pub snippet: String,
    pub highlights: Vec<Range<usize>>,
    pub score: f32,
    /// Set when the match is in text that compaction cut.
    pub handle: Option<Handle>,
}

impl Hit {
    /// For the entry at `offset`, on the session's `line`. `None` if it is no part of the conversation.
    pub(super) fn of(session: &Session, entry: &Entry, offset: u64, line: u64, snippet: Snippet) -> Option<Self> {
        let (path, line) = session.file_and_line(offset, line);
        Some(Self {
            entry_id: entry.id().into_owned(),
            path,
            session_id: session.id.clone(),
            agent: session.agent,
            worktree: session.worktree.as_ref().map(|worktree| worktree.root.clone()),
            line,
            role: entry.role()?,
            tool_name: None,
            is_note: false,
            timestamp: entry.timestamp.to_string(),
            snippet: snippet.text,
            highlights: snippet.highlights,
            score: 1.0,
            handle: None,
        })
    }
}

/// Matches that a wider search would show.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LeftOut {
    pub tool_results: u64,
    pub bash_output: u64,
    pub other_branches: u64,
    pub other_sessions: u64,
    /// The sessions that were too old for `other_sessions` to count.
    pub uncounted_sessions: usize,
}

/// The best hits, and an account of everything else.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SearchResult {
    pub hits: Vec<Hit>,
    pub total_matches: u64,
    pub left_out: LeftOut,
    /// Some of the counted matches were judged by their raw bytes alone.
    pub is_estimate: bool,
    pub skipped: Skipped,
    /// Hits that were dropped because their file was rewritten during the search.
    pub changed: u64,
    /// Originals that results name and the store no longer has.
    pub missing_originals: usize,
    pub has_quotes: bool,
    /// Has met every match, so that their copies in other sessions are not counted again.
    pub(super) copies: Copies,
}
