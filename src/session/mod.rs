//! Reads pi's session files: JSON Lines that may be live, huge or damaged.

mod chunk;
mod entry;
mod json_text;
mod scan;
mod source;
mod tree;

pub use chunk::{Line, Lines, MAX_LINE_BYTES, Skipped};
pub use entry::{Block, Entry, Message, Role};
pub use json_text::JsonText;
pub use scan::{Place, Scan};
pub use source::{Found, Session, SkippedFile};
pub use tree::{Branch, Node, Tree};
