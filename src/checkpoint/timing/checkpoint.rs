//! When a checkpoint pays, and which turns stay. It makes the provider read all that is left afresh, and the
//! agent reads some files again, so it has to be deep.

use super::situation::{Outlook, Trigger};
use crate::text::cut::char_count;
use crate::text::tokens::{CHARS_PER_TOKEN, estimate};
use crate::transcript::{Author, CheckpointRecord, Event, FirstKept, Kind};

/// For a model whose window is not known, and as a bound for any larger one.
const LARGEST_WINDOW: usize = 400_000;
/// The shares of what the window leaves for the conversation that the text and the kept turns may take.
const TEXT_SHARE: f64 = 0.3;
const KEPT_SHARE: f64 = 0.2;
/// For the latest turn, whose results the model has yet to see, and for a checkpoint that can wait.
const LARGEST_KEPT_SHARE: f64 = 0.5;
const LEAST_TEXT_BYTES: usize = 4_000;
/// A filling window has to be left at no more than this share of its size, or the next turn would fill it again.
const RELIEF: f64 = 0.8;
/// A session is expected to last as long again as it has, but no more than this.
const HORIZON_TURNS: f64 = 50.0;
/// One that is not needed has to save this much, and leave no more than this share of the context.
const LEAST_SAVING_TOKENS: usize = 12_000;
const DEPTH: f64 = 0.7;
/// What the agent is expected to read again.
const REREAD_TOKENS: f64 = 6_000.0;
/// The session may end after this many turns, and must then be behind plain pi by at most this share of its bill.
const SURE_TURNS: f64 = 2.0;
const SURE_TURNS_IN_MID_TASK: f64 = 5.0;
const RISK: f64 = 0.035;

pub type Writer<'a> = &'a dyn Fn(usize, usize) -> String;

#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub summary: String,
    /// `None` if no turn stays.
    pub first_kept_id: Option<String>,
    pub trigger: Trigger,
    pub is_cold: bool,
    pub loses_reasoning: bool,
    pub tokens_before: usize,
    pub tokens_after: usize,
    pub token_limit: Option<usize>,
    /// Requests until it has paid for the rewrite.
    pub payback_turns: f64,
}

impl Checkpoint {
    /// What the branch gains when it is applied.
    pub fn event(&self) -> Event {
        let stands_in = self.trigger == Trigger::StandIn;
        let record = CheckpointRecord { cold: self.is_cold, stands_in, token_limit: self.token_limit };
        let first_kept = FirstKept::Id(self.first_kept_id.clone().unwrap_or_default());
        Kind::Compaction { chars: char_count(&self.summary), first_kept, author: Author::Us(record) }.into()
    }
}

/// Where the cut is. Sizes are in characters.
struct Shape {
    first_kept: usize,
    first_kept_id: Option<String>,
    kept: usize,
    kept_turns: usize,
    text_room: usize,
}

/// In tokens at the base price of input.
struct Costs {
    /// What the next request costs more. On a cold cache it costs less.
    outlay: f64,
    /// What each later request costs less.
    saving: f64,
}

/// One that need not pay, if it makes the context smaller.
pub fn forced(outlook: &Outlook, trigger: Trigger, write: Writer) -> Option<Checkpoint> {
    let shape = shape(outlook, outlook.situation.keep_turns, KEPT_SHARE);
    let checkpoint = finish(outlook, &shape, write(shape.first_kept, shape.text_room), trigger);
    let share = if trigger == Trigger::OnDemand { 1.0 } else { RELIEF };
    ((checkpoint.tokens_after as f64) < checkpoint.tokens_before as f64 * share).then_some(checkpoint)
}

/// It leaves all the turns that the user wants kept, which a forced one cannot always do.
pub fn paying(outlook: &Outlook, is_mid_task: bool, write: Writer) -> Option<Checkpoint> {
    let turns = outlook.situation.keep_turns;
    let shape = Some(shape(outlook, turns, LARGEST_KEPT_SHARE)).filter(|shape| shape.kept_turns == turns)?;
    // The text is written only if an empty one would pay.
    let summary = pays(outlook, tokens_after(outlook, &shape, 0), is_mid_task)
        .then(|| write(shape.first_kept, shape.text_room))?;
    let checkpoint = finish(outlook, &shape, summary, if outlook.is_cold { Trigger::ColdCache } else { Trigger::Pays });
    pays(outlook, checkpoint.tokens_after, is_mid_task).then_some(checkpoint)
}

