//! Claude Code's sessions: where they are, and how their lines hang together. They have no header.

use std::path::PathBuf;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memmem;
use serde::Deserialize;
use serde_json::Value;

use super::{claude_code_calls, claude_code_entries};
use crate::session::entry::{Entry, Role};
use crate::session::folders::Lookup;
use crate::session::format::{Format, Guess, Header, Holds, Links, Name, Parent, Quirks, link};
use crate::session::json::{Json, JsonText};
use crate::session::message::ToolResult;

/// What tells a record's kind is within this much of its start.
const ENVELOPE_BYTES: usize = 1_024;

pub struct ClaudeCode;

/// A record without its message.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Envelope<'a> {
    #[serde(rename = "type")]
    kind: JsonText<'a>,
    uuid: JsonText<'a>,
    parent_uuid: JsonText<'a>,
    session_id: JsonText<'a>,
    agent_id: JsonText<'a>,
    leaf_uuid: JsonText<'a>,
    cwd: Option<JsonText<'a>>,
    is_sidechain: Json<'a>,
}

/// Claude Code cuts a folder's name here, and adds a hash of its own.
const FOLDER_NAME_CHARS: usize = 200;

/// What Claude Code calls the folder of a working directory's sessions. It counts characters as JavaScript does.
fn folder_name(cwd: &str) -> String {
    let letter = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    cwd.encode_utf16().take(FOLDER_NAME_CHARS).map(letter).collect()
}

impl Format for ClaudeCode {
    fn folders(&self, lookup: &Lookup) -> Vec<PathBuf> {
        let projects = lookup.home("CLAUDE_CONFIG_DIR", ".claude").join("projects");
        let is_named = !lookup.all_projects && projects.join(folder_name(lookup.cwd)).exists();
        if is_named { lookup.project_folders(&projects, folder_name) } else { vec![projects] }
    }

    fn quirks(&self) -> Quirks {
        Quirks { saves_results: true, ..Quirks::default() }
    }

    fn header(&self, line: &[u8]) -> Option<Header> {
        let record: Envelope = serde_json::from_slice(line).ok()?;
        let is_ours = !record.session_id.is_empty() || !record.leaf_uuid.is_empty();
        if record.kind.is_empty() || !(is_ours || record.kind.starts_with("file-history-")) {
            return None;
        }
        // A subagent's file names the session that started it.
        let is_subagent = !record.agent_id.is_empty();
        let id = if is_subagent { record.agent_id } else { record.session_id };
        Some(Header {
            id: id.to_string(),
            is_partial: record.cwd.is_none(),
            cwd: record.cwd.map(|cwd| cwd.to_string()),
            is_subagent,
            ..Header::default()
        })
    }

    fn entry<'a>(&self, line: &'a [u8]) -> Option<Entry<'a>> {
        claude_code_entries::entry(line)
    }

    /// Parallel calls fork the recorded tree, and parents go missing. So the lines follow each other,
    /// and only a prompt, with which the user may have gone back, follows the parent that it names.
    fn links(&self, line: &[u8]) -> Option<Links> {
        let record = serde_json::from_slice::<Envelope>(line).ok()?;
        if record.uuid.is_empty() && &*record.kind != "attachment" {
            return None;
        }
        let is_prompt = &*record.kind == "user"
            && self.guess(line) != Guess::Role(Role::ToolResult)
            && self.entry(line).is_some_and(|entry| entry.role() == Some(Role::User));
        let names_parent = is_prompt && !record.parent_uuid.is_empty();
        Some(Links {
            id: (!record.uuid.is_empty()).then(|| link(record.uuid.as_bytes())),
            parent: if names_parent {
                Parent::IdOrPrevious(link(record.parent_uuid.as_bytes()))
            } else {
                Parent::Previous
            },
            is_aside: record.is_sidechain.is_true(),
            is_prompt,
        })
    }

    /// The order of the keys differs from release to release. The first sign counts, since a call's
    /// arguments may hold any of the others.
    fn guess(&self, line: &[u8]) -> Guess {
        const SIGNS: [(&str, Guess); 6] = [
            (r#""role":"assistant""#, Guess::Role(Role::Assistant)),
            (r#""tool_use_id":""#, Guess::Role(Role::ToolResult)),
            (r#""type":"progress""#, Guess::Bookkeeping),
            (r#""type":"file-history-"#, Guess::Bookkeeping),
            (r#""attachment":{"type":"queued_command""#, Guess::Unknown),
            (r#""attachment":{"type":""#, Guess::Bookkeeping),
        ];
        static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
            let signs = SIGNS.map(|(sign, _)| sign);
            AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(signs).expect("constant patterns")
        });
        let start = &line[..line.len().min(ENVELOPE_BYTES)];
        FINDER.find(start).map_or(Guess::Unknown, |found| SIGNS[found.pattern().as_usize()].1)
    }

    fn holds(&self, key: &[u8]) -> Holds {
        match key {
            b"message" | b"content" | b"text" | b"thinking" | b"name" => Holds::Text,
            b"input" => Holds::Arguments,
            _ => Holds::Other,
        }
    }

    fn put_in_pi_terms(&self, result: &mut ToolResult) {
        claude_code_calls::put_in_pi_terms(result);
    }

    fn name(&self, line: &[u8]) -> Option<Name> {
        memmem::find(&line[..line.len().min(ENVELOPE_BYTES)], b"-title\"")?;
        let record: Value = serde_json::from_slice(line).ok()?;
        let is_chosen_by_user = record["type"] == "custom-title";
        let text = record[if is_chosen_by_user { "customTitle" } else { "aiTitle" }].as_str()?;
        Some(Name { text: text.to_owned(), is_chosen_by_user })
    }
}
