//! Unified diffs. They stay exact until they pass the limit. Then context goes, and after that whole
//! hunks, with every file still named.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::compact::pattern::{has_any, pattern};
use crate::compact::sheet::Sheet;
use crate::text::cut::char_count;

const NOTICE: &str = "[Context cut. `@@ N` is a line of the new file]";
/// Room for a file's note on what was left out.
const NOTE_CHARS: usize = 32;

struct File {
    header: Range<usize>,
    hunks: Vec<Range<usize>>,
}

/// The byte ranges of the diffs in `text`, which the other stages leave alone.
pub fn ranges(text: &str) -> Vec<Range<usize>> {
    if !has_any(text, &["diff -", "\n+++ "]) {
        return Vec::new();
    }
    let sheet = Sheet::new(text);
    let offset = |at: usize| sheet.lines.get(at).map_or(text.len(), |line| line.as_ptr().addr() - text.as_ptr().addr());
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for file in files_in(&sheet) {
        let (start, end) = (offset(file.header.start), offset(file.hunks.last().unwrap_or(&file.header).end));
        match ranges.last_mut() {
            Some(last) if last.end == start => last.end = end,
            _ => ranges.push(start..end),
        }
    }
    ranges
}

fn files_in(sheet: &Sheet) -> Vec<File> {
    let is_header = pattern!(
        r"^(?:index |(?:old|new|new file|deleted file) mode |(?:dis)?similarity index |(?:rename|copy) (?:from|to) )",
        r"^(?:--- |\+\+\+ |Binary files )",
    );
    let (mut files, mut at) = (Vec::new(), 0);
    while at < sheet.len() {
        let line = sheet.line(at);
        // A test runner's `--- expected` is part of a failure, and no file's diff.
        let is_bare = line.starts_with("--- ") && line.contains(['/', '.']) && sheet.line(at + 1).starts_with("+++ ");
        if !is_bare && !line.starts_with("diff -") {
            at += 1;
            continue;
        }
        let mut file = File { header: at..sheet.end_of(at + 1, |line| is_header.is_match(line)), hunks: Vec::new() };
        at = file.header.end;
        while sheet.line(at).starts_with("@@") {
            let end = hunk_end(sheet, at);
            file.hunks.push(at..end);
            at = end;
        }
        files.push(file);
    }
    files
}

/// Counts lines as the hunk's header says, since what follows may also start with a space or a dash.
fn hunk_end(sheet: &Sheet, start: usize) -> usize {
    let counts = pattern!(r"^@@ -\d+,?(\d*) \+\d+,?(\d*) @@").groups(sheet.line(start));
    let [mut old, mut new] = counts.map_or([i64::MAX; 2], |counts| counts.map(|count| count.parse().unwrap_or(1)));
    let mut at = start + 1;
    while let Some(mark @ (' ' | '+' | '-' | '\\')) = sheet.line(at).chars().next() {
        if old <= 0 && new <= 0 && mark != '\\' {
            break;
        }
        old -= i64::from(matches!(mark, ' ' | '-'));
        new -= i64::from(matches!(mark, ' ' | '+'));
        at += 1;
    }
    at
}

/// Fits the diffs in `text` to `budget`, as far as that can be done.
pub fn fit(text: &str, budget: usize) -> Option<String> {
    if ranges(text).is_empty() || char_count(text) <= budget {
        return None;
    }
    let mut sheet = Sheet::new(text);
    let files = files_in(&sheet);
    let mut spent = char_count(text) + NOTICE.len() + 1;
    let mut hunks = Vec::new();
    for (index, file) in files.iter().enumerate() {
        let header = short_header(&sheet.lines[file.header.clone()]);
        let whole = &sheet.lines[file.header.start..file.hunks.last().unwrap_or(&file.header).end];
        spent = (spent + char_count(&header) + 1).saturating_sub(whole.iter().map(|line| char_count(line) + 1).sum());
        hunks.extend(file.hunks.iter().flat_map(|lines| Hunk::split(&sheet, index, lines.clone())));
        file.hunks.iter().for_each(|lines| sheet.drop_all(lines.clone()));
        sheet.replace_all(file.header.clone(), if index == 0 { format!("{NOTICE}\n{header}") } else { header });
    }
    if spent + hunks.iter().map(|hunk| hunk.cost).sum::<usize>() > budget {
        choose(&mut hunks, budget.saturating_sub(spent + files.len() * NOTE_CHARS));
    }
    for of_file in hunks.chunk_by(|a, b| a.file == b.file) {
        let left_out: usize = of_file.iter().map(|hunk| hunk.changes.len() - hunk.shown).sum();
        for (index, hunk) in of_file.iter().enumerate() {
            let note =
                (index + 1 == of_file.len() && left_out > 0).then(|| format!("[… {left_out} changed lines cut]"));
            let place = (hunk.shown > 0).then_some(&*hunk.place);
            let lines: Vec<&str> =
                place.into_iter().chain(hunk.changes[..hunk.shown].iter().copied()).chain(note.as_deref()).collect();
            if !lines.is_empty() {
                sheet.replace(hunk.at, lines.join("\n"));
            }
        }
    }
    sheet.finish()
}

