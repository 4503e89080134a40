//! The files being worked on, where their text is known to be current.

use rustc_hash::FxHashSet;

use super::disk::OnDisk;
use super::page::{CLOSING_TAG, Part, Section, shown_path};
use crate::shell::{Span, is_instruction};
use crate::transcript::{Excerpt, File, Transcript};

/// A file that has not been used for this long is no longer being worked on.
const WORKING_TURNS: usize = 60;
const MOST_FILES: usize = 24;
/// The share of the room that one file may take.
const FILE_PERCENT: usize = 50;
/// The turns by which a file that was changed often counts as more recent.
const MOST_HEAD_START: usize = 12;
/// A stretch shorter than this is not worth cutting out of a longer one.
const LEAST_BYTES: usize = 1_500;
const LIST_BYTES: usize = 1_500;

pub fn views(transcript: &Transcript, first_kept: usize, room: usize, disk: &dyn Fn(&str) -> OnDisk) -> Section {
    let mut section = Section::new(room);
    let files = transcript.results.files.all.iter();
    let mut files: Vec<&File> =
        files.filter(|file| file.contents.excerpts.len() + file.contents.unplaced.len() > 0).collect();
    files.retain(|file| !is_instruction(&file.path) || file.changed_at.is_some());
    let last_turn = transcript.results.records.range(..first_kept).next_back().map_or(0, |(_, record)| record.turn);
    files.retain(|file| file.is_plan() || interest(file) + WORKING_TURNS > last_turn);
    files.sort_by_key(|file| std::cmp::Reverse(interest(file)));
    // A plan is followed for long after it was last read.
    if let Some(at) = files.iter().position(|file| file.is_plan()) {
        files[..=at].rotate_right(1);
    }
    files.truncate(MOST_FILES);
    let on_disk: Vec<OnDisk> = files.iter().map(|file| disk(&file.path)).collect();
    let is_local = on_disk.iter().any(|file| matches!(file, OnDisk::Text(_)));
    let mut changed = Vec::new();
    let current = files.into_iter().zip(on_disk).map(|(file, on_disk)| {
        let excerpts = &file.contents.excerpts;
        let mut current: Vec<Excerpt> = match &on_disk {
            OnDisk::Text(text) => excerpts.iter().filter_map(|excerpt| found_in(text, excerpt)).collect(),
            OnDisk::Unknown if !is_local => excerpts.iter().filter(|excerpt| !excerpt.is_doubted).cloned().collect(),
            OnDisk::Gone | OnDisk::Unknown => Vec::new(),
        };
        if matches!(on_disk, OnDisk::Text(_)) && current.len() < excerpts.len() {
            changed.push(shown_path(&file.path, &transcript.cwd).to_owned());
        }
        if let OnDisk::Text(text) = &on_disk {
            for written in file.contents.unplaced.iter().filter(|written| text.matches(&written.text).count() == 1) {
                let is_new =
                    |found: &Excerpt| current.iter().all(|seen| seen.end() <= found.first || found.end() <= seen.first);
                current.extend(found_in(text, written).filter(is_new));
            }
        }
        (file, current)
    });
    let current: Vec<_> = current.collect();
    section.add_list(
        "no longer as you last saw them; read them again before you edit",
        changed,
        LIST_BYTES.min(room / 8),
    );
    let label = "reads in the messages below that later changes or reads have superseded";
    section.add_list(label, superseded(transcript, first_kept), LIST_BYTES.min(room / 8));
    for (file, mut excerpts) in current {
        let focus = file.contents.focus;
        excerpts.retain(|excerpt| excerpt.position < first_kept && !excerpt.text.contains(CLOSING_TAG));
        excerpts.sort_by_key(|excerpt| {
            focus.map(|line| excerpt.first.saturating_sub(line) + line.saturating_sub(excerpt.end()))
        });
        let mut file_room = (room * FILE_PERCENT / 100).min(section.room);
        for excerpt in excerpts.iter().filter_map(|excerpt| {
            let shown = within(excerpt, focus, file_room)?;
            file_room -= shown.text.len();
            Some(shown)
        }) {
            let label = format!("{}, {}", shown_path(&file.path, &transcript.cwd), extent(&excerpt));
            let standing = if is_local { "current" } else { "as you last read or edited it" };
            section.add(Part::data(&format!("{label}, {standing}"), &excerpt.text));
        }
    }
    section
}

/// Agents come back to the files that they have changed often.
fn interest(file: &File) -> usize {
    file.last_use.unwrap_or(0) + (2 * file.changes).min(MOST_HEAD_START)
}

/// The excerpt with the line numbers that it has in `text`, if it is there.
fn found_in(text: &str, excerpt: &Excerpt) -> Option<Excerpt> {
    let text = if text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
    let starts =
        memchr::memmem::find_iter(text.as_bytes(), &excerpt.text).filter(|&at| at == 0 || text[..at].ends_with('\n'));
    let places = starts.take(8).map(|at| (text[..at].matches('\n').count() + 1, at + excerpt.text.len() == text.len()));
    let (first, reaches_end) = places.min_by_key(|(first, _)| first.abs_diff(excerpt.first))?;
    Some(Excerpt { first, reaches_end, ..excerpt.clone() })
}

/// The whole excerpt if it fits, or else its lines around `focus`.
fn within(excerpt: &Excerpt, focus: Option<usize>, room: usize) -> Option<Excerpt> {
    if excerpt.text.len() <= room {
        return Some(excerpt.clone());
    }
    let lines: Vec<&str> = excerpt.text.split_inclusive('\n').collect();
    let centre = focus.unwrap_or(excerpt.first).checked_sub(excerpt.first).filter(|&at| at < lines.len())?;
    let (mut from, mut to, mut left) = (centre, centre, room.checked_sub(LEAST_BYTES)? + LEAST_BYTES);
    loop {
        let grows_down = to < lines.len() && (from == 0 || to - centre <= centre - from);
        let Some(rest) = left.checked_sub(lines[if grows_down { to } else { from - 1 }].len()) else { break };
        (from, to, left) = if grows_down { (from, to + 1, rest) } else { (from - 1, to, rest) };
    }
    let (first, reaches_end) = (excerpt.first + from, excerpt.reaches_end && to == lines.len());
    (from < to).then(|| Excerpt { first, text: lines[from..to].concat(), reaches_end, ..*excerpt })
}

fn extent(excerpt: &Excerpt) -> String {
    let rest = match (excerpt.first, excerpt.reaches_end) {
        (1, true) => "the whole file",
        (_, true) => "to its end",
        (_, false) => "part of the file",
    };
    format!("lines {}-{} ({rest})", excerpt.first, excerpt.end() - 1)
}

/// The model finds these after the checkpoint, and could take them for newer than it.
fn superseded(transcript: &Transcript, first_kept: usize) -> Vec<String> {
    let results = &transcript.results;
    let reads = results.records.range(first_kept..).filter_map(|(&position, record)| {
        let (Span(first, _), file) = (record.span?, &results.files.all[*record.files.first()?]);
        let (path, last) = (shown_path(&file.path, &transcript.cwd), first.saturating_add(record.lines - 1));
        (file.changed_at > Some(position) || record.obsolete.is_some()).then(|| format!("{path}, lines {first}-{last}"))
    });
    let mut seen = FxHashSet::default();
    reads.filter(|read| seen.insert(read.clone())).collect()
}
