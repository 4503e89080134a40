//! What a session entry means for the conversation.

use serde::Deserialize;

use super::legacy::Legacy;
use super::pins::PinChange;
use super::speaker::Speaker;
use crate::action::{Call, Printed};
use crate::session::Usage;
use crate::text::cut::char_count;
use crate::text::tokens::estimate;

/// pi's own estimate for an image.
pub const IMAGE_CHARS: usize = 4_800;

#[derive(Clone, Debug, Default)]
pub struct Event {
    pub id: String,
    /// Milliseconds since 1970.
    pub time: Option<u64>,
    pub kind: Kind,
    /// What the provider charged for the request behind it: a reply, a failed attempt, a summary or a refresh.
    pub charged: Option<Usage>,
    /// Whether the provider's fast tier served that request.
    pub is_fast: bool,
    /// The size of its images as they are sent, in base64.
    pub image_bytes: usize,
}

#[derive(Clone, Debug, Default)]
pub enum Kind {
    /// The assistant's answer to one request. It begins a turn.
    Reply(Reply),
    /// A request ended in an error.
    Failed {
        model: String,
        error: String,
    },
    /// pi takes that error for a request that was too long.
    Overflow,
    Output(Output),
    /// Any other part of the conversation.
    Message {
        speaker: Speaker,
        text: String,
        images: usize,
        /// What the agent's own program or an editor added to it.
        notice_chars: usize,
    },
    System {
        chars: usize,
        changes_tools: bool,
        /// The size of each of pi-stow's tools that it adds, and 0 for each that it removes.
        our_tools: Vec<(&'static str, usize)>,
    },
    /// `text` and `chars` are the replacement's.
    Edit {
        target: String,
        text: String,
        chars: usize,
        is_ours: bool,
    },
    /// Another extension changed a message on its way to the model, which was given `text`.
    Masked {
        target: String,
        text: String,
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
    Aside {
        aside: Aside,
        chars: usize,
    },
    /// The user asked for a checkpoint, with words for the agent's note.
    Wish(String),
    /// The session starts from the hand-over of another.
    Continued(Legacy),
    /// The user went back to before a checkpoint.
    WentBack,
    /// The user pinned a rule or a file, or took a pin away.
    Pin(PinChange),
    StatsCleared,
    #[default]
    Other,
}

/// What pi-stow itself says to the agent. It joins a message that is sent anyway, until the next compaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Aside {
    NoteRequest,
    /// Which pins have come or gone.
    Pins,
    /// The others are messages of their own that earlier releases left in sessions. This asked for a note as text.
    TextNoteRequest,
    /// It followed a note that came with no call.
    GoOn,
    Pictures,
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
    /// Whether it took the place of a summary that plain pi would have made too.
    pub stands_in: bool,
    /// The size at which pi would have compacted.
    pub token_limit: Option<usize>,
    /// Whether it is a single message, with no turn after it, because the provider refuses the usual shape.
    pub plain: bool,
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
    pub is_error: bool,
    pub is_ending_unknown: bool,
    pub running_as: Option<String>,
    pub user_said: Option<String>,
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
        let Output { is_error, is_ending_unknown, .. } = *output;
        Self { text: &output.text, is_error, is_ending_unknown, is_cut: output.cut.is_some() }
    }
}

impl Event {
    /// The size of a message's content.
    pub fn chars(&self) -> Option<usize> {
        match &self.kind {
            Kind::Reply(reply) => Some(reply.said_chars() + reply.calls.iter().map(|call| call.chars).sum::<usize>()),
            Kind::Output(output) => Some(output.chars()),
            Kind::Message { text, images, notice_chars, .. } => {
                Some(char_count(text) + notice_chars + images * IMAGE_CHARS)
            }
            Kind::Aside { chars, .. } => Some(*chars),
            _ => None,
        }
    }
}

impl From<Kind> for Event {
    fn from(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }
}
