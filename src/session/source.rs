//! One session: which agent wrote it, and its bytes.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use memchr::{memchr, memchr_iter, memmem, memrchr};

use super::agent::Agent;
use super::entry::Entry;
use super::format::{Header, Lineage};
use super::header::read_header;
use super::json::BOM;
use super::message::{ToolCall, ToolResult};
use super::packed::{Packed, is_packed};
use super::repository::Worktree;
use crate::{AtPath, Error, Result};

/// Reading backwards starts with the first of these, and widens. What is looked for is nearly always close by.
const WINDOWS_BACK: [u64; 4] = [16 << 10, 256 << 10, 4 << 20, 64 << 20];

/// A session that is open for reading. [`Session::find`] opens them.
#[derive(Debug)]
pub struct Session {
    pub path: PathBuf,
    pub agent: Agent,
    pub id: String,
    pub cwd: Option<String>,
    /// Set if it ran in another worktree of the project's repository.
    pub worktree: Option<Worktree>,
    /// The length when it was opened. What the agent appends later is not read.
    pub bytes: u64,
    pub modified: Option<SystemTime>,
    /// Another agent gave it its prompts.
    pub is_subagent: bool,
    /// A later file has taken its place, so none of it is on the active branch.
    pub is_superseded: bool,
    pub(super) lineage: Lineage,
    /// The id of the first session of those that it was forked from, or else its own.
    pub(super) family: String,
    /// What it inherits from other files, and last its own.
    pub(super) pieces: Vec<Piece>,
}

/// The first `bytes` of a file.
#[derive(Debug)]
pub(super) struct Piece {
    path: PathBuf,
    pub bytes: u64,
    storage: Storage,
}

#[derive(Debug)]
enum Storage {
    /// Plain reads, never a memory map: pi rewrites old sessions in place.
    File,
    Memory(Vec<u8>),
    Packed(Packed),
}

impl Piece {
    fn reader_at(&self, offset: u64) -> io::Result<Box<dyn Read + '_>> {
        let rest = self.bytes - offset;
        Ok(match &self.storage {
            Storage::File => {
                let mut file = File::open(&self.path)?;
                file.seek(SeekFrom::Start(offset))?;
                Box::new(file.take(rest))
            }
            Storage::Memory(jsonl) => Box::new(Cursor::new(&jsonl[offset as usize..])),
            Storage::Packed(packed) => Box::new(packed.reader_at(offset).take(rest)),
        })
    }

    fn count_lines(&self) -> io::Result<u64> {
        let mut reader = self.reader_at(0)?;
        let mut buffer = vec![0; 64 << 10];
        let mut lines = 0;
        loop {
            match reader.read(&mut buffer)? {
                0 => return Ok(lines),
                read => lines += memchr_iter(b'\n', &buffer[..read]).count() as u64,
            }
        }
    }
}

impl Session {
    /// Reads no more than the file's start. Nothing else can be read before [`Self::load`].
    pub(super) fn peek(path: &Path) -> Result<Self> {
        // Opening a named pipe would wait for a writer.
        let metadata = fs::metadata(path).at(path)?;
        if !metadata.is_file() {
            return Err(Error::invalid(format!("{} is not a regular file.", path.display())));
        }
        let file = File::open(path).at(path)?;
        let source: Box<dyn Read> =
            if is_packed(path) { Box::new(zstd::Decoder::new(file).at(path)?) } else { Box::new(file) };
        let (agent, header) = read_header(source, path)?;
        Ok(Self { modified: metadata.modified().ok(), bytes: metadata.len(), ..Self::new(path, agent, header) })
    }

    /// Makes its own file readable.
    pub(super) fn load(&mut self) -> Result<()> {
        let mut storage = Storage::File;
        if is_packed(&self.path) {
            let packed = Packed::read(&self.path).at(&self.path)?;
            self.bytes = packed.bytes;
            storage = Storage::Packed(packed);
        }
        self.pieces.push(Piece { path: self.path.clone(), bytes: self.bytes, storage });
        Ok(())
    }

