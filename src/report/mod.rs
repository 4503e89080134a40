//! Where sessions' tokens went, and what pi-stow saved or would have saved. It is the one module that composes other
//! features: output compaction, and the timing and text of checkpoints. The money is the bill's.

mod agent;
mod analysis;
mod names;
mod options;
mod reading;
mod replay;
mod sessions;
mod sight;
mod tally;

pub use agent::{Agent, Answer, Extra, Intent};
pub use analysis::Analysis;
pub use options::{Models, Options};
pub use sessions::analyze;
pub use tally::{Share, Shares};
