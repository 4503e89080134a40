//! File operations that are private to the user and safe to interrupt.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::path::Path;
use std::time::{Duration, SystemTime};

use tempfile::NamedTempFile;

use crate::{AtPath, Result};

/// A draft that has not grown for this long belongs to a killed process.
const ABANDONED_AFTER: Duration = Duration::from_secs(3_600);

fn create_private_folder(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).at(folder)
}

pub fn private_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true);
    options
}

/// A new file of mode 0600 that is removed unless it is published.
pub fn draft_in(folder: &Path) -> Result<NamedTempFile> {
    create_private_folder(folder)?;
    for draft in fs::read_dir(folder).at(folder)?.flatten() {
        let idle = draft.metadata().and_then(|metadata| metadata.modified()).ok().and_then(|time| time.elapsed().ok());
        if idle.is_some_and(|idle| idle > ABANDONED_AFTER) {
            // Another process may be sweeping too.
            let _ = fs::remove_file(draft.path());
        }
    }
    NamedTempFile::new_in(folder).at(folder)
}

pub fn publish(draft: NamedTempFile, path: &Path) -> Result<()> {
    path.parent().map(create_private_folder).transpose()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error).at(path)
}

/// Records a use. A read-only store still serves reads, so failure is ignored.
pub fn touch(path: &Path) {
    let _ = File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
}
