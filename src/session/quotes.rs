//! Finds the quote marks that open and close a line's JSON strings, 64 bytes at a time.

use std::ops::RangeInclusive;

const BLOCK: usize = 64;

/// Reads a line from its start, and remembers where it met escapes.
#[derive(Default)]
pub(super) struct Quotes {
    blocks: Vec<Escapes>,
    state: State,
}

#[derive(Clone, Copy, Default)]
struct State {
    /// The quote marks of the latest block that have not been returned, as bits.
    waiting: u64,
    /// 1 if the latest block ends in the backslash of an escape.
    carried: u64,
    escapes: usize,
    coded_chars: u64,
    past_latin: u64,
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
        self.state = State::default();
    }

    /// The place of the next quote mark that is not escaped.
    #[inline]
    pub fn next(&mut self, line: &[u8]) -> Option<usize> {
        if self.state.waiting == 0 {
            self.read_on(line)?;
        }
        let bit = self.state.waiting.trailing_zeros() as usize;
        self.state.waiting &= self.state.waiting - 1;
        Some((self.blocks.len() - 1) * BLOCK + bit)
    }

    fn read_on(&mut self, line: &[u8]) -> Option<()> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512bw") {
            // SAFETY: the processor has just been found to support AVX-512, and all that do can count bits.
            return unsafe { self.read_on_avx512(line) };
        } else if is_x86_feature_detected!("avx2") {
            // SAFETY: the same holds of AVX2.
            return unsafe { self.read_on_avx2(line) };
        }
        self.read_on_with(line, places_in)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512bw,popcnt")]
    fn read_on_avx512(&mut self, line: &[u8]) -> Option<()> {
        use std::arch::x86_64::*;
        self.read_on_with(line, |wanted, block| {
            // SAFETY: a block has the 64 bytes that the load reads.
            let bytes = unsafe { _mm512_loadu_si512(block.as_ptr().cast()) };
            let above = _mm512_sub_epi8(bytes, _mm512_set1_epi8(*wanted.start() as i8));
            _mm512_cmple_epu8_mask(above, _mm512_set1_epi8((wanted.end() - wanted.start()) as i8))
        })
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,popcnt")]
    fn read_on_avx2(&mut self, line: &[u8]) -> Option<()> {
        use std::arch::x86_64::*;
        self.read_on_with(line, |wanted, block| {
            let half = |start: usize| {
                // SAFETY: the slice has the 32 bytes that the load reads.
                let bytes = unsafe { _mm256_loadu_si256(block[start..start + 32].as_ptr().cast()) };
                let raised = _mm256_max_epu8(bytes, _mm256_set1_epi8(*wanted.start() as i8));
                let clamped = _mm256_min_epu8(raised, _mm256_set1_epi8(*wanted.end() as i8));
                u64::from(_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, clamped)) as u32)
            };
            half(0) | half(32) << 32
        })
    }

    /// Reads blocks until one holds a quote mark that is not escaped.
    #[inline(always)]
    fn read_on_with(&mut self, line: &[u8], places_in: impl Fn(RangeInclusive<u8>, &[u8; BLOCK]) -> u64) -> Option<()> {
        let mut padded;
        let mut state = self.state;
        let mut start = self.blocks.len() * BLOCK;
        while state.waiting == 0 {
            let Some(rest) = line.get(start..) else { break };
            start += BLOCK;
            let block = if let Some(block) = rest.first_chunk() {
                block
            } else {
                padded = [0; BLOCK];
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            };
            let places_of = |byte: u8| places_in(byte..=byte, block);
            let mut starts = places_of(b'\\') & !state.carried;
            // Of two backslashes in a row, the second starts no escape.
            while let pairs @ 1.. = starts & starts << 1 {
                starts ^= 1 << pairs.trailing_zeros();
            }
            let ends = starts << 1 | state.carried;
            self.blocks.push(Escapes { ends, in_earlier_blocks: state.escapes });
            state = State {
                waiting: places_of(b'"') & !ends,
                carried: starts >> (BLOCK - 1),
                escapes: state.escapes + ends.count_ones() as usize,
                coded_chars: state.coded_chars | ends & places_of(b'u'),
                // No accent starts with a lower byte, and 0xe2 starts the arrows and boxes that fill a terminal.
                past_latin: state.past_latin | places_in(0xcc..=0xff, block) & !places_of(0xe2),
            };
        }
        self.state = state;
        (state.waiting != 0).then_some(())
    }

    /// Whether a `\u` was met.
    pub fn has_coded_char(&self) -> bool {
        self.state.coded_chars != 0
    }

    /// Whether a character was met that may be an accent, or a letter of a script other than Latin.
    pub fn has_letter_past_latin(&self) -> bool {
        self.state.past_latin != 0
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
#[inline(always)]
fn places_in(wanted: RangeInclusive<u8>, block: &[u8; BLOCK]) -> u64 {
    /// Multiplying by this gathers the lowest bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let flags = block.map(|byte| u8::from(wanted.contains(&byte)));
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
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx2") {
                let mut narrow = Quotes::default();
                // SAFETY: the processor has just been found to support AVX2.
                while unsafe { narrow.read_on_avx2(line) }.is_some() {
                    narrow.state.waiting = 0;
                }
                prop_assert_eq!(narrow.state.escapes, quotes.state.escapes);
            }
            if let Some(block) = line.first_chunk::<BLOCK>() {
                let expected = (0..BLOCK).filter(|&at| block[at] == b'a').map(|at| 1 << at).sum::<u64>();
                prop_assert_eq!(places_in(b'a'..=b'a', block), expected);
            }
        }
    }
}
