//! git's status, log and diffs.

pub mod diff;
mod log;

use super::pattern::{has_any, pattern};
use super::sheet::Sheet;

/// Shortens a status or a log. Diffs are data, and [`diff`] touches them only past the limit.
pub fn fold(text: &str) -> Option<String> {
    if !has_any(text, &["  (use \"git ", "\nAuthor: ", " objects: "]) {
        return None;
    }
    let mut sheet = Sheet::new(text);
    // Hints on how to go on with a merge, rebase or bisect stay: they are part of its state.
    let routine = pattern!(
        r#"^  \(use "git (?:add|add/rm|restore|rm|checkout --|reset HEAD)[^"]* ?<file>\.\.\." to (?:update|include|unstage|discard).*\)$"#,
        r"^(?:remote: )?(?:Enumerating|Counting|Compressing|Writing|Receiving|Resolving) (?:objects|deltas): .*done\.\s*$",
    );
    for at in 0..sheet.len() {
        if routine.is_match(sheet.line(at)) {
            sheet.drop(at);
        }
    }
    log::fold(&mut sheet);
    sheet.finish()
}

/// Whether `text` is a log or a commit from its first line on.
pub fn is_history(text: &str) -> bool {
    text.starts_with("commit ") && pattern!(r"^commit [0-9a-f]{40}").is_match(text)
}
