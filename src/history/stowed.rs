//! Searches the originals that a compacted result names.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use super::without_colours;
use crate::Cancel;
use crate::store::{Handle, Store};
use crate::text::lossy;
use crate::text::rank::{Evidence, Matcher};

/// An original can have hundreds of megabytes, so it is searched in windows that end with a line.
const WINDOW_BYTES: u64 = 1 << 20;
const MAX_HANDLES_PER_ENTRY: usize = 32;

pub struct StowedMatch {
    pub handle: Handle,
    pub evidence: Evidence,
    /// The window to which the evidence refers.
    pub text: String,
}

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

/// An evicted or unreadable original has no match.
pub fn best_match(store: &Store, handles: &[Handle], matcher: &mut Matcher, cancel: &Cancel) -> Option<StowedMatch> {
    let mut best: Option<StowedMatch> = None;
    for &handle in handles {
        let Ok(mut reader) = File::open(store.path(handle)).map(BufReader::new) else { continue };
        while let Some(window) = next_window(&mut reader).filter(|_| cancel.check().is_ok()) {
            let text = without_colours(Cow::Owned(lossy(window))).into_owned();
            if let Some(evidence) = matcher.evidence(&text)
                && best.as_ref().is_none_or(|best| coverage(&evidence) > coverage(&best.evidence))
            {
                best = Some(StowedMatch { handle, evidence, text });
            }
        }
    }
    best
}

fn next_window(reader: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut window = Vec::new();
    reader.take(WINDOW_BYTES).read_to_end(&mut window).ok()?;
    reader.take(16 * WINDOW_BYTES).read_until(b'\n', &mut window).ok()?;
    (!window.is_empty()).then_some(window)
}
