//! Searches the originals that a compacted result names.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::Cancel;
use crate::store::{Handle, Store};
use crate::text::escapes::without_escapes;
use crate::text::lossy;
use crate::text::rank::{Evidence, Matcher};

/// An original can have hundreds of megabytes, so it is searched in windows that end with a line.
const WINDOW_BYTES: u64 = 1 << 20;
const MAX_HANDLES_PER_ENTRY: usize = 32;

pub fn handles_in(text: &str) -> Vec<Handle> {
    let mut handles: Vec<Handle> = Handle::all_in(text).take(MAX_HANDLES_PER_ENTRY).collect();
    handles.sort();
    handles.dedup();
    handles
}

/// How much of the query a text answers.
pub fn coverage(evidence: &Evidence) -> (bool, usize, u32) {
    (evidence.has_phrase, evidence.counts.iter().filter(|&&count| count > 0).count(), evidence.near.count_ones())
}

/// Reads each original once in a search, though reruns and forks name it many times.
pub struct Originals<'a> {
    store: &'a Store,
    cancel: &'a Cancel,
    searched: Mutex<FxHashMap<Handle, Option<Evidence>>>,
}

impl<'a> Originals<'a> {
    pub fn new(store: &'a Store, cancel: &'a Cancel) -> Self {
        Self { store, cancel, searched: Mutex::default() }
    }

    /// The best match among the originals that `result` names.
    pub fn best_named_in(&self, result: &str, matcher: &mut Matcher) -> Option<(Handle, Evidence)> {
        let searched = || self.searched.lock().unwrap_or_else(PoisonError::into_inner);
        let matches = handles_in(result).into_iter().filter_map(|handle| {
            let known = searched().get(&handle).cloned();
            let evidence = known.unwrap_or_else(|| {
                let evidence = self.best_window(handle, matcher).map(|(evidence, _)| evidence);
                searched().insert(handle, evidence.clone());
                evidence
            });
            Some((handle, evidence?))
        });
        matches.max_by_key(|(_, evidence)| coverage(evidence))
    }

    /// The best match and the text around it. An evicted or unreadable original has none.
    pub fn best_window(&self, handle: Handle, matcher: &mut Matcher) -> Option<(Evidence, String)> {
        let mut reader = BufReader::new(File::open(self.store.path(handle)).ok()?);
        let windows = std::iter::from_fn(|| self.cancel.check().ok().and_then(|()| next_window(&mut reader)));
        let matches = windows.filter_map(|window| {
            let text = without_escapes(Cow::Owned(lossy(window))).into_owned();
            Some((matcher.evidence(&text)?, text))
        });
        matches.min_by_key(|(evidence, _)| Reverse(coverage(evidence)))
    }
}

fn next_window(reader: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut window = Vec::new();
    reader.take(WINDOW_BYTES).read_to_end(&mut window).ok()?;
    reader.take(16 * WINDOW_BYTES).read_until(b'\n', &mut window).ok()?;
    (!window.is_empty()).then_some(window)
}
