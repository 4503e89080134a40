//! The files that the agent has seen or changed.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::contents::Contents;
use super::event::Output;
use crate::action::{Call, Tool};
use crate::session::Ending;
use crate::shell::{Access, Span, identity};

/// Past a compaction, only this many files keep their text. No checkpoint has room for more.
const REMEMBERED_TEXTS: usize = 40;

/// A file that a call has named or shown.
#[derive(Debug, Default)]
pub struct File {
    /// Absolute.
    pub path: String,
    /// The position of the latest result that changed it.
    pub changed_at: Option<usize>,
    /// The position of the latest result that read or changed it. A search does not count.
    pub used_at: Option<usize>,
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

impl Files {
    /// `path` is absolute.
    pub fn get(&self, path: &str) -> Option<&File> {
        self.all.get(*self.indices.get(&*identity(path))?)
    }

    /// Those that were read or changed, the latest first. A command's unexpanded pattern names no file.
    pub fn used(&self) -> Vec<&File> {
        let mut used: Vec<&File> =
            self.all.iter().filter(|it| it.used_at.is_some() && !it.path.contains('*')).collect();
        used.sort_by_key(|file| Reverse(file.used_at));
        used
    }

    pub(super) fn index_of(&mut self, path: &str) -> usize {
        *self.indices.entry(identity(path).into_owned()).or_insert_with(|| {
            self.all.push(File { path: path.to_owned(), ..File::default() });
            self.all.len() - 1
        })
    }

    /// Follows what a call did to the file `index`.
    pub(super) fn note(&mut self, index: usize, access: &Access, call: &Call, output: &Output, position: usize) {
        let file = &mut self.all[index];
        if access.is_read() || access.is_change() {
            file.used_at = Some(position);
        }
        if access.is_change() {
            file.changed_at = Some(position);
        }
        file.was_read_compacted |= call.tool == Tool::Read && output.cut.is_some();
        let shown = if call.tool == Tool::Read { Ending::of_read(&output.text).body } else { &output.text };
        let contents = &mut file.contents;
        match (access, &call.content) {
            (Access::Search, _) => {}
            _ if access.is_read() && (output.images > 0 || matches!(shown, "" | "(no output)")) => {}
            (&Access::Read(Span::WHOLE), _) => contents.read_whole(shown, position),
            (Access::Read(_), _) => contents.read(shown, position, true),
            (Access::Dump | Access::Peek, _) => contents.read(shown, position, false),
            (Access::Write, Some(text)) => contents.write(text, position),
            (Access::Edit, _) if !call.replacements.is_empty() => {
                call.replacements.iter().for_each(|(old, new)| contents.replace(old, new, position));
            }
            (Access::Write | Access::Edit | Access::MaybeEdit, _) => contents.outdate(),
        }
    }

    /// Another extension has replaced a result that showed these files, perhaps to hide something in it.
    pub(super) fn forget_text_of(&mut self, indices: &[usize]) {
        indices.iter().for_each(|&index| self.all[index].contents = Contents::default());
    }

    /// Follows a compaction.
    pub(super) fn forget_unused_texts(&mut self) {
        let mut by_use: Vec<&mut File> = self.all.iter_mut().collect();
        by_use.sort_by_key(|file| Reverse(file.used_at));
        by_use.into_iter().skip(REMEMBERED_TEXTS).for_each(|file| file.contents = Contents::default());
    }
}
