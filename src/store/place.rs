//! Tells a deleted session from one whose folder is away, as on a drive that is not mounted.
//!
//! A bare mount point looks just like a folder whose last session was deleted. So while a session's file is there,
//! we note which folder holds it, and on which mount.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::files;
use super::folder::Folder;
use crate::{AtPath, Result};

/// The folder in which a session's file was last seen.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Place {
    /// With `created`, it tells the folder from another that has taken its path. Not every system gives both.
    inode: Option<u64>,
    created: Option<SystemTime>,
    /// Where the folder's file system is mounted, unless that is the root.
    mount: Option<PathBuf>,
}

impl Place {
    fn of(folder: &Path) -> Option<Self> {
        let folder = folder.canonicalize().ok()?;
        let metadata = fs::metadata(&folder).ok()?;
        let mount = folder.ancestors().find(|above| is_mounted(above)).map(Path::to_owned);
        Some(Self { inode: device_and_inode(&folder).map(|(_, inode)| inode), created: metadata.created().ok(), mount })
    }
}

impl Folder {
    /// Notes where the session is, if its file is there. The note only adds caution, so failure is ignored.
    pub fn note_place(&self, session: &str) {
        let file = Path::new(session);
        let place = file.parent().filter(|_| file.exists()).and_then(Place::of);
        if let Some(place) = place.filter(|place| self.noted_place(session).as_ref() != Some(place)) {
            let _ = self.write_place(session, &place);
        }
    }

    /// Whether a session whose file is not found has been deleted. In doubt it has not.
    pub fn is_deleted(&self, session: &str) -> bool {
        let file = Path::new(session);
        let noted = self.noted_place(session);
        // pi may have written into the bare mount point since, so that it is no longer empty.
        if noted.as_ref().and_then(|place| place.mount.as_deref()).is_some_and(|mount| !is_mounted(mount)) {
            return false;
        }
        let nearest = file.ancestors().find(|above| above.symlink_metadata().is_ok());
        // A link that leads nowhere is no folder.
        let Some(nearest) = nearest.filter(|nearest| nearest.is_dir()) else { return false };
        let is_empty = files::entries(nearest).next().is_none();
        if Some(nearest) == file.parent() {
            return !is_empty || noted.is_none() || noted == Place::of(nearest);
        }
        // pi's own folders are searched whole before anything goes, so a rename within them is found.
        !is_empty && self.session_folders.iter().any(|usual| nearest.starts_with(usual))
    }

    fn noted_place(&self, session: &str) -> Option<Place> {
        serde_json::from_slice(&fs::read(self.place_path(session)).ok()?).ok()
    }

    fn write_place(&self, session: &str, place: &Place) -> Result<()> {
        let path = self.place_path(session);
        let mut draft = files::draft_in(&self.drafts_folder())?;
        serde_json::to_vec(place).map_err(Into::into).and_then(|json| draft.write_all(&json)).at(&path)?;
        files::publish(draft, &path)
    }
}

/// Whether the folder is on another device than its parent. Devices get new numbers, so none is noted.
fn is_mounted(folder: &Path) -> bool {
    let device = |folder: &Path| device_and_inode(folder).map(|(device, _)| device);
    device(folder).zip(folder.parent().and_then(device)).is_some_and(|(own, above)| own != above)
}

#[cfg(unix)]
fn device_and_inode(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

/// On Windows, a drive that is away leaves no folder behind, or a link that leads nowhere.
#[cfg(not(unix))]
fn device_and_inode(_: &Path) -> Option<(u64, u64)> {
    None
}
