//! What a session entry means for the conversation. Each is made from its entry alone, so many can be made at once.

use regex::regex;
use serde::Deserialize;

use super::bill::Billing;
use super::call::{Call, Printed};
use super::cue::Cue;
use super::pins::PinChange;
use crate::session::{self, Agent, Block, Body, Ending, Entry, Json, Role, Stop, ToolResult, Usage};
use crate::text::cut::char_count;
use crate::text::tokens::{CHARS_PER_TOKEN, estimate};

/// pi's own estimate for an image.
pub const IMAGE_CHARS: usize = 4_800;
/// Some providers report zeros, and none caches a prompt this short.
const SMALLEST_TELLING_PROMPT: f64 = 1_024.0;
/// A session may claim any size. No reply or result is larger than this.
const MAX_CLAIMED_CHARS: usize = 4_000_000;
const STUB_LINK: &str = ": history_get ";

#[derive(Clone, Debug, Default)]
pub struct Event {
    pub id: String,
    /// Milliseconds since 1970.
    pub time: Option<u64>,
    pub kind: Kind,
    pub billing: Billing,
    /// The size of its images as they are sent, in base64.
    pub image_bytes: usize,
}

#[derive(Clone, Debug, Default)]
pub enum Kind {
    /// The assistant's answer to one request. It begins a turn.
    Reply(Reply),
    /// The provider rejected a request for the thinking in it.
    Refusal {
        model: String,
    },
    /// The provider rejected a request for its size in bytes.
    TooLarge,
    Output(Output),
    /// Any other part of the conversation.
    Message {
        speaker: Speaker,
        text: String,
        images: usize,
    },
    System {
        chars: usize,
        changes_tools: bool,
    },
    /// `text` and `chars` are the replacement's.
    Edit {
        target: String,
        text: String,
        chars: usize,
        is_ours: bool,
    },
    Label {
        target: String,
        is_set: bool,
    },
    Compaction {
        chars: usize,
        first_kept: FirstKept,
        author: Author,
    },
    CacheWarmed,
    /// An extension is about to send a message that starts so, in the user's name.
    Relayed {
        start: String,
    },
    Cue {
        cue: Cue,
        images: usize,
    },
    /// The user went back to before a checkpoint.
    WentBack,
    /// The user pinned a rule or a file, or took a pin away.
    Pin(PinChange),
    StatsCleared,
    #[default]
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Speaker {
    User,
    /// The user, through the question tool of this name.
    Answer(String),
    Agent,
    /// A command that the user ran, and its output.
    UserCommand,
    /// An extension, in the user's name. It may be passing on what the user wrote elsewhere.
    Relay,
    Extension(String),
    BranchSummary,
}

#[derive(Clone, Debug)]
pub enum FirstKept {
    Id(String),
    /// Format 1 counts entries.
    Position(usize),
}

#[derive(Clone, Debug)]
pub enum Author {
    Pi,
    Extension,
    Us(CheckpointRecord),
}

/// What a checkpoint's `details` say of it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CheckpointRecord {
    pub cold: bool,
    /// Whether it took the place of a summary that plain pi would have made too.
    pub stands_in: bool,
    /// The size at which pi would have compacted.
    pub token_limit: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub text: String,
    /// What its thinking takes up in later requests.
    pub thinking_chars: usize,
    /// Whether the provider signed the thinking, and so may bind it.
    pub is_signed: bool,
    pub calls: Vec<Call>,
    pub model: String,
    pub usage: Option<Usage>,
    /// Whether the provider dropped earlier reasoning from the request.
    pub lost_reasoning: bool,
}

/// A tool's result.
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub call_id: String,
    pub tool: String,
    pub text: String,
    pub images: usize,
    pub has_failed: bool,
    pub cut: Option<Cut>,
    /// The id or handle that `history_get` resolved, and the size of its reply.
    pub fetched: Option<(String, usize)>,
    /// The whole list, as JSON, from a tool that keeps one.
    pub todos: String,
}

/// What output compaction recorded on a result.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Cut {
    /// What plain pi would have sent.
    pub before: usize,
    pub after: usize,
    pub handle: Option<String>,
    pub stages: Vec<StageSaving>,
    /// Whether the result says how to get output uncut.
    pub told_of_raw: bool,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct StageSaving {
    pub name: String,
    pub saved: f64,
}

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
}

/// The id of the result that `text` stands for, if it is one of the stubs that earlier releases left in sessions.
pub fn stub_target(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('[')?.strip_suffix(']').filter(|inside| !inside.contains('\n'))?;
    Some(inside.rsplit_once(STUB_LINK)?.1)
}

impl Speaker {
    pub fn role(&self) -> Role {
        match self {
            Self::User | Self::Relay => Role::User,
            Self::Answer(_) => Role::ToolResult,
            Self::Agent => Role::Assistant,
            Self::UserCommand => Role::BashExecution,
            Self::Extension(_) => Role::Custom,
            Self::BranchSummary => Role::Summary,
        }
    }
}

impl Reply {
    /// Text and thinking.
    pub fn said_chars(&self) -> usize {
        char_count(&self.text) + self.thinking_chars
    }

    pub fn output_tokens(&self) -> f64 {
        let estimated = || estimate(self.said_chars() + self.calls.iter().map(|call| call.chars).sum::<usize>()) as f64;
        self.usage.map_or_else(estimated, |usage| usage.output)
    }
}

impl Output {
    pub fn chars(&self) -> usize {
        char_count(&self.text) + self.images * IMAGE_CHARS
    }
}

