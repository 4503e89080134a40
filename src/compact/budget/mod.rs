//! What goes when an output is still past the limit without its noise. Nothing here runs within the limit.
//!
//! `failures` finds what has to stay. The steps for a known layout (`events`, `json`, `logs`, `hits`, `table`)
//! then sample what is ordinary, and `limit` cuts whatever is still too much by the `weights` of its lines.

mod allowance;
mod events;
mod failures;
mod hits;
mod json;
mod limit;
mod logs;
mod outliers;
mod signs;
mod table;
mod weights;

pub use self::events::keep_failed_events;
pub use self::failures::{Failure, find_failures, shorten_failures};
pub use self::hits::{cap_hits, keep_every_file};
pub use self::json::{is_json, summarize_json};
pub use self::limit::{Limit, enforce};
pub use self::logs::{fold_floods, fold_logs, is_log};
pub use self::table::{is_commit_log, sample_tables};
pub use self::weights::Subject;
