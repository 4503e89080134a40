//! What a search sees of an entry.

use std::borrow::Cow;

use crate::action::Tool;
use crate::session::{Body, Entry, HAND_OVER_MESSAGE};
use crate::text::escapes::without_escapes;
use crate::text::fold::composed;

/// Our own calls and replies would answer every repeated search with itself.
pub fn is_own_tool(name: &str) -> bool {
    Tool::named(name) == Tool::Recall
}

/// Whether a line that holds this string may be more, or less, than its raw text shows.
pub fn needs_parsing(string: &[u8]) -> bool {
    string.starts_with(b"history_")
        && str::from_utf8(string).is_ok_and(|name| matches!(Tool::named(name), Tool::Recall | Tool::Note))
}

/// Whether the entry holds a note of the agent's.
pub fn is_note(entry: &Entry) -> bool {
    entry.calls().any(|call| Tool::named(call.tool()) == Tool::Note)
}

/// Empty for what only repeats other entries.
pub fn searchable_text<'a>(entry: &'a Entry) -> Cow<'a, str> {
    let is_copy = match &entry.body {
        Body::Compaction(compaction) => compaction.is_checkpoint(),
        Body::Custom { custom_type, .. } => &**custom_type == HAND_OVER_MESSAGE,
        Body::ToolResult(result) => needs_parsing(result.tool.as_bytes()),
        Body::User(_) => return plain(entry.said()),
        _ => entry.is_script_call(),
    };
    if is_copy { Cow::Borrowed("") } else { plain(entry.text(|name| !is_own_tool(name))) }
}

/// Without colour, and with accents in one spelling.
pub fn plain(text: Cow<'_, str>) -> Cow<'_, str> {
    composed(without_escapes(text))
}
