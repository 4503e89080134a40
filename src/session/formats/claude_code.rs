//! Claude Code's sessions. They have no header, and a reply is written as one line for each block.

use std::path::PathBuf;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memmem;
use regex::regex;
use serde::Deserialize;
use serde_json::{Value, json};

use super::notices::{as_notice, without_notices};
use crate::session::ending::Ending;
use crate::session::entry::{Block, Body, Compaction, Entry, Reply, Role, Stop, Thinking, ToolCall, ToolResult, Usage};
use crate::session::folders::Lookup;
use crate::session::format::{Format, Guess, Header, Holds, Links, Name, Parent, Quirks, link};
use crate::session::json::{Json, JsonText, TextOrList};

/// How the names start of the elements that Claude Code and its editors put around what the user typed.
const NOTICE_TAGS: &[&str] = &["ide_", "system-reminder", "local-command-"];
/// How the messages start that Claude Code writes in the user's name, and that say nothing of the work.
const RECORDS: &[&str] = &["<command-name>", "<local-command-", "[Request interrupted by user"];
/// How its report starts that a job in the background has ended.
const REPORT: &str = "<task-notification>";
/// A read shows this many lines unless it is given a limit, and does not say that more follow.
const READ_LINES: usize = 2_000;
/// Commands whose argument sets up the program, and asks nothing of the model.
const SETTINGS: &[&str] = &["/model", "/effort", "/fast", "/config", "/theme", "/color", "/resume", "/mcp", "/plugin"];
/// What tells a record's kind is within this much of its start.
const ENVELOPE_BYTES: usize = 1_024;

pub struct ClaudeCode;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: JsonText<'a>,
    uuid: JsonText<'a>,
    timestamp: Json<'a>,
    message: Option<Message<'a>>,
    attachment: Json<'a>,
    is_meta: Json<'a>,
    is_sidechain: Json<'a>,
    is_compact_summary: Json<'a>,
    is_api_error_message: Json<'a>,
    origin: Json<'a>,
    content: Json<'a>,
    forked_from: Json<'a>,
}

/// Of all attachments, only a message that was queued in mid-turn is part of the conversation.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Attachment<'a> {
    #[serde(rename = "type")]
    kind: JsonText<'a>,
    command_mode: JsonText<'a>,
    prompt: TextOrList<'a, Piece<'a>>,
    is_meta: Json<'a>,
    origin: Json<'a>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct ForkedFrom<'a> {
    message_uuid: JsonText<'a>,
}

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

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    id: Json<'a>,
    model: Json<'a>,
    content: TextOrList<'a, Piece<'a>>,
    stop_reason: Json<'a>,
    usage: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Piece<'a> {
    #[serde(rename = "type")]
    kind: JsonText<'a>,
    text: JsonText<'a>,
    thinking: JsonText<'a>,
    #[serde(alias = "data")]
    signature: JsonText<'a>,
    id: JsonText<'a>,
    name: JsonText<'a>,
    input: Json<'a>,
    tool_use_id: JsonText<'a>,
    content: Json<'a>,
    is_error: Json<'a>,
    source: Json<'a>,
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
        let mut record: Record = serde_json::from_slice(line).ok()?;
        Some(Entry {
            id: std::mem::take(&mut record.uuid),
            timestamp: record.timestamp.text().unwrap_or_default(),
            copy_of: record.forked_from.clone().into_parsed().map(|it: ForkedFrom| it.message_uuid),
            line,
            body: body(record).unwrap_or_default(),
        })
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
        let text = result.text().into_owned();
        if result.is_error && text.starts_with("The user doesn't want to") {
            result.user_said = text.split_once("the user said:").map(|(_, words)| words.trim().to_owned());
        }
        match &*result.tool {
            // What has no number is Claude Code's own remark, such as that the file has not changed.
            "read" if !result.is_error => {
                result.set_text(text.split('\n').map_while(without_number).collect::<Vec<_>>().join("\n"));
            }
            "bash" | "powershell" if result.is_error => {
                if let Some(heading) = regex!(r"\A(?:Error: )?Exit code (-?[0-9]{1,10})\n?").captures(&text) {
                    result.set_text(Ending::with_exit_code(&text[heading[0].len()..], heading[1].parse().unwrap_or(1)));
                }
            }
            "bash" | "powershell" => {
                result.is_ending_unknown = regex!(r"\ACommand [^\n]{0,80}background").is_match(&text);
            }
            _ => {}
        }
    }

    fn name(&self, line: &[u8]) -> Option<Name> {
        memmem::find(&line[..line.len().min(ENVELOPE_BYTES)], b"-title\"")?;
        let record: Value = serde_json::from_slice(line).ok()?;
        let is_chosen_by_user = record["type"] == "custom-title";
        let text = record[if is_chosen_by_user { "customTitle" } else { "aiTitle" }].as_str()?;
        Some(Name { text: text.to_owned(), is_chosen_by_user })
    }
}

