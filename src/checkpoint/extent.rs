//! What the timing orders from the text.

/// How much a checkpoint replaces, and how large it may be.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// The first position that stays in the context.
    pub first_kept: usize,
    /// The most bytes that the text may take, apart from the results that it has to quote.
    pub room: usize,
    /// From this position on, results leave the context before the agent has acted on them. They are quoted whole.
    pub first_unseen: usize,
    /// The agent is at work on a task, and has not paused.
    pub goes_straight_on: bool,
}
