//! What a filter cannot say with a pattern, because it takes more than one line to tell. A filter names these.

mod apt;
mod behave;
mod bundle;
mod cargo;
mod claims;
mod code_frame;
mod compiler_commands;
mod coverage;
pub mod diagnostics;
pub mod frames;
mod git_log;
mod go;
mod go_prints;
pub mod hits;
mod listing;
mod mocha;
mod named;
mod nextest;
mod node;
pub mod paths;
mod pip;
mod playwright;
mod pytest;
mod rspec;
mod tap;
mod unittest;
mod vitest;

pub use self::claims::{Claim, Claims, short_name};
pub use self::diagnostics::Format;
pub use self::git_log::protect_messages;
pub use self::named::Parser;
