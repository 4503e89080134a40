//! Folds a line, or a few lines, that repeat back to back.

use super::sheet::Sheet;

const LONGEST_BLOCK: usize = 8;
const FEWEST_COPIES: usize = 3;

pub fn fold(text: &str) -> Option<String> {
    let mut sheet = Sheet::new(text);
    let mut at = 0;
    while at < sheet.len() {
        let rest = &sheet.lines[at..];
        let copies_of = |size: usize| rest.chunks_exact(size).take_while(|block| *block == &rest[..size]).count();
        let repeat = (1..=LONGEST_BLOCK).map(|size| (size, copies_of(size))).find(|&(_, n)| n >= FEWEST_COPIES);
        let Some((size, copies)) = repeat else {
            at += 1;
            continue;
        };
        let subject = if size == 1 { "line".to_owned() } else { format!("{size} lines") };
        let note = format!("[previous {subject} repeated {} more times]", copies - 1);
        if rest[size..size * copies].iter().map(|line| line.len() + 1).sum::<usize>() > 2 * note.len() {
            sheet.replace_all(at + size..at + size * copies, note);
        }
        at += size * copies;
    }
    sheet.finish()
}
