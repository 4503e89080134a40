//! What the planner is told, beside the transcript.

use crate::provider::Model;
use crate::{Result, settings};

/// The point in pi's work at which the planner is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// A request follows at once, in the same task.
    BeforeRequest,
    /// The user has just sent a prompt, which is not in the transcript yet.
    Prompt,
    /// The user asked, so the checkpoint need not pay.
    OnDemand,
    /// pi is about to have the model summarise, of its own accord.
    Compaction,
    /// The model failed to write a summary.
    FailedSummary,
    /// The provider has refused a request for its size, and pi has given up.
    TooLarge,
    /// The provider has refused a request, and not for its size, its key or a quota.
    Refused,
}

/// Why a checkpoint is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Pays,
    ColdCache,
    FillingWindow,
    /// The request is too large in bytes.
    HeavyImages,
    OnDemand,
    /// In place of a summary.
    StandIn,
    /// The provider did not take the checkpoint before it.
    Refused,
}

#[derive(Clone, Debug, Default)]
pub struct Situation {
    /// The model that gets the next request.
    pub model: Model,
    pub keep_turns: usize,
    /// `pruning.maxContextTokens` as it applies to this model.
    pub max_context_tokens: Option<usize>,
    /// Whether we may make checkpoints unasked.
    pub allows_checkpoints: bool,
    /// Whether one that only lowers the bill may come once a task is under way.
    pub allows_mid_task: bool,
    /// Whether the agent has `history_note`.
    pub can_write_note: bool,
    /// Another extension listens for pi's compaction, so a filling window is left to come to that.
    pub may_have_rival: bool,
    /// Milliseconds since 1970.
    pub now: Option<u64>,
    /// When pi started.
    pub started: Option<u64>,
}

/// `pruning.keepTurns`, or its default.
pub fn keep_turns(chosen: Option<usize>) -> Result<usize> {
    const KEY: &str = "pruning.keepTurns";
    settings::within_range(KEY, chosen.unwrap_or_else(|| settings::default_number(KEY)))
}
