//! Tells the entries that a fork copied from those that were new.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::entry::{Body, Entry};
use super::message::Block;
use super::source::Session;

/// The bit that marks a fingerprint which several entries of one session may have.
const MAY_REPEAT: u64 = 1;

impl Entry<'_> {
    /// The same for an entry and for each copy that a fork made of it.
    ///
    /// pi's and Claude Code's copies keep their id and time. Codex's keep neither, so there it is the same for all
    /// entries with one content in a family of forks, and [`Copies`] tells a copy from a repeat.
    pub fn fingerprint(&self, session: &Session) -> u64 {
        let mut hasher = FxHasher::default();
        let has_lineage = session.agent.format().quirks().has_lineage;
        if has_lineage {
            session.family.hash(&mut hasher);
        } else {
            self.copy_of.as_deref().unwrap_or(&self.id()).hash(&mut hasher);
            self.timestamp.hash(&mut hasher);
        }
        // Ids are short enough to repeat across sessions, so the content always counts.
        self.role().map(|role| role.name()).hash(&mut hasher);
        self.text(|_| false).hash(&mut hasher);
        self.blocks().iter().filter_map(Block::call).for_each(|call| (&*call.id, &*call.name).hash(&mut hasher));
        match &self.body {
            Body::ToolResult(result) => result.call_id.hash(&mut hasher),
            Body::Assistant(reply) => reply.usage.map(|usage| usage.prompt().to_bits()).hash(&mut hasher),
            _ => {}
        }
        hasher.finish() << 1 | if has_lineage { MAY_REPEAT } else { 0 }
    }
}

/// The fingerprints met so far, and how often in each session.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Copies {
    most_in_one_session: FxHashMap<u64, u32>,
    in_session: FxHashMap<(usize, u64), u32>,
}

impl Copies {
    /// Whether this entry has been met before. `session` is any number that stands for one.
    /// What is said twice in one session counts twice.
    pub fn is_copy(&mut self, session: usize, fingerprint: u64) -> bool {
        let here = self.in_session.entry((session, fingerprint)).or_default();
        let most = self.most_in_one_session.entry(fingerprint).or_default();
        *here = if fingerprint & MAY_REPEAT == 0 { 1 } else { *here + 1 };
        let is_copy = *here <= *most;
        *most = (*most).max(*here);
        is_copy
    }
}
