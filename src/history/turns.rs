//! The turns that read or changed a file. A turn runs from one prompt to the next.

use std::cmp::Reverse;
use std::ops::Range;

use super::outline::shown_path;
use super::request::{Scope, SearchRequest};
use super::result::{Hit, SearchResult};
use super::snippet::{Snippet, opening};
use super::touches::{Kind, Mark, Touch, marks_of};
use crate::Result;
use crate::session::{Copies, Extent, Scan, Session, Skipped, Tree};
use crate::text::cut::one_line;

/// Together they keep a hit as short as one by words.
const PROMPT_CHARS: usize = 160;
const PATH_CHARS: usize = 120;

struct Turn {
    bytes: Range<u64>,
    prompt: Option<Mark>,
    touches: Vec<Mark>,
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

    /// One hit for each turn, the latest first. `copies` has met the turns of `earlier_sessions` sessions.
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
            for turn in turns {
                let Some((mark, touch)) = turn.main_touch() else { continue };
                let is_in_time = request.filter.period.overlaps(&touch.timestamp, &touch.timestamp);
                if !is_in_time || copies.is_copy(earlier_sessions + index, touch.fingerprint) {
                    continue;
                }
                let holds_turn = |branches: &[Extent]| turn.touches.iter().any(|it| branches[index].holds(it.offset));
                if branches.as_deref().is_none_or(holds_turn) {
                    found.push((Reverse((&touch.timestamp, mark.line)), &scan.sessions()[index], turn));
                } else {
                    result.left_out.other_branches += 1;
                }
            }
        }
        result.total_matches = found.len() as u64;
        found.sort_by_key(|(age, ..)| *age);
        found.truncate(limit);
        result.hits = found.iter().filter_map(|(_, session, turn)| turn.hit(session)).collect();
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
    fn edits(&self) -> impl Iterator<Item = &Mark> {
        self.touches.iter().filter(|mark| mark.touch().is_some_and(|touch| touch.is_edit))
    }

    /// Its last edit of the file, or else its last look at it.
    fn main_touch(&self) -> Option<(&Mark, &Touch)> {
        let mark = self.edits().last().or(self.touches.last())?;
        Some((mark, mark.touch()?))
    }

    /// `None` if the session has changed meanwhile.
    fn hit(&self, session: &Session) -> Option<Hit> {
        let (mark, touch) = self.main_touch()?;
        let line = session.read_line(mark.offset, mark.bytes).ok()?;
        let entry = session.agent.entry(&line).filter(|entry| entry.fingerprint(session) == touch.fingerprint)?;

        let verb = if touch.is_edit { "changed " } else { "read " };
        let times = if touch.is_edit { self.edits().count() } else { self.touches.len() };
        let mut text = format!("{verb}{}", one_line(shown_path(&touch.path, session), PATH_CHARS));
        let highlights = std::iter::once(verb.len()..text.len()).collect();
        if times > 1 {
            text += &format!(" ({times} calls)");
        }
        let prompt = self.prompt.as_ref().and_then(|mark| session.read_line(mark.offset, mark.bytes).ok());
        if let Some(prompt) = prompt.as_deref().and_then(|line| session.agent.entry(line)) {
            text += &format!(", asked: {}", opening(&prompt, PROMPT_CHARS));
        }
        Hit::of(session, &entry, mark.offset, mark.line, Snippet { text, highlights })
    }
}
