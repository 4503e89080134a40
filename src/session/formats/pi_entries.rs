//! Reads one of pi's lines whole, as an entry.

use serde::Deserialize;

use super::notices::is_job_report;
use crate::session::ending::Ending;
use crate::session::entry::{Body, Compaction, Entry, FirstKept, message_in};
use crate::session::json::{Json, JsonText, TextOrList};
use crate::session::message::{Block, Reply, Stop, Thinking, ToolCall, ToolResult, Usage};
use crate::text::cut::char_count;

/// The fields of every kind of entry.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: JsonText<'a>,
    pub id: JsonText<'a>,
    timestamp: Json<'a>,
    message: Option<Message<'a>>,
    content: Content<'a>,
    summary: JsonText<'a>,
    first_kept_entry_id: Json<'a>,
    first_kept_entry_index: Json<'a>,
    from_hook: Json<'a>,
    tokens_before: Json<'a>,
    details: Json<'a>,
    target_id: Json<'a>,
    replacement: Option<Replacement<'a>>,
    label: Json<'a>,
    provider: Json<'a>,
    model: Json<'a>,
    model_id: Json<'a>,
    #[serde(rename = "kind")]
    usage_kind: Json<'a>,
    usage: Json<'a>,
    custom_type: Json<'a>,
    data: Json<'a>,
    pub cwd: Json<'a>,
    pub name: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    role: JsonText<'a>,
    content: Content<'a>,
    provider: Json<'a>,
    model: Json<'a>,
    response_model: Json<'a>,
    api: Json<'a>,
    stop_reason: Json<'a>,
    error_message: Json<'a>,
    usage: Json<'a>,
    diagnostics: Json<'a>,
    tool_call_id: Json<'a>,
    tool_name: Json<'a>,
    is_error: Json<'a>,
    details: Json<'a>,
    command: JsonText<'a>,
    output: JsonText<'a>,
    exit_code: Json<'a>,
    exclude_from_context: Json<'a>,
    custom_type: Json<'a>,
    summary: JsonText<'a>,
}

type Content<'a> = TextOrList<'a, Piece<'a>>;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Replacement<'a> {
    content: Content<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Piece<'a> {
    text: Option<JsonText<'a>>,
    thinking: Option<JsonText<'a>>,
    thinking_signature: Json<'a>,
    redacted: Json<'a>,
    id: Json<'a>,
    name: Option<JsonText<'a>>,
    arguments: Json<'a>,
    mime_type: Option<JsonText<'a>>,
    data: JsonText<'a>,
}

pub(super) fn entry(line: &[u8]) -> Option<Entry<'_>> {
    let mut record: Record = serde_json::from_slice(line).ok()?;
    let id = std::mem::take(&mut record.id);
    Some(Entry {
        id,
        timestamp: text(&record.timestamp),
        copy_of: None,
        line,
        body: body(record, line).unwrap_or_default(),
    })
}

pub(super) fn text<'a>(field: &Json<'a>) -> JsonText<'a> {
    field.text().unwrap_or_default()
}

fn body<'a>(record: Record<'a>, line: &[u8]) -> Option<Body<'a>> {
    Some(match &*record.kind {
        "session" => Body::Header,
        "message" => message(record.message?, line)?,
        "custom_message" => Body::Custom { custom_type: text(&record.custom_type), blocks: blocks(record.content) },
        "branch_summary" => Body::BranchSummary(record.summary),
        "compaction" => {
            let by_line = record.first_kept_entry_index.parse().map(|line: usize| line.saturating_sub(1));
            let by_id = || record.first_kept_entry_id.text().map(FirstKept::Id);
            Body::Compaction(Compaction {
                first_kept: by_line.map(FirstKept::Position).or_else(by_id),
                is_from_extension: record.from_hook.is_true(),
                summary: record.summary,
                usage: usage(&record.usage),
                tokens_before: record.tokens_before.parse(),
                details: record.details,
            })
        }
        "context_edit" => Body::ContextEdit {
            target: record.target_id.text()?,
            replacement: record.replacement.map(|replacement| blocks(replacement.content)),
        },
        "label" => {
            Body::Label { target: record.target_id.text()?, label: record.label.text().filter(|text| !text.is_empty()) }
        }
        "model_change" => Body::ModelChange { provider: text(&record.provider), model: record.model_id.text()? },
        "usage" => Body::Usage {
            is_cache_warm: &*text(&record.usage_kind) == "cache_warm",
            provider: text(&record.provider),
            model: text(&record.model),
            usage: usage(&record.usage).unwrap_or_default(),
        },
        "custom" => Body::CustomData { custom_type: record.custom_type.text()?, data: record.data },
        _ => return None,
    })
}

