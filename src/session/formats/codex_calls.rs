//! Codex's tool calls, in pi's terms.
//!
//! Current models call one tool, `exec`, with a script. What that script ran and patched is recorded only as events.

use memchr::memmem;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::session::json::{Json, JsonText};
use crate::session::message::{Block, ToolCall, ToolResult};

/// How the id of a script's call starts. The event of any other call repeats a `response_item`.
const SCRIPT_CALL: &str = "exec-";
/// An event names its call within this much of its start.
const IDS_BYTES: usize = 400;

#[derive(Deserialize)]
struct Record<'a> {
    #[serde(borrow)]
    payload: Event<'a>,
}

/// Earlier releases have these fields in the event itself, and current ones in its `item`.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Event<'a> {
    item: Json<'a>,
    #[serde(rename = "type")]
    kind: JsonText<'a>,
    id: Option<JsonText<'a>>,
    call_id: JsonText<'a>,
    status: JsonText<'a>,
    command: Json<'a>,
    cwd: JsonText<'a>,
    aggregated_output: Option<JsonText<'a>>,
    stdout: JsonText<'a>,
    exit_code: Json<'a>,
    changes: Json<'a>,
}

/// Judges an event by its first bytes.
pub fn may_be_script_call(event: &[u8]) -> bool {
    memmem::find(&event[..event.len().min(IDS_BYTES)], SCRIPT_CALL.as_bytes()).is_some()
}

/// The command or patch that an event reports of a script, and its result. `None` for a patch that changed nothing.
pub fn from_event(line: &[u8]) -> Option<(ToolCall<'_>, ToolResult<'_>)> {
    let outer = serde_json::from_slice::<Record>(line).ok()?.payload;
    let event = outer.item.clone().into_parsed().unwrap_or(outer);
    let id = Some(event.id.unwrap_or(event.call_id)).filter(|id| id.starts_with(SCRIPT_CALL))?;
    let is_refused = matches!(&*event.status, "failed" | "declined");
    let (name, arguments) = match &*event.kind {
        "FileChange" | "patch_apply_end" if !is_refused => ("apply_patch", json!(patch_of(&event.changes.parse()?)?)),
        "CommandExecution" | "exec_command_end" if &*event.status != "declined" => {
            ("exec_command", json!({ "command": event.command.parse::<Value>()?, "workdir": folder_of(&event.cwd) }))
        }
        _ => return None,
    };
    let arguments = Json::from(arguments);
    let in_pi_terms = in_pi_terms(name, &arguments);
    let exit_code = event.exit_code.parse::<i64>();
    let result = ToolResult {
        call_id: id.clone(),
        blocks: vec![Block::Text(event.aggregated_output.unwrap_or(event.stdout))],
        is_error: is_refused || exit_code.is_some_and(|code| code != 0),
        exit_code: exit_code.or(is_refused.then_some(1)),
        ..ToolResult::default()
    };
    Some((ToolCall { id, name: name.into(), arguments, in_pi_terms }, result))
}

/// The changes, spelled as a call to `apply_patch` spells them.
fn patch_of(changes: &Value) -> Option<String> {
    let mut patch = String::from("*** Begin Patch\n");
    for (path, change) in changes.as_object()? {
        let field = |name: &str| change[name].as_str().unwrap_or_default();
        match field("type") {
            "add" => {
                patch += &format!("*** Add File: {path}\n");
                patch.extend(field("content").lines().flat_map(|line| ["+", line, "\n"]));
            }
            "delete" => patch += &format!("*** Delete File: {path}\n"),
            _ => {
                patch += &format!("*** Update File: {path}\n");
                patch.extend(change["move_path"].as_str().map(|to| format!("*** Move to: {to}\n")));
                patch.extend(field("unified_diff").lines().flat_map(|line| [line, "\n"]));
            }
        }
    }
    Some(patch + "*** End Patch")
}

/// Current releases record a folder as a `file:` URL.
fn folder_of(recorded: &str) -> String {
    let path = Url::parse(recorded).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
    path.map_or_else(|| recorded.to_owned(), |path| path.to_string_lossy().into_owned())
}

/// The same call to one of pi's tools.
pub fn in_pi_terms(name: &str, arguments: &Json) -> Option<(&'static str, Json<'static>)> {
    let patch = |text: &str| Some(("edit", json!({ "patch": text }).into()));
    match name {
        "apply_patch" => match arguments.parse::<Value>()? {
            Value::String(text) => patch(&text),
            wrapped => patch(wrapped["input"].as_str()?),
        },
        "view_image" => Some(("read", json!({ "path": arguments.parse::<Value>()?["path"] }).into())),
        "exec_command" | "shell_command" | "shell" | "local_shell_call" | "container.exec" => {
            let arguments: Value = arguments.parse()?;
            let command = arguments.get("cmd").or(arguments.get("command"))?;
            let words: Vec<&str> = command.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
            let command = match (command.as_str(), &words[..]) {
                (_, ["apply_patch", text]) => return patch(text),
                (Some(script), _) | (_, &[_, _, script]) if script.starts_with("apply_patch <<") => {
                    return patch(script);
                }
                (Some(script), _) | (_, &[_, "-lc" | "-c", script] | &[.., "-Command", script]) => script.to_owned(),
                (None, words) => words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" "),
            };
            let command = match arguments["workdir"].as_str().filter(|folder| !folder.is_empty()) {
                Some(folder) => format!("cd {} && {command}", quoted(folder)),
                None => command,
            };
            let shell = if words.contains(&"-Command") { "powershell" } else { "bash" };
            Some((shell, json!({ "command": command }).into()))
        }
        _ => None,
    }
}

fn quoted(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "/._-,=:".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
