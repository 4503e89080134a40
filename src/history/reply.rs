//! A search's result as the model reads it.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::ids::locate;
use super::request::{Scope, SearchRequest};
use super::search::{Hit, SearchResult};
use crate::Result;
use crate::session::{Role, Scan};
use crate::text::cut::one_line;

static ID_SHAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\b[0-9a-f]{8}\b").expect("a constant pattern"));

/// `user 2026-01-31 09:30`, with the tool's name after a tool result's role.
pub(super) fn describe(role: Role, tool_name: Option<&str>, timestamp: &str) -> String {
    let tool = tool_name.map(|name| format!("({})", one_line(name, 40))).unwrap_or_default();
    let time = one_line(crate::text::cut::head(timestamp, 16), 16).replace('T', " ");
    format!("{}{tool} {time}", role.name()).trim_end().to_owned()
}

pub fn search_reply(
    scan: &Scan,
    request: &SearchRequest,
    result: &SearchResult,
    skipped_files: usize,
) -> Result<String> {
    let mut lines = Vec::new();
    let entry_ids = ids_in_snippets(scan, &result.hits)?;
    for hit in &result.hits {
        let mut heading = format!("{} {}", hit.entry_id, describe(hit.role, hit.tool_name.as_deref(), &hit.timestamp));
        if request.scope == Scope::Project {
            heading += &format!(", session {}", one_line(&hit.session_id, 64));
        }
        if let Some(handle) = hit.handle {
            heading += &format!(", in cut text: history_get {handle}");
        }
        // An id inside a snippet would read as one more hit.
        let snippet = ID_SHAPE.replace_all(&hit.snippet, |found: &Captures| {
            let is_other_entry = found[0] != hit.entry_id && entry_ids.iter().any(|id| *id == found[0]);
            if is_other_entry { "<entry id>".to_owned() } else { found[0].to_owned() }
        });
        lines.push(format!("{heading}\n  {snippet}"));
    }
    if result.hits.is_empty() {
        lines.push(nothing_found(request, result));
    } else if result.total_matches > result.hits.len() as u64 {
        lines.push(format!("[best {} of {} matches]", result.hits.len(), result.total_matches));
    }

    let problems = [
        (result.skipped.malformed, "malformed lines"),
        (result.skipped.oversized, "lines over 64 MB"),
        (skipped_files as u64, "unreadable files"),
        (result.changed, "hits in a session that changed meanwhile (search again)"),
    ];
    let problems: Vec<String> =
        problems.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{count} {what}")).collect();
    if !problems.is_empty() {
        lines.push(format!("[skipped {}]", problems.join(", ")));
    }
    Ok(lines.join("\n"))
}

fn ids_in_snippets(scan: &Scan, hits: &[Hit]) -> Result<Vec<String>> {
    let shaped: Vec<&str> =
        hits.iter().flat_map(|hit| ID_SHAPE.find_iter(&hit.snippet)).map(|id| id.as_str()).collect();
    if shaped.is_empty() {
        return Ok(Vec::new());
    }
    Ok(locate(scan, &shaped)?.into_iter().map(|entry| entry.id).collect())
}

fn nothing_found(request: &SearchRequest, result: &SearchResult) -> String {
    let filter = &request.filter;
    let any_role = filter.role.is_none();
    let left_out = [
        (!any_role, "other roles (role: any)"),
        (any_role && !filter.tool_results, "tool results (includeToolResults: true)"),
        (any_role && !filter.bash_output, "the user's ! commands (includeBashOutput: true)"),
        (request.scope == Scope::Branch, "other branches (scope: all)"),
        (request.scope != Scope::Project, "other sessions (scope: project)"),
    ];
    let left_out: Vec<&str> = left_out.iter().filter_map(|(applies, what)| applies.then_some(*what)).collect();
    let mut reply = String::from("No matches.");
    if !left_out.is_empty() {
        reply += &format!(" Not searched: {}.", left_out.join(", "));
    }
    if result.has_quotes {
        reply += " Quoted text must match as written, letter case too.";
    }
    reply
}
