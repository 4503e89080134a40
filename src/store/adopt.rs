//! Finds the sessions that point to an original without being its recorded owner: forks, copies and moved files.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::folder::Folder;
use super::ledger::Ledger;
use super::owners::Surveyed;
use super::{Handle, files};
use crate::{Cancel, Result};

/// pi's folder has a folder for each project, in which extensions nest their agents' sessions.
const USUAL_FOLDER_DEPTH: usize = 6;
/// A session may be kept in the home folder, so beside one we look only in its folder and those directly below.
const OTHER_FOLDER_DEPTH: usize = 2;
const PIECE_BYTES: u64 = 1 << 20;
/// A file whose start does not have this is some other JSON Lines file, and may be a huge data set.
const SIGN_OF_A_SESSION: &[u8] = b"\"type\"";

/// A session file that points to an original.
struct Mention {
    handle: Handle,
    session: PathBuf,
}

impl Folder {
    /// Makes the session an owner of all that its file points to.
    pub fn adopt_originals_of(&self, session: &str, cancel: &Cancel) -> Result<()> {
        let named = handles_in_file(Path::new(session), &|| cancel.check())?;
        let is_news =
            |handle: &Handle| self.original_path(*handle).exists() && self.owners_of(*handle).add(Some(session));
        let mentions = named.into_iter().filter(is_news).map(|handle| Mention { handle, session: session.into() });
        self.record(&mentions.collect::<Vec<_>>(), cancel)
    }

    /// Searches the usual folders, and those of the owners in `all`, for sessions that point to the `orphans`.
    /// Records them as owners, and returns the handles that they keep.
    pub fn adopt_orphans(
        &self,
        orphans: &[&Surveyed],
        all: &[Surveyed],
        go_on: &dyn Fn() -> Result<()>,
    ) -> Result<FxHashSet<Handle>> {
        if orphans.is_empty() {
            return Ok(FxHashSet::default());
        }
        let wanted: FxHashSet<Handle> = orphans.iter().map(|orphan| orphan.file.handle).collect();
        let mut by_session_name = FxHashMap::<&str, Vec<Handle>>::default();
        for orphan in orphans {
            for name in orphan.owners.sessions.iter().filter_map(|session| name_of(Path::new(session))) {
                by_session_name.entry(name).or_default().push(orphan.file.handle);
            }
        }

        let mut mentions = Vec::new();
        for file in self.files_where_sessions_are(all, go_on)? {
            let handles: Vec<Handle> = if file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl")) {
                handles_in_file(&file, go_on)?.intersection(&wanted).copied().collect()
            } else {
                // `a.jsonl.gz` or `a.jsonl.bak` is the session `a.jsonl`, put away.
                file.file_stem().and_then(|stem| by_session_name.get(stem.to_str()?)).cloned().unwrap_or_default()
            };
            mentions.extend(handles.into_iter().map(|handle| Mention { handle, session: file.clone() }));
        }
        self.record(&mentions, &Cancel::default())?;
        Ok(mentions.iter().map(|mention| mention.handle).collect())
    }

    fn files_where_sessions_are(&self, all: &[Surveyed], go_on: &dyn Fn() -> Result<()>) -> Result<BTreeSet<PathBuf>> {
        let sessions = all.iter().flat_map(|original| &original.owners.sessions);
        let beside: BTreeSet<&Path> = sessions.filter_map(|session| Path::new(session).parent()).collect();
        let mut folders: Vec<_> = beside.into_iter().map(|folder| (folder.to_owned(), OTHER_FOLDER_DEPTH)).collect();
        folders.extend(self.session_folders.iter().map(|folder| (folder.clone(), USUAL_FOLDER_DEPTH)));
        let mut found = BTreeSet::new();
        while let Some((folder, depth)) = folders.pop() {
            go_on()?;
            for path in files::entries(&folder).map(|entry| entry.path()) {
                if path.is_file() {
                    found.insert(path);
                } else if depth > 1 {
                    folders.push((path, depth - 1));
                }
            }
        }
        Ok(found)
    }

    fn record(&self, mentions: &[Mention], cancel: &Cancel) -> Result<()> {
        Ledger::for_each(&self.root, mentions, cancel, |ledger, Mention { handle, session }| {
            let mut owners = self.owners_of(*handle);
            // An owner of the same name that is no longer in its place is this one, moved.
            let has_moved = |known: &Path| name_of(known) == name_of(session) && !known.exists();
            owners.sessions.retain(|known| !has_moved(Path::new(known)));
            owners.add(Some(&session.to_string_lossy()));
            self.note_place(&session.to_string_lossy());
            self.set_owners(ledger, *handle, &owners)
        })
    }
}

fn name_of(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

/// The handles that a session file names. It is read as bytes, so that damage to its lines hides none.
fn handles_in_file(path: &Path, go_on: &dyn Fn() -> Result<()>) -> Result<FxHashSet<Handle>> {
    let mut handles = FxHashSet::default();
    let Ok(mut file) = File::open(path) else { return Ok(handles) };
    let mut piece = Vec::new();
    let mut is_session = false;
    while (&mut file).take(PIECE_BYTES).read_to_end(&mut piece).is_ok_and(|read| read > 0) {
        go_on()?;
        is_session = is_session || memchr::memmem::find(&piece, SIGN_OF_A_SESSION).is_some();
        if !is_session {
            break;
        }
        handles.extend(Handle::all_in_bytes(&piece));
        // The end is read again, since a handle may lie across the border.
        piece.drain(..piece.len().saturating_sub(Handle::LENGTH));
    }
    Ok(handles)
}
