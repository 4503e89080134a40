//! Tells from raw bytes which lines could match, so that the others are never parsed.
//!
//! A match shows in the JSON as a needle, as a character that folds into one, behind a `\u` escape
//! (colour codes are written so too), or in a stowed original that the line names. The other JSON
//! escapes stand for characters that no word holds.

use std::ops::Range;

use memchr::memmem::Finder;

use crate::store::Handle;
use crate::text::needles::Needles;

pub struct Prefilter {
    needles: Option<Needles>,
    escape: Finder<'static>,
    handle: Option<Finder<'static>>,
}

#[derive(Clone, Copy)]
enum Sign {
    Literal,
    Escape,
    Disguised,
    Handle,
}

const SIGNS: [Sign; 4] = [Sign::Literal, Sign::Escape, Sign::Disguised, Sign::Handle];

impl Prefilter {
    pub fn new(needles: Option<&Needles>, follows_handles: bool) -> Self {
        let handle = follows_handles.then(|| Finder::new(Handle::PREFIX));
        Self { needles: needles.cloned(), escape: Finder::new(br"\u"), handle }
    }

    /// Returns a test for the chunk's lines, to be called in order. Each sign is sought across the
    /// whole chunk, which is much faster than line by line.
    pub fn over(&self, chunk: &[u8]) -> impl FnMut(&Range<usize>) -> bool {
        let mut next: [Option<usize>; SIGNS.len()] = [None; SIGNS.len()];
        move |line| {
            let Some(needles) = &self.needles else { return true };
            SIGNS.into_iter().zip(&mut next).any(|(sign, next)| {
                let known = next.filter(|&at| at >= line.start);
                *next.insert(known.or_else(|| self.find(sign, needles, chunk, line.start)).unwrap_or(usize::MAX))
                    < line.end
            })
        }
    }

    fn find(&self, sign: Sign, needles: &Needles, chunk: &[u8], from: usize) -> Option<usize> {
        match sign {
            Sign::Literal => needles.next_literal(chunk, from),
            Sign::Disguised => needles.next_disguised(chunk, from),
            Sign::Escape => self.escape.find(&chunk[from..]).map(|at| from + at),
            Sign::Handle => {
                let mut places = self.handle.as_ref()?.find_iter(&chunk[from..]).map(|at| from + at);
                places.find(|&at| Handle::at_start(&chunk[at..]).is_some())
            }
        }
    }
}
