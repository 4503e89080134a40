//! Reads one chunk of a session as whole lines. A chunk owns the line after each of its line feeds.

use std::io::{self, Read};
use std::ops::{AddAssign, Range};

use memchr::{memchr, memrchr};

use super::json::{BOM, is_json};
use super::source::Session;

/// Guards memory: each thread holds the line that it is reading.
pub const MAX_LINE_BYTES: usize = 64 << 20;
const PAGE: usize = 4 << 10;
/// Read along with a chunk, because its last line most often ends within this much more.
const FIRST_OVERRUN_BYTES: usize = PAGE;

/// How many lines could not be read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Skipped {
    pub malformed: u64,
    pub oversized: u64,
}

impl AddAssign for Skipped {
    fn add_assign(&mut self, other: Self) {
        self.malformed += other.malformed;
        self.oversized += other.oversized;
    }
}

/// One line of a session.
#[derive(Clone, Debug)]
pub struct Line<'a> {
    /// Without the white space around it.
    pub bytes: &'a [u8],
    /// Its place in [`Lines::chunk`], and in the file.
    pub within: Range<usize>,
    pub offset: u64,
    /// Lines before it in this chunk, blank ones too.
    pub index: u64,
}

/// The lines of a chunk that look like JSON objects. The others are counted.
pub struct Lines<'a> {
    pub chunk: &'a [u8],
    pub skipped: Skipped,
    offset: u64,
    position: usize,
    count: u64,
    validates: bool,
}

impl Lines<'_> {
    /// Reads to the end, and returns the number of lines and of skipped ones.
    pub(super) fn finish(mut self) -> (u64, Skipped) {
        self.by_ref().for_each(drop);
        (self.count + self.skipped.oversized, self.skipped)
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        while self.position < self.chunk.len() {
            let rest = &self.chunk[self.position..];
            let raw = &rest[..memchr(b'\n', rest).unwrap_or(rest.len())];
            let unpadded = raw.strip_prefix(BOM).unwrap_or(raw).trim_ascii_start();
            let start = self.position + raw.len() - unpadded.len();
            let bytes = unpadded.trim_ascii_end();
            self.position += raw.len() + 1;
            self.count += 1;
            let is_object = matches!(bytes, [b'{', .., b'}']);
            if is_object && (!self.validates || is_json(bytes)) {
                let offset = self.offset + start as u64;
                return Some(Line { bytes, within: start..start + bytes.len(), offset, index: self.count - 1 });
            }
            self.skipped.malformed += u64::from(!bytes.is_empty());
        }
        None
    }
}

/// Reused from chunk to chunk, so that the bytes stay in the processor's cache.
#[derive(Default)]
pub(super) struct ChunkBuffer {
    bytes: Vec<u8>,
    filled: usize,
}

impl ChunkBuffer {
    pub fn read(&mut self, session: &Session, range: Range<u64>, validates: bool) -> io::Result<Lines<'_>> {
        if self.bytes.is_empty() {
            self.bytes.resize(PAGE + (range.end - range.start) as usize + 4 * FIRST_OVERRUN_BYTES, 0);
        }
        // The kernel copies faster when both sides start on a page.
        let base = self.bytes.as_ptr().align_offset(PAGE).min(PAGE);
        let mut reader = session.reader_at(range.start)?;
        self.filled = base;
        self.fill(&mut reader, (range.end - range.start) as usize + FIRST_OVERRUN_BYTES)?;
        let border = self.filled.min(base + (range.end - range.start) as usize);

        let after = |newline: usize| base + newline + 1;
        let first = if range.start == 0 { Some(base) } else { memchr(b'\n', &self.bytes[base..border]).map(after) };
        let mut lines = base..base;
        let mut skipped = Skipped::default();
        if let Some(first) = first {
            let last = memrchr(b'\n', &self.bytes[base..border]).map_or(base, after);
            let end = self.end_of_line(&mut reader, last, border)?;
            skipped.oversized = u64::from(end.is_none());
            lines = first..end.unwrap_or(last);
        }
        let offset = range.start + (lines.start - base) as u64;
        Ok(Lines { chunk: &self.bytes[lines], skipped, offset, position: 0, count: 0, validates })
    }

    /// Reads on to the end of the line that begins at `start`. `None` if it is over the limit.
    fn end_of_line(&mut self, reader: &mut impl Read, start: usize, mut from: usize) -> io::Result<Option<usize>> {
        let mut step = FIRST_OVERRUN_BYTES;
        loop {
            let newline = memchr(b'\n', &self.bytes[from..self.filled]).map(|at| from + at);
            if newline.unwrap_or(self.filled) - start > MAX_LINE_BYTES {
                return Ok(None);
            }
            if let Some(newline) = newline {
                return Ok(Some(newline + 1));
            }
            from = self.filled;
            step = (step * 2).min(4 << 20);
            if self.fill(reader, step)? == 0 {
                return Ok(Some(self.filled));
            }
        }
    }

    fn fill(&mut self, reader: &mut impl Read, more: usize) -> io::Result<usize> {
        let before = self.filled;
        let end = before + more;
        if self.bytes.len() < end {
            self.bytes.resize(end, 0);
        }
        while self.filled < end {
            match reader.read(&mut self.bytes[self.filled..end]) {
                Ok(0) => break,
                Ok(read) => self.filled += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.filled - before)
    }
}
