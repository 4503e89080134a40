//! The file in which pi keeps an output that it cut, read in bounded memory.

use std::fs::File;
use std::io::{self, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use bumpalo::Bump;

use super::document::Document;
use super::pieces;
use super::pipeline::Pipeline;
use crate::store::{Handle, Store};
use crate::text::cut::char_count;
use crate::text::lossy;
use crate::{AtPath, Result};

/// Past this size only the start and the end are used.
const LARGEST_BYTES: u64 = 256_000_000;
const END_BYTES: u64 = 4_000_000;

/// The file, at the size that it had when it was opened.
pub struct FullOutput<'a> {
    path: &'a Path,
    size: u64,
}

impl<'a> FullOutput<'a> {
    pub fn open(path: &'a Path) -> Option<Self> {
        Some(Self { path, size: path.metadata().ok()?.len() })
    }

    /// The output as a document within the pipeline's budget, and the characters that it had.
    pub fn read<'d>(&self, arena: &'d Bump, pipeline: &Pipeline) -> Result<(Document<'d>, usize)> {
        let pieces = pieces::split(BufReader::new(self.reader().at(self.path)?)).map(|piece| piece.at(self.path));
        pieces::compact(arena, pipeline, pieces)
    }

    /// The output's length in characters, or `most` if it is longer.
    pub fn chars_up_to(&self, most: usize) -> Result<usize> {
        let mut bytes = Vec::new();
        let longest = (most as u64).saturating_mul(4);
        self.reader().and_then(|reader| reader.take(longest).read_to_end(&mut bytes)).at(self.path)?;
        Ok(char_count(&lossy(bytes)).min(most))
    }

    pub fn stow(&self, store: Option<&Store>) -> Result<Handle> {
        let mut reader = self.reader().at(self.path)?;
        let Some(store) = store else {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes).at(self.path)?;
            return Ok(Handle::of(&bytes));
        };
        store.put_stream(reader)
    }

    /// Says so if not all of the file is used.
    pub fn notice(&self) -> Option<String> {
        let megabytes = self.size / 1_000_000;
        let end = END_BYTES / 1_000_000;
        let path = self.path.display();
        (self.size > LARGEST_BYTES).then(|| {
            format!("\n[Only the first and last {end} MB of {megabytes} MB were read and stored. All of it: {path}]\n")
        })
    }

    fn reader(&self) -> io::Result<Box<dyn Read>> {
        let file = File::open(self.path)?;
        let Some(notice) = self.notice() else { return Ok(Box::new(file.take(self.size))) };
        let mut end = File::open(self.path)?;
        end.seek(SeekFrom::Start(self.size - END_BYTES))?;
        Ok(Box::new(file.take(END_BYTES).chain(Cursor::new(notice)).chain(end.take(END_BYTES))))
    }
}

/// Whether the file starts and ends with all that is shown. It does not if a server wrote the footer, or if
/// another extension has changed the result, perhaps to hide something.
pub fn has_ends(path: &Path, start: &str, end: &str) -> bool {
    let read_ends = || -> io::Result<Vec<u8>> {
        let mut file = File::open(path)?;
        let mut bytes = vec![0; start.len() + end.len()];
        file.read_exact(&mut bytes[..start.len()])?;
        file.seek(SeekFrom::End(-(end.len() as i64)))?;
        file.read_exact(&mut bytes[start.len()..])?;
        Ok(bytes)
    };
    !start.is_empty() && read_ends().is_ok_and(|bytes| bytes == [start, end].concat().as_bytes())
}

/// Whether the file ends as `shown` does, which a footer copied from another call's result does not.
pub fn ends_with(path: &Path, shown: &str) -> bool {
    const COMPARED_CHARS: usize = 200;
    let read_end = || -> io::Result<String> {
        let mut file = File::open(path)?;
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(8_192)))?;
        file.take(8_192).read_to_end(&mut bytes)?;
        Ok(lossy(bytes))
    };
    let end = crate::text::cut::tail(shown, COMPARED_CHARS);
    !end.is_empty()
        && read_end().is_ok_and(|file| file.ends_with(end) || file.strip_suffix('\n').is_some_and(|f| f.ends_with(end)))
}
