//! What the user's short answers answer. "Yes, the second" means nothing alone, whatever a note says.

use std::borrow::Cow;

use super::page::{Part, Section};
use super::paragraphs::{Paragraph, excerpt, paragraphs};
use super::source::Source;
use crate::transcript::{Speaker, Utterance};

/// A longer prompt says for itself what it is about.
const SHORT_BYTES: usize = 300;

/// A reply that asks or proposes something.
struct Answered<'a> {
    index: usize,
    reply: &'a Utterance,
    text: Cow<'a, str>,
    paragraphs: Vec<Paragraph>,
    /// The agent went on to change files, so what it proposed was probably approved.
    was_acted_on: bool,
}

/// Each question with its options, the newest first.
pub fn questions(section: &mut Section, source: &Source, _: &[Part]) {
    for Answered { index, reply, text, paragraphs, .. } in answered(source) {
        let Some(last) = paragraphs.iter().rposition(|paragraph| paragraph.asks(&text)) else { continue };
        let belongs = |paragraph: &&Paragraph| paragraph.asks(&text) || (paragraph.has_list && !reply.follows_changes);
        let before = paragraphs[..last].iter().rev().take_while(belongs).count();
        let has_options_before = last > 0 && paragraphs[last - 1].has_list && !paragraphs[last].has_list;
        let first = last - before.max(usize::from(has_options_before));
        let speaker = source.speaker(reply);
        let label = if first == 0 { speaker.to_owned() } else { format!("{speaker}, from {}", reply.id) };
        section.add(Part::new(&label, &excerpt(&text, &paragraphs, |at| at >= first)).at(index));
    }
}

/// The whole of each reply that came before any change, as a plan does. One that reports on finished work is left
/// out, and so is one that led to nothing, if a note covers it.
pub fn proposals(section: &mut Section, source: &Source, _: &[Part]) {
    let mut proposals = answered(source);
    let covered = source.covered();
    proposals.retain(|it| !it.reply.follows_changes && (it.was_acted_on || it.reply.position >= covered));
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
        let invites = |paragraph: &Paragraph| paragraph.asks(&text) || (paragraph.has_list && !reply.follows_changes);
        let was_acted_on = later.find(|said| is_reply(said)).is_none_or(|next| next.follows_changes);
        paragraphs.iter().any(invites).then_some(Answered { index, reply, text, paragraphs, was_acted_on })
    };
    source.said().filter(|(_, said)| is_reply(said)).filter_map(of_reply).collect()
}
