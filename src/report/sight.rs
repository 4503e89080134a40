//! What the agent had in view under plain pi, and no longer has with pi-stow. Positions are those of the session.

use std::collections::BTreeMap;

use memchr::memmem::{self, Finder};
use rustc_hash::FxHashMap;

use super::names::{for_each_key, names_in};

/// More than any model's window. They bound memory and time in a session that was never compacted.
const MOST_BYTES: usize = 8_000_000;
const MOST_KEYS: usize = 500_000;

struct Text {
    plain: String,
    /// What output compaction left of it, if that differs.
    compacted: Option<String>,
}

/// The latest positions that have a key.
#[derive(Clone, Copy, Default)]
struct Seen {
    plain: usize,
    with_pi_stow: Option<usize>,
}

#[derive(Default)]
pub struct Sight {
    texts: BTreeMap<usize, Text>,
    bytes: usize,
    keys: FxHashMap<u64, Seen>,
    /// The position of each file's latest view.
    views: FxHashMap<String, usize>,
    /// Where plain pi's context starts, and where ours does.
    plain_start: usize,
    first_kept: usize,
    /// The checkpoint, and what the agent has got back since.
    recalled: String,
}

impl Sight {
    /// `viewed` is the file that the text shows, if any.
    pub fn add(&mut self, position: usize, plain: String, compacted: Option<String>, viewed: Option<&str>) {
        let is_whole = compacted.is_none();
        for_each_key(&plain, |key| {
            let seen = self.keys.entry(key).or_default();
            seen.plain = position;
            seen.with_pi_stow = if is_whole { Some(position) } else { seen.with_pi_stow };
        });
        for_each_key(compacted.as_deref().unwrap_or_default(), |key| {
            self.keys.entry(key).and_modify(|seen| seen.with_pi_stow = Some(position));
        });
        self.views.extend(viewed.map(|path| (path.to_owned(), position)));
        self.bytes += plain.len();
        self.texts.insert(position, Text { plain, compacted });
        while self.bytes > MOST_BYTES
            && let Some((oldest, text)) = self.texts.pop_first()
        {
            self.bytes -= text.plain.len();
            self.plain_start = oldest + 1;
        }
        if self.keys.len() > MOST_KEYS {
            self.keys.clear();
        }
    }

    pub fn apply_checkpoint(&mut self, first_kept: usize, text: String) {
        self.first_kept = first_kept;
        self.recalled = text;
    }

    /// Both lose all before `start`.
    pub fn apply_compaction(&mut self, start: usize) {
        self.recalled.clear();
        self.plain_start = start;
        self.texts = self.texts.split_off(&start);
        self.bytes = self.texts.values().map(|text| text.plain.len()).sum();
    }

    /// If only plain pi shows the text that an edit replaces, the agent reads its file again. Returns what it gets.
    pub fn read_again(&mut self, path: &str, old_text: &str) -> Option<String> {
        let finder = Finder::new(old_text);
        let holds = |text: &str| finder.find(text.as_bytes()).is_some();
        let mut kept = self.texts.range(self.first_kept..).rev();
        if kept.any(|(_, text)| holds(text.compacted.as_ref().unwrap_or(&text.plain))) || holds(&self.recalled) {
            return None;
        }
        self.texts.values().rev().find(|text| holds(&text.plain))?;
        let view = self.views.get(path).and_then(|position| self.texts.get(position)).map_or("", |text| &text.plain);
        let read = if holds(view) { view.to_owned() } else { format!("{view}\n{old_text}") };
        self.recalled.push_str(&read);
        Some(read)
    }

    /// The names in a reply's `arguments` that only plain pi shows. The agent searches for them, and has them again.
    pub fn look_up<'t>(&mut self, arguments: &'t str) -> Vec<&'t str> {
        let mut lost = Vec::new();
        for name in names_in(arguments) {
            if self.has_left(name) && memmem::find(self.recalled.as_bytes(), name.as_bytes()).is_none() {
                self.recalled.extend([" ", name]);
                lost.push(name);
            }
        }
        lost
    }

    fn has_left(&self, name: &str) -> bool {
        let mut is_in_plain = true;
        let mut is_kept = true;
        for_each_key(name, |key| {
            let seen = self.keys.get(&key);
            is_in_plain &= seen.is_some_and(|seen| seen.plain >= self.plain_start);
            is_kept &= seen.and_then(|seen| seen.with_pi_stow).is_some_and(|position| position >= self.first_kept);
        });
        is_in_plain && !is_kept
    }
}
