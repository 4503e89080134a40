//! Which git repository a folder belongs to, read from git's own files.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// Each of the files that are read holds one path.
const POINTER_BYTES: u64 = 8 << 10;

/// Another checkout of the project's repository, in which a session ran.
#[derive(Clone, Debug, PartialEq)]
pub struct Worktree {
    pub root: String,
    /// The root of the checkout from which the project is looked at.
    pub own_root: String,
}

/// One working tree of a repository. The paths are real ones.
#[derive(Debug)]
pub(super) struct Checkout {
    pub root: PathBuf,
    /// The git folder that all of the repository's worktrees share.
    pub repository: PathBuf,
}

impl Checkout {
    /// The checkout that holds `folder`, or held it before it was deleted.
    pub fn around(folder: &Path) -> Option<Self> {
        let folder = real_path(folder);
        let root = folder.ancestors().find(|folder| folder.join(".git").exists())?;
        // A repository of dotfiles does not make one project of all that is in the home folder.
        if root.parent().is_none() || std::env::home_dir().is_some_and(|home| real_path(&home) == root) {
            return None;
        }
        let git_folder = pointer(&root.join(".git")).unwrap_or_else(|| real_path(&root.join(".git")));
        let repository = pointer(&git_folder.join("commondir")).unwrap_or(git_folder);
        Some(Self { root: root.to_owned(), repository })
    }

    /// The roots of the repository's checkouts, this one first. git remembers a deleted one until it is pruned.
    pub fn roots(&self) -> Vec<PathBuf> {
        let linked = fs::read_dir(self.repository.join("worktrees")).into_iter().flatten().flatten();
        let linked = linked.filter_map(|worktree| pointer(&worktree.path().join("gitdir")));
        let dot_gits = linked.chain([self.repository.clone()]).filter(|path| path.ends_with(".git"));
        let others = dot_gits.filter_map(|path| Some(path.parent()?.to_owned())).filter(|root| *root != self.root);
        std::iter::once(self.root.clone()).chain(others).collect()
    }
}

/// The path in one of git's files, which may be relative to that file.
fn pointer(file: &Path) -> Option<PathBuf> {
    let mut text = String::new();
    file.is_file().then(|| File::open(file))?.ok()?.take(POINTER_BYTES).read_to_string(&mut text).ok()?;
    let path = text.strip_prefix("gitdir:").unwrap_or(&text).trim();
    Some(real_path(&file.parent()?.join(path)))
}

/// With links followed, as far as the path exists.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|start| {
        let mut real = fs::canonicalize(start).ok()?;
        real.extend(path.strip_prefix(start).ok()?);
        Some(real)
    });
    resolved.unwrap_or_else(|| path.to_owned())
}

/// As agents record it, without the prefix that Windows gives a real path.
pub(super) fn as_recorded(path: &Path) -> String {
    path.to_string_lossy().replace(r"\\?\UNC\", r"\\").replace(r"\\?\", "")
}
