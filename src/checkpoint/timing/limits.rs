//! How large a request may grow: by the model's window, by the user's setting, and in bytes.

use globset::GlobBuilder;

use super::situation::Situation;
use crate::text::tokens::estimate;
use crate::transcript::Transcript;
use crate::{Error, Result};

/// pi's default `compaction.keepRecentTokens`. It summarises no smaller context, whatever it reserves.
const PI_KEEPS_TOKENS: usize = 20_000;
/// pi holds 4,096 tokens of the window back from the reply, and a call needs about 1,000 more.
const REPLY_TOKENS: usize = 5_120;
/// Beside the system prompt and the tools: a short checkpoint, a few turns, a note and one file to read.
const LEAST_WORKING_TOKENS: usize = 12_000;
/// The lowest limit on a request that a large provider documents is 20 MB, and the text needs its share.
const MOST_IMAGE_BYTES: usize = 18_000_000;

/// The window in pi's entry for the model, unless an overflow has shown it to be smaller.
pub(super) fn window(transcript: &Transcript, situation: &Situation) -> Option<usize> {
    situation.model.window.into_iter().chain(transcript.refusals.window_of(&situation.model.id)).min()
}

/// The largest request that leaves room for a reply.
pub(super) fn usable(window: usize) -> usize {
    window.saturating_sub(REPLY_TOKENS).max(window / 2)
}

/// The tokens at which the window is full. On a small window pi's own reserve would leave nothing.
pub(super) fn window_limit(window: usize, situation: &Situation) -> usize {
    situation.model.token_limit_in(window).max(usable(window).min(PI_KEEPS_TOKENS))
}

/// The user's limit, raised to the least that leaves room for work.
pub(super) fn workable_user_limit(transcript: &Transcript, situation: &Situation) -> Option<usize> {
    situation.max_context_tokens.map(|chosen| chosen.max(least_limit(transcript)))
}

fn least_limit(transcript: &Transcript) -> usize {
    (estimate(transcript.context.system_chars()) + LEAST_WORKING_TOKENS).next_multiple_of(1_000)
}

/// Fails if this session's system prompt and tools leave no room for work within the user's limit.
pub fn check_user_limit(transcript: &Transcript, situation: &Situation) -> Result<()> {
    let least = least_limit(transcript);
    match situation.max_context_tokens {
        Some(chosen) if chosen < least => Err(Error::invalid(format!(
            "pruning.maxContextTokens is {chosen}, which leaves no room for work beside this system prompt and these \
             tools. The least is {least}, and that is used."
        ))),
        _ => Ok(()),
    }
}

/// The limit of the longest pattern that matches the model's id, with or without a gateway's prefix.
pub fn user_limit<'a>(limits: impl IntoIterator<Item = (&'a str, usize)>, model_id: &str) -> Option<usize> {
    let bare_id = model_id.rsplit('/').next().unwrap_or(model_id);
    let matches = |pattern: &str| {
        let glob = GlobBuilder::new(pattern.trim()).case_insensitive(true).build();
        let matcher = glob.map(|glob| glob.compile_matcher());
        // An id such as `sonnet[1m]` is also a pattern, and not one for itself.
        pattern == model_id || matcher.is_ok_and(|matcher| matcher.is_match(model_id) || matcher.is_match(bare_id))
    };
    let matching = limits.into_iter().filter(|(pattern, _)| matches(pattern));
    matching.max_by_key(|&(pattern, _)| (pattern.len(), pattern)).map(|(_, tokens)| tokens)
}

/// The bytes of images that a request may hold. A provider that has refused fewer has a lower limit.
pub(super) fn image_limit(transcript: &Transcript) -> usize {
    let below_refused = transcript.pictures.refused_bytes.map(|refused| refused * 3 / 4);
    below_refused.unwrap_or(MOST_IMAGE_BYTES).min(MOST_IMAGE_BYTES)
}
