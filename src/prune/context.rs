//! The size of what the model is sent, and how much of it a prompt cache still holds.

use rustc_hash::FxHashMap;

use super::event::{Event, FirstKept, Kind};

/// Roles, ids and the other framing of one message or tool call.
const FRAME_CHARS: usize = 56;

/// Entries are known by their position on the branch.
#[derive(Debug, Default)]
pub struct Context {
    /// The running total of the entries' sizes, so that any stretch is measured at once.
    ends: Vec<usize>,
    positions: FxHashMap<String, usize>,
    /// Earlier entries have been summarised.
    start: usize,
    system_chars: usize,
    summary_chars: usize,
    /// The entries before this one were in the last request.
    sent: usize,
    /// The entries before this one have not changed since.
    intact: usize,
    is_summary_new: bool,
    model: Option<String>,
    selected_model: Option<String>,
    last_used: Option<u64>,
}

impl Context {
    pub fn push(&mut self, event: &Event) {
        let size = match &event.kind {
            Kind::Reply(reply) => {
                (self.sent, self.intact, self.is_summary_new) = (self.ends.len(), self.ends.len(), false);
                (self.model, self.selected_model, self.last_used) = (Some(reply.model.clone()), None, event.time);
                FRAME_CHARS + reply.chars + reply.calls.iter().map(|call| FRAME_CHARS + call.chars).sum::<usize>()
            }
            Kind::Output(output) => FRAME_CHARS + output.chars(),
            Kind::Message { chars, .. } => FRAME_CHARS + chars,
            _ => 0,
        };
        match &event.kind {
            Kind::System { chars } => self.system_chars += chars,
            Kind::Edit { target, chars, .. } => self.resize(target, *chars),
            Kind::Compaction { chars, first_kept } => self.compact(*chars, first_kept),
            Kind::ModelChange { model } => self.selected_model = Some(model.clone()),
            Kind::CacheWarmed => self.last_used = event.time,
            _ => {}
        }
        if !event.id.is_empty() {
            self.positions.insert(event.id.clone(), self.ends.len());
        }
        self.ends.push(self.offset(usize::MAX) + size);
    }

    fn resize(&mut self, id: &str, chars: usize) {
        let Some(position) = self.position_of(id) else { return };
        let old_size = self.chars_between(position, position + 1);
        self.ends[position..].iter_mut().for_each(|end| *end = *end - old_size + FRAME_CHARS + chars);
        self.intact = self.intact.min(position);
    }

    fn compact(&mut self, summary_chars: usize, first_kept: &FirstKept) {
        let position = match first_kept {
            FirstKept::Id(id) => self.positions.get(id).copied(),
            FirstKept::Position(position) => Some(*position),
        };
        self.start = position.unwrap_or(usize::MAX).clamp(self.start, self.ends.len());
        (self.summary_chars, self.is_summary_new) = (summary_chars, true);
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

    /// Whether part of the last request has been edited since.
    pub fn is_edited(&self) -> bool {
        self.intact < self.sent
    }

    /// What a change at `position` would add to the text that has to be sent afresh, up to `end`.
    pub(super) fn cached_chars_between(&self, position: usize, end: usize) -> usize {
        self.chars_between(position, end.min(self.intact))
    }

    fn chars_between(&self, from: usize, to: usize) -> usize {
        self.offset(to).saturating_sub(self.offset(from.max(self.start)))
    }

    fn offset(&self, position: usize) -> usize {
        position.min(self.ends.len()).checked_sub(1).map_or(0, |before| self.ends[before])
    }

    /// The model of the last request.
    pub fn model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    /// Whether the next request misses the cache whatever we do.
    pub fn is_cold(&self, now: Option<u64>, lifetime_ms: u64) -> bool {
        let is_new_model = self.selected_model.is_some() && self.selected_model != self.model;
        self.has_expired(now, lifetime_ms) || self.is_summary_new || is_new_model
    }

    pub fn has_expired(&self, now: Option<u64>, lifetime_ms: u64) -> bool {
        now.zip(self.last_used).is_some_and(|(now, then)| now.saturating_sub(then) > lifetime_ms)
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
