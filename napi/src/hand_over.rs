//! A whole session as a record to carry on from.

use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;

use crate::checkpoint::RepositoryState;
use crate::guard::{Cancellation, Job, count, job};
use crate::sessions::{Agent, display, find};
use pi_stow::checkpoint::{self, HAND_OVER_BYTES};
use pi_stow::session::Session;
use pi_stow::{Error, Result, history};

#[napi(object)]
pub struct SessionRequest {
    /// One session's file or, with `sessionId`, the files and folders to look in.
    pub paths: Vec<String>,
    /// A session's id, or a unique start or end of one.
    pub session_id: Option<String>,
    /// Of the sessions in folders, only those of this working directory.
    pub cwd: Option<String>,
}

#[napi(object)]
pub struct SessionPlace {
    pub path: String,
    /// The working directory that it ran in.
    pub cwd: Option<String>,
}

#[napi(object)]
pub struct HandOverRequest {
    /// The session's file.
    pub path: String,
    /// The working directory of the project that it is wanted in.
    pub cwd: Option<String>,
    /// Makes the text smaller than it would be.
    pub max_bytes: Option<f64>,
    /// It counts only if the session ran in it.
    pub repository: Option<RepositoryState>,
}

#[napi(object)]
pub struct HandOver {
    /// The session's prompts and notes, its open work and files, and the repository's state. It is redacted.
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

#[napi(object)]
pub struct HandedOver {
    pub hand_over: HandOver,
    /// What a session that starts from it inherits.
    #[napi(ts_type = "object")]
    pub legacy: serde_json::Value,
}

fn session_of(request: &SessionRequest) -> Result<Session> {
    let is_folder = |path: &&String| request.session_id.is_none() && std::path::Path::new(path).is_dir();
    if let Some(folder) = request.paths.iter().find(is_folder) {
        return Err(Error::invalid(format!("{folder} is a folder. Give one session's file.")));
    }
    let mut sessions = find(None, &request.paths, request.cwd.as_deref())?.sessions;
    if let Some(id) = &request.session_id {
        let path = history::session_named(&sessions, id)?.map(|session| session.path.clone());
        sessions.retain(|session| Some(&session.path) == path.as_ref());
    }
    let id = request.session_id.as_deref().unwrap_or_default();
    sessions.into_iter().next().ok_or_else(|| Error::not_found(format!("No session has the id {id:?}.")))
}

/// Where a session is kept, and where it ran. It reads only the start of the file.
#[napi(ts_return_type = "Promise<SessionPlace>")]
pub fn find_session(request: SessionRequest) -> AsyncTask<Job<SessionPlace>> {
    job(move || session_of(&request).map(|session| SessionPlace { path: display(&session.path), cwd: session.cwd }))
}

#[napi(ts_return_type = "Promise<HandedOver>")]
pub fn hand_over(request: HandOverRequest, cancellation: Option<&Cancellation>) -> AsyncTask<Job<HandedOver>> {
    let cancel = Cancellation::token(cancellation);
    job(move || {
        let room = count("maxBytes", request.max_bytes)?.unwrap_or(usize::MAX).min(HAND_OVER_BYTES);
        let session = session_of(&SessionRequest { paths: vec![request.path], session_id: None, cwd: request.cwd })?;
        let handed = checkpoint::hand_over(&session, room, request.repository.map(Into::into).as_ref(), &cancel)?;
        let hand_over = HandOver {
            text: handed.text,
            session_id: session.id,
            agent: session.agent.into(),
            path: display(&session.path),
            cwd: session.cwd,
            continued_from: handed.continued_from,
        };
        Ok(HandedOver { hand_over, legacy: serde_json::json!(handed.legacy) })
    })
}
