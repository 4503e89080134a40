//! What the planner will probably do next, for the user to see.

use super::draft::{Checkpoint, Writer};
use super::outlook::{FILLING_SHARE, Outlook};
use super::payoff::Payoff;
use super::planner::{CROWDED_TOKENS, due, on_demand};
use super::situation::Trigger;
use crate::provider::Wait;

/// For a session too young to show how fast it grows.
const TYPICAL_TURN_TOKENS: f64 = 1_000.0;
const TELLING_TURNS: usize = 5;
/// The size of a request after a checkpoint, where there is too little yet to draft one.
const TYPICAL_TOKENS_AFTER: f64 = 9_000.0;
const MOST_TURNS_AHEAD: usize = 2_000;

/// When the next checkpoint comes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    AtNextPrompt(Trigger),
    /// At about this size, if the session goes on growing as it has and the cache stays warm.
    AtSize {
        trigger: Trigger,
        tokens: usize,
        turns: usize,
        /// A larger size that a task in progress has to reach, by the settings or for its reasoning's sake.
        mid_task_tokens: Option<usize>,
    },
    /// The settings allow none unasked.
    SwitchedOff,
    /// Another extension compacts this branch.
    LeftToRival,
    NotInSight,
}

#[derive(Clone, Debug)]
pub struct Forecast {
    /// How long the cache stays warm, with pi's warming. `None` if it is cold, or nothing was sent yet.
    pub warm_for_ms: Option<u64>,
    pub tokens: usize,
    /// The lower of the window's limit and the user's.
    pub token_limit: Option<usize>,
    /// The user went back to before a checkpoint, so only a filling window makes one.
    pub has_gone_back: bool,
    pub next: Expected,
    /// The checkpoint as it would be now, if it would make the context smaller.
    pub checkpoint: Option<Checkpoint>,
}

pub fn forecast(outlook: &Outlook, write: Writer) -> Forecast {
    let transcript = outlook.transcript;
    let checkpoint = on_demand(outlook, write);
    let next = match due(outlook, false, write) {
        _ if transcript.wish.is_some() => Expected::AtNextPrompt(Trigger::OnDemand),
        _ if !outlook.situation.allows_checkpoints => Expected::SwitchedOff,
        _ if transcript.has_rival => Expected::LeftToRival,
        Some(due) => Expected::AtNextPrompt(due.trigger),
        None => extrapolate(outlook, checkpoint.as_ref()),
    };
    let is_warm = !outlook.is_cold && transcript.turn > 0;
    Forecast {
        warm_for_ms: is_warm.then(|| warm_for_ms(outlook)),
        tokens: outlook.tokens as usize,
        token_limit: outlook.token_limit(),
        has_gone_back: transcript.has_gone_back,
        next,
        checkpoint,
    }
}

fn warm_for_ms(outlook: &Outlook) -> u64 {
    let context = &outlook.transcript.context;
    let now = outlook.situation.now;
    let unwarmed_ms = outlook.terms.cache_left_ms(context.idle_ms(now)).unwrap_or(0);
    // pi warms only a request that it has sent since it started.
    let request_time = context.last_request_time().filter(|&time| Some(time) >= outlook.situation.started);
    let Some((now, request_time)) = now.zip(request_time) else { return unwarmed_ms };
    let pause = outlook.terms.after_pause(0, outlook.transcript.usage.last_prompt, Wait::ForUser);
    unwarmed_ms.max((request_time + pause.warm_for_ms).saturating_sub(now))
}

fn extrapolate(outlook: &Outlook, now: Option<&Checkpoint>) -> Expected {
    let growth = tokens_per_turn(outlook);
    let tokens_after = now.map_or(0.0, |checkpoint| checkpoint.tokens_after as f64).max(TYPICAL_TOKENS_AFTER);
    let payoff = Payoff::new(outlook, tokens_after);
    let filling = outlook.token_limit().map_or(f64::INFINITY, |limit| limit as f64 * FILLING_SHARE);
    for turns in 1..=MOST_TURNS_AHEAD {
        let tokens = outlook.tokens + growth * turns as f64;
        let trigger = if tokens > filling {
            Trigger::FillingWindow
        } else if !outlook.transcript.has_gone_back && payoff.later(turns, tokens).is_due(false) {
            Trigger::Pays
        } else {
            continue;
        };
        let mid_task_tokens = match trigger {
            Trigger::Pays if !outlook.situation.allows_mid_task => filling,
            Trigger::Pays if outlook.is_bound() => CROWDED_TOKENS.min(filling),
            _ => tokens,
        };
        let mid_task_tokens =
            (mid_task_tokens > tokens && mid_task_tokens.is_finite()).then_some(mid_task_tokens as usize);
        return Expected::AtSize { trigger, tokens: tokens as usize, turns, mid_task_tokens };
    }
    Expected::NotInSight
}

fn tokens_per_turn(outlook: &Outlook) -> f64 {
    let context = &outlook.transcript.context;
    match context.turns().len() {
        ..TELLING_TURNS => TYPICAL_TURN_TOKENS,
        turns => outlook.latest_tokens(context.chars_between(0, usize::MAX)) / turns as f64,
    }
}
