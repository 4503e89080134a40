//! One entry of a session, whichever agent wrote it. It borrows what it can from its line.

use std::borrow::Cow;
use std::time::UNIX_EPOCH;

use serde::Deserialize;
use serde::de::IgnoredAny;
use sha2::{Digest, Sha256};

use super::json::{Json, JsonText, is_json};
use super::message::{Block, Reply, Thinking, ToolCall, ToolResult, Usage, append};

/// The type of the message with which `/stow continue` starts a session. It only quotes another session.
pub const HAND_OVER_MESSAGE: &str = "pi-stow.hand-over";

/// Who speaks in an entry, as a search filters and shows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    User,
    Assistant,
    ToolResult,
    BashExecution,
    Custom,
    Summary,
}

impl Role {
    pub const ALL: [Self; 6] =
        [Self::User, Self::Assistant, Self::ToolResult, Self::BashExecution, Self::Custom, Self::Summary];

    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::ToolResult => "toolResult",
            Self::BashExecution => "bashExecution",
            Self::Custom => "custom",
            Self::Summary => "summary",
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.name() == name)
    }
}

/// Text that is missing from the record is empty.
#[derive(Clone, Debug, Default)]
pub struct Entry<'a> {
    /// ISO 8601.
    pub timestamp: JsonText<'a>,
    pub body: Body<'a>,
    pub(super) id: JsonText<'a>,
    /// The id of the entry that it is a copy of, where a fork gives its copies new ids.
    pub(super) copy_of: Option<JsonText<'a>>,
    pub(super) line: &'a [u8],
}

