//! The tool results of a branch, and how each bears on the earlier ones.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::call::{Call, digest};
use super::dialogue::{Asks, asks};
use super::event::Output;
use super::files::Files;
use super::protect::Protect;
use super::record::{Comeback, Keep, Reason, Record};
use crate::shell::{Access, Span, is_instruction};
use crate::text::cut::{head, tail};

/// From this many lines on, part of a file is read to know the file, not to find one place in it.
const BROAD_LINES: usize = 150;
const OPENING_CHARS: usize = 300;
const ENDING_CHARS: usize = 600;
/// Past a compaction, this many reports of other tools keep their text.
const REMEMBERED_REFERENCES: usize = 8;

#[derive(Debug, Default)]
pub struct Results {
    /// By position on the branch. Those that have left the context stay, without their text.
    pub records: BTreeMap<usize, Record>,
    /// The results that are in the context as they were.
    pub unedited: BTreeSet<usize>,
    pub files: Files,
    pub labelled: FxHashSet<String>,
    protect: Protect,
    last_runs: FxHashMap<u64, usize>,
}

/// Where a result stands, and what the agent said before its call.
pub(super) struct Place<'a> {
    pub id: &'a str,
    pub position: usize,
    pub turn: usize,
    pub cwd: &'a str,
    pub remark: String,
}

impl Results {
    pub(super) fn new(protect: Protect) -> Self {
        Self { protect, ..Self::default() }
    }

    /// Says whether the result repeats something that we took out of the context.
    pub(super) fn add(&mut self, place: Place, call: &Call, output: &Output) -> Option<Comeback> {
        let Place { id, position, turn, cwd, remark } = place;
        let mut accesses = call.accesses(output, cwd);
        accesses.retain(|_| !(output.has_failed && matches!(call.tool.as_str(), "read" | "write")));
        let shown: Vec<_> = accesses
            .iter()
            .filter(|(_, access)| !matches!(access, Access::Edit | Access::MaybeEdit | Access::Write))
            .collect();
        let lines = memchr::memchr_iter(b'\n', call.text_read(&output.text).trim_end().as_bytes()).count() + 1;
        let is_broad = shown.iter().any(|(_, access)| match access {
            Access::Read(span) => lines >= BROAD_LINES || span.0 == 1,
            _ => lines >= BROAD_LINES || *access == Access::Dump,
        });
        let mut record = Record {
            id: id.to_owned(),
            turn,
            tool: output.tool.clone(),
            subject: call.subject(cwd),
            remark,
            text: Some(output.text.clone()),
            opening: head(call.first_new_line().unwrap_or(&output.text), OPENING_CHARS).to_owned(),
            ending: tail(output.text.trim_end(), ENDING_CHARS).to_owned(),
            chars: output.chars(),
            bytes: output.text.len(),
            lines,
            images: output.images,
            has_failed: output.has_failed,
            keep: self.reason_to_keep(call, output, &shown, cwd),
            is_wanted: output.tool == "history_get",
            obsolete: None,
            files: Vec::new(),
            span: if let [(_, Access::Read(span))] = shown[..] { Some(*span) } else { None },
            is_broad,
            is_unused: !is_broad && !shown.is_empty(),
            is_retired: false,
            digest: digest(&output.text),
        };
        let mut is_repeat = !call.tool.is_empty() && self.note_rerun(call.identity(cwd), position, &mut record);
        for (path, access) in accesses {
            let index = self.files.index_of(path);
            is_repeat |= self.note_view(index, &access, call, position, &mut record);
            self.files.note(index, &access, call, output, (position, turn));
        }
        self.unedited.insert(position);
        self.records.insert(position, record);
        is_repeat.then_some(Comeback::ReadAgain)
    }

    fn reason_to_keep(&self, call: &Call, output: &Output, shown: &[&(String, Access)], cwd: &str) -> Option<Keep> {
        // A search that merely matched in a file did not read it.
        let is_read = |(path, access): &&&(String, Access)| {
            let name = path.rsplit('/').next().unwrap_or(path);
            *access != Access::Peek || call.command.iter().chain(&call.path).any(|text| text.contains(name))
        };
        let read = || shown.iter().filter(is_read).map(|(path, _)| path);
        match asks(&output.tool).filter(|_| !output.has_failed) {
            Some(Asks::TheUser) => Some(Keep::Answer),
            _ if read().any(|path| is_instruction(path)) || !call.instruction_files(cwd).is_empty() => {
                Some(Keep::Instruction)
            }
            Some(Asks::Someone) => Some(Keep::Protected),
            None => read().chain([&output.tool]).any(|name| self.protect.covers(name)).then_some(Keep::Protected),
        }
    }

