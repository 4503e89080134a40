//! The one way to change the context: `timing` says when to make a checkpoint, and `text` what it says.

mod extent;
mod hand_over;
mod request;
mod text;
mod timing;

pub use extent::Extent;
pub use hand_over::{HAND_OVER_BYTES, HandedOver, hand_over};
pub use request::note_request;
pub use text::{MOST_PINNED_BYTES, OnDisk, Repository, Surroundings, check_pin, look_up, pin_news, write};
pub use timing::{
    Checkpoint, Expected, Forecast, Moment, Outlook, Situation, Step, Trigger, Writer, check_user_limit, forecast,
    keep_turns, plan, user_limit,
};