fn message<'a>(message: Message<'a>, line: &[u8]) -> Option<Body<'a>> {
    let blocks = blocks(message.content);
    let is_hidden = message.exclude_from_context.is_true();
    Some(match &*message.role {
        "bashExecution" => Body::BashExecution {
            command: message.command,
            output: message.output,
            exit_code: message.exit_code.parse(),
            is_hidden,
        },
        _ if is_hidden => return None,
        // A program that drives pi can only send prompts.
        "user" if matches!(&blocks[..], [Block::Text(text)] if is_job_report(text)) => {
            Body::Custom { custom_type: "a background job".into(), blocks }
        }
        "user" => Body::User(blocks),
        "assistant" => Body::Assistant(Reply {
            blocks,
            provider: text(&message.provider),
            model: text(&message.model),
            response_model: message.response_model.text(),
            api: text(&message.api),
            stop: stop(&text(&message.stop_reason)),
            error_message: message.error_message.text(),
            usage: usage(&message.usage),
            dropped_reasoning: dropped_reasoning(&message.diagnostics),
            ..Reply::default()
        }),
        "toolResult" => {
            let tool = text(&message.tool_name);
            // Older versions of pi report a failed command in the text alone.
            let has_status =
                || blocks.iter().rev().find_map(Block::text).is_some_and(|it| Ending::of(it).status.is_some());
            Body::ToolResult(ToolResult {
                call_id: text(&message.tool_call_id),
                is_error: message.is_error.is_true() || (&*tool == "bash" && has_status()),
                details: message.details,
                tool,
                blocks,
                ..ToolResult::default()
            })
        }
        "custom" | "hookMessage" => Body::Custom { custom_type: text(&message.custom_type), blocks },
        "compactionSummary" | "branchSummary" => Body::BranchSummary(message.summary),
        "system" => {
            #[derive(Default, Deserialize)]
            #[serde(default, rename_all = "camelCase")]
            struct Tools {
                tools_added: Vec<serde::de::IgnoredAny>,
                tools_removed: Vec<serde::de::IgnoredAny>,
            }
            let message = message_in(line)?;
            let tools: Tools = message.parse().unwrap_or_default();
            let changes_tools = tools.tools_added.len() + tools.tools_removed.len() > 0;
            Body::System { chars: char_count(message.raw()), changes_tools }
        }
        _ => return None,
    })
}