impl<'a> From<&'a Output> for Printed<'a> {
    fn from(output: &'a Output) -> Self {
        Self { text: &output.text, has_failed: output.has_failed, is_cut: output.cut.is_some() }
    }
}

impl Event {
    /// One of pi's entries. What is malformed or unknown counts as empty.
    pub fn parse(line: &[u8]) -> Self {
        Agent::Pi.entry(line).map(|entry| Self::of(&entry)).unwrap_or_default()
    }

    pub fn of(entry: &Entry) -> Self {
        let kind = kind_of(entry).unwrap_or_default();
        let image_bytes = entry.blocks().iter().map(|block| match block {
            Block::Image { data, .. } => data.len(),
            _ => 0,
        });
        Self {
            id: entry.id().into_owned(),
            time: entry.time(),
            kind,
            billing: Billing::of(entry),
            image_bytes: image_bytes.sum(),
        }
    }

    /// The size of a message's content.
    pub fn chars(&self) -> Option<usize> {
        match &self.kind {
            Kind::Reply(reply) => Some(reply.said_chars() + reply.calls.iter().map(|call| call.chars).sum::<usize>()),
            Kind::Output(output) => Some(output.chars()),
            Kind::Message { text, images, .. } => Some(char_count(text) + images * IMAGE_CHARS),
            Kind::Cue { cue, images } => Some(cue.text().len() + images * IMAGE_CHARS),
            _ => None,
        }
    }
}

impl From<Kind> for Event {
    fn from(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }
}

fn kind_of(entry: &Entry) -> Option<Kind> {
    let text = || entry.text(|_| false).into_owned();
    let message = |speaker| Kind::Message { speaker, text: text(), images: entry.image_count() };
    Some(match &entry.body {
        Body::User(_) => message(Speaker::User),
        Body::Custom { custom_type, .. } => match Cue::of_custom_type(custom_type) {
            Some(cue) => Kind::Cue { cue, images: entry.image_count() },
            None => message(Speaker::Extension(custom_type.to_string())),
        },
        Body::BashExecution { is_hidden: false, .. } => message(Speaker::UserCommand),
        Body::BranchSummary(_) => message(Speaker::BranchSummary),
        Body::Assistant(recorded) => return reply(entry, recorded),
        Body::ToolResult(result) => Kind::Output(output(entry, result)),
        Body::System { chars, changes_tools } => Kind::System { chars: *chars, changes_tools: *changes_tools },
        Body::Compaction(compaction) => self::compaction(compaction),
        Body::ContextEdit { target, .. } => {
            let text = entry.text(|_| true).into_owned();
            let is_ours = stub_target(&text) == Some(target);
            let chars = char_count(&text) + entry.image_count() * IMAGE_CHARS;
            Kind::Edit { target: target.to_string(), text, chars, is_ours }
        }
        Body::Label { target, label } => Kind::Label { target: target.to_string(), is_set: label.is_some() },
        Body::Usage { is_cache_warm: true, .. } => Kind::CacheWarmed,
        Body::CustomData { custom_type, data } => match &**custom_type {
            "pi-stow.pin" => Kind::Pin(data.parse()?),
            "pi-stow.relayed" => Kind::Relayed { start: data.parse::<Data>()?.start },
            "pi-stow.tools" => Kind::System { chars: 0, changes_tools: true },
            "pi-stow.went-back" => Kind::WentBack,
            "stow-stats-cleared" => Kind::StatsCleared,
            _ => return None,
        },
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
        return refusal(recorded.error_message.as_deref()?, model);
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
            Block::Call(_) | Block::Image { .. } => {}
        }
    }
    // Signed thinking is recorded as a summary at most, and the provider reads all of it again.
    if let Some(usage) = reply.usage.filter(|_| reply.is_signed) {
        let visible = char_count(&reply.text) + reply.calls.iter().map(|call| call.chars).sum::<usize>();
        let hidden = usage.reasoning.filter(|&tokens| tokens > 0.0).unwrap_or(usage.output - estimate(visible) as f64);
        let hidden_chars = (hidden as usize).saturating_mul(CHARS_PER_TOKEN).min(MAX_CLAIMED_CHARS);
        reply.thinking_chars = reply.thinking_chars.max(hidden_chars);
    }
    Some(Kind::Reply(reply))
}

/// What a provider's error says of the request, if it is something that we can mend.
fn refusal(error: &str, model: String) -> Option<Kind> {
    if regex!(r"(?i-u)signature`? in `?thinking|thinking`? block is bound|prefix_binding").is_match(error) {
        return Some(Kind::Refusal { model });
    }
    regex!(r"(?i-u)\b413\b|(?:request|payload|entity)[ _]too[ _]large").is_match(error).then_some(Kind::TooLarge)
}

fn output(entry: &Entry, result: &ToolResult) -> Output {
    let details: Details = result.details.parse().unwrap_or_default();
    let text = entry.text(|_| false).into_owned();
    let bounded = |cut: Cut| Cut { before: cut.before.min(MAX_CLAIMED_CHARS), after: cut.after.min(text.len()), ..cut };
    Output {
        call_id: result.call_id.to_string(),
        tool: entry.tool_name().unwrap_or("tool").to_owned(),
        images: entry.image_count(),
        // Older versions of pi report a failed command in the text alone.
        has_failed: result.is_error || (&*result.tool == "bash" && Ending::of(&text).status.is_some()),
        cut: details.stow.parse().map(bounded),
        fetched: details.fetched.parse().map(|Fetched { id, chars }| (id, chars.min(MAX_CLAIMED_CHARS))),
        todos: details.todos.raw().to_owned(),
        text,
    }
}
