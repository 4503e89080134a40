//! Tells other processes that something is in use, by a lock that ends with its process, however that ends.

use std::fs::{self, File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::files;
use crate::Result;

/// Where the file system has no locks, a hold counts for this long: longer than a pi stays open.
const TRUSTED_WITHOUT_LOCK: Duration = Duration::from_secs(14 * 86_400);

/// A shared lock on an empty file. The last holder to leave removes the file.
#[derive(Debug)]
pub struct Hold {
    path: PathBuf,
    file: File,
}

impl Hold {
    pub(super) fn take(path: PathBuf) -> Result<Self> {
        let mut file = files::open_locked(&path, File::try_lock_shared)?;
        // Another process may have removed the file as unused, between our opening and our locking it.
        if !path.exists() {
            file = files::open_locked(&path, File::try_lock_shared)?;
        }
        files::touch(&path);
        Ok(Self { path, file })
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let _ = self.file.unlock();
        remove_if_free(&self.path);
    }
}

/// Whether any process holds the file. When that cannot be told, it counts as held.
pub fn is_held(path: &Path) -> bool {
    match File::options().write(true).open(path) {
        Ok(file) => !lock_if_free(&file, path),
        Err(error) => error.kind() != ErrorKind::NotFound,
    }
}

/// Removes the file unless it is held.
pub fn remove_if_free(path: &Path) {
    if let Ok(file) = File::options().write(true).open(path)
        && lock_if_free(&file, path)
    {
        let _ = fs::remove_file(path);
    }
}

fn lock_if_free(file: &File, path: &Path) -> bool {
    match file.try_lock() {
        Ok(()) => true,
        Err(TryLockError::WouldBlock) => false,
        Err(TryLockError::Error(_)) => files::idle_time(path).is_some_and(|idle| idle > TRUSTED_WITHOUT_LOCK),
    }
}
