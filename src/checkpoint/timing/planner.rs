//! Decides, at each of pi's moments, between a checkpoint, asking for a note first, and leaving the context alone.

use super::draft::{Checkpoint, Draft, Writer};
use super::outlook::{Outlook, Pressure};
use super::payoff::Payoff;
use super::situation::{Moment, Situation, Trigger};
use crate::transcript::{NoteStage, Transcript};

/// Below this size of request, a bound model keeps its reasoning to the end of its task. Taking it earlier gained
/// only a hundredth of the bill.
pub(super) const CROWDED_TOKENS: f64 = 120_000.0;
/// A checkpoint that makes room has to leave at most this share, or the next turn would fill the window again.
const MOST_SHARE_LEFT: f64 = 0.8;
/// The agent needs a few turns with what it has read, however small the window.
const LEAST_TURNS_BETWEEN: usize = 3;

/// What to do before the next request.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Append the request for a note. The checkpoint follows the reply.
    AskForNote,
    Checkpoint(Checkpoint),
}

/// `None` leaves the context as it is.
pub fn plan(transcript: &Transcript, moment: Moment, situation: &Situation, write: Writer) -> Option<Step> {
    let outlook = Outlook::new(transcript, situation);
    match moment {
        Moment::OnDemand => on_demand(&outlook, write).map(Step::Checkpoint),
        Moment::FailedSummary => stand_in(&outlook, write).map(Step::Checkpoint),
        _ if !outlook.may_checkpoint() => None,
        Moment::Compaction => stand_in(&outlook, write).map(Step::Checkpoint),
        Moment::BeforeRequest => unasked(&outlook, transcript.dialogue.is_mid_task, write),
        Moment::Prompt => {
            // A prompt soon after an interruption mostly steers the same task, whose next turn can ask for the note.
            let is_mid_task = transcript.dialogue.is_mid_task && !outlook.is_cold;
            unasked(&outlook, is_mid_task, write).filter(|step| *step != Step::AskForNote)
        }
    }
}

/// The checkpoint as it would be now, if it makes the context smaller at all.
pub(super) fn on_demand(outlook: &Outlook, write: Writer) -> Option<Checkpoint> {
    let checkpoint = Draft::making_room(outlook)?.write(write, Trigger::OnDemand);
    (checkpoint.tokens_after < checkpoint.tokens_before).then_some(checkpoint)
}

fn stand_in(outlook: &Outlook, write: Writer) -> Option<Checkpoint> {
    freeing_tokens(outlook, Trigger::StandIn, write).or_else(|| freeing_images(outlook, write))
}

fn unasked(outlook: &Outlook, is_mid_task: bool, write: Writer) -> Option<Step> {
    let is_full = outlook.token_pressure().max(outlook.image_pressure()) == Pressure::Full;
    let can_wait_for_note = is_mid_task && !is_full;
    let stage = outlook.transcript.notes.stage;
    // The checkpoint comes a turn after the request for a note.
    let asks = can_wait_for_note && stage == NoteStage::NotAsked;
    if (can_wait_for_note && stage == NoteStage::Asked) || is_too_soon(outlook, usize::from(asks)) {
        return None;
    }
    let is_announced = is_mid_task && stage == NoteStage::Answered;
    let checkpoint =
        needed(outlook, is_announced, write).or_else(|| paying(outlook, is_mid_task, is_announced, write))?;
    Some(if asks { Step::AskForNote } else { Step::Checkpoint(checkpoint) })
}

/// Only a request that the provider would refuse is a reason to follow a compaction at once.
fn is_too_soon(outlook: &Outlook, turns_ahead: usize) -> bool {
    let has_compacted = outlook.transcript.last_compaction_turn > 0;
    let overflows = outlook.situation.model.window.is_some_and(|window| outlook.tokens > window as f64);
    let would_be_refused = overflows || outlook.image_pressure() == Pressure::Full;
    has_compacted && !would_be_refused && outlook.turns_since_compaction() + turns_ahead < LEAST_TURNS_BETWEEN
}

/// One that makes room. `is_announced` says that the agent has just had its chance to write a note.
fn needed(outlook: &Outlook, is_announced: bool, write: Writer) -> Option<Checkpoint> {
    // The turn that held the note may have been smaller than the one that made the window look close to full.
    let is_half_full = outlook.own_token_limit().is_some_and(|limit| outlook.tokens > limit as f64 / 2.0);
    let needs_tokens = outlook.token_pressure() > Pressure::Roomy || (is_announced && is_half_full);
    let for_tokens = needs_tokens.then(|| freeing_tokens(outlook, Trigger::FillingWindow, write)).flatten();
    for_tokens.or_else(|| freeing_images(outlook, write))
}

fn freeing_tokens(outlook: &Outlook, trigger: Trigger, write: Writer) -> Option<Checkpoint> {
    let checkpoint = Draft::making_room(outlook)?.write(write, trigger);
    (checkpoint.tokens_after as f64 <= outlook.tokens * MOST_SHARE_LEFT).then_some(checkpoint)
}

fn freeing_images(outlook: &Outlook, write: Writer) -> Option<Checkpoint> {
    if outlook.image_pressure() == Pressure::Roomy {
        return None;
    }
    let draft = Draft::making_room(outlook)?;
    let bytes = outlook.transcript.pictures.bytes_from(outlook.transcript.context.start());
    let frees_enough = draft.kept_image_bytes() as f64 <= bytes as f64 * MOST_SHARE_LEFT;
    frees_enough.then(|| draft.write(write, Trigger::HeavyImages))
}

/// One that lowers the bill. Once it is announced it need not be due again: the note is paid for.
fn paying(outlook: &Outlook, is_mid_task: bool, is_announced: bool, write: Writer) -> Option<Checkpoint> {
    let transcript = outlook.transcript;
    // The request that asks for the note may be the first one past the size.
    let last_whole_request = if is_announced { transcript.usage.last_prompt } else { outlook.tokens };
    let keeps_reasoning = is_mid_task && outlook.is_bound() && last_whole_request <= CROWDED_TOKENS;
    if keeps_reasoning || transcript.has_gone_back {
        return None;
    }
    let is_worthwhile = |tokens_after: f64| {
        let payoff = Payoff::new(outlook, tokens_after);
        if is_announced { payoff.pays(false) } else { payoff.is_due(is_mid_task) }
    };
    // Writing the text reads files, so it waits until an empty one would do.
    let draft = Draft::unhurried(outlook).filter(|draft| is_worthwhile(draft.tokens_with(0)))?;
    let checkpoint = draft.write(write, if outlook.is_cold { Trigger::ColdCache } else { Trigger::Pays });
    is_worthwhile(checkpoint.tokens_after as f64).then_some(checkpoint)
}
