//! Codex's rollouts. Their lines have no ids and form one line of descent. The conversation is in the
//! `response_item`s, which the events only repeat, except for the calls that a script makes.

use std::path::PathBuf;

use regex::regex;
use serde::Deserialize;
use serde_json::Value;

use super::codex_calls::{self, in_pi_terms, may_be_script_call};
use super::notices::{as_notice, without_notices};
use crate::session::ending::Ending;
use crate::session::entry::{Body, Compaction, Entry, Role};
use crate::session::folders::Lookup;
use crate::session::format::{Base, Format, Guess, Header, Holds, Lineage, Links, Name, Parent, Quirks, string_after};
use crate::session::json::{Json, JsonText, TextOrList};
use crate::session::message::{Block, Reply, Thinking, ToolCall, ToolResult, Usage};
use crate::text::cut::char_count;

/// Codex writes these in the user's name. They are known by their opening where no record says who wrote them.
const NOTICES: &[&str] = &[
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions",
    "<recommended_plugins>",
    "<codex_internal_context",
    "<goal_context>",
    "<hook_prompt",
    "<turn_aborted>",
    "<skill>",
    "<subagent_notification>",
    "<user_action>",
    "Warning: apply_patch was requested via",
    "Warning: The maximum number of unified exec processes",
];
/// Those of them that may share a text with what the user typed.
const NOTICE_TAGS: &[&str] = &["environment_context", "user_instructions", "recommended_plugins"];
/// Those that report on the work.
const REPORTS: &[&str] = &["<subagent_notification>", "<user_action>"];
const PROVIDER: &str = "openai";

pub struct Codex;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: JsonText<'a>,
    timestamp: Json<'a>,
    payload: Option<Payload<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Payload<'a> {
    #[serde(rename = "type")]
    kind: JsonText<'a>,
    id: Json<'a>,
    cwd: Json<'a>,
    role: Json<'a>,
    content: Json<'a>,
    summary: Json<'a>,
    encrypted_content: Json<'a>,
    name: Json<'a>,
    call_id: Json<'a>,
    arguments: Json<'a>,
    input: Json<'a>,
    action: Json<'a>,
    output: Json<'a>,
    message: Json<'a>,
    model: Json<'a>,
    info: Json<'a>,
    internal_chat_message_metadata_passthrough: Json<'a>,
    num_turns: Json<'a>,
    source: Json<'a>,
    forked_from_id: Json<'a>,
    history_base: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Piece<'a> {
    text: Option<JsonText<'a>>,
    image_url: JsonText<'a>,
}

/// The folders of Codex's home that hold sessions.
pub const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];

impl Format for Codex {
    fn folders(&self, lookup: &Lookup) -> Vec<PathBuf> {
        let home = lookup.home("CODEX_HOME", ".codex");
        FOLDERS.map(|name| home.join(name)).into()
    }

    fn quirks(&self) -> Quirks {
        Quirks { has_lineage: true, restates_model: true, wraps_json: true, ..Quirks::default() }
    }

    fn header(&self, line: &[u8]) -> Option<Header> {
        let payload = serde_json::from_slice::<Record>(line).ok().filter(|it| &*it.kind == "session_meta")?.payload?;
        let is_subagent = payload.source.parse::<Value>().is_some_and(|source| source.get("subagent").is_some());
        // What a subagent inherits was said in its parent's session, and is read there.
        let base = payload.history_base.parse::<Value>().filter(|_| !is_subagent).and_then(|base| {
            Some(Base { id: base["thread_id"].as_str()?.to_owned(), bytes: base["end_byte_offset"].as_u64()? })
        });
        Some(Header {
            id: text(&payload.id).to_string(),
            cwd: payload.cwd.parse(),
            is_partial: false,
            is_subagent,
            lineage: Lineage { forked_from: payload.forked_from_id.parse(), base },
        })
    }

