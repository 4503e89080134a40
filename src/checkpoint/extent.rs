//! What the timing orders from the text.

/// How much a checkpoint replaces, and how large it may be.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// The first position that stays in the context.
    pub first_kept: usize,
    /// The most bytes that the text may take.
    pub room: usize,
    /// Bytes of code to show beyond the usual, as far as there is room.
    pub more_code: usize,
}
