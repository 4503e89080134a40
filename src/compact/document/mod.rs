//! Command output as one document: numbered lines, each with a role, a protection and a fate. Stages
//! mark lines, the document refuses what a stage may not touch, and it is rendered once.

mod lines;
mod marks;
mod render;

pub use self::lines::{Lines, indent_of, is_blank, squeeze};
pub use self::marks::{Document, Protection, Role, Rule};
pub use self::render::{ChangedLines, GAP_CHARS, gap, line_span};