    fn entry<'a>(&self, line: &'a [u8]) -> Option<Entry<'a>> {
        let record: Record = serde_json::from_slice(line).ok()?;
        let body = record.payload.and_then(|payload| body(&record.kind, payload, line)).unwrap_or_default();
        Some(Entry { timestamp: text(&record.timestamp), line, body, ..Entry::default() })
    }

    fn links(&self, line: &[u8]) -> Option<Links> {
        let may_matter = match kinds(line) {
            Some((_, b"thread_rolled_back", _)) => true,
            _ => self.guess(line) == Guess::Unknown,
        };
        let read = || {
            let record: Record = serde_json::from_slice(line).ok()?;
            let payload = record.payload?;
            if &*payload.kind == "thread_rolled_back" {
                return Some(Links { parent: Parent::BeforePrompts(payload.num_turns.parse()?), ..Links::default() });
            }
            Some(Links { is_prompt: matches!(body(&record.kind, payload, line)?, Body::User(_)), ..Links::default() })
        };
        Some(may_matter.then(read).flatten().unwrap_or_default())
    }

    fn guess(&self, line: &[u8]) -> Guess {
        match kinds(line) {
            Some((b"response_item", b"function_call_output" | b"custom_tool_call_output", _)) => {
                Guess::Role(Role::ToolResult)
            }
            Some((b"response_item", b"function_call" | b"custom_tool_call" | b"reasoning", _)) => {
                Guess::Role(Role::Assistant)
            }
            Some((b"response_item", b"message", rest)) if is_by_assistant(rest) => Guess::Role(Role::Assistant),
            Some((b"event_msg", _, rest)) if may_be_script_call(rest) => Guess::Unknown,
            Some((b"response_item" | b"compacted", ..)) | None => Guess::Unknown,
            Some(_) => Guess::Bookkeeping,
        }
    }

    fn holds(&self, key: &[u8]) -> Holds {
        match key {
            b"payload" | b"content" | b"summary" | b"text" | b"output" | b"name" => Holds::Text,
            b"arguments" | b"input" => Holds::Arguments,
            _ => Holds::Other,
        }
    }

    fn put_in_pi_terms(&self, result: &mut ToolResult) {
        if !matches!(&*result.tool, "bash" | "powershell" | "write_stdin") {
            return;
        }
        let text = result.text().into_owned();
        let output = &text[heading_of(&text).len()..];
        match result.exit_code {
            Some(0) => result.set_text(output.to_owned()),
            Some(code) => result.set_text(Ending::with_exit_code(output, code)),
            // The user's refusal and the sandbox's are recorded as output.
            None if regex!(r"\A(?:exec command rejected|exec_command failed|aborted by user)").is_match(&text) => {
                result.is_error = true;
            }
            None => {
                result.is_ending_unknown = true;
                let running = regex!("running with session ID ([0-9]+)").captures(heading_of(&text));
                result.running_as = running.map(|found| found[1].to_owned());
            }
        }
    }

    fn name(&self, line: &[u8]) -> Option<Name> {
        kinds(line).filter(|(_, kind, _)| *kind == b"thread_name_updated")?;
        let record: Value = serde_json::from_slice(line).ok()?;
        Some(Name { text: record["payload"]["thread_name"].as_str()?.to_owned(), is_chosen_by_user: true })
    }
}