    /// A session that has no file. `path` names it in messages.
    pub fn from_memory(path: &Path, jsonl: Vec<u8>) -> Result<Self> {
        let (agent, header) = read_header(jsonl.as_slice(), path)?;
        let bytes = jsonl.len() as u64;
        let piece = Piece { path: path.to_owned(), bytes, storage: Storage::Memory(jsonl) };
        Ok(Self { bytes, pieces: vec![piece], ..Self::new(path, agent, header) })
    }

    fn new(path: &Path, agent: Agent, header: Header) -> Self {
        Self {
            path: path.to_owned(),
            agent,
            family: header.id.clone(),
            id: header.id,
            cwd: header.cwd,
            worktree: None,
            bytes: 0,
            modified: None,
            is_subagent: header.is_subagent,
            is_superseded: false,
            lineage: header.lineage,
            pieces: Vec::new(),
        }
    }

    pub(super) fn reader_at(&self, mut offset: u64) -> io::Result<impl Read> {
        let mut reader: Box<dyn Read> = Box::new(io::empty());
        for piece in &self.pieces {
            if offset < piece.bytes {
                reader = Box::new(reader.chain(piece.reader_at(offset)?));
            }
            offset = offset.saturating_sub(piece.bytes);
        }
        Ok(reader)
    }

    /// The file that holds the session's `line`, which starts at `offset`, and the line's number there.
    pub fn file_and_line(&self, mut offset: u64, mut line: u64) -> (PathBuf, u64) {
        for piece in &self.pieces {
            if offset < piece.bytes {
                return (piece.path.clone(), line);
            }
            offset -= piece.bytes;
            line = line.saturating_sub(piece.count_lines().unwrap_or(0));
        }
        (self.path.clone(), line)
    }

    /// Reads a line again. The file may have changed, so check that it is the entry you expect.
    pub fn read_line(&self, offset: u64, bytes: usize) -> Result<Vec<u8>> {
        let mut line = Vec::with_capacity(bytes);
        self.reader_at(offset).and_then(|reader| reader.take(bytes as u64).read_to_end(&mut line)).at(&self.path)?;
        Ok(line)
    }

    /// What `read` makes of the call that the result at `offset` answers, and of the entry that holds it.
    pub fn call_of<T>(&self, result: &ToolResult, offset: u64, read: impl Fn(&Entry, &ToolCall) -> T) -> Option<T> {
        let id = Some(&*result.call_id).filter(|id| !id.is_empty())?;
        self.last_before(offset, id, |entry| entry.calls().find(|call| &*call.id == id).map(|call| read(entry, call)))
    }

    /// What `read` makes of the first entry from `offset` on whose line holds `text` and that it accepts.
    pub fn first_after<T>(&self, offset: u64, text: &str, read: impl Fn(Entry) -> Option<T>) -> Option<T> {
        let rest = BufReader::new(self.reader_at(offset).ok()?.take(WINDOWS_BACK[WINDOWS_BACK.len() - 1]));
        let mut lines = rest.split(b'\n').map_while(io::Result::ok);
        lines.find_map(|line| {
            memmem::find(&line, text.as_bytes()).and_then(|_| read(self.agent.entry(line.trim_ascii())?))
        })
    }

    /// What `read` makes of the last entry before `offset` whose line holds `text` and that it accepts.
    pub fn last_before<T>(&self, offset: u64, text: &str, read: impl Fn(&Entry) -> Option<T>) -> Option<T> {
        for size in WINDOWS_BACK {
            let start = offset.saturating_sub(size);
            let window = self.read_line(start, (offset - start) as usize).ok()?;
            let mut end = window.len();
            while let Some(at) = memmem::rfind(&window[..end], text.as_bytes()).filter(|_| end > 0) {
                let line_end = memchr(b'\n', &window[at..]).map_or(window.len(), |length| at + length);
                end = memrchr(b'\n', &window[..at]).unwrap_or(0);
                let line = &window[end..line_end];
                let entry = self.agent.entry(line.strip_prefix(BOM).unwrap_or(line).trim_ascii());
                if let Some(found) = entry.as_ref().and_then(&read) {
                    return Some(found);
                }
            }
            if start == 0 {
                break;
            }
        }
        None
    }
}
