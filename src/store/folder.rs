//! Where each thing is in a store's folder.

use std::path::{Path, PathBuf};

use super::Handle;

/// A later format gets a folder beside each of these, so releases never misread each other's data.
const FORMAT_FOLDER: &str = "v1";
const OWNERS_FORMAT_FOLDER: &str = "v1";

/// A store on disk. `owners`, `place`, `adopt`, `cap` and `clean` each add the methods for their job.
#[derive(Clone, Debug)]
pub struct Folder {
    /// The originals, their total and the lock.
    pub root: PathBuf,
    /// What is known of their owners.
    pub owners_root: PathBuf,
    /// Where pi keeps sessions.
    pub session_folders: Vec<PathBuf>,
}

impl Folder {
    pub fn new(path: &Path) -> Self {
        Self {
            root: path.join(FORMAT_FOLDER),
            owners_root: path.join("owners").join(OWNERS_FORMAT_FOLDER),
            session_folders: Vec::new(),
        }
    }

    pub fn original_path(&self, handle: Handle) -> PathBuf {
        self.root.join("objects").join(handle.shard()).join(handle.to_string())
    }

    /// Holds writes in progress.
    pub fn drafts_folder(&self) -> PathBuf {
        self.root.join("tmp")
    }

    /// Holds one record for each original. A record's modification time is when an owner was last seen.
    pub fn records_folder(&self) -> PathBuf {
        self.owners_root.join("originals")
    }

    pub fn record_path(&self, handle: Handle) -> PathBuf {
        self.records_folder().join(handle.shard()).join(handle.to_string())
    }

    /// Holds a note for each session of where it was last seen.
    pub fn places_folder(&self) -> PathBuf {
        self.owners_root.join("places")
    }

    pub fn place_path(&self, session: &str) -> PathBuf {
        self.places_folder().join(Handle::of(session.as_bytes()).to_string())
    }

    /// Holds one locked file for each open session.
    pub fn holds_folder(&self) -> PathBuf {
        self.owners_root.join("open")
    }

    pub fn hold_path(&self, session: &str) -> PathBuf {
        self.holds_folder().join(Handle::of(session.as_bytes()).to_string())
    }
}
