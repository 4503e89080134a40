//! A file as it is now. The user, a hook or a script may have changed it without the transcript showing it.

use std::fs;
use std::path::Path;

/// A larger file is not source code, and would slow down the checkpoint.
const LARGEST_BYTES: u64 = 4_000_000;

/// What a path holds.
#[derive(Clone, Debug)]
pub enum OnDisk {
    Text(String),
    /// Something that cannot be quoted: a folder, or a binary or very large file.
    Other,
    /// Its folder is there, and it is not.
    Gone,
    /// The agent's tools may run on another machine.
    Unknown,
}

impl OnDisk {
    /// Whether this machine has anything at the path.
    pub fn exists(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Other)
    }

    /// The text, if it is a text file.
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// `path` is as the transcript spells it.
pub fn look_up(path: &str) -> OnDisk {
    let path = Path::new(path);
    match fs::metadata(path) {
        // Opening a named pipe would wait for a writer.
        Ok(file) if file.is_file() && file.len() <= LARGEST_BYTES => {
            fs::read_to_string(path).map_or(OnDisk::Other, OnDisk::Text)
        }
        Ok(_) => OnDisk::Other,
        Err(_) if path.parent().is_some_and(Path::is_dir) => OnDisk::Gone,
        Err(_) => OnDisk::Unknown,
    }
}
