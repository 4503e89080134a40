//! Skips, 64 bytes at a time, the text in which none of a few short patterns can start.
//!
//! Each pattern belongs to one of eight buckets. A table lookup on half a byte gives the buckets that
//! the byte fits, and a position is suspect if some bucket fits four bytes in a row. The low half of
//! a letter is the same in both cases, so one pattern covers every spelling. (This is the idea of the
//! Teddy algorithm. The regex crate's version cannot share its pass with other work, and the separate
//! passes took three times as long.)

mod walk;

pub use walk::WIDTH;
use walk::{BLOCK, Each, First, Walk, Window};

#[derive(Clone, Debug, Default)]
pub struct Sieve {
    /// For each position, the buckets that a byte's low half fits.
    low: [[u8; 16]; WIDTH],
    /// The same for the first byte's high half.
    first_high: [u8; 16],
}

impl Sieve {
    /// Makes suspect every position that holds one of `first`, followed by the start of `rest`.
    pub fn add(&mut self, bucket: usize, first: impl IntoIterator<Item = u8>, rest: &[u8]) {
        let bit = 1 << bucket;
        for byte in first {
            self.low[0][usize::from(byte & 15)] |= bit;
            self.first_high[usize::from(byte >> 4)] |= bit;
        }
        for (index, table) in self.low[1..].iter_mut().enumerate() {
            match rest.get(index) {
                Some(byte) => table[usize::from(byte & 15)] |= bit,
                None => table.iter_mut().for_each(|buckets| *buckets |= bit),
            }
        }
    }

    /// The first suspect position at or after `from` that `confirms` accepts.
    pub fn find(&self, bytes: &[u8], from: usize, confirms: impl FnMut(&[u8]) -> bool) -> Option<usize> {
        self.walk(First { bytes, from, confirms })
    }

    /// Gives `visit` the rest of `bytes` from each suspect position at or after `from`, in order.
    pub fn each(&self, bytes: &[u8], from: usize, visit: impl FnMut(&[u8])) {
        self.walk(Each { rest: bytes.get(from..).unwrap_or_default(), visit });
    }

