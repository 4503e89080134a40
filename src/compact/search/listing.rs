//! `ls -l`. The columns that neighbours share are given once, above them.

use crate::compact::pattern::pattern;
use crate::compact::sheet::{Sheet, squeeze};

const FEWEST_ENTRIES: usize = 4;

struct Entry<'a> {
    at: usize,
    /// Mode, links, owner and group.
    owner: String,
    size: &'a str,
    date: &'a str,
    name: &'a str,
}

pub fn fold(sheet: &mut Sheet) {
    let columns = pattern!(
        r"^([-dl][-rwxsStT]{9}[.+@]? +\d+ +\S+ +\S+) +([0-9.,]+[BKMGT]?) (\w{3} +\d+ +[0-9:]{4,5}|[0-9-]{10} \d\d:\d\d) (.+)$"
    );
    let entry = |(at, line)| {
        columns.groups(line).map(|[owner, size, date, name]| Entry { at, owner: squeeze(owner), size, date, name })
    };
    let entries: Vec<Entry> = sheet.lines.iter().copied().enumerate().filter_map(entry).collect();
    for run in entries.chunk_by(|a, b| a.at + 1 == b.at && a.owner == b.owner).filter(|run| run.len() >= FEWEST_ENTRIES)
    {
        let (first, share_date) = (&run[0], run.iter().all(|entry| entry.date == run[0].date));
        let mut text =
            if share_date { format!("{} {}:", first.owner, first.date) } else { format!("{}:", first.owner) };
        for Entry { size, date, name, .. } in run {
            text += &if share_date { format!("\n{size} {name}") } else { format!("\n{size} {date} {name}") };
        }
        sheet.replace_all(first.at..first.at + run.len(), text);
    }
}
