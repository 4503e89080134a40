//! Originals by handle, shared by every pi process of one user. `docs/formats.md` has the layout.
//!
//! An original stays while a session points to it (`owners`, `adopt`). It goes when those sessions are deleted
//! (`place`, `clean`), when the store is full (`cap`), or with a process that saves no session (`run`).

mod adopt;
mod cap;
mod clean;
mod files;
mod folder;
mod handle;
mod hold;
mod ledger;
mod owners;
mod place;
mod run;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub use self::clean::{Cleaned, Cleaning};
use self::folder::Folder;
pub use self::handle::Handle;
pub use self::hold::Hold;
use self::ledger::Ledger;
pub use self::ledger::Usage;
use self::owners::Owners;
pub use self::run::Run;
use crate::{AtPath, Cancel, Error, Result};

/// Where originals are kept, and on whose behalf.
#[derive(Clone, Debug)]
pub struct Store {
    folder: Folder,
    max_bytes: u64,
    session: Option<String>,
    fallback: Option<Folder>,
}

impl Store {
    /// Touches nothing on disk until it is used.
    pub fn new(folder: impl AsRef<Path>, max_bytes: u64) -> Self {
        Self { folder: Folder::new(folder.as_ref()), max_bytes, session: None, fallback: None }
    }

    /// Records this session file as the owner of what is stored. With none, only the size cap removes it.
    pub fn for_session(self, session: Option<String>) -> Self {
        Self { session, ..self }
    }

    /// Names the folders in which pi keeps sessions, which are searched before an orphan is removed.
    pub fn with_session_folders(self, session_folders: Vec<PathBuf>) -> Self {
        Self { folder: Folder { session_folders, ..self.folder }, ..self }
    }

    /// Reads what this store lacks from the one in `folder`, and stores nothing there.
    pub fn falling_back_to(self, folder: Option<impl AsRef<Path>>) -> Self {
        Self { fallback: folder.map(|folder| Folder::new(folder.as_ref())), ..self }
    }

    /// Marks our session as open until the hold is dropped, so that its originals go last.
    pub fn hold_session(&self) -> Result<Option<Hold>> {
        self.session.as_deref().map(|session| Hold::take(self.folder.hold_path(session))).transpose()
    }

    /// Makes our session an owner of all that its file points to, so that a fork or a moved file keeps them.
    pub fn adopt_own_originals(&self, cancel: &Cancel) -> Result<()> {
        self.session.iter().try_for_each(|session| self.folder.adopt_originals_of(session, cancel))
    }

    /// Removes the originals of deleted sessions.
    pub fn clean(&self, cleaning: Cleaning, cancel: &Cancel) -> Result<Cleaned> {
        self.folder.clean(cleaning, cancel)
    }

    /// Where the original is, or would be put. The file holds its bytes and nothing else, so any tool can read it.
    pub fn path(&self, handle: Handle) -> PathBuf {
        let own = self.folder.original_path(handle);
        let other = self.fallback.as_ref().map(|fallback| fallback.original_path(handle));
        other.filter(|other| !own.exists() && other.exists()).unwrap_or(own)
    }

    /// Stores the bytes, once however often they come.
    pub fn put(&self, bytes: &[u8]) -> Result<Handle> {
        self.put_stream(bytes)
    }

