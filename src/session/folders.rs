//! What the formats need in order to say where their agents keep sessions.

use std::fs;
use std::path::{Path, PathBuf};

use super::project::project_roots;

/// Whose sessions are wanted, and the user's surroundings.
pub struct Lookup<'a> {
    /// An absolute path.
    pub cwd: &'a str,
    /// Every project's sessions, and not only those of `cwd`.
    pub all_projects: bool,
    pub user_home: &'a Path,
    /// pi's agent folder, which a running pi knows better than the environment does.
    pub pi_home: &'a Path,
    /// Reads the caller's environment, which in a worker thread is not the process's.
    pub environment: &'a dyn Fn(&str) -> Option<String>,
}

impl Lookup<'_> {
    /// An empty variable counts as unset.
    pub(super) fn variable(&self, name: &str) -> Option<String> {
        (self.environment)(name).filter(|value| !value.is_empty())
    }

    /// A path that the user wrote, which may start with `~`.
    pub(super) fn expanded(&self, path: &str) -> PathBuf {
        Path::new(path).strip_prefix("~").map_or_else(|_| path.into(), |rest| self.user_home.join(rest))
    }

    /// An agent's own folder: the one that `variable` names, or else `usual` in the user's home.
    pub(super) fn home(&self, variable: &str, usual: &str) -> PathBuf {
        let home = self.variable(variable).map_or_else(|| self.user_home.join(usual), |path| self.expanded(&path));
        std::path::absolute(&home).unwrap_or(home)
    }

    /// The folders in `parent` that may be named after `cwd`, or after a place in one of its repository's worktrees.
    pub(super) fn project_folders(&self, parent: &Path, name_of: fn(&str) -> String) -> Vec<PathBuf> {
        let own = name_of(self.cwd);
        let start_of = |root: &String| name_of(root).trim_end_matches('-').to_lowercase();
        let starts: Vec<String> = project_roots(self.cwd).iter().map(start_of).collect();
        let children = fs::read_dir(parent).into_iter().flatten().flatten();
        let mut others: Vec<String> = children
            .filter_map(|child| child.file_name().into_string().ok())
            .filter(|name| *name != own && starts.iter().any(|start| name.to_lowercase().starts_with(start)))
            .collect();
        others.sort();
        std::iter::once(own).chain(others).map(|name| parent.join(name)).collect()
    }
}
