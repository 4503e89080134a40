//! What can be asked, with each default and limit.

use crate::session::{Entry, Extent, Role, Session, Tree};
use crate::store::{Handle, Store};
use crate::{Error, Result};

/// The maxima keep a reply, and the lines that are read again for it, small.
const DEFAULT_LIMIT: usize = 10;
const MAX_LIMIT: usize = 1_000;
const DEFAULT_MAX_CHARS: usize = 8_000;
const MAX_NEIGHBOURS: usize = 20;

/// How much of the sessions is looked at.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Scope {
    /// In each session, the entries that lead to its leaf.
    #[default]
    Branch,
    All,
    /// Like `All`; the caller passes every session of the project.
    Project,
}

/// ISO 8601 times in UTC, which compare as text: from `since`, and before `until`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Period {
    pub since: Option<String>,
    pub until: Option<String>,
}

impl Period {
    /// Whether any moment from `first` to `last` is in it.
    pub(super) fn overlaps(&self, first: &str, last: &str) -> bool {
        self.since.as_deref().is_none_or(|since| last >= since)
            && self.until.as_deref().is_none_or(|until| first < until)
    }
}

/// Which entries can be hits.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Naming a role includes it, whatever the two switches say.
    pub role: Option<Role>,
    pub tool_results: bool,
    pub bash_output: bool,
    pub period: Period,
    /// Entries that are no hits, such as the prompt that is being answered.
    pub skipped_ids: Vec<String>,
}

impl Filter {
    pub(super) fn includes(&self, role: Role) -> bool {
        match (self.role, role) {
            (Some(wanted), _) => wanted == role,
            (None, Role::ToolResult) => self.tool_results,
            (None, Role::BashExecution) => self.bash_output,
            (None, _) => true,
        }
    }

    /// What only a default leaves out is still counted.
    pub(super) fn counts(&self, role: Role) -> bool {
        self.role.is_none_or(|wanted| wanted == role)
    }

    /// The entry's role, if it counts.
    pub(super) fn admit(&self, entry: &Entry) -> Option<Role> {
        let is_skipped = self.skipped_ids.iter().any(|id| *id == entry.id());
        let is_in_time = self.period.overlaps(&entry.timestamp, &entry.timestamp);
        entry.role().filter(|&role| is_in_time && !is_skipped && self.counts(role))
    }
}

#[derive(Clone, Debug, Default)]
pub struct SearchRequest {
    /// May be empty if there is a `file`.
    pub query: String,
    /// Keeps to the turns that read or changed this path.
    pub file: Option<String>,
    pub scope: Scope,
    /// The first session's leaf. By default a branch ends at its file's last entry.
    pub leaf: Option<String>,
    pub filter: Filter,
    pub limit: Option<usize>,
    /// Where the originals of compacted results are.
    pub store: Option<Store>,
}

impl SearchRequest {
    /// Where each session's branch is, or `None` if every branch is searched.
    pub(super) fn branches(&self, sessions: &[Session], trees: &[Tree]) -> Result<Option<Vec<Extent>>> {
        let extent = |(index, (tree, session)): (usize, (&Tree, &Session))| {
            if session.is_superseded {
                return Ok(Extent::default());
            }
            let leaf = self.leaf.as_deref().filter(|_| index == 0);
            tree.extent(leaf).ok_or_else(|| {
                Error::invalid(format!(
                    "The leaf entry {} is not in {}.",
                    leaf.unwrap_or_default(),
                    session.path.display()
                ))
            })
        };
        (self.scope == Scope::Branch).then(|| trees.iter().zip(sessions).enumerate().map(extent).collect()).transpose()
    }
}

#[derive(Clone, Debug, Default)]
pub struct ListRequest {
    pub period: Period,
    pub limit: Option<usize>,
    pub skipped_session: Option<String>,
}

pub(super) fn checked_limit(limit: Option<usize>) -> Result<usize> {
    match limit.unwrap_or(DEFAULT_LIMIT) {
        limit @ 1..=MAX_LIMIT => Ok(limit),
        limit => Err(Error::invalid(format!("limit must be from 1 to {MAX_LIMIT}, not {limit}."))),
    }
}

/// What a fetch redacts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Secrets {
    #[default]
    Hidden,
    /// Shown in the calls, results and originals of the first session's branch, as pi sent them.
    AsSent,
    /// For the user's own eyes.
    Shown,
}

#[derive(Clone, Debug, Default)]
pub struct GetRequest {
    /// An id, a unique prefix of one, `id@session`, or a handle.
    pub id: String,
    pub before: usize,
    pub after: usize,
    /// Which entries are neighbours. The entry itself is found on any branch.
    pub scope: Scope,
    pub leaf: Option<String>,
    pub offset: usize,
    pub max_chars: Option<usize>,
    pub text_search: Option<String>,
    /// Such as `93-337`.
    pub lines: Option<String>,
    pub matching: Option<String>,
    /// For a compacted result, gives its original. `lines` and `matching` always do.
    pub original: bool,
    pub store: Option<Store>,
    pub secrets: Secrets,
}

impl GetRequest {
    /// Tolerates the brackets and words of a marker around the handle.
    pub fn handle(&self) -> Option<Handle> {
        Handle::all_in(&self.id).next()
    }

    pub(super) fn budget(&self) -> usize {
        self.max_chars.filter(|&chars| chars > 0).unwrap_or(DEFAULT_MAX_CHARS)
    }

    pub(super) fn neighbours(&self) -> (usize, usize) {
        (self.before.min(MAX_NEIGHBOURS), self.after.min(MAX_NEIGHBOURS))
    }

    pub(super) fn is_by_line(&self) -> bool {
        self.lines.is_some() || self.matching.is_some()
    }
}
