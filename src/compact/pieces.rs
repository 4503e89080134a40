//! Compacts a huge output a piece at a time, since a document takes memory for each of its lines.

use std::io::{self, BufRead, Read};

use bumpalo::Bump;
use memchr::memchr_iter;

use super::document::Document;
use super::pipeline::Pipeline;
use crate::Result;
use crate::text::cut::char_count;
use crate::text::lossy;

/// These two bound the memory that one piece takes.
const PIECE_BYTES: usize = 16_000_000;
const PIECE_LINES: usize = 2_000_000;
/// A piece runs on by up to this much, to the end of a line.
const OVERRUN_BYTES: u64 = 4_000_000;
/// A piece hands on one character in this many to the last pass, or what that pass has room for.
const SHRINKAGE: usize = 40;

/// Whether `text` needs more than one piece although it is already in memory.
pub fn has_too_many_lines(text: &str) -> bool {
    memchr_iter(b'\n', text.as_bytes()).count() > PIECE_LINES
}

/// The pieces as one document within the pipeline's budget, and the characters that they had.
pub fn compact<'d>(
    arena: &'d Bump,
    pipeline: &Pipeline,
    pieces: impl Iterator<Item = Result<String>>,
) -> Result<(Document<'d>, usize)> {
    let mut document = Document::new(arena, "", 1);
    let mut number = 1;
    let mut chars = 0;
    let mut pieces = pieces.peekable();
    let mut is_whole = true;
    while let Some(piece) = pieces.next().transpose()? {
        is_whole = chars == 0 && pieces.peek().is_none();
        let budget = if is_whole { pipeline.budget } else { pipeline.budget.max(piece.len() / SHRINKAGE) };
        let ceiling = pipeline.ceiling.max(budget);
        document.append(Pipeline { budget, ceiling, ..*pipeline }.run(&Bump::new(), &piece, number, true)?);
        number += memchr_iter(b'\n', piece.as_bytes()).count() as u32;
        chars += char_count(&piece);
    }
    document.list_lines();
    if !is_whole {
        pipeline.limit(&mut document);
    }
    Ok((document, chars))
}

/// Each piece ends at a line's end, unless that line is itself huge.
pub fn split(mut reader: impl BufRead) -> impl Iterator<Item = io::Result<String>> {
    let mut next = move || {
        let mut bytes = Vec::new();
        for _ in 0..PIECE_LINES {
            if bytes.len() >= PIECE_BYTES {
                break;
            }
            let room = (PIECE_BYTES - bytes.len()) as u64 + OVERRUN_BYTES;
            if reader.by_ref().take(room).read_until(b'\n', &mut bytes)? == 0 {
                break;
            }
        }
        Ok((!bytes.is_empty()).then(|| lossy(bytes)))
    };
    std::iter::from_fn(move || next().transpose())
}
