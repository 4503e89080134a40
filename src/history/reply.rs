//! Searches as the model reads them.

use regex::{Captures, Regex, regex};

use super::ids::locate;
use super::request::{Period, Scope, SearchRequest};
use super::result::{Hit, LeftOut, SearchResult};
use crate::Result;
use crate::session::{Agent, Role, Scan};
use crate::text::cut::{head, one_line};
use crate::text::redact::REDACTED;

pub(super) const REDACTION_NOTE: &str = "[secrets were redacted, so this is not the exact text]";

fn id_shape() -> &'static Regex {
    regex!(r"(?-u)\b[0-9a-f]{8}\b")
}

/// `user 2026-01-31 09:30`, with the tool's name after a tool result's role.
pub(super) fn describe(role: Role, tool_name: Option<&str>, timestamp: &str) -> String {
    let tool = tool_name.map(|name| format!("({})", one_line(name, 40))).unwrap_or_default();
    format!("{}{tool} {}", role.name(), minute(timestamp)).trim_end().to_owned()
}

pub(super) fn minute(timestamp: &str) -> String {
    one_line(head(timestamp, 16), 16).replace('T', " ")
}

pub(super) fn session_name(agent: Agent, id: &str) -> String {
    let owner = if agent == Agent::Pi { String::new() } else { format!("{} ", agent.title()) };
    format!("{owner}session {}", one_line(id, 64))
}

/// What follows a session's name if it ran in another worktree.
pub(super) fn place(worktree: Option<&str>) -> String {
    worktree.map(|root| format!(" in {}", one_line(root, 200))).unwrap_or_default()
}

/// The hits, and then what was left out and how to get it.
pub fn search_reply(
    scan: &Scan,
    request: &SearchRequest,
    result: &SearchResult,
    skipped_files: usize,
) -> Result<String> {
    let entry_ids = ids_in_snippets(scan, &result.hits)?;
    let mut lines: Vec<String> = result.hits.iter().map(|hit| hit_lines(hit, request.scope, &entry_ids)).collect();
    let about = if result.is_estimate { "about " } else { "" };
    if result.hits.is_empty() {
        lines.push(nothing_found(request, result));
    } else if result.total_matches > result.hits.len() as u64 {
        let order = if request.query.trim().is_empty() { "latest" } else { "best" };
        lines.push(format!("[{order} {} of {about}{} matches]", result.hits.len(), result.total_matches));
    }
    let LeftOut { tool_results, bash_output, other_branches, other_sessions, uncounted_sessions } = result.left_out;
    lines.extend(note(
        &format!("left out: {about}"),
        [
            (tool_results, "in tool results (includeToolResults: true)"),
            (bash_output, "in the user's ! commands (includeBashOutput: true)"),
            (other_branches, "on other branches (scope: all)"),
            (other_sessions, "in other sessions (scope: project)"),
        ],
    ));
    lines.extend(note(
        "not searched: ",
        [
            (uncounted_sessions as u64, "older sessions (scope: project)"),
            (result.missing_originals as u64, "cut outputs whose originals are gone from the store (evicted)"),
        ],
    ));
    lines.extend(note(
        "skipped ",
        [
            (result.skipped.malformed, "malformed lines"),
            (result.skipped.oversized, "lines over 64 MB"),
            (skipped_files as u64, "unreadable files"),
            (result.changed, "hits in a session that changed meanwhile (search again)"),
        ],
    ));
    Ok(with_redaction_note(lines))
}

pub(super) fn with_redaction_note(mut lines: Vec<String>) -> String {
    if lines.iter().any(|line| line.contains(REDACTED)) {
        lines.push(REDACTION_NOTE.to_owned());
    }
    lines.join("\n")
}

fn note<const N: usize>(opening: &str, counts: [(u64, &str); N]) -> Option<String> {
    let items: Vec<_> =
        counts.iter().filter(|item| item.0 > 0).map(|(count, what)| format!("{count} {what}")).collect();
    (!items.is_empty()).then(|| format!("[{opening}{}]", items.join(", ")))
}

fn hit_lines(hit: &Hit, scope: Scope, entry_ids: &[String]) -> String {
    let mut heading = format!("{} {}", hit.entry_id, describe(hit.role, hit.tool_name.as_deref(), &hit.timestamp));
    if hit.is_note {
        heading += ", in a note";
    }
    if scope == Scope::Project {
        heading += &format!(", {}{}", session_name(hit.agent, &hit.session_id), place(hit.worktree.as_deref()));
    }
    if let Some(handle) = hit.handle {
        heading += &format!(", in cut text: history_get {handle}");
    }
    // An id inside a snippet would read as one more hit.
    let snippet = id_shape().replace_all(&hit.snippet, |found: &Captures| {
        let is_other_entry = found[0] != hit.entry_id && entry_ids.iter().any(|id| *id == found[0]);
        if is_other_entry { "<entry id>".to_owned() } else { found[0].to_owned() }
    });
    format!("{heading}\n  {snippet}")
}

fn ids_in_snippets(scan: &Scan, hits: &[Hit]) -> Result<Vec<String>> {
    let shaped: Vec<&str> =
        hits.iter().flat_map(|hit| id_shape().find_iter(&hit.snippet)).map(|id| id.as_str()).collect();
    if shaped.is_empty() {
        return Ok(Vec::new());
    }
    Ok(locate(scan, &shaped)?.into_iter().map(|entry| entry.id).collect())
}

fn nothing_found(request: &SearchRequest, result: &SearchResult) -> String {
    let hints = [
        (request.filter.role.is_some(), " Other roles were not searched (role: any)."),
        (request.filter.period != Period::default(), " Other times were not searched."),
        (request.file.is_some(), " Only turns that read or changed the file count."),
        (result.has_quotes, " Quoted text must match as written, letter case too."),
    ];
    hints.iter().filter(|hint| hint.0).fold("No matches.".to_owned(), |reply, hint| reply + hint.1)
}
