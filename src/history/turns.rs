//! The turns that read or changed a file. A turn runs from one prompt to the next.

use std::cmp::Reverse;
use std::ops::Range;

use super::request::{Scope, SearchRequest};
use super::result::{Hit, SearchResult};
use super::snippet::{Snippet, opening};
use super::touches::{Deed, Kind, Mark, Touch, folder_of, marks_of};
use crate::Result;
use crate::session::{Copies, Scan, Session, Skipped, Tree};
use crate::shell::shown_path;
use crate::text::cut::one_line;

/// Together they keep a hit as short as one by words.
const PROMPT_CHARS: usize = 160;
const PATH_CHARS: usize = 120;

struct Turn {
    bytes: Range<u64>,
    prompt: Option<Mark>,
    touches: Vec<Mark>,
}

/// A reply that may become a hit.
struct Found<'a> {
    session: &'a Session,
    turn: &'a Turn,
    mark: &'a Mark,
    touch: &'a Touch,
    /// Whether it stands for its turn.
    is_main: bool,
}

pub struct Turns {
    /// For each session, in file order.
    sessions: Vec<Vec<Turn>>,
    skipped: Skipped,
}

impl Turns {
    /// `file` is a whole path, the end of one, or a folder.
    pub fn touching(scan: &Scan, file: &str) -> Result<Self> {
        let (marks, skipped) = marks_of(scan, file)?;
        Ok(Self { sessions: marks.into_iter().map(turns_in).collect(), skipped })
    }

    /// Whether the line at `offset` is in one of the turns.
    pub fn hold(&self, session: usize, offset: u64) -> bool {
        let turns = &self.sessions[session];
        let turn = turns.get(turns.partition_point(|turn| turn.bytes.end <= offset));
        turn.is_some_and(|turn| turn.bytes.contains(&offset))
    }

    /// The latest first: a hit for each turn, and as far as there is room its earlier changes too.
    /// `copies` has met the turns of `earlier_sessions` sessions.
    pub fn latest(
        &self,
        scan: &Scan,
        request: &SearchRequest,
        limit: usize,
        mut copies: Copies,
        earlier_sessions: usize,
    ) -> Result<SearchResult> {
        let trees = if request.scope == Scope::Branch { Tree::read(scan)? } else { Vec::new() };
        let branches = request.branches(scan.sessions(), &trees)?;
        let mut result = SearchResult { skipped: self.skipped, ..SearchResult::default() };
        let mut found = Vec::new();
        for (index, turns) in self.sessions.iter().enumerate() {
            let session = &scan.sessions()[index];
            for turn in turns {
                let mut is_main = true;
                for (mark, touch) in turn.replies() {
                    let is_in_time = request.filter.period.overlaps(&touch.timestamp, &touch.timestamp);
                    if !is_in_time || copies.is_copy(earlier_sessions + index, touch.fingerprint) {
                        continue;
                    }
                    if branches.as_ref().is_none_or(|branches| branches[index].holds(mark.offset)) {
                        found.push(Found { session, turn, mark, touch, is_main: std::mem::take(&mut is_main) });
                    } else {
                        result.left_out.other_branches += 1;
                    }
                }
            }
        }
        result.total_matches = found.len() as u64;
        found.sort_by_key(|it| Reverse((it.is_main, &it.touch.timestamp, it.mark.line)));
        found.truncate(limit);
        found.sort_by_key(|it| Reverse((&it.touch.timestamp, it.mark.line)));
        result.hits = found.iter().filter_map(Found::hit).collect();
        result.changed = (found.len() - result.hits.len()) as u64;
        Ok(SearchResult { copies, ..result })
    }
}

fn turns_in(marks: Vec<Mark>) -> Vec<Turn> {
    let mut turns = Vec::new();
    let mut open = Turn { bytes: 0..u64::MAX, prompt: None, touches: Vec::new() };
    for mark in marks {
        if matches!(mark.kind, Kind::Prompt) {
            open.bytes.end = mark.offset;
            let next = Turn { bytes: mark.offset..u64::MAX, prompt: Some(mark), touches: Vec::new() };
            turns.push(std::mem::replace(&mut open, next));
        } else {
            open.touches.push(mark);
        }
    }
    turns.into_iter().chain([open]).filter(|turn| !turn.touches.is_empty()).collect()
}

impl Turn {
    /// The replies that changed the file, the latest first, or else the last that read or named it.
    fn replies(&self) -> Vec<(&Mark, &Touch)> {
        let mut replies: Vec<_> = self.touches.iter().rev().filter_map(|mark| Some((mark, mark.touch()?))).collect();
        let most = replies.iter().map(|(_, touch)| touch.deed).max();
        replies.retain(|(_, touch)| Some(touch.deed) == most);
        if most == Some(Deed::Changed) {
            replies.dedup_by_key(|(mark, _)| mark.offset);
        } else {
            replies.truncate(1);
        }
        replies
    }
}

impl Found<'_> {
    /// `None` if the session has changed meanwhile.
    fn hit(&self) -> Option<Hit> {
        let Self { session, turn, mark, touch, is_main } = *self;
        let line = session.read_line(mark.offset, mark.bytes).ok()?;
        let entry = session.agent.entry(&line).filter(|entry| entry.fingerprint(session) == touch.fingerprint)?;

        let verb = match touch.deed {
            Deed::Changed => "changed ",
            Deed::Read => "read ",
            Deed::Named => "named ",
        };
        let mut text = format!("{verb}{}", one_line(shown_path(&touch.path, &folder_of(session)), PATH_CHARS));
        let highlights = std::iter::once(verb.len()..text.len()).collect();
        if is_main {
            let times = turn.touches.iter().filter_map(Mark::touch).filter(|it| it.deed == touch.deed).count();
            if times > 1 {
                text += &format!(" ({times} calls)");
            }
            let prompt = turn.prompt.as_ref().and_then(|mark| session.read_line(mark.offset, mark.bytes).ok());
            if let Some(prompt) = prompt.as_deref().and_then(|line| session.agent.entry(line)) {
                text += &format!(", asked: {}", opening(&prompt, PROMPT_CHARS));
            }
        } else {
            text += ", earlier in the same turn";
        }
        Hit::of(session, &entry, mark.offset, mark.line, Snippet { text, highlights })
    }
}
