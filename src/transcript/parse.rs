//! Makes an event of an entry. It needs that entry alone, so many can be made at once.

use serde::Deserialize;

use super::event::{Aside, Author, Cut, Event, FirstKept, IMAGE_CHARS, Kind, Output, Reply};
use super::speaker::Speaker;
use crate::action::{Call, OUR_TOOLS};
use crate::session::{self, Agent, Block, Body, Entry, HAND_OVER_MESSAGE, Json, Stop, ToolResult, Usage};
use crate::text::cut::char_count;
use crate::text::tokens::CHARS_PER_TOKEN;

/// Some providers report zeros, and none caches a prompt this short.
const SMALLEST_TELLING_PROMPT: f64 = 1_024.0;
/// A session may claim any size. No reply or result is larger than this, and no request has more tokens.
const MAX_CLAIMED_CHARS: usize = 4_000_000;
const MOST_TOKENS: f64 = 1e8;
/// Code and JSON take more tokens than prose. What is left of a reply's tokens is taken for its hidden thinking.
const CHARS_PER_OUTPUT_TOKEN: f64 = 3.0;
const STUB_LINK: &str = ": history_get ";

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Details<'a> {
    stow: Json<'a>,
    fetched: Json<'a>,
    todos: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Fetched {
    id: String,
    chars: usize,
}

/// The fields of all our `custom` entries.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Data {
    start: String,
    target: String,
    words: String,
    kind: Option<Aside>,
    text: String,
}

/// The id of the result that `text` stands for, if it is one of the stubs that earlier releases left in sessions.
pub fn stub_target(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('[')?.strip_suffix(']').filter(|inside| !inside.contains('\n'))?;
    Some(inside.rsplit_once(STUB_LINK)?.1)
}

impl Event {
    /// One of pi's entries. What is malformed or unknown counts as empty.
    pub fn parse(line: &[u8]) -> Self {
        Agent::Pi.entry(line).map(|entry| Self::of(&entry)).unwrap_or_default()
    }

    pub fn of(entry: &Entry) -> Self {
        let image_bytes = entry.blocks().iter().map(|block| match block {
            Block::Image { data, .. } => data.len(),
            _ => 0,
        });
        let charged = charged(entry);
        Self {
            id: entry.id().into_owned(),
            time: entry.time(),
            kind: kind_of(entry).unwrap_or_default(),
            is_fast: charged.is_some_and(|usage| usage.is_fast),
            charged,
            image_bytes: image_bytes.sum(),
        }
    }
}

fn charged(entry: &Entry) -> Option<Usage> {
    let usage = match &entry.body {
        Body::Assistant(reply) => reply.usage?,
        Body::Compaction(compaction) => compaction.usage?,
        Body::Usage { usage, is_cache_warm: true, .. } => *usage,
        _ => return None,
    };
    // A provider that reports nothing is recorded as zeros.
    let counts = [usage.input, usage.output, usage.cache_read, usage.cache_write];
    (usage.prompt() > 0.0 && counts.iter().all(|count| (0.0..=MOST_TOKENS).contains(count))).then_some(usage)
}

fn message(entry: &Entry, speaker: Speaker) -> Kind {
    let text = if entry.blocks().is_empty() { entry.text(|_| false) } else { entry.said() };
    let notice = |block: &Block| if let Block::Notice(text) = block { char_count(text) } else { 0 };
    let notice_chars = entry.blocks().iter().map(notice).sum();
    Kind::Message { speaker, text: text.into_owned(), images: entry.image_count(), notice_chars }
}

fn custom_message(entry: &Entry, custom_type: &str) -> Kind {
    let aside = match custom_type {
        "pi-stow.note-request" => Aside::TextNoteRequest,
        "pi-stow.go-on" => Aside::GoOn,
        "pi-stow.pictures" => Aside::Pictures,
        HAND_OVER_MESSAGE => return message(entry, Speaker::HandOver),
        _ => return message(entry, Speaker::Extension(custom_type.to_owned())),
    };
    Kind::Aside { aside, chars: char_count(&entry.said()) + entry.image_count() * IMAGE_CHARS }
}

fn custom_data(custom_type: &str, data: &Json) -> Option<Kind> {
    Some(match custom_type {
        "pi-stow.aside" => {
            let data: Data = data.parse()?;
            Kind::Aside { aside: data.kind?, chars: char_count(&data.text) }
        }
        "pi-stow.continued" => Kind::Continued(data.parse()?),
        "pi-stow.masked" => data.parse().map(|Data { target, text, .. }| Kind::Masked { target, text })?,
        "pi-stow.overflow" => Kind::Overflow,
        "pi-stow.pin" => Kind::Pin(data.parse()?),
        "pi-stow.relayed" => Kind::Relayed { start: data.parse::<Data>()?.start },
        "pi-stow.tools" => Kind::System { chars: 0, changes_tools: true, our_tools: Vec::new() },
        "pi-stow.went-back" => Kind::WentBack,
        "pi-stow.wish" => Kind::Wish(data.parse::<Data>()?.words),
        "stow-stats-cleared" => Kind::StatsCleared,
        _ => return None,
    })
}

