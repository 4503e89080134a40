//! The lines of a file that a checkpoint may quote: those that the agent has seen or written, and that still hold.
//! Text on disk that the agent has not seen is never quoted, since its reads may be masked or forbidden.

use rustc_hash::FxHashSet;

use super::disk::OnDisk;
use super::source::Source;
use crate::transcript::{File, Standing, with_plain_line_ends};

/// Fewer known lines than this in a row are a chance likeness to another part of the file.
const LEAST_TELLING_LINES: usize = 3;

/// Lines that follow one another in a file.
pub struct Stretch {
    /// The number of the first line, if it is known.
    pub first: Option<usize>,
    pub lines: Vec<String>,
    pub reaches_end: bool,
    /// For the label: how far the text can be relied on.
    pub standing: &'static str,
}

/// What can be quoted of one file.
#[derive(Default)]
pub struct Known {
    pub stretches: Vec<Stretch>,
    /// The file on disk is not as the agent last saw it.
    pub differs: bool,
}

/// Whether a line says enough to be recognised, unlike `}` or `else:`.
pub fn is_telling(line: &str) -> bool {
    const LEAST_BYTES: usize = 8;
    line.trim().len() >= LEAST_BYTES
}

/// `is_local` says whether the agent's files are on this machine at all.
pub fn known(file: &File, on_disk: &OnDisk, is_local: bool, source: &Source) -> Known {
    match on_disk {
        OnDisk::Text(text) => checked(file, &with_plain_line_ends(text), source),
        OnDisk::Unknown if !is_local && !source.is_hand_over() => Known { stretches: remembered(file), differs: false },
        OnDisk::Gone => Known { stretches: Vec::new(), differs: true },
        OnDisk::Other | OnDisk::Unknown => Known::default(),
    }
}

/// The known lines where the disk has them now, so a formatter's run costs only the lines that it changed.
fn checked(file: &File, on_disk: &str, source: &Source) -> Known {
    let contents = &file.contents;
    let seen: Vec<_> = contents.excerpts.iter().map(|excerpt| source.cleaned(&excerpt.text)).collect();
    let written = contents.touches.iter().filter(|touch| touch.is_written);
    let written: Vec<_> = written.map(|touch| source.cleaned(&touch.text)).collect();
    let read = contents.touches.iter().filter(|touch| !touch.is_written);
    let read: Vec<_> = read.map(|touch| source.cleaned(&touch.text)).collect();
    let seen_lines: FxHashSet<&str> = seen.iter().chain(&read).flat_map(|text| text.lines()).map(str::trim).collect();
    let written_lines: FxHashSet<&str> = written.iter().flat_map(|text| text.lines()).map(str::trim).collect();
    let is_known = |line: &str| seen_lines.contains(line.trim()) || written_lines.contains(line.trim());

    let lines: Vec<&str> = on_disk.lines().collect();
    let mut stretches = Vec::new();
    let mut first = 1;
    for run in lines.chunk_by(|a, b| is_known(a) == is_known(b)) {
        let telling = || run.iter().filter(|line| is_telling(line));
        let is_sure = telling().count() >= LEAST_TELLING_LINES
            || telling().any(|line| written_lines.contains(line.trim()))
            || seen.iter().any(|text| text.lines().eq(run.iter().copied()));
        if is_known(run[0]) && is_sure {
            let reaches_end = first + run.len() > lines.len();
            let lines = run.iter().map(|&line| line.to_owned()).collect();
            stretches.push(Stretch { first: Some(first), lines, reaches_end, standing: "current" });
        }
        first += run.len();
    }
    let differs = contents.excerpts.iter().any(|excerpt| {
        let text = excerpt.text.trim_end();
        !on_disk.contains(text) || (excerpt.reaches_end && !on_disk.trim_end().ends_with(text))
    });
    Known { stretches, differs }
}

/// What the session alone shows, for tools that run on another machine.
fn remembered(file: &File) -> Vec<Stretch> {
    let lines = |text: &str| text.lines().map(str::to_owned).collect();
    let excerpts = file.contents.excerpts.iter().filter_map(|excerpt| {
        let standing = match excerpt.standing {
            Standing::Current => "as you last read or edited it",
            Standing::Doubted => "as you last saw it, but it may have changed",
            Standing::Outdated => return None,
        };
        Some(Stretch {
            first: Some(excerpt.first),
            lines: lines(&excerpt.text),
            reaches_end: excerpt.reaches_end,
            standing,
        })
    });
    let edits = file.contents.touches.iter().filter(|touch| touch.is_unplaced).map(|touch| Stretch {
        first: None,
        lines: lines(&touch.text),
        reaches_end: false,
        standing: "as an edit of yours wrote it",
    });
    excerpts.chain(edits).collect()
}
