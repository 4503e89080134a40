//! Which files reach the model exactly, whatever the settings.

use std::{env, fs};

use crate::shell::{below, is_instruction, resolve};

/// Whether the file instructs the agent, or lies in one of `folders`. `path` is as the model wrote it.
pub fn is_file_never_cut(path: &str, cwd: &str, folders: &[String]) -> bool {
    let cwd = &resolve("/", cwd);
    // The shell model guesses the home folder from `cwd`, and here it is known.
    let path = match path.strip_prefix("~/").zip(env::home_dir()) {
        Some((rest, home)) => resolve(&home.to_string_lossy(), rest),
        None => resolve(cwd, path),
    };
    // Skills and instructions are often linked into place, so either spelling counts.
    let target = without_links(&path);
    let holds_it = |folder: &String| {
        let folder = resolve(cwd, folder);
        below(&folder, &path).is_some() || below(&without_links(&folder), &target).is_some()
    };
    is_instruction(&path) || is_instruction(&target) || folders.iter().any(holds_it)
}

/// Windows gives the result a prefix that no other spelling has.
fn without_links(path: &str) -> String {
    fs::canonicalize(path)
        .map_or_else(|_| path.to_owned(), |target| resolve("/", target.to_string_lossy().trim_start_matches(r"\\?\")))
}
