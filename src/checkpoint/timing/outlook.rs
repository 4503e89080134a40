//! The next request as it would be with no checkpoint: its size, its limits and its cache.

use super::limits;
use super::situation::Situation;
use crate::bill::Bill;
use crate::provider::{Binding, Terms};
use crate::transcript::Transcript;

/// A window counts as filling from this share of its limit on, which leaves time to ask for a note.
pub(super) const FILLING_SHARE: f64 = 0.85;
/// The request for a note, and a note of a few hundred words.
pub(super) const NOTE_TOKENS: f64 = 900.0;

/// How close a request is to a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pressure {
    Roomy,
    /// There is room for a note, and then a checkpoint is needed.
    Filling,
    Full,
}

/// All that the planner goes by.
pub struct Outlook<'a> {
    pub(super) transcript: &'a Transcript,
    pub(super) bill: &'a Bill,
    pub(super) situation: &'a Situation,
    pub(super) terms: Terms,
    /// Whether the cache is lost anyway.
    pub(super) is_cold: bool,
    /// Never zero.
    pub(super) tokens: f64,
    pub(super) window: Option<usize>,
    pub(super) window_limit: Option<usize>,
    pub(super) user_limit: Option<usize>,
    pub(super) image_limit: usize,
}

impl<'a> Outlook<'a> {
    pub fn new(transcript: &'a Transcript, bill: &'a Bill, situation: &'a Situation) -> Self {
        let terms = transcript.terms(&situation.model);
        let window = limits::window(transcript, situation);
        Self {
            transcript,
            bill,
            situation,
            is_cold: transcript.is_cold(&situation.model, &terms, situation.now),
            tokens: transcript.tokens().max(1.0),
            window,
            window_limit: window.map(|window| limits::window_limit(window, situation)),
            user_limit: limits::workable_user_limit(transcript, situation),
            image_limit: limits::image_limit(transcript),
            terms,
        }
    }

    /// Whether a checkpoint costs the model its reasoning.
    pub(super) fn is_bound(&self) -> bool {
        self.terms.binding != Binding::Free
    }

    /// Whether the branch lets us make a checkpoint unasked.
    pub(super) fn may_checkpoint(&self) -> bool {
        self.situation.allows_checkpoints && !self.transcript.has_rival
    }

    /// The lower of the window's limit and the user's.
    pub(super) fn token_limit(&self) -> Option<usize> {
        self.window_limit.into_iter().chain(self.user_limit).min()
    }

    /// The limit that is ours to keep. The window's is left to pi if another extension may compact there.
    pub(super) fn own_token_limit(&self) -> Option<usize> {
        if self.situation.may_have_rival { self.user_limit } else { self.token_limit() }
    }

    /// The size of a request that holds the first `chars` of the context.
    pub(super) fn prompt_tokens(&self, chars: usize) -> f64 {
        self.transcript.usage.scale().prompt_tokens(&self.transcript.context, chars).min(self.tokens)
    }

    /// The size of a request with no conversation.
    pub(super) fn system_tokens(&self) -> f64 {
        self.prompt_tokens(self.transcript.context.system_chars())
    }

    /// The tokens of so many characters at the end of the conversation.
    pub(super) fn latest_tokens(&self, chars: usize) -> f64 {
        let usage = &self.transcript.usage;
        let unsent = self.transcript.context.unsent_chars().min(chars);
        usage.scale().tokens(chars - unsent) + usage.unsent_tokens(unsent)
    }

    /// Whether a request of this size would leave no room for a reply.
    pub(super) fn overflows(&self, tokens: f64) -> bool {
        self.window.is_some_and(|window| tokens > limits::usable(window) as f64)
    }

    pub(super) fn would_be_refused(&self) -> bool {
        self.overflows(self.tokens) || self.image_pressure() == Pressure::Full
    }

    pub(super) fn turns_since_compaction(&self) -> usize {
        self.transcript.turn - self.transcript.last_compaction_turn
    }

    pub(super) fn token_pressure(&self) -> Pressure {
        let Some(limit) = self.own_token_limit() else { return Pressure::Roomy };
        let next_turn = self.latest_tokens(self.transcript.context.unsent_chars());
        pressure(self.tokens, NOTE_TOKENS + next_turn, limit)
    }

    pub(super) fn image_pressure(&self) -> Pressure {
        let context = &self.transcript.context;
        let bytes_from = |position| self.transcript.pictures.bytes_from(position) as f64;
        let next_turn = context.turns().last().map_or(0.0, |turn| bytes_from(turn.position));
        pressure(bytes_from(context.start()), next_turn, self.image_limit)
    }
}

/// `growth` is what one more turn will probably add.
fn pressure(size: f64, growth: f64, limit: usize) -> Pressure {
    let limit = limit as f64;
    // One huge turn says little of the next, so it does not make a half-empty window a filling one.
    let would_overflow = size + growth > limit && size > limit / 2.0;
    if size > limit {
        Pressure::Full
    } else if would_overflow || size > limit * FILLING_SHARE {
        Pressure::Filling
    } else {
        Pressure::Roomy
    }
}
