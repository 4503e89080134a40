//! Finds the quote marks that open and close a line's JSON strings, 64 bytes at a time.

const BLOCK: usize = 64;

/// Reads a line from its start, and remembers where it met escapes.
#[derive(Default)]
pub(super) struct Quotes {
    blocks: Vec<Escapes>,
    /// The quote marks of the latest block that have not been returned, as bits.
    waiting: u64,
    /// Whether the latest block ends in the backslash of an escape.
    is_in_escape: bool,
    escapes: usize,
    /// Whether a `\u` was met.
    pub has_coded_char: bool,
}

/// Those of one block.
struct Escapes {
    /// The second byte of each, as bits.
    ends: u64,
    in_earlier_blocks: usize,
}

impl Quotes {
    pub fn restart(&mut self) {
        self.blocks.clear();
        *self = Self { blocks: std::mem::take(&mut self.blocks), ..Self::default() };
    }

    /// The place of the next quote mark that is not escaped.
    #[inline]
    pub fn next(&mut self, line: &[u8]) -> Option<usize> {
        if self.waiting == 0 {
            self.read_on(line)?;
        }
        let bit = self.waiting.trailing_zeros() as usize;
        self.waiting &= self.waiting - 1;
        Some((self.blocks.len() - 1) * BLOCK + bit)
    }

    fn read_on(&mut self, line: &[u8]) -> Option<()> {
        let mut rest = line.get(self.blocks.len() * BLOCK..)?;
        while let Some((block, later)) = rest.split_first_chunk() {
            self.read_block(block);
            if self.waiting != 0 {
                return Some(());
            }
            rest = later;
        }
        let mut padded = [0; BLOCK];
        padded[..rest.len()].copy_from_slice(rest);
        self.read_block(&padded);
        (self.waiting != 0).then_some(())
    }

    #[inline(always)]
    fn read_block(&mut self, block: &[u8; BLOCK]) {
        let carried = u64::from(self.is_in_escape);
        let mut starts = places_of(b'\\', block) & !carried;
        // Of two backslashes in a row, the second starts no escape.
        while let pairs @ 1.. = starts & starts << 1 {
            starts ^= 1 << pairs.trailing_zeros();
        }
        let ends = starts << 1 | carried;
        self.blocks.push(Escapes { ends, in_earlier_blocks: self.escapes });
        self.escapes += ends.count_ones() as usize;
        self.is_in_escape = starts >> (BLOCK - 1) == 1;
        self.has_coded_char |= ends & places_of(b'u', block) != 0;
        self.waiting = places_of(b'"', block) & !ends;
    }

    /// Whether the byte at `at`, which has been read, is the `n` of a `\n` or the like.
    #[inline]
    pub fn is_escaped(&self, at: usize) -> bool {
        self.blocks[at / BLOCK].ends >> (at % BLOCK) & 1 == 1
    }

    /// Where `at`, which has been read, would be if each escape before it were one byte.
    #[inline]
    pub fn decoded_offset(&self, at: usize) -> usize {
        let block = &self.blocks[at / BLOCK];
        at - block.in_earlier_blocks - (block.ends & ((1 << (at % BLOCK)) - 1)).count_ones() as usize
    }
}

/// One bit for each byte of the block that is `wanted`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn places_of(wanted: u8, block: &[u8; BLOCK]) -> u64 {
    use std::arch::x86_64::*;
    block.as_chunks::<16>().0.iter().rev().fold(0, |places, part| {
        // SAFETY: every x86_64 processor has SSE2, and `part` has the 16 bytes that the load reads.
        let here = unsafe {
            _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(part.as_ptr().cast()), _mm_set1_epi8(wanted as i8)))
        };
        places << 16 | here as u64
    })
}

#[cfg(not(target_arch = "x86_64"))]
use portable_places_of as places_of;

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
fn portable_places_of(wanted: u8, block: &[u8; BLOCK]) -> u64 {
    /// Multiplying by this gathers the lowest bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let flags = block.map(|byte| u8::from(byte == wanted));
    let parts = flags.as_chunks::<8>().0.iter().rev();
    parts.fold(0, |places, part| places << 8 | u64::from_le_bytes(*part).wrapping_mul(GATHER) >> 56)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn blocks_find_what_reading_byte_by_byte_finds(line in r#"[\\\\"ab]{0,200}"#) {
            let line = line.as_bytes();
            let mut quotes = Quotes::default();
            let mut is_escaped = false;
            let mut decoded = 0;
            for (at, &byte) in line.iter().enumerate() {
                if byte == b'"' && !is_escaped {
                    prop_assert_eq!(quotes.next(line), Some(at));
                    prop_assert_eq!(quotes.decoded_offset(at), decoded);
                }
                is_escaped = byte == b'\\' && !is_escaped;
                decoded += usize::from(!is_escaped);
            }
            prop_assert_eq!(quotes.next(line), None);
            if let Some(block) = line.first_chunk() {
                prop_assert_eq!(portable_places_of(b'a', block), places_of(b'a', block));
            }
        }
    }
}
