//! The transcript of a session that is read from its file.

use std::panic::resume_unwind;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use serde::Deserialize;

use super::branch::Transcript;
use super::event::{Author, Event, FirstKept, Kind};
use super::protect::Protect;
use crate::session::{Body, Conversation, Entry, Session};
use crate::{Cancel, Error, Result};

/// A transcript holds the text of all that is in its context, so the older half is let go at this size. That bounds
/// the memory for a session that was never compacted, and a checkpoint says the same either way.
const HELD_CHARS: usize = 8 << 20;
/// Events pass between the threads in batches from this much of the file, so that neither wakes the other often.
const BATCH_BYTES: u64 = 256 << 10;
/// Bounds the memory when parsing is the faster of the two.
const WAITING_BATCHES: usize = 8;

/// A session's active branch.
#[derive(Debug)]
pub struct Recorded {
    pub transcript: Transcript,
    pub facts: Facts,
}

/// What a session says of itself, which a transcript has no use for.
#[derive(Debug, Default)]
pub struct Facts {
    /// The ISO 8601 time of its first prompt.
    pub started: Option<String>,
    /// The time of its last message, in milliseconds since 1970.
    pub ended: Option<u64>,
    /// The files of the sessions that `/stow continue` started it from.
    pub continued_from: Vec<String>,
    pub name: Option<String>,
    /// The lines that could not be read.
    pub damaged_lines: usize,
}

/// The data of a `pi-stow.continued` entry.
#[derive(Deserialize)]
struct Continued {
    paths: Vec<String>,
}

impl Recorded {
    /// Reads any agent's session. One thread parses the entries while this one follows them.
    pub fn read(session: &Session, cancel: &Cancel) -> Result<Self> {
        let conversation = Conversation::open(session, cancel)?;
        let mut transcript = Transcript::new(session.cwd.as_deref().unwrap_or("/"), Protect::default());
        let (sender, batches) = mpsc::sync_channel(WAITING_BATCHES);
        let facts = thread::scope(|scope| {
            let parser = scope.spawn(|| parse(&conversation, sender));
            follow(&mut transcript, batches.into_iter().flatten());
            parser.join().unwrap_or_else(|panic| resume_unwind(panic))
        })?;
        Ok(Self { transcript, facts })
    }
}

fn parse(conversation: &Conversation, sender: SyncSender<Vec<Event>>) -> Result<Facts> {
    let mut facts =
        Facts { name: conversation.name.clone(), damaged_lines: conversation.lost_lines, ..Facts::default() };
    let mut batch = Vec::new();
    let mut batch_start = 0;
    let send = |batch: Vec<Event>| sender.send(batch).map_err(|_| Error::Aborted);
    conversation.read(|entry, offset| {
        facts.damaged_lines += usize::from(entry.is_none());
        entry.inspect(|entry| facts.note(entry));
        batch.push(entry.map(Event::of).unwrap_or_default());
        if offset > batch_start + BATCH_BYTES {
            batch_start = offset;
            send(std::mem::take(&mut batch))?;
        }
        Ok(())
    })?;
    send(batch).map(|()| facts)
}

fn follow(transcript: &mut Transcript, events: impl Iterator<Item = Event>) {
    let mut halfway = None;
    for event in events {
        transcript.push(event);
        let held = transcript.context.chars_between(0, usize::MAX);
        if held > HELD_CHARS / 2 {
            halfway.get_or_insert(transcript.context.next_position());
        }
        if let Some(position) = halfway.take_if(|_| held > HELD_CHARS) {
            let first_kept = FirstKept::Position(position);
            transcript.push(Kind::Compaction { chars: 0, first_kept, author: Author::Pi }.into());
        }
    }
}

impl Facts {
    fn note(&mut self, entry: &Entry) {
        if entry.role().is_some() {
            self.ended = entry.time().or(self.ended);
        }
        match &entry.body {
            Body::User(_) if self.started.is_none() => self.started = Some(entry.timestamp.to_string()),
            Body::CustomData { custom_type, data } if &**custom_type == "pi-stow.continued" => {
                self.continued_from.extend(data.parse().into_iter().flat_map(|data: Continued| data.paths));
            }
            _ => {}
        }
    }
}
