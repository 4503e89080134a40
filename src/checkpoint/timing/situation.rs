//! What the planner is told, and what follows from it for the next request.

use crate::provider::{Binding, Model, Prices, Terms};
use crate::transcript::Transcript;
use crate::{Result, settings};

/// The share of pi's limit at which the window counts as filling.
const FILLING: f64 = 0.85;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// A request follows at once.
    BeforeRequest,
    /// The user has just sent a prompt, which is not in the transcript yet.
    Prompt,
    /// The agent has stopped. A change can wait, as the cache may be cold by the next prompt.
    Idle,
    /// The user asked, so the change need not pay.
    OnDemand,
    /// pi is about to have the model summarise, of its own accord.
    Compaction,
    /// The model failed to write a summary.
    FailedSummary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Pays,
    ColdCache,
    FillingWindow,
    OnDemand,
    /// In place of a summary.
    StandIn,
}

#[derive(Clone, Debug, Default)]
pub struct Situation {
    pub model: Model,
    pub keep_turns: usize,
    /// Whether we may make checkpoints unasked.
    pub allows_checkpoints: bool,
    /// Another extension listens for pi's compaction, so a filling window is left to come to that.
    pub may_have_rival: bool,
    /// Milliseconds since 1970.
    pub now: Option<u64>,
}

pub fn keep_turns(chosen: Option<usize>) -> Result<usize> {
    const KEY: &str = "pruning.keepTurns";
    settings::within_range(KEY, chosen.unwrap_or_else(|| settings::default_number(KEY)))
}

pub struct Outlook<'a> {
    pub transcript: &'a Transcript,
    pub situation: &'a Situation,
    pub terms: Terms,
    pub prices: Prices,
    /// Whether the cache is lost anyway.
    pub is_cold: bool,
}

impl<'a> Outlook<'a> {
    pub fn new(transcript: &'a Transcript, situation: &'a Situation) -> Self {
        let terms = transcript.terms(&situation.model);
        let is_cold = transcript.is_cold(&situation.model, &terms, situation.now);
        Self { transcript, situation, prices: terms.prices, terms, is_cold }
    }

    /// pi's limit in tokens, if the context is close to it.
    pub fn pressing_limit(&self) -> Option<usize> {
        self.terms.token_limit.filter(|&limit| self.transcript.tokens() > limit as f64 * FILLING)
    }

    pub fn is_bound(&self) -> bool {
        self.terms.binding != Binding::Free
    }
}
