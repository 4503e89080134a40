//! The tool results of a branch, and how each bears on the earlier ones.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::call::{Call, digest};
use super::contents::When;
use super::dialogue::{Asks, asks};
use super::event::Output;
use super::files::Files;
use super::protect::Protect;
use super::record::{Keep, Record};
use crate::shell::{Access, Span, is_instruction};
use crate::text::cut::{head, tail};

/// These two stay in memory for every result of a session, and are enough for a line about it.
const OPENING_CHARS: usize = 300;
const ENDING_CHARS: usize = 600;
/// Past a compaction, this many reports keep their text. No checkpoint has room for more.
const REMEMBERED_REPORTS: usize = 8;

/// Every result of the branch, and the files that they show or change.
#[derive(Debug, Default)]
pub struct Results {
    /// By position on the branch. Those that have left the context stay, without their text.
    pub records: BTreeMap<usize, Record>,
    /// The results that are in the context as they were.
    pub unedited: BTreeSet<usize>,
    pub files: Files,
    /// The ids of the entries to which the user has given a label.
    pub labelled: FxHashSet<String>,
    protect: Protect,
    /// The position of the latest kept result of each distinct call.
    last_kept: FxHashMap<u64, usize>,
}

/// Where a result stands.
pub(super) struct Place<'a> {
    pub id: &'a str,
    pub position: usize,
    pub turn: usize,
    pub cwd: &'a str,
}

impl Results {
    pub(super) fn new(protect: Protect) -> Self {
        Self { protect, ..Self::default() }
    }

    pub(super) fn add(&mut self, place: Place, call: &Call, output: &Output) {
        let Place { id, position, turn, cwd } = place;
        let mut accesses = call.accesses(output, cwd);
        accesses.retain(|_| !(output.has_failed && matches!(call.tool.as_str(), "read" | "write")));
        let shown: Vec<_> = accesses.iter().filter(|(_, access)| !is_change(access)).collect();
        let mut record = Record {
            id: id.to_owned(),
            turn,
            tool: output.tool.clone(),
            subject: call.subject(cwd),
            text: Some(output.text.clone()),
            opening: head(call.first_new_line().unwrap_or(&output.text), OPENING_CHARS).to_owned(),
            ending: tail(output.text.trim_end(), ENDING_CHARS).to_owned(),
            chars: output.chars(),
            lines: memchr::memchr_iter(b'\n', call.text_read(&output.text).trim_end().as_bytes()).count() + 1,
            images: output.images,
            has_failed: output.has_failed,
            keep: self.reason_to_keep(call, output, &shown, cwd),
            files: Vec::new(),
            span: if let [(_, Access::Read(span))] = shown[..] { Some(*span) } else { None },
            digest: digest(&output.text),
        };
        if record.keep.is_wanted() {
            self.release_earlier_run(call.identity(cwd), position, &record);
        }
        for (path, access) in accesses {
            let index = self.files.index_of(path);
            self.release_covered_views(index, &access);
            self.files.note(index, &access, call, output, When { position, turn });
            if !is_change(&access) && !record.files.contains(&index) {
                record.files.push(index);
            }
        }
        if let (&[index], true) = (record.files.as_slice(), record.keep.is_wanted()) {
            self.files.all[index].kept_views.push(position);
        }
        self.unedited.insert(position);
        self.records.insert(position, record);
    }

    fn reason_to_keep(&self, call: &Call, output: &Output, shown: &[&(String, Access)], cwd: &str) -> Keep {
        // A search that merely matched in a file did not read it.
        let is_read = |(path, access): &&&(String, Access)| {
            let name = path.rsplit('/').next().unwrap_or(path);
            *access != Access::Peek || call.command.iter().chain(&call.path).any(|text| text.contains(name))
        };
        let read = || shown.iter().filter(is_read).map(|(path, _)| path);
        let mut instruction_files = call.instruction_files(cwd);
        instruction_files.extend(read().filter(|path| is_instruction(path)).cloned());
        let is_protected = match asks(&output.tool).filter(|_| !output.has_failed) {
            // The dialogue has the answer.
            Some(Asks::TheUser) => false,
            Some(Asks::Someone) => true,
            None => read().chain([&output.tool]).any(|name| self.protect.covers(name)),
        };
        Keep { instruction_files, is_protected }
    }

    /// Of a call that was made again, only the latest result is kept.
    fn release_earlier_run(&mut self, identity: u64, position: usize, record: &Record) {
        let earlier = self.last_kept.insert(identity, position);
        let Some(earlier) = earlier.and_then(|position| self.records.get_mut(&position)) else { return };
        let is_same_text = earlier.digest == record.digest && record.images == 0;
        // Another tool may give a new page or a new job for the same arguments.
        let is_newer_state = record.is_command() || matches!(record.tool.as_str(), "grep" | "find" | "ls");
        if is_same_text || (is_newer_state && !record.has_failed) {
            earlier.keep = Keep::default();
        }
    }

    /// A view of the file `index` is no longer kept once all its lines have been read or written anew.
    fn release_covered_views(&mut self, index: usize, access: &Access) {
        let covered = match access {
            Access::Read(span) => *span,
            Access::Write => Span::WHOLE,
            _ => return,
        };
        self.files.all[index].kept_views.retain(|position| {
            let Some(earlier) = self.records.get_mut(position) else { return false };
            // A command's output may hold more than this file's text, such as test results.
            let seen = earlier.span.or((earlier.tool == "read").then_some(Span::WHOLE));
            if seen.is_some_and(|seen| covered.covers(seen)) {
                earlier.keep = Keep::default();
            }
            earlier.keep.is_wanted()
        });
    }

    /// Follows a `context_edit`. One of ours is a stub that an earlier release wrote, and hides nothing.
    pub(super) fn edit(&mut self, position: usize, is_ours: bool, text: &str) {
        self.unedited.remove(&position);
        let Some(record) = self.records.get_mut(&position).filter(|_| !is_ours) else { return };
        // What another extension took out of the context must not come back through us.
        record.text = Some(text.to_owned());
        record.opening = head(text, OPENING_CHARS).to_owned();
        record.ending = tail(text, ENDING_CHARS).to_owned();
        self.files.forget_text_of(&record.files);
    }

    pub(super) fn label(&mut self, id: &str, is_set: bool) {
        if is_set {
            self.labelled.insert(id.to_owned());
        } else {
            self.labelled.remove(id);
        }
    }

    /// Lets go of the text that has left the context, unless a checkpoint may need it.
    pub(super) fn forget_before(&mut self, start: usize, is_open_failure: impl Fn(usize) -> bool) {
        self.unedited = self.unedited.split_off(&start);
        self.files.forget_unused_texts();
        let mut reports = 0;
        for (&position, record) in self.records.range_mut(..start).rev() {
            reports += usize::from(record.is_report());
            let is_needed = record.keep.is_wanted()
                || (record.is_report() && reports <= REMEMBERED_REPORTS)
                || self.labelled.contains(&record.id)
                || is_open_failure(position);
            record.text.take_if(|_| !is_needed);
        }
    }
}

fn is_change(access: &Access) -> bool {
    matches!(access, Access::Edit | Access::MaybeEdit | Access::Write)
}
