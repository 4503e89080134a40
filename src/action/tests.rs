//! Search, the listing, the hand-over and the report have to agree on what each call did, in every format and shell.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::AtomicU64;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use crate::checkpoint::{HAND_OVER_BYTES, hand_over};
use crate::history::{ListRequest, Scope, SearchRequest, list, search};
use crate::session::{Agent, Scan, Session};
use crate::testing::seeded;
use crate::{Cancel, report};

/// Commands, and whether each has changed FILE once it has passed or failed.
const COMMANDS: &[(&str, bool, bool)] = &[
    ("sed -i s/a/b/ FILE", true, false),
    ("echo x > FILE && npm test", true, true),
    ("npm run gen && echo x > FILE", true, false),
    ("cat FILE", false, false),
    ("grep -n x FILE", false, false),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum End {
    Passed,
    Failed,
    Blocked,
}

/// A call of the shell and its result, as `agent` records them.
fn turn(agent: Agent, is_powershell: bool, id: &str, command: &str, end: End) -> [Value; 2] {
    let printed = if end == End::Failed { "sed: npm: 1 failed" } else { "Done." };
    let is_error = end != End::Passed;
    match agent {
        Agent::Pi => {
            let name = if is_powershell { "powershell" } else { "bash" };
            let text =
                if end == End::Failed { format!("{printed}\n\nCommand exited with code 1") } else { printed.into() };
            let call = json!({"type": "toolCall", "id": id, "name": name, "arguments": {"command": command}});
            let result =
                json!({"role": "toolResult", "toolCallId": id, "toolName": name, "content": text, "isError": is_error});
            [json!({"role": "assistant", "content": [call]}), result]
        }
        Agent::ClaudeCode => {
            let name = if is_powershell { "PowerShell" } else { "Bash" };
            let text = if end == End::Failed { format!("Exit code 1\n{printed}") } else { printed.into() };
            let call = json!({"type": "tool_use", "id": id, "name": name, "input": {"command": command}});
            let result = json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error});
            [json!({"role": "assistant", "id": id, "content": [call]}), json!({"role": "user", "content": [result]})]
        }
        Agent::Codex => {
            let words = if is_powershell { ["pwsh", "-Command", command] } else { ["bash", "-lc", command] };
            let output = match end {
                End::Blocked => "exec command rejected by user".to_owned(),
                _ => format!("Exit code: {}\nWall time: 1 seconds\nOutput:\n{printed}", u8::from(is_error)),
            };
            let arguments = json!({"command": words}).to_string();
            let call = json!({"type": "function_call", "call_id": id, "name": "shell", "arguments": arguments});
            [call, json!({"type": "function_call_output", "call_id": id, "output": output})]
        }
    }
}

fn session(agent: Agent, turns: Vec<Value>) -> Session {
    let (header, prompt) = match agent {
        Agent::Pi => (json!({"type": "session", "id": "s", "cwd": "/p"}), json!({"role": "user", "content": "Go."})),
        Agent::ClaudeCode => {
            (json!({"type": "mode", "sessionId": "s", "cwd": "/p"}), json!({"role": "user", "content": "Go."}))
        }
        Agent::Codex => (
            json!({"type": "session_meta", "payload": {"id": "s", "cwd": "/p"}}),
            json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Go."}]}),
        ),
    };
    let line = |(index, message): (usize, Value)| {
        let (id, parent) = (format!("e{index}"), index.checked_sub(1).map(|parent| format!("e{parent}")));
        match agent {
            Agent::Pi => json!({"type": "message", "id": id, "parentId": parent, "message": message}),
            Agent::ClaudeCode => json!({"type": message["role"], "uuid": id, "parentUuid": parent, "message": message}),
            Agent::Codex => json!({"type": "response_item", "payload": message}),
        }
    };
    let lines = [header].into_iter().chain([prompt].into_iter().chain(turns).enumerate().map(line));
    let jsonl: String = lines.map(|line| format!("{line}\n")).collect();
    Session::from_memory(Path::new("test"), jsonl.into_bytes()).unwrap()
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn every_view_of_a_session_says_the_same(
        agent in select(&Agent::ALL[..]),
        is_powershell: bool,
        calls in vec((select(COMMANDS), select(&[End::Passed, End::Failed, End::Blocked][..])), 1..6),
    ) {
        let file = |index: usize| format!("f{index}.ts");
        let mut turns = Vec::new();
        let mut changed = BTreeSet::new();
        for (index, &((command, if_passed, if_failed), end)) in calls.iter().enumerate() {
            turns.extend(turn(agent, is_powershell, &format!("c{index}"), &command.replace("FILE", &file(index)), end));
            changed.extend(((end == End::Passed && if_passed) || (end == End::Failed && if_failed)).then(|| file(index)));
        }
        let (sessions, cancel) = ([session(agent, turns)], Cancel::default());

        let is_found_changed = |file: &String| {
            let request = SearchRequest { file: Some(file.clone()), scope: Scope::All, ..SearchRequest::default() };
            search(&Scan::new(&sessions, &cancel), &request).unwrap().hits.iter().any(|hit| hit.snippet.starts_with("changed"))
        };
        prop_assert_eq!(&(0..calls.len()).map(file).filter(is_found_changed).collect::<BTreeSet<_>>(), &changed);

        let listed = list(&sessions, &ListRequest::default(), &cancel).unwrap().sessions.remove(0).edited_files;
        prop_assert_eq!(&listed.into_iter().collect::<BTreeSet<_>>(), &changed);

        let text = hand_over(&sessions[0], HAND_OVER_BYTES, None, &cancel).unwrap().text;
        let part = text.split("\n\n").find(|part| part.contains("files that the agent changed")).unwrap_or_default();
        prop_assert_eq!(&part.lines().skip(1).map(str::to_owned).collect::<BTreeSet<_>>(), &changed);

        let analysis = report::analyze(&sessions, &report::Options::default(), &AtomicU64::default(), &cancel).remove(0).unwrap();
        let tools: Vec<_> = analysis.shares.tools.iter().map(|(name, share)| (name.as_str(), share.entries)).collect();
        prop_assert_eq!(tools, [(if is_powershell { "powershell" } else { "bash" }, calls.len())]);
    }
}
