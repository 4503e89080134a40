//! What a session entry means for the context and its cache.

use std::time::UNIX_EPOCH;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::call::Call;
use super::{BATCH_ENTRY, stub};
use crate::session::{Block, Entry, JsonText, Role};
use crate::text::cut::char_count;

/// pi's own estimate for an image.
const IMAGE_CHARS: usize = 4_800;

#[derive(Clone, Debug, Default)]
pub struct Event {
    pub id: String,
    /// Milliseconds since 1970.
    pub time: Option<u64>,
    pub kind: Kind,
}

#[derive(Clone, Debug, Default)]
pub enum Kind {
    /// The assistant's answer to one request. It begins a turn.
    Reply(Reply),
    Output(Output),
    /// Any other part of the conversation.
    Message {
        role: Role,
        chars: usize,
    },
    System {
        chars: usize,
    },
    /// `chars` is the size of the replacement.
    Edit {
        target: String,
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
    },
    ModelChange {
        model: String,
    },
    CacheWarmed,
    /// Follows the edits of one of our batches.
    Batch {
        is_cold: bool,
    },
    #[default]
    Other,
}

#[derive(Clone, Debug)]
pub enum FirstKept {
    Id(String),
    /// Format 1 counts entries.
    Position(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// Text and thinking.
    pub chars: usize,
    pub calls: Vec<Call>,
    pub model: String,
    pub api: String,
    pub usage: Option<Usage>,
}

/// The prompt's tokens, as the provider reported them.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    pub input: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

/// A tool's result.
#[derive(Clone, Debug, Default)]
pub struct Output {
    pub call_id: String,
    pub tool: String,
    pub text: String,
    pub images: usize,
    pub is_error: bool,
    /// What plain pi would have sent, if pi-stow compacted the text.
    pub plain_chars: Option<usize>,
    /// The id or handle that `history_get` resolved.
    pub fetched: Option<String>,
}

impl Usage {
    /// Some providers report zeros, and none caches a prompt this short.
    const SMALLEST_TELLING_PROMPT: f64 = 1_024.0;

    pub fn prompt(self) -> f64 {
        self.input + self.cache_read + self.cache_write
    }
}

impl Output {
    pub fn chars(&self) -> usize {
        char_count(&self.text) + self.images * IMAGE_CHARS
    }
}

/// The fields that [`Entry`] leaves out. Other programs write sessions too, so none has a fixed type.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Extras<'a> {
    message: Field<'a>,
    target_id: Field<'a>,
    replacement: Field<'a>,
    label: Field<'a>,
    first_kept_entry_id: Field<'a>,
    first_kept_entry_index: Field<'a>,
    model_id: Field<'a>,
    kind: Field<'a>,
    custom_type: Field<'a>,
    data: Field<'a>,
    tool_call_id: Field<'a>,
    stop_reason: Field<'a>,
    model: Field<'a>,
    api: Field<'a>,
    usage: Field<'a>,
    details: Field<'a>,
}

pub(super) type Field<'a> = Option<&'a RawValue>;

pub(super) fn typed<'a, T: Deserialize<'a>>(field: Field<'a>) -> Option<T> {
    serde_json::from_str(field?.get()).ok()
}

pub(super) fn text(field: Field) -> Option<String> {
    typed::<JsonText>(field).map(|text| text.0.into_owned())
}

#[derive(Default, Deserialize)]
struct Details {
    stow: Option<Stow>,
    fetched: Option<Fetched>,
}

#[derive(Deserialize)]
struct Stow {
    before: usize,
}

#[derive(Deserialize)]
struct Fetched {
    id: String,
}

#[derive(Deserialize)]
struct BatchData {
    cold: bool,
}

impl Event {
    pub fn parse(line: &[u8]) -> Self {
        Entry::parse(line).map(|entry| Self::of(&entry, line)).unwrap_or_default()
    }

