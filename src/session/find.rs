//! Opens the sessions in files and folders.

use std::cmp::Reverse;
use std::fs;
use std::path::PathBuf;

use rayon::prelude::*;

use super::files::{FileLister, SkippedFile};
use super::lineage::{Bases, relate};
use super::project::Project;
use super::source::Session;
use crate::{AtPath, Result};

/// The sessions in the order of the paths that were given, and within a folder by name.
#[derive(Debug, Default)]
pub struct Found {
    pub sessions: Vec<Session>,
    /// Files in the given folders that are unreadable or no sessions.
    pub skipped: Vec<SkippedFile>,
}

impl Session {
    /// Opens the given files, and the sessions below the given folders, each once. Of those in folders, `cwd`
    /// keeps the ones of that project.
    pub fn find(paths: &[PathBuf], cwd: Option<&str>) -> Result<Found> {
        let Found { sessions, mut skipped } = peek_at(paths, cwd)?;
        let bases = Bases::default();
        let loaded: Vec<_> = sessions.into_par_iter().map(|mut session| (bases.load(&mut session), session)).collect();
        let mut sessions = Vec::new();
        for (outcome, session) in loaded {
            match outcome {
                Ok(()) => sessions.push(session),
                Err(error) if paths.contains(&session.path) => return Err(error),
                Err(error) => skipped.push(SkippedFile { path: session.path, reason: error.to_string() }),
            }
        }
        Ok(Found { sessions, skipped })
    }

    /// The newest of what [`Self::find`] gives and `is_wanted` takes, as far as they fit into `room` bytes, and
    /// how many did not.
    pub fn find_newest(
        paths: &[PathBuf],
        cwd: Option<&str>,
        mut room: u64,
        is_wanted: impl Fn(&Session) -> bool,
    ) -> Result<(Vec<Session>, usize)> {
        let mut sessions = peek_at(paths, cwd)?.sessions;
        sessions.retain(is_wanted);
        sessions.sort_by_key(|session| Reverse(session.modified));
        let all = sessions.len();
        let bases = Bases::default();
        sessions.retain_mut(|session| {
            let is_loaded = session.bytes <= room && bases.load(session).is_ok();
            room = room.saturating_sub(if is_loaded { session.bytes } else { 0 });
            is_loaded
        });
        let left_out = all - sessions.len();
        Ok((sessions, left_out))
    }
}

/// Reads only each file's start, since most of the files in a shared folder are other projects'.
fn peek_at(paths: &[PathBuf], cwd: Option<&str>) -> Result<Found> {
    let mut sessions = Vec::new();
    let mut lister = FileLister::default();
    let mut project = cwd.map(Project::new);
    for path in paths {
        let real = fs::canonicalize(path).at(path)?;
        if !real.is_dir() {
            if lister.is_new(real) {
                sessions.push(Session::peek(path)?);
            }
            continue;
        }
        let files = lister.below(path)?;
        let peeked: Vec<_> = files.par_iter().map(|file| Session::peek(file)).collect();
        for (path, peeked) in files.into_iter().zip(peeked) {
            match (peeked, &mut project) {
                (Ok(session), Some(project)) => sessions.extend(project.claim(session)),
                (Ok(session), None) => sessions.push(session),
                (Err(error), _) => lister.skipped.push(SkippedFile { path, reason: error.to_string() }),
            }
        }
    }
    relate(&mut sessions);
    Ok(Found { sessions, skipped: lister.skipped })
}
