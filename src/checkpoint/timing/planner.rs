//! Chooses between a checkpoint and leaving the context alone.

use super::checkpoint::{self, Checkpoint, Writer};
use super::situation::{Moment, Outlook, Situation, Trigger};
use crate::transcript::Transcript;

/// Below this size of request, a model keeps its reasoning to the end of its task.
const CROWDED_TOKENS: f64 = 120_000.0;

/// What to do before the next request.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Append the request for a note. The checkpoint follows the reply.
    AskForNote,
    Checkpoint(Checkpoint),
}

/// `write` gives a checkpoint's text for the first position that stays, in at most so many bytes.
pub fn plan(transcript: &Transcript, moment: Moment, situation: &Situation, write: Writer) -> Option<Step> {
    let outlook = Outlook::new(transcript, situation);
    let forced = |trigger| checkpoint::forced(&outlook, trigger, write).map(Step::Checkpoint);
    let may_checkpoint = situation.allows_checkpoints && !transcript.has_rival;
    let may_forestall = may_checkpoint && !situation.may_have_rival && moment != Moment::Idle;
    match (moment, outlook.pressing_limit()) {
        (Moment::OnDemand, _) => forced(Trigger::OnDemand),
        (Moment::FailedSummary, _) => forced(Trigger::StandIn),
        (Moment::Compaction, _) => may_checkpoint.then(|| forced(Trigger::StandIn)).flatten(),
        (_, Some(_)) => may_forestall.then(|| forced(Trigger::FillingWindow)).flatten(),
        (Moment::Idle, None) => None,
        (Moment::Prompt | Moment::BeforeRequest, None) => {
            // A prompt soon after an interruption mostly steers the same task.
            let goes_on = moment != Moment::Prompt || (outlook.is_bound() && !outlook.is_cold);
            let is_mid_task = goes_on && transcript.dialogue.is_mid_task;
            let is_crowded = transcript.usage.last_prompt > CROWDED_TOKENS;
            let is_timely = !is_mid_task || is_crowded || !outlook.is_bound();
            let checkpoint = (may_checkpoint && is_timely).then(|| checkpoint::paying(&outlook, is_mid_task, write));
            checkpoint.flatten().map(Step::Checkpoint)
        }
    }
}
