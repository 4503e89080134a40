//! grep, rg and pi's grep tool. A file's first hit is unchanged, and the others lose only its path.

use std::ops::Range;

use crate::compact::limit::clip;
use crate::compact::pattern::pattern;
use crate::compact::sheet::Sheet;
use crate::text::cut::char_count;

/// Past the limit, a hit in a minified file is clipped to this.
const HIT_CHARS: usize = 300;
const LONGEST_PATH: usize = 400;

struct File<'a> {
    lines: Range<usize>,
    path: &'a str,
}

/// `is_search` says that a search printed `text`. Otherwise its lines have to look unlike diagnostics.
pub fn group(text: &str, is_search: bool, budget: usize) -> Option<String> {
    if !is_search && !pattern!(r"(?m)^[^\s:]+\.[a-zA-Z]\w*:\d+:(?:[^ 0-9\n]|  )").is_match(text) {
        return None;
    }
    let mut sheet = Sheet::new(text);
    let files = files_in(&sheet, is_search);
    let whole: Vec<Vec<String>> = files.iter().map(|file| shortened(&sheet, file)).collect();
    let size = |lines: &[String]| lines.iter().map(|line| char_count(line) + 1).sum::<usize>();
    let grouped: usize =
        files.iter().flat_map(|file| &sheet.lines[file.lines.clone()]).map(|line| char_count(line) + 1).sum();
    let room = budget.saturating_sub(char_count(text).saturating_sub(grouped));
    let fits = whole.iter().map(|lines| size(lines)).sum::<usize>() <= room;
    let capped = |lines: &[String], cap: usize| -> Vec<String> {
        let note = (lines.len() > cap).then(|| format!("  [+{} lines]", lines.len() - cap));
        lines.iter().take(cap).map(|line| clip(line, HIT_CHARS).into()).chain(note).collect()
    };
    let longest = whole.iter().map(Vec::len).max()?.min(room);
    let size_at = |cap| whole.iter().map(|lines| size(&capped(lines, cap))).sum();
    let cap = (!fits).then(|| super::largest_cap(longest, room, size_at));
    for (file, lines) in files.into_iter().zip(&whole) {
        sheet.replace_all(file.lines, cap.map_or_else(|| lines.join("\n"), |cap| capped(lines, cap).join("\n")));
    }
    sheet.finish()
}

fn shortened(sheet: &Sheet, file: &File) -> Vec<String> {
    let lines = &sheet.lines[file.lines.clone()];
    let rest = lines[1..].iter().map(|line| match line.strip_prefix(file.path) {
        Some(hit) if is_numbered(hit) => format!("  {}", &hit[1..]),
        Some(hit) => format!("  {hit}"),
        None => (*line).to_owned(),
    });
    [lines[0].to_owned()].into_iter().chain(rest).collect()
}

fn is_numbered(hit: &str) -> bool {
    pattern!(r"^(?::\d+:|-\d+-)").is_match(hit)
}

fn files_in<'a>(sheet: &Sheet<'a>, is_search: bool) -> Vec<File<'a>> {
    let (mut files, mut at) = (Vec::new(), 0);
    while at < sheet.len() {
        let Some((path, numbered)) = path_at(sheet, at, is_search) else {
            at += 1;
            continue;
        };
        let is_hit = |line: &str| {
            line.strip_prefix(path).is_some_and(|hit| if numbered { is_numbered(hit) } else { hit.starts_with(':') })
        };
        let mut end = sheet.end_of(at + 1, is_hit);
        while sheet.line(end) == "--" && is_hit(sheet.line(end + 1)) {
            end = sheet.end_of(end + 1, is_hit);
        }
        files.push(File { lines: at..end, path });
        at = end;
    }
    files
}

/// A path can itself hold `-12-` or `:12:`, so a split counts only if it leaves a file's name, or
/// if a hit nearby confirms it.
fn path_at<'a>(sheet: &Sheet<'a>, at: usize, is_search: bool) -> Option<(&'a str, bool)> {
    let line = sheet.line(at);
    if !is_search {
        return pattern!(r"^([^\s:]+\.[a-zA-Z]\w*):\d+:(?:[^ 0-9]|  )").group(line).map(|path| (path, true));
    }
    let is_path = |path: &&str| !path.starts_with(' ') && !pattern!(r"^\d+(?:[:-]|$)").is_match(path);
    let splits = line.match_indices([':', '-']).map(|(end, _)| end).take_while(|&end| end < LONGEST_PATH);
    let paths: Vec<&str> =
        splits.filter(|&end| is_numbered(&line[end..])).map(|end| &line[..end]).filter(is_path).collect();
    let is_confirmed = |path: &&&str| {
        let hits = (at..at + 20).filter_map(|at| sheet.line(at).strip_prefix(**path));
        path.contains(['/', '\\'])
            && !path.contains(':')
            && hits.into_iter().any(|hit| hit.starts_with(':') && is_numbered(hit))
    };
    let unnumbered = pattern!(r"^([^\s:]*(?:/[^\s:]+|\.[a-zA-Z]\w*)):").group(line);
    let named = paths.iter().find(|path| pattern!(r"\.[a-zA-Z]\w{0,9}$").is_match(path));
    let numbered = named.or_else(|| paths.iter().find(is_confirmed)).filter(|path| {
        unnumbered.is_none_or(|first| {
            // In `a.log:see b.rs:12:`, the numbered path is part of the hit.
            path.len() <= first.len() || !pattern!(r"\.[a-zA-Z]\w*$").is_match(first)
        })
    });
    numbered.map(|path| (*path, true)).or(unnumbered.map(|path| (path, false)))
}
