//! Visits sessions chunk by chunk on all threads, within one file and across files.

use std::io::ErrorKind;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::chunk::{ChunkBuffer, Lines, Skipped};
use super::source::Session;
use crate::{AtPath, Cancel, Result};

/// Small enough for a core's own cache, because a chunk is searched several times.
const CHUNK_BYTES: u64 = 256 << 10;
/// Results are merged after this many chunks, which bounds the memory that they hold.
const CHUNKS_PER_WAVE: usize = 128;
/// Up to this size, checking every line's syntax costs a few milliseconds. Past it, only a line's
/// outer braces are checked unless a visitor parses it.
const SMALL_BYTES: u64 = 32 << 20;

/// Where a chunk's result came from.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub session: usize,
    /// The number of the chunk's first line, counted from 1.
    pub first_line: u64,
}

/// A chunk's session, its result, and how many lines it has and skips.
type Visited<Part> = (usize, Part, (u64, Skipped));

/// A pass over every line of some sessions.
#[derive(Clone, Copy)]
pub struct Scan<'a> {
    sessions: &'a [Session],
    cancel: &'a Cancel,
    chunk_bytes: u64,
    is_small: bool,
}

impl<'a> Scan<'a> {
    pub fn new(sessions: &'a [Session], cancel: &'a Cancel) -> Self {
        let is_small = sessions.iter().map(|session| session.bytes).sum::<u64>() <= SMALL_BYTES;
        Self { sessions, cancel, chunk_bytes: CHUNK_BYTES, is_small }
    }

    /// Lets tests put chunk borders everywhere.
    pub fn with_chunk_bytes(self, chunk_bytes: u64) -> Self {
        Self { chunk_bytes: chunk_bytes.clamp(1, CHUNK_BYTES), ..self }
    }

    /// Takes the short cuts of a large scan, whatever its size.
    pub fn hurried(self) -> Self {
        Self { is_small: false, ..self }
    }

    /// Whether there is time to parse every line that may matter.
    pub fn is_small(&self) -> bool {
        self.is_small
    }

    pub fn sessions(&self) -> &'a [Session] {
        self.sessions
    }

    pub fn cancel(&self) -> &'a Cancel {
        self.cancel
    }

    /// `visit` gets its thread's state, the session's index and a chunk's lines. `merge` gets the
    /// results in file order, so the outcome does not depend on the number of threads.
    pub fn run<State: Send, Part: Send>(
        &self,
        new_state: impl Fn() -> State + Sync,
        visit: impl Fn(&mut State, usize, &mut Lines) -> Part + Sync,
        mut merge: impl FnMut(Place, Part) + Send,
    ) -> Result<Skipped> {
        let slots: Vec<_> = (0..rayon::current_num_threads()).map(|_| Mutex::new(None)).collect();
        let visit_chunk = |&(index, start): &(usize, u64)| {
            self.cancel.check()?;
            let slot = &slots[rayon::current_thread_index().unwrap_or(0) % slots.len()];
            let mut slot = slot.lock().unwrap_or_else(PoisonError::into_inner);
            let (buffer, state) = slot.get_or_insert_with(|| (ChunkBuffer::default(), new_state()));
            let session = &self.sessions[index];
            let range = start..(start + self.chunk_bytes).min(session.bytes);
            let mut lines = match buffer.read(session, range, self.is_small) {
                // The user may delete one of many sessions while we read.
                Err(error) if error.kind() == ErrorKind::NotFound && self.sessions.len() > 1 => return Ok(None),
                lines => lines.at(&session.path)?,
            };
            let part = visit(state, index, &mut lines);
            Ok(Some((index, part, lines.finish())))
        };

        let mut chunks = self.sessions.iter().enumerate().flat_map(|(index, session)| {
            (0..session.bytes).step_by(self.chunk_bytes as usize).map(move |start| (index, start))
        });
        let mut place = Place { session: 0, first_line: 1 };
        let mut skipped = Skipped::default();
        let mut merge_wave = |wave: Vec<Option<Visited<Part>>>| {
            for (session, part, (lines, skipped_here)) in wave.into_iter().flatten() {
                if session != place.session {
                    place = Place { session, first_line: 1 };
                }
                merge(place, part);
                place.first_line += lines;
                skipped += skipped_here;
            }
        };
        // The loop runs on one of the pool's threads, and merges a wave while the others start on the next. A thread
        // that sleeps between waves can take milliseconds to get a core of its own again.
        rayon::scope(|_| -> Result<()> {
            let mut visited = Vec::new();
            loop {
                let wave: Vec<_> = chunks.by_ref().take(CHUNKS_PER_WAVE).collect();
                let visit_wave = || wave.par_iter().with_max_len(1).map(visit_chunk).collect::<Result<Vec<_>>>();
                visited = rayon::join(|| merge_wave(visited), visit_wave).1?;
                if wave.is_empty() {
                    return Ok(());
                }
            }
        })?;
        Ok(skipped)
    }
}
