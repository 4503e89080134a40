//! How Codex's files descend from each other.
//!
//! A fork either copies its parent's lines, or names the start of the parent's file as its base. When the user takes
//! turns back, Codex starts a new file for the same session, with the start of the old one as its base.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::files::{FileLister, session_name};
use super::formats::CODEX_FOLDERS;
use super::source::Session;
use crate::Result;

/// Ends a chain of forks that runs in a circle.
const MAX_ANCESTORS: usize = 256;

/// Finds bases. It lists each of Codex's homes once, and only if a session there has a base.
#[derive(Default)]
pub(super) struct Bases {
    files_by_home: Mutex<FxHashMap<Vec<PathBuf>, Vec<PathBuf>>>,
}

impl Bases {
    /// Makes the session readable, with what it inherits. If a base is gone, it starts after that.
    pub fn load(&self, session: &mut Session) -> Result<()> {
        session.load()?;
        let mut next = session.lineage.base.clone();
        let mut met = vec![session.path.clone()];
        while let Some(base) = next.filter(|_| met.len() < MAX_ANCESTORS) {
            let Some(path) = self.file_of(&base.id, &session.path).filter(|path| !met.contains(path)) else { break };
            let Ok(mut earlier) = Session::peek(&path) else { break };
            let Some(mut piece) = earlier.load().ok().and_then(|()| earlier.pieces.pop()) else { break };
            piece.bytes = piece.bytes.min(base.bytes);
            session.bytes += piece.bytes;
            session.pieces.insert(0, piece);
            met.push(path);
            next = earlier.lineage.base;
        }
        Ok(())
    }

    fn file_of(&self, id: &str, heir: &Path) -> Option<PathBuf> {
        let heir = std::path::absolute(heir).ok()?;
        let sessions = heir.ancestors().find(|folder| CODEX_FOLDERS.iter().any(|name| folder.ends_with(name)));
        let folders = match sessions {
            Some(folder) => CODEX_FOLDERS.map(|name| folder.with_file_name(name)).into(),
            None => vec![heir.parent()?.to_owned()],
        };
        let mut files_by_home = self.files_by_home.lock().unwrap_or_else(PoisonError::into_inner);
        let files = files_by_home.entry(folders).or_insert_with_key(|folders| {
            folders.iter().flat_map(|folder| FileLister::default().below(folder).unwrap_or_default()).collect()
        });
        files.iter().find(|file| !id.is_empty() && name_of(file).ends_with(id)).cloned()
    }
}

/// Gives each session its family, and marks the files that a later one has replaced.
pub(super) fn relate(sessions: &mut [Session]) {
    let mut parents: FxHashMap<String, String> = FxHashMap::default();
    let mut latest_names: FxHashMap<String, String> = FxHashMap::default();
    for session in sessions.iter().filter(|session| session.agent.format().quirks().has_lineage) {
        parents.extend(session.lineage.forked_from.clone().map(|parent| (session.id.clone(), parent)));
        // A replacement is named `…-<session id>_<file id>`, and the names sort by time.
        let name = name_of(&session.path);
        if name.contains(&format!("{}_", session.id)) {
            let latest = latest_names.entry(session.id.clone()).or_default();
            *latest = name.max(latest.as_str()).to_owned();
        }
    }
    for session in sessions.iter_mut().filter(|session| session.agent.format().quirks().has_lineage) {
        let ancestors = std::iter::successors(Some(&session.id), |id| parents.get(*id));
        session.family = ancestors.take(MAX_ANCESTORS).last().cloned().unwrap_or_default();
        let name = name_of(&session.path);
        if latest_names.get(&session.id).is_some_and(|latest| latest != name) {
            session.is_superseded = true;
            // The session's id has to mean its latest file.
            session.id = name.to_owned();
        }
    }
}

fn name_of(path: &Path) -> &str {
    session_name(path).and_then(|name| name.to_str()).unwrap_or_default()
}
