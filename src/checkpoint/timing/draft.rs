//! Where a checkpoint cuts the branch, and the checkpoint that results.

use super::outlook::Outlook;
use super::payoff::Payoff;
use super::situation::Trigger;
use crate::checkpoint::Extent;
use crate::text::cut::char_count;
use crate::text::tokens::{CHARS_PER_TOKEN, estimate};
use crate::transcript::{Author, CheckpointRecord, Event, FirstKept, IMAGE_CHARS, Kind, Transcript, Turn};

/// For a model whose window is not known, and as a bound for any larger one.
const LARGEST_LIMIT_TOKENS: usize = 400_000;
// The shares below are of what the limit leaves beside the system prompt. Together they leave room to work.
const TEXT_SHARE: f64 = 0.3;
const KEPT_SHARE: f64 = 0.2;
const PICTURES_SHARE: f64 = 0.2;
/// A checkpoint that is not needed for room may keep more.
const MOST_KEPT_SHARE: f64 = 0.5;
/// The share of the limit on images that may stay, in the kept turns and as the prompt's pictures.
const IMAGE_BYTES_SHARE: f64 = 0.4;
/// Less would not hold the user's prompt and the agent's note.
const LEAST_TEXT_BYTES: usize = 3_000;

/// Gives a checkpoint's text.
pub type Writer<'a> = &'a dyn Fn(Extent) -> String;

#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    pub summary: String,
    /// `None` if no turn stays.
    pub first_kept_id: Option<String>,
    /// It is a single message, which quotes what the model has not acted on.
    pub is_plain: bool,
    /// The messages whose pictures join it.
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
        let record = CheckpointRecord { stands_in, token_limit: self.token_limit, plain: self.is_plain };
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
    /// The position from which the text quotes results whole.
    first_unseen: usize,
    /// Of the turns that stay, and of the pictures that join the text.
    kept_tokens: f64,
    /// A turn that only writes a note does not count.
    kept_turns: usize,
    picture_ids: Vec<String>,
}

/// A share of the tokens that the limit leaves for the conversation.
fn room(outlook: &Outlook, share: f64) -> f64 {
    let limit = outlook.token_limit().unwrap_or(usize::MAX).min(LARGEST_LIMIT_TOKENS);
    (limit as f64 - outlook.system_tokens()).max(0.0) * share
}

fn image_room(outlook: &Outlook) -> usize {
    (outlook.image_limit as f64 * IMAGE_BYTES_SHARE) as usize
}

/// The turn from which the agent has not acted on results: the latest that did more than write a note. `None` if the
/// latest turn ended its task.
fn latest_work(transcript: &Transcript) -> Option<&Turn> {
    let turns = transcript.context.turns();
    turns.iter().rfind(|turn| !turn.is_only_note).or(turns.first()).filter(|_| transcript.dialogue.is_mid_task)
}

impl<'a> Draft<'a> {
    /// Keeps fewer turns than the user wants if they would leave no room. `None` if there is no turn to cut at.
    pub fn making_room(outlook: &'a Outlook) -> Option<Self> {
        Self::keeping(outlook, KEPT_SHARE)
    }

    /// Keeps all the turns that the user wants, or else is `None`.
    pub fn unhurried(outlook: &'a Outlook) -> Option<Self> {
        let keeps_all = |draft: &Self| draft.kept_turns == outlook.situation.keep_turns || draft.is_plain();
        Self::keeping(outlook, MOST_KEPT_SHARE).filter(keeps_all)
    }

    /// The shape that every provider takes: one message from the user, and nothing after it.
    pub fn plain(outlook: &'a Outlook) -> Self {
        let transcript = outlook.transcript;
        let after_reply =
            transcript.context.turns().last().map_or(transcript.context.start(), |turn| turn.position + 1);
        let first_unseen = latest_work(transcript).map_or(after_reply, |turn| turn.position);
        let mut draft = Self { first_unseen, ..Self::keeping_nothing(outlook) };
        draft.keep_pictures();
        let with_images = transcript.results.records.range(first_unseen..).filter(|(_, record)| record.images > 0);
        draft.picture_ids.extend(with_images.map(|(_, record)| record.id.clone()));
        draft
    }

    fn is_plain(&self) -> bool {
        self.first_unseen != usize::MAX
    }

