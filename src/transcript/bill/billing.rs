//! What an entry says about money.

use serde::Deserialize;

use crate::session::{Body, Entry, Json, Usage};
use crate::text::cut::char_count;

/// Every request carries their definitions, and plain pi's would not.
const OUR_TOOLS: [&str; 7] = [
    "history_search",
    "history_get",
    "web_search",
    "code_search",
    "documentation_search",
    "fetch_content",
    "get_search_content",
];
/// The size of one of their definitions, on average.
const TOOL_CHARS: usize = 450;
/// Far more than any request has.
const MOST_TOKENS: f64 = 1e8;

/// The part of an event that only the bill reads.
#[derive(Clone, Debug, Default)]
pub struct Billing {
    /// What the provider charged for the request behind the entry: a reply, a failed attempt, a summary or a refresh.
    pub(super) usage: Option<Usage>,
    /// The size of each of pi-stow's tools that the entry adds, and 0 for each that it removes.
    pub(super) tools: Vec<(&'static str, usize)>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ToolChanges<'a> {
    tools_added: Vec<Json<'a>>,
    tools_removed: Vec<Json<'a>>,
}

impl Billing {
    pub fn of(entry: &Entry) -> Self {
        let usage = match &entry.body {
            Body::Assistant(reply) => reply.usage,
            Body::Compaction(compaction) => compaction.usage,
            Body::Usage { usage, is_cache_warm: true, .. } => Some(*usage),
            Body::System { .. } => return Self { usage: None, tools: our_tools_in(entry) },
            _ => None,
        };
        Self { usage: usage.filter(is_plausible), tools: Vec::new() }
    }

    /// The addition of all pi-stow's tools, and their size together.
    pub fn of_our_tools() -> (Self, usize) {
        let tools = OUR_TOOLS.map(|name| (name, TOOL_CHARS)).into();
        (Self { usage: None, tools }, OUR_TOOLS.len() * TOOL_CHARS)
    }

    /// The same, as if the provider had reported nothing.
    pub fn forget_usage(&mut self) {
        self.usage = None;
    }
}

/// A provider that reports nothing is recorded as zeros, and a damaged session may claim anything.
fn is_plausible(usage: &Usage) -> bool {
    let counts = [usage.input, usage.output, usage.cache_read, usage.cache_write];
    usage.prompt() > 0.0 && counts.iter().all(|count| (0.0..=MOST_TOKENS).contains(count))
}

fn our_tools_in(entry: &Entry) -> Vec<(&'static str, usize)> {
    #[derive(Deserialize)]
    struct Tool {
        name: String,
    }
    let our_name = |tool: &Json| tool.parse().and_then(|tool: Tool| OUR_TOOLS.into_iter().find(|&it| it == tool.name));
    let message = entry.system_message().unwrap_or_default();
    let changes: ToolChanges = message.parse().unwrap_or_default();
    let removed = changes.tools_removed.iter().filter_map(|tool| Some((our_name(tool)?, 0)));
    let added = changes.tools_added.iter().filter_map(|tool| Some((our_name(tool)?, char_count(tool.raw()))));
    removed.chain(added).collect()
}