fn blocks(content: Content<'_>) -> Vec<Block<'_>> {
    match content {
        TextOrList::Text(text) => vec![Block::Text(text)],
        TextOrList::List(pieces) => pieces.into_iter().filter_map(block).collect(),
    }
}

fn block(piece: Piece<'_>) -> Option<Block<'_>> {
    Some(match piece {
        Piece { thinking: Some(thought), .. } => Block::Thinking(Thinking {
            text: thought,
            signature_bytes: signature_bytes(&text(&piece.thinking_signature)),
            is_redacted: piece.redacted.is_true(),
        }),
        Piece { text: Some(text), .. } => Block::Text(text),
        Piece { name: Some(name), arguments, .. } => {
            Block::Call(ToolCall { id: text(&piece.id), name, arguments, in_pi_terms: None })
        }
        Piece { mime_type: Some(mime_type), data, .. } => Block::Image { mime_type, data },
        _ => return None,
    })
}

/// Over OpenAI's protocol, pi also stores here the name of the field that held the thinking, or the thinking itself
/// as a list of details. Neither signs anything.
fn signature_bytes(signature: &str) -> usize {
    let signs = |detail: &serde_json::Value| {
        detail["type"] == "reasoning.encrypted" || detail["signature"].as_str().is_some_and(|it| !it.is_empty())
    };
    let is_signed = match serde_json::from_str::<Vec<serde_json::Value>>(signature) {
        Ok(details) => details.iter().any(signs),
        Err(_) => !matches!(signature, "reasoning" | "reasoning_content" | "reasoning_text"),
    };
    if is_signed { signature.len() } else { 0 }
}

fn stop(reason: &str) -> Stop {
    match reason {
        "stop" => Stop::Finished,
        "toolUse" => Stop::ToolUse,
        "length" => Stop::Length,
        "error" => Stop::Error,
        "aborted" => Stop::Aborted,
        _ => Stop::Unknown,
    }
}

fn usage(field: &Json) -> Option<Usage> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Recorded {
        input: Option<f64>,
        output: Option<f64>,
        cache_read: Option<f64>,
        cache_write: Option<f64>,
        cache_write1h: Option<f64>,
        reasoning: Option<f64>,
        cost: Option<Cost>,
    }
    #[derive(Deserialize)]
    struct Cost {
        total: Option<f64>,
    }
    field.parse().map(|recorded: Recorded| Usage {
        input: recorded.input.unwrap_or_default(),
        output: recorded.output.unwrap_or_default(),
        cache_read: recorded.cache_read.unwrap_or_default(),
        cache_write: recorded.cache_write.unwrap_or_default(),
        long_cache_write: recorded.cache_write1h.unwrap_or_default(),
        is_fast: false,
        reasoning: recorded.reasoning,
        cost: recorded.cost.and_then(|cost| cost.total),
    })
}

fn dropped_reasoning(diagnostics: &Json) -> usize {
    let diagnostics: Vec<serde_json::Value> = diagnostics.parse().unwrap_or_default();
    let reports = diagnostics.iter().filter(|diagnostic| {
        matches!(diagnostic["type"].as_str(), Some("anthropic_input_transformations" | "openai_input_transformations"))
    });
    let changes = reports.filter_map(|report| report["details"]["transformations"].as_array()).flatten();
    changes.filter(|change| matches!(change["type"].as_str(), Some("thinking_dropped" | "reasoning"))).count()
}

#[cfg(test)]
mod tests {
    use crate::session::{Agent, Block, Body, Entry, FirstKept, Role, Stop};

    fn parse(line: &str) -> Entry<'_> {
        Agent::Pi.entry(line.as_bytes()).unwrap()
    }

    #[test]
    fn calls_and_errors_read_as_text() {
        let line = r#"{"type":"message","message":{"role":"assistant","errorMessage":"overloaded","content":[
            {"type":"text","text":"Fixing."},{"type":"toolCall","name":"edit","arguments":{"path":"a\\b","edits":[{"n":1}]}}]}}"#;
        assert_eq!(parse(line).text(|_| true), "Fixing.\n→ edit \npath: a\\b\nedits: \n- \nn: 1\noverloaded");
    }

    #[test]
    fn a_reply_has_its_model_usage_and_dropped_reasoning() {
        let line = r#"{"type":"message","id":"a","timestamp":"1970-01-01T00:00:01.500Z","message":{"role":"assistant",
            "content":[{"type":"thinking","thinking":"hm","thinkingSignature":"12345"}],"model":"m","provider":7,
            "stopReason":"toolUse","usage":{"input":1,"cacheRead":2,"cacheWrite":null,"reasoning":4,"cost":{"total":0.5}},
            "diagnostics":[{"type":"anthropic_input_transformations","details":{"transformations":[{"type":"thinking_dropped"}]}}]}}"#;
        let entry = parse(line);
        let Body::Assistant(reply) = &entry.body else { panic!("{entry:?}") };
        let usage = reply.usage.unwrap();
        assert_eq!((entry.time(), &*reply.model, &*reply.provider, reply.stop), (Some(1_500), "m", "", Stop::ToolUse));
        assert_eq!(
            (usage.prompt(), usage.reasoning, usage.cost, reply.dropped_reasoning),
            (3.0, Some(4.0), Some(0.5), 1)
        );
        assert!(matches!(&reply.blocks[0], Block::Thinking(thinking) if thinking.signature_bytes == 5));
    }

    #[test]
    fn a_list_of_details_is_a_signature_only_if_it_holds_one() {
        for (signature, is_signed) in [
            (r#"[{"type":"reasoning.text","text":"Hm.","signature":null}]"#, false),
            (r#"[{"type":"reasoning.summary"},{"type":"reasoning.text","signature":"Eq"}]"#, true),
            (r#"[{"type":"reasoning.encrypted","data":"Eq"}]"#, true),
            ("reasoning_content", false),
            ("EqQBCkYI", true),
        ] {
            assert_eq!(super::signature_bytes(signature) > 0, is_signed, "{signature}");
        }
    }

    #[test]
    fn edits_and_compactions_name_their_targets() {
        let omitted = parse(r#"{"type":"context_edit","targetId":"a","replacement":null}"#);
        assert!(matches!(omitted.body, Body::ContextEdit { replacement: None, .. }));
        let replaced = parse(r#"{"type":"context_edit","targetId":"a","replacement":{"content":"stub"}}"#);
        assert_eq!((replaced.role(), &*replaced.text(|_| true)), (None, "stub"));
        let old = parse(r#"{"type":"compaction","firstKeptEntryIndex":3,"details":{"stow":{"version":1}}}"#);
        let Body::Compaction(compaction) = old.body else { panic!() };
        assert!(compaction.is_checkpoint() && compaction.first_kept == Some(FirstKept::Position(2)));
    }

    #[test]
    fn a_lone_surrogate_is_replaced() {
        let line = r#"{"type":"message","message":{"role":"user","content":"cut \ud83d here"}}"#;
        assert_eq!(parse(line).text(|_| true), "cut \u{fffd} here");
    }

    #[test]
    fn old_names_hidden_commands_and_strange_shapes() {
        let role = |line| parse(line).role();
        assert_eq!(role(r#"{"type":"message","message":{"role":"hookMessage","content":null}}"#), Some(Role::Custom));
        assert_eq!(role(r#"{"type":"message","message":{"role":"bashExecution","excludeFromContext":true}}"#), None);
        assert_eq!(role(r#"{"type":"future","content":7}"#), None);
        assert!(Agent::Pi.entry(br#"{"type":"message","message":{"role"}"#).is_none());
    }
}
