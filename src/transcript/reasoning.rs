//! Which thinking a provider would reject. A block is valid only while all that came before it is unchanged.
//! Blocks may be removed from the start of the history but not from its middle, so all before a change go.

use rustc_hash::FxHashMap;

use super::event::{Event, Kind};
use crate::provider::{Binding, Model, Refusal, binding_of, is_known};

#[derive(Debug, Default)]
pub struct Reasoning {
    /// By model, the position and id of each reply with signed thinking.
    signed: FxHashMap<String, Vec<(usize, String)>>,
    /// What diagnostics and errors have shown of each model.
    seen: FxHashMap<String, Binding>,
    /// The positions of the latest change to the messages, the system prompt and the tools.
    messages_changed: usize,
    prompt_changed: usize,
    tools_changed: usize,
}

impl Reasoning {
    pub(super) fn push(&mut self, position: usize, event: &Event) {
        match &event.kind {
            Kind::Reply(reply) => {
                if reply.is_signed {
                    self.signed.entry(reply.model.clone()).or_default().push((position, event.id.clone()));
                }
                if reply.lost_reasoning {
                    self.seen.entry(reply.model.clone()).or_insert(Binding::Dropped);
                }
            }
            Kind::Failed { model, error } if Refusal::of(error) == Some(Refusal::Thinking) => {
                self.seen.insert(model.clone(), Binding::Refused);
                self.messages_changed = position;
            }
            Kind::Edit { is_ours: true, .. } | Kind::Compaction { .. } => self.messages_changed = position,
            Kind::System { changes_tools: true, .. } => self.tools_changed = position,
            Kind::System { .. } => self.prompt_changed = position,
            _ => {}
        }
    }

    pub(super) fn binding_seen(&self, model: &str) -> Binding {
        // A name that we do not know may be a gateway's alias for Claude.
        let may_refuse = self.signed.contains_key(model) && !is_known(model);
        if may_refuse { Binding::Refused } else { self.seen.get(model).copied().unwrap_or_default() }
    }

    /// The replies from position `start` on whose thinking has to be left out of a request to `model`.
    pub(super) fn stale(&self, model: &Model, start: usize) -> Vec<&str> {
        let prompt_changed = if model.takes_prompt_changes { 0 } else { self.prompt_changed };
        let tools_changed = if model.takes_tool_changes { 0 } else { self.tools_changed };
        let changed = start..self.messages_changed.max(prompt_changed).max(tools_changed);
        // A router may send the next request to any model, and pi gives each only its own thinking.
        let refusing =
            self.signed.iter().filter(|(id, _)| binding_of(id).max(self.binding_seen(id)) == Binding::Refused);
        let replies = refusing.flat_map(|(_, replies)| replies);
        replies.filter(|(position, _)| changed.contains(position)).map(|(_, id)| id.as_str()).collect()
    }
}
