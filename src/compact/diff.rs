//! Unified diffs. They stay exact until they pass the limit. Then context goes, and after that whole
//! hunks, with every file still named.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::document::{Document, Lines, Protection, Rule, line_span};
use super::pattern::pattern;
use super::stage::Stage;
use crate::text::cut::char_count;

const NOTICE: &str = "[Context cut. `@@ N` is a line of the new file]";
/// Room for a file's note on what was left out.
const NOTE_CHARS: usize = 48;

struct File {
    header: Range<usize>,
    hunks: Vec<Range<usize>>,
}

impl File {
    fn lines(&self) -> Range<usize> {
        self.header.start..self.hunks.last().unwrap_or(&self.header).end
    }
}

/// Even a diff's carriage returns are data.
pub fn protect(document: &mut Document) {
    files_in(document.lines).iter().for_each(|file| document.protect(file.lines(), Protection::Exact));
}

fn files_in(lines: Lines) -> Vec<File> {
    let is_header = pattern!(
        r"^(?:index |(?:old|new|new file|deleted file) mode |(?:dis)?similarity index |(?:rename|copy) (?:from|to) )",
        r"^(?:--- |\+\+\+ |Binary files )",
    );
    let mut files = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        let line = lines.line(at);
        // A test runner's `--- expected` is part of a failure, and no file's diff.
        let is_bare = line.starts_with("--- ") && line.contains(['/', '.']) && lines.line(at + 1).starts_with("+++ ");
        if !is_bare && !line.starts_with("diff -") {
            at += 1;
            continue;
        }
        let mut file = File { header: at..lines.end_of(at + 1, |line| is_header.is_match(line)), hunks: Vec::new() };
        at = file.header.end;
        while lines.line(at).starts_with("@@") {
            let end = hunk_end(lines, at);
            file.hunks.push(at..end);
            at = end;
        }
        files.push(file);
    }
    files
}

/// Counts lines as the hunk's header says, since what follows may also start with a space or a dash.
fn hunk_end(lines: Lines, start: usize) -> usize {
    let counts = pattern!(r"^@@ -\d+,?(\d*) \+\d+,?(\d*) @@").groups(lines.line(start));
    let [mut old, mut new] = counts.map_or([i64::MAX; 2], |counts| counts.map(|count| count.parse().unwrap_or(1)));
    let mut at = start + 1;
    while let Some(mark @ (' ' | '+' | '-' | '\\')) = lines.line(at).chars().next() {
        if old <= 0 && new <= 0 && mark != '\\' {
            break;
        }
        old -= i64::from(matches!(mark, ' ' | '-'));
        new -= i64::from(matches!(mark, ' ' | '+'));
        at += 1;
    }
    at
}

/// Fits the diffs to `budget`, as far as that can be done.
pub fn fit(document: &mut Document, budget: usize) {
    let lines = document.lines;
    let rule = document.rule(Stage::Git, "diff", Protection::Exact);
    let mut files = files_in(lines);
    files.retain(|file| document.can_replace(file.lines(), rule));
    if files.is_empty() {
        return;
    }
    let chars_in =
        |lines: Range<usize>| lines.filter_map(|at| document.shown(at)).map(|line| char_count(line) + 1).sum::<usize>();
    let headers: Vec<String> = files.iter().map(|file| short_header(&lines[file.header.clone()])).collect();
    let others = chars_in(0..lines.len()) - files.iter().map(|file| chars_in(file.lines())).sum::<usize>();
    let named = NOTICE.len() + 1 + headers.iter().map(|header| char_count(header) + 1).sum::<usize>();
    // Other text may be what is too long, and then the diffs still get half.
    let room = budget.saturating_sub(others).max(budget / 2).saturating_sub(named);
    if others > budget && files.iter().map(|file| chars_in(file.lines())).sum::<usize>() <= budget / 4 {
        return;
    }
    let of_files = files.iter().enumerate().flat_map(|(index, file)| file.hunks.iter().map(move |hunk| (index, hunk)));
    let mut hunks: Vec<Hunk> = of_files.flat_map(|(index, hunk)| Hunk::split(lines, index, hunk.clone())).collect();
    if hunks.iter().map(|hunk| hunk.cost).sum::<usize>() > room {
        choose(&mut hunks, room.saturating_sub(files.len() * NOTE_CHARS));
    }
    for of_file in hunks.chunk_by(|a, b| a.file == b.file) {
        show(document, of_file, rule);
    }
    for (index, (file, header)) in files.iter().zip(headers).enumerate() {
        document.replace(file.header.clone(), &if index == 0 { format!("{NOTICE}\n{header}") } else { header }, rule);
        document.drop_all(file.header.end..file.lines().end, rule);
        document.put_under(file.header.start, file.lines());
    }
}

/// Writes what is shown of one file's hunks, and a note on the rest.
fn show(document: &mut Document, hunks: &[Hunk], rule: Rule) {
    let cut: Vec<Range<usize>> = hunks
        .iter()
        .map(|hunk| hunk.at + hunk.shown..hunk.at + hunk.changes.len())
        .filter(|cut| !cut.is_empty())
        .collect();
    let mut note = cut.first().zip(cut.last()).map(|(first, last)| {
        let span = line_span(document.number(first.start), document.number(last.end - 1));
        format!("[… {} changed lines cut in lines {span}]", cut.iter().map(Range::len).sum::<usize>())
    });
    for hunk in hunks.iter().rev() {
        let place = (hunk.shown > 0).then_some(&*hunk.place);
        let note = note.take();
        let shown: Vec<&str> =
            place.into_iter().chain(hunk.changes[..hunk.shown].iter().copied()).chain(note.as_deref()).collect();
        if !shown.is_empty() {
            document.merge(hunk.at..hunk.at + hunk.shown.max(1), &shown.join("\n"), rule);
        }
    }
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
    fn split(lines: Lines<'a>, file: usize, hunk: Range<usize>) -> Vec<Self> {
        let header = lines.line(hunk.start);
        // In a merge's combined diff, either of two columns can mark a change.
        let context = if header.starts_with("@@@") { "  " } else { " " };
        let first = pattern!(r" \+(\d+)").group(header).and_then(|line| line.parse::<u32>().ok());
        let mut hunks = Vec::new();
        let mut at = hunk.start + 1;
        let mut number = first.unwrap_or(1) as usize;
        for run in lines[at..hunk.end].chunk_by(|a, b| a.starts_with(context) == b.starts_with(context)) {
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
        let hunk = &mut hunks[at];
        let allowance = share.min(room);
        let mut cost = hunk.place.len() + 1;
        let fits = |line: &&&str| {
            cost += char_count(line) + 1;
            cost <= allowance
        };
        hunk.shown = hunk.changes.iter().take_while(fits).count();
        room -= if hunk.shown > 0 { allowance } else { 0 };
    }
}
