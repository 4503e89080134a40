//! Which sessions point to each original, and what has become of those sessions.

use std::fs;
use std::io::{ErrorKind, Write};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::folder::Folder;
use super::ledger::{self, Ledger, Listed};
use super::{Handle, files, hold};
use crate::{AtPath, Cancel, Result};

/// The record that is kept beside an original.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Owners {
    /// The paths of session files.
    pub sessions: Vec<String>,
    /// A script or an earlier release stored it too, and who uses it there cannot be known.
    pub unrecorded: bool,
}

/// Why an original is kept, from the weakest reason to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// Its sessions are deleted, which makes it an orphan.
    Deleted,
    /// A session's whole folder is missing, as after a rename or on a drive that is not connected.
    Unreachable,
    Unrecorded,
    Saved,
    /// A running pi has one of its sessions open.
    Open,
}

/// An original with all that is known of its owners.
#[derive(Clone, Debug)]
pub struct Surveyed {
    pub file: Listed,
    pub owners: Owners,
    pub claim: Claim,
}

impl Folder {
    /// A missing or damaged record means that the owner is not known.
    pub fn owners_of(&self, handle: Handle) -> Owners {
        let record = fs::read(self.record_path(handle)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        record.unwrap_or(Owners { sessions: Vec::new(), unrecorded: true })
    }

    /// Writes the record, which needs the lock.
    pub fn set_owners(&self, _lock: &Ledger, handle: Handle, owners: &Owners) -> Result<()> {
        let path = self.record_path(handle);
        if owners.sessions.is_empty() && !path.exists() {
            return Ok(());
        }
        let mut draft = files::draft_in(&self.drafts_folder())?;
        serde_json::to_vec(owners).map_err(Into::into).and_then(|json| draft.write_all(&json)).at(&path)?;
        files::publish(draft, &path)
    }

    /// Every original, with the strongest claim that any of its owners has. Takes no lock.
    pub fn survey(&self, cancel: &Cancel) -> Result<Vec<Surveyed>> {
        let mut claims = FxHashMap::<String, Claim>::default();
        let mut surveyed = Vec::new();
        for file in ledger::list(&self.root)? {
            cancel.check()?;
            let owners = self.owners_of(file.handle);
            let mut claim = if owners.unrecorded { Claim::Unrecorded } else { Claim::Deleted };
            for session in &owners.sessions {
                claim = claim.max(*claims.entry(session.clone()).or_insert_with(|| self.claim_of(session)));
            }
            surveyed.push(Surveyed { file, owners, claim });
        }
        Ok(surveyed)
    }

    fn claim_of(&self, session: &str) -> Claim {
        if hold::is_held(&self.hold_path(session)) {
            return Claim::Open;
        }
        match fs::metadata(session) {
            Ok(_) => Claim::Saved,
            Err(error) if error.kind() == ErrorKind::NotFound && self.is_deleted(session) => Claim::Deleted,
            Err(_) => Claim::Unreachable,
        }
    }
}

impl Owners {
    /// Adds a session, or with `None` an owner that cannot be recorded. Returns whether that is news.
    pub fn add(&mut self, session: Option<&str>) -> bool {
        match session {
            None => !std::mem::replace(&mut self.unrecorded, true),
            Some(session) if self.sessions.iter().any(|known| known == session) => false,
            Some(session) => {
                self.sessions.push(session.to_owned());
                true
            }
        }
    }
}