/// The text after `12→`, or after `12` and a tab.
fn without_number(line: &str) -> Option<&str> {
    let number = line.trim_start_matches(' ');
    let rest = number.trim_start_matches(|char: char| char.is_ascii_digit());
    rest.strip_prefix(['→', '\t']).filter(|_| rest.len() < number.len())
}

fn body(record: Record<'_>) -> Option<Body<'_>> {
    let is_by_program = record.is_meta.is_true() || record.is_sidechain.is_true() || is_from_program(&record.origin);
    match &*record.kind {
        "assistant" => Some(Body::Assistant(reply(record.message?, record.is_api_error_message.is_true()))),
        "user" if record.is_compact_summary.is_true() => {
            let summary = first_text(&blocks(record.message?.content)).to_owned().into();
            Some(Body::Compaction(Compaction { summary, ..Compaction::default() }))
        }
        "user" => Some(from_user(record.message?.content, is_by_program)),
        "attachment" => {
            let queued = record.attachment.into_parsed::<Attachment>().filter(|it| &*it.kind == "queued_command")?;
            let is_typed = matches!(&*queued.command_mode, "prompt" | "")
                && !queued.is_meta.is_true()
                && !is_from_program(&queued.origin);
            Some(from_user(queued.prompt, is_by_program || !is_typed))
        }
        "system" => typed_command(&record.content.text()?).map(|typed| Body::User(vec![typed])),
        _ => None,
    }
}

/// Whether a task, another agent or a timer sent a message that stands in the user's place.
fn is_from_program(origin: &Json) -> bool {
    origin.parse::<Value>().is_some_and(|origin| origin["kind"].as_str().is_some_and(|kind| kind != "human"))
}

fn from_user<'a>(content: TextOrList<'a, Piece<'a>>, is_by_program: bool) -> Body<'a> {
    if let TextOrList::List(pieces) = &content
        && let Some(first) = pieces.iter().find(|piece| &*piece.kind == "tool_result")
    {
        let call_id = first.tool_use_id.clone();
        let is_error = first.is_error.is_true();
        return Body::ToolResult(ToolResult { call_id, is_error, blocks: blocks(content), ..ToolResult::default() });
    }
    let mut blocks: Vec<Block> = blocks(content).into_iter().flat_map(|it| without_notices(it, NOTICE_TAGS)).collect();
    blocks.sort_by_key(|block| matches!(block, Block::Notice(_)));
    let first = first_text(&blocks).trim_start();
    let inside = |tag: &str| tagged(first, tag).unwrap_or_default();
    if first.starts_with("<bash-") {
        let output = [inside("bash-stdout"), inside("bash-stderr")].join("\n").trim().to_owned();
        let command = inside("bash-input").to_owned().into();
        Body::BashExecution { command, output: output.into(), exit_code: None, is_hidden: false }
    } else if let Some(typed) = typed_command(first).filter(|_| !is_by_program) {
        Body::User(vec![typed])
    } else if RECORDS.iter().any(|record| first.starts_with(record)) {
        Body::Custom { custom_type: "claude-code".into(), blocks: blocks.into_iter().map(as_notice).collect() }
    } else if is_by_program || first.starts_with(REPORT) || matches!(blocks.first(), Some(Block::Notice(_))) {
        Body::Custom { custom_type: "claude-code".into(), blocks }
    } else {
        Body::User(blocks)
    }
}

/// `/command args` as the user typed it, if it asks for work: a skill, or a built-in command with words of the user's.
fn typed_command(text: &str) -> Option<Block<'static>> {
    let is_skill = text.starts_with("<command-message>");
    let name = (is_skill || text.starts_with("<command-name>")).then(|| tagged(text, "command-name"))??;
    let words = tagged(text, "command-args").unwrap_or_default().trim();
    let asks_for_work = is_skill || !(words.is_empty() || SETTINGS.contains(&name));
    asks_for_work.then(|| Block::Text(format!("{name} {words}").trim().to_owned().into()))
}

fn first_text<'b>(blocks: &'b [Block]) -> &'b str {
    blocks.iter().find_map(Block::text).unwrap_or_default()
}

fn tagged<'t>(text: &'t str, tag: &str) -> Option<&'t str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0)
}

