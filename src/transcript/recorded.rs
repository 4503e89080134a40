//! The transcript of a session that is read from its file.

use serde::Deserialize;

use super::branch::Transcript;
use super::event::{Author, Event, FirstKept, Kind};
use super::protect::Protect;
use crate::session::{Body, Conversation, Entry, Session};
use crate::{Cancel, Result};

/// A transcript holds the text of all that is in its context, so the older half is let go at this size. That bounds
/// the memory for a session that was never compacted, and a checkpoint says the same either way.
const HELD_CHARS: usize = 8 << 20;

/// A session's active branch.
#[derive(Debug)]
pub struct Recorded {
    pub transcript: Transcript,
    /// The ISO 8601 time of its first prompt.
    pub started: Option<String>,
    /// The time of its last message, in milliseconds since 1970.
    pub ended: Option<u64>,
    /// The files of the sessions that `/stow continue` started it from.
    pub continued_from: Vec<String>,
}

/// The data of a `pi-stow.continued` entry.
#[derive(Deserialize)]
struct Continued {
    paths: Vec<String>,
}

impl Recorded {
    /// Reads any agent's session.
    pub fn read(session: &Session, cancel: &Cancel) -> Result<Self> {
        let transcript = Transcript::new(session.cwd.as_deref().unwrap_or("/"), Protect::default());
        let mut recorded = Self { transcript, started: None, ended: None, continued_from: Vec::new() };
        let mut halfway = None;
        Conversation::open(session, cancel)?.read(|entry, _| {
            entry.inspect(|entry| recorded.note(entry));
            let transcript = &mut recorded.transcript;
            transcript.push(entry.map(Event::of).unwrap_or_default());
            let held = transcript.context.chars_between(0, usize::MAX);
            if held > HELD_CHARS / 2 {
                halfway.get_or_insert(transcript.context.next_position());
            }
            if let Some(position) = halfway.take_if(|_| held > HELD_CHARS) {
                let first_kept = FirstKept::Position(position);
                transcript.push(Kind::Compaction { chars: 0, first_kept, author: Author::Pi }.into());
            }
            Ok(())
        })?;
        Ok(recorded)
    }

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
