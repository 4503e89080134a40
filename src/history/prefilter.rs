//! Tells from raw bytes which lines could match, so that the others are never parsed.
//!
//! A match shows in the JSON as a needle, as a character that folds into one, behind a `\u` escape
//! (colour codes are written so too), or in a stowed original that the line names. The other JSON
//! escapes stand for characters that no word holds.

use std::ops::Range;

use crate::store::Handle;
use crate::text::needles::Needles;
use crate::text::query::Query;

/// Holds nothing for a query that any line could match.
pub struct Prefilter(Option<Needles>);

impl Prefilter {
    pub fn new(query: &Query, follows_handles: bool) -> Self {
        let signs = [Some(r"\u"), follows_handles.then_some(Handle::PREFIX)].into_iter().flatten();
        Self(query.needles().map(|needles| signs.fold(needles.clone(), Needles::or_literal)))
    }

    /// Returns a test for the chunk's lines, to be called in order. It searches across the whole
    /// chunk, which is faster than line by line.
    pub fn over(&self, chunk: &[u8]) -> impl FnMut(&Range<usize>) -> bool {
        let mut next = None;
        move |line| {
            let Some(needles) = &self.0 else { return true };
            let known = next.filter(|&at| at >= line.start);
            *next.insert(known.or_else(|| needles.next(chunk, line.start)).unwrap_or(usize::MAX)) < line.end
        }
    }
}
