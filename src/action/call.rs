//! What a call asks for, before its result says what came of it.

use regex::regex;
use serde::Deserialize;

use super::tool::Tool;
use crate::session::{Json, ToolCall};
use crate::shell::{Command, Run, identity, resolve};
use crate::text::cut::{char_count, head};

/// Enough for a secret to be whole when it is redacted, before the subject is cut shorter.
const SUBJECT_CHARS: usize = 2_000;

/// A tool call in pi's terms, whichever agent made it.
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub id: String,
    pub tool: Tool,
    pub name: String,
    /// The size of the arguments.
    pub chars: usize,
    /// As it was written.
    pub command: Option<String>,
    pub path: Option<String>,
    /// What an edit replaces, and with what.
    pub replacements: Vec<(String, String)>,
    /// What `write` puts into the file.
    pub content: Option<String>,
    /// The arguments as JSON, of a tool that neither runs a command nor edits.
    pub arguments: String,
    /// The id of the running command that it asks after.
    pub polls: Option<String>,
    pub(super) parsed: Option<Command>,
    /// The pattern, query or URL of a call with no command.
    topic: Option<String>,
    pub(super) offset: Option<usize>,
    pub(super) limit: Option<usize>,
    /// The files that a patch names.
    pub(super) patched: Vec<String>,
    pub(super) asks_for_background: bool,
}

/// What a call is about, for a line that stands for it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// Without a leading `cd` to the working directory.
    Command(String),
    /// Absolute.
    Path(String),
    /// A pattern, query or URL, and the absolute path that it applies to.
    Topic(String, Option<String>),
    Arguments(String),
}

/// Other programs write sessions too, so no field has a fixed type.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Arguments<'a> {
    #[serde(alias = "file_path", alias = "filePath")]
    path: Json<'a>,
    command: Json<'a>,
    offset: Json<'a>,
    limit: Json<'a>,
    #[serde(alias = "old_string", alias = "old_text")]
    old_text: Json<'a>,
    #[serde(alias = "new_string", alias = "new_text")]
    new_text: Json<'a>,
    edits: Json<'a>,
    content: Json<'a>,
    patch: Json<'a>,
    input: Json<'a>,
    pattern: Json<'a>,
    query: Json<'a>,
    url: Json<'a>,
    #[serde(rename = "session_id")]
    session_id: Json<'a>,
    #[serde(alias = "run_in_background", alias = "background")]
    run_in_background: Json<'a>,
}

fn text(json: &Json) -> Option<String> {
    json.text().map(|text| text.0.into_owned())
}

impl Call {
    pub fn of(call: &ToolCall) -> Self {
        Self::new(&call.id, call.tool(), call.pi_arguments())
    }

    /// A call of the tool that pi knows by `name`.
    pub fn new(id: &str, name: &str, json: &Json) -> Self {
        let tool = Tool::named(name);
        let arguments: Arguments = json.parse().unwrap_or_default();
        // Some models send the list of edits as a JSON string, which pi accepts.
        let quoted_edits = text(&arguments.edits);
        let edits: Vec<Arguments> =
            serde_json::from_str(quoted_edits.as_deref().unwrap_or(arguments.edits.raw())).unwrap_or_default();
        let patch = text(&arguments.patch).or_else(|| text(&arguments.input)).unwrap_or_default();
        let patched =
            regex!(r"(?m)^(?:\*\*\* (?:(?:Update|Add|Delete) File|Move to): |\+\+\+ b/)(.+)$").captures_iter(&patch);
        let patched = patched.map(|found| found[1].trim().to_owned());
        let replacement = |edit: &Arguments| Some((text(&edit.old_text)?, text(&edit.new_text).unwrap_or_default()));
        let replacements = edits.iter().chain([&arguments]).filter_map(replacement);
        let command = text(&arguments.command);
        let has_own_fields = tool.is_shell() || matches!(tool, Tool::Edit | Tool::Write);
        Self {
            id: id.to_owned(),
            tool,
            name: name.to_owned(),
            chars: char_count(json.raw()),
            parsed: command.as_deref().and_then(|command| parse(tool, command)),
            polls: arguments.session_id.parse::<u64>().map(|id| id.to_string()),
            path: text(&arguments.path),
            replacements: replacements.filter(|(old, _)| !old.is_empty()).collect(),
            content: (tool == Tool::Write).then(|| text(&arguments.content)).flatten(),
            arguments: if has_own_fields { "" } else { json.raw() }.to_owned(),
            topic: [&arguments.pattern, &arguments.query, &arguments.url].into_iter().find_map(text),
            offset: arguments.offset.parse(),
            limit: arguments.limit.parse(),
            patched: patched.chain(edits.iter().filter_map(|edit| text(&edit.path))).collect(),
            asks_for_background: arguments.run_in_background.is_true(),
            command,
        }
    }

    pub fn subject(&self, cwd: &str) -> Subject {
        let start = |text: &str| head(text, SUBJECT_CHARS).to_owned();
        let path = self.path.as_ref().or(self.patched.first()).map(|path| resolve(cwd, head(path, SUBJECT_CHARS)));
        match (&self.command, &self.topic, path) {
            (Some(command), ..) => match self.parsed.as_ref().map(|parsed| parsed.without_cd(command, cwd)) {
                Some((folder, rest)) if identity(&folder) == identity(cwd) => Subject::Command(start(rest)),
                _ => Subject::Command(start(command)),
            },
            (_, Some(topic), path) => Subject::Topic(start(topic), path),
            (.., Some(path)) => Subject::Path(path),
            _ => Subject::Arguments(start(&self.arguments)),
        }
    }

    /// Whether it is a tool that changes part of a file.
    pub(super) fn is_edit(&self) -> bool {
        self.name.contains("edit") || !self.replacements.is_empty() || !self.patched.is_empty()
    }

    /// Whether its arguments say what it puts into a file.
    pub fn writes_file(&self) -> bool {
        self.tool == Tool::Write || self.is_edit()
    }

    pub fn is_ranged_read(&self) -> bool {
        self.tool == Tool::Read && self.offset.or(self.limit).is_some()
    }

    /// The programs that a command names.
    pub fn runs(&self, cwd: &str) -> Vec<Run> {
        self.parsed.as_ref().map(|command| command.runs(cwd)).unwrap_or_default()
    }

    /// The instruction files that a command may print, from this machine or another.
    pub fn instruction_files(&self, cwd: &str) -> Vec<String> {
        self.parsed.as_ref().map(|command| command.instruction_files(cwd)).unwrap_or_default()
    }
}

/// Commands, pipes and `&&` are spelt alike in both shells. PowerShell's backslash escapes nothing.
fn parse(tool: Tool, command: &str) -> Option<Command> {
    match tool {
        Tool::Bash => Some(Command::parse(command)),
        Tool::PowerShell => Some(Command::parse(&command.replace('\\', "/"))),
        _ => None,
    }
}
