//! The tool results of a branch, and how each bears on the earlier ones.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::cuts::is_marker;
use super::event::Output;
use super::files::Files;
use super::protect::Protect;
use super::record::{Keep, Record};
use crate::action::{Action, Call, Tool, Verdict};
use crate::shell::{Access, Span, is_instruction};
use crate::text::cut::tail;

/// This stays in memory for every result of a session, and is enough for a line about it.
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

    pub(super) fn add(&mut self, place: Place, call: &Call, action: &Action, output: &Output) {
        let Place { id, position, turn, cwd } = place;
        let read: Vec<_> = action.files.iter().filter(|(_, access)| access.is_read()).collect();
        let mut record = Record {
            id: id.to_owned(),
            turn,
            tool: call.tool,
            name: output.tool.clone(),
            subject: call.subject(cwd),
            verdict: action.verdict,
            reach: action.reach,
            text: Some(output.text.clone()),
            ending: ending_of(&output.text),
            chars: output.chars(),
            images: output.images,
            keep: self.reason_to_keep(call, action, cwd),
            files: Vec::new(),
            shows_only_files: call.tool == Tool::Read
                || (call.tool.is_shell() && action.runs.iter().all(|run| run.is_chore)),
            span: if let [(_, Access::Read(span))] = read[..] { Some(*span) } else { None },
            digest: FxBuildHasher.hash_one(&output.text),
        };
        if record.keep.is_wanted() {
            let identity = FxBuildHasher.hash_one((&record.subject, &call.name, &call.arguments));
            self.release_earlier_run(identity, position, &record);
        }
        for (path, access) in &action.files {
            let index = self.files.index_of(path);
            self.release_covered_views(index, access);
            self.files.note(index, access, call, output, position);
            if access.is_read() && !record.files.contains(&index) {
                record.files.push(index);
            }
        }
        if let (&[index], true) = (record.files.as_slice(), record.keep.is_wanted()) {
            self.files.all[index].kept_views.push(position);
        }
        self.unedited.insert(position);
        self.records.insert(position, record);
    }

    fn reason_to_keep(&self, call: &Call, action: &Action, cwd: &str) -> Keep {
        // A command may print a file and fail afterwards.
        if action.verdict == Verdict::NotRun || (action.verdict == Verdict::Failed && !call.tool.is_shell()) {
            return Keep::default();
        }
        let read = || action.files.iter().filter(|(_, access)| access.is_read()).map(|(path, _)| path);
        let mut instruction_files = call.instruction_files(cwd);
        instruction_files.extend(read().filter(|path| is_instruction(path)).cloned());
        instruction_files.sort();
        instruction_files.dedup();
        let is_protected = match call.tool {
            // The dialogue has these.
            Tool::Question | Tool::Note => false,
            Tool::MaybeQuestion => true,
            _ => read().chain([&call.name]).any(|name| self.protect.covers(name)),
        };
        Keep { instruction_files, is_protected }
    }

    /// Of a call that was made again, only the latest result is kept.
    fn release_earlier_run(&mut self, identity: u64, position: usize, record: &Record) {
        let earlier = self.last_kept.insert(identity, position);
        let Some(earlier) = earlier.and_then(|position| self.records.get_mut(&position)) else { return };
        let is_same_text = earlier.digest == record.digest && record.images == 0;
        // Another tool may give a new page or a new job for the same arguments.
        let is_newer_state = record.tool.is_shell() || matches!(record.tool, Tool::Grep | Tool::List);
        if is_same_text || (is_newer_state && record.verdict != Verdict::Failed) {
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
            let seen = earlier.span.or((earlier.tool == Tool::Read).then_some(Span::WHOLE));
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
        record.ending = ending_of(text);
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
    pub(super) fn forget_before(&mut self, start: usize) {
        self.unedited = self.unedited.split_off(&start);
        self.files.forget_unused_texts();
        let mut reports = 0;
        for (_, record) in self.records.range_mut(..start).rev() {
            reports += usize::from(record.is_report());
            let is_needed = record.keep.is_wanted()
                || (record.is_report() && reports <= REMEMBERED_REPORTS)
                || self.labelled.contains(&record.id);
            record.text.take_if(|_| !is_needed);
        }
    }
}

/// The end of what the tool itself printed.
fn ending_of(text: &str) -> String {
    let lines = tail(text.trim_end(), 2 * ENDING_CHARS).split_inclusive('\n');
    let printed: String = lines.filter(|line| !is_marker(line)).collect();
    tail(printed.trim_end(), ENDING_CHARS).to_owned()
}
