//! `git log`: a commit's header goes on one line with its subject, and its body stays.

use crate::compact::pattern::pattern;
use crate::compact::sheet::{Sheet, is_blank, squeeze};

/// Whoever asks for fewer commits wants their details.
const FEWEST_COMMITS: usize = 4;
const HASH_DIGITS: usize = 10;

pub fn fold(sheet: &mut Sheet) {
    let headers: Vec<(usize, usize, String)> = (0..sheet.len()).filter_map(|at| header_at(sheet, at)).collect();
    if headers.len() < FEWEST_COMMITS {
        return;
    }
    for (start, end, header) in headers {
        sheet.replace_all(start..end, header);
        let is_stat = |line: &str| pattern!(r"^ \S.* \| +(?:\d|Bin)", r"^ \d+ files? changed").is_match(line);
        for at in end..sheet.end_of(end, |line| line.is_empty() || line.starts_with("    ") || is_stat(line)) {
            match sheet.line(at) {
                line if is_blank(line) && at + 1 < sheet.len() => sheet.drop(at),
                line if is_stat(line) => sheet.replace(at, format!(" {}", squeeze(line))),
                _ => {}
            }
        }
    }
}

/// The lines from `commit` to the subject, and the one line that replaces them.
fn header_at(sheet: &Sheet, start: usize) -> Option<(usize, usize, String)> {
    let [hash, refs] = pattern!(r"^commit ([0-9a-f]{40,64})((?: \(.*\))?)$").groups(sheet.line(start))?;
    let merge = sheet.line(start + 1).strip_prefix("Merge: ");
    let at = start + 1 + usize::from(merge.is_some());
    let author = pattern!(r"^Author: (.*?) ?<.*>$").group(sheet.line(at))?;
    let date = sheet.line(at + 1).strip_prefix("Date:")?.trim();
    let subject = sheet.line(at + 3).strip_prefix("    ").filter(|_| sheet.line(at + 2).is_empty())?;
    let day = pattern!(r"^\w{3} (\w{3} \d+) [0-9:]{8}( \d{4})")
        .groups(date)
        .map_or(date.into(), |parts: [_; 2]| parts.concat());
    let parents = merge.map_or(String::new(), |parents| format!(" (merge of {parents})"));
    Some((start, at + 4, format!("{}{refs}{parents} {day} {author}: {subject}", &hash[..HASH_DIGITS])))
}
