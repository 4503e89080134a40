//! `git log`: a commit's header goes on one line with its subject, and its body stays.
//! An author's address is given the first time.

use rustc_hash::FxHashSet;

use super::claims::Claims;
use crate::compact::document::{Document, Lines, Protection, is_blank, squeeze};
use crate::compact::pattern::pattern;

/// Whoever asks for fewer commits wants their details.
const FEWEST_COMMITS: usize = 4;
const HASH_DIGITS: usize = 10;

/// A commit's message may quote any tool, and is not that tool's output.
pub fn protect_messages(document: &mut Document) {
    let lines = document.lines;
    let mut at = 0;
    while at < lines.len() {
        at += 1;
        if lines[at - 1].starts_with("commit ") && pattern!(r"^commit [0-9a-f]{7}").is_match(lines[at - 1]) {
            let start = lines.end_of(at, |line| !is_blank(line));
            at = lines.end_of(start, |line| is_blank(line) || line.starts_with("    "));
            document.protect(start..at, Protection::Exact);
        }
    }
}

pub fn read(claims: &mut Claims) {
    let lines = claims.lines;
    let rule = claims.rule;
    let document = &mut *claims.document;
    let headers = (0..lines.len()).filter(|&at| document.protection(at) == Protection::Open);
    let mut authors = FxHashSet::default();
    let headers: Vec<(usize, usize, String)> = headers.filter_map(|at| header_at(lines, at, &mut authors)).collect();
    if headers.len() < FEWEST_COMMITS {
        return;
    }
    for (start, body, header) in headers {
        document.merge(start..body, &header, rule);
        let is_stat = |line: &str| pattern!(r"^ \S.* \| +(?:\d|Bin)", r"^ \d+ files? changed").is_match(line);
        let end = lines.end_of(body, |line| line.is_empty() || line.starts_with("    ") || is_stat(line));
        document.put_under(start, body..end);
        for at in body..end {
            match lines[at] {
                line if is_blank(line) => document.drop(at, rule),
                line if is_stat(line) => document.rewrite(at, &format!(" {}", squeeze(line)), rule),
                _ => {}
            }
        }
    }
}

/// The lines from `commit` to the subject, and the one line that replaces them.
fn header_at<'a>(lines: Lines<'a>, start: usize, authors: &mut FxHashSet<&'a str>) -> Option<(usize, usize, String)> {
    let [hash, refs] = pattern!(r"^commit ([0-9a-f]{40,64})((?: \(.*\))?)$").groups(lines.line(start))?;
    let merge = lines.line(start + 1).strip_prefix("Merge: ");
    let at = start + 1 + usize::from(merge.is_some());
    let [in_full, name] = pattern!(r"^Author: ((.*?) ?<.*>)$").groups(lines.line(at))?;
    let date = lines.line(at + 1).strip_prefix("Date:")?.trim();
    let subject = lines.line(at + 3).strip_prefix("    ").filter(|_| lines.line(at + 2).is_empty())?;
    let day = pattern!(r"^\w{3} (\w{3} \d+)( \d\d:\d\d):\d\d( \d{4})")
        .groups(date)
        .map_or(date.into(), |[day, time, year]| [day, year, time].concat());
    let author = if authors.insert(in_full) { in_full } else { name };
    let parents = merge.map_or(String::new(), |parents| format!(" (merge of {parents})"));
    Some((start, at + 4, format!("{}{refs}{parents} {day} {author}: {subject}", &hash[..HASH_DIGITS])))
}
