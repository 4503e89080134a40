//! The size of what the model is sent, and how much of it a prompt cache still holds.

use rustc_hash::FxHashMap;

use super::event::{Aside, Event, FirstKept, Kind};
use crate::action::Tool;
use crate::provider::{Binding, binding_of, is_known};

/// Roles, ids and the other framing of one message or tool call.
const FRAME_CHARS: usize = 56;

/// One reply of the model. Its results and any messages follow it until the next.
#[derive(Debug)]
pub struct Turn {
    pub id: String,
    pub position: usize,
    /// Thinking that leaves the context if anything before it changes.
    pub bound_chars: usize,
    /// The reply does nothing but write a note.
    pub is_only_note: bool,
}

/// Entries are known by their position on the branch.
#[derive(Debug, Default)]
pub struct Context {
    /// The running total of the entries' sizes, so that any stretch is measured at once.
    ends: Vec<usize>,
    positions: FxHashMap<String, usize>,
    turns: Vec<Turn>,
    /// The positions of our asides, which the next compaction takes out wherever they stand.
    asides: Vec<usize>,
    /// Earlier entries have been summarised.
    start: usize,
    system_chars: usize,
    summary_chars: usize,
    /// The entries before this one were in the last request.
    sent: usize,
    /// The entries before this one have not changed since.
    intact: usize,
    is_summary_new: bool,
    /// The model of the last request, and whether it binds reasoning.
    model: Option<(String, bool)>,
    last_request_time: Option<u64>,
    /// By a request or by pi's warming.
    last_used: Option<u64>,
}

impl Context {
    pub fn push(&mut self, event: &Event) {
        let position = self.ends.len();
        let mut frames = 1;
        match &event.kind {
            Kind::Reply(reply) => {
                self.sent = position;
                self.intact = position;
                self.is_summary_new = false;
                self.last_request_time = event.time;
                self.last_used = event.time;
                if self.model() != Some(&reply.model) {
                    self.model = Some((
                        reply.model.clone(),
                        binding_of(&reply.model) != Binding::Free || !is_known(&reply.model),
                    ));
                }
                let is_bound = reply.is_signed && self.model.as_ref().is_some_and(|model| model.1);
                let bound_chars = if is_bound { reply.thinking_chars } else { 0 };
                let is_only_note = !reply.calls.is_empty() && reply.calls.iter().all(|call| call.tool == Tool::Note);
                self.turns.push(Turn { id: event.id.clone(), position, bound_chars, is_only_note });
                frames += reply.calls.len();
            }
            Kind::System { chars, .. } => self.system_chars += chars,
            Kind::Edit { target, chars, .. } => {
                if let Some(edited) = self.position_of(target) {
                    self.resize(edited, FRAME_CHARS + chars);
                }
            }
            Kind::Compaction { chars, first_kept, .. } => self.compact(*chars, first_kept),
            Kind::Aside { aside: Aside::NoteRequest | Aside::Pins, .. } => self.asides.push(position),
            Kind::CacheWarmed => self.last_used = event.time,
            _ => {}
        }
        if !event.id.is_empty() {
            self.positions.insert(event.id.clone(), position);
        }
        self.ends.push(self.offset(usize::MAX) + event.chars().map_or(0, |chars| frames * FRAME_CHARS + chars));
    }

    fn resize(&mut self, position: usize, chars: usize) {
        let old_size = self.chars_between(position, position + 1);
        self.ends[position..].iter_mut().for_each(|end| *end = *end - old_size + chars);
        self.intact = self.intact.min(position);
    }

    fn compact(&mut self, summary_chars: usize, first_kept: &FirstKept) {
        let position = match first_kept {
            FirstKept::Id(id) => self.positions.get(id).copied(),
            FirstKept::Position(position) => Some(*position),
        };
        for aside in std::mem::take(&mut self.asides) {
            self.resize(aside, 0);
        }
        self.start = position.unwrap_or(usize::MAX).clamp(self.start, self.ends.len());
        self.summary_chars = summary_chars;
        self.is_summary_new = true;
        for index in self.turns.len() - self.turns().len()..self.turns.len() {
            let position = self.turns[index].position;
            let lost = std::mem::take(&mut self.turns[index].bound_chars);
            if lost > 0 {
                self.resize(position, self.chars_between(position, position + 1).saturating_sub(lost));
            }
        }
    }

    /// `None` unless the entry is still in the context.
    pub fn position_of(&self, id: &str) -> Option<usize> {
        self.positions.get(id).copied().filter(|&position| position >= self.start)
    }

    pub fn next_position(&self) -> usize {
        self.ends.len()
    }

    pub fn start(&self) -> usize {
        self.start
    }

    /// The turns that are still in the context.
    pub fn turns(&self) -> &[Turn] {
        &self.turns[self.turns.partition_point(|turn| turn.position < self.start)..]
    }

    pub fn chars(&self) -> usize {
        self.system_chars + self.summary_chars + self.chars_between(0, usize::MAX)
    }

    pub fn system_chars(&self) -> usize {
        self.system_chars
    }

    /// What has been added since the last request.
    pub fn unsent_chars(&self) -> usize {
        self.chars_between(self.sent, usize::MAX)
    }

    /// The prefix that the next request shares with the last one.
    pub fn intact_chars(&self) -> usize {
        match (&self.model, self.is_summary_new) {
            (None, _) => 0,
            (_, true) => self.system_chars,
            _ => self.chars() - self.chars_between(self.intact, usize::MAX),
        }
    }

    pub fn chars_between(&self, from: usize, to: usize) -> usize {
        self.offset(to).saturating_sub(self.offset(from.max(self.start)))
    }

    fn offset(&self, position: usize) -> usize {
        position.min(self.ends.len()).checked_sub(1).map_or(0, |before| self.ends[before])
    }

    /// The model of the last request.
    pub fn model(&self) -> Option<&str> {
        self.model.as_ref().map(|model| model.0.as_str())
    }

    /// Whether there has been a compaction since the last request.
    pub fn is_summary_new(&self) -> bool {
        self.is_summary_new
    }

    pub fn last_request_time(&self) -> Option<u64> {
        self.last_request_time
    }

    /// How long the cache has gone unused at `now`.
    pub fn idle_ms(&self, now: Option<u64>) -> u64 {
        now.zip(self.last_used).map_or(0, |(now, then)| now.saturating_sub(then))
    }

    /// Makes `first_kept` hold for a copy of this branch that has further entries.
    pub fn name_by_id(&self, first_kept: &mut FirstKept) {
        if let FirstKept::Position(wanted) = *first_kept {
            let later = self.positions.iter().filter(|&(_, &position)| position >= wanted);
            let id = later.min_by_key(|&(_, &position)| position).map(|(id, _)| id.clone());
            *first_kept = FirstKept::Id(id.unwrap_or_default());
        }
    }
}
