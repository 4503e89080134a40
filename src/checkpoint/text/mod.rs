//! A transcript as a short text that the agent can go on from. It only quotes: missing text costs the agent a
//! read, but misleading text causes errors that it cannot notice. `docs/checkpoints.md` says what it holds.

mod calls;
mod conversation;
mod disk;
mod failures;
mod focus;
mod known;
mod page;
mod passages;
mod pins;
mod rules;
mod source;
mod state;
#[cfg(test)]
mod tests;
mod views;
mod writer;

pub use disk::{OnDisk, look_up};
pub use pins::{MOST_PINNED_BYTES, check_pin};
pub use writer::{HandOver, write, write_hand_over};
