//! The next request as it would be with no checkpoint: its size, its limits and its cache.

use super::limits;
use super::situation::Situation;
use crate::provider::{Binding, Terms};
use crate::text::tokens::estimate;
use crate::transcript::Transcript;

/// A window counts as filling from this share of its limit on, which leaves time to ask for a note.
pub(super) const FILLING_SHARE: f64 = 0.85;
/// The request for a note, and a note of a few hundred words.
pub(super) const NOTE_TOKENS: f64 = 600.0;

/// How close a request is to a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pressure {
    Roomy,
    /// There is room for a note, and then a checkpoint is needed.
    Filling,
    Full,
}

pub(super) struct Outlook<'a> {
    pub transcript: &'a Transcript,
    pub situation: &'a Situation,
    pub terms: Terms,
    /// Whether the cache is lost anyway.
    pub is_cold: bool,
    /// Never zero.
    pub tokens: f64,
    pub window_limit: Option<usize>,
    pub user_limit: Option<usize>,
    pub image_limit: usize,
}

impl<'a> Outlook<'a> {
    pub fn new(transcript: &'a Transcript, situation: &'a Situation) -> Self {
        let terms = transcript.terms(&situation.model);
        Self {
            transcript,
            situation,
            is_cold: transcript.is_cold(&situation.model, &terms, situation.now),
            tokens: transcript.tokens().max(1.0),
            window_limit: limits::window_limit(situation, &terms),
            user_limit: limits::workable_user_limit(transcript, situation),
            image_limit: limits::image_limit(transcript),
            terms,
        }
    }

    /// Whether a checkpoint costs the model its reasoning.
    pub fn is_bound(&self) -> bool {
        self.terms.binding != Binding::Free
    }

    /// Whether the branch lets us make a checkpoint unasked.
    pub fn may_checkpoint(&self) -> bool {
        self.situation.allows_checkpoints && !self.transcript.has_rival
    }

    /// The lower of the window's limit and the user's.
    pub fn token_limit(&self) -> Option<usize> {
        self.window_limit.into_iter().chain(self.user_limit).min()
    }

    /// The limit that is ours to keep. The window's is left to pi if another extension may compact there.
    pub fn own_token_limit(&self) -> Option<usize> {
        if self.situation.may_have_rival { self.user_limit } else { self.token_limit() }
    }

    /// The tokens that the provider counts for so many characters, going by its count of the present context.
    pub fn tokens_of(&self, chars: usize) -> f64 {
        self.tokens * estimate(chars) as f64 / estimate(self.transcript.context.chars()).max(1) as f64
    }

    pub fn turns_since_compaction(&self) -> usize {
        self.transcript.turn - self.transcript.last_compaction_turn
    }

    pub fn token_pressure(&self) -> Pressure {
        let Some(limit) = self.own_token_limit() else { return Pressure::Roomy };
        let next_turn = self.tokens_of(self.transcript.context.unsent_chars());
        pressure(self.tokens, NOTE_TOKENS + next_turn, limit)
    }

    pub fn image_pressure(&self) -> Pressure {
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
