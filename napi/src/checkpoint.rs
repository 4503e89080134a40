use napi_derive::napi;

use crate::guard::count;
use crate::model::ModelEntry;
use pi_stow::checkpoint::{self, Situation, Step};

#[napi(string_enum = "camelCase")]
pub enum Moment {
    /// A request follows at once.
    BeforeRequest,
    /// The user has just sent a prompt.
    Prompt,
    /// The agent has stopped.
    Idle,
    /// The user asked, so the change need not pay.
    OnDemand,
    /// pi is about to have the model summarise, of its own accord.
    Compaction,
    /// The model failed to write a summary.
    FailedSummary,
}

#[napi(string_enum)]
pub enum Trigger {
    #[napi(value = "pays")]
    Pays,
    #[napi(value = "cold cache")]
    ColdCache,
    #[napi(value = "filling window")]
    FillingWindow,
    #[napi(value = "on demand")]
    OnDemand,
    #[napi(value = "stand-in")]
    StandIn,
}

#[napi(object)]
pub struct PruneSituation {
    pub model: ModelEntry,
    pub keep_turns: Option<f64>,
    /// Whether checkpoints may be made unasked.
    pub allows_checkpoints: bool,
    /// Whether another extension listens for pi's compaction.
    pub may_have_rival: Option<bool>,
    /// Milliseconds since 1970.
    pub now: Option<f64>,
}

/// Tokens are estimates.
#[napi(object)]
pub struct Checkpoint {
    pub summary: String,
    /// Absent if no turn stays.
    pub first_kept_entry_id: Option<String>,
    pub trigger: Trigger,
    /// Whether the cache was lost anyway.
    pub cold: bool,
    pub loses_reasoning: bool,
    pub tokens_before: f64,
    pub tokens_after: f64,
    /// The size at which pi compacts.
    pub token_limit: Option<f64>,
    pub payback_turns: f64,
}

/// At most one of the two.
#[napi(object)]
pub struct Plan {
    pub asks_for_note: bool,
    pub checkpoint: Option<Checkpoint>,
}

impl From<Moment> for checkpoint::Moment {
    fn from(moment: Moment) -> Self {
        match moment {
            Moment::BeforeRequest => Self::BeforeRequest,
            Moment::Prompt => Self::Prompt,
            Moment::Idle => Self::Idle,
            Moment::OnDemand => Self::OnDemand,
            Moment::Compaction => Self::Compaction,
            Moment::FailedSummary => Self::FailedSummary,
        }
    }
}

impl From<checkpoint::Trigger> for Trigger {
    fn from(trigger: checkpoint::Trigger) -> Self {
        match trigger {
            checkpoint::Trigger::Pays => Self::Pays,
            checkpoint::Trigger::ColdCache => Self::ColdCache,
            checkpoint::Trigger::FillingWindow => Self::FillingWindow,
            checkpoint::Trigger::OnDemand => Self::OnDemand,
            checkpoint::Trigger::StandIn => Self::StandIn,
        }
    }
}

impl TryFrom<PruneSituation> for Situation {
    type Error = pi_stow::Error;

    fn try_from(situation: PruneSituation) -> pi_stow::Result<Self> {
        Ok(Self {
            model: situation.model.into(),
            keep_turns: checkpoint::keep_turns(count("keepTurns", situation.keep_turns)?)?,
            allows_checkpoints: situation.allows_checkpoints,
            may_have_rival: situation.may_have_rival == Some(true),
            now: situation.now.map(|ms| ms as u64),
        })
    }
}

impl From<Option<Step>> for Plan {
    fn from(step: Option<Step>) -> Self {
        match step {
            Some(Step::Checkpoint(checkpoint)) => Self { asks_for_note: false, checkpoint: Some(checkpoint.into()) },
            Some(Step::AskForNote) => Self { asks_for_note: true, checkpoint: None },
            None => Self { asks_for_note: false, checkpoint: None },
        }
    }
}

impl From<checkpoint::Checkpoint> for Checkpoint {
    fn from(checkpoint: checkpoint::Checkpoint) -> Self {
        Self {
            summary: checkpoint.summary,
            first_kept_entry_id: checkpoint.first_kept_id,
            trigger: checkpoint.trigger.into(),
            cold: checkpoint.is_cold,
            loses_reasoning: checkpoint.loses_reasoning,
            tokens_before: checkpoint.tokens_before as f64,
            tokens_after: checkpoint.tokens_after as f64,
            token_limit: checkpoint.token_limit.map(|tokens| tokens as f64),
            payback_turns: checkpoint.payback_turns.ceil(),
        }
    }
}
