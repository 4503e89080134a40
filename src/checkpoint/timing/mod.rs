//! When to make a checkpoint, and which turns stay. It is a pure function of the transcript: no clock, no files and
//! no state of its own. `docs/checkpoints.md` has the rules.

mod checkpoint;
mod planner;
mod situation;

pub use checkpoint::Checkpoint;
pub use planner::{Step, plan};
pub use situation::{Moment, Situation, Trigger, keep_turns};
