//! What output compaction has saved, by tool and by stage, less what was fetched back. Sizes are in characters.

use std::collections::BTreeMap;

use regex::regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::event::Output;
use crate::action::{Call, Tool};
use crate::text::cut::char_count;

/// The sums over one tool's compacted results.
#[derive(Clone, Copy, Debug, Default)]
pub struct ToolCuts {
    pub results: usize,
    /// What plain pi would have sent.
    pub before: usize,
    pub after: usize,
    /// What the model got back of the originals.
    pub fetched: usize,
}

#[derive(Debug, Default)]
pub struct Cuts {
    pub tools: BTreeMap<String, ToolCuts>,
    /// What each stage removed.
    pub stages: BTreeMap<String, f64>,
    /// The tool whose result each handle or entry's id stands for.
    tools_by_id: FxHashMap<String, String>,
    /// Files whose whole read was cut: reading a range of one fetches back.
    cut_files: FxHashSet<String>,
}

/// Whether output compaction added this line.
pub(super) fn is_marker(line: &str) -> bool {
    line.starts_with("[Compacted") || line.starts_with("[For uncut output")
}

/// The original that a call opens in the store, as the model does when it has no `history_get`.
pub fn handle_in(call: &Call) -> Option<&str> {
    call.path.iter().chain(&call.command).find_map(|text| Some(regex!("stow[0-9]{15}").find(text)?.as_str()))
}

impl Cuts {
    pub(super) fn add(&mut self, id: &str, call: &Call, output: &Output) {
        if let Some(tool) = self.tool_fetched_from(call, output).map(str::to_owned) {
            let chars = output.fetched.as_ref().map_or_else(|| char_count(&output.text), |(_, chars)| *chars);
            self.tools.entry(tool).or_default().fetched += chars;
            return;
        }
        let Some(cut) = &output.cut else { return };
        let totals = self.tools.entry(output.tool.clone()).or_default();
        totals.results += 1;
        totals.before += cut.before;
        totals.after += cut.after;
        for name in cut.handle.as_deref().into_iter().chain([id]) {
            self.tools_by_id.insert(name.to_owned(), output.tool.clone());
        }
        self.cut_files.extend(call.path.clone().filter(|_| call.tool == Tool::Read));
        for stage in &cut.stages {
            *self.stages.entry(stage.name.clone()).or_default() += stage.saved;
        }
    }

    /// If the result brings back something that was cut, the tool that it was cut from.
    fn tool_fetched_from<'a>(&'a self, call: &'a Call, output: &Output) -> Option<&'a str> {
        if call.is_ranged_read() && call.path.as_ref().is_some_and(|path| self.cut_files.contains(path)) {
            return Some(&call.name);
        }
        let id = output.fetched.as_ref().map(|(id, _)| id.as_str()).or_else(|| handle_in(call))?;
        self.tools_by_id.get(id).map(String::as_str)
    }

    /// Negative if more was fetched back than was cut.
    pub fn saved(&self) -> f64 {
        self.tools.values().fold(0.0, |sum, cuts| sum + cuts.before as f64 - (cuts.after + cuts.fetched) as f64)
    }
}
