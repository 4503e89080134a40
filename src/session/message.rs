//! What a message is made of, whichever agent wrote it: its blocks, a reply's usage, and a tool's result.

use std::borrow::Cow;

use super::json::{Json, JsonText};

/// One part of a message.
#[derive(Clone, Debug)]
pub enum Block<'a> {
    Text(JsonText<'a>),
    /// What the agent's own program adds to the user's words, such as the file that is open in an editor.
    Notice(JsonText<'a>),
    Thinking(Thinking<'a>),
    Call(ToolCall<'a>),
    /// `data` is base64.
    Image {
        mime_type: JsonText<'a>,
        data: JsonText<'a>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Thinking<'a> {
    pub text: JsonText<'a>,
    /// The size of the signature or encrypted reasoning. 0 if the block is not signed.
    pub signature_bytes: usize,
    pub is_redacted: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ToolCall<'a> {
    pub id: JsonText<'a>,
    /// The name and arguments as they were recorded.
    pub name: JsonText<'a>,
    pub arguments: Json<'a>,
    /// The same call to one of pi's tools, if this is another agent's.
    pub(super) in_pi_terms: Option<(&'static str, Json<'a>)>,
}

#[derive(Clone, Debug, Default)]
pub struct Reply<'a> {
    pub blocks: Vec<Block<'a>>,
    pub provider: JsonText<'a>,
    pub model: JsonText<'a>,
    /// The model that answered, where a router chose it.
    pub response_model: Option<JsonText<'a>>,
    pub api: JsonText<'a>,
    pub stop: Stop,
    pub error_message: Option<JsonText<'a>>,
    pub usage: Option<Usage>,
    /// How many blocks of earlier reasoning the provider says that it dropped from this request.
    pub dropped_reasoning: usize,
    /// Set where a reply is written as several lines: its id, or empty if neighbouring lines belong together.
    pub(super) part_of: Option<JsonText<'a>>,
    /// Set where the one call was made by a script that the model wrote. The line holds its result too.
    pub(super) script_result: Option<Box<ToolResult<'a>>>,
}

/// Why a reply ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stop {
    Finished,
    ToolUse,
    Length,
    Error,
    Aborted,
    #[default]
    Unknown,
}

/// Tokens as the provider reported them. `input` leaves out what was read from or written to the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Usage {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    /// The part of `cache_write` that is kept for an hour, at a higher price.
    pub long_cache_write: f64,
    /// Whether the provider's fast tier served the request.
    pub is_fast: bool,
    /// The part of `output` that was reasoning.
    pub reasoning: Option<f64>,
    /// In dollars.
    pub cost: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct ToolResult<'a> {
    pub call_id: JsonText<'a>,
    /// In pi's terms. Other agents name it only in the call, from where [`super::Conversation`] fills it in.
    pub tool: JsonText<'a>,
    pub blocks: Vec<Block<'a>>,
    pub is_error: bool,
    /// The record does not say how the command ended, or says that it is still running.
    pub is_ending_unknown: bool,
    /// The id by which a later call asks after the command, if it is still running.
    pub running_as: Option<String>,
    /// What the user typed in refusing the call.
    pub user_said: Option<String>,
    pub details: Json<'a>,
    /// Where the record has it apart from the text.
    pub(super) exit_code: Option<i64>,
}

impl<'a> Block<'a> {
    /// What it says, if it is plain text.
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn call(&self) -> Option<&ToolCall<'a>> {
        if let Self::Call(call) = self { Some(call) } else { None }
    }
}

impl<'a> ToolCall<'a> {
    /// The name, and then the arguments as `key: value` lines.
    pub fn text(&self) -> String {
        let mut text = format!("{} ", &*self.name);
        self.arguments.flatten(0, &mut text);
        text
    }

    /// The tool's name in pi's terms: `bash`, `powershell`, `read`, `edit`, `write`, `grep`, `find`, `ls`, or else its own.
    pub fn tool(&self) -> &str {
        self.in_pi_terms.as_ref().map_or(&self.name, |(tool, _)| tool)
    }

    /// The arguments that [`Self::tool`] would take. A patch is `edit`'s `patch`.
    pub fn pi_arguments(&self) -> &Json<'a> {
        self.in_pi_terms.as_ref().map_or(&self.arguments, |(_, arguments)| arguments)
    }
}

impl ToolResult<'_> {
    /// Its text blocks as one text.
    pub fn text(&self) -> Cow<'_, str> {
        let mut text = Cow::Borrowed("");
        self.blocks.iter().filter_map(Block::text).for_each(|piece| append(&mut text, piece.into()));
        text
    }

    /// Puts `text` in the place of its text blocks. Images stay.
    pub(super) fn set_text(&mut self, text: String) {
        self.blocks.retain(|block| block.text().is_none());
        self.blocks.insert(0, Block::Text(text.into()));
    }
}

impl Usage {
    /// All that the model read.
    pub fn prompt(self) -> f64 {
        self.input + self.cache_read + self.cache_write
    }
}

pub(super) fn append<'t>(text: &mut Cow<'t, str>, piece: Cow<'t, str>) {
    if text.is_empty() {
        *text = piece;
    } else if !piece.is_empty() {
        text.to_mut().extend(["\n", &piece]);
    }
}
