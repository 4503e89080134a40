use std::path::{Path, PathBuf};

use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;

use super::guard::{Cancellation, Job, count, job};
use super::store::StoreOptions;
use crate::history::{self, Filter, GetRequest, Scope, SearchRequest};
use crate::session::{Found, Role, Scan, Session};
use crate::{Error, Result};

const DEFAULT_LIMIT: usize = 10;
const DEFAULT_MAX_CHARS: usize = 8_000;

#[napi(object)]
pub struct SearchOptions {
    /// Session files, or folders to search for them at any depth.
    pub paths: Vec<String>,
    /// Words to rank by. Text in double quotes must occur as written.
    pub query: String,
    /// `branch`, the default, keeps to the entries that lead to each session's last one.
    #[napi(ts_type = "'branch' | 'all' | 'project'")]
    pub scope: Option<String>,
    #[napi(ts_type = "'any' | 'user' | 'assistant' | 'toolResult' | 'bashExecution' | 'custom' | 'summary'")]
    pub role: Option<String>,
    pub include_tool_results: Option<bool>,
    /// Includes the user's `!` commands.
    pub include_bash_output: Option<bool>,
    /// From 1 to 1,000. The default is 10.
    pub limit: Option<f64>,
    pub since: Option<String>,
    pub until: Option<String>,
    /// Where the first session's branch ends.
    pub leaf_id: Option<String>,
    /// Of the sessions in folders, only those of this working directory.
    pub cwd: Option<String>,
    /// A session that has no file, as JSON Lines. It comes before `paths`.
    pub jsonl: Option<String>,
    pub store: Option<StoreOptions>,
    /// Also writes the `reply` that `history_search` gives.
    pub with_reply: Option<bool>,
}

#[napi(object)]
pub struct Hit {
    pub entry_id: String,
    pub path: String,
    pub session_id: String,
    /// Counted from 1.
    pub line: f64,
    #[napi(ts_type = "'user' | 'assistant' | 'toolResult' | 'bashExecution' | 'custom' | 'summary'")]
    pub role: String,
    pub tool_name: Option<String>,
    pub timestamp: String,
    /// One redacted line around the best match.
    pub snippet: String,
    /// Start and end of each match, as indices into `snippet`.
    #[napi(ts_type = "Array<[number, number]>")]
    pub highlights: Vec<Vec<u32>>,
    /// Above 1 with the exact phrase, below without.
    pub score: f64,
    /// The stowed original that matched, when the entry itself does not.
    pub handle: Option<String>,
}

#[napi(object)]
pub struct SkippedFile {
    pub path: String,
    pub reason: String,
}

#[napi(object)]
pub struct SearchResult {
    /// Best first.
    pub hits: Vec<Hit>,
    pub total_matches: f64,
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
    #[napi(ts_type = "'branch' | 'all' | 'project'")]
    pub scope: Option<String>,
    pub offset: Option<f64>,
    /// The default is 8,000.
    pub max_chars: Option<f64>,
    /// Starts the page just before this text.
    pub text_search: Option<String>,
    /// `false` leaves secrets in `text`.
    pub redact: Option<bool>,
    pub leaf_id: Option<String>,
    pub cwd: Option<String>,
    pub jsonl: Option<String>,
    pub store: Option<StoreOptions>,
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
    #[napi(ts_type = "'entry' | 'handle'")]
    pub kind: String,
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
            query: options.query,
            scope: scope(options.scope)?,
            leaf: options.leaf_id,
            filter: Filter {
                role: role(options.role)?,
                tool_results: options.include_tool_results.unwrap_or(false),
                bash_output: options.include_bash_output.unwrap_or(false),
                since: options.since,
                until: options.until,
            },
            limit: count("limit", options.limit)?.unwrap_or(DEFAULT_LIMIT),
            store: options.store.map(Into::into),
        };
        let Found { sessions, skipped } = sessions(options.jsonl, options.paths, options.cwd)?;
        let scan = Scan::new(&sessions, &cancel);
        let result = history::search(&scan, &request)?;
        let reply =
            (options.with_reply == Some(true)).then(|| history::search_reply(&scan, &request, &result, skipped.len()));
        Ok(SearchResult {
            reply: reply.transpose()?,
            hits: result.hits.into_iter().map(Hit::from).collect(),
            total_matches: result.total_matches as f64,
            files_searched: sessions.len() as u32,
            malformed_lines: result.skipped.malformed as f64,
            oversized_lines: result.skipped.oversized as f64,
            changed_hits: result.changed as f64,
            skipped_files: skipped
                .into_iter()
                .map(|file| SkippedFile { path: display(&file.path), reason: file.reason })
                .collect(),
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
            scope: scope(options.scope)?,
            leaf: options.leaf_id,
            offset: count("offset", options.offset)?.unwrap_or(0),
            max_chars: count("maxChars", options.max_chars)?.filter(|&chars| chars > 0).unwrap_or(DEFAULT_MAX_CHARS),
            text_search: options.text_search,
            shows_secrets: options.redact == Some(false),
            store: options.store.map(Into::into),
        };
        let found = match request.handle() {
            Some(_) => Found::default(),
            None => sessions(options.jsonl, options.paths.unwrap_or_default(), options.cwd)?,
        };
        let fetched = history::get(&Scan::new(&found.sessions, &cancel), &request)?;
        Ok(GetResult {
            entry_id: fetched.id,
            kind: if fetched.is_handle { "handle" } else { "entry" }.to_owned(),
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

fn sessions(jsonl: Option<String>, paths: Vec<String>, cwd: Option<String>) -> Result<Found> {
    if jsonl.is_none() && paths.is_empty() {
        return Err(Error::invalid("There are no sessions to read: paths is empty."));
    }
    let mut found = Session::find(&paths.into_iter().map(PathBuf::from).collect::<Vec<_>>(), cwd.as_deref())?;
    if let Some(jsonl) = jsonl {
        found.sessions.insert(0, Session::from_memory(Path::new("(memory)"), jsonl.into_bytes())?);
    }
    Ok(found)
}

fn scope(name: Option<String>) -> Result<Scope> {
    name.map_or(Ok(Scope::default()), |name| Scope::parse(&name))
}

fn role(name: Option<String>) -> Result<Option<Role>> {
    let Some(name) = name.filter(|name| name != "any") else { return Ok(None) };
    let known = Role::ALL.map(Role::name).join(", ");
    Role::from_name(&name)
        .map(Some)
        .ok_or_else(|| Error::invalid(format!("role must be one of any, {known}; not \"{name}\".")))
}

fn display(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl From<history::Hit> for Hit {
    fn from(hit: history::Hit) -> Self {
        let index = |byte: usize| hit.snippet[..byte].encode_utf16().count() as u32;
        Self {
            highlights: hit.highlights.iter().map(|range| vec![index(range.start), index(range.end)]).collect(),
            entry_id: hit.entry_id,
            path: display(&hit.path),
            session_id: hit.session_id,
            line: hit.line as f64,
            role: hit.role.name().to_owned(),
            tool_name: hit.tool_name,
            timestamp: hit.timestamp,
            snippet: hit.snippet,
            score: f64::from(hit.score),
            handle: hit.handle.map(|handle| handle.to_string()),
        }
    }
}
