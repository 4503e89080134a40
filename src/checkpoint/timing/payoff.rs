//! Whether a checkpoint lowers the bill. It makes the provider read afresh all that is left, and the agent looks some
//! things up again, so it has to be deep and rare. Costs are in tokens at the base price of input.

use super::outlook::{NOTE_TOKENS, Outlook};

/// Each checkpoint is a chance to forget, and halving their number costs almost nothing. Where the cache is dear,
/// money alone would call for one every dozen turns. So one has to take out this much: most in mid-task, less where a
/// new task needs less of what came before, and least where the cache is lost anyway.
const LEAST_SAVING_IN_MID_TASK: f64 = 40_000.0;
const LEAST_SAVING_AT_PROMPT: f64 = 25_000.0;
const LEAST_SAVING_WHEN_COLD: f64 = 12_000.0;
/// A small window would soon fill anyway, and then the rewrite would not be free. There this share of it is enough.
const LEAST_SHARE_WHEN_COLD: f64 = 0.25;
/// About every second note comes in a request of its own.
const NOTE_REQUESTS: f64 = 0.5;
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
            cached_before: outlook.prompt_tokens(outlook.transcript.context.intact_chars()),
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
        request_cost(self.tokens_after, self.outlook.system_tokens())
            - request_cost(self.tokens_before, self.cached_before)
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
    fn whole_cost(&self) -> f64 {
        let prices = self.outlook.terms.prices;
        let note_cost = NOTE_TOKENS * prices.output + NOTE_REQUESTS * self.tokens_before * prices.cached;
        let has_note = !self.is_cold && self.outlook.situation.can_write_note;
        self.rewrite_cost() + REREAD_TOKENS * prices.fresh + if has_note { note_cost } else { 0.0 }
    }

    /// Whether it lowers the bill if the session goes on as long as expected.
    pub fn pays(&self) -> bool {
        let expected_turns = (self.outlook.transcript.turn as f64 + self.turns_ahead).min(HORIZON_TURNS);
        self.tokens_after < self.tokens_before && self.whole_cost() <= self.saving_per_turn() * expected_turns
    }

    /// Whether it pays, and waiting would not be better.
    pub fn is_due(&self, is_mid_task: bool) -> bool {
        self.is_deep(is_mid_task) && self.pays() && self.has_waited(is_mid_task) && self.is_affordable(is_mid_task)
    }

    fn is_deep(&self, is_mid_task: bool) -> bool {
        let limit = self.outlook.token_limit().map_or(f64::INFINITY, |limit| limit as f64);
        let least_saving = match (self.is_cold, is_mid_task) {
            (true, _) => LEAST_SAVING_WHEN_COLD.min(limit * LEAST_SHARE_WHEN_COLD),
            (false, false) => LEAST_SAVING_AT_PROMPT,
            (false, true) => LEAST_SAVING_IN_MID_TASK,
        };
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
        self.saving_per_turn() * turns * CARRIED_SHARE >= self.whole_cost()
    }

    /// Whether the session could end soon after it without having cost much more than under plain pi.
    fn is_affordable(&self, is_mid_task: bool) -> bool {
        let bill = self.outlook.bill.so_far(&self.outlook.terms);
        let sure_turns = if is_mid_task { SURE_TURNS_IN_MID_TASK } else { SURE_TURNS };
        let spent = bill.spent + self.turns_ahead * self.tokens_before * self.outlook.terms.prices.cached;
        let allowed_loss = (bill.plain - bill.spent) + spent * MOST_LOSS_SHARE;
        self.whole_cost() - self.saving_per_turn() * sure_turns <= allowed_loss.max(0.0)
    }
}
