//! grep, rg and pi's grep tool. A file's first hit is unchanged, and the others lose only its path.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::compact::document::{Document, Lines, Protection};
use crate::compact::pattern::pattern;
use crate::compact::stage::Stage;

/// Bounds the search for where a path ends in a minified line.
const LONGEST_PATH: usize = 400;

/// The hits in one file.
pub struct File<'a> {
    pub lines: Range<usize>,
    pub path: &'a str,
}

/// `is_search` says that a search printed the document. Otherwise its
/// lines have to look unlike diagnostics.
pub fn group<'a>(document: &mut Document<'a>, is_search: bool) -> Vec<File<'a>> {
    let lines = document.lines;
    let rule = document.rule(Stage::Search, "repeated path", Protection::Open);
    let mut files = files_in(lines, is_search);
    files.retain(|file| file.lines.clone().all(|at| document.is_free(at, rule)));
    for file in &files {
        document.put_under(file.lines.start, file.lines.clone());
        for at in file.lines.clone().skip(1) {
            if let Some(hit) = lines[at].strip_prefix(file.path) {
                document.rewrite(at, &format!("  {}", &hit[usize::from(is_numbered(hit))..]), rule);
            }
        }
    }
    files
}

/// The files of a search that went through several, whatever has become of their lines. Empty for other text.
pub fn searched_files(lines: Lines<'_>) -> Vec<File<'_>> {
    let mut files = files_in(lines, true);
    let runs = files.len();
    let mut seen = FxHashSet::default();
    files.retain(|file| seen.insert(file.path));
    // A search is done with one file before the next. Names that keep coming back are part of a log's records.
    if files.len() > 1 && files.len() * 2 > runs { files } else { Vec::new() }
}

/// The file that a line names, if it looks like a search's hit.
pub fn path_of<'a>(lines: Lines<'a>, at: usize) -> Option<&'a str> {
    path_at(lines, at, true).map(|(path, _)| path)
}

fn is_numbered(hit: &str) -> bool {
    pattern!(r"^(?::\d+:|-\d+-)").is_match(hit)
}

fn files_in<'a>(lines: Lines<'a>, is_search: bool) -> Vec<File<'a>> {
    let mut files = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        let Some((path, numbered)) = path_at(lines, at, is_search) else {
            at += 1;
            continue;
        };
        let is_hit = |line: &str| {
            line.strip_prefix(path).is_some_and(|hit| if numbered { is_numbered(hit) } else { hit.starts_with(':') })
        };
        let mut end = lines.end_of(at + 1, is_hit);
        while lines.line(end) == "--" && is_hit(lines.line(end + 1)) {
            end = lines.end_of(end + 1, is_hit);
        }
        files.push(File { lines: at..end, path });
        at = end;
    }
    files
}

/// A path can itself hold `-12-` or `:12:`, so a split counts only if it leaves a file's name, or
/// if a hit nearby confirms it.
fn path_at<'a>(lines: Lines<'a>, at: usize, is_search: bool) -> Option<(&'a str, bool)> {
    let line = lines.line(at);
    if !is_search {
        return pattern!(r"^([^\s:]+\.[a-zA-Z]\w*):\d+:(?:[^ 0-9]|  )").group(line).map(|path| (path, true));
    }
    // A log's record may start with a date that has slashes, or name a source file after its time.
    let is_path = |path: &&str| !pattern!(r"^ |^\d+(?:[:-]|$)|\d:\d\d:\d\d|\d[ T]\d\d?$|\[\d+/").is_match(path);
    let splits = line.match_indices([':', '-']).map(|(end, _)| end).take_while(|&end| end < LONGEST_PATH);
    let paths: Vec<&str> =
        splits.filter(|&end| is_numbered(&line[end..])).map(|end| &line[..end]).filter(is_path).collect();
    let is_confirmed = |path: &&&str| {
        let hits = (at..at + 20).filter_map(|at| lines.line(at).strip_prefix(**path));
        (path.contains(['/', '\\']) || pattern!(r"^[a-zA-Z][\w.-]*$").is_match(path))
            && !path.contains(':')
            && hits.into_iter().any(|hit| hit.starts_with(':') && is_numbered(hit))
    };
    // A rotated log ends in a number or a date. Only a log's name is telling enough to allow spaces before it.
    let unnumbered = pattern!(
        r"^([^\s:]*(?:/[^\s:]+|\.[a-zA-Z]\w*(?:[.-]\d+)*)|[a-zA-Z][\w-]*\.\d+):",
        r"^([^\s:][^:]*\.log(?:[.-]\w+)*):",
    );
    let unnumbered = unnumbered.group(line);
    let named = paths.iter().find(|path| pattern!(r"\.[a-zA-Z]\w{0,9}$").is_match(path));
    let numbered = named.or_else(|| paths.iter().find(is_confirmed)).filter(|path| {
        unnumbered.is_none_or(|first| {
            // In `a.log:see b.rs:12:`, the numbered path is part of the hit.
            path.len() <= first.len() || !pattern!(r"\.[a-zA-Z]\w*$").is_match(first)
        })
    });
    numbered.map(|path| (*path, true)).or(unnumbered.map(|path| (path, false)))
}
