//! What the most recent sessions were about.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use rayon::prelude::*;

use super::reply::{minute, place, session_name, with_redaction_note};
use super::request::{ListRequest, checked_limit};
use crate::session::{Agent, Entry, Session};
use crate::shell::{below, shown_path};
use crate::text::cut::{char_count, head, one_line, tail};
use crate::text::escapes::without_escapes;
use crate::text::redact::redact_part;
use crate::transcript::{Recorded, Speaker, Transcript, Utterance};
use crate::{Cancel, Error, Result};

/// Enough to know a session again. Its hand-over has the rest.
const PROMPT_CHARS: usize = 200;
const ANSWER_CHARS: usize = 400;
const LISTED_FILES: usize = 8;
const PATH_CHARS: usize = 120;
/// White space and colour take no room in a line, so this many times its length is read.
const READ_AHEAD: usize = 8;

/// Part of a message, redacted and on one line.
#[derive(Clone, Debug, PartialEq)]
pub struct Said {
    pub entry_id: String,
    pub text: String,
}

/// A session's active branch in a few lines.
#[derive(Clone, Debug, PartialEq)]
pub struct Overview {
    pub id: String,
    pub path: PathBuf,
    pub agent: Agent,
    pub name: Option<String>,
    pub cwd: Option<String>,
    /// The root of the other worktree in which it ran.
    pub worktree: Option<String>,
    /// The times of its first prompt and of its last message.
    pub started: String,
    pub last_active: String,
    pub prompts: usize,
    pub first_prompt: Said,
    pub last_prompt: Said,
    /// Its end, which says what is left to do.
    pub last_answer: Option<Said>,
    /// Where the work stands, by the start of the latest note.
    pub now: Option<Said>,
    /// The replies since that note, which may have overtaken it.
    pub turns_since_note: usize,
    /// Those inside `cwd` first, and then the most recently edited first.
    pub edited_files: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Listing {
    /// The most recently active first.
    pub sessions: Vec<Overview>,
    /// Whether there are older ones.
    pub has_more: bool,
}

/// Reads the end of every session, and the whole of only those that it lists. One with no prompt is not listed.
pub fn list(sessions: &[Session], request: &ListRequest, cancel: &Cancel) -> Result<Listing> {
    let limit = checked_limit(request.limit)?;
    let is_wanted = |it: &&Session| !it.is_subagent && request.skipped_session.as_ref() != Some(&it.id);
    let wanted = sessions.par_iter().filter(is_wanted).filter(|_| cancel.check().is_ok());
    let mut recent: Vec<_> = wanted.filter_map(|session| Some((last_active(session)?, session))).collect();
    cancel.check()?;
    recent.retain(|(last_active, _)| request.period.overlaps("", last_active));
    recent.sort_by_cached_key(|(last_active, session)| Reverse((last_active.clone(), session.modified)));

    let read = |(last_active, session): &(String, &Session)| match Recorded::read(session, cancel) {
        // The user may delete a session while we read.
        Err(Error::Io { .. }) if sessions.len() > 1 => Ok(None),
        recorded => Ok(overview(session, &recorded?, last_active)),
    };
    let mut found: Vec<Overview> = Vec::new();
    let mut unread = recent.as_slice();
    // One more than the limit shows whether there are older ones.
    while found.len() <= limit && !unread.is_empty() {
        let (batch, rest) = unread.split_at(unread.len().min(limit + 1 - found.len()));
        let overviews: Vec<Option<Overview>> = batch.par_iter().map(read).collect::<Result<_>>()?;
        found
            .extend(overviews.into_iter().flatten().filter(|it| request.period.overlaps(&it.started, &it.last_active)));
        unread = rest;
    }
    let has_more = found.len() > limit;
    found.truncate(limit);
    Ok(Listing { sessions: found, has_more })
}

/// The time of the last message or, if an oversized line hides that, of the file.
fn last_active(session: &Session) -> Option<String> {
    let time_of = |entry: &Entry| entry.role().map(|_| entry.timestamp.to_string());
    let modified = session.modified.map(|time| time.min(SystemTime::now()).max(UNIX_EPOCH));
    let of_file = || modified.map(|time| humantime::format_rfc3339_millis(time).to_string());
    session.last_before(session.bytes, "{", time_of).or_else(of_file)
}

fn overview(session: &Session, recorded: &Recorded, last_active: &str) -> Option<Overview> {
    let utterances = &recorded.transcript.dialogue.utterances;
    let own = || utterances.iter().filter(|it| !it.is_inherited);
    let prompts = || own().filter(|it| matches!(it.speaker, Speaker::User | Speaker::Relay));
    let now = recorded.transcript.dialogue.now.as_ref().filter(|now| !now.is_inherited);
    let last_answer = own().rfind(|it| it.speaker == Speaker::Agent && !it.text.trim().is_empty());
    Some(Overview {
        id: session.id.clone(),
        path: session.path.clone(),
        agent: session.agent,
        name: recorded.facts.name.as_ref().map(|name| start(name, PROMPT_CHARS)),
        cwd: session.cwd.clone(),
        worktree: session.worktree.as_ref().map(|worktree| worktree.root.clone()),
        started: recorded.facts.started.clone()?,
        last_active: last_active.to_owned(),
        prompts: prompts().count(),
        first_prompt: start_of(prompts().next()?),
        last_prompt: start_of(prompts().next_back()?),
        last_answer: last_answer.map(end_of),
        turns_since_note: now.map_or(0, |now| recorded.transcript.turn - now.turn),
        now: now.map(|now| Said { entry_id: now.id.clone(), text: start(&now.text, ANSWER_CHARS) }),
        edited_files: edited_files(&recorded.transcript),
    })
}

fn start_of(prompt: &Utterance) -> Said {
    Said { entry_id: prompt.id.clone(), text: start(&prompt.typed(), PROMPT_CHARS) }
}

fn start(text: &str, chars: usize) -> String {
    one_line(&plain_line(text, 0..head(text, READ_AHEAD * chars).len()), chars)
}

fn end_of(answer: &Utterance) -> Said {
    let whole = &answer.text;
    let from = whole.len() - tail(whole, READ_AHEAD * ANSWER_CHARS).len();
    let mut text = plain_line(whole, from..whole.len());
    if from > 0 || char_count(&text) > ANSWER_CHARS {
        let end = tail(&text, ANSWER_CHARS - 1);
        let next_word = end.find(' ').filter(|&at| at < end.len() / 2).map_or(0, |at| at + 1);
        text = format!("…{}", &end[next_word..]);
    }
    Said { entry_id: answer.id.clone(), text }
}

fn plain_line(text: &str, part: Range<usize>) -> String {
    one_line(&without_escapes(redact_part(text, part)), 2 * READ_AHEAD * ANSWER_CHARS)
}

fn edited_files(transcript: &Transcript) -> Vec<String> {
    let mut edited = transcript.results.files.used();
    edited.retain(|file| file.changed_at.is_some());
    edited.sort_by_key(|file| (below(&transcript.cwd, &file.path).is_none(), Reverse(file.changed_at)));
    edited.iter().map(|file| shown_path(&file.path, &transcript.cwd).to_owned()).collect()
}

/// The listing as the model reads it.
pub fn list_reply(listing: &Listing) -> String {
    let mut lines: Vec<String> = listing.sessions.iter().flat_map(overview_lines).collect();
    if lines.is_empty() {
        return "No other sessions.".to_owned();
    }
    if listing.has_more {
        lines.push(format!("[latest {} sessions; raise limit for older ones]", listing.sessions.len()));
    }
    lines.push("[history_get with a session's id gives its prompts, notes, open work, files and commits]".to_owned());
    with_redaction_note(lines)
}

fn overview_lines(session: &Overview) -> Vec<String> {
    let said = |what: &str, said: &Said| format!("  {} {what}: {}", said.entry_id, said.text);
    let name = session_name(session.agent, &session.id);
    let title = session.name.as_ref().map(|title| format!(" \"{title}\"")).unwrap_or_default();
    let mut lines =
        vec![format!("{} {name}{title}{}", minute(&session.last_active), place(session.worktree.as_deref()))];
    if session.prompts == 1 {
        lines.push(said("prompt", &session.first_prompt));
    } else {
        lines.push(said(&format!("first of {} prompts", session.prompts), &session.first_prompt));
        lines.push(said("latest prompt", &session.last_prompt));
    }
    lines.extend(
        session.now.as_ref().map(|now| said(&format!("latest note (turns since: {})", session.turns_since_note), now)),
    );
    lines.extend(session.last_answer.as_ref().map(|answer| said("last answer", answer)));
    if !session.edited_files.is_empty() {
        let listed = session.edited_files.iter().take(LISTED_FILES);
        let names: Vec<String> = listed.map(|path| one_line(path, PATH_CHARS)).collect();
        let left_out = session.edited_files.len() - names.len();
        let more = if left_out > 0 { format!(" and {left_out} more") } else { String::new() };
        lines.push(format!("  edited: {}{more}", names.join(", ")));
    }
    lines
}
