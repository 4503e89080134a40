//! The files that the agent has seen or changed.

use regex::regex;
use rustc_hash::FxHashMap;

use super::call::Call;
use super::contents::{Contents, When};
use super::event::Output;
use crate::shell::{Access, Fate, Run, identity, resolve};
use crate::text::cut::head;

/// Past a compaction, only this many files keep their text. No checkpoint has room for more.
const REMEMBERED_TEXTS: usize = 40;
/// A shell says at once that a file is not there.
const COMPLAINT_CHARS: usize = 500;

/// A file that a call has named or shown.
#[derive(Debug, Default)]
pub struct File {
    /// Absolute.
    pub path: String,
    /// The position of the latest result that changed it.
    pub changed_at: Option<usize>,
    /// The turn at which it was last read or changed. A match in a search of a folder does not count.
    pub last_use: Option<usize>,
    pub contents: Contents,
    /// Whether read compaction has cut a read of it.
    pub was_read_compacted: bool,
    /// The positions of the results that show only this file, and that checkpoints quote.
    pub(super) kept_views: Vec<usize>,
}

/// The files of a branch, in the order in which they came up.
#[derive(Debug, Default)]
pub struct Files {
    pub all: Vec<File>,
    /// By the identity of each path.
    indices: FxHashMap<String, usize>,
}

impl File {
    /// Whether it is named as a plan or to-do list is, or lies in a folder of plans.
    pub fn is_plan(&self) -> bool {
        regex!(r"(?i-u)[/_.-](?:plans?|todos?|roadmap|tasks|checklist)(?:[/_.-][ -.0-~]*)?\.(?:md|txt)$")
            .is_match(&self.path)
    }
}

impl Files {
    /// `path` is absolute.
    pub fn get(&self, path: &str) -> Option<&File> {
        self.all.get(*self.indices.get(&*identity(path))?)
    }

    pub(super) fn index_of(&mut self, path: String) -> usize {
        *self.indices.entry(identity(&path).into_owned()).or_insert_with(|| {
            self.all.push(File { path, ..File::default() });
            self.all.len() - 1
        })
    }

    /// Follows what a call did to the file `index`.
    pub(super) fn note(&mut self, index: usize, access: &Access, call: &Call, output: &Output, when: When) {
        let file = &mut self.all[index];
        let is_missing = *access == Access::Dump
            && (output.has_failed || head(&output.text, COMPLAINT_CHARS).contains("No such file"));
        let is_used = match access {
            Access::Peek => !output.has_failed && is_named(&file.path, call),
            Access::MaybeEdit => false,
            _ => !is_missing,
        };
        if is_used {
            file.last_use = Some(when.turn);
        }
        file.was_read_compacted |= call.tool == "read" && output.cut.is_some();
        let is_change = matches!(access, Access::Edit | Access::Write);
        if is_change && (!output.has_failed || call.command.is_some()) {
            file.changed_at = Some(when.position);
        }
        let contents = &mut file.contents;
        let replacements = &call.replacements;
        match (access, &call.content) {
            (Access::Read(span), _) => {
                let text = &*call.text_read(&output.text);
                if output.images == 0 && !matches!(text, "" | "(no output)") {
                    contents.read(span.0, text, span.1 == usize::MAX, when);
                }
            }
            (Access::Write, Some(text)) => contents.write(text, when),
            (Access::Write, None) | (Access::MaybeEdit, _) => contents.outdate(),
            (Access::Edit, _) if replacements.is_empty() => contents.outdate(),
            (Access::Edit, _) if output.has_failed => replacements.iter().for_each(|(old, _)| contents.miss(old)),
            (Access::Edit, _) => replacements.iter().for_each(|(old, new)| contents.replace(old, new, when)),
            (Access::Dump | Access::Peek, _) if is_used => contents.glimpse(&output.text, when),
            (Access::Dump | Access::Peek, _) => {}
        }
    }

    /// Follows what a command's programs may have done besides what it shows or redirects.
    pub(super) fn note_runs(&mut self, runs: &[Run], command: &str) {
        for run in runs.iter().filter(|run| run.rewrites_files()) {
            for file in self.all.iter_mut().filter(|file| file.contents.is_trusted()) {
                if run.may_have_changed(&file.path, command) {
                    file.contents.doubt();
                }
            }
        }
    }

    /// Forgets the files that a command has removed.
    pub(super) fn note_removals(&mut self, runs: &[Run]) {
        for run in runs.iter().filter(|run| run.program == "rm" && matches!(run.fate, Fate::Succeeded | Fate::Ran)) {
            for &index in
                run.arguments.iter().filter_map(|word| self.indices.get(&*identity(&resolve(&run.folder, word))))
            {
                self.all[index].last_use = None;
                self.all[index].contents = Contents::default();
            }
        }
    }

    /// Another extension has replaced a result that showed these files, perhaps to hide something in it.
    pub(super) fn forget_text_of(&mut self, indices: &[usize]) {
        indices.iter().for_each(|&index| self.all[index].contents = Contents::default());
    }

    /// Follows a compaction.
    pub(super) fn forget_unused_texts(&mut self) {
        let mut by_use: Vec<&mut File> = self.all.iter_mut().collect();
        by_use.sort_by_key(|file| std::cmp::Reverse(file.last_use));
        for file in by_use.into_iter().skip(REMEMBERED_TEXTS).filter(|file| !file.is_plan()) {
            file.contents = Contents::default();
        }
    }
}

/// Whether `call` asked for the file at `path` by its name, and did not merely match in it.
fn is_named(path: &str, call: &Call) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    // Without an extension it may be a folder, and with a wildcard it is no one file.
    name.contains('.')
        && !path.contains(['*', '?'])
        && call.command.iter().chain(&call.path).any(|text| text.contains(name))
}
