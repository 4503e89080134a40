//! What every section of the text is written from.

use std::borrow::Cow;

use super::disk::OnDisk;
use super::page::shorten;
use super::repository::Repository;
use crate::action::Subject;
use crate::shell::shown_path;
use crate::text::cut::{ELLIPSIS, head, one_line};
use crate::text::escapes::printable;
use crate::text::redact::redact;
use crate::transcript::{Record, Speaker, Transcript, Utterance};

/// Nearly every command is shorter, unless it holds a script. Its id fetches the rest.
const SUBJECT_CHARS: usize = 400;

/// What is true now, which the session cannot say.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub disk: &'a dyn Fn(&str) -> OnDisk,
    /// `None` if git was not asked, or did not answer.
    pub repository: Option<&'a Repository>,
    /// The resolved paths of the skills that pi has loaded.
    pub skill_folders: &'a [String],
}

impl Surroundings<'static> {
    /// For a session whose files are elsewhere, or long since changed.
    pub const UNKNOWN: Self = Self { disk: &|_| OnDisk::Unknown, repository: None, skill_folders: &[] };
}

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
    pub goes_straight_on: bool,
    pub surroundings: Surroundings<'a>,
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

    /// What labels call whoever said this, if it was the user or the agent.
    pub fn speaker(&self, said: &Utterance) -> &'static str {
        match (said.speaker.is_prompt(), said.is_inherited, self.is_hand_over()) {
            (true, true, _) => "user, in an earlier session",
            (true, false, true) => "user, in that session",
            (true, false, false) => "user",
            (false, true, _) => "the agent of an earlier session",
            (false, false, _) => self.agent(),
        }
    }

    pub fn on_disk(&self, path: &str) -> OnDisk {
        (self.surroundings.disk)(path)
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

    /// What was said and leaves the context, each with its index, the newest first.
    pub fn said(&self) -> impl Iterator<Item = (usize, &'a Utterance)> + use<'a> {
        let all = &self.transcript.dialogue.utterances;
        let leaving = &all[..all.partition_point(|said| said.position < self.first_kept)];
        leaving.iter().enumerate().rev().filter(|(_, said)| said.images > 0 || !said.text.trim().is_empty())
    }

    /// The results that leave the context, with their positions, the newest first.
    pub fn leaving(&self) -> impl Iterator<Item = (usize, &'a Record)> + use<'a> {
        self.transcript.results.records.range(..self.first_kept).rev().map(|(&position, record)| (position, record))
    }

    /// The latest note, with its index. It covers all that came before it.
    pub fn latest_note(&self) -> Option<(usize, &'a Utterance)> {
        self.transcript.dialogue.utterances.iter().enumerate().rfind(|(_, said)| said.speaker == Speaker::Note)
    }

    /// The position up to which notes cover the branch.
    pub fn covered(&self) -> usize {
        self.latest_note().map_or(0, |(_, note)| note.position)
    }

    /// Those of [`Self::leaving`] that no note covers.
    pub fn uncovered(&self) -> impl Iterator<Item = &'a Record> + use<'a> {
        let covered = self.covered();
        self.leaving().take_while(move |(position, _)| *position > covered).map(|(_, record)| record)
    }

    /// The position of the latest command that seems to have made a commit.
    pub fn last_commit(&self) -> Option<usize> {
        self.transcript.commits.iter().rfind(|command| command.seems_to_commit).map(|command| command.position)
    }

    pub fn record(&self, position: usize) -> Option<&'a Record> {
        self.transcript.results.records.get(&position)
    }

    /// An absolute path as the agent would type it, on one line.
    pub fn path(&self, path: &str) -> String {
        shown_path(path, &self.transcript.cwd).replace(char::is_control, " ")
    }

    /// Such as "3 turns ago".
    pub fn age(&self, turn: usize) -> String {
        let end = if self.is_hand_over() { "before the end" } else { "ago" };
        format!("{} {end}", counted(self.transcript.turn.saturating_sub(turn), "turn"))
    }

    /// A command as it was written, or else the tool and what it was called on. It takes one line and has no secret.
    pub fn subject(&self, record: &Record) -> String {
        let name = &record.name;
        let whole = match &record.subject {
            Subject::Command(command) if record.tool.is_shell() => format!("$ {command}"),
            Subject::Path(path) => format!("{name} {}", self.path(path)),
            Subject::Topic(topic, Some(path)) => format!("{name} {topic} in {}", self.path(path)),
            Subject::Command(text) | Subject::Topic(text, None) | Subject::Arguments(text) => format!("{name} {text}"),
        };
        let line = redact(&printable(&whole)).replace('\n', " ⏎ ");
        let start = head(&line, SUBJECT_CHARS);
        if start.len() < line.len() { format!("{start}{ELLIPSIS}") } else { line }
    }
}

/// Such as "1 file" or "2 files".
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// A piece of output on one line, with no secret in it.
pub fn brief(text: &str, chars: usize) -> String {
    one_line(&redact(&printable(text)), chars)
}
