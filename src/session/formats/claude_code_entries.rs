//! Reads one of Claude Code's lines whole, as an entry. A reply is written as one line for each block.

use serde::Deserialize;
use serde_json::Value;

use super::claude_code_calls::in_pi_terms;
use super::notices::{as_notice, without_notices};
use crate::session::entry::{Body, Compaction, Entry};
use crate::session::json::{Json, JsonText, TextOrList};
use crate::session::message::{Block, Reply, Stop, Thinking, ToolCall, ToolResult, Usage};

/// How the names start of the elements that Claude Code and its editors put around what the user typed.
const NOTICE_TAGS: &[&str] = &["ide_", "system-reminder", "local-command-"];
/// How the messages start that Claude Code writes in the user's name, and that say nothing of the work.
const RECORDS: &[&str] = &["<command-name>", "<local-command-", "[Request interrupted by user"];
/// How its report starts that a job in the background has ended.
const REPORT: &str = "<task-notification>";
/// Commands whose argument sets up the program, and asks nothing of the model.
const SETTINGS: &[&str] = &["/model", "/effort", "/fast", "/config", "/theme", "/color", "/resume", "/mcp", "/plugin"];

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

pub(super) fn entry(line: &[u8]) -> Option<Entry<'_>> {
    let mut record: Record = serde_json::from_slice(line).ok()?;
    Some(Entry {
        id: std::mem::take(&mut record.uuid),
        timestamp: record.timestamp.text().unwrap_or_default(),
        copy_of: record.forked_from.clone().into_parsed().map(|it: ForkedFrom| it.message_uuid),
        line,
        body: body(record).unwrap_or_default(),
    })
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