    /// Returns whether the call only repeats the text of a retired result.
    fn note_rerun(&mut self, identity: u64, position: usize, record: &mut Record) -> bool {
        let earlier = self.last_runs.insert(identity, position);
        let Some(earlier) = earlier.and_then(|position| self.records.get_mut(&position)) else { return false };
        if earlier.digest == record.digest && record.images == 0 {
            return earlier.replace_with(record, Reason::Repeated);
        }
        // Another tool may give a new page or a new job for the same arguments.
        if record.is_command() || matches!(record.tool.as_str(), "grep" | "find" | "ls") {
            earlier.make_obsolete(record.turn, Reason::RunAgain);
        }
        false
    }

    /// Returns whether the result reads again what we took out.
    fn note_view(&mut self, index: usize, access: &Access, call: &Call, position: usize, record: &mut Record) -> bool {
        let (file, records) = (&mut self.files.all[index], &mut self.records);
        let mut is_repeat = matches!(access, Access::Read(_)) && std::mem::take(&mut file.is_out_of_view);
        file.views.retain(|&(earlier, earlier_span)| {
            let Some(earlier) = records.get_mut(&earlier) else { return earlier == position };
            let covers = |span: Span| span.covers(earlier_span.unwrap_or(Span::WHOLE));
            // Other output may hold more than this file's text, such as test results.
            let shows_only_this =
                earlier.files.len() == 1 && (earlier_span.is_some() || (earlier.is_broad && !earlier.is_command()));
            match access {
                Access::Read(span) if shows_only_this && covers(*span) => {
                    is_repeat |= earlier.replace_with(record, Reason::Superseded);
                }
                Access::Write if shows_only_this => earlier.make_obsolete(record.turn, Reason::Superseded),
                Access::Read(span) if earlier_span.is_some_and(|seen| overlaps_mostly(*span, seen)) => {
                    record.is_wanted |= earlier.is_retired;
                }
                Access::Edit if earlier.is_unused => {
                    let text = earlier.text.as_deref().unwrap_or_default();
                    earlier.is_unused = !call.replacements.iter().any(|(old, _)| text.contains(old));
                }
                _ => {}
            }
            earlier.obsolete.is_none()
        });
        if !matches!(access, Access::Edit | Access::MaybeEdit | Access::Write) && !record.files.contains(&index) {
            file.views.push((position, if let Access::Read(span) = access { Some(*span) } else { None }));
            record.files.push(index);
        }
        is_repeat
    }

    /// Returns the characters saved, if the edit is ours.
    pub(super) fn edit(&mut self, position: usize, is_ours: bool, text: &str, chars: usize) -> Option<usize> {
        let record = self.records.get_mut(&position)?;
        (record.is_retired, record.is_unused) = (is_ours, false);
        self.unedited.remove(&position);
        if is_ours {
            record.text = record.text.take().filter(|_| record.is_reference());
            return Some(record.chars.saturating_sub(chars));
        }
        (record.text, record.ending) = (Some(text.to_owned()), tail(text, ENDING_CHARS).to_owned());
        record.opening = head(text, OPENING_CHARS).to_owned();
        self.files.forget_text_of(&record.files);
        None
    }

    pub(super) fn is_retired(&self, position: usize) -> bool {
        self.records.get(&position).is_some_and(|record| record.is_retired)
    }

    pub(super) fn label(&mut self, id: &str, is_set: bool) {
        if is_set {
            self.labelled.insert(id.to_owned());
        } else {
            self.labelled.remove(id);
        }
    }

    /// Lets go of the text that has left the context, unless a checkpoint may need it.
    pub(super) fn forget_before(&mut self, start: usize, is_ours: bool, is_open_failure: impl Fn(usize) -> bool) {
        self.unedited = self.unedited.split_off(&start);
        self.files.forget_before(start, is_ours);
        self.last_runs.retain(|_, position| *position >= start || self.records[position].keep.is_some());
        let mut references = 0;
        for (&position, record) in self.records.range_mut(..start).rev() {
            record.is_retired = is_ours;
            references += usize::from(record.is_reference());
            let is_needed = (record.keep.is_some() && record.obsolete.is_none())
                || (record.is_reference() && references <= REMEMBERED_REFERENCES)
                || self.labelled.contains(&record.id)
                || is_open_failure(position);
            record.text.take_if(|_| !is_needed);
        }
    }
}

/// Whether `span` shows at least half of the lines of `seen`.
fn overlaps_mostly(span: Span, seen: Span) -> bool {
    span.1.min(seen.1).saturating_sub(span.0.max(seen.0)) > seen.1.saturating_sub(seen.0) / 2
}