fn reply(message: Message<'_>, is_error: bool) -> Reply<'_> {
    let usage = message.usage.parse::<Value>().filter(Value::is_object).map(|usage| {
        let tokens = |name: &str| usage[name].as_f64().unwrap_or_default();
        Usage {
            input: tokens("input_tokens"),
            output: tokens("output_tokens"),
            cache_read: tokens("cache_read_input_tokens"),
            cache_write: tokens("cache_creation_input_tokens"),
            long_cache_write: usage["cache_creation"]["ephemeral_1h_input_tokens"].as_f64().unwrap_or_default(),
            is_fast: usage["speed"] == "fast",
            reasoning: usage["output_tokens_details"]["thinking_tokens"].as_f64(),
            cost: None,
        }
    });
    let model = message.model.text().unwrap_or_default();
    let stop = match message.stop_reason.text().as_deref() {
        _ if is_error || &*model == "<synthetic>" => Stop::Error,
        Some("end_turn" | "stop_sequence") => Stop::Finished,
        Some("tool_use") => Stop::ToolUse,
        Some("max_tokens") => Stop::Length,
        _ => Stop::Unknown,
    };
    Reply {
        blocks: blocks(message.content),
        provider: "anthropic".into(),
        api: "anthropic-messages".into(),
        part_of: Some(message.id.text().unwrap_or_default()),
        model,
        stop,
        usage,
        ..Reply::default()
    }
}

fn blocks<'a>(content: TextOrList<'a, Piece<'a>>) -> Vec<Block<'a>> {
    let pieces = match content {
        TextOrList::Text(text) => return vec![Block::Text(text)],
        TextOrList::List(pieces) => pieces,
    };
    let read = |piece: Piece<'a>| match &*piece.kind {
        "tool_result" => {
            // Only one level deep, so that no file can exhaust the stack.
            match piece.content.into_parsed() {
                Some(TextOrList::Text(text)) => vec![Block::Text(text)],
                Some(TextOrList::List(inner)) => inner.into_iter().filter_map(block).collect(),
                None => Vec::new(),
            }
        }
        _ => block(piece).into_iter().collect(),
    };
    pieces.into_iter().flat_map(read).collect()
}

fn block(piece: Piece<'_>) -> Option<Block<'_>> {
    #[derive(Deserialize)]
    #[serde(bound(deserialize = "'de: 'a"))]
    struct Source<'a> {
        media_type: JsonText<'a>,
        data: JsonText<'a>,
    }
    Some(match &*piece.kind {
        "text" => Block::Text(piece.text),
        kind @ ("thinking" | "redacted_thinking") => Block::Thinking(Thinking {
            is_redacted: kind != "thinking",
            text: piece.thinking,
            signature_bytes: piece.signature.len(),
        }),
        "tool_use" => {
            let in_pi_terms = in_pi_terms(&piece.name, &piece.input);
            Block::Call(ToolCall { id: piece.id, name: piece.name, arguments: piece.input, in_pi_terms })
        }
        "image" => {
            let Source { media_type, data } = piece.source.into_parsed()?;
            Block::Image { mime_type: media_type, data }
        }
        _ => return None,
    })
}

fn in_pi_terms<'a>(name: &str, input: &Json<'a>) -> Option<(&'static str, Json<'a>)> {
    let same = |tool| Some((tool, input.clone()));
    let edit = |edit: &Value| json!({ "oldText": edit["old_string"], "newText": edit["new_string"] });
    let renamed = |tool, rename: &dyn Fn(&Value) -> Value| Some((tool, rename(&input.parse()?).into()));
    match name {
        "Bash" => same("bash"),
        "PowerShell" => same("powershell"),
        "Grep" => same("grep"),
        "Glob" => same("find"),
        "LS" => same("ls"),
        "Read" => renamed("read", &|it| {
            let limit = if it["limit"].is_null() { &json!(READ_LINES) } else { &it["limit"] };
            json!({ "path": it["file_path"], "offset": it["offset"], "limit": limit })
        }),
        "Write" => renamed("write", &|it| json!({ "path": it["file_path"], "content": it["content"] })),
        "Edit" => renamed("edit", &|it| json!({ "path": it["file_path"], "edits": [edit(it)] })),
        "MultiEdit" => renamed("edit", &|it| {
            let edits: Vec<Value> = it["edits"].as_array().into_iter().flatten().map(edit).collect();
            json!({ "path": it["file_path"], "edits": edits })
        }),
        "NotebookEdit" => {
            renamed("edit", &|it| json!({ "path": it["notebook_path"], "edits": [{ "newText": it["new_source"] }] }))
        }
        _ => None,
    }
}
