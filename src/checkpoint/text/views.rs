//! The code being worked on. Each file's known lines are divided into blocks, and the blocks that the agent wrote
//! or looked at most lately and most narrowly get the room.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::disk::OnDisk;
use super::focus::Focus;
use super::known::{Known, Stretch, is_telling, known};
use super::page::{CLOSING_TAG, Part, Section};
use super::source::Source;
use crate::shell::{Span, is_instruction};
use crate::transcript::{File, Touch};

/// Every later request pays for these. In real sessions, half as much again saved a re-read in only 1 turn of 100.
const VIEWS_BYTES: usize = 12_000;
/// Bounds the reads from disk.
const MOST_FILES: usize = 24;
/// A block ends at the first blank line past the first size, or else at the second.
const LEAST_BLOCK_LINES: usize = 8;
const MOST_BLOCK_LINES: usize = 24;
/// Lines that were touched this many turns ago are worth half as much as new ones.
const HALF_WORTH_TURNS: f64 = 12.0;
/// A read or an edit of up to this many lines was aimed at all of them. A longer one's worth is spread thinner.
const AIMED_LINES: f64 = 40.0;
/// Agents go back to what they wrote more often than to what they only read.
const WRITTEN_WORTH: f64 = 2.0;
/// The share of a block's worth that the blocks beside it get, so that an edit is shown with its surroundings.
const NEIGHBOUR_SHARE: f64 = 0.4;
/// What a block gains from an identifier in focus. The blocks that hold it share this.
const IDENTIFIER_WORTH: f64 = 1.0;
/// What the blocks of a definition gain when the agent or the user has named it: as much as a new read is worth.
const DEFINITION_WORTH: f64 = 1.0;
/// The factor for what was touched before the latest prompt, which has often turned to other code.
const EARLIER_TASK_FACTOR: f64 = 0.4;
/// The factor for the blocks of a file in focus.
const NAMED_FILE_FACTOR: f64 = 1.5;
/// A plan is followed for long after it was read, so its lines do not fall below this.
const PLAN_WORTH: f64 = 0.3;
/// The blocks with open items that are shown of a checklist. Later steps can be read when their turn comes.
const NEXT_STEP_BLOCKS: usize = 3;
/// Room that is left is not filled with blocks worth less than this, such as a long file read 40 turns ago.
const LEAST_WORTH: f64 = 0.02;
/// A label, but for its path.
const LABEL_BYTES: usize = 100;
const LIST_BYTES: usize = 800;

struct Block<'a> {
    file: &'a File,
    stretch: &'a Stretch,
    /// Indices into the stretch's lines.
    lines: Range<usize>,
    worth: f64,
    is_chosen: bool,
}

impl<'a> Block<'a> {
    fn text(&self) -> &'a [String] {
        &self.stretch.lines[self.lines.clone()]
    }

    fn is_followed_by(&self, next: &Self) -> bool {
        std::ptr::eq(self.stretch, next.stretch) && self.lines.end == next.lines.start
    }
}

/// `quoted` is what the checkpoint already shows of files.
pub fn views(section: &mut Section, source: &Source, quoted: &[&Part]) {
    section.room = section.room.min(VIEWS_BYTES + source.more_code);
    let files = working_files(source);
    let on_disk: Vec<OnDisk> = files.iter().map(|file| (source.disk)(&file.path)).collect();
    let is_local = on_disk.iter().any(|file| file.text().is_some());
    let known: Vec<Known> =
        files.iter().zip(&on_disk).map(|(file, disk)| known(file, disk, is_local, source)).collect();

    let differing = files.iter().zip(&known).filter(|(_, known)| known.differs && is_local);
    let label = format!("no longer on disk as {} last saw them; read before editing", source.agent());
    section.add_list(&label, differing.map(|(file, _)| source.path(&file.path)), LIST_BYTES.min(section.room / 4));
    let label = "reads in the messages below that later changes have outdated";
    section.add_list(label, outdated_reads(source), LIST_BYTES.min(section.room / 4));

    let quoted: FxHashSet<&str> = quoted.iter().flat_map(|part| part.text.lines()).map(str::trim).collect();
    let mut blocks: Vec<Block> =
        files.iter().zip(&known).flat_map(|(file, known)| blocks(file, known, &quoted, source)).collect();
    favour(&mut blocks, &Focus::of(source));
    mark_best(&mut blocks, source, section.room);
    blocks.retain(|block| block.is_chosen);
    for run in blocks.chunk_by(Block::is_followed_by) {
        section.add(part(run, source));
    }
}

