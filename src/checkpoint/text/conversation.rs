//! What the user and the agent said, in order. A prompt such as "yes, the second" means nothing without its reply.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::page::{Part, fair_share, shorten};
use super::passages::{self, Said};
use super::source::Source;
use crate::transcript::{Speaker, Utterance};

/// Longer prompts are mostly pasted output, and keep their start and end.
const PROMPT_BYTES: usize = 12_000;
/// The first and the latest prompts may be the whole specification of the task.
const LEADING_PROMPT_BYTES: usize = 40_000;
const LEADING_PROMPTS: usize = 4;
/// In a small window, one older prompt above this size does not take all the room.
const TYPED_PROMPT_BYTES: usize = 2_500;
/// With less than this for each, the oldest prompts are left to the search.
const LEAST_PROMPT_BYTES: usize = 300;
/// A question tool's arguments, which say what the answer answers.
const QUESTION_BYTES: usize = 1_500;
/// The latest replies may be the plan that the user has approved, and stay whole up to this size together.
const LATEST_REPLIES: usize = 2;
const LATEST_REPLIES_BYTES: usize = 20_000;
/// For all else that the agent said. In real sessions, more than this answered no more questions about the work.
const PASSAGES_BYTES: usize = 15_000;
/// The latest note should repeat what still matters of the older ones.
const OLDER_NOTES_BYTES: usize = 4_000;
/// Of the messages of extensions and the user's own commands, these stay, and the latest of each source.
const LATEST_MESSAGES: usize = 3;
const MESSAGE_BYTES: usize = 4_000;
const MESSAGES_BYTES: usize = 8_000;

/// Each `add_` method takes the bytes that it may use, and returns those that it did use.
pub struct Conversation<'a> {
    source: &'a Source<'a>,
    /// All that leaves the context, oldest first.
    utterances: &'a [Utterance],
    /// What is shown, by position on the branch.
    parts: BTreeMap<usize, Part>,
}

fn is_prompt(utterance: &Utterance) -> bool {
    matches!(utterance.speaker, Speaker::User | Speaker::Answer(_) | Speaker::Relay) || is_hand_over(utterance)
}

/// The message with which `/stow continue` starts a session. It stands for the first prompt.
fn is_hand_over(utterance: &Utterance) -> bool {
    matches!(&utterance.speaker, Speaker::Extension(name) if name == "pi-stow.hand-over")
}

impl<'a> Conversation<'a> {
    pub fn new(source: &'a Source<'a>) -> Self {
        let all = &source.transcript.dialogue.utterances;
        let utterances = &all[..all.partition_point(|utterance| utterance.position < source.first_kept)];
        Self { source, utterances, parts: BTreeMap::new() }
    }

    pub fn finish(self) -> Vec<Part> {
        let mut parts: Vec<Part> = Vec::new();
        let remarks = passages::remarks_label(self.source);
        for part in self.parts.into_values() {
            match parts.last_mut() {
                Some(last) if last.label == remarks && part.label == remarks => last.text.extend(["\n", &part.text]),
                _ => parts.push(part),
            }
        }
        parts
    }

    /// Nothing if the latest note is in the turns that stay.
    pub fn add_latest_note(&mut self, room: usize) -> usize {
        let notes = &self.source.transcript.notes.all;
        let Some(note) = notes.last().filter(|note| note.position < self.source.first_kept) else { return 0 };
        let label = format!("{}, asked where the work stood {}", self.source.agent(), self.source.age(note.turn));
        let text = self.source.quote(&note.text, &note.id, room.saturating_sub(Part::new(&label, "").size()));
        self.add_while_room([(note.position, Part::new(&label, &text))], room)
    }

    /// Whole, the newest first. What no longer fits competes with the agent's other words.
    pub fn add_older_notes(&mut self, room: usize) -> usize {
        let source = self.source;
        let label = |turn: usize| format!("{}, in an earlier note, {}", source.agent(), source.age(turn));
        let older = source.transcript.notes.all.iter().rev().skip(1).filter(|note| note.position < source.first_kept);
        let parts = older.map(|note| (note.position, Part::new(&label(note.turn), &source.cleaned(&note.text))));
        self.add_while_room(parts, room.min(OLDER_NOTES_BYTES))
    }

    /// Shortens the longest first, so that short prompts stay whole for as long as possible.
    pub fn add_prompts(&mut self, room: usize) -> usize {
        let mut prompts = self.newest(is_prompt);
        // An extension that drives a loop sends the same prompt again and again.
        prompts.dedup_by(|older, newer| older.speaker == Speaker::Relay && older.text == newer.text);
        // The first prompt often sets the rules for all the rest.
        if let Some(first) = prompts.pop() {
            prompts.insert(prompts.len().min(1), first);
        }
        let older_most = (room / 3).max(TYPED_PROMPT_BYTES);
        let most = |rank: usize| match rank {
            0 => LEADING_PROMPT_BYTES,
            1..LEADING_PROMPTS => LEADING_PROMPT_BYTES.min(older_most),
            _ => PROMPT_BYTES.min(older_most),
        };
        let sizes: Vec<usize> =
            prompts.iter().enumerate().map(|(rank, prompt)| self.part(prompt, most(rank)).size()).collect();
        let Some((&latest_size, older_sizes)) = sizes.split_first() else { return 0 };
        let gap = |count: usize| {
            Part::new(&format!("{count} older prompts are left out; history_search with role \"user\" finds them"), "")
        };
        let fits = sizes.iter().sum::<usize>() <= room;
        let room = if fits || older_sizes.is_empty() { room } else { room.saturating_sub(gap(prompts.len()).size()) };
        // The prompt being worked on has at least half of the room, if it needs it.
        let latest_room = latest_size.min((room / 2).max(room.saturating_sub(older_sizes.iter().sum())));
        let share = fair_share(older_sizes.to_vec(), room - latest_room).max(LEAST_PROMPT_BYTES);
        let parts = prompts.iter().enumerate().map(|(rank, prompt)| {
            (prompt.position, self.part_within(prompt, most(rank), if rank == 0 { latest_room } else { share }))
        });
        let mut used = self.add_while_room(parts.collect::<Vec<_>>(), room);
        // The count takes the place of the newest prompt that is missing.
        let missing: Vec<_> = prompts.iter().filter(|prompt| !self.parts.contains_key(&prompt.position)).collect();
        if let Some(newest) = missing.first().filter(|_| used > 0) {
            used += gap(missing.len()).size();
            self.parts.insert(newest.position, gap(missing.len()));
        }
        used
    }

