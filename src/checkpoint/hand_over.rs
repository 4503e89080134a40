//! A hand-over: the checkpoint of a whole session that is not the current one, of any agent.

use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::text::{HandOver, Repository, Surroundings, look_up, write_hand_over};
use crate::session::Session;
use crate::text::cut::one_line;
use crate::text::escapes::printable;
use crate::text::redact::redact;
use crate::transcript::{Legacy, Recorded};
use crate::{Cancel, Error, Result};

/// About 12,000 tokens, which the new session pays for with every request.
pub const HAND_OVER_BYTES: usize = 48_000;
/// With less, not even the latest prompt and answer fit beside the introduction.
const LEAST_BYTES: usize = 3_000;
/// An id, a folder or a model's name comes from the file, and must not take the page.
const NAME_CHARS: usize = 200;

#[derive(Debug)]
pub struct HandedOver {
    /// Redacted, and without escape codes.
    pub text: String,
    /// The files of the sessions that this one was continued from. The text may name their entries.
    pub continued_from: Vec<String>,
    /// Redacted too.
    pub legacy: Legacy,
}

/// The hand-over of `session` in at most `room` bytes, with its files checked against the disk as it is now.
/// `repository` counts only if the session ran in it.
pub fn hand_over(
    session: &Session,
    room: usize,
    repository: Option<&Repository>,
    cancel: &Cancel,
) -> Result<HandedOver> {
    let recorded = Recorded::read(session, cancel)?;
    if recorded.transcript.dialogue.utterances.is_empty() && recorded.transcript.turn == 0 {
        return Err(Error::invalid(format!("{} has no messages to hand over.", session.path.display())));
    }
    let clean = |text: &str| redact(&printable(text)).into_owned();
    let opening = clean(&opening(session, &recorded, SystemTime::now()));
    let repository = repository.filter(|it| session.worktree.is_none() && it.holds(&recorded.transcript.cwd));
    let surroundings = Surroundings { disk: &look_up, repository, skill_folders: &[] };
    let request = HandOver { opening: &opening, room: room.max(LEAST_BYTES), surroundings, clean: &clean };
    let (text, legacy) = write_hand_over(&recorded.transcript, &request);
    Ok(HandedOver { text, continued_from: recorded.facts.continued_from, legacy })
}

/// Whose session it was, how old it is, and where it ran.
fn opening(session: &Session, recorded: &Recorded, now: SystemTime) -> String {
    let mut text = format!("Hand-over from {} session {}", session.agent.title(), one_line(&session.id, NAME_CHARS));
    if let Some(name) = &recorded.facts.name {
        text += &format!(", \"{}\"", one_line(name, NAME_CHARS));
    }
    if let Some(model) = recorded.transcript.context.model().filter(|model| !model.is_empty()) {
        text += &format!(" ({})", one_line(model, NAME_CHARS));
    }
    let ended = recorded.facts.ended.map(|milliseconds| UNIX_EPOCH + Duration::from_millis(milliseconds));
    if let Some(ended) = ended {
        let time = humantime::format_rfc3339_seconds(ended).to_string();
        let age = age(now.duration_since(ended).unwrap_or_default());
        text += &format!(", last active {age} ago ({} UTC)", time[..16].replace('T', " "));
    }
    text.push('.');
    if let Some(cwd) = &session.cwd {
        text += &format!(" It ran in {}, and its paths start there.", one_line(cwd, NAME_CHARS));
    }
    if session.cwd.as_ref().is_some_and(|cwd| !Path::new(cwd).is_dir()) {
        text += " That folder is not on this disk.";
    } else if session.worktree.is_some() {
        text += " That is another worktree of this repository, so its changes may not be here.";
    }
    if recorded.transcript.dialogue.is_mid_task {
        text += " It stopped in the middle of a task.";
    }
    match recorded.facts.damaged_lines {
        0 => {}
        1 => text += " One line of its file is damaged, and what that said is missing here.",
        count => text += &format!(" {count} lines of its file are damaged, and what they said is missing here."),
    }
    text
}

fn age(elapsed: Duration) -> String {
    match elapsed.as_secs() / 60 {
        0..2 => "a moment".to_owned(),
        minutes @ 2..120 => format!("{minutes} minutes"),
        minutes @ 120..2_880 => format!("{} hours", minutes / 60),
        minutes => format!("{} days", minutes / 1_440),
    }
}
