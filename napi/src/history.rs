//! Searching and fetching history.

use std::path::PathBuf;

use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;

use crate::checkpoint::RepositoryState;
use crate::guard::{Cancellation, Job, count, job};
use crate::sessions::{Agent, SkippedFile, display, find};
use crate::store::StoreOptions;
use pi_stow::checkpoint::{HAND_OVER_BYTES, hand_over};
use pi_stow::history::{self, Filter, GetRequest, Period, SearchRequest, Secrets};
use pi_stow::session::{self, Found, Scan};

#[napi(string_enum = "camelCase")]
pub enum Scope {
    Branch,
    All,
    Project,
}

#[napi(string_enum = "camelCase")]
pub enum Role {
    User,
    Assistant,
    ToolResult,
    BashExecution,
    Custom,
    Summary,
}

#[napi(string_enum = "camelCase")]
pub enum RoleFilter {
    Any,
    User,
    Assistant,
    ToolResult,
    BashExecution,
    Custom,
    Summary,
}

#[napi(string_enum = "camelCase")]
pub enum FetchedKind {
    Entry,
    Handle,
    Session,
}

#[napi(object)]
pub struct SearchOptions {
    /// Session files, or folders to search for them at any depth.
    pub paths: Vec<String>,
    /// Words to rank by. Text in double quotes must occur as written.
    pub query: Option<String>,
    /// Keeps to the turns that read or changed this path. With no query, each such turn is a hit.
    pub file: Option<String>,
    /// `branch`, the default, keeps to the entries that lead to each session's last one.
    pub scope: Option<Scope>,
    pub role: Option<RoleFilter>,
    pub include_tool_results: Option<bool>,
    /// Includes the user's `!` commands.
    pub include_bash_output: Option<bool>,
    /// From 1 to 1,000. The default is 10.
    pub limit: Option<f64>,
    pub since: Option<String>,
    pub until: Option<String>,
    /// Where the first session's branch ends.
    pub leaf_id: Option<String>,
    /// Of the sessions in folders, only those of this folder's repository.
    pub cwd: Option<String>,
    /// A session that has no file, as JSON Lines. It comes before `paths`.
    pub jsonl: Option<String>,
    pub store: Option<StoreOptions>,
    /// Entries that are no hits.
    pub skip_entry_ids: Option<Vec<String>>,
    /// Sessions whose matches are only counted.
    pub other_paths: Option<Vec<String>>,
    /// Also writes the `reply` that `history_search` gives.
    pub with_reply: Option<bool>,
}

#[napi(object)]
pub struct Hit {
    pub entry_id: String,
    pub path: String,
    pub session_id: String,
    pub agent: Agent,
    /// Set if its session ran in another worktree of the repository.
    pub worktree: Option<String>,
    /// Counted from 1.
    pub line: f64,
    pub role: Role,
    pub tool_name: Option<String>,
    pub timestamp: String,
    /// One redacted line around the best match.
    pub snippet: String,
    /// Start and end of each match, as indices into `snippet`.
    #[napi(ts_type = "Array<[number, number]>")]
    pub highlights: Vec<Vec<u32>>,
    /// Above 1 with the exact phrase, or for a note with all the words. Otherwise below 1.
    pub score: f64,
    /// The stowed original that matched, when the entry itself does not.
    pub handle: Option<String>,
}

/// Matches that a wider search would show.
#[napi(object)]
pub struct LeftOut {
    pub tool_results: f64,
    pub bash_output: f64,
    /// In `otherPaths`.
    pub other_sessions: f64,
}

#[napi(object)]
pub struct SearchResult {
    /// Best first.
    pub hits: Vec<Hit>,
    pub total_matches: f64,
    pub left_out: LeftOut,
    /// Whether the counts are estimates, as they are for common words in a large search.
    pub is_estimate: bool,
    /// Originals that could not be searched, because the store no longer has them.
    pub missing_originals: f64,
    pub files_searched: u32,
    pub malformed_lines: f64,
    /// Lines over 64 MB.
    pub oversized_lines: f64,
    /// Hits that were dropped because their file was rewritten during the search.
    pub changed_hits: f64,
    /// Files in folders that are unreadable or no sessions.
    pub skipped_files: Vec<SkippedFile>,
    pub reply: Option<String>,
}