    /// Stores everything that `source` yields, in constant memory.
    pub fn put_stream(&self, source: impl Read) -> Result<Handle> {
        let drafts = self.folder.drafts_folder();
        let mut draft = files::draft_in(&drafts)?;
        let cap = self.max_bytes;
        let copied = copy_hashed(source.take(cap.saturating_add(1)), &mut draft, &Cancel::default()).at(&drafts)?;
        if copied.bytes > cap {
            return Err(Error::invalid(format!("The text is larger than the store's cap of {cap} bytes.")));
        }
        let handle = Handle::from_digest(copied.digest);
        let path = self.folder.original_path(handle);

        let mut ledger = if path.exists() {
            Ledger::lock(&self.folder.root)?
        } else {
            self.folder.lock_with_room(copied.bytes, cap)?
        };
        let stored = File::open(&path).and_then(|file| copy_hashed(file, io::sink(), &Cancel::default())).ok();
        let is_intact = stored.as_ref().is_some_and(|stored| stored.digest == copied.digest);
        if !is_intact && stored.is_some_and(|stored| Handle::from_digest(stored.digest) == handle) {
            return Err(Error::invalid(format!("Another stored text already has the handle {handle}.")));
        }

        // The record comes first: an original without one would outlive its session.
        let is_new = !path.exists();
        let mut owners = if is_new { Owners::default() } else { self.folder.owners_of(handle) };
        if owners.add(self.session.as_deref()) {
            self.folder.set_owners(&ledger, handle, &owners)?;
            self.session.iter().for_each(|session| self.folder.note_place(session));
        }
        if is_intact {
            files::touch(&path);
            return Ok(handle);
        }
        let total = ledger.total()?;
        ledger.set_total(total.saturating_add(copied.bytes))?;
        if is_new { files::publish(draft, &path) } else { files::repair(draft, &path) }.map(|()| handle)
    }

    /// The original's bytes, checked against the handle. Counts as a use.
    pub fn get(&self, handle: Handle) -> Result<Vec<u8>> {
        self.read(handle, &Cancel::default())
    }

    /// [`Self::get`] as text, with U+FFFD for invalid UTF-8, as pi shows it.
    pub fn get_text(&self, handle: Handle) -> Result<String> {
        self.read_text(handle, &Cancel::default())
    }

    /// [`Self::get_text`] that can be stopped, for an original of any size.
    pub fn read_text(&self, handle: Handle, cancel: &Cancel) -> Result<String> {
        self.read(handle, cancel).map(crate::text::lossy)
    }

    /// Counts what the store holds.
    pub fn usage(&self) -> Result<Usage> {
        let originals = ledger::list(&self.folder.root)?;
        Ok(Usage { originals: originals.len() as u64, bytes: ledger::bytes_of(&originals) })
    }

    fn read(&self, handle: Handle, cancel: &Cancel) -> Result<Vec<u8>> {
        let path = self.path(handle);
        let file = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(self.why_missing(handle)),
            opened => opened.at(&path)?,
        };
        let mut bytes = Vec::with_capacity(file.metadata().at(&path)?.len() as usize);
        let copied = copy_hashed(file, &mut bytes, cancel);
        cancel.check()?;
        if Handle::from_digest(copied.at(&path)?.digest) != handle {
            return Err(Error::invalid(format!("{handle} is damaged on disk: {}", path.display())));
        }
        files::touch(&path);
        Ok(bytes)
    }

    fn why_missing(&self, handle: Handle) -> Error {
        let shared = self.fallback.as_ref().unwrap_or(&self.folder);
        Error::not_found(if self.folder.was_evicted(handle) || shared.was_evicted(handle) {
            format!("{handle} was evicted when the store reached its size cap (store.maxMegabytes).")
        } else {
            let place = shared.root.display();
            format!("{handle} is not in the store at {place}. An original goes once its sessions are deleted.")
        })
    }
}

/// What [`copy_hashed`] copied.
struct Copied {
    digest: [u8; 32],
    bytes: u64,
}

fn copy_hashed(mut source: impl Read, mut target: impl Write, cancel: &Cancel) -> io::Result<Copied> {
    let mut hasher = Sha256::new();
    let mut bytes = 0;
    let mut buffer = vec![0; 64 << 10];
    loop {
        cancel.check().map_err(io::Error::other)?;
        match source.read(&mut buffer) {
            Ok(0) => return Ok(Copied { digest: hasher.finalize().into(), bytes }),
            Ok(read) => {
                hasher.update(&buffer[..read]);
                target.write_all(&buffer[..read])?;
                bytes += read as u64;
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

#[cfg(test)]
mod tests;