/// The file's name once, and whatever else happened to it.
fn short_header(lines: &[&str]) -> String {
    let paths = lines[0].strip_prefix("diff --git a/");
    let same_path = paths.and_then(|paths| paths.split_once(" b/")).filter(|(old, new)| old == new);
    let first = same_path.map_or(lines[0].to_owned(), |(path, _)| format!("diff {path}"));
    let is_implied = |line: &str| lines[0].starts_with("diff ") && pattern!(r"^(?:index|---|\+\+\+) ").is_match(line);
    [&*first]
        .into_iter()
        .chain(lines[1..].iter().copied().filter(|line| !is_implied(line)))
        .collect::<Vec<_>>()
        .join("\n")
}

struct Hunk<'a> {
    file: usize,
    at: usize,
    place: String,
    changes: Vec<&'a str>,
    cost: usize,
    /// How many of `changes` are shown.
    shown: usize,
}

impl<'a> Hunk<'a> {
    /// Splits a hunk at its context, so that lines shown together are neighbours in the file.
    fn split(sheet: &Sheet<'a>, file: usize, lines: Range<usize>) -> Vec<Self> {
        let header = sheet.line(lines.start);
        // In a merge's combined diff, either of two columns can mark a change.
        let context = if header.starts_with("@@@") { "  " } else { " " };
        let first = pattern!(r" \+(\d+)").group(header).and_then(|line| line.parse::<u32>().ok());
        let (mut hunks, mut at, mut number) = (Vec::new(), lines.start + 1, first.unwrap_or(1) as usize);
        for run in sheet.lines[at..lines.end].chunk_by(|a, b| a.starts_with(context) == b.starts_with(context)) {
            if !run[0].starts_with(context) {
                let place = format!("@@ {number}");
                let cost = run.iter().chain([&&*place]).map(|line| char_count(line) + 1).sum();
                hunks.push(Self { file, at, place, shown: run.len(), changes: run.to_vec(), cost });
            }
            at += run.len();
            number += run.iter().filter(|line| !line.starts_with(['-', '\\'])).count();
        }
        hunks
    }

    /// The words that only one side has, which are the same for every hunk of a rename.
    fn edit(&self) -> Vec<&'a str> {
        let words = |mark: char| -> FxHashSet<&str> {
            let side = self.changes.iter().filter(|line| line.starts_with(mark));
            side.flat_map(|line| line[1..].split(|c: char| !c.is_alphanumeric())).collect()
        };
        let mut edit: Vec<&str> = words('-').symmetric_difference(&words('+')).copied().collect();
        edit.sort_unstable();
        edit
    }
}

/// Spends `room` on edits not seen before, smallest first, and then on the rest.
fn choose(hunks: &mut [Hunk], mut room: usize) {
    let mut seen = FxHashSet::default();
    let mut order: Vec<_> =
        hunks.iter().enumerate().map(|(at, hunk)| (!seen.insert(hunk.edit()), hunk.cost, at)).collect();
    order.sort_unstable();
    let mut too_large = Vec::new();
    for (_, cost, at) in order {
        match room.checked_sub(cost) {
            Some(rest) => room = rest,
            None => too_large.push(at),
        }
    }
    // What is left shows how the large ones start.
    let share = (room / too_large.len().max(1)).max(room.min(500));
    for at in too_large {
        let (hunk, allowance) = (&mut hunks[at], share.min(room));
        let mut cost = hunk.place.len() + 1;
        let fits = |line: &&&str| {
            cost += char_count(line) + 1;
            cost <= allowance
        };
        hunk.shown = hunk.changes.iter().take_while(fits).count();
        room -= if hunk.shown > 0 { allowance } else { 0 };
    }
}
