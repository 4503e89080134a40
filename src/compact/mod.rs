//! Shrinks command output and loses nothing: the original is stored before anything is cut.
//!
//! `pipeline` reads an output into a `document`. Within the limit, `filter`s and their `parsers` mark what a
//! known tool prints as noise. Past it, `budget` decides what else goes. `result` stores the original,
//! and `seal` names it. A file that was `read` goes through the same document, budget and seal.

mod budget;
mod clip;
mod command;
mod diff;
mod document;
mod envelope;
mod filter;
mod full_output;
mod parsers;
mod pattern;
mod pieces;
mod pipeline;
pub mod read;
mod repeats;
mod request;
mod result;
mod seal;
mod settings;
mod shape;
mod stage;
mod terminal;
#[cfg(test)]
mod tests;

pub use self::command::is_command_never_cut;
pub use self::document::ChangedLines;
pub use self::filter::{ExampleResult, Filter, Filters, run_examples};
pub use self::request::{Compacted, Request, Saving};
pub use self::result::compact;
pub use self::settings::Settings;
pub use self::stage::Stage;
pub use self::terminal::settle;
