use std::collections::HashMap;

use napi_derive::napi;
use pi_stow::checkpoint::{self, Expected, Situation};

use crate::guard::count;
use crate::model::ModelEntry;

#[napi(string_enum = "camelCase")]
pub enum Moment {
    /// A request follows at once, in the same task.
    BeforeRequest,
    /// The user has just sent a prompt.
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

/// Why a checkpoint is made. These names are stored in sessions.
#[napi(string_enum)]
pub enum Trigger {
    #[napi(value = "pays")]
    Pays,
    #[napi(value = "cold cache")]
    ColdCache,
    #[napi(value = "filling window")]
    FillingWindow,
    #[napi(value = "heavy images")]
    HeavyImages,
    #[napi(value = "on demand")]
    OnDemand,
    #[napi(value = "stand-in")]
    StandIn,
    #[napi(value = "refused")]
    Refused,
}

/// What git answered. `lib/git.cjs` asks it.
#[napi(object)]
pub struct RepositoryState {
    pub root: String,
    /// From `git status --porcelain -z --branch --no-renames`.
    pub status: String,
    /// A line of `%H %at %ct %s` for each commit of the branch.
    pub log: String,
    /// Such as `merge` or `rebase`.
    pub under_way: Option<String>,
}

impl From<RepositoryState> for checkpoint::Repository {
    fn from(state: RepositoryState) -> Self {
        Self::new(&state.root, &state.status, &state.log, state.under_way)
    }
}

/// What the planner is told, beside the transcript.
#[napi(object)]
pub struct PlanSituation {
    pub model: ModelEntry,
    pub keep_turns: f64,
    /// By pattern for a model's id.
    pub max_context_tokens: HashMap<String, f64>,
    /// Whether checkpoints may be made unasked.
    pub allows_checkpoints: bool,
    /// `pruning.midTask`.
    pub allows_mid_task: bool,
    /// Whether the agent has `history_note`.
    pub can_write_note: bool,
    /// Whether another extension listens for pi's compaction.
    pub may_have_rival: bool,
    /// Milliseconds since 1970.
    pub now: f64,
    /// When pi started.
    pub started: Option<f64>,
    /// Absent if git was not asked.
    pub repository: Option<RepositoryState>,
    /// Where the skills are that pi has loaded.
    pub skill_folders: Vec<String>,
}

/// Tokens are estimates.
#[napi(object)]
pub struct Checkpoint {
    pub summary: String,
    /// Absent if no turn stays.
    pub first_kept_entry_id: Option<String>,
    /// It is a single message, which quotes what the model has not acted on.
    pub plain: bool,
    /// The messages whose pictures join it.
    pub picture_entry_ids: Vec<String>,
    pub trigger: Trigger,
    /// Whether the cache was lost anyway.
    pub cold: bool,
    pub loses_reasoning: bool,
    pub tokens_before: f64,
    pub tokens_after: f64,
    /// The size at which plain pi would have compacted.
    pub token_limit: Option<f64>,
    /// Whether it is expected to lower the bill.
    pub pays: bool,
    pub payback_turns: f64,
}

/// What to do before the next request: ask for a note, make a checkpoint, or neither.
#[napi(object)]
pub struct Plan {
    /// The words with which to ask for a note.
    pub note_request: Option<String>,
    pub checkpoint: Option<Checkpoint>,
    /// The checkpoint that the user asked for is due, but would not make the context smaller.
    pub is_wish_declined: Option<bool>,
    /// What is wrong with the user's limit.
    pub warning: Option<String>,
}

#[napi(string_enum = "camelCase")]
pub enum NextCheckpointKind {
    AtNextPrompt,
    /// If the session goes on growing as it has, and the cache stays warm.
    AtSize,
    SwitchedOff,
    /// Another extension compacts this branch.
    LeftToRival,
    NotInSight,
}

#[napi(object)]
pub struct NextCheckpoint {
    pub kind: NextCheckpointKind,
    pub trigger: Option<Trigger>,
    /// The three sizes are given for `atSize`.
    pub tokens: Option<f64>,
    pub turns: Option<f64>,
    /// A larger size that a task in progress has to reach, by the settings or for its reasoning's sake.
    pub mid_task_tokens: Option<f64>,
}

#[napi(object)]
pub struct Forecast {
    /// How long the cache stays warm, with pi's warming. Absent if it is cold, or nothing was sent yet.
    pub warm_for_ms: Option<f64>,
    /// The size of the next request.
    pub tokens: f64,
    /// The lower of the window's limit and the user's.
    pub token_limit: Option<f64>,
    /// The user went back to before a checkpoint, so only a filling window makes one.
    pub has_gone_back: bool,
    pub next: NextCheckpoint,
    /// The checkpoint as it would be now, if it would make the context smaller.
    pub checkpoint: Option<Checkpoint>,
}

impl From<Moment> for checkpoint::Moment {
    fn from(moment: Moment) -> Self {
        match moment {
            Moment::BeforeRequest => Self::BeforeRequest,
            Moment::Prompt => Self::Prompt,
            Moment::OnDemand => Self::OnDemand,
            Moment::Compaction => Self::Compaction,
            Moment::FailedSummary => Self::FailedSummary,
            Moment::TooLarge => Self::TooLarge,
            Moment::Refused => Self::Refused,
        }
    }
}

impl From<checkpoint::Trigger> for Trigger {
    fn from(trigger: checkpoint::Trigger) -> Self {
        match trigger {
            checkpoint::Trigger::Pays => Self::Pays,
            checkpoint::Trigger::ColdCache => Self::ColdCache,
            checkpoint::Trigger::FillingWindow => Self::FillingWindow,
            checkpoint::Trigger::HeavyImages => Self::HeavyImages,
            checkpoint::Trigger::OnDemand => Self::OnDemand,
            checkpoint::Trigger::StandIn => Self::StandIn,
            checkpoint::Trigger::Refused => Self::Refused,
        }
    }
}

impl TryFrom<PlanSituation> for Situation {
    type Error = pi_stow::Error;

