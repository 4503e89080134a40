//! The folder of a pi process that saves no session. What is in it goes when the process ends.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::files;
use super::hold::{self, Hold};
use crate::{AtPath, Result};

const FORMAT_FOLDER: &str = "v1";
/// Lists files elsewhere that go with the run, as one JSON string to a line.
const OUTSIDE_FILES: &str = "outside";

/// Dropping it removes the folder.
#[derive(Debug)]
pub struct Run {
    folder: PathBuf,
    _hold: Option<Hold>,
}

impl Run {
    /// Makes a new folder below `runs`. If it cannot, the first write there fails and names the cause.
    pub fn start(runs: &Path) -> Self {
        // Containers that share an agent folder may have the same process id.
        let nanoseconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().subsec_nanos();
        let folder = runs.join(FORMAT_FOLDER).join(format!("{}-{nanoseconds}", std::process::id()));
        // Held before it exists, so that no other process takes it for a killed run's.
        let hold = Hold::take(lock_of(&folder)).ok();
        let _ = files::create_private_folder(&folder);
        Self { folder, _hold: hold }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Has a file outside the folder go with it.
    pub fn remove_at_end(&self, file: &str) -> Result<()> {
        let list = self.folder.join(OUTSIDE_FILES);
        let line = format!("{}\n", serde_json::Value::from(file));
        files::private_options().append(true).open(&list).and_then(|mut it| it.write_all(line.as_bytes())).at(&list)
    }

    /// Removes what killed runs left below `runs`, and returns how many there were.
    pub fn remove_killed(runs: &Path) -> usize {
        let mut removed = 0;
        for entry in files::entries(&runs.join(FORMAT_FOLDER)) {
            let folder = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) && !hold::is_held(&lock_of(&folder)) {
                removed += usize::from(remove(&folder));
                hold::remove_if_free(&lock_of(&folder));
            }
        }
        removed
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        remove(&self.folder);
    }
}

fn lock_of(folder: &Path) -> PathBuf {
    folder.with_extension("lock")
}

/// Whether the folder is gone. What cannot be removed now is tried again at the next start.
fn remove(folder: &Path) -> bool {
    let list = fs::read_to_string(folder.join(OUTSIDE_FILES)).unwrap_or_default();
    for file in list.lines().filter_map(|line| serde_json::from_str::<PathBuf>(line).ok()) {
        let _ = fs::remove_file(file);
    }
    fs::remove_dir_all(folder).is_ok()
}
