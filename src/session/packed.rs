//! A zstd file that can be read from any offset.
//!
//! zstd can only be read from its start, and a history may not fit in memory. So a file is unpacked
//! once, and held as small blocks that are each packed on their own.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

/// Larger blocks pack better, but reading one line unpacks a whole block.
const BLOCK_BYTES: usize = 128 << 10;
const FASTEST_LEVEL: i32 = 1;
/// Guards time against a small file that unpacks without end.
const MAX_BYTES: u64 = 2 << 30;
/// Guards memory, since blocks of images hardly pack.
const MAX_HELD_BYTES: usize = 512 << 20;

/// Whether the file's name says that it is packed.
pub(super) fn is_packed(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zst"))
}

#[derive(Debug, Default)]
pub(super) struct Packed {
    blocks: Vec<Box<[u8]>>,
    /// The length when unpacked.
    pub bytes: u64,
}

impl Packed {
    pub fn read(path: &Path) -> io::Result<Self> {
        let mut decoder = zstd::Decoder::new(File::open(path)?)?;
        let mut packer = zstd::bulk::Compressor::new(FASTEST_LEVEL)?;
        let mut packed = Self::default();
        let mut block = Vec::with_capacity(BLOCK_BYTES);
        let mut held_bytes = 0;
        while decoder.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut block)? > 0 {
            packed.bytes += block.len() as u64;
            if packed.bytes > MAX_BYTES {
                return Err(io::Error::other("it unpacks to over 2 GB; unpack it with zstd -d"));
            }
            let held = packer.compress(&block)?;
            held_bytes += held.len();
            if held_bytes > MAX_HELD_BYTES {
                return Err(io::Error::other("it would take over 512 MB of memory; unpack it with zstd -d"));
            }
            packed.blocks.push(held.as_slice().into());
            block.clear();
        }
        Ok(packed)
    }

    pub fn reader_at(&self, offset: u64) -> impl Read {
        let first = (offset / BLOCK_BYTES as u64) as usize;
        let blocks = self.blocks.get(first..).unwrap_or_default();
        Blocks { blocks: blocks.iter(), skip: offset % BLOCK_BYTES as u64, open: Cursor::default() }
    }
}

struct Blocks<'a> {
    blocks: std::slice::Iter<'a, Box<[u8]>>,
    /// Where reading starts in the next block.
    skip: u64,
    open: Cursor<Vec<u8>>,
}

impl Read for Blocks<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.open.position() >= self.open.get_ref().len() as u64
            && let Some(block) = self.blocks.next()
        {
            self.open = Cursor::new(zstd::bulk::decompress(block, BLOCK_BYTES)?);
            self.open.set_position(std::mem::take(&mut self.skip));
        }
        self.open.read(buffer)
    }
}
