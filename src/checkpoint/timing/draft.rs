//! Where a checkpoint cuts the branch, and the checkpoint that results.

use super::outlook::Outlook;
use super::payoff::Payoff;
use super::situation::Trigger;
use crate::checkpoint::Extent;
use crate::text::cut::char_count;
use crate::text::tokens::CHARS_PER_TOKEN;
use crate::transcript::{Author, CheckpointRecord, Event, FirstKept, IMAGE_CHARS, Kind};

/// For a model whose window is not known, and as a bound for any larger one.
const LARGEST_LIMIT_TOKENS: usize = 400_000;
// The shares below are of what the limit leaves beside the system prompt. Together they leave room to work.
const TEXT_SHARE: f64 = 0.3;
const KEPT_SHARE: f64 = 0.2;
const PICTURES_SHARE: f64 = 0.2;
/// A checkpoint that is not needed for room may keep more.
const UNHURRIED_KEPT_SHARE: f64 = 0.5;
/// The share of the limit on images that may stay, in the kept turns and as the prompt's pictures.
const IMAGE_BYTES_SHARE: f64 = 0.4;
/// Less would not hold the user's prompt and the agent's note.
const LEAST_TEXT_BYTES: usize = 3_000;
/// The text has more code for each edit in the latest turns, past the few that its usual size covers.
const EDITING_TURNS: usize = 110;
const FEW_EDITS: usize = 9;
const CODE_BYTES_PER_EDIT: usize = 1_000;
const MOST_MORE_CODE_BYTES: usize = 40_000;
/// That is for a cache whose reads cost this share of a write. On a cheaper one, the request that a re-read takes
/// costs little beside writing code that may never be used, so less is shown.
const DEAR_CACHE_SHARE: f64 = 0.2;
/// A re-read takes the user's time however cheap it is.
const LEAST_CODE_WORTH: f64 = 0.5;

/// Gives a checkpoint's text.
pub type Writer<'a> = &'a dyn Fn(Extent) -> String;

#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub summary: String,
    /// `None` if no turn stays.
    pub first_kept_id: Option<String>,
    /// The prompts whose pictures have to be shown again after it.
    pub picture_ids: Vec<String>,
    pub trigger: Trigger,
    /// Whether the cache was lost anyway.
    pub is_cold: bool,
    pub loses_reasoning: bool,
    pub tokens_before: usize,
    pub tokens_after: usize,
    /// The size at which plain pi would have compacted.
    pub token_limit: Option<usize>,
    /// Whether it is expected to lower the bill.
    pub pays: bool,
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

/// A checkpoint whose text is not written yet.
pub(super) struct Draft<'a> {
    outlook: &'a Outlook<'a>,
    /// The position of the first entry that stays.
    first_kept: usize,
    first_kept_id: Option<String>,
    kept_chars: usize,
    pub kept_turns: usize,
    picture_ids: Vec<String>,
}

/// A share of what the limit leaves for the conversation, in characters.
fn room(outlook: &Outlook, share: f64) -> usize {
    let limit = outlook.token_limit().unwrap_or(usize::MAX).min(LARGEST_LIMIT_TOKENS) * CHARS_PER_TOKEN;
    (limit.saturating_sub(outlook.transcript.context.system_chars()) as f64 * share) as usize
}

/// An agent that is editing goes on editing the same files, and each stretch that it no longer sees costs a re-read.
/// One that only reads and runs has no use for the code, and neither has a user who comes back after a long pause.
/// A bound model's checkpoints are so rare that the usual size keeps its re-reads few.
fn more_code(outlook: &Outlook) -> usize {
    if outlook.is_cold || outlook.is_bound() {
        return 0;
    }
    let transcript = outlook.transcript;
    let latest_first = transcript.results.records.values().rev();
    let recent = latest_first.take_while(|record| record.turn + EDITING_TURNS > transcript.turn);
    let edits = recent.filter(|record| record.tool == "edit").count();
    let bytes = (edits.saturating_sub(FEW_EDITS) * CODE_BYTES_PER_EDIT).min(MOST_MORE_CODE_BYTES);
    let prices = outlook.terms.prices;
    let worth = (prices.cached / prices.fresh / DEAR_CACHE_SHARE).clamp(LEAST_CODE_WORTH, 1.0);
    (bytes as f64 * worth).round() as usize
}

