//! The store's write lock, and a running total that spares each write a walk over all files.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use super::Handle;
use super::files;
use crate::{AtPath, Cancel, Result};

const TOTAL_FILE: &str = "usage";
/// Long work gives the lock up after this many changes, so that a running session never waits for it.
const CHANGES_PER_TURN: usize = 64;
/// Longer than a waiting writer sleeps between its tries.
const PAUSE_BETWEEN_TURNS: Duration = Duration::from_millis(3);

/// A number of originals and their size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub originals: u64,
    pub bytes: u64,
}

impl Usage {
    pub(super) fn add(&mut self, bytes: u64) {
        self.originals += 1;
        self.bytes += bytes;
    }
}

/// An original as the file system describes it.
#[derive(Clone, Debug)]
pub struct Listed {
    pub handle: Handle,
    pub bytes: u64,
    pub last_used: SystemTime,
}

/// Holds the lock until it is dropped.
pub struct Ledger {
    root: PathBuf,
    file: File,
}

impl Ledger {
    pub fn lock(root: &Path) -> Result<Self> {
        let file = files::open_locked(&root.join(TOTAL_FILE), File::try_lock)?;
        Ok(Self { root: root.to_owned(), file })
    }

    /// Makes a change for each item under the lock, and lets other writers in between.
    pub fn for_each<T>(
        root: &Path,
        items: &[T],
        cancel: &Cancel,
        mut change: impl FnMut(&mut Self, &T) -> Result<()>,
    ) -> Result<()> {
        for turn in items.chunks(CHANGES_PER_TURN) {
            cancel.check()?;
            let mut ledger = Self::lock(root)?;
            turn.iter().try_for_each(|item| change(&mut ledger, item))?;
            drop(ledger);
            thread::sleep(PAUSE_BETWEEN_TURNS);
        }
        Ok(())
    }

    /// The bytes of all originals. Bytes are added before their file is written and taken off after it is removed,
    /// so a crash can only overstate this, and the next eviction counts again.
    pub fn total(&mut self) -> Result<u64> {
        let mut recorded = String::new();
        let read = self.file.rewind().and_then(|()| self.file.read_to_string(&mut recorded));
        match read.ok().and_then(|_| recorded.trim().parse().ok()) {
            Some(total) => Ok(total),
            None => Ok(bytes_of(&list(&self.root)?)),
        }
    }

    pub fn set_total(&mut self, total: u64) -> Result<()> {
        let line = format!("{total:020}\n");
        let written = self.file.rewind().and_then(|()| self.file.write_all(line.as_bytes()));
        written.and_then(|()| self.file.set_len(line.len() as u64)).at(&self.root.join(TOTAL_FILE))
    }
}

pub fn bytes_of(originals: &[Listed]) -> u64 {
    originals.iter().map(|original| original.bytes).sum()
}

/// Every original below `root`.
pub fn list(root: &Path) -> Result<Vec<Listed>> {
    let objects = root.join("objects");
    let shards = match fs::read_dir(&objects) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        shards => shards.at(&objects)?,
    };
    let originals = shards.flatten().flat_map(|shard| files::entries(&shard.path())).filter_map(|file| {
        let handle = Handle::parse(file.file_name().to_str()?)?;
        let metadata = file.metadata().ok()?;
        Some(Listed { handle, bytes: metadata.len(), last_used: metadata.modified().ok()? })
    });
    Ok(originals.collect())
}