    fn walk<W: Walk>(&self, walk: W) -> W::Outcome {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512bw") {
            // SAFETY: the processor has just been found to support AVX-512.
            return unsafe { self.walk_avx512(walk) };
        } else if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has just been found to support AVX2.
            return unsafe { self.walk_avx2(walk) };
        }
        #[cfg(target_arch = "aarch64")]
        return walk.with(|window| self.suspects_neon(window));
        #[cfg(not(target_arch = "aarch64"))]
        walk.with(|window| self.suspects_portable(window))
    }

    #[cfg(any(test, not(target_arch = "aarch64")))]
    fn suspects_portable(&self, window: &Window) -> u64 {
        (0..BLOCK).fold(0, |suspects, at| {
            let low = |index: usize| self.low[index][usize::from(window[at + index] & 15)];
            let buckets = self.first_high[usize::from(window[at] >> 4)] & low(0) & low(1) & low(2) & low(3);
            suspects | u64::from(buckets != 0) << at
        })
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn walk_avx2<W: Walk>(&self, walk: W) -> W::Outcome {
        use std::arch::x86_64::*;
        // SAFETY: a table has the 16 bytes that the load reads.
        let table = |table: &[u8; 16]| _mm256_broadcastsi128_si256(unsafe { _mm_loadu_si128(table.as_ptr().cast()) });
        let low = self.low.each_ref().map(table);
        let first_high = table(&self.first_high);
        let half = |window: &[u8]| {
            // SAFETY: the slice has the 32 bytes that the load reads.
            let load = |index: usize| unsafe { _mm256_loadu_si256(window[index..index + 32].as_ptr().cast()) };
            let look_up = |table, bytes| _mm256_shuffle_epi8(table, _mm256_and_si256(bytes, _mm256_set1_epi8(15)));
            let mut buckets = look_up(first_high, _mm256_srli_epi16(load(0), 4));
            for (index, table) in low.into_iter().enumerate() {
                buckets = _mm256_and_si256(buckets, look_up(table, load(index)));
            }
            u64::from(!_mm256_movemask_epi8(_mm256_cmpeq_epi8(buckets, _mm256_setzero_si256())) as u32)
        };
        walk.with(|window| half(window) | half(&window[32..]) << 32)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx512bw")]
    fn walk_avx512<W: Walk>(&self, walk: W) -> W::Outcome {
        use std::arch::x86_64::*;
        // SAFETY: a table has the 16 bytes that the load reads.
        let table = |table: &[u8; 16]| _mm512_broadcast_i32x4(unsafe { _mm_loadu_si128(table.as_ptr().cast()) });
        let low = self.low.each_ref().map(table);
        let first_high = table(&self.first_high);
        walk.with(|window| {
            // SAFETY: the slice has the 64 bytes that the load reads.
            let load = |index: usize| unsafe { _mm512_loadu_si512(window[index..index + BLOCK].as_ptr().cast()) };
            let look_up = |table, bytes| _mm512_shuffle_epi8(table, _mm512_and_si512(bytes, _mm512_set1_epi8(15)));
            let mut buckets = look_up(first_high, _mm512_srli_epi16(load(0), 4));
            for (index, table) in low.into_iter().enumerate() {
                buckets = _mm512_and_si512(buckets, look_up(table, load(index)));
            }
            _mm512_test_epi8_mask(buckets, buckets)
        })
    }

    #[cfg(target_arch = "aarch64")]
    fn suspects_neon(&self, window: &Window) -> u64 {
        use std::arch::aarch64::*;
        const BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128];
        // SAFETY: every aarch64 target has NEON, and each load reads a slice of 16 bytes.
        let part = |start: usize| unsafe {
            let load = |bytes: &[u8]| vld1q_u8(bytes[..16].as_ptr());
            let mut buckets = vqtbl1q_u8(load(&self.first_high), vshrq_n_u8(load(&window[start..]), 4));
            for (index, table) in self.low.iter().enumerate() {
                let halves = vandq_u8(load(&window[start + index..]), vdupq_n_u8(15));
                buckets = vandq_u8(buckets, vqtbl1q_u8(load(table), halves));
            }
            let bits = vandq_u8(vtstq_u8(buckets, buckets), load(&BITS));
            u64::from(vaddv_u8(vget_low_u8(bits))) | u64::from(vaddv_u8(vget_high_u8(bits))) << 8
        };
        (0..BLOCK).step_by(16).fold(0, |suspects, start| suspects | part(start) << start)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn the_vector_and_portable_paths_find_what_a_plain_search_finds(
            text in "[abq한]{0,150}", pattern in "[abq한]{1,5}", from in 0..40usize,
        ) {
            let (text, pattern) = (text.as_bytes(), pattern.as_bytes());
            let mut sieve = Sieve::default();
            sieve.add(3, [pattern[0]], &pattern[1..]);
            let confirms = |rest: &[u8]| rest.starts_with(pattern);
            let expected = (from..text.len()).find(|&at| confirms(&text[at..]));
            let first = || First { bytes: text, from, confirms };
            prop_assert_eq!(sieve.find(text, from, confirms), expected);
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx2") {
                // SAFETY: the processor has just been found to support AVX2.
                prop_assert_eq!(unsafe { sieve.walk_avx2(first()) }, expected);
            }
            prop_assert_eq!(first().with(|window| sieve.suspects_portable(window)), expected);
        }

        #[test]
        fn each_visits_the_suspects_in_order(text in "[abq한]{0,150}", times in 1..80usize, from in 0..40usize) {
            let text = text.repeat(times).into_bytes();
            let mut sieve = Sieve::default();
            sieve.add(3, [b'a'], b"b");
            let next = |from: usize| sieve.find(&text, from, |_| true);
            let expected: Vec<usize> = std::iter::successors(next(from), |at| next(at + 1)).collect();
            let mut visited = Vec::new();
            sieve.each(&text, from, |rest| visited.push(text.len() - rest.len()));
            prop_assert_eq!(visited, expected);
        }
    }
}
