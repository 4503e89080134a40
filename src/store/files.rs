//! File operations that are private to the user and safe to interrupt.

use std::fs::{self, DirBuilder, DirEntry, File, OpenOptions, TryLockError};
use std::io::{self, Seek};
use std::path::Path;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use tempfile::NamedTempFile;

use crate::{AtPath, Error, Result};

/// A draft that has not grown for this long belongs to a killed process.
const ABANDONED_AFTER: Duration = Duration::from_secs(3_600);
/// A lock is held for a moment, unless its process was suspended, and that must not stall ours.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// Creates the folder and its parents with mode 0700.
pub fn create_private_folder(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).at(folder)
}

/// Options that create a missing file with mode 0600.
pub fn private_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}

/// Opens or creates the file, and waits until `try_lock` succeeds. The system releases the lock when its process dies.
pub fn open_locked(path: &Path, try_lock: fn(&File) -> std::result::Result<(), TryLockError>) -> Result<File> {
    path.parent().map(create_private_folder).transpose()?;
    let file = private_options().read(true).write(true).open(path).at(path)?;
    let started = Instant::now();
    loop {
        match try_lock(&file) {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) if started.elapsed() > LONGEST_WAIT => {
                return Err(Error::Locked(path.to_owned()));
            }
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(1)),
            // Some network file systems have no locks. Writes stay atomic there; only the total may drift.
            Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::Unsupported => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error).at(path),
        }
    }
}

/// What a folder holds, or nothing if it cannot be read.
pub fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// How long ago the file was last changed or touched, if it is there.
pub fn idle_time(path: &Path) -> Option<Duration> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok().map(age)
}

/// A time in the future, as after a change of the clock, counts as now.
pub fn age(time: SystemTime) -> Duration {
    time.elapsed().unwrap_or_default()
}

/// Records a use. A read-only store still serves reads, so failure is ignored.
pub fn touch(path: &Path) {
    let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
}

/// A new file of mode 0600 that is removed unless it is published.
pub fn draft_in(folder: &Path) -> Result<NamedTempFile> {
    create_private_folder(folder)?;
    remove_abandoned_drafts(folder);
    NamedTempFile::new_in(folder).at(folder)
}

pub fn remove_abandoned_drafts(folder: &Path) {
    for draft in entries(folder).map(|entry| entry.path()) {
        if idle_time(&draft).is_some_and(|idle| idle > ABANDONED_AFTER) {
            // Another process may be sweeping too.
            let _ = fs::remove_file(draft);
        }
    }
}

/// Gives the draft its name, in one step.
pub fn publish(draft: NamedTempFile, path: &Path) -> Result<()> {
    path.parent().map(create_private_folder).transpose()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error).at(path)
}

/// Replaces a damaged file. Windows refuses to rename over a file that another process has open, so this writes
/// into it where it can. An interruption only leaves it damaged, as it was.
pub fn repair(mut draft: NamedTempFile, path: &Path) -> Result<()> {
    let is_plain_file = path.symlink_metadata().is_ok_and(|metadata| metadata.is_file());
    let mut overwrite = || -> io::Result<()> {
        let mut damaged = File::options().write(true).open(path)?;
        draft.rewind()?;
        let size = io::copy(&mut draft, &mut damaged)?;
        damaged.set_len(size)
    };
    if is_plain_file && overwrite().is_ok() { Ok(()) } else { publish(draft, path) }
}
