//! One line of a session, in formats 1 to 3, parsed without copying what it can borrow.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use super::json_text::{JsonText, flatten};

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

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Entry<'a> {
    #[serde(rename = "type")]
    pub kind: JsonText<'a>,
    pub id: Option<JsonText<'a>>,
    pub timestamp: Option<JsonText<'a>>,
    pub message: Option<Message<'a>>,
    pub summary: Option<JsonText<'a>>,
    #[serde(deserialize_with = "blocks")]
    pub content: Vec<Block<'a>>,
    #[serde(skip)]
    line: &'a [u8],
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Message<'a> {
    pub role: JsonText<'a>,
    #[serde(deserialize_with = "blocks")]
    pub content: Vec<Block<'a>>,
    pub tool_name: Option<JsonText<'a>>,
    pub is_error: Option<bool>,
    pub error_message: Option<JsonText<'a>>,
    pub summary: Option<JsonText<'a>>,
    pub command: Option<JsonText<'a>>,
    pub output: Option<JsonText<'a>>,
    pub exclude_from_context: Option<bool>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    pub text: Option<JsonText<'a>>,
    pub thinking: Option<JsonText<'a>>,
    /// A tool call's id.
    pub id: Option<JsonText<'a>>,
    /// A tool call's name.
    pub name: Option<JsonText<'a>>,
    pub arguments: Option<&'a RawValue>,
    pub mime_type: Option<JsonText<'a>>,
    /// An image in base64.
    pub data: Option<JsonText<'a>>,
}

/// Content is a string, a list of blocks or null.
fn blocks<'de: 'a, 'a, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Block<'a>>, D::Error> {
    struct BlocksVisitor;
    impl<'de> Visitor<'de> for BlocksVisitor {
        type Value = Vec<Block<'de>>;

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("a string or content blocks")
        }

        fn visit_none<E>(self) -> Result<Self::Value, E> {
            Ok(Vec::new())
        }

        fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
            deserializer.deserialize_bytes(self)
        }

        fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
            Ok(vec![Block { text: Some(JsonText::borrowed(bytes)), ..Block::default() }])
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
            Ok(vec![Block { text: Some(JsonText::copied(bytes)), ..Block::default() }])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
            let mut blocks = Vec::with_capacity(2);
            while let Some(block) = items.next_element()? {
                blocks.push(block);
            }
            Ok(blocks)
        }
    }
    deserializer.deserialize_option(BlocksVisitor)
}

impl<'a> Entry<'a> {
    /// `None` for a malformed line. Valid JSON of an unknown shape gives an entry with no role.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        match serde_json::from_slice::<Self>(line) {
            Ok(entry) => Some(Self { line, ..entry }),
            Err(_) => serde_json::from_slice::<IgnoredAny>(line).ok().map(|_| Self { line, ..Self::default() }),
        }
    }

    /// Version 1 entries have no id, so they get one from their content.
    pub fn id(&self) -> Cow<'_, str> {
        match &self.id {
            Some(id) => Cow::Borrowed(id),
            None => Sha256::digest(self.line)[..4].iter().map(|byte| format!("{byte:02x}")).collect(),
        }
    }

    pub fn timestamp(&self) -> &str {
        self.timestamp.as_deref().unwrap_or_default()
    }

    pub fn tool_name(&self) -> Option<&str> {
        self.message.as_ref()?.tool_name.as_deref()
    }

    /// `None` for what is no part of the conversation: bookkeeping, the system prompt, and `!!`
    /// commands, which the user hid from the model.
    pub fn role(&self) -> Option<Role> {
        match (&*self.kind, &self.message) {
            ("compaction" | "branch_summary", _) => Some(Role::Summary),
            ("custom_message", _) => Some(Role::Custom),
            ("message", Some(message)) if message.exclude_from_context != Some(true) => match &*message.role {
                "hookMessage" => Some(Role::Custom),
                "compactionSummary" | "branchSummary" => Some(Role::Summary),
                name => Role::from_name(name),
            },
            _ => None,
        }
    }

    pub fn blocks(&self) -> &[Block<'a>] {
        self.message.as_ref().map_or(&self.content, |message| &message.content)
    }

    /// Everything the entry says, with the tool calls whose name `shows_call` accepts. It adds only
    /// punctuation, so every word of it occurs in the line.
    pub fn text(&self, shows_call: impl Fn(&str) -> bool) -> Cow<'_, str> {
        fn append<'t>(text: &mut Cow<'t, str>, piece: Option<&'t str>) {
            match piece {
                Some(piece) if text.is_empty() => *text = Cow::Borrowed(piece),
                Some(piece) if !piece.is_empty() => text.to_mut().extend(["\n", piece]),
                _ => {}
            }
        }
        let mut text = Cow::Borrowed(self.summary.as_deref().unwrap_or_default());
        for block in self.blocks() {
            append(&mut text, block.thinking.as_deref());
            append(&mut text, block.text.as_deref());
            if let (Some(name), Some(arguments)) = (block.name.as_deref(), block.arguments)
                && shows_call(name)
            {
                let separator = if text.is_empty() { "→ " } else { "\n→ " };
                text.to_mut().extend([separator, name, " "]);
                flatten(arguments, 0, text.to_mut());
            }
        }
        if let Some(message) = &self.message {
            for piece in [&message.summary, &message.command, &message.output, &message.error_message] {
                append(&mut text, piece.as_deref());
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> (Option<Role>, String) {
        let entry = Entry::parse(line.as_bytes()).unwrap();
        (entry.role(), entry.text(|_| true).into_owned())
    }

    #[test]
    fn calls_and_errors_read_as_text() {
        let line = r#"{"type":"message","message":{"role":"assistant","errorMessage":"overloaded","content":[
            {"type":"text","text":"Fixing."},{"type":"toolCall","name":"edit","arguments":{"path":"a\\b","edits":[{"n":1}]}}]}}"#;
        assert_eq!(read(line).1, "Fixing.\n→ edit \npath: a\\b\nedits: \n- \nn: 1\noverloaded");
    }

    #[test]
    fn a_lone_surrogate_is_replaced() {
        let line = r#"{"type":"message","message":{"role":"user","content":"cut \ud83d here"}}"#;
        assert_eq!(read(line), (Some(Role::User), "cut \u{fffd} here".into()));
    }

    #[test]
    fn old_names_hidden_commands_and_strange_shapes() {
        assert_eq!(read(r#"{"type":"message","message":{"role":"hookMessage","content":null}}"#).0, Some(Role::Custom));
        assert_eq!(read(r#"{"type":"message","message":{"role":"bashExecution","excludeFromContext":true}}"#).0, None);
        assert_eq!(read(r#"{"type":"future","content":7}"#).0, None);
        assert!(Entry::parse(br#"{"type":"message","message":{"role"}"#).is_none());
    }
}