    pub fn of(entry: &Entry, line: &[u8]) -> Self {
        let time = humantime::parse_rfc3339(entry.timestamp()).ok().and_then(|at| at.duration_since(UNIX_EPOCH).ok());
        let kind = kind_of(entry, &serde_json::from_slice(line).unwrap_or_default()).unwrap_or_default();
        Self { id: entry.id().into_owned(), time: time.map(|time| time.as_millis() as u64), kind }
    }
}

fn kind_of(entry: &Entry, extras: &Extras) -> Option<Kind> {
    let chars = || char_count(&entry.text(|_| false)) + images_in(entry.blocks()) * IMAGE_CHARS;
    Some(match (&*entry.kind, entry.role()) {
        ("compaction", _) => {
            let by_position = typed(extras.first_kept_entry_index).map(|line: usize| line.saturating_sub(1));
            let by_id = || FirstKept::Id(text(extras.first_kept_entry_id).unwrap_or_default());
            Kind::Compaction { chars: chars(), first_kept: by_position.map_or_else(by_id, FirstKept::Position) }
        }
        (_, Some(Role::Assistant)) => Kind::Reply(reply(entry, &typed(extras.message)?)?),
        (_, Some(Role::ToolResult)) => Kind::Output(output(entry, &typed(extras.message)?)),
        (_, Some(role)) => Kind::Message { role, chars: chars() },
        ("message", None) if &*entry.message.as_ref()?.role == "system" => {
            Kind::System { chars: char_count(extras.message?.get()) }
        }
        ("context_edit", _) => {
            let target = text(extras.target_id)?;
            let replacement = extras.replacement.and_then(|json| Entry::parse(json.get().as_bytes()));
            let replacement = replacement.unwrap_or_default();
            let line = replacement.text(|_| true);
            let chars = char_count(&line) + images_in(replacement.blocks()) * IMAGE_CHARS;
            Kind::Edit { chars, is_ours: stub::is_for(&line, &target), target }
        }
        ("label", _) => {
            let is_set = text(extras.label).is_some_and(|label| !label.is_empty());
            Kind::Label { target: text(extras.target_id)?, is_set }
        }
        ("model_change", _) => Kind::ModelChange { model: text(extras.model_id)? },
        ("usage", _) if text(extras.kind)? == "cache_warm" => Kind::CacheWarmed,
        ("custom", _) if text(extras.custom_type)? == BATCH_ENTRY => {
            Kind::Batch { is_cold: typed(extras.data).is_some_and(|data: BatchData| data.cold) }
        }
        _ => return None,
    })
}

/// `None` for a failed or empty attempt, which pi does not send again.
fn reply(entry: &Entry, extras: &Extras) -> Option<Reply> {
    let blocks = entry.blocks();
    if blocks.is_empty() || text(extras.stop_reason).as_deref() == Some("error") {
        return None;
    }
    let said = blocks.iter().flat_map(|block| [&block.text, &block.thinking]).flatten();
    Some(Reply {
        chars: said.map(|text| char_count(text)).sum(),
        calls: blocks.iter().filter_map(Call::of).collect(),
        model: text(extras.model).unwrap_or_default(),
        api: text(extras.api).unwrap_or_default(),
        usage: typed(extras.usage).filter(|usage: &Usage| usage.prompt() >= Usage::SMALLEST_TELLING_PROMPT),
    })
}

fn output(entry: &Entry, extras: &Extras) -> Output {
    let details: Details = typed(extras.details).unwrap_or_default();
    Output {
        call_id: text(extras.tool_call_id).unwrap_or_default(),
        tool: entry.tool_name().unwrap_or("tool").to_owned(),
        text: entry.text(|_| false).into_owned(),
        images: images_in(entry.blocks()),
        is_error: entry.message.as_ref().is_some_and(|message| message.is_error == Some(true)),
        plain_chars: details.stow.map(|stow| stow.before),
        fetched: details.fetched.map(|fetched| fetched.id),
    }
}

fn images_in(blocks: &[Block]) -> usize {
    blocks.iter().filter(|block| block.mime_type.is_some()).count()
}
