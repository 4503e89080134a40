//! What the user's short answers answer. "Yes, the second" means nothing alone, whatever a note says.

use std::borrow::Cow;

use super::page::{Part, Section};
use super::paragraphs::{Paragraph, excerpt, paragraphs};
use super::source::Source;
use crate::transcript::{Speaker, Utterance};

/// A longer prompt says for itself what it is about.
const SHORT_BYTES: usize = 300;

/// One that is shorter still, such as "B" or "Do it", leans on the reply before it however that is worded.
const BARE_BYTES: usize = 24;
/// An offer or a few options stand at a reply's end, and take no more than this.
const OFFER_BYTES: usize = 600;

/// A reply that got a short answer, or none yet.
struct Answered<'a> {
    index: usize,
    reply: &'a Utterance,
    text: Cow<'a, str>,
    paragraphs: Vec<Paragraph>,
    /// The agent went on to change files, so what it proposed was probably approved.
    was_acted_on: bool,
    has_bare_answer: bool,
}

impl Answered<'_> {
    /// The index of the first paragraph of its last question, with the options.
    fn start_of_question(&self) -> Option<usize> {
        let Self { reply, text, paragraphs, .. } = self;
        let last = paragraphs.iter().rposition(|paragraph| paragraph.asks(text))?;
        let belongs = |paragraph: &&Paragraph| paragraph.asks(text) || (paragraph.has_list && !reply.follows_changes);
        let before = paragraphs[..last].iter().rev().take_while(belongs).count();
        let has_options_before = last > 0 && paragraphs[last - 1].has_list && !paragraphs[last].has_list;
        Some(last - before.max(usize::from(has_options_before)))
    }

    /// The index of the first of its last few paragraphs, if its answer is bare.
    fn start_of_offer(&self) -> Option<usize> {
        let last = self.paragraphs.len().checked_sub(1).filter(|_| self.has_bare_answer)?;
        let is_near_end = |paragraph: &Paragraph| self.text.len() - paragraph.bytes.start <= OFFER_BYTES;
        Some(self.paragraphs.iter().position(is_near_end).unwrap_or(last))
    }
}

/// Each question with its options, the newest first.
pub fn questions(section: &mut Section, source: &Source, _: &[Part]) {
    for it in answered(source) {
        let Some(first) = it.start_of_question().into_iter().chain(it.start_of_offer()).min() else { continue };
        let Answered { index, reply, text, paragraphs, .. } = it;
        let speaker = source.speaker(reply);
        let label = if first == 0 { speaker.to_owned() } else { format!("{speaker}, from {}", reply.id) };
        section.add(Part::new(&label, &excerpt(&text, &paragraphs, |at| at >= first)).at(index));
    }
}

/// The whole of each reply that came before any change, as a plan does. One that reports on finished work is left
/// out, and so is one that led to nothing, if a note covers it. Numbered steps with a bare answer stay in any case.
pub fn proposals(section: &mut Section, source: &Source, _: &[Part]) {
    let mut proposals = answered(source);
    let covered = source.covered();
    proposals.retain(|it| {
        let asks = it.paragraphs.iter().any(|paragraph| paragraph.asks(&it.text));
        let invites = asks || it.paragraphs.iter().any(|paragraph| paragraph.has_list);
        let has_approved_steps = asks && it.has_bare_answer && it.text.contains("\n2. ");
        let still_matters = it.was_acted_on || it.reply.position >= covered;
        has_approved_steps || (invites && !it.reply.follows_changes && still_matters)
    });
    proposals.sort_by_key(|answered| !answered.was_acted_on);
    for Answered { index, reply, text, .. } in proposals {
        section.add(Part::new(source.speaker(reply), &text).at(index));
    }
}

/// The newest first. The latest reply counts even before its answer has come.
fn answered<'a>(source: &Source<'a>) -> Vec<Answered<'a>> {
    let all = &source.transcript.dialogue.utterances;
    let is_reply = |said: &Utterance| said.speaker == Speaker::Agent && !said.is_mid_task;
    let of_reply = |(index, reply): (usize, &'a Utterance)| {
        let mut later = all[index + 1..].iter();
        let answer = later.find(|said| said.speaker.is_prompt() || is_reply(said));
        if answer.is_some_and(|answer| is_reply(answer) || answer.typed().len() > SHORT_BYTES) {
            return None;
        }
        let text = source.cleaned(&reply.text);
        let paragraphs = paragraphs(&text);
        let has_bare_answer = answer.is_some_and(|answer| answer.typed().trim().len() <= BARE_BYTES);
        let was_acted_on = later.find(|said| is_reply(said)).is_none_or(|next| next.follows_changes);
        Some(Answered { index, reply, text, paragraphs, was_acted_on, has_bare_answer })
    };
    source.said().filter(|(_, said)| is_reply(said)).filter_map(of_reply).collect()
}
