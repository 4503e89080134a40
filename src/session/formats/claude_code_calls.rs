//! Claude Code's tool calls and their results, in pi's terms.

use regex::regex;
use serde_json::{Value, json};

use crate::session::ending::Ending;
use crate::session::json::Json;
use crate::session::message::ToolResult;

/// A read shows this many lines unless it is given a limit, and does not say that more follow.
const READ_LINES: usize = 2_000;

pub(super) fn in_pi_terms<'a>(name: &str, input: &Json<'a>) -> Option<(&'static str, Json<'a>)> {
    let same = |tool| Some((tool, input.clone()));
    let edit = |edit: &Value| json!({ "oldText": edit["old_string"], "newText": edit["new_string"] });
    let renamed = |tool, rename: &dyn Fn(&Value) -> Value| Some((tool, rename(&input.parse()?).into()));
    match name {
        "Bash" => same("bash"),
        "PowerShell" => same("powershell"),
        "Grep" => same("grep"),
        "Glob" => same("find"),
        "LS" => same("ls"),
        "Read" => renamed("read", &|it| {
            let limit = if it["limit"].is_null() { &json!(READ_LINES) } else { &it["limit"] };
            json!({ "path": it["file_path"], "offset": it["offset"], "limit": limit })
        }),
        "Write" => renamed("write", &|it| json!({ "path": it["file_path"], "content": it["content"] })),
        "Edit" => renamed("edit", &|it| json!({ "path": it["file_path"], "edits": [edit(it)] })),
        "MultiEdit" => renamed("edit", &|it| {
            let edits: Vec<Value> = it["edits"].as_array().into_iter().flatten().map(edit).collect();
            json!({ "path": it["file_path"], "edits": edits })
        }),
        "NotebookEdit" => {
            renamed("edit", &|it| json!({ "path": it["notebook_path"], "edits": [{ "newText": it["new_source"] }] }))
        }
        _ => None,
    }
}

pub(super) fn put_in_pi_terms(result: &mut ToolResult) {
    let text = result.text().into_owned();
    if result.is_error && text.starts_with("The user doesn't want to") {
        result.user_said = text.split_once("the user said:").map(|(_, words)| words.trim().to_owned());
    }
    match &*result.tool {
        // What has no number is Claude Code's own remark, such as that the file has not changed.
        "read" if !result.is_error => {
            result.set_text(text.split('\n').map_while(without_number).collect::<Vec<_>>().join("\n"));
        }
        "bash" | "powershell" if result.is_error => {
            if let Some(heading) = regex!(r"\A(?:Error: )?Exit code (-?[0-9]{1,10})\n?").captures(&text) {
                result.set_text(Ending::with_exit_code(&text[heading[0].len()..], heading[1].parse().unwrap_or(1)));
            }
        }
        "bash" | "powershell" => {
            result.is_ending_unknown = regex!(r"\ACommand [^\n]{0,80}background").is_match(&text);
        }
        _ => {}
    }
}

/// The text after `12→`, or after `12` and a tab.
fn without_number(line: &str) -> Option<&str> {
    let number = line.trim_start_matches(' ');
    let rest = number.trim_start_matches(|char: char| char.is_ascii_digit());
    rest.strip_prefix(['→', '\t']).filter(|_| rest.len() < number.len())
}