/// The latest first, after any plan.
fn working_files<'a>(source: &Source<'a>) -> Vec<&'a File> {
    let all = source.transcript.results.files.all.iter();
    let mut files: Vec<&File> = all.filter(|file| !file.contents.touches.is_empty()).collect();
    // This project's are quoted as instructions, and another's must not be taken for them.
    files.retain(|file| !is_instruction(&file.path) || file.changed_at.is_some());
    files.sort_by_key(|file| std::cmp::Reverse(file.last_use));
    if let Some(at) = files.iter().position(|file| file.is_plan()) {
        files[..=at].rotate_right(1);
    }
    files.truncate(MOST_FILES);
    files
}

/// The blocks of one file, in order, without the lines that are in view anyway.
fn blocks<'a>(file: &'a File, known: &'a Known, quoted: &FxHashSet<&str>, source: &Source) -> Vec<Block<'a>> {
    let worths = line_worths(file, source);
    let in_kept_turns = lines_in_kept_turns(file, source);
    let is_in_view = |line: &&String| in_kept_turns.contains(line.trim()) || quoted.contains(line.trim());
    let mut blocks = Vec::new();
    for stretch in &known.stretches {
        for lines in paragraphs(&stretch.lines) {
            let telling = stretch.lines[lines.clone()].iter().filter(|line| is_telling(line));
            let total: f64 = telling.clone().filter_map(|line| worths.get(line.trim())).sum();
            let worth = total / telling.count().max(1) as f64;
            blocks.push(Block { file, stretch, lines, worth, is_chosen: false });
        }
    }
    let own_worths: Vec<f64> = blocks.iter().map(|block| block.worth).collect();
    for at in 1..blocks.len() {
        if blocks[at - 1].is_followed_by(&blocks[at]) {
            blocks[at - 1].worth = blocks[at - 1].worth.max(own_worths[at] * NEIGHBOUR_SHARE);
            blocks[at].worth = blocks[at].worth.max(own_worths[at - 1] * NEIGHBOUR_SHARE);
        }
    }
    for block in blocks.iter_mut().filter(|_| file.is_plan()) {
        block.worth = block.worth.max(PLAN_WORTH);
    }
    // Whatever its name, a checklist that the agent ticks off says what comes next.
    let is_ticked_off = file.contents.touches.iter().any(|touch| touch.is_written && touch.text.contains("- [x] "));
    let has_open_item = |block: &&mut Block| is_ticked_off && block.text().iter().any(|line| line.contains("- [ ] "));
    for block in blocks.iter_mut().filter(has_open_item).take(NEXT_STEP_BLOCKS) {
        block.worth = block.worth.max(WRITTEN_WORTH);
    }
    blocks.retain(|block| {
        let telling = block.text().iter().filter(|line| is_telling(line));
        let is_mostly_in_view = 2 * telling.clone().filter(is_in_view).count() > telling.count();
        // Such a line could not be quoted exactly.
        !is_mostly_in_view && !block.text().iter().any(|line| line.contains(CLOSING_TAG))
    });
    blocks
}

/// What each line is worth by the reads and edits that touched it. Lines go by their text, which outlasts a move.
fn line_worths<'a>(file: &'a File, source: &Source) -> FxHashMap<&'a str, f64> {
    let task_start = source.task_start();
    let mut worths = FxHashMap::default();
    for Touch { text, when, is_written, .. } in &file.contents.touches {
        let recency = HALF_WORTH_TURNS / (HALF_WORTH_TURNS + source.turns_since(when.turn) as f64);
        let aim = (AIMED_LINES / text.lines().count() as f64).min(1.0);
        let kind = if *is_written { WRITTEN_WORTH } else { 1.0 };
        let task = if when.position < task_start { EARLIER_TASK_FACTOR } else { 1.0 };
        let worth = recency * aim * kind * task;
        for line in text.lines() {
            let best: &mut f64 = worths.entry(line.trim()).or_default();
            *best = best.max(worth);
        }
    }
    worths
}

