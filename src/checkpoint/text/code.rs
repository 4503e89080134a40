//! The code in hand: the agent's uncommitted edits, and what it has read and now names. Only whole blocks that it has
//! seen are quoted, never other text from the disk, since its reads may be masked or forbidden.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use memchr::memmem;

use super::blocks::{blocks, defined_in, is_imports, is_whole};
use super::disk::OnDisk;
use super::names::Names;
use super::page::{CLOSING_TAG, Part, Section};
use super::source::Source;
use crate::shell::is_instruction;
use crate::transcript::{File, View, with_plain_line_ends};

/// Bounds the reads from disk.
const MOST_FILES: usize = 24;
/// A read or an edit of up to this size was aimed at all that it holds. A larger one would crowd out the others.
const AIMED_BYTES: usize = 5_000;
/// After a pause or a finished task, the next prompt may well be about other code.
const BYTES_BETWEEN_TASKS: usize = 3_000;
/// A label, but for its path.
const LABEL_BYTES: usize = 90;
const LIST_BYTES: usize = 800;

/// Why a block is wanted, the strongest reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Edited,
    /// These two go by the names in what is still to be done, and the next two by any other mention.
    DefinesNameAhead,
    InFileAhead,
    DefinesName,
    InNamedFile,
    /// It is part of a large file that the agent wrote.
    Written,
}

/// A file with the texts to take blocks from.
struct Known<'a> {
    file: &'a File,
    /// Each view, with its text as the reader may see it. The newest first.
    views: Vec<(&'a View, Cow<'a, str>)>,
    /// `None` where the agent's files are not on this machine.
    on_disk: Option<String>,
}

struct Block {
    reason: Reason,
    /// Of the edit or the read.
    position: usize,
    /// Indices of the file and of its view.
    file: usize,
    view: usize,
    bytes: Range<usize>,
}

pub fn code(section: &mut Section, source: &Source, earlier: &[Part]) {
    let known = known(source);
    let differing = known.iter().filter(|known| known.differs()).map(|known| source.path(&known.file.path));
    let label = format!("no longer on disk as {} last saw them; read before editing", source.agent());
    section.add_list(&label, differing, LIST_BYTES.min(section.room / 4));

    let names = Names::of(source);
    let mut wanted: Vec<Block> =
        known.iter().enumerate().flat_map(|(index, it)| it.wanted(index, &names, source)).collect();
    // A file that the agent has changed before is likelier to be edited than one that it has only studied.
    let is_only_read = |block: &Block| known[block.file].file.changed_at.is_none();
    wanted.sort_by_key(|block| (block.reason, is_only_read(block), Reverse(block.position)));
    let text_of = |block: &Block| &known[block.file].views[block.view].1[block.bytes.clone()];
    let mut room = if source.goes_straight_on { section.room } else { section.room.min(BYTES_BETWEEN_TASKS) };
    let mut chosen: Vec<Block> = Vec::new();
    for block in wanted {
        let text = text_of(&block).trim_end();
        let joins = chosen.iter().any(|other| other.is_followed_by(&block) || block.is_followed_by(other));
        let label = if joins { 0 } else { LABEL_BYTES + source.path(&known[block.file].file.path).len() };
        let Some(rest) = room.checked_sub(block.bytes.len() + label) else { continue };
        let overlaps = |other: &Block| {
            let theirs = text_of(other).trim_end();
            other.file == block.file && other.view != block.view && (theirs.contains(text) || text.contains(theirs))
        };
        let is_quoted =
            chosen.iter().any(overlaps) || earlier.iter().any(|part| part.said.is_none() && part.text.contains(text));
        if !is_quoted && known[block.file].may_quote(block.view, text, source) {
            room = rest;
            chosen.push(block);
        }
    }
    chosen.sort_by_key(|block| (block.file, block.view, block.bytes.start));
    let runs = chosen.chunk_by(Block::is_followed_by).filter(|run| !known[run[0].file].is_scrap(run));
    let mut runs: Vec<_> = runs.map(|run| (run[0].file, known[run[0].file].part(run, source))).collect();
    runs.sort_by_key(|(file, (line, _))| (*file, *line));
    for (_, (_, part)) in runs {
        section.add(part);
    }
}

/// The latest first.
fn known<'a>(source: &Source<'a>) -> Vec<Known<'a>> {
    let mut files = source.transcript.results.files.used();
    // This project's are quoted as instructions, and another's must not be taken for them.
    files.retain(|file| !file.contents.views.is_empty() && (!is_instruction(&file.path) || file.changed_at.is_some()));
    files.truncate(MOST_FILES);
    let on_disk: Vec<OnDisk> = files.iter().map(|file| source.on_disk(&file.path)).collect();
    let is_local = source.is_hand_over() || on_disk.iter().any(OnDisk::exists);
    let known = |(file, on_disk): (&'a File, OnDisk)| {
        let on_disk = match on_disk {
            OnDisk::Text(text) => Some(with_plain_line_ends(&text).into_owned()),
            OnDisk::Gone if is_local => Some(String::new()),
            OnDisk::Unknown if !is_local => None,
            _ => return None,
        };
        let views = file.contents.views.iter().rev().map(|view| (view, source.cleaned(&view.text))).collect();
        Some(Known { file, views, on_disk })
    };
    files.into_iter().zip(on_disk).filter_map(known).collect()
}

impl Block {
    fn is_followed_by(&self, next: &Self) -> bool {
        (self.file, self.view, self.bytes.end) == (next.file, next.view, next.bytes.start)
    }
}

