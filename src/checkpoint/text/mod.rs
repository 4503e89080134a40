//! A transcript as a short text that the agent can go on from. It quotes the session, or says what git and the disk
//! show: missing text costs the agent a read, but misleading text causes errors that it cannot notice.
//! `sections.rs` has the one table of what it holds.

mod answered;
mod blocks;
mod calls;
mod checks;
mod code;
mod disk;
mod names;
mod notes;
mod notices;
mod page;
mod paragraphs;
mod pins;
mod prompts;
mod repository;
mod rules;
mod sections;
mod source;
mod state;
#[cfg(test)]
mod tests;
mod words;
mod writer;

pub use disk::{OnDisk, look_up};
pub use pins::{MOST_PINNED_BYTES, check_pin, pin_news};
pub use repository::Repository;
pub use source::Surroundings;
pub use writer::{HandOver, write, write_hand_over};
