//! Whether a checkpoint lowers the bill. It makes the provider read afresh all that is left, and the agent looks some
//! things up again, so it has to be deep and rare. Costs are in tokens at the base price of input.

use super::outlook::{NOTE_TOKENS, Outlook};

/// Each checkpoint sends the agent on a few detours, which cost the user time and may turn into guesses. Where the
/// cache is dear, money alone would call for one every dozen turns. So in mid-task one has to take out this much.
const LEAST_SAVING_TOKENS_IN_MID_TASK: f64 = 24_000.0;
/// A new task needs less of what came before, so there a smaller saving is worth having.
const LEAST_SAVING_TOKENS: f64 = 8_000.0;
/// It may leave at most this share of the context, or the next one would be due soon.
const MOST_SHARE_LEFT: f64 = 0.7;
/// What the agent is expected to read or look up again.
const REREAD_TOKENS: f64 = 5_000.0;
/// The share of the turns since the last compaction through which the average old token was carried. It is above a
/// half because agents read most at the start of a task.
const CARRIED_SHARE: f64 = 0.7;
/// A session is expected to last as long again as it has, but no more than this.
const HORIZON_TURNS: f64 = 50.0;
/// The session may end after this many turns, and must then cost at most `MOST_LOSS_SHARE` more than plain pi.
const SURE_TURNS: f64 = 2.0;
const SURE_TURNS_IN_MID_TASK: f64 = 5.0;
const MOST_LOSS_SHARE: f64 = 0.03;

/// A checkpoint's terms, now or at a later turn.
#[derive(Clone, Copy)]
pub(super) struct Payoff<'a> {
    outlook: &'a Outlook<'a>,
    tokens_before: f64,
    tokens_after: f64,
    /// The part of `tokens_before` that the cache holds.
    cached_before: f64,
    turns_ahead: f64,
    is_cold: bool,
}

impl<'a> Payoff<'a> {
    pub fn new(outlook: &'a Outlook, tokens_after: f64) -> Self {
        Self {
            outlook,
            tokens_before: outlook.tokens,
            tokens_after,
            cached_before: outlook.tokens_of(outlook.transcript.context.intact_chars()),
            turns_ahead: 0.0,
            is_cold: outlook.is_cold,
        }
    }

    /// The same checkpoint after further turns, by when the context has grown to `tokens` and the cache is warm.
    pub fn later(self, turns: usize, tokens: f64) -> Self {
        Self { tokens_before: tokens, cached_before: tokens, turns_ahead: turns as f64, is_cold: false, ..self }
    }

    /// What the next request costs more for the checkpoint. On a cold cache that is below zero.
    fn rewrite_cost(&self) -> f64 {
        let request_cost = |tokens: f64, cached: f64| {
            let prices = self.outlook.terms.prices_at(tokens);
            let cached = if self.is_cold { 0.0 } else { cached };
            cached * prices.cached + (tokens - cached) * prices.fresh
        };
        let system_tokens = self.outlook.tokens_of(self.outlook.transcript.context.system_chars());
        request_cost(self.tokens_after, system_tokens) - request_cost(self.tokens_before, self.cached_before)
    }

    /// What each later request costs less.
    fn saving_per_turn(&self) -> f64 {
        let read_cost = |tokens: f64| tokens * self.outlook.terms.prices_at(tokens).cached;
        read_cost(self.tokens_before) - read_cost(self.tokens_after)
    }

    /// The requests until the rewrite is paid for.
    pub fn payback_turns(&self) -> f64 {
        let saving = self.saving_per_turn();
        if saving > 0.0 { (self.rewrite_cost() / saving).max(0.0) } else { 0.0 }
    }

    /// The rewrite, the re-reads and the note.
    fn whole_cost(&self, is_mid_task: bool) -> f64 {
        let prices = self.outlook.terms.prices;
        let note_cost = if is_mid_task { NOTE_TOKENS * prices.output } else { 0.0 };
        self.rewrite_cost() + REREAD_TOKENS * prices.fresh + note_cost
    }

    /// Whether it lowers the bill if the session goes on as long as expected.
    pub fn pays(&self, is_mid_task: bool) -> bool {
        let expected_turns = (self.outlook.transcript.turn as f64 + self.turns_ahead).min(HORIZON_TURNS);
        self.tokens_after < self.tokens_before
            && self.whole_cost(is_mid_task) <= self.saving_per_turn() * expected_turns
    }

    /// Whether it pays, and waiting would not be better.
    pub fn is_due(&self, is_mid_task: bool) -> bool {
        self.is_deep(is_mid_task)
            && self.pays(is_mid_task)
            && self.has_waited(is_mid_task)
            && self.is_affordable(is_mid_task)
    }

    fn is_deep(&self, is_mid_task: bool) -> bool {
        let least_saving = if is_mid_task { LEAST_SAVING_TOKENS_IN_MID_TASK } else { LEAST_SAVING_TOKENS };
        self.tokens_before - self.tokens_after >= least_saving
            && self.tokens_after <= self.tokens_before * MOST_SHARE_LEFT
    }

    /// What goes has piled up since the last compaction. It is time once carrying it has cost as much as removing it.
    fn has_waited(&self, is_mid_task: bool) -> bool {
        // A bound model's next chance is a whole task away, which is too long to wait for a better one.
        if self.outlook.is_bound() && !is_mid_task {
            return true;
        }
        let turns = self.outlook.turns_since_compaction() as f64 + self.turns_ahead;
        self.saving_per_turn() * turns * CARRIED_SHARE >= self.whole_cost(is_mid_task)
    }

    /// Whether the session could end soon after it without having cost much more than under plain pi.
    fn is_affordable(&self, is_mid_task: bool) -> bool {
        let bill = self.outlook.transcript.bill.so_far(&self.outlook.terms);
        let sure_turns = if is_mid_task { SURE_TURNS_IN_MID_TASK } else { SURE_TURNS };
        let spent = bill.spent + self.turns_ahead * self.tokens_before * self.outlook.terms.prices.cached;
        let allowed_loss = (bill.plain - bill.spent) + spent * MOST_LOSS_SHARE;
        self.whole_cost(is_mid_task) - self.saving_per_turn() * sure_turns <= allowed_loss.max(0.0)
    }
}