#[napi(object)]
pub struct GetOptions {
    /// Session files or folders. A handle needs none.
    pub paths: Option<Vec<String>>,
    /// An entry id, a unique prefix of one, or a handle.
    pub entry_id: String,
    /// Entries to show on each side in `reply`, up to 20.
    pub before: Option<f64>,
    pub after: Option<f64>,
    /// Whether neighbours come from the entry's branch, the default, or from the file's order.
    pub scope: Option<Scope>,
    /// In characters.
    pub offset: Option<f64>,
    /// The default is 8,000.
    pub max_chars: Option<f64>,
    /// Starts the page just before this text.
    pub text_search: Option<String>,
    /// Only these lines, counted from 1: `"93-337"`, `"93"` or `"93-"`.
    pub lines: Option<String>,
    /// Only the lines that hold this text, in any letter case, each after its number.
    pub matching: Option<String>,
    /// For a compacted result, gives its original. `lines` and `matching` always do.
    pub original: Option<bool>,
    /// `false` leaves secrets in.
    pub redact: Option<bool>,
    /// Leaves secrets in the calls, results and originals of the first session's branch.
    pub exact_on_branch: Option<bool>,
    pub leaf_id: Option<String>,
    pub cwd: Option<String>,
    pub jsonl: Option<String>,
    pub store: Option<StoreOptions>,
    /// For the hand-over that a session's id gives.
    pub repository: Option<RepositoryState>,
}

#[napi(object)]
pub struct EntryImage {
    pub mime_type: String,
    /// Base64.
    pub data: String,
}

#[napi(object)]
pub struct GetResult {
    /// The whole id, or the handle.
    pub entry_id: String,
    pub kind: FetchedKind,
    /// One page of the entry or original.
    pub text: String,
    pub offset: f64,
    pub next_offset: Option<f64>,
    pub total_chars: f64,
    pub images: Vec<EntryImage>,
    /// What `history_get` gives: the page with its heading, neighbours and next offset.
    pub reply: String,
}

#[napi(ts_return_type = "Promise<SearchResult>")]
pub fn search_history(options: SearchOptions, cancellation: Option<&Cancellation>) -> AsyncTask<Job<SearchResult>> {
    let cancel = Cancellation::token(cancellation);
    job(move || {
        let request = SearchRequest {
            query: options.query.unwrap_or_default(),
            file: options.file,
            scope: options.scope.map(Into::into).unwrap_or_default(),
            leaf: options.leaf_id,
            filter: Filter {
                role: options.role.and_then(RoleFilter::role),
                tool_results: options.include_tool_results.unwrap_or(false),
                bash_output: options.include_bash_output.unwrap_or(false),
                period: Period { since: options.since, until: options.until },
                skipped_ids: options.skip_entry_ids.unwrap_or_default(),
            },
            limit: count("limit", options.limit)?,
            store: options.store.map(Into::into),
        };
        let Found { sessions, skipped } = find(options.jsonl, &options.paths, options.cwd.as_deref())?;
        let scan = Scan::new(&sessions, &cancel);
        let mut result = history::search(&scan, &request)?;
        if let Some(paths) = options.other_paths.filter(|paths| !paths.is_empty()) {
            let paths: Vec<PathBuf> = paths.iter().map(PathBuf::from).collect();
            history::count_elsewhere(&scan, &paths, options.cwd.as_deref(), &request, &mut result)?;
        }
        let reply =
            (options.with_reply == Some(true)).then(|| history::search_reply(&scan, &request, &result, skipped.len()));
        Ok(SearchResult {
            reply: reply.transpose()?,
            hits: result.hits.into_iter().map(Hit::from).collect(),
            total_matches: result.total_matches as f64,
            left_out: LeftOut {
                tool_results: result.left_out.tool_results as f64,
                bash_output: result.left_out.bash_output as f64,
                other_sessions: result.left_out.other_sessions as f64,
            },
            is_estimate: result.is_estimate,
            missing_originals: result.missing_originals as f64,
            files_searched: sessions.len() as u32,
            malformed_lines: result.skipped.malformed as f64,
            oversized_lines: result.skipped.oversized as f64,
            changed_hits: result.changed as f64,
            skipped_files: skipped.into_iter().map(Into::into).collect(),
        })
    })
}

