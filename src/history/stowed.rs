//! The originals that compacted results name.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::sync::{Mutex, PoisonError};

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::searchable::{is_own_tool, plain};
use crate::session::{Ending, Entry, Extent, Scan, Session};
use crate::store::{Handle, Store};
use crate::text::lossy;
use crate::text::rank::{Evidence, Matcher};
use crate::{Cancel, Result};

/// An original can have hundreds of megabytes, so it is searched in windows that end with a line.
const WINDOW_BYTES: u64 = 1 << 20;
/// A search that only counts the matches in tool results reads this much of each original.
const COUNTED_BYTES: u64 = 2 << 20;
/// Keeps a result that lists the store from having all of it read.
const MAX_HANDLES_PER_ENTRY: usize = 32;

/// The handles that a text names, each once.
pub fn handles_in(text: &str) -> Vec<Handle> {
    let mut handles: Vec<Handle> = Handle::all_in(text).take(MAX_HANDLES_PER_ENTRY).collect();
    handles.sort();
    handles.dedup();
    handles
}

/// The original that this result was compacted from, as opposed to one that it happens to mention.
pub fn own_original(entry: &Entry) -> Option<Handle> {
    let details: Value = entry.tool_result()?.details.parse().unwrap_or_default();
    if details["stow"].is_object() {
        return Handle::parse(details["stow"]["handle"].as_str()?);
    }
    let text = entry.text(|_| false);
    let last = Ending::of(&text).body.trim_end().rsplit('\n').next()?;
    Handle::all_in(last)
        .next()
        .filter(|_| last.starts_with("[Compacted") && !entry.tool_name().is_some_and(is_own_tool))
}

/// Whether a result on the branch names the handle. Our own replies name other sessions' handles too.
pub fn is_on_branch(handle: Handle, session: &Session, branch: &Extent, cancel: &Cancel) -> Result<bool> {
    let name = handle.to_string();
    let mut is_named = false;
    let is_result = |entry: Entry| entry.tool_name().is_some_and(|tool| !is_own_tool(tool));
    Scan::new(std::slice::from_ref(session), cancel).hurried().run(
        || memmem::Finder::new(&name),
        |finder, _, lines| {
            let mut naming = lines.filter(|line| finder.find(line.bytes).is_some() && branch.holds(line.offset));
            naming.any(|line| session.agent.entry(line.bytes).is_some_and(is_result))
        },
        |_, found| is_named |= found,
    )?;
    Ok(is_named)
}

/// How much of the query a text answers.
pub fn coverage(evidence: &Evidence) -> (bool, usize, u32) {
    (evidence.has_phrase, evidence.counts.iter().filter(|&&count| count > 0).count(), evidence.near.count_ones())
}

/// Reads each original once in a search, though reruns and forks name it many times.
pub struct Originals<'a> {
    store: &'a Store,
    cancel: &'a Cancel,
    read_bytes: u64,
    searched: Mutex<FxHashMap<Handle, Option<Evidence>>>,
    missing: Mutex<FxHashSet<Handle>>,
}

impl<'a> Originals<'a> {
    pub fn new(store: &'a Store, in_full: bool, cancel: &'a Cancel) -> Self {
        let read_bytes = if in_full { u64::MAX } else { COUNTED_BYTES };
        Self { store, cancel, read_bytes, searched: Mutex::default(), missing: Mutex::default() }
    }

    /// How many of those that were looked for are not in the store.
    pub fn missing(&self) -> usize {
        self.missing.lock().unwrap_or_else(PoisonError::into_inner).len()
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
        let Ok(file) = File::open(self.store.path(handle)) else {
            self.missing.lock().unwrap_or_else(PoisonError::into_inner).insert(handle);
            return None;
        };
        let mut reader = BufReader::new(file.take(self.read_bytes));
        let windows = std::iter::from_fn(|| self.cancel.check().ok().and_then(|()| next_window(&mut reader)));
        let matches = windows.filter_map(|window| {
            let text = plain(Cow::Owned(lossy(window))).into_owned();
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
