//! A shell command as pipelines with wrappers removed. `programs.rs` is the one table of programs, and every
//! question about a command is a query on one [`Command`]. Nothing here runs anything or looks at the disk.

mod call;
mod check;
mod command;
mod files;
mod instructions;
mod kind;
mod order;
mod outcome;
mod paths;
mod programs;
mod reach;
mod rtk;
mod runs;
mod steps;
mod syntax;
#[cfg(test)]
mod tests;
mod tree;
mod wrappers;

pub use self::check::Check;
pub use self::command::{Command, asks_for_raw};
pub use self::files::{Access, Span};
pub use self::instructions::{is_instruction, is_own_instruction};
pub use self::kind::Kind;
pub use self::outcome::{Fate, Outcome};
pub use self::paths::{below, identity, is_on_windows, resolve, shown_path};
pub use self::reach::Reach;
pub use self::rtk::keeps_meaning;
pub use self::runs::Run;
