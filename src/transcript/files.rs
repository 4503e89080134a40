//! The files that the agent has seen or changed.

use regex::regex;
use rustc_hash::FxHashMap;

use super::call::Call;
use super::contents::Contents;
use super::event::Output;
use crate::shell::{Access, Run, Span, resolve};
use crate::text::cut::head;

const REMEMBERED_DELAYS: usize = 15;
/// Past a compaction, only this many files keep their text.
const REMEMBERED_TEXTS: usize = 40;

#[derive(Debug, Default)]
pub struct File {
    /// Absolute.
    pub path: String,
    /// The turn of the latest attempt to change it.
    pub last_edit: Option<usize>,
    /// The position of the latest result that changed it, and how many did.
    pub changed_at: Option<usize>,
    pub changes: usize,
    /// The turn at which it was last read or changed. A match in a search does not count.
    pub last_use: Option<usize>,
    /// The results that show it and are not superseded, oldest first.
    pub views: Vec<(usize, Option<Span>)>,
    pub contents: Contents,
    pub was_read_compacted: bool,
    /// A checkpoint took its views out of the context.
    pub(super) is_out_of_view: bool,
    /// The turn of the last view, unless an edit has followed it.
    unedited_since: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Files {
    pub all: Vec<File>,
    /// For the latest edits, the turns between seeing a file and first editing it.
    pub edit_delays: Vec<usize>,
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
    pub fn get(&self, path: &str) -> Option<&File> {
        self.all.get(*self.indices.get(path)?)
    }

    pub(super) fn index_of(&mut self, path: String) -> usize {
        *self.indices.entry(path).or_insert_with_key(|path| {
            self.all.push(File { path: path.clone(), ..File::default() });
            self.all.len() - 1
        })
    }

    /// Follows what a call did to the file `index`.
    pub(super) fn note(&mut self, index: usize, access: &Access, call: &Call, output: &Output, at: (usize, usize)) {
        let (file, (position, turn)) = (&mut self.all[index], at);
        let is_missing =
            *access == Access::Dump && (output.has_failed || head(&output.text, 500).contains("No such file"));
        if *access != Access::Peek && !is_missing {
            file.last_use = Some(turn);
        }
        file.was_read_compacted |= call.tool == "read" && output.cut.is_some();
        if !matches!(access, Access::Edit | Access::Write) {
            file.unedited_since = Some(turn);
        } else {
            file.last_edit = Some(turn);
            self.edit_delays.extend(file.unedited_since.take().map(|seen| turn - seen));
            self.edit_delays.drain(..self.edit_delays.len().saturating_sub(REMEMBERED_DELAYS));
            if !output.has_failed || call.command.is_some() {
                (file.changed_at, file.changes) = (Some(position), file.changes + 1);
            }
        }
        let (contents, replacements) = (&mut file.contents, &call.replacements);
        match (access, &call.content) {
            (Access::Read(span), _) => {
                let text = call.text_read(&output.text);
                if output.images == 0 && !matches!(text, "" | "(no output)") {
                    contents.see(span.0, text, span.1 == usize::MAX, position);
                }
            }
            (Access::Write, Some(text)) => {
                *contents = Contents::default();
                contents.see(1, text, true, position);
            }
            (Access::Edit, _) if replacements.is_empty() => *contents = Contents::default(),
            (Access::Edit, _) if output.has_failed => replacements.iter().for_each(|(old, _)| contents.miss(old)),
            (Access::Edit, _) => replacements.iter().for_each(|(old, new)| contents.replace(old, new, position)),
            (Access::Write, None) | (Access::MaybeEdit, _) => *contents = Contents::default(),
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
        for run in runs.iter().filter(|run| run.program == "rm") {
            for &index in run.arguments.iter().filter_map(|word| self.indices.get(&resolve(&run.folder, word))) {
                (self.all[index].last_use, self.all[index].contents) = (None, Contents::default());
            }
        }
    }

    /// Another extension has replaced a result that showed these files, perhaps to hide something in it.
    pub(super) fn forget_text_of(&mut self, indices: &[usize]) {
        indices.iter().for_each(|&index| self.all[index].contents = Contents::default());
    }

    pub(super) fn forget_before(&mut self, start: usize, is_ours: bool) {
        let mut by_use: Vec<&mut File> = self.all.iter_mut().collect();
        by_use.sort_by_key(|file| std::cmp::Reverse(file.last_use));
        for (rank, file) in by_use.into_iter().enumerate() {
            file.views.retain(|view| view.0 >= start);
            file.is_out_of_view = is_ours && file.last_use.is_some() && file.views.is_empty();
            if rank >= REMEMBERED_TEXTS && !file.is_plan() {
                file.contents = Contents::default();
            }
        }
    }
}
