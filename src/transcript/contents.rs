//! What the agent knows of a file's text: the stretches that it has read or written, with its own edits applied.
//! All of it has LF line ends and no byte order mark, which is how pi's edit tool matches text.

use std::borrow::Cow;

/// Bounds the memory and the work for a file that is edited all day. No checkpoint has room for more.
const MOST_KEPT: usize = 40;

/// Text that one result showed, or that one call wrote.
#[derive(Debug)]
pub struct View {
    pub text: String,
    /// Of the result.
    pub position: usize,
    /// It is a stretch of the file and nothing else, and the session shows no change that we could not follow.
    /// Any other text is quoted only where the disk has it.
    pub is_sure: bool,
}

/// What is known of one file, the oldest first.
#[derive(Debug, Default)]
pub struct Contents {
    pub views: Vec<View>,
    /// What the agent's edits and writes brought in. Each is within one of the views, until it is replaced.
    pub edits: Vec<View>,
}

/// `text` as this module holds it.
pub fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if text.contains('\r') { Cow::Owned(text.replace("\r\n", "\n")) } else { Cow::Borrowed(text) }
}

fn add(list: &mut Vec<View>, text: &str, position: usize, is_sure: bool) {
    list.push(View { text: text.to_owned(), position, is_sure });
    list.drain(..list.len().saturating_sub(MOST_KEPT));
}

impl Contents {
    /// Follows a result that showed `text`, which `is_exact` if it is a stretch of the file and nothing else.
    pub(super) fn read(&mut self, text: &str, position: usize, is_exact: bool) {
        let text = with_plain_line_ends(text);
        self.views.retain(|view| view.text != text);
        add(&mut self.views, &text, position, is_exact);
    }

    /// Follows a read of the whole file, which says more than all before it.
    pub(super) fn read_whole(&mut self, text: &str, position: usize) {
        self.views.clear();
        self.read(text, position, true);
    }

    pub(super) fn write(&mut self, text: &str, position: usize) {
        self.read_whole(text, position);
        self.edits.clear();
        add(&mut self.edits, &with_plain_line_ends(text), position, true);
    }

    /// Follows an edit that succeeded.
    pub(super) fn replace(&mut self, old: &str, new: &str, position: usize) {
        let old = with_plain_line_ends(old);
        let new = with_plain_line_ends(new);
        let mut is_placed = false;
        for view in &mut self.views {
            let has_it = view.text.matches(&*old).count() == 1;
            is_placed |= has_it && view.is_sure;
            if has_it {
                view.text = view.text.replacen(&*old, &new, 1);
            } else if shares_a_lost_line(&view.text, &old, &new) {
                view.is_sure = false;
            }
        }
        for edit in &mut self.edits {
            edit.text = edit.text.replacen(&*old, &new, 1);
        }
        if !is_placed {
            add(&mut self.views, &new, position, true);
        }
        add(&mut self.edits, &new, position, true);
    }

    /// The file has changed in a way that we cannot follow, such as by `sed -i`.
    pub(super) fn outdate(&mut self) {
        self.views.iter_mut().for_each(|view| view.is_sure = false);
    }
}

/// Whether replacing `old` with `new` took away a line that `text` has too, so that `text` may no longer hold.
fn shares_a_lost_line(text: &str, old: &str, new: &str) -> bool {
    let is_lost = |line: &&str| line.contains(char::is_alphanumeric) && !new.contains(line);
    old.contains(text.trim()) || old.lines().map(str::trim).filter(is_lost).any(|line| text.contains(line))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn a_sure_view_is_in_the_file(steps in vec((any::<bool>(), 0..40usize, 1..12usize, 0..4usize), 1..20)) {
            let mut file: Vec<String> = (0..40).map(|line| format!("<line {line}>\n")).collect();
            let mut contents = Contents::default();
            for (step, (is_read, from, count, added)) in steps.into_iter().enumerate() {
                let from = from.min(file.len());
                let to = (from + count).min(file.len());
                if from == to {
                    continue;
                }
                if is_read {
                    contents.read(&file[from..to].concat(), step, true);
                } else {
                    let new: Vec<String> = (0..added).map(|line| format!("<edit {step} {line}>\n")).collect();
                    contents.replace(&file[from..to].concat(), &new.concat(), step);
                    file.splice(from..to, new);
                }
                for view in contents.views.iter().filter(|view| view.is_sure) {
                    prop_assert!(file.concat().contains(&view.text));
                }
            }
        }
    }
}