    fn try_from(situation: PlanSituation) -> pi_stow::Result<Self> {
        let limits = situation.max_context_tokens.iter().map(|(pattern, &tokens)| (pattern.as_str(), tokens as usize));
        Ok(Self {
            max_context_tokens: checkpoint::user_limit(limits, &situation.model.id),
            model: situation.model.into(),
            keep_turns: checkpoint::keep_turns(count("keepTurns", Some(situation.keep_turns))?)?,
            allows_checkpoints: situation.allows_checkpoints,
            allows_mid_task: situation.allows_mid_task,
            can_write_note: situation.can_write_note,
            may_have_rival: situation.may_have_rival,
            now: Some(situation.now as u64),
            started: situation.started.map(|time| time as u64),
        })
    }
}

impl From<checkpoint::Checkpoint> for Checkpoint {
    fn from(checkpoint: checkpoint::Checkpoint) -> Self {
        Self {
            summary: checkpoint.summary,
            first_kept_entry_id: checkpoint.first_kept_id,
            plain: checkpoint.is_plain,
            picture_entry_ids: checkpoint.picture_ids,
            trigger: checkpoint.trigger.into(),
            cold: checkpoint.is_cold,
            loses_reasoning: checkpoint.loses_reasoning,
            tokens_before: checkpoint.tokens_before as f64,
            tokens_after: checkpoint.tokens_after as f64,
            token_limit: checkpoint.token_limit.map(|tokens| tokens as f64),
            pays: checkpoint.pays,
            payback_turns: checkpoint.payback_turns.ceil(),
        }
    }
}

impl From<Expected> for NextCheckpoint {
    fn from(expected: Expected) -> Self {
        let bare = |kind| Self { kind, trigger: None, tokens: None, turns: None, mid_task_tokens: None };
        match expected {
            Expected::AtNextPrompt(trigger) => {
                Self { trigger: Some(trigger.into()), ..bare(NextCheckpointKind::AtNextPrompt) }
            }
            Expected::AtSize { trigger, tokens, turns, mid_task_tokens } => Self {
                kind: NextCheckpointKind::AtSize,
                trigger: Some(trigger.into()),
                tokens: Some(tokens as f64),
                turns: Some(turns as f64),
                mid_task_tokens: mid_task_tokens.map(|tokens| tokens as f64),
            },
            Expected::SwitchedOff => bare(NextCheckpointKind::SwitchedOff),
            Expected::LeftToRival => bare(NextCheckpointKind::LeftToRival),
            Expected::NotInSight => bare(NextCheckpointKind::NotInSight),
        }
    }
}

impl From<checkpoint::Forecast> for Forecast {
    fn from(forecast: checkpoint::Forecast) -> Self {
        Self {
            warm_for_ms: forecast.warm_for_ms.map(|ms| ms as f64),
            tokens: forecast.tokens as f64,
            token_limit: forecast.token_limit.map(|tokens| tokens as f64),
            has_gone_back: forecast.has_gone_back,
            next: forecast.next.into(),
            checkpoint: forecast.checkpoint.map(Checkpoint::from),
        }
    }
}