/// The kinds of the record and of its payload, and what follows them, of a line that is spelled as Codex spells it.
fn kinds(line: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (_, mut rest) = string_after(line, br#"{"timestamp":""#)?;
    if let Some(number) = rest.strip_prefix(br#","ordinal":"#) {
        rest = &number[number.iter().take_while(|byte| byte.is_ascii_digit()).count()..];
    }
    let (kind, rest) = string_after(rest, br#","type":""#)?;
    match string_after(rest, br#","payload":{"type":""#) {
        Some((payload_kind, rest)) => Some((kind, payload_kind, rest)),
        None => (kind != b"event_msg").then_some((kind, b"", rest)),
    }
}

fn is_by_assistant(message: &[u8]) -> bool {
    let rest = string_after(message, br#","id":""#).map_or(message, |(_, rest)| rest);
    rest.starts_with(br#","role":"assistant""#)
}

fn text<'a>(field: &Json<'a>) -> JsonText<'a> {
    field.text().unwrap_or_default()
}

fn body<'a>(kind: &str, payload: Payload<'a>, line: &'a [u8]) -> Option<Body<'a>> {
    let call = |name: JsonText<'a>, arguments: Json<'a>| {
        let in_pi_terms = in_pi_terms(&name, &arguments);
        reply(vec![Block::Call(ToolCall { id: text(&payload.call_id), name, arguments, in_pi_terms })])
    };
    Some(match (kind, &*payload.kind) {
        ("session_meta", _) => Body::Header,
        ("turn_context", _) => Body::ModelChange { provider: PROVIDER.into(), model: payload.model.text()? },
        ("compacted", _) => Body::Compaction(Compaction { summary: text(&payload.message), ..Compaction::default() }),
        ("event_msg", "token_count") => Body::Usage {
            is_cache_warm: false,
            provider: PROVIDER.into(),
            model: JsonText::default(),
            usage: usage(&payload.info)?,
        },
        ("event_msg", "item_completed" | "patch_apply_end" | "exec_command_end") => script_call(line)?,
        ("response_item", "message") => message(payload),
        ("response_item", "agent_message") => {
            Body::Custom { custom_type: "codex".into(), blocks: blocks(payload.content) }
        }
        ("response_item", "reasoning") => {
            let thought = joined(&[blocks(payload.summary), blocks(payload.content)].concat());
            let signature_bytes = text(&payload.encrypted_content).len();
            reply(vec![Block::Thinking(Thinking { text: thought.into(), signature_bytes, is_redacted: false })])
        }
        ("response_item", "function_call") => call(text(&payload.name), payload.arguments.unquoted()),
        ("response_item", "custom_tool_call") => call(text(&payload.name), payload.input),
        ("response_item", "web_search_call") => call("web_search".into(), payload.action),
        ("response_item", "local_shell_call") => call("local_shell_call".into(), payload.action),
        ("response_item", "function_call_output" | "custom_tool_call_output") => {
            Body::ToolResult(result(text(&payload.call_id), payload.output))
        }
        _ => return None,
    })
}

fn reply(blocks: Vec<Block<'_>>) -> Body<'_> {
    Body::Assistant(reply_of(blocks))
}

fn reply_of(blocks: Vec<Block<'_>>) -> Reply<'_> {
    let part_of = Some(JsonText::default());
    Reply { blocks, provider: PROVIDER.into(), api: "openai-responses".into(), part_of, ..Reply::default() }
}

/// A call that a script made, as a reply that holds its result.
fn script_call(line: &[u8]) -> Option<Body<'_>> {
    let (call, result) = codex_calls::from_event(line)?;
    Some(Body::Assistant(Reply { script_result: Some(Box::new(result)), ..reply_of(vec![Block::Call(call)]) }))
}

fn message(payload: Payload<'_>) -> Body<'_> {
    match &*text(&payload.role) {
        "assistant" => reply(blocks(payload.content)),
        "user" => from_user(payload),
        _ => Body::System { chars: char_count(&joined(&blocks(payload.content))), changes_tools: false },
    }
}

fn from_user(payload: Payload<'_>) -> Body<'_> {
    let metadata: Value = payload.internal_chat_message_metadata_passthrough.parse().unwrap_or_default();
    let parts = parts(payload.content);
    let texts = || parts.iter().flatten().filter_map(Block::text).map(str::trim_start);
    if texts().next().is_some_and(|first| first.starts_with("<user_shell_command>")) {
        let output = texts().collect::<Vec<_>>().join("\n").into();
        return Body::BashExecution { command: JsonText::default(), output, exit_code: None, is_hidden: false };
    }
    let is_known_notice = |text: &str| NOTICES.iter().any(|notice| text.starts_with(notice));
    let has_known_notice = texts().any(is_known_notice);
    // Notices come several to a message, and each release adds new tags.
    let looks_like_notice = |text: &str| is_known_notice(text) || (has_known_notice && text.starts_with('<'));

    let mut typed = Vec::new();
    let mut notices = Vec::new();
    for (index, part) in parts.into_iter().enumerate() {
        let Some(block) = part else { continue };
        let recorded = is_recorded_as_typed(&metadata, index);
        for block in without_notices(block, NOTICE_TAGS) {
            let text = block.text().unwrap_or_default().trim_start();
            if !matches!(block, Block::Notice(_)) && recorded.unwrap_or_else(|| !looks_like_notice(text)) {
                typed.extend(request_first(block));
            } else if REPORTS.iter().any(|report| text.starts_with(report)) {
                notices.push(block);
            } else {
                notices.push(as_notice(block));
            }
        }
    }
    if typed.is_empty() && !notices.is_empty() {
        return Body::Custom { custom_type: "codex".into(), blocks: notices };
    }
    typed.extend(notices.into_iter().map(as_notice));
    Body::User(typed)
}

/// Whether the user wrote a message's part, if the record says who did. Earlier releases have only its kind.
fn is_recorded_as_typed(metadata: &Value, part: usize) -> Option<bool> {
    let provenance = metadata["content_item_metadata"][part]["provenance"]["type"].as_str();
    let kind = metadata["content_item_kinds"][part].as_str();
    let author = [provenance, kind].into_iter().flatten().find(|&author| author != "unknown")?;
    Some(author == "user" || author.starts_with("user."))
}

/// An editor puts its open files before what was typed.
fn request_first(block: Block<'_>) -> Vec<Block<'_>> {
    match &block {
        Block::Text(text) if text.starts_with("# Context from my IDE") => {
            let (context, request) = text.split_once("## My request for Codex:").unwrap_or(("", text));
            vec![Block::Text(request.trim().to_owned().into()), Block::Notice(context.trim().to_owned().into())]
        }
        _ => vec![block],
    }
}

fn blocks(content: Json<'_>) -> Vec<Block<'_>> {
    parts(content).into_iter().flatten().collect()
}

/// One for each part of the content, also where it is neither text nor an image.
fn parts(content: Json<'_>) -> Vec<Option<Block<'_>>> {
    fn block(piece: Piece<'_>) -> Option<Block<'_>> {
        piece.text.map(Block::Text).or_else(|| {
            let (mime_type, data) = piece.image_url.strip_prefix("data:")?.split_once(";base64,")?;
            Some(Block::Image { mime_type: mime_type.to_owned().into(), data: data.to_owned().into() })
        })
    }
    match content.into_parsed().unwrap_or_default() {
        TextOrList::Text(text) => vec![Some(Block::Text(text))],
        TextOrList::List(pieces) => pieces.into_iter().map(block).collect(),
    }
}

fn joined(blocks: &[Block]) -> String {
    blocks.iter().filter_map(Block::text).collect::<Vec<_>>().join("\n")
}

/// The exit code is in the lines before `Output:`. Older releases wrap both in JSON.
fn result<'a>(call_id: JsonText<'a>, output: Json<'a>) -> ToolResult<'a> {
    let wrapped = output.raw().starts_with(r#""{\"output\":"#).then(|| output.unquoted().parse::<Value>()).flatten();
    if let Some(wrapped) = wrapped
        && let Some(said) = wrapped["output"].as_str()
    {
        return ended(call_id, vec![Block::Text(said.to_owned().into())], wrapped["metadata"]["exit_code"].as_i64());
    }
    let blocks = blocks(output);
    let text = blocks.first().and_then(Block::text).unwrap_or_default();
    let status = regex!(r"(?m)^(?:Process exited with code|Exit code:) (-?[0-9]+)").captures(heading_of(text));
    let exit_code = status.and_then(|status| status[1].parse().ok());
    let is_refused =
        ["apply_patch verification failed", "Script failed", "patch rejected"].iter().any(|it| text.starts_with(it));
    let result = ended(call_id, blocks, exit_code);
    ToolResult { is_error: result.is_error || is_refused, ..result }
}

fn ended<'a>(call_id: JsonText<'a>, blocks: Vec<Block<'a>>, exit_code: Option<i64>) -> ToolResult<'a> {
    let is_error = exit_code.is_some_and(|code| code != 0);
    ToolResult { call_id, blocks, is_error, exit_code, ..ToolResult::default() }
}

/// The lines that Codex puts before a command's output.
fn heading_of(text: &str) -> &str {
    let heading = regex!(
        r"\A(?:(?:Chunk ID|Wall time|Exit code|Process|Original token count|Total output lines)[^\n]*(?:\n|\z))+(?:Output:\n?)?"
    );
    heading.find(text).map_or("", |found| found.as_str())
}

fn usage(info: &Json) -> Option<Usage> {
    let info: Value = info.parse()?;
    let tokens = |name: &str| info["last_token_usage"][name].as_f64();
    let cache_read = tokens("cached_input_tokens").unwrap_or_default();
    let cache_write = tokens("cache_write_input_tokens").unwrap_or_default();
    Some(Usage {
        input: (tokens("input_tokens")? - cache_read - cache_write).max(0.0),
        output: tokens("output_tokens").unwrap_or_default(),
        reasoning: tokens("reasoning_output_tokens"),
        cache_read,
        cache_write,
        ..Usage::default()
    })
}
