use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::Cancel;
use crate::history::{Scope, SearchRequest, SearchResult, search};
use crate::session::{Agent, Body, Conversation, Scan, Session};

pub fn header(agent: Agent) -> &'static str {
    match agent {
        Agent::Pi => r#"{"type":"session","version":3,"id":"s"}"#,
        Agent::ClaudeCode => r#"{"type":"mode","sessionId":"s","cwd":"/p"}"#,
        Agent::Codex => r#"{"timestamp":"t","type":"session_meta","payload":{"id":"s","cwd":"/p"}}"#,
    }
}

/// A tool's result, spelled as the agent spells it. `quoted` is a JSON string.
pub fn result_line(agent: Agent, index: usize, quoted: &str) -> String {
    let parent = json!(index.checked_sub(1).map(|parent| format!("e{parent}")));
    match agent {
        Agent::Pi => format!(
            r#"{{"type":"message","id":"e{index}","parentId":{parent},"timestamp":"1","message":{{"role":"toolResult","content":{quoted}}}}}"#
        ),
        Agent::ClaudeCode => format!(
            r#"{{"parentUuid":{parent},"type":"user","message":{{"content":[{{"tool_use_id":"c","type":"tool_result","content":{quoted}}}]}},"uuid":"e{index}"}}"#
        ),
        Agent::Codex => format!(
            r#"{{"timestamp":"{index}","type":"response_item","payload":{{"type":"function_call_output","output":{quoted}}}}}"#
        ),
    }
}

pub fn session(jsonl: impl Into<Vec<u8>>) -> Session {
    Session::from_memory(Path::new("test"), jsonl.into()).unwrap()
}

pub fn session_of(lines: &[Value]) -> Session {
    session(jsonl(lines))
}

pub fn jsonl(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub fn write(path: PathBuf, content: impl AsRef<[u8]>) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

pub fn find(path: &Path) -> Vec<Session> {
    Session::find(&[path.to_owned()], None).unwrap().sessions
}

pub fn search_all(sessions: &[Session], request: &SearchRequest) -> SearchResult {
    search(&Scan::new(sessions, &Cancel::default()), request).unwrap()
}

/// What a search by `file` says of each turn.
pub fn turns_of(sessions: &[Session], file: &str) -> Vec<String> {
    let request = SearchRequest { file: Some(file.into()), ..request("", Scope::All) };
    search_all(sessions, &request).hits.into_iter().map(|hit| hit.snippet).collect()
}

pub fn request(query: &str, scope: Scope) -> SearchRequest {
    let mut request = SearchRequest { query: query.into(), scope, limit: Some(1_000), ..Default::default() };
    request.filter.tool_results = true;
    request
}

pub fn run(session: &Session, request: &SearchRequest, adjust: impl Fn(Scan) -> Scan) -> SearchResult {
    search(&adjust(Scan::new(std::slice::from_ref(session), &Cancel::default())), request).unwrap()
}

/// Each entry of the conversation in a few words.
pub fn told(session: &Session) -> Vec<String> {
    let mut told = Vec::new();
    let cancel = Cancel::default();
    let conversation = Conversation::open(session, &cancel).unwrap();
    conversation
        .read(|entry, _| {
            let entry = entry.unwrap();
            told.extend(match &entry.body {
                Body::Assistant(reply) => {
                    let calls: Vec<_> =
                        entry.calls().map(|it| format!("{} {}", it.tool(), it.pi_arguments().raw())).collect();
                    let usage = reply.usage.map(|usage| (usage.input, usage.cache_read));
                    Some(format!("{} {usage:?} {:?}: {}", &*reply.model, reply.stop, calls.join("; ")))
                }
                Body::ToolResult(result) => Some(format!("{} failed={}", &*result.tool, result.is_error)),
                _ => entry.role().map(|role| format!("{}: {}", role.name(), entry.text(|_| true))),
            });
            Ok(())
        })
        .unwrap();
    told
}