/// What an entry records, in pi's terms.
#[derive(Clone, Debug, Default)]
pub enum Body<'a> {
    User(Vec<Block<'a>>),
    Assistant(Reply<'a>),
    ToolResult(ToolResult<'a>),
    /// A command that the user ran. With `!!` it is hidden from the model.
    BashExecution {
        command: JsonText<'a>,
        output: JsonText<'a>,
        exit_code: Option<i32>,
        is_hidden: bool,
    },
    /// A message to the model from an extension or from the agent's own program.
    Custom {
        custom_type: JsonText<'a>,
        blocks: Vec<Block<'a>>,
    },
    /// The system prompt and tools, or a change to them.
    System {
        chars: usize,
        changes_tools: bool,
    },
    BranchSummary(JsonText<'a>),
    Compaction(Compaction<'a>),
    /// With no replacement, the target leaves the context.
    ContextEdit {
        target: JsonText<'a>,
        replacement: Option<Vec<Block<'a>>>,
    },
    /// With no label, the target's is cleared.
    Label {
        target: JsonText<'a>,
        label: Option<JsonText<'a>>,
    },
    ModelChange {
        provider: JsonText<'a>,
        model: JsonText<'a>,
    },
    /// A request that added no message.
    Usage {
        is_cache_warm: bool,
        provider: JsonText<'a>,
        model: JsonText<'a>,
        usage: Usage,
    },
    /// An extension's own record, which the model does not see.
    CustomData {
        custom_type: JsonText<'a>,
        data: Json<'a>,
    },
    Header,
    #[default]
    Other,
}

/// A summary that took the place of earlier messages.
#[derive(Clone, Debug, Default)]
pub struct Compaction<'a> {
    pub summary: JsonText<'a>,
    /// `None`, or the compaction's own id, if nothing is kept.
    pub first_kept: Option<FirstKept<'a>>,
    pub tokens_before: Option<f64>,
    pub is_from_extension: bool,
    /// What writing the summary took.
    pub usage: Option<Usage>,
    pub details: Json<'a>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FirstKept<'a> {
    Id(JsonText<'a>),
    /// pi's format 1 counts entries. The first after the header is 0.
    Position(usize),
}

impl Compaction<'_> {
    /// Whether pi-stow wrote it, from entries that are still in the session.
    pub fn is_checkpoint(&self) -> bool {
        #[derive(Deserialize)]
        struct Details {
            stow: Option<IgnoredAny>,
        }
        self.details.parse::<Details>().is_some_and(|details| details.stow.is_some())
    }
}

impl<'a> Entry<'a> {
    /// An entry that has no id gets one from its content.
    pub fn id(&self) -> Cow<'_, str> {
        if self.id.is_empty() { content_id(self.line).into() } else { Cow::Borrowed(&self.id) }
    }

    /// Whether its line is strict JSON. Reading it has checked everything but raw control codes in strings.
    pub fn is_well_formed(&self) -> bool {
        // With no early exit, this compiles to vector instructions.
        let lowest_byte = self.line.iter().fold(u8::MAX, |lowest, &byte| lowest.min(byte));
        lowest_byte >= b' ' || is_json(self.line)
    }

    /// Milliseconds since 1970.
    pub fn time(&self) -> Option<u64> {
        Some(humantime::parse_rfc3339(&self.timestamp).ok()?.duration_since(UNIX_EPOCH).ok()?.as_millis() as u64)
    }

    /// `None` for what is no part of the conversation: bookkeeping, the system prompt, and hidden commands.
    pub fn role(&self) -> Option<Role> {
        match self.body {
            Body::User(_) => Some(Role::User),
            Body::Assistant(_) => Some(Role::Assistant),
            Body::ToolResult(_) => Some(Role::ToolResult),
            Body::BashExecution { is_hidden: false, .. } => Some(Role::BashExecution),
            Body::Custom { .. } => Some(Role::Custom),
            Body::BranchSummary(_) | Body::Compaction(_) => Some(Role::Summary),
            _ => None,
        }
    }

    /// Whether it records a call that a script made, which the model neither wrote so nor saw.
    pub fn is_script_call(&self) -> bool {
        matches!(self.body, Body::Assistant(Reply { script_result: Some(_), .. }))
    }

    /// The whole of pi's system message.
    pub fn system_message(&self) -> Option<Json<'a>> {
        matches!(self.body, Body::System { .. }).then(|| message_in(self.line)).flatten()
    }

    /// The result that it is, or that it holds beside a script's call.
    pub fn into_result(self) -> Option<ToolResult<'a>> {
        match self.body {
            Body::ToolResult(result) => Some(result),
            Body::Assistant(reply) => reply.script_result.map(|result| *result),
            _ => None,
        }
    }

    pub fn tool_result(&self) -> Option<&ToolResult<'a>> {
        if let Body::ToolResult(result) = &self.body { Some(result) } else { None }
    }

    pub fn tool_name(&self) -> Option<&str> {
        self.tool_result().map(|result| &*result.tool).filter(|tool| !tool.is_empty())
    }

    /// A message's content, or an edit's replacement.
    pub fn blocks(&self) -> &[Block<'a>] {
        match &self.body {
            Body::User(blocks)
            | Body::Assistant(Reply { blocks, .. })
            | Body::ToolResult(ToolResult { blocks, .. })
            | Body::Custom { blocks, .. }
            | Body::ContextEdit { replacement: Some(blocks), .. } => blocks,
            _ => &[],
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall<'a>> {
        self.blocks().iter().filter_map(Block::call)
    }

    pub fn image_count(&self) -> usize {
        self.blocks().iter().filter(|block| matches!(block, Block::Image { .. })).count()
    }

    /// Its plain text blocks, without notices, thinking or calls.
    pub fn said(&self) -> Cow<'_, str> {
        let mut text = Cow::Borrowed("");
        self.blocks().iter().filter_map(Block::text).for_each(|piece| append(&mut text, piece.into()));
        text
    }

    /// Everything the entry says, with the tool calls whose name `shows_call` accepts. It adds only
    /// punctuation, so every word of it occurs in the line.
    pub fn text(&self, shows_call: impl Fn(&str) -> bool) -> Cow<'_, str> {
        self.text_with(shows_call, Cow::Borrowed)
    }

    /// [`Self::text`], with everything but the calls passed through `rewrite`.
    pub fn text_with<'s>(
        &'s self,
        shows_call: impl Fn(&str) -> bool,
        rewrite: impl Fn(&'s str) -> Cow<'s, str>,
    ) -> Cow<'s, str> {
        let mut text = Cow::Borrowed("");
        for block in self.blocks() {
            match block {
                Block::Text(piece) | Block::Notice(piece) | Block::Thinking(Thinking { text: piece, .. }) => {
                    append(&mut text, rewrite(piece));
                }
                Block::Call(call) if shows_call(&call.name) => append(&mut text, format!("→ {}", call.text()).into()),
                Block::Call(_) | Block::Image { .. } => {}
            }
        }
        match &self.body {
            Body::Assistant(Reply { error_message: Some(piece), .. })
            | Body::BranchSummary(piece)
            | Body::Compaction(Compaction { summary: piece, .. }) => append(&mut text, rewrite(piece)),
            Body::Assistant(Reply { script_result: Some(result), .. }) => {
                result.blocks.iter().filter_map(Block::text).for_each(|piece| append(&mut text, rewrite(piece)));
            }
            Body::BashExecution { command, output, .. } => {
                append(&mut text, rewrite(command));
                append(&mut text, rewrite(output));
            }
            _ => {}
        }
        text
    }
}

/// The `message` of one of pi's lines.
pub(super) fn message_in(line: &[u8]) -> Option<Json<'_>> {
    #[derive(Deserialize)]
    struct Record<'a> {
        #[serde(borrow)]
        message: Json<'a>,
    }
    Some(serde_json::from_slice::<Record>(line).ok()?.message)
}

pub(super) fn content_id(line: &[u8]) -> String {
    Sha256::digest(line)[..4].iter().map(|byte| format!("{byte:02x}")).collect()
}
