//! When to make a checkpoint, and which turns stay. It is a pure function of the transcript: no clock, no files and
//! no state of its own. `docs/checkpoints.md` has the rules.

mod draft;
mod forecast;
mod limits;
mod outlook;
mod payoff;
mod planner;
mod situation;
#[cfg(test)]
mod tests;

pub use draft::{Checkpoint, Writer};
pub use forecast::{Expected, Forecast, forecast};
pub use limits::{check_user_limit, user_limit};
pub use outlook::Outlook;
pub use planner::{Step, plan};
pub use situation::{Moment, Situation, Trigger, keep_turns};
