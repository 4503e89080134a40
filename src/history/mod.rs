//! Searching and fetching what a session has said.

mod get;
mod ids;
mod pool;
mod prefilter;
mod reply;
mod request;
mod search;
mod snippet;
mod stowed;

use std::borrow::Cow;

pub use get::{Fetched, GetRequest, Image, get};
pub use reply::search_reply;
pub use request::{Filter, Scope, SearchRequest};
pub use search::{Hit, SearchResult, search};

use crate::session::Entry;
use crate::text::escapes::without_escapes;

/// Our own calls and replies would answer every repeated search with itself.
fn is_own_tool(name: &str) -> bool {
    matches!(name, "history_search" | "history_get")
}

/// What a search sees of an entry.
fn searchable_text<'a>(entry: &'a Entry) -> Cow<'a, str> {
    if entry.tool_name().is_some_and(is_own_tool) {
        return Cow::Borrowed("");
    }
    without_escapes(entry.text(|name| !is_own_tool(name)))
}

#[cfg(test)]
mod tests;
