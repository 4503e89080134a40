//! Reads a cloned repository: its tree, and the files that bear on a question. Never follows a link.

use std::collections::VecDeque;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::extract::{MAX_PAGE_BYTES, is_markdown_name};
use crate::text::cut::one_line;
use crate::text::query::Query;
use crate::text::rank::{Corpus, Matcher};
use crate::{AtPath, Cancel, Error, Result};

/// Enough of the tree to show the layout, in about 200 tokens.
const TREE_ENTRIES: usize = 60;
/// Bounds the walk through a huge repository.
const MAX_ENTRIES: usize = 50_000;
/// A larger file is data or generated, and matches every question.
const MAX_RANKED_FILE_BYTES: u64 = 500_000;
/// How many files, beside the README, compete for the brief.
const BEST_FILES: usize = 4;
const TYPICAL_FILE_BYTES: usize = 8_000;

/// A text file of a clone.
#[derive(Debug)]
pub struct File {
    /// From the clone's root, with forward slashes.
    pub path: String,
    pub text: String,
    pub is_plain: bool,
}

/// What a GitHub URL shows.
#[derive(Debug)]
pub struct Reading {
    pub tree: String,
    pub files: Vec<File>,
}

struct Entry {
    /// From the folder that is listed.
    path: String,
    is_folder: bool,
    bytes: u64,
}

/// For a file: that file, and the tree of its folder. For a folder: its README and best files.
pub fn read(root: &Path, path: &str, question: Option<&str>, cancel: &Cancel) -> Result<Reading> {
    let target = inside(root, path)?;
    if target.is_file() {
        let tree = tree(&list(target.parent().unwrap_or(root), cancel)?);
        return Ok(Reading { tree, files: vec![read_file(&target, path.to_owned())?] });
    }
    let entries = list(&target, cancel)?;
    let is_readme = |entry: &&Entry| {
        !entry.path.contains('/') && !entry.is_folder && entry.path.to_lowercase().starts_with("readme")
    };
    let readme = entries.iter().filter(is_readme).min_by_key(|entry| entry.path.len());
    let mut chosen: Vec<&str> = readme.map(|entry| entry.path.as_str()).into_iter().collect();
    if let Some(question) = question {
        let best = best_files(&target, &entries, question, cancel)?;
        chosen
            .extend(best.into_iter().filter(|path| readme.is_none_or(|readme| readme.path != *path)).take(BEST_FILES));
    }
    let from_root = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}/{name}") };
    let files = chosen.into_iter().filter_map(|name| read_file(&target.join(name), from_root(name)).ok());
    Ok(Reading { tree: tree(&entries), files: files.collect() })
}

fn inside(root: &Path, path: &str) -> Result<PathBuf> {
    let mut target = root.to_owned();
    let shown = one_line(path, 200);
    for component in Path::new(path).components() {
        match component {
            Component::Normal(name) if !name.eq_ignore_ascii_case(".git") => target.push(name),
            _ => return Err(Error::invalid(format!("The path {shown} leads outside the repository's files."))),
        }
        match fs::symlink_metadata(&target) {
            Ok(found) if found.is_symlink() => {
                return Err(Error::invalid(format!("{shown} is a symbolic link, which is not followed.")));
            }
            Ok(_) => {}
            Err(_) => return Err(Error::invalid(format!("The repository has no {shown}."))),
        }
    }
    Ok(target)
}

fn read_file(file: &Path, path: String) -> Result<File> {
    if fs::metadata(file).at(file)?.len() > MAX_PAGE_BYTES as u64 {
        return Err(Error::invalid(format!("{} is over the limit of 10 MB.", file.display())));
    }
    let bytes = fs::read(file).at(file)?;
    if bytes.iter().take(8_000).any(|&byte| byte == 0) {
        return Err(Error::invalid(format!("{} is a binary file.", file.display())));
    }
    Ok(File { is_plain: !is_markdown_name(&path), text: crate::text::lossy(bytes), path })
}

