//! A branch as turns of actions, with its dialogue and notes. It is a pure function of the entries pushed into it:
//! no clock and no disk. Checkpoints, the listing, the bill and the report read it.

mod branch;
mod checks;
mod commits;
mod contents;
mod context;
mod cuts;
mod dialogue;
mod event;
mod files;
mod jobs;
mod legacy;
mod note;
mod parse;
mod pictures;
mod pins;
mod plan;
mod protect;
mod reasoning;
mod record;
mod recorded;
mod refusals;
mod results;
mod scale;
mod speaker;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod usage;

pub use branch::Transcript;
pub use checks::CheckRun;
pub use commits::Committing;
pub use contents::{View, with_plain_line_ends};
pub use context::{Context, Turn};
pub use cuts::handle_in;
pub use event::{Aside, Author, CheckpointRecord, Cut, Event, FirstKept, IMAGE_CHARS, Kind, Output, Reply};
pub use files::File;
pub use jobs::Job;
pub use legacy::Legacy;
pub use note::{Note, NoteStage, Now};
pub use parse::stub_target;
pub use pictures::Attachment;
pub use pins::{Pin, PinKind};
pub use protect::Protect;
pub use record::Record;
pub use recorded::Recorded;
pub use results::Results;
pub use scale::Scale;
pub use speaker::{Speaker, Utterance};