    fn keeping_nothing(outlook: &'a Outlook) -> Self {
        Self {
            outlook,
            first_kept: outlook.transcript.context.next_position(),
            first_kept_id: None,
            first_unseen: usize::MAX,
            kept_tokens: 0.0,
            kept_turns: 0,
            picture_ids: Vec::new(),
        }
    }

    fn keeping(outlook: &'a Outlook, kept_share: f64) -> Option<Self> {
        let transcript = outlook.transcript;
        let context = &transcript.context;
        let latest = context.turns().last()?;
        if transcript.refusals.needs_plain(&outlook.situation.model.id) {
            return Some(Self::plain(outlook));
        }
        // What follows the latest reply has not been sent to the model yet, so that turn stays whatever its size.
        let has_unseen = context.chars_between(latest.position + 1, usize::MAX) > 0;
        let mut draft = Self::keeping_nothing(outlook);
        let mut lost_thinking = 0;
        for turn in context.turns().iter().rev() {
            lost_thinking += turn.bound_chars;
            let tokens =
                outlook.latest_tokens(context.chars_between(turn.position, usize::MAX).saturating_sub(lost_thinking));
            // The agent has had no chance to act on the results that came with the request for a note.
            let share = if draft.kept_turns == 0 && latest.is_only_note { MOST_KEPT_SHARE } else { kept_share };
            let fits =
                tokens <= room(outlook, share) && transcript.pictures.bytes_from(turn.position) <= image_room(outlook);
            let must_stay = has_unseen && turn.position == latest.position;
            if !must_stay && (!fits || draft.kept_turns == outlook.situation.keep_turns) {
                break;
            }
            draft.first_kept = turn.position;
            draft.first_kept_id = Some(turn.id.clone());
            draft.kept_tokens = tokens;
            draft.kept_turns += usize::from(!turn.is_only_note);
        }
        draft.keep_pictures();
        Some(draft)
    }

    /// Carries over the pictures of the task in hand, the latest first, as far as there is room.
    fn keep_pictures(&mut self) {
        let mut bytes_left = image_room(self.outlook);
        let mut tokens_left = room(self.outlook, PICTURES_SHARE);
        for prompt in self.outlook.transcript.pictures_in_use_before(self.first_kept).iter().rev() {
            let tokens = estimate(prompt.count * IMAGE_CHARS) as f64;
            if tokens <= tokens_left && prompt.bytes <= bytes_left {
                tokens_left -= tokens;
                bytes_left -= prompt.bytes;
                self.kept_tokens += tokens;
                self.picture_ids.insert(0, prompt.id.clone());
            }
        }
    }

    /// The bytes of images in the turns that stay.
    pub fn kept_image_bytes(&self) -> usize {
        self.outlook.transcript.pictures.bytes_from(self.first_kept.min(self.first_unseen))
    }

    /// The next request's size if the text has so many characters.
    pub fn tokens_with(&self, text_chars: usize) -> f64 {
        self.outlook.system_tokens() + self.outlook.transcript.usage.scale().tokens(text_chars) + self.kept_tokens
    }

    pub fn write(self, write: Writer, trigger: Trigger) -> Checkpoint {
        let outlook = self.outlook;
        let tokens_per_byte = outlook.transcript.usage.scale().tokens(CHARS_PER_TOKEN) / CHARS_PER_TOKEN as f64;
        let room = ((room(outlook, TEXT_SHARE) / tokens_per_byte) as usize).max(LEAST_TEXT_BYTES);
        let goes_straight_on = outlook.transcript.dialogue.is_mid_task && !outlook.is_cold;
        let summary =
            write(Extent { first_kept: self.first_kept, room, first_unseen: self.first_unseen, goes_straight_on });
        let tokens_after = self.tokens_with(char_count(&summary));
        let payoff = Payoff::new(outlook, tokens_after);
        Checkpoint {
            summary,
            is_plain: self.is_plain(),
            first_kept_id: self.first_kept_id,
            picture_ids: self.picture_ids,
            trigger,
            is_cold: outlook.is_cold,
            loses_reasoning: outlook.is_bound(),
            tokens_before: outlook.tokens as usize,
            tokens_after: tokens_after as usize,
            token_limit: outlook.window_limit,
            pays: payoff.pays(),
            payback_turns: payoff.payback_turns(),
        }
    }
}
