//! What a search sees of an entry.

use std::borrow::Cow;

use crate::session::{Body, Entry};
use crate::text::escapes::without_escapes;
use crate::text::fold::composed;

/// Our own calls and replies would answer every repeated search with itself.
pub fn is_own_tool<Name: AsRef<[u8]> + ?Sized>(name: &Name) -> bool {
    matches!(name.as_ref(), b"history_search" | b"history_get")
}

/// Empty for what only repeats other entries.
pub fn searchable_text<'a>(entry: &'a Entry) -> Cow<'a, str> {
    let is_checkpoint = matches!(&entry.body, Body::Compaction(compaction) if compaction.is_checkpoint());
    if is_checkpoint || entry.is_script_call() || entry.tool_name().is_some_and(is_own_tool) {
        return Cow::Borrowed("");
    }
    plain(entry.text(|name| !is_own_tool(name)))
}

/// Without colour, and with accents in one spelling.
pub fn plain(text: Cow<'_, str>) -> Cow<'_, str> {
    composed(without_escapes(text))
}