impl<'a> Draft<'a> {
    /// Keeps fewer turns than the user wants if they would leave no room. `None` if there is no turn to cut at.
    pub fn making_room(outlook: &'a Outlook) -> Option<Self> {
        Self::keeping(outlook, KEPT_SHARE)
    }

    /// Keeps all the turns that the user wants, or else is `None`.
    pub fn unhurried(outlook: &'a Outlook) -> Option<Self> {
        Self::keeping(outlook, UNHURRIED_KEPT_SHARE).filter(|draft| draft.kept_turns == outlook.situation.keep_turns)
    }

    fn keeping(outlook: &'a Outlook, kept_share: f64) -> Option<Self> {
        let transcript = outlook.transcript;
        let context = &transcript.context;
        let image_room = (outlook.image_limit as f64 * IMAGE_BYTES_SHARE) as usize;
        let latest = context.turns().last()?;
        // What follows the latest reply has not been sent to the model yet, so that turn stays whatever its size.
        let has_unseen = context.chars_between(latest.position + 1, usize::MAX) > 0;
        let mut draft = Self {
            outlook,
            first_kept: context.next_position(),
            first_kept_id: None,
            kept_chars: 0,
            kept_turns: 0,
            picture_ids: Vec::new(),
        };
        let mut lost_thinking = 0;
        for turn in context.turns().iter().rev().take(outlook.situation.keep_turns) {
            lost_thinking += turn.bound_chars;
            let chars = context.chars_between(turn.position, usize::MAX).saturating_sub(lost_thinking);
            let fits =
                chars <= room(outlook, kept_share) && transcript.pictures.bytes_from(turn.position) <= image_room;
            let must_stay = has_unseen && draft.kept_turns == 0;
            if !fits && !must_stay {
                break;
            }
            draft.first_kept = turn.position;
            draft.first_kept_id = Some(turn.id.clone());
            draft.kept_chars = chars;
            draft.kept_turns += 1;
        }
        draft.keep_pictures(image_room);
        Some(draft)
    }

    /// Carries over the pictures of the task in hand, the latest first, as far as there is room.
    fn keep_pictures(&mut self, mut bytes_left: usize) {
        let mut chars_left = room(self.outlook, PICTURES_SHARE);
        for prompt in self.outlook.transcript.pictures_in_use_before(self.first_kept).iter().rev() {
            let chars = prompt.count * IMAGE_CHARS;
            if chars <= chars_left && prompt.bytes <= bytes_left {
                chars_left -= chars;
                bytes_left -= prompt.bytes;
                self.kept_chars += chars;
                self.picture_ids.insert(0, prompt.id.clone());
            }
        }
    }

    /// The bytes of images in the turns that stay.
    pub fn kept_image_bytes(&self) -> usize {
        self.outlook.transcript.pictures.bytes_from(self.first_kept)
    }

    /// The next request's size if the text has so many characters.
    pub fn tokens_with(&self, text_chars: usize) -> f64 {
        self.outlook.tokens_of(self.outlook.transcript.context.system_chars() + text_chars + self.kept_chars)
    }

    pub fn write(self, write: Writer, trigger: Trigger) -> Checkpoint {
        let outlook = self.outlook;
        let room = room(outlook, TEXT_SHARE).max(LEAST_TEXT_BYTES);
        let summary = write(Extent { first_kept: self.first_kept, room, more_code: more_code(outlook) });
        let tokens_after = self.tokens_with(char_count(&summary));
        let payoff = Payoff::new(outlook, tokens_after);
        Checkpoint {
            summary,
            first_kept_id: self.first_kept_id,
            picture_ids: self.picture_ids,
            trigger,
            is_cold: outlook.is_cold,
            loses_reasoning: outlook.is_bound(),
            tokens_before: outlook.tokens as usize,
            tokens_after: tokens_after as usize,
            token_limit: outlook.window_limit,
            pays: payoff.pays(false),
            payback_turns: payoff.payback_turns(),
        }
    }
}
