//! A transcript as a short text that the agent can go on from. It only quotes: missing text costs the agent a
//! read, but misleading text causes errors that it cannot notice. `docs/checkpoints.md` says what it holds.

mod calls;
mod conversation;
mod disk;
mod page;
mod state;
#[cfg(test)]
mod tests;
mod views;
mod writer;

pub use disk::{OnDisk, look_up};
pub use writer::write;