    /// Those of the latest turn-ending replies that fit whole. A longer one competes with the agent's other words.
    pub fn add_latest_replies(&mut self, room: usize) -> usize {
        let replies = self.newest(|utterance| utterance.speaker == Speaker::Agent && !utterance.is_mid_task);
        let parts = replies.iter().take(LATEST_REPLIES).map(|reply| (reply.position, self.part(reply, usize::MAX)));
        self.add_while_room(parts.collect::<Vec<_>>(), room.min(LATEST_REPLIES_BYTES))
    }

    /// The most telling passages of all else that the agent said.
    pub fn add_passages(&mut self, room: usize) -> usize {
        let utterances = self.newest(|utterance| utterance.speaker == Speaker::Agent);
        let said =
            utterances.into_iter().map(|utterance| Said { utterance, text: self.source.cleaned(&utterance.text) });
        let chosen = passages::choose(said, self.source, room.min(PASSAGES_BYTES));
        self.parts.extend(chosen.parts);
        chosen.size
    }

    /// Messages of extensions, commands that the user ran, and summaries of other branches.
    pub fn add_other_messages(&mut self, room: usize) -> usize {
        let room = room.min(MESSAGES_BYTES);
        let mut messages = self.newest(|utterance| !is_prompt(utterance) && utterance.speaker != Speaker::Agent);
        // Some extensions repeat one message before every prompt.
        messages.dedup_by_key(|message| &message.text);
        let mut sources = Vec::new();
        let mut parts = Vec::new();
        for (rank, message) in messages.into_iter().enumerate() {
            if rank < LATEST_MESSAGES || !sources.contains(&&message.speaker) {
                sources.push(&message.speaker);
                parts.push((message.position, self.part_within(message, MESSAGE_BYTES, room / 2)));
            }
        }
        self.add_while_room(parts, room)
    }

    /// The wanted utterances that are not shown yet, the newest first.
    fn newest(&self, is_wanted: impl Fn(&Utterance) -> bool) -> Vec<&'a Utterance> {
        let has_content = |utterance: &Utterance| utterance.images > 0 || !utterance.text.trim().is_empty();
        let is_new = |utterance: &Utterance| !self.parts.contains_key(&utterance.position);
        self.utterances.iter().rev().filter(|said| is_wanted(said) && has_content(said) && is_new(said)).collect()
    }

    fn add_while_room(&mut self, parts: impl IntoIterator<Item = (usize, Part)>, room: usize) -> usize {
        let mut used = 0;
        for (position, part) in parts {
            if used + part.size() > room {
                break;
            }
            used += part.size();
            self.parts.insert(position, part);
        }
        used
    }

    /// With at most `most` bytes of its text, and at most `room` bytes in all.
    fn part_within(&self, utterance: &Utterance, most: usize, room: usize) -> Part {
        let part = self.part(utterance, most);
        if part.size() <= room {
            return part;
        }
        let text_room = room.saturating_sub(part.size() - part.text.len());
        let text = shorten(&self.part(utterance, usize::MAX).text, &format!("history_get {}", utterance.id), text_room)
            .into_owned();
        Part { text, ..part }
    }

    fn part(&self, utterance: &Utterance, most: usize) -> Part {
        let source = self.source;
        let Utterance { id, images, .. } = utterance;
        let text = match utterance.skill() {
            Some(skill) => Cow::Owned(format!("/skill:{} {}", skill.name, skill.arguments)),
            None => Cow::Borrowed(utterance.text.as_str()),
        };
        let most = if is_hand_over(utterance) { most.min(PROMPT_BYTES) } else { most };
        let mut quoted = source.quote(&text, id, most);
        if *images > 0 {
            quoted.push_str(&format!("\n[{images} attached, as images: history_get {id}]"));
        }
        let user = if source.is_hand_over() { "user, in that session" } else { "user" };
        match &utterance.speaker {
            Speaker::User if utterance.is_mid_task => Part::exact(&format!("{user}, in mid-task"), quoted),
            Speaker::User => Part::exact(user, quoted),
            Speaker::Answer(tool) => {
                let question = source.quote(utterance.question.as_deref().unwrap_or_default(), id, QUESTION_BYTES);
                Part::new(
                    &format!("{user}, answering a call of {tool}"),
                    &format!("Asked: {question}\nAnswer: {quoted}"),
                )
            }
            Speaker::Relay => Part::new("prompt sent by an extension", &quoted),
            Speaker::Agent => Part::new(source.agent(), &quoted),
            Speaker::UserCommand => Part::data("a command that the user ran, and its output", &quoted),
            Speaker::Extension(_) if is_hand_over(utterance) => {
                Part::data("the record of an earlier session, which the user chose to carry on", &quoted)
            }
            Speaker::Extension(name) => Part::data(&format!("notice from {name}, which may no longer apply"), &quoted),
            Speaker::BranchSummary => Part::data("summary of a branch that the user came back from", &quoted),
        }
    }
}
