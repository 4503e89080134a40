//! One thing that was said, and who said it. A session that carries on another stores these.

use std::borrow::Cow;

use regex::regex;
use serde::{Deserialize, Serialize};

use crate::session::Role;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Speaker {
    User,
    /// The user, through the question tool of this name.
    Answer(String),
    #[default]
    Agent,
    /// The agent, in what a note says that it has learnt.
    Note,
    /// A command that the user ran, and its output.
    UserCommand,
    /// An extension, in the user's name. It may be passing on what the user wrote elsewhere.
    Relay,
    Extension(String),
    BranchSummary,
    /// The record that `/stow continue` starts a session with.
    HandOver,
}

impl Speaker {
    pub fn role(&self) -> Role {
        match self {
            Self::User | Self::Relay => Role::User,
            Self::Answer(_) => Role::ToolResult,
            Self::Agent | Self::Note => Role::Assistant,
            Self::UserCommand => Role::BashExecution,
            Self::Extension(_) | Self::HandOver => Role::Custom,
            Self::BranchSummary => Role::Summary,
        }
    }

    /// Whether it tells the agent what to do.
    pub fn is_prompt(&self) -> bool {
        matches!(self, Self::User | Self::Answer(_) | Self::Relay)
    }
}

/// One message, the text of a reply, or a note.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Utterance {
    pub id: String,
    pub speaker: Speaker,
    pub text: String,
    pub images: usize,
    /// It was said in the middle of a task: by the agent before a call, or by the user before the agent had finished.
    pub is_mid_task: bool,
    /// The agent had changed files in the task that it belongs to.
    pub follows_changes: bool,
    /// What an answer answers.
    pub question: Option<String>,
    #[serde(skip)]
    pub position: usize,
    /// The replies so far, itself included.
    #[serde(skip)]
    pub turn: usize,
    /// It was said in a session that this one carries on.
    #[serde(skip)]
    pub is_inherited: bool,
}

/// A skill that the user invoked. pi puts its text into the prompt.
#[derive(Debug)]
pub struct Skill<'a> {
    pub name: &'a str,
    /// The whole `<skill>` element.
    pub text: &'a str,
    /// What the user typed after the skill's name.
    pub arguments: &'a str,
}

impl Utterance {
    /// Its text, with an invoked skill as the user typed it.
    pub fn typed(&self) -> Cow<'_, str> {
        match self.skill() {
            Some(skill) => format!("/skill:{} {}", skill.name, skill.arguments).into(),
            None => self.text.as_str().into(),
        }
    }

    /// The skill that this prompt invokes.
    pub fn skill(&self) -> Option<Skill<'_>> {
        let (name, _) = self.text.strip_prefix("<skill name=\"")?.split_once("\" location=\"")?;
        let closing = regex!(r"\n</skill>(?:\n\n|\z)").find(&self.text)?;
        let (text, arguments) = self.text.split_at(closing.end());
        matches!(self.speaker, Speaker::User | Speaker::Relay).then(|| Skill { name, text: text.trim_end(), arguments })
    }
}