fn our_tools_in(entry: &Entry) -> Vec<(&'static str, usize)> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
    struct Changes<'a> {
        tools_added: Vec<Json<'a>>,
        tools_removed: Vec<Json<'a>>,
    }
    #[derive(Deserialize)]
    struct Named {
        name: String,
    }
    let our_name = |tool: &Json| tool.parse().and_then(|tool: Named| OUR_TOOLS.into_iter().find(|&it| it == tool.name));
    let message = entry.system_message().unwrap_or_default();
    let changes: Changes = message.parse().unwrap_or_default();
    let removed = changes.tools_removed.iter().filter_map(|tool| Some((our_name(tool)?, 0)));
    let added = changes.tools_added.iter().filter_map(|tool| Some((our_name(tool)?, char_count(tool.raw()))));
    removed.chain(added).collect()
}

fn kind_of(entry: &Entry) -> Option<Kind> {
    Some(match &entry.body {
        Body::User(_) => message(entry, Speaker::User),
        Body::Custom { custom_type, .. } => custom_message(entry, custom_type),
        Body::BashExecution { is_hidden: false, .. } => message(entry, Speaker::UserCommand),
        Body::BranchSummary(_) => message(entry, Speaker::BranchSummary),
        Body::Assistant(recorded) => return reply(entry, recorded),
        Body::ToolResult(result) => Kind::Output(output(entry, result)),
        Body::System { chars, changes_tools } => {
            Kind::System { chars: *chars, changes_tools: *changes_tools, our_tools: our_tools_in(entry) }
        }
        Body::Compaction(compaction) => self::compaction(compaction),
        Body::ContextEdit { target, .. } => {
            let text = entry.text(|_| true).into_owned();
            let is_ours = stub_target(&text) == Some(target);
            let chars = char_count(&text) + entry.image_count() * IMAGE_CHARS;
            Kind::Edit { target: target.to_string(), text, chars, is_ours }
        }
        Body::Label { target, label } => Kind::Label { target: target.to_string(), is_set: label.is_some() },
        Body::Usage { is_cache_warm: true, .. } => Kind::CacheWarmed,
        Body::CustomData { custom_type, data } => return custom_data(custom_type, data),
        _ => return None,
    })
}

fn compaction(compaction: &session::Compaction) -> Kind {
    let first_kept = match &compaction.first_kept {
        Some(session::FirstKept::Position(position)) => FirstKept::Position(*position),
        Some(session::FirstKept::Id(id)) => FirstKept::Id(id.to_string()),
        None => FirstKept::Id(String::new()),
    };
    let details: Details = compaction.details.parse().unwrap_or_default();
    let other = if compaction.is_from_extension { Author::Extension } else { Author::Pi };
    let author = details.stow.parse().map_or(other, Author::Us);
    Kind::Compaction { chars: char_count(&compaction.summary), first_kept, author }
}

/// `None` for a failed, aborted or empty attempt, which pi does not send again.
fn reply(entry: &Entry, recorded: &session::Reply) -> Option<Kind> {
    let model = recorded.model.to_string();
    if recorded.blocks.is_empty() || matches!(recorded.stop, Stop::Error | Stop::Aborted) {
        let error = recorded.error_message.as_deref().filter(|_| recorded.stop == Stop::Error)?;
        return Some(Kind::Failed { model, error: error.to_owned() });
    }
    let mut reply = Reply {
        calls: entry.calls().map(Call::of).collect(),
        model,
        usage: recorded.usage.filter(|usage| usage.prompt() >= SMALLEST_TELLING_PROMPT),
        lost_reasoning: recorded.dropped_reasoning > 0,
        ..Reply::default()
    };
    for block in &recorded.blocks {
        match block {
            Block::Text(text) => reply.text.extend([if reply.text.is_empty() { "" } else { "\n" }, &**text]),
            Block::Thinking(thinking) => {
                reply.thinking_chars += char_count(&thinking.text);
                reply.is_signed |= thinking.signature_bytes > 0;
            }
            Block::Call(_) | Block::Notice(_) | Block::Image { .. } => {}
        }
    }
    // Signed thinking is recorded as a summary at most, and the provider reads all of it again.
    if let Some(usage) = reply.usage.filter(|_| reply.is_signed) {
        let visible = char_count(&reply.text) + reply.calls.iter().map(|call| call.chars).sum::<usize>();
        let hidden = usage
            .reasoning
            .filter(|&tokens| tokens > 0.0)
            .unwrap_or(usage.output - visible as f64 / CHARS_PER_OUTPUT_TOKEN);
        let hidden_chars = (hidden as usize).saturating_mul(CHARS_PER_TOKEN).min(MAX_CLAIMED_CHARS);
        reply.thinking_chars = reply.thinking_chars.max(hidden_chars);
    }
    Some(Kind::Reply(reply))
}

fn output(entry: &Entry, result: &ToolResult) -> Output {
    let details: Details = result.details.parse().unwrap_or_default();
    let text = entry.text(|_| false).into_owned();
    let bounded = |cut: Cut| Cut { before: cut.before.min(MAX_CLAIMED_CHARS), after: cut.after.min(text.len()), ..cut };
    Output {
        call_id: result.call_id.to_string(),
        tool: entry.tool_name().unwrap_or("tool").to_owned(),
        images: entry.image_count(),
        is_error: result.is_error,
        is_ending_unknown: result.is_ending_unknown,
        running_as: result.running_as.clone(),
        user_said: result.user_said.clone(),
        cut: details.stow.parse().map(bounded),
        fetched: details.fetched.parse().map(|Fetched { id, chars }| (id, chars.min(MAX_CLAIMED_CHARS))),
        todos: details.todos.raw().to_owned(),
        text,
    }
}
