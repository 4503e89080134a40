//! The one way to change the context: `timing` says when to make a checkpoint, and `text` what it says.

mod text;
mod timing;

pub use text::*;
pub use timing::*;
