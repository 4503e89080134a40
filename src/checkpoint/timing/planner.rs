//! Decides, at each of pi's moments, between a checkpoint, asking for a note first, and leaving the context alone.

use super::draft::{Checkpoint, Draft, Writer};
use super::outlook::{Outlook, Pressure};
use super::payoff::Payoff;
use super::situation::{Moment, Trigger};
use crate::transcript::NoteStage;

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
    /// Ask for a note at the end of what the model has not seen. The checkpoint follows the reply.
    AskForNote,
    Checkpoint(Checkpoint),
}

/// `None` leaves the context as it is.
pub fn plan(outlook: &Outlook, moment: Moment, write: Writer) -> Option<Step> {
    let checkpoint = match moment {
        Moment::BeforeRequest | Moment::Prompt => return before_request(outlook, moment, write),
        Moment::OnDemand => on_demand(outlook, write),
        Moment::Refused => {
            let may_be_for_shape = outlook.transcript.refusals.may_be_for_shape();
            may_be_for_shape.then(|| Draft::plain(outlook).write(write, Trigger::Refused))
        }
        Moment::FailedSummary => making_room(outlook, Trigger::StandIn, write),
        _ if !outlook.may_checkpoint() => None,
        Moment::Compaction => making_room(outlook, Trigger::StandIn, write),
        Moment::TooLarge => needed(outlook, write).or_else(|| making_room(outlook, Trigger::FillingWindow, write)),
    };
    checkpoint.map(Step::Checkpoint)
}

/// The checkpoint as it would be now, if it makes the context smaller at all.
pub(super) fn on_demand(outlook: &Outlook, write: Writer) -> Option<Checkpoint> {
    let checkpoint = Draft::making_room(outlook)?.write(write, Trigger::OnDemand);
    (checkpoint.tokens_after < checkpoint.tokens_before).then_some(checkpoint)
}

fn before_request(outlook: &Outlook, moment: Moment, write: Writer) -> Option<Step> {
    let transcript = outlook.transcript;
    let is_full = outlook.token_pressure().max(outlook.image_pressure()) == Pressure::Full;
    let checkpoint = match (transcript.note_stage, &transcript.wish) {
        (NoteStage::Answered, Some(_)) => on_demand(outlook, write),
        (NoteStage::NotAsked, Some(_)) if !is_full => return Some(Step::AskForNote),
        (NoteStage::Asked, Some(_)) if !is_full => None,
        _ if !outlook.may_checkpoint() => None,
        // While it has to wait, there is time for a note.
        _ if is_full && is_too_soon(outlook, 0) => {
            return unasked(outlook, moment, write).filter(|step| *step == Step::AskForNote);
        }
        _ if is_full => needed(outlook, write),
        (NoteStage::Answered, _) => announced(outlook, write),
        (NoteStage::Asked, _) if !outlook.is_cold => None,
        _ => return unasked(outlook, moment, write),
    };
    checkpoint.map(Step::Checkpoint)
}

fn unasked(outlook: &Outlook, moment: Moment, write: Writer) -> Option<Step> {
    let dialogue = &outlook.transcript.dialogue;
    // Where nothing is cached, waiting for a task's first result would cost two whole requests.
    let is_lost_anyway = outlook.is_cold || (!dialogue.is_mid_task && !outlook.terms.has_cache());
    let has_fresh_note = dialogue.now.as_ref().is_some_and(|now| now.turn == outlook.transcript.turn);
    let asks = outlook.situation.can_write_note && !is_lost_anyway && !has_fresh_note;
    // Only a result can carry the request, and the checkpoint comes a turn after it.
    let has_result = dialogue.is_mid_task && moment == Moment::BeforeRequest;
    if (asks && !has_result) || is_too_soon(outlook, usize::from(asks)) {
        return None;
    }
    // A prompt soon after an interruption mostly steers the same task.
    let starts_task = dialogue.task_turns <= usize::from(asks) || (moment == Moment::Prompt && outlook.is_cold);
    let checkpoint = due(outlook, !starts_task, write)?;
    Some(if asks { Step::AskForNote } else { Step::Checkpoint(checkpoint) })
}

/// The checkpoint that a filling window or the bill calls for.
pub(super) fn due(outlook: &Outlook, is_mid_task: bool, write: Writer) -> Option<Checkpoint> {
    needed(outlook, write).or_else(|| paying(outlook, is_mid_task, write))
}

/// Only a request that the provider would refuse is a reason to follow a compaction at once.
fn is_too_soon(outlook: &Outlook, turns_ahead: usize) -> bool {
    let has_compacted = outlook.transcript.last_compaction_turn > 0;
    has_compacted && !outlook.would_be_refused() && outlook.turns_since_compaction() + turns_ahead < LEAST_TURNS_BETWEEN
}

/// The agent has had its chance to write a note. That is paid for, so the checkpoint need not be due again.
fn announced(outlook: &Outlook, write: Writer) -> Option<Checkpoint> {
    // The turn that held the note may have been smaller than the one that made the window look close to full.
    let is_half_full = outlook.own_token_limit().is_some_and(|limit| outlook.tokens > limit as f64 / 2.0);
    needed(outlook, write).or_else(|| {
        let draft = Draft::unhurried(outlook).filter(|_| !is_half_full).or_else(|| Draft::making_room(outlook))?;
        let checkpoint = draft.write(write, if is_half_full { Trigger::FillingWindow } else { Trigger::Pays });
        (checkpoint.tokens_after < checkpoint.tokens_before).then_some(checkpoint)
    })
}

/// One that makes room, if the request is near a limit.
fn needed(outlook: &Outlook, write: Writer) -> Option<Checkpoint> {
    match outlook.token_pressure() {
        Pressure::Roomy => freeing_images(outlook, write),
        Pressure::Filling | Pressure::Full => making_room(outlook, Trigger::FillingWindow, write),
    }
}

fn making_room(outlook: &Outlook, trigger: Trigger, write: Writer) -> Option<Checkpoint> {
    let checkpoint = Draft::making_room(outlook)?.write(write, trigger);
    let tokens_after = checkpoint.tokens_after as f64;
    // Any gain is worth having if it lets through a request that would be refused.
    let gets_through = outlook.overflows(outlook.tokens) && !outlook.overflows(tokens_after);
    let frees_enough = tokens_after <= outlook.tokens * MOST_SHARE_LEFT || gets_through;
    frees_enough.then_some(checkpoint).or_else(|| freeing_images(outlook, write))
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

/// One that lowers the bill.
fn paying(outlook: &Outlook, is_mid_task: bool, write: Writer) -> Option<Checkpoint> {
    let transcript = outlook.transcript;
    let keeps_reasoning = outlook.is_bound() && transcript.usage.last_prompt <= CROWDED_TOKENS;
    if transcript.has_gone_back || (is_mid_task && (keeps_reasoning || !outlook.situation.allows_mid_task)) {
        return None;
    }
    let is_due = |tokens_after: f64| Payoff::new(outlook, tokens_after).is_due(is_mid_task);
    // Writing the text reads files, so it waits until an empty one would do.
    let draft = Draft::unhurried(outlook).filter(|draft| is_due(draft.tokens_with(0)))?;
    let checkpoint = draft.write(write, if outlook.is_cold { Trigger::ColdCache } else { Trigger::Pays });
    is_due(checkpoint.tokens_after as f64).then_some(checkpoint)
}
