//! A branch under construction, for the tests of everything that reads a transcript.

use serde_json::{Value, json};

use super::{Event, Protect, Transcript};
use crate::bill::Bill;

/// Its clock stands at 0.
pub struct Branch {
    pub transcript: Transcript,
    pub bill: Bill,
    pub lines: Vec<String>,
    /// These go on each reply.
    pub model: String,
    pub usage: Value,
    pub thinks: bool,
}

pub fn text(tag: &str, lines: usize) -> String {
    (0..lines).map(|line| format!("{tag} line {line:04} {}\n", "-".repeat(30))).collect()
}

impl Default for Branch {
    fn default() -> Self {
        Self::new()
    }
}

impl Branch {
    pub fn new() -> Self {
        Self::protecting(&[])
    }

    pub fn protecting(patterns: &[&str]) -> Self {
        let protect = Protect::new(&patterns.iter().map(|&pattern| pattern.to_owned()).collect::<Vec<_>>()).unwrap();
        let transcript = Transcript::new("/home/me/app", protect);
        Self {
            transcript,
            bill: Bill::default(),
            lines: Vec::new(),
            model: "m".into(),
            usage: Value::Null,
            thinks: false,
        }
    }

    /// Another branch made from the same entries.
    pub fn resumed(&self) -> Self {
        let mut resumed = Self { lines: self.lines.clone(), model: self.model.clone(), ..Self::new() };
        self.lines.iter().for_each(|line| resumed.follow(line));
        resumed
    }

    pub fn push(&mut self, mut entry: Value) -> String {
        let id = format!("{:08x}", self.lines.len());
        entry["id"] = json!(id);
        entry["timestamp"] = entry.get("timestamp").cloned().unwrap_or(json!("1970-01-01T00:00:00.000Z"));
        self.lines.push(entry.to_string());
        self.follow(&entry.to_string());
        id
    }

    fn follow(&mut self, line: &str) {
        self.bill.follow(Event::parse(line.as_bytes()), &mut self.transcript);
    }

    /// One of pi-stow's own entries.
    pub fn custom(&mut self, name: &str, data: Value) -> String {
        self.push(json!({"type": "custom", "customType": format!("pi-stow.{name}"), "data": data}))
    }

    pub fn note(&mut self, learnt: &str, now: &str) {
        self.call("history_note", json!({"learnt": learnt, "now": now}), "Noted.");
    }

    pub fn message(&mut self, message: Value) -> String {
        self.push(json!({"type": "message", "message": message}))
    }

    pub fn prompt(&mut self, text: &str) -> String {
        self.message(json!({"role": "user", "content": text}))
    }

    fn reply(&mut self, block: Value) -> String {
        let thinking = self.thinks.then(|| json!({"type": "thinking", "thinking": "Hm.", "thinkingSignature": "s"}));
        let content: Vec<Value> = thinking.into_iter().chain([block]).collect();
        self.message(json!({"role": "assistant", "model": self.model, "content": content, "usage": self.usage}))
    }

    pub fn say(&mut self, text: &str) -> String {
        self.reply(json!({"type": "text", "text": text}))
    }

    pub fn wait(&mut self, turns: usize) {
        (0..turns).for_each(|_| drop(self.say("Thinking it over.")));
    }

    pub fn call_with(&mut self, tool: &str, arguments: Value, mut result: Value) -> String {
        self.reply(json!({"type": "toolCall", "id": "c", "name": tool, "arguments": arguments}));
        (result["role"], result["toolCallId"], result["toolName"]) = (json!("toolResult"), json!("c"), json!(tool));
        self.message(result)
    }

    pub fn call(&mut self, tool: &str, arguments: Value, output: &str) -> String {
        self.call_with(tool, arguments, json!({"content": [{"type": "text", "text": output}]}))
    }

    pub fn read(&mut self, path: &str, lines: usize) -> String {
        self.call("read", json!({"path": path}), &text(path, lines))
    }

    pub fn bash(&mut self, command: &str, output: &str) -> String {
        self.call("bash", json!({"command": command}), output)
    }

    pub fn fail(&mut self, command: &str) -> String {
        self.fail_with(command, &text("error", 50))
    }

    pub fn fail_with(&mut self, command: &str, output: &str) -> String {
        let content = format!("{output}\n\nCommand exited with code 1");
        self.call_with("bash", json!({"command": command}), json!({"content": content, "isError": true}))
    }

    pub fn edit(&mut self, path: &str, old: &str) {
        self.call("edit", json!({"path": path, "edits": [{"oldText": "?"}, {"oldText": old}]}), "ok");
    }

    pub fn replace(&mut self, path: &str, old: &str, new: &str) {
        self.call("edit", json!({"path": path, "edits": [{"oldText": old, "newText": new}]}), "ok");
    }

    pub fn checkpoint(&mut self, summary: &str, first_kept: Option<&str>) {
        let details = json!({"stow": {"version": 1}});
        self.push(
            json!({"type": "compaction", "summary": summary, "firstKeptEntryId": first_kept, "details": details}),
        );
    }
}
