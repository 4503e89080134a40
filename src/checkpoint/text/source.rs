//! What every section of the text is written from.

use std::borrow::Cow;

use super::disk::OnDisk;
use super::page::shorten;
use crate::shell::shown_path;
use crate::text::cut::one_line;
use crate::text::escapes::printable;
use crate::text::redact::redact;
use crate::transcript::{Record, Speaker, Subject, Transcript, Utterance};

/// Enough of a command to know it again. Its id fetches the rest.
const SUBJECT_CHARS: usize = 160;

/// Whom the text is for.
#[derive(Clone, Copy)]
pub enum Reader<'a> {
    /// The agent that did the work.
    SameSession,
    /// Another agent, or a person. The function hides secrets.
    OtherSession(&'a dyn Fn(&str) -> String),
}

pub struct Source<'a> {
    pub transcript: &'a Transcript,
    /// The first position that stays in the context.
    pub first_kept: usize,
    /// Bytes of code to show beyond the usual.
    pub more_code: usize,
    pub disk: &'a dyn Fn(&str) -> OnDisk,
    pub reader: Reader<'a>,
}

impl<'a> Source<'a> {
    pub fn is_hand_over(&self) -> bool {
        matches!(self.reader, Reader::OtherSession(_))
    }

    /// What labels call the agent that did the work.
    pub fn agent(&self) -> &'static str {
        if self.is_hand_over() { "the agent" } else { "you" }
    }

    /// `text` as the reader may see it. Call this before a cut, which could leave half a secret unrecognised.
    pub fn cleaned<'t>(&self, text: &'t str) -> Cow<'t, str> {
        match self.reader {
            Reader::SameSession => Cow::Borrowed(text),
            Reader::OtherSession(clean) => Cow::Owned(clean(text)),
        }
    }

    /// The start and the end of the entry `id`, in at most `room` bytes.
    pub fn quote(&self, text: &str, id: &str, room: usize) -> String {
        shorten(&self.cleaned(text), &format!("history_get {id}"), room).into_owned()
    }

    /// The results that leave the context, with their positions, the newest first.
    pub fn leaving(&self) -> impl Iterator<Item = (usize, &'a Record)> + use<'a> {
        self.transcript.results.records.range(..self.first_kept).rev().map(|(&position, record)| (position, record))
    }

    pub fn latest_prompt(&self) -> Option<&'a Utterance> {
        self.transcript.dialogue.utterances.iter().rfind(|said| said.speaker == Speaker::User)
    }

    /// The position of the latest prompt.
    pub fn task_start(&self) -> usize {
        self.latest_prompt().map_or(0, |prompt| prompt.position)
    }

    pub fn record(&self, position: usize) -> Option<&'a Record> {
        self.transcript.results.records.get(&position)
    }

    /// An absolute path as the agent would type it, on one line.
    pub fn path(&self, path: &str) -> String {
        shown_path(path, &self.transcript.cwd).replace(char::is_control, " ")
    }

    pub fn turns_since(&self, turn: usize) -> usize {
        self.transcript.turn.saturating_sub(turn)
    }

    /// Such as "3 turns ago".
    pub fn age(&self, turn: usize) -> String {
        let end = if self.is_hand_over() { "before the end" } else { "ago" };
        format!("{} {end}", counted(self.turns_since(turn), "turn"))
    }

    /// The tool and what it was called on.
    pub fn subject(&self, record: &Record) -> String {
        let about = match &record.subject {
            Subject::Path(path) => self.path(path),
            Subject::Topic(topic, Some(path)) => format!("{topic} in {}", self.path(path)),
            Subject::Command(text) | Subject::Topic(text, None) | Subject::Arguments(text) => text.clone(),
        };
        brief(&format!("{} {about}", record.tool), SUBJECT_CHARS)
    }
}

/// Such as "1 file" or "2 files".
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// A command or a piece of output on one line, with no secret in it.
pub fn brief(text: &str, chars: usize) -> String {
    one_line(&redact(&printable(text)), chars)
}
