//! A whole session as a record to carry on from.

use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;

use crate::guard::{Cancellation, Job, count, job};
use crate::sessions::{Agent, display, find};
use pi_stow::checkpoint::{self, HAND_OVER_BYTES};
use pi_stow::{Error, history};

#[napi(object)]
pub struct HandOverRequest {
    /// One session's file or, with `sessionId`, the files and folders to look in.
    pub paths: Vec<String>,
    /// A session's id, or a unique start or end of one.
    pub session_id: Option<String>,
    /// Of the sessions in folders, only those of this working directory.
    pub cwd: Option<String>,
    /// Makes the text smaller than it would be.
    pub max_bytes: Option<f64>,
}

#[napi(object)]
pub struct HandOver {
    /// The session's prompts, latest replies, open work, files and commits. It is redacted.
    pub text: String,
    pub session_id: String,
    pub agent: Agent,
    /// The session's file.
    pub path: String,
    /// The working directory that it ran in.
    pub cwd: Option<String>,
    /// The files of the sessions that `/stow continue` started it from.
    pub continued_from: Vec<String>,
}

#[napi(ts_return_type = "Promise<HandOver>")]
pub fn hand_over(request: HandOverRequest, cancellation: Option<&Cancellation>) -> AsyncTask<Job<HandOver>> {
    let cancel = Cancellation::token(cancellation);
    job(move || {
        let room = count("maxBytes", request.max_bytes)?.unwrap_or(usize::MAX).min(HAND_OVER_BYTES);
        let is_folder = |path: &&String| request.session_id.is_none() && std::path::Path::new(path).is_dir();
        if let Some(folder) = request.paths.iter().find(is_folder) {
            return Err(Error::invalid(format!("{folder} is a folder. Give one session's file.")));
        }
        let sessions = find(None, &request.paths, request.cwd.as_deref())?.sessions;
        let session = match &request.session_id {
            Some(id) => history::session_named(&sessions, id)?,
            None => sessions.first(),
        };
        let missing = || {
            Error::not_found(format!("No session has the id {:?}.", request.session_id.as_deref().unwrap_or_default()))
        };
        let session = session.ok_or_else(missing)?;
        let handed = checkpoint::hand_over(session, room, &cancel)?;
        Ok(HandOver {
            text: handed.text,
            session_id: session.id.clone(),
            agent: session.agent.into(),
            path: display(&session.path),
            cwd: session.cwd.clone(),
            continued_from: handed.continued_from,
        })
    })
}
