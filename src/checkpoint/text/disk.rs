//! A file as it is now. The user, a hook or a script may have changed it without the transcript showing it.

use std::fs;
use std::path::Path;

const LARGEST_BYTES: u64 = 4_000_000;

#[derive(Clone, Debug)]
pub enum OnDisk {
    Text(String),
    /// Its folder is there, and it is not, or is no text file any more.
    Gone,
    /// The agent's tools may run on another machine.
    Unknown,
}

/// `path` is as the transcript spells it.
pub fn look_up(path: &str) -> OnDisk {
    let path = Path::new(if cfg!(windows) { path.trim_start_matches('/') } else { path });
    match fs::metadata(path) {
        // Opening a named pipe would wait for a writer.
        Ok(file) if file.is_file() && file.len() <= LARGEST_BYTES => {
            fs::read_to_string(path).map_or(OnDisk::Gone, OnDisk::Text)
        }
        Ok(_) => OnDisk::Gone,
        Err(_) if path.parent().is_some_and(Path::is_dir) => OnDisk::Gone,
        Err(_) => OnDisk::Unknown,
    }
}