fn lines_in_kept_turns<'a>(file: &'a File, source: &Source<'a>) -> FxHashSet<&'a str> {
    let results = &source.transcript.results;
    let kept = results.unedited.range(source.first_kept..).filter_map(|&position| source.record(position));
    let views = kept.filter(|record| record.files.iter().any(|&index| results.files.all[index].path == file.path));
    let shown = views.filter_map(|record| record.text.as_deref());
    let edits =
        file.contents.touches.iter().filter(|touch| touch.is_written && touch.when.position >= source.first_kept);
    shown.chain(edits.map(|touch| touch.text.as_str())).flat_map(str::lines).map(str::trim).collect()
}

fn paragraphs(lines: &[String]) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut start = 0;
    for (at, line) in lines.iter().enumerate() {
        let count = at + 1 - start;
        if (line.trim().is_empty() && count >= LEAST_BLOCK_LINES) || count == MOST_BLOCK_LINES || at + 1 == lines.len()
        {
            found.push(start..at + 1);
            start = at + 1;
        }
    }
    found
}

/// Raises the blocks that hold what the agent is turning to.
fn favour(blocks: &mut [Block], focus: &Focus) {
    for of_stretch in blocks.chunk_by_mut(|a, b| std::ptr::eq(a.stretch, b.stretch)) {
        let definitions = focus.definitions_in(&of_stretch[0].stretch.lines);
        for block in of_stretch {
            if definitions.iter().any(|lines| lines.start < block.lines.end && block.lines.start < lines.end) {
                block.worth += DEFINITION_WORTH;
            }
        }
    }
    let held: Vec<_> = blocks.iter().map(|block| focus.identifiers_in(block.text())).collect();
    let mut holders: FxHashMap<&str, f64> = FxHashMap::default();
    held.iter().flatten().for_each(|name| *holders.entry(name).or_default() += 1.0);
    for (block, names) in blocks.iter_mut().zip(&held) {
        block.worth += names.iter().map(|name| IDENTIFIER_WORTH / holders[name]).fold(0.0, f64::max);
        if focus.has_file(block.file) {
            block.worth *= NAMED_FILE_FACTOR;
        }
    }
}

fn mark_best(blocks: &mut [Block], source: &Source, mut room: usize) {
    let mut by_worth: Vec<usize> = (0..blocks.len()).filter(|&at| blocks[at].worth >= LEAST_WORTH).collect();
    by_worth.sort_by(|&a, &b| blocks[b].worth.total_cmp(&blocks[a].worth));
    for at in by_worth {
        let block = &blocks[at];
        let joins_earlier = at > 0 && blocks[at - 1].is_chosen && blocks[at - 1].is_followed_by(block);
        let joins_later = blocks.get(at + 1).is_some_and(|next| next.is_chosen && block.is_followed_by(next));
        let label = LABEL_BYTES + source.path(&block.file.path).len();
        let text: usize = block.text().iter().map(|line| line.len() + 1).sum();
        let freed = label * (usize::from(joins_earlier) + usize::from(joins_later));
        if let Some(rest) = (room + freed).checked_sub(text + label) {
            room = rest;
            blocks[at].is_chosen = true;
        }
    }
}

/// `run` is blocks that follow one another.
fn part(run: &[Block], source: &Source) -> Part {
    let Block { file, stretch, .. } = run[0];
    let lines = run[0].lines.start..run[run.len() - 1].lines.end;
    let extent = stretch.first.map(|first| {
        let from = first.saturating_add(lines.start);
        let rest = match (from, stretch.reaches_end && lines.end == stretch.lines.len()) {
            (1, true) => " (the whole file)",
            (_, true) => " (to its end)",
            (_, false) => "",
        };
        format!(", lines {from}-{}{rest}", first.saturating_add(lines.end - 1))
    });
    let label = format!("{}{}, {}", source.path(&file.path), extent.unwrap_or_default(), stretch.standing);
    Part::data(&label, &(stretch.lines[lines].join("\n") + "\n"))
}

/// The model finds these after the checkpoint, and could take them for newer than it.
fn outdated_reads(source: &Source) -> Vec<String> {
    let results = &source.transcript.results;
    let reads = results.records.range(source.first_kept..).filter_map(|(&position, record)| {
        let Span(first, _) = record.span?;
        let file = &results.files.all[*record.files.first()?];
        let last = first.saturating_add(record.lines - 1);
        (file.changed_at > Some(position)).then(|| format!("{}, lines {first}-{last}", source.path(&file.path)))
    });
    let mut seen = FxHashSet::default();
    reads.filter(|read| seen.insert(read.clone())).collect()
}
