//! The two ways through a text's suspect positions, whichever instructions find those of a block.

/// How many bytes of a pattern the sieve looks at.
pub const WIDTH: usize = 4;
pub const BLOCK: usize = 64;
/// A block, and the bytes after it that a pattern may reach into.
pub type Window = [u8; BLOCK + WIDTH];

/// As many blocks as one number has bits for.
const BATCH: usize = u64::BITS as usize;

pub trait Walk {
    type Outcome;

    /// `suspects` gives a bit for each position of a window's block.
    fn with(self, suspects: impl Fn(&Window) -> u64) -> Self::Outcome;
}

/// Stops at the first suspect that is confirmed.
pub struct First<'a, Confirms> {
    pub bytes: &'a [u8],
    pub from: usize,
    pub confirms: Confirms,
}

impl<Confirms: FnMut(&[u8]) -> bool> Walk for First<'_, Confirms> {
    type Outcome = Option<usize>;

    #[inline(always)]
    fn with(mut self, suspects: impl Fn(&Window) -> u64) -> Option<usize> {
        let mut rest = self.bytes.get(self.from..)?;
        while !rest.is_empty() {
            // Most text holds no suspect, and this loop keeps the tables in registers.
            let mut bits = 0;
            while let Some(window) = rest.first_chunk() {
                bits = suspects(window);
                if bits != 0 {
                    break;
                }
                rest = &rest[BLOCK..];
            }
            if bits == 0 {
                bits = suspects_at_end(rest, &suspects);
            }
            while bits != 0 {
                let at = bits.trailing_zeros() as usize;
                if (self.confirms)(&rest[at..]) {
                    return Some(self.bytes.len() - rest.len() + at);
                }
                bits &= bits - 1;
            }
            rest = rest.get(BLOCK..)?;
        }
        None
    }
}

/// Visits every suspect. Where they are many, the processor cannot guess which block has one, and each wrong guess
/// costs more than sifting a block. So a batch of blocks is sifted first, and neither loop branches on what they hold.
pub struct Each<'a, Visit> {
    pub rest: &'a [u8],
    pub visit: Visit,
}

impl<Visit: FnMut(&[u8])> Walk for Each<'_, Visit> {
    type Outcome = ();

    #[inline(always)]
    fn with(mut self, suspects: impl Fn(&Window) -> u64) {
        let mut blocks = [0u64; BATCH];
        for start in (0..self.rest.len()).step_by(BATCH * BLOCK) {
            let batch = &self.rest[start..];
            // A bit for each block that has suspects left.
            let mut waiting = 0u64;
            for (index, bits) in blocks.iter_mut().enumerate().take(batch.len().div_ceil(BLOCK)) {
                let rest = &batch[index * BLOCK..];
                *bits = match rest.first_chunk() {
                    Some(window) => suspects(window),
                    None => suspects_at_end(rest, &suspects),
                };
                waiting |= u64::from(*bits != 0) << index;
            }
            while waiting != 0 {
                let index = waiting.trailing_zeros() as usize;
                let bits = &mut blocks[index];
                (self.visit)(&batch[index * BLOCK + bits.trailing_zeros() as usize..]);
                *bits &= *bits - 1;
                waiting ^= u64::from(*bits == 0) << index;
            }
        }
    }
}

/// The suspects in a `rest` that is shorter than a window.
#[inline(always)]
fn suspects_at_end(rest: &[u8], suspects: &impl Fn(&Window) -> u64) -> u64 {
    let mut padded: Window = [0; BLOCK + WIDTH];
    padded[..rest.len()].copy_from_slice(rest);
    let past_end = u64::MAX.checked_shl(rest.len() as u32).unwrap_or(0);
    suspects(&padded) & !past_end
}
