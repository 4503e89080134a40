//! What the user and the agent said to each other, and what the agent remarked between its calls.

use regex::regex;

use super::call::Call;
use super::event::{Output, Reply, Speaker};

/// One message, or the text of a reply.
#[derive(Debug)]
pub struct Utterance {
    pub id: String,
    pub position: usize,
    /// The replies so far, itself included.
    pub turn: usize,
    pub speaker: Speaker,
    pub text: String,
    pub images: usize,
    /// It was said in the middle of a task: by the agent before a call, or by the user before the agent had finished.
    pub is_mid_task: bool,
    /// What an answer answers.
    pub question: Option<String>,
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
    /// The skill that this prompt invokes.
    pub fn skill(&self) -> Option<Skill<'_>> {
        let (name, _) = self.text.strip_prefix("<skill name=\"")?.split_once("\" location=\"")?;
        let closing = regex!(r"\n</skill>(?:\n\n|\z)").find(&self.text)?;
        let (text, arguments) = self.text.split_at(closing.end());
        matches!(self.speaker, Speaker::User | Speaker::Relay).then(|| Skill { name, text: text.trim_end(), arguments })
    }
}

/// Whom a tool asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Asks {
    TheUser,
    /// Perhaps the user, or perhaps a service, as in `ask_docs`.
    Someone,
}

/// Whom the tool of this name asks, if it asks.
pub(super) fn asks(tool: &str) -> Option<Asks> {
    let name: String = tool.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
    let asks_user = regex!(
        "^(?:ask|questions?|questionnaire|interview|clarify|askfollowupquestion|(?:ask|prompt)(?:user|human)[a-z]*|(?:request|get)?(?:user|human)(?:input|question|feedback))$"
    );
    let may_ask = || name.contains("question") || name.starts_with("ask") || name.contains("askuser");
    if asks_user.is_match(&name) { Some(Asks::TheUser) } else { may_ask().then_some(Asks::Someone) }
}

/// All that was said on a branch.
#[derive(Debug, Default)]
pub struct Dialogue {
    /// Oldest first.
    pub utterances: Vec<Utterance>,
    /// Whether the last reply left the task unfinished.
    pub is_mid_task: bool,
    /// How the messages start that extensions have queued in the user's name.
    relayed: Vec<String>,
    turn: usize,
}

impl Dialogue {
    /// Takes each reply of the agent. One that `has_stalled` is a note with no call, and does not end the task.
    pub(super) fn reply(&mut self, id: &str, position: usize, reply: &Reply, has_stalled: bool) {
        self.turn += 1;
        // What comes with a question is said to the user, as a last reply is.
        self.is_mid_task = has_stalled || !reply.calls.iter().all(|call| asks(&call.tool) == Some(Asks::TheUser));
        if !reply.text.trim().is_empty() {
            self.say(id, position, Speaker::Agent, reply.text.trim(), 0);
        }
        self.is_mid_task = has_stalled || !reply.calls.is_empty();
    }

    pub(super) fn say(&mut self, id: &str, position: usize, mut speaker: Speaker, text: &str, images: usize) {
        if speaker == Speaker::User
            && let Some(at) = self.relayed.iter().position(|start| text.starts_with(start))
        {
            self.relayed.drain(..=at);
            speaker = Speaker::Relay;
        }
        self.utterances.push(Utterance {
            id: id.to_owned(),
            position,
            turn: self.turn,
            speaker,
            text: text.to_owned(),
            images,
            is_mid_task: self.is_mid_task,
            question: None,
        });
    }

    /// Takes each result, of which a question tool's is the user's word.
    pub(super) fn answer(&mut self, id: &str, position: usize, call: &Call, output: &Output) {
        if asks(&output.tool) == Some(Asks::TheUser) && !output.has_failed {
            self.say(id, position, Speaker::Answer(output.tool.clone()), &output.text, output.images);
            self.utterances.last_mut().into_iter().for_each(|last| last.question = Some(call.arguments.clone()));
        }
    }

    /// The next prompt that starts so is an extension's.
    pub(super) fn expect_relayed(&mut self, start: &str) {
        self.relayed.extend((!start.is_empty()).then(|| start.to_owned()));
    }

    /// What another extension took out of the context must not come back through us.
    pub(super) fn edit(&mut self, position: usize, text: &str) {
        if let Ok(at) = self.utterances.binary_search_by_key(&position, |utterance| utterance.position) {
            self.utterances[at].text = text.to_owned();
            self.utterances[at].images = 0;
        }
    }
}
