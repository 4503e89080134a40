//! One path a line, as `find` prints them. Neighbours in one folder share a line.

use rustc_hash::FxHashMap;

use crate::compact::pattern::pattern;
use crate::compact::shape::shape_of;
use crate::compact::sheet::Sheet;

/// A shorter list is more useful as it is, ready to copy from.
const FEWEST_PATHS: usize = 20;

fn split(line: &str) -> Option<(&str, &str)> {
    let is_path = line.len() < 400 && pattern!(r"^(?:[A-Z]:)?[^\s:,]*[/\\](?:[^\s:,]+ ?)*[^\s:,/\\]$").is_match(line);
    is_path.then(|| line.split_at(line.rfind(['/', '\\']).map_or(0, |slash| slash + 1)))
}

pub fn fold(sheet: &mut Sheet, budget: usize) {
    let mut at = 0;
    while at < sheet.len() {
        let paths: Vec<(&str, &str)> = sheet.lines[at..].iter().map_while(|line| split(line)).collect();
        if paths.len() >= FEWEST_PATHS {
            let folders: Vec<Folder> = paths.chunk_by(|a, b| a.0 == b.0).map(Folder::new).collect();
            let render = |cap| folders.iter().map(|folder| folder.render(cap)).collect::<Vec<_>>().join("\n");
            let longest = folders.iter().map(|folder| folder.names.len()).max().unwrap_or(0);
            let cap = super::largest_cap(longest, budget, |cap| render(cap).len());
            sheet.replace_all(at..at + paths.len(), render(cap));
        }
        at += paths.len() + 1;
    }
}

struct Folder<'a> {
    path: &'a str,
    /// Each with its rank: the odd names come before the second of any numbered series.
    names: Vec<(&'a str, usize)>,
}

impl<'a> Folder<'a> {
    fn new(paths: &[(&'a str, &'a str)]) -> Self {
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
        Self { path: paths[0].0, names }
    }

    fn render(&self, cap: usize) -> String {
        let shown: Vec<&str> = self.names.iter().filter(|&&(_, rank)| rank < cap).map(|&(name, _)| name).collect();
        match (self.names.len(), self.names.len() - shown.len()) {
            (1, _) => format!("{}{}", self.path, self.names[0].0),
            (_, 0) => format!("{}{{{}}}", self.path, shown.join(", ")),
            (_, more) => format!("{}{{{}}} [+{more} more]", self.path, shown.join(", ")),
        }
    }
}
