//! What the agent had in view under plain pi, and no longer has with pi-stow. Positions are those of the session.

use std::collections::BTreeMap;

use memchr::memmem::{self, Finder};
use rustc_hash::FxHashMap;

use super::agent::Intent;
use super::names::for_each_key;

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
    /// Where plain pi's context starts, and where ours does.
    plain_start: usize,
    first_kept: usize,
    /// The checkpoint, and what the agent has got back since.
    recalled: String,
}

impl Sight {
    pub fn add(&mut self, position: usize, plain: String, compacted: Option<String>) {
        let is_whole = compacted.is_none();
        for_each_key(&plain, |key| {
            let seen = self.keys.entry(key).or_default();
            seen.plain = position;
            seen.with_pi_stow = if is_whole { Some(position) } else { seen.with_pi_stow };
        });
        for_each_key(compacted.as_deref().unwrap_or_default(), |key| {
            self.keys.entry(key).and_modify(|seen| seen.with_pi_stow = Some(position));
        });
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

    /// The agent has written this, or got it back.
    pub fn recall(&mut self, text: &str) {
        self.recalled.extend(["\n", text]);
    }

    /// Those of a reply's old texts and names that only plain pi shows.
    pub fn lost<'a>(&self, intent: &Intent<'a>) -> Vec<&'a str> {
        let texts = intent.old_texts().filter(|text| self.has_text_left(text));
        let names = intent.names().filter(|name| self.has_name_left(name));
        texts.chain(names).filter(|text| memmem::find(self.recalled.as_bytes(), text.as_bytes()).is_none()).collect()
    }

    fn has_text_left(&self, wanted: &str) -> bool {
        let finder = Finder::new(wanted);
        let holds = |text: &str| finder.find(text.as_bytes()).is_some();
        let mut kept = self.texts.range(self.first_kept..).rev();
        let is_kept = kept.any(|(_, text)| holds(text.compacted.as_ref().unwrap_or(&text.plain)));
        !is_kept && self.texts.values().rev().any(|text| holds(&text.plain))
    }

    fn has_name_left(&self, name: &str) -> bool {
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
