//! Briefs that need no model.

mod budget;
mod choose;
mod compose;
mod labels;
mod linked;
mod overview;
mod render;
mod repeats;

pub use budget::Budget;
pub use compose::brief;
pub use compose::{brief_of, fenced_evidence};

#[cfg(test)]
mod tests;
