//! What the agent knows of a file's text: the stretches that it has read or written, with its own edits applied.
//! All of it has LF line ends and no byte order mark, which is how pi's edit tool matches text.

use std::borrow::Cow;

/// Bounds the memory and the work for a file that is edited all day. Older ones no longer weigh in a checkpoint.
const MOST_TOUCHES: usize = 40;

/// Where a result is on the branch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct When {
    pub position: usize,
    pub turn: usize,
}

/// How sure it is that the file still holds a text, going by the session alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Current,
    /// Something has happened that may have changed or moved it, such as a formatter's run.
    Doubted,
    /// The file has been changed in a way that we cannot follow, such as by `sed -i`.
    Outdated,
}

/// Whole lines, one after another in the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Excerpt {
    /// Counted from 1.
    pub first: usize,
    /// Every line ends in a line break.
    pub text: String,
    pub reaches_end: bool,
    pub standing: Standing,
}

/// Text that one call read or wrote. An edit's may start and end within a line.
#[derive(Debug)]
pub struct Touch {
    pub text: String,
    pub when: When,
    pub is_written: bool,
    /// It is an edit to a part of the file that no excerpt holds, and nothing has outdated it since.
    pub is_unplaced: bool,
}

/// What is known of one file.
#[derive(Debug, Default)]
pub struct Contents {
    /// In the file's order, none touching another.
    pub excerpts: Vec<Excerpt>,
    /// The latest, oldest first. They show which lines the agent is working on.
    pub touches: Vec<Touch>,
}

/// `text` as this module holds it.
pub fn with_plain_line_ends(text: &str) -> Cow<'_, str> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    if text.contains('\r') { Cow::Owned(text.replace("\r\n", "\n")) } else { Cow::Borrowed(text) }
}