/// Files and folders, shallowest first.
fn list(folder: &Path, cancel: &Cancel) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    let mut pending = VecDeque::from([String::new()]);
    while let Some(prefix) = pending.pop_front().filter(|_| entries.len() < MAX_ENTRIES) {
        cancel.check()?;
        let place = folder.join(&prefix);
        let mut children: Vec<_> = fs::read_dir(&place).at(&place)?.flatten().collect();
        children.sort_by_cached_key(fs::DirEntry::file_name);
        for child in children {
            let (Ok(name), Ok(found)) = (child.file_name().into_string(), child.metadata()) else { continue };
            if name == ".git" || !(found.is_dir() || found.is_file()) {
                continue;
            }
            let path = format!("{prefix}{name}{}", if found.is_dir() { "/" } else { "" });
            pending.extend(found.is_dir().then(|| path.clone()));
            entries.push(Entry { path, is_folder: found.is_dir(), bytes: found.len() });
        }
    }
    Ok(entries)
}

/// One line for each folder, as far as the limit allows.
fn tree(entries: &[Entry]) -> String {
    let split = |entry: &Entry| entry.path.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1);
    let shown: Vec<&Entry> =
        entries.iter().filter(|entry| !entry.path.starts_with('.') || split(entry) == 0).take(TREE_ENTRIES).collect();
    let folders = shown.chunk_by(|left, right| left.path[..split(left)] == right.path[..split(right)]);
    let mut lines: Vec<String> = folders
        .map(|siblings| {
            let names: Vec<String> = siblings.iter().map(|entry| one_line(&entry.path[split(entry)..], 80)).collect();
            format!("./{}: {}", one_line(&siblings[0].path[..split(siblings[0])], 200), names.join(" "))
        })
        .collect();
    if entries.len() > shown.len() {
        lines.push(format!(
            "({}{} more)",
            if entries.len() >= MAX_ENTRIES { "over " } else { "" },
            entries.len() - shown.len()
        ));
    }
    lines.join("\n")
}

fn best_files<'a>(folder: &Path, entries: &'a [Entry], question: &str, cancel: &Cancel) -> Result<Vec<&'a str>> {
    let query = Query::question(question)?;
    let mut matcher = Matcher::new(&query);
    let mut corpus = Corpus::new(&query);
    let mut found = Vec::new();
    for entry in entries.iter().filter(|entry| !entry.is_folder && entry.bytes <= MAX_RANKED_FILE_BYTES) {
        cancel.check()?;
        let Ok(file) = read_file(&folder.join(&entry.path), entry.path.clone()) else { continue };
        corpus.add_texts(1);
        if let Some(evidence) = matcher.evidence(&format!("{}\n{}", file.path, file.text)) {
            corpus.add_match(&evidence);
            found.push((entry.path.as_str(), evidence));
        }
    }
    let scorer = corpus.scorer(&query, TYPICAL_FILE_BYTES);
    let mut scored: Vec<(f32, &str)> =
        found.iter().map(|(path, evidence)| (scorer.score(evidence, prior(path)), *path)).collect();
    scored.sort_by(|left, right| right.0.total_cmp(&left.0));
    Ok(scored.into_iter().map(|(_, path)| path).collect())
}

/// Tests, change logs and generated files mention everything and explain little.
fn prior(path: &str) -> f32 {
    const SIDE_WORDS: [&str; 10] =
        ["test", "tests", "spec", "fixtures", "vendor", "dist", "lock", "min", "changelog", "snap"];
    if path.to_lowercase().split(['/', '.', '-', '_']).any(|word| SIDE_WORDS.contains(&word)) { 0.7 } else { 1.0 }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn nothing_outside_the_clone_is_read() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("clone");
        fs::create_dir_all(root.join(".git")).unwrap();
        fs::write(folder.path().join("secret"), "secret words").unwrap();
        fs::write(root.join("main.c"), "// words").unwrap();
        std::os::unix::fs::symlink("../secret", root.join("README.md")).unwrap();
        std::os::unix::fs::symlink("..", root.join("up")).unwrap();

        let read = |path| read(&root, path, Some("secret words"), &Cancel::default());
        let whole = read("").unwrap();
        assert_eq!(
            (whole.tree.as_str(), whole.files.len(), whole.files[0].text.as_str()),
            ("./: main.c", 1, "// words")
        );
        for path in ["../secret", "README.md", "up/secret", "/secret", ".git"] {
            assert!(read(path).is_err(), "{path}");
        }
    }
}