fn shape(outlook: &Outlook, turns: usize, kept_share: f64) -> Shape {
    let context = &outlook.transcript.context;
    let limit = outlook.terms.token_limit.unwrap_or(usize::MAX).min(LARGEST_WINDOW) * CHARS_PER_TOKEN;
    let share = |share: f64| (limit.saturating_sub(context.system_chars()) as f64 * share) as usize;
    let text_room = share(TEXT_SHARE).max(LEAST_TEXT_BYTES);
    let mut shape =
        Shape { first_kept: context.next_position(), first_kept_id: None, kept: 0, kept_turns: 0, text_room };
    let mut lost = 0;
    for (rank, turn) in context.turns().iter().rev().take(turns).enumerate() {
        lost += turn.bound_chars;
        let kept = context.chars_between(turn.position, usize::MAX).saturating_sub(lost);
        if kept > share(if rank == 0 { LARGEST_KEPT_SHARE } else { kept_share }) {
            break;
        }
        shape = Shape {
            first_kept: turn.position,
            first_kept_id: Some(turn.id.clone()),
            kept,
            kept_turns: rank + 1,
            text_room,
        };
    }
    shape
}

fn tokens_before(outlook: &Outlook) -> usize {
    (outlook.transcript.tokens() as usize).max(1)
}

/// Scaled as the provider's count of the present context is to our estimate of it.
fn tokens_after(outlook: &Outlook, shape: &Shape, text_chars: usize) -> usize {
    let context = &outlook.transcript.context;
    let scale = tokens_before(outlook) as f64 / estimate(context.chars()).max(1) as f64;
    (estimate(context.system_chars() + text_chars + shape.kept) as f64 * scale) as usize
}

fn costs(outlook: &Outlook, after: usize) -> Costs {
    let context = &outlook.transcript.context;
    let (before, after) = (tokens_before(outlook) as f64, after as f64);
    let (old, new) = (outlook.terms.prices_at(before), outlook.terms.prices_at(after));
    let cached =
        |chars: usize| if outlook.is_cold { 0.0 } else { before * chars as f64 / context.chars().max(1) as f64 };
    let (old_cached, new_cached) = (cached(context.intact_chars()), cached(context.system_chars()));
    let without = old_cached * old.cached + (before - old_cached) * old.fresh;
    let with = new_cached * new.cached + (after - new_cached) * new.fresh;
    Costs { outlay: with - without, saving: before * old.cached - after * new.cached }
}

fn pays(outlook: &Outlook, after: usize, is_mid_task: bool) -> bool {
    let Outlook { transcript, terms, prices, .. } = outlook;
    let before = tokens_before(outlook);
    if before.saturating_sub(after) < LEAST_SAVING_TOKENS || after as f64 > before as f64 * DEPTH {
        return false;
    }
    let Costs { outlay, saving } = costs(outlook, after);
    let price = outlay + REREAD_TOKENS * prices.fresh;
    if price <= 0.0 {
        return true;
    }
    let turns = (transcript.turn - transcript.last_compaction_turn) as f64;
    // What goes has piled up since the last compaction. Once carrying it has cost as much as removing it, it is time.
    let is_due = saving * turns / 2.0 >= price;
    let will_pay = price <= saving * (transcript.turn as f64).min(HORIZON_TURNS);
    let bill = transcript.bill.so_far(terms);
    let sure_turns = if is_mid_task { SURE_TURNS_IN_MID_TASK } else { SURE_TURNS };
    let is_affordable = outlay <= bill.plain - bill.spent + bill.spent * RISK + saving * sure_turns;
    is_due && will_pay && is_affordable
}

fn finish(outlook: &Outlook, shape: &Shape, summary: String, trigger: Trigger) -> Checkpoint {
    let tokens_after = tokens_after(outlook, shape, char_count(&summary));
    let Costs { outlay, saving } = costs(outlook, tokens_after);
    Checkpoint {
        summary,
        first_kept_id: shape.first_kept_id.clone(),
        trigger,
        is_cold: outlook.is_cold,
        loses_reasoning: outlook.is_bound(),
        tokens_before: tokens_before(outlook),
        tokens_after,
        token_limit: outlook.terms.token_limit,
        payback_turns: if saving > 0.0 { (outlay / saving).max(0.0) } else { 0.0 },
    }
}
