//! A stream of JSON test or build events, as `go test -json` and `cargo --message-format=json` print.
//! Each failure keeps its own events, and output that they carry is shown as text.

use rustc_hash::FxHashSet;
use serde_json::Value;

use crate::compact::document::{Document, Lines, Protection, Role};
use crate::compact::pattern::pattern;
use crate::compact::stage::Stage;

/// Where runners say how a test ended, and what they name it by.
const VERDICTS: &[&str] = &["/Action", "/event", "/result", "/outcome", "/status", "/type", "/message/level"];
const FAILED: &[&str] = &["fail", "failed", "failure", "error", "build-fail", "test:fail", "timeout"];
const NAMES: &[&str] = &["/Package", "/ImportPath", "/Test", "/testID", "/test/id", "/test", "/nodeid", "/data/name"];
/// What a test or a compiler printed.
const OUTPUTS: &[&str] = &["/Output", "/stdout", "/message/rendered"];
/// The last event gives the totals.
const LAST_EVENTS_KEPT: usize = 1;

fn has_failed(event: &Value) -> bool {
    VERDICTS.iter().filter_map(|path| event.pointer(path)?.as_str()).any(|verdict| FAILED.contains(&verdict))
}

/// What the event is about. Empty if it has no name that other events could share.
fn subject_of(event: &Value) -> String {
    let names = NAMES.iter().filter_map(|path| event.pointer(path).filter(|name| !name.is_object()));
    let own_name = event.get("name").filter(|_| event.get("event").is_some());
    names.chain(own_name).map(Value::to_string).collect()
}

/// Go's tests that started and never ended, as after a timeout.
fn unfinished(lines: Lines) -> FxHashSet<String> {
    let mut running = FxHashSet::default();
    for line in lines.iter().filter(|line| pattern!(r#""Action":"(?:run|pass|skip)""#).is_match(line)) {
        match serde_json::from_str::<Value>(line) {
            Ok(event) if event["Action"] == "run" => _ = running.insert(subject_of(&event)),
            Ok(event) => _ = running.remove(&subject_of(&event)),
            Err(_) => {}
        }
    }
    running
}

/// The output that an event carries. If the event also gives the verdict, its other fields come first.
fn as_text(mut event: Value) -> Option<String> {
    let output = OUTPUTS.iter().find_map(|path| event.pointer(path)?.as_str())?.trim_end().to_owned();
    let has_more = event.as_object_mut()?.remove("stdout").is_some();
    Some(if has_more { format!("{event}\n{output}") } else { output })
}

/// Does nothing, and returns false, unless most lines are events and one of them is a failure.
pub fn keep_failed_events(document: &mut Document) -> bool {
    let lines = document.lines;
    let is_event = |line: &str| line.starts_with('{') && line.trim_end().ends_with('}');
    if lines.iter().filter(|line| is_event(line)).count() * 2 < lines.len() {
        return false;
    }
    let parse = |line: &str| serde_json::from_str::<Value>(line).ok();
    let verdict = pattern!(r#": ?"(?:fail|error|build-fail|test:fail|timeout)"#);
    let failures = lines.iter().filter(|line| verdict.is_match(line)).filter_map(|line| parse(line));
    let is_named = |event: &Value| !subject_of(event).is_empty() || event.pointer("/message/rendered").is_some();
    let mut failed: FxHashSet<String> =
        failures.filter(|event| has_failed(event) && is_named(event)).map(|event| subject_of(&event)).collect();
    if failed.is_empty() {
        return false;
    }
    failed.extend(unfinished(lines));

    let rule = document.rule(Stage::Json, "events of failures only", Protection::Quoted);
    let last = lines.last_with_text();
    for (at, line) in lines.numbered().filter(|(_, line)| is_event(line)) {
        let Some(event) = parse(line) else { continue };
        let subject = subject_of(&event);
        let has_failed = has_failed(&event);
        let belongs = has_failed || (!subject.is_empty() && failed.contains(&subject));
        if !belongs {
            if at + LAST_EVENTS_KEPT <= last {
                document.cut(at, rule);
            }
            continue;
        }
        if let Some(text) = as_text(event) {
            document.rewrite(at, &text, rule);
        }
        if has_failed {
            document.set_role(at, Role::Error);
        }
        document.protect(at..at + 1, Protection::Exact);
    }
    true
}
