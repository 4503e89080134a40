//! A call and its result, read once: which tool, which files, and how it ended. Search, the listing, checkpoints and
//! the report all consume this one value, so they cannot disagree. Nothing here looks at the disk.

mod call;
mod reading;
pub mod signs;
#[cfg(test)]
mod tests;
mod tool;

pub use call::{Call, Subject};
pub use reading::{Action, Printed, Verdict};
pub use tool::{OUR_TOOLS, Tool, is_compacted};
