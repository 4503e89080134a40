//! What a command is parsed into.

use super::call::Call;

#[derive(Clone, Debug)]
pub struct Pipeline {
    /// Never empty.
    pub stages: Vec<Stage>,
    /// What joins it to the next pipeline.
    pub joint: Joint,
    pub is_negated: bool,
    /// Where in its script the next pipeline's text starts, if `&&` or `||` joins them.
    pub joint_end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Joint {
    Then,
    And,
    Or,
    Background,
}

#[derive(Clone, Debug)]
pub struct Stage {
    pub body: Body,
    /// The `NAME=value` words before it.
    pub assignments: Vec<String>,
    /// The names of the wrappers that were removed, outermost first.
    pub wrappers: Vec<String>,
    /// Where a wrapper runs it.
    pub folder: Option<String>,
    /// The file that its output goes to.
    pub output: Option<String>,
    /// The file that it reads as its input.
    pub input: Option<String>,
    /// The text of its here-document.
    pub here_document: Option<String>,
    /// Each `$(…)` and `<(…)` in its words.
    pub substitutions: Vec<Vec<Pipeline>>,
    /// What it runs in a container, on another machine or on each file that it finds.
    pub elsewhere: Vec<Pipeline>,
}

#[derive(Clone, Debug)]
pub enum Body {
    Call(Call),
    Group(Group, Vec<Pipeline>),
    /// Too deep or too tangled to follow.
    Unread,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Group {
    Braces,
    /// `( … )` or `sh -c`.
    Subshell,
    /// With the words that a `for` goes through.
    Loop(Vec<String>),
    /// What may not run at all: `if`, `case` or a function's body.
    Branch,
}

impl Pipeline {
    pub fn of(stage: Stage) -> Self {
        Self { stages: vec![stage], joint: Joint::Then, is_negated: false, joint_end: 0 }
    }
}

impl Stage {
    pub fn of(body: Body) -> Self {
        Self {
            body,
            assignments: Vec::new(),
            wrappers: Vec::new(),
            folder: None,
            output: None,
            input: None,
            here_document: None,
            substitutions: Vec::new(),
            elsewhere: Vec::new(),
        }
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.body {
            Body::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn is_wrapped_in(&self, name: &str) -> bool {
        self.wrappers.iter().any(|wrapper| wrapper == name)
    }

    /// The call, if in a pipe it only passes on lines of its input.
    pub fn filter(&self) -> Option<&Call> {
        self.call().filter(|call| call.is_filter() && !self.is_wrapped_in("xargs") && !self.is_wrapped_in("rtk"))
    }
}
