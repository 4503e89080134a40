//! `ls -l`. Every row keeps one layout, and the columns that all rows share are given once, above them.

use super::claims::Claims;
use crate::compact::document::squeeze;
use crate::compact::pattern::pattern;

/// Fewer rows do not pay for the line that gives what they share.
const FEWEST_ENTRIES: usize = 4;

struct Entry<'a> {
    at: usize,
    mode: &'a str,
    links: &'a str,
    /// With the group.
    owner: String,
    size: &'a str,
    date: String,
    name: &'a str,
}

pub fn read(claims: &mut Claims) {
    let columns = pattern!(
        r"^([-dl][-rwxsStT]{9}[.+@]?) +(\d+) +(\S+ +\S+) +([0-9.,]+[BKMGT]?) +((?:\w{3} +\d+|\d+ \w{3}\.?) +[0-9:]{4,5}|[0-9-]{10} \d\d:\d\d) (.+)$"
    );
    let entry = |(at, line)| {
        let [mode, links, owner, size, date, name] = columns.groups(line)?;
        Some(Entry { at, mode, links, owner: squeeze(owner), size, date: squeeze(date), name })
    };
    let entries: Vec<Entry> = claims.lines.numbered().filter_map(entry).collect();
    for listing in entries.chunk_by(|a, b| a.at + 1 == b.at).filter(|listing| listing.len() >= FEWEST_ENTRIES) {
        let first = &listing[0];
        let end = listing[0].at + listing.len();
        // A row that is not understood, such as a device's, would be left in another layout.
        let is_row = |at: usize| pattern!(r"^[-bcdlps][-rwxsStT?]{9}").is_match(claims.lines.line(at));
        let is_whole = !is_row(end) && !is_row(first.at.wrapping_sub(1));
        if !is_whole || !(first.at..end).all(|at| claims.document.is_free(at, claims.rule)) {
            continue;
        }
        for (entry, row) in listing.iter().zip(rows(listing)) {
            claims.document.rewrite(entry.at, &row, claims.rule);
        }
        claims.document.put_under(first.at, first.at..end);
    }
}

/// The first comes with the line of what all share.
fn rows(listing: &[Entry]) -> Vec<String> {
    let first = &listing[0];
    let shares_owner = listing.iter().all(|entry| entry.owner == first.owner);
    let shares_date = listing.iter().all(|entry| entry.date == first.date);
    // If all files have one mode and all folders another, a folder's slash says which a row has.
    let modes = ['-', 'd'].map(|kind| listing.iter().map(|entry| entry.mode).find(|mode| mode.starts_with(kind)));
    let shares_modes = listing.iter().all(|entry| modes.contains(&Some(entry.mode)));
    // A folder's count of links says nothing, and a file's is nearly always 1.
    let has_links = listing.iter().any(|entry| entry.mode.starts_with('-') && entry.links != "1");

    let row = |Entry { mode, links, owner, size, date, name, .. }: &Entry| {
        let owner = (!shares_owner).then_some(&**owner);
        let date = (!shares_date).then_some(&**date);
        let cells =
            [(!shares_modes).then_some(*mode), has_links.then_some(*links), owner, Some(*size), date, Some(*name)];
        let slash = if shares_modes && mode.starts_with('d') && !name.ends_with('/') { "/" } else { "" };
        cells.into_iter().flatten().collect::<Vec<_>>().join(" ") + slash
    };
    let mut rows: Vec<String> = listing.iter().map(row).collect();
    let modes = modes.into_iter().flatten().collect::<Vec<_>>().join(" or ");
    let shared =
        [shares_modes.then_some(&*modes), shares_owner.then_some(&*first.owner), shares_date.then_some(&*first.date)];
    let shared: Vec<&str> = shared.into_iter().flatten().collect();
    if !shared.is_empty() {
        rows[0] = format!("[all: {}]\n{}", shared.join(", "), rows[0]);
    }
    rows
}
