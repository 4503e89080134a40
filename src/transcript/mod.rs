//! A branch as turns and blocks, with its files, failures, usage and savings. It is a pure function of the
//! entries pushed into it: no clock and no disk. Pruning, checkpoints, the report and the statistics read it.

mod bill;
mod branch;
mod call;
mod checks;
mod commits;
mod contents;
mod context;
mod cue;
mod cuts;
mod dialogue;
mod event;
mod failures;
mod files;
mod jobs;
mod note;
mod pictures;
mod pins;
mod plan;
mod protect;
mod reasoning;
mod record;
mod recorded;
mod results;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod usage;

pub use bill::{Amount, Bill, Billing, Cause, Comparison, Miss, Scale, Sizes, Statement};
pub use branch::Transcript;
pub use call::{Call, Printed, Subject};
pub use checks::Worked;
pub use commits::Commit;
pub use contents::{Standing, Touch, with_plain_line_ends};
pub use context::Context;
pub use cue::Cue;
pub use dialogue::Utterance;
pub use event::{
    Author, CheckpointRecord, Cut, Event, FirstKept, IMAGE_CHARS, Kind, Output, Reply, Speaker, stub_target,
};
pub use failures::{Unmended, reports_failure};
pub use files::File;
pub use jobs::Job;
pub use note::{Note, NoteStage};
pub use pins::{Pin, PinKind};
pub use protect::Protect;
pub use record::Record;
pub use recorded::Recorded;
pub use results::Results;