impl Known<'_> {
    fn differs(&self) -> bool {
        let latest = self.views.first().map(|(view, _)| view).filter(|view| view.is_sure);
        self.on_disk.as_ref().zip(latest).is_some_and(|(on_disk, view)| !on_disk.contains(view.text.trim_end()))
    }

    /// The edits that no commit holds. Git says whether the file has any, and the session which they are.
    fn uncommitted_edits(&self, source: &Source) -> Vec<&View> {
        let last_commit = source.last_commit();
        let edits = &self.file.contents.edits;
        let later: Vec<&View> = edits.iter().filter(|edit| Some(edit.position) > last_commit).collect();
        match source.surroundings.repository.filter(|repository| repository.holds(&self.file.path)) {
            Some(repository) if !repository.is_uncommitted(&self.file.path) => Vec::new(),
            Some(_) if later.is_empty() => edits.iter().collect(),
            _ => later,
        }
    }

    fn wanted(&self, file: usize, names: &Names, source: &Source) -> Vec<Block> {
        let edits = self.uncommitted_edits(source);
        let is_committed = edits.is_empty() && self.file.changed_at.is_some();
        let is_done_with =
            is_committed && (self.file.used_at == self.file.changed_at || self.file.used_at < source.last_commit());
        let by_name = |name: &str, if_ahead: Reason, if_mentioned: Reason| {
            let is_mentioned = !is_done_with && names.is_mentioned(name);
            if names.is_ahead(name) { Some(if_ahead) } else { is_mentioned.then_some(if_mentioned) }
        };
        let file_name = self.file.path.rsplit('/').next().unwrap_or_default();
        let by_file = by_name(file_name, Reason::InFileAhead, Reason::InNamedFile);
        let mut wanted = Vec::new();
        for (view, (seen, text)) in self.views.iter().enumerate() {
            let place = |edit: &&View| {
                let new = edit.text.trim();
                text.find(new).filter(|_| !new.is_empty()).map(|start| (start..start + new.len(), edit.position))
            };
            let edited: Vec<(Range<usize>, usize)> = edits.iter().filter_map(place).collect();
            for bytes in blocks(text).into_iter().filter(|bytes| !is_imports(&text[bytes.clone()])) {
                let edits = edited.iter().filter(|(edit, _)| edit.start < bytes.end && bytes.start < edit.end);
                let by_edit = edits
                    .map(|(edit, at)| (if edit.len() <= AIMED_BYTES { Reason::Edited } else { Reason::Written }, *at));
                let by_reading = defined_in(&text[bytes.clone()])
                    .filter_map(|name| by_name(name, Reason::DefinesNameAhead, Reason::DefinesName))
                    .chain(by_file.filter(|_| text.len() <= AIMED_BYTES))
                    .min()
                    .filter(|_| is_whole(&text[bytes.clone()]))
                    .map(|reason| (reason, seen.position));
                if let Some((reason, position)) =
                    by_edit.chain(by_reading).min_by_key(|&(reason, at)| (reason, Reverse(at)))
                {
                    wanted.push(Block { reason, position, file, view, bytes });
                }
            }
        }
        wanted
    }

    /// Whether `text` still holds, can be quoted exactly, and is not in the turns that stay.
    fn may_quote(&self, view: usize, text: &str, source: &Source) -> bool {
        let holds = self.on_disk.as_ref().map_or(self.views[view].0.is_sure, |on_disk| on_disk.contains(text));
        let contents = &self.file.contents;
        let mut kept = contents.views.iter().chain(&contents.edits).filter(|it| it.position >= source.first_kept);
        holds && !text.trim().is_empty() && !text.contains(CLOSING_TAG) && !kept.any(|it| it.text.contains(text))
    }

    /// Whether `run` is only the title of a named file, and shorter than its label would be.
    fn is_scrap(&self, run: &[Block]) -> bool {
        let bytes: usize = run.iter().map(|block| block.bytes.len()).sum();
        let is_by_file = run.iter().all(|block| matches!(block.reason, Reason::InFileAhead | Reason::InNamedFile));
        let is_at_top = run[0].bytes.start == 0;
        is_by_file && is_at_top && bytes < LABEL_BYTES.min(self.views[run[0].view].1.len())
    }

    /// `run` is blocks that follow one another. Also gives its first line, if the disk shows which that is.
    fn part(&self, run: &[Block], source: &Source) -> (Option<usize>, Part) {
        let text = self.views[run[0].view].1[run[0].bytes.start..run[run.len() - 1].bytes.end].trim_end();
        let path = source.path(&self.file.path);
        let Some(on_disk) = &self.on_disk else {
            return (None, Part::data(&format!("from {path}, as you last saw it; not checked against the disk"), text));
        };
        let places: Vec<usize> = memmem::find_iter(on_disk.as_bytes(), text).take(2).collect();
        let &[start] = places.as_slice() else { return (None, Part::data(&format!("from {path}, current"), text)) };
        let first = on_disk[..start].matches('\n').count() + 1;
        let whole = if text.trim() == on_disk.trim() { " (the whole file)" } else { "" };
        // All that the agent has seen of a file may be an edit inside a line.
        let around = [on_disk[..start].rsplit('\n').next(), on_disk[start + text.len()..].split('\n').next()];
        let lines = if around.iter().flatten().all(|rest| rest.trim().is_empty()) { "lines" } else { "part of lines" };
        let label = format!("{path}, {lines} {first}-{}{whole}, current", first + text.matches('\n').count());
        (Some(first), Part::data(&label, text))
    }
}