fn line_count(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

impl Excerpt {
    /// The line after the last.
    fn end(&self) -> usize {
        self.first.saturating_add(line_count(&self.text))
    }

    /// Those of its lines that are from `first` up to `end`.
    fn lines(&self, first: usize, end: usize) -> &str {
        let offset = |line: usize| match line.saturating_sub(self.first).checked_sub(1) {
            None => 0,
            Some(breaks) => {
                memchr::memchr_iter(b'\n', self.text.as_bytes()).nth(breaks).map_or(self.text.len(), |at| at + 1)
            }
        };
        &self.text[offset(first.min(end))..offset(end)]
    }
}

impl Contents {
    /// Follows a read that showed `text` from line `first` on.
    pub(super) fn read(&mut self, first: usize, text: &str, reaches_end: bool, when: When) {
        self.add_excerpt(first, &with_plain_line_ends(text), reaches_end);
        self.glimpse(text, when);
    }

    /// Follows output that shows some of the file among other text. Only the disk can tell which lines are its.
    pub(super) fn glimpse(&mut self, text: &str, when: When) {
        let text = with_plain_line_ends(text);
        self.touches.retain(|touch| touch.is_written || touch.text != text);
        self.add_touch(Touch { text: text.into_owned(), when, is_written: false, is_unplaced: false });
    }

    /// Follows a write of the whole file.
    pub(super) fn write(&mut self, text: &str, when: When) {
        let text = with_plain_line_ends(text);
        *self = Self::default();
        self.add_excerpt(1, &text, true);
        self.add_touch(Touch { text: text.into_owned(), when, is_written: true, is_unplaced: false });
    }

    /// Follows an edit that succeeded.
    pub(super) fn replace(&mut self, old: &str, new: &str, when: When) {
        let old = with_plain_line_ends(old);
        let new = with_plain_line_ends(new);
        let mut is_unplaced = !self.replace_in_excerpts(&old, &new);
        if is_unplaced {
            self.doubt();
            let overlapped = self.excerpts.iter_mut().filter(|excerpt| share_a_lost_line(&excerpt.text, &old, &new));
            overlapped.for_each(|excerpt| excerpt.standing = Standing::Outdated);
        }
        for earlier in self.touches.iter_mut().filter(|touch| touch.is_unplaced) {
            if earlier.text.contains(&*old) {
                earlier.text = earlier.text.replacen(&*old, &new, 1);
                is_unplaced = false;
            } else if share_a_lost_line(&earlier.text, &old, &new) {
                earlier.is_unplaced = false;
            }
        }
        self.add_touch(Touch { text: new.into_owned(), when, is_written: true, is_unplaced });
    }

    /// An edit that could not find text which we have shows that we are out of date.
    pub(super) fn miss(&mut self, old: &str) {
        if self.excerpts.iter().any(|excerpt| excerpt.text.contains(old)) {
            self.doubt();
        }
    }

    /// Whether any excerpt is known to be current.
    pub(super) fn is_trusted(&self) -> bool {
        self.excerpts.iter().any(|excerpt| excerpt.standing == Standing::Current)
    }

    /// The file may have changed.
    pub(super) fn doubt(&mut self) {
        self.excerpts.iter_mut().for_each(|excerpt| excerpt.standing = excerpt.standing.max(Standing::Doubted));
    }

    /// The file has changed. What we knew of it can still be checked against the disk.
    pub(super) fn outdate(&mut self) {
        self.excerpts.iter_mut().for_each(|excerpt| excerpt.standing = Standing::Outdated);
        self.touches.iter_mut().for_each(|touch| touch.is_unplaced = false);
    }

    fn add_touch(&mut self, touch: Touch) {
        self.touches.push(touch);
        self.touches.drain(..self.touches.len().saturating_sub(MOST_TOUCHES));
    }

    fn add_excerpt(&mut self, first: usize, text: &str, reaches_end: bool) {
        let text = if text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
        let mut new = Excerpt { first, text, reaches_end, standing: Standing::Current };
        let end = new.end();
        let disagrees = |old: &Excerpt| {
            old.lines(first, end) != new.lines(old.first, old.end()) || (reaches_end && old.end() > end)
        };
        // The file has changed without our seeing it, so nothing else that we knew of it holds.
        if self.excerpts.iter().any(disagrees) {
            self.excerpts.clear();
        }
        let is_whole_file = first == 1 && reaches_end;
        for touch in self.touches.iter_mut().filter(|touch| touch.is_unplaced) {
            touch.is_unplaced = !is_whole_file && !new.text.contains(&touch.text);
        }
        for old in self.excerpts.extract_if(.., |old| old.first <= end && first <= old.end()) {
            let before = old.lines(0, first);
            let after = old.lines(end, usize::MAX);
            if old.standing == Standing::Current {
                new.text = [before, &new.text, after].concat();
                new.first = new.first.min(old.first);
                new.reaches_end |= old.reaches_end && !after.is_empty();
            }
        }
        self.excerpts.insert(self.excerpts.partition_point(|old| old.first < new.first), new);
    }

    /// Returns whether the excerpts hold `old` exactly once.
    fn replace_in_excerpts(&mut self, old: &str, new: &str) -> bool {
        let finds = self.excerpts.iter().enumerate().flat_map(|(index, excerpt)| {
            memchr::memmem::find_iter(excerpt.text.as_bytes(), old).map(move |at| (index, at))
        });
        let &[(index, at)] = finds.take(2).collect::<Vec<_>>().as_slice() else { return false };
        let excerpt = &mut self.excerpts[index];
        excerpt.text.replace_range(at..at + old.len(), new);
        // The edit took the last line break, so the line now goes on with text that we have not seen.
        if !excerpt.text.ends_with('\n') {
            excerpt.text.truncate(excerpt.text.rfind('\n').map_or(0, |at| at + 1));
            excerpt.reaches_end = false;
        }
        for later in &mut self.excerpts[index + 1..] {
            later.first = later.first.saturating_add(line_count(new)).saturating_sub(line_count(old));
        }
        self.excerpts.retain(|excerpt| !excerpt.text.is_empty());
        true
    }
}

/// Whether replacing `old` with `new` took away a line that `text` has too, so that `text` may no longer hold.
fn share_a_lost_line(text: &str, old: &str, new: &str) -> bool {
    let is_lost = |line: &&str| line.contains(char::is_alphanumeric) && !new.contains(line);
    old.contains(text) || old.lines().map(str::trim).filter(is_lost).any(|line| text.contains(line))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(256))]

        #[test]
        fn a_current_excerpt_is_what_the_file_holds(steps in vec((any::<bool>(), 0..40usize, 1..12usize, 0..4usize), 1..20)) {
            let mut file: Vec<String> = (0..40).map(|line| format!("<line {line}>\n")).collect();
            let mut contents = Contents::default();
            for (step, (is_read, from, count, added)) in steps.into_iter().enumerate() {
                let from = from.min(file.len());
                let to = (from + count).min(file.len());
                if from == to {
                    continue;
                }
                if is_read {
                    contents.read(from + 1, &file[from..to].concat(), to == file.len(), When::default());
                } else {
                    let new: Vec<String> = (0..added).map(|line| format!("<edit {step} {line}>\n")).collect();
                    contents.replace(&file[from..to].concat(), &new.concat(), When::default());
                    file.splice(from..to, new);
                }
                for excerpt in contents.excerpts.iter().filter(|excerpt| excerpt.standing == Standing::Current) {
                    prop_assert_eq!(&excerpt.text, &file[excerpt.first - 1..excerpt.end() - 1].concat());
                    prop_assert!(!excerpt.reaches_end || excerpt.end() == file.len() + 1);
                }
            }
        }
    }
}
