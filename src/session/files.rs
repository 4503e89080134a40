//! Lists the session files below a folder.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::packed::is_packed;
use crate::{AtPath, Result};

/// A file or folder that could not be read, and why.
#[derive(Clone, Debug, PartialEq)]
pub struct SkippedFile {
    pub path: PathBuf,
    pub reason: String,
}

/// Follows links, and lists nothing twice.
#[derive(Default)]
pub(super) struct FileLister {
    real_paths: FxHashSet<PathBuf>,
    pub skipped: Vec<SkippedFile>,
}

impl FileLister {
    /// False if the file or folder with this real path has been met before.
    pub fn is_new(&mut self, real_path: PathBuf) -> bool {
        self.real_paths.insert(real_path)
    }

    /// The `.jsonl` and `.jsonl.zst` files, sorted, so that results do not depend on the file system's order.
    pub fn below(&mut self, root: &Path) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        let mut folders = vec![(root.to_owned(), fs::canonicalize(root).at(root)?)];
        while let Some((folder, real_folder)) = folders.pop() {
            if !self.is_new(real_folder.clone()) {
                continue;
            }
            let mut children: Vec<_> = match fs::read_dir(&folder).at(&folder) {
                Err(error) if folder != root => {
                    self.skipped.push(SkippedFile { path: folder, reason: error.to_string() });
                    continue;
                }
                children => children?.flatten().collect(),
            };
            children.sort_by_key(fs::DirEntry::file_name);
            for child in children {
                let path = child.path();
                let kind = child.file_type().ok();
                let target = kind.filter(fs::FileType::is_symlink).and_then(|_| fs::canonicalize(&path).ok());
                let is_folder = target.as_ref().map_or(kind.is_some_and(|it| it.is_dir()), |target| target.is_dir());
                let real = target.unwrap_or_else(|| real_folder.join(child.file_name()));
                if is_folder {
                    folders.push((path, real));
                } else if session_name(&path).is_some() && !has_plain_twin(&path) && self.is_new(real) {
                    files.push(path);
                }
            }
        }
        files.sort();
        Ok(files)
    }
}

/// The file's name without its endings. `None` if those are not a session's.
pub(super) fn session_name(path: &Path) -> Option<&OsStr> {
    let name = Path::new(if is_packed(path) { path.file_stem()? } else { path.file_name()? });
    name.file_stem().filter(|_| name.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl")))
}

/// While Codex packs or unpacks a file both exist, and the plain one counts.
fn has_plain_twin(path: &Path) -> bool {
    is_packed(path) && path.with_extension("").exists()
}
