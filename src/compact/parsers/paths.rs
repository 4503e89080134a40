//! One path a line, as `find` prints them. Neighbours in one folder share a line.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::claims::Claims;
use crate::compact::document::{Document, Lines, Protection, line_span};
use crate::compact::pattern::pattern;
use crate::compact::shape::shape_of;
use crate::compact::stage::Stage;

/// A shorter list is more useful as it is, ready to copy from.
const FEWEST_PATHS: usize = 20;

pub fn read(claims: &mut Claims) {
    group(claims.document);
}

/// Puts the names in each folder on one line.
pub fn group(document: &mut Document) {
    let rule = document.rule(Stage::Search, "repeated folder", Protection::Open);
    for folder in folders_in(document.lines) {
        document.merge(folder.lines.clone(), &folder.render(usize::MAX, document), rule);
    }
}

/// Past the limit, every folder keeps as many names as `budget` allows for all.
pub fn fit(document: &mut Document, budget: usize) {
    let mut folders = folders_in(document.lines);
    let rule = document.rule(Stage::Search, "names in a folder", Protection::Open);
    folders.retain(|folder| document.shown(folder.lines.start).is_some());
    let size_at = |cap| folders.iter().map(|folder| folder.render(cap, document).len() + 1).sum::<usize>();
    let longest = folders.iter().map(|folder| folder.names.len()).max().unwrap_or(0).min(budget);
    let cap = (1..=longest).collect::<Vec<_>>().partition_point(|&cap| size_at(cap) <= budget).max(1);
    for folder in folders {
        let text = folder.render(cap, document);
        document.merge(folder.lines.clone(), &text, rule);
        document.rewrite(folder.lines.start, &text, rule);
        if cap < folder.names.len() {
            document.unmerge(folder.lines.start + cap..folder.lines.end, rule);
        }
    }
}

fn split(line: &str) -> Option<(&str, &str)> {
    let name = line.rfind(['/', '\\']).filter(|_| line.len() < 400)? + 1;
    pattern!(r"^(?:[A-Z]:)?[^\s:,]*[/\\](?:[^\s:,]+ ?)*[^\s:,/\\]$").is_match(line).then(|| line.split_at(name))
}

fn folders_in(lines: Lines<'_>) -> Vec<Folder<'_>> {
    let mut folders = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        let paths: Vec<(&str, &str)> = lines[at..].iter().map_while(|line| split(line)).collect();
        let end = at + paths.len();
        for neighbours in paths.chunk_by(|a, b| a.0 == b.0).filter(|_| paths.len() >= FEWEST_PATHS) {
            folders.push(Folder::new(at, neighbours));
            at += neighbours.len();
        }
        at = end + 1;
    }
    folders
}

struct Folder<'a> {
    lines: Range<usize>,
    path: &'a str,
    /// Each with its rank: the odd names come before the second of any numbered series.
    names: Vec<(&'a str, usize)>,
}

impl<'a> Folder<'a> {
    fn new(start: usize, paths: &[(&'a str, &'a str)]) -> Self {
        let mut seen = FxHashMap::<u64, usize>::default();
        let mut order: Vec<(usize, usize)> = Vec::new();
        for (at, (_, name)) in paths.iter().enumerate() {
            let earlier = seen.entry(shape_of(name, |_| {})).or_default();
            order.push((*earlier, at));
            *earlier += 1;
        }
        order.sort_unstable();
        let mut names: Vec<_> = paths.iter().map(|&(_, name)| (name, 0)).collect();
        order.into_iter().enumerate().for_each(|(rank, (_, at))| names[at].1 = rank);
        Self { lines: start..start + paths.len(), path: paths[0].0, names }
    }

    fn render(&self, cap: usize, document: &Document) -> String {
        let shown: Vec<&str> = self.names.iter().filter(|&&(_, rank)| rank < cap).map(|&(name, _)| name).collect();
        match (self.names.len(), self.names.len() - shown.len()) {
            (1, _) => format!("{}{}", self.path, self.names[0].0),
            (_, 0) => format!("{}{{{}}}", self.path, shown.join(", ")),
            (_, more) => {
                let span = line_span(document.number(self.lines.start), document.number(self.lines.end - 1));
                format!("{}{{{}}} [+{more} more in lines {span}]", self.path, shown.join(", "))
            }
        }
    }
}
