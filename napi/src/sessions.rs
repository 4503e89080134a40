//! Finding and listing sessions.

use std::path::{Path, PathBuf};

use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;

use crate::guard::{Cancellation, Job, count, job};
use pi_stow::history::{self, ListRequest, Overview, Period};
use pi_stow::session::{self, Found, Session};
use pi_stow::{Error, Result};

/// An agent's name. The build declares the TypeScript type of these, from the core's table.
pub type Agent = String;

#[napi(object)]
pub struct SkippedFile {
    pub path: String,
    pub reason: String,
}

#[napi(object)]
pub struct ListOptions {
    /// Session files, or folders to search for them at any depth.
    pub paths: Vec<String>,
    /// Of the sessions in folders, only those of this working directory.
    pub cwd: Option<String>,
    /// From 1 to 1,000. The default is 10.
    pub limit: Option<f64>,
    pub since: Option<String>,
    pub until: Option<String>,
    /// A session that is not listed.
    pub skip_session_id: Option<String>,
}

#[napi(object)]
pub struct ListedSession {
    pub id: String,
    pub path: String,
    pub agent: Agent,
    /// What the user has called it.
    pub name: Option<String>,
    /// Where its work stands, from the start of its latest note.
    pub now: Option<String>,
    pub now_id: Option<String>,
    /// The replies since that note, which may have overtaken it.
    pub turns_since_note: f64,
    pub cwd: Option<String>,
    /// The root of the other git worktree in which it ran.
    pub worktree: Option<String>,
    /// The times of its first prompt and of its last message.
    pub started: String,
    pub last_active: String,
    pub prompts: f64,
    /// Its start, redacted, on one line. `getHistory` gives the whole by its id.
    pub first_prompt: String,
    pub first_prompt_id: String,
    /// The same of the latest prompt.
    pub last_prompt: String,
    pub last_prompt_id: String,
    /// Its end. Empty if there is none.
    pub last_answer: String,
    pub last_answer_id: Option<String>,
    /// The most recently edited first. Those inside `cwd` are relative to it, and come before the others.
    pub edited_files: Vec<String>,
}

#[napi(object)]
pub struct ListResult {
    /// The most recently active first.
    pub sessions: Vec<ListedSession>,
    /// Whether `limit` left out older ones.
    pub has_more: bool,
    /// Files in folders that are unreadable or no sessions.
    pub skipped_files: Vec<SkippedFile>,
    /// What `history_search` gives without a query.
    pub reply: String,
}

#[napi(ts_return_type = "Promise<ListResult>")]
pub fn list_sessions(options: ListOptions, cancellation: Option<&Cancellation>) -> AsyncTask<Job<ListResult>> {
    let cancel = Cancellation::token(cancellation);
    job(move || {
        let request = ListRequest {
            period: Period { since: options.since, until: options.until },
            limit: count("limit", options.limit)?,
            skipped_session: options.skip_session_id,
        };
        let Found { sessions, skipped } = find(None, &options.paths, options.cwd.as_deref())?;
        let listing = history::list(&sessions, &request, &cancel)?;
        Ok(ListResult {
            reply: history::list_reply(&listing),
            has_more: listing.has_more,
            sessions: listing.sessions.into_iter().map(Into::into).collect(),
            skipped_files: skipped.into_iter().map(Into::into).collect(),
        })
    })
}

/// The files of the sessions in these folders that ran in the project of `cwd`. It reads only the start of each.
#[napi(ts_return_type = "Promise<string[]>")]
pub fn session_files(paths: Vec<String>, cwd: String) -> AsyncTask<Job<Vec<String>>> {
    job(move || Ok(find(None, &paths, Some(&cwd))?.sessions.iter().map(|session| display(&session.path)).collect()))
}

/// The session that has no file comes first.
pub(super) fn find(jsonl: Option<String>, paths: &[String], cwd: Option<&str>) -> Result<Found> {
    if jsonl.is_none() && paths.is_empty() {
        return Err(Error::invalid("There are no sessions to read: paths is empty."));
    }
    let mut found = Session::find(&paths.iter().map(PathBuf::from).collect::<Vec<_>>(), cwd)?;
    if let Some(jsonl) = jsonl {
        found.sessions.insert(0, Session::from_memory(Path::new("(memory)"), jsonl.into_bytes())?);
    }
    Ok(found)
}

pub(super) fn display(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

impl From<session::SkippedFile> for SkippedFile {
    fn from(file: session::SkippedFile) -> Self {
        Self { path: display(&file.path), reason: file.reason }
    }
}

impl From<Overview> for ListedSession {
    fn from(session: Overview) -> Self {
        let (last_answer, last_answer_id) = session.last_answer.map(|said| (said.text, said.entry_id)).unzip();
        let (now, now_id) = session.now.map(|said| (said.text, said.entry_id)).unzip();
        Self {
            name: session.name,
            now,
            now_id,
            turns_since_note: session.turns_since_note as f64,
            id: session.id,
            path: display(&session.path),
            agent: session.agent.into(),
            cwd: session.cwd,
            worktree: session.worktree,
            started: session.started,
            last_active: session.last_active,
            prompts: session.prompts as f64,
            first_prompt: session.first_prompt.text,
            first_prompt_id: session.first_prompt.entry_id,
            last_prompt: session.last_prompt.text,
            last_prompt_id: session.last_prompt.entry_id,
            last_answer: last_answer.unwrap_or_default(),
            last_answer_id,
            edited_files: session.edited_files,
        }
    }
}