#[napi(ts_return_type = "Promise<GetResult>")]
pub fn get_history(options: GetOptions, cancellation: Option<&Cancellation>) -> AsyncTask<Job<GetResult>> {
    let cancel = Cancellation::token(cancellation);
    job(move || {
        let request = GetRequest {
            id: options.entry_id,
            before: count("before", options.before)?.unwrap_or(0),
            after: count("after", options.after)?.unwrap_or(0),
            scope: options.scope.map(Into::into).unwrap_or_default(),
            leaf: options.leaf_id,
            offset: count("offset", options.offset)?.unwrap_or(0),
            max_chars: count("maxChars", options.max_chars)?,
            text_search: given(options.text_search),
            lines: given(options.lines),
            matching: given(options.matching),
            original: options.original == Some(true),
            secrets: match (options.redact, options.exact_on_branch) {
                (Some(false), _) => Secrets::Shown,
                (_, Some(true)) => Secrets::AsSent,
                _ => Secrets::Hidden,
            },
            store: options.store.map(Into::into),
        };
        let found = match request.handle() {
            Some(_) if request.secrets != Secrets::AsSent => Found::default(),
            _ => find(options.jsonl, &options.paths.unwrap_or_default(), options.cwd.as_deref())?,
        };
        let scan = Scan::new(&found.sessions, &cancel);
        let repository = options.repository.map(Into::into);
        let write =
            |session: &session::Session| Ok(hand_over(session, HAND_OVER_BYTES, repository.as_ref(), &cancel)?.text);
        let fetched = match history::get(&scan, &request) {
            Err(missing @ pi_stow::Error::NotFound(_)) => {
                history::get_session(&scan, &request, write)?.ok_or(missing)?
            }
            fetched => fetched?,
        };
        Ok(GetResult {
            entry_id: fetched.id,
            kind: match fetched.kind {
                history::FetchedKind::Entry => FetchedKind::Entry,
                history::FetchedKind::Handle => FetchedKind::Handle,
                history::FetchedKind::Session => FetchedKind::Session,
            },
            text: fetched.text,
            offset: fetched.offset as f64,
            next_offset: fetched.next_offset.map(|offset| offset as f64),
            total_chars: fetched.total_chars as f64,
            images: fetched
                .images
                .into_iter()
                .map(|image| EntryImage { mime_type: image.mime_type, data: image.data })
                .collect(),
            reply: fetched.reply,
        })
    })
}

/// Models fill unused parameters with empty text.
fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}

impl From<Scope> for history::Scope {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::Branch => Self::Branch,
            Scope::All => Self::All,
            Scope::Project => Self::Project,
        }
    }
}

impl RoleFilter {
    fn role(self) -> Option<session::Role> {
        Some(match self {
            Self::Any => return None,
            Self::User => session::Role::User,
            Self::Assistant => session::Role::Assistant,
            Self::ToolResult => session::Role::ToolResult,
            Self::BashExecution => session::Role::BashExecution,
            Self::Custom => session::Role::Custom,
            Self::Summary => session::Role::Summary,
        })
    }
}

impl From<session::Role> for Role {
    fn from(role: session::Role) -> Self {
        match role {
            session::Role::User => Self::User,
            session::Role::Assistant => Self::Assistant,
            session::Role::ToolResult => Self::ToolResult,
            session::Role::BashExecution => Self::BashExecution,
            session::Role::Custom => Self::Custom,
            session::Role::Summary => Self::Summary,
        }
    }
}

impl From<history::Hit> for Hit {
    fn from(hit: history::Hit) -> Self {
        let index = |byte: usize| hit.snippet[..byte].encode_utf16().count() as u32;
        Self {
            highlights: hit.highlights.iter().map(|range| vec![index(range.start), index(range.end)]).collect(),
            entry_id: hit.entry_id,
            path: display(&hit.path),
            session_id: hit.session_id,
            agent: hit.agent.into(),
            worktree: hit.worktree,
            line: hit.line as f64,
            role: hit.role.into(),
            tool_name: hit.tool_name,
            timestamp: hit.timestamp,
            snippet: hit.snippet,
            score: f64::from(hit.score),
            handle: hit.handle.map(|handle| handle.to_string()),
        }
    }
}
