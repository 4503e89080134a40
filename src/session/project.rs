//! Which sessions are a project's. A project is a git repository with all its worktrees, or else one folder.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::repository::{Checkout, Worktree, as_recorded, real_path};
use super::source::Session;

/// The folders in and below which the sessions of `cwd`'s repository ran. None if it is in no repository.
pub(super) fn project_roots(cwd: &str) -> Vec<String> {
    let roots = Checkout::around(Path::new(cwd)).map(|checkout| checkout.roots());
    roots.iter().flatten().map(|root| as_recorded(root)).collect()
}

pub(super) struct Project {
    cwd: PathBuf,
    /// What is left of `cwd` in the name of a folder of sessions.
    folder_name: String,
    checkout: Option<Checkout>,
    roots: Vec<PathBuf>,
    /// By recorded working directory, since many sessions share one.
    known: FxHashMap<String, Membership>,
}

#[derive(Clone)]
enum Membership {
    Outside,
    Here,
    In(Worktree),
}

impl Project {
    pub fn new(cwd: &str) -> Self {
        let checkout = Checkout::around(Path::new(cwd));
        Self {
            cwd: real_path(Path::new(cwd)),
            folder_name: letters(cwd),
            roots: checkout.as_ref().map(Checkout::roots).unwrap_or_default(),
            checkout,
            known: FxHashMap::default(),
        }
    }

    /// The session with its worktree, if it is the project's.
    pub fn claim(&mut self, session: Session) -> Option<Session> {
        let recorded = session.cwd.as_deref().unwrap_or_default();
        let membership = self.known.get(recorded).cloned().unwrap_or_else(|| self.membership(Path::new(recorded)));
        self.known.insert(recorded.to_owned(), membership.clone());
        match membership {
            Membership::Here => Some(session),
            Membership::In(worktree) => Some(Session { worktree: Some(worktree), ..session }),
            Membership::Outside => self.was_renamed_from(recorded, &session.path).then_some(session),
        }
    }

    fn membership(&self, recorded: &Path) -> Membership {
        let folder = real_path(recorded);
        if folder == self.cwd {
            return Membership::Here;
        }
        let Some(own) = self.checkout.as_ref().filter(|_| folder.is_absolute()) else { return Membership::Outside };
        let root = if folder.exists() {
            // A clone or a submodule inside the project is another repository.
            Checkout::around(&folder).filter(|it| it.repository == own.repository).map(|it| it.root)
        } else {
            // A deleted folder inside a checkout was most often a worktree that an agent made there.
            self.roots.iter().any(|root| folder.starts_with(root)).then_some(folder)
        };
        match root {
            None => Membership::Outside,
            Some(root) if root == own.root => Membership::Here,
            Some(root) => Membership::In(Worktree { root: as_recorded(&root), own_root: as_recorded(&own.root) }),
        }
    }

    /// A session in the folder that is named after the project is the project's, even if it was
    /// recorded before a rename. But `/a/b-c` and `/a-b/c` share one folder.
    fn was_renamed_from(&self, recorded: &str, file: &Path) -> bool {
        let mut folders = file.ancestors().skip(1).filter_map(Path::file_name);
        letters(recorded) != self.folder_name
            && folders.any(|name| letters(&name.to_string_lossy()) == self.folder_name)
    }
}

/// What every agent keeps of a path when it names a folder after it.
fn letters(path: &str) -> String {
    path.chars().filter(char::is_ascii_alphanumeric).collect()
}
