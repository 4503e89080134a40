//! Reads agents' session files: JSON Lines that may be live, huge or damaged.

mod agent;
mod chunk;
mod conversation;
mod copies;
mod ending;
mod entry;
mod files;
mod find;
mod folders;
mod format;
mod formats;
mod header;
mod json;
mod lineage;
mod message;
mod packed;
mod project;
mod quotes;
mod repository;
mod saved;
mod scan;
mod skim;
mod source;
mod tree;

pub use agent::Agent;
#[cfg(test)]
pub use chunk::MAX_LINE_BYTES;
pub use chunk::{Line, Lines, Skipped};
pub use conversation::Conversation;
pub use copies::Copies;
pub use ending::{Ending, Status};
pub use entry::{Body, Compaction, Entry, FirstKept, HAND_OVER_MESSAGE, Role};
pub use files::SkippedFile;
pub use find::Found;
pub use folders::Lookup;
pub use format::Guess;
pub use json::{Json, JsonText};
pub use message::{Block, Reply, Stop, Thinking, ToolCall, ToolResult, Usage};
pub use repository::Worktree;
pub use saved::SAVED_RESULTS;
pub use scan::{Place, Scan};
pub use skim::Skim;
pub use source::Session;
pub use tree::{Branch, Extent, Node, Tree};
