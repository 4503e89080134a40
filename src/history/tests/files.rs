use serde_json::{Value, json};

use super::support::{request, search_all, session_of, turns_of};
use crate::history::{Scope, SearchRequest};
use crate::session::Session;

fn session(cwd: &str, messages: &[Value]) -> [Session; 1] {
    let entry =
        |(id, message): (usize, &Value)| json!({ "type": "message", "id": format!("e{id}"), "message": message });
    let header = json!({ "type": "session", "id": "s", "cwd": cwd });
    [session_of(&[header].into_iter().chain(messages.iter().enumerate().map(entry)).collect::<Vec<_>>())]
}

fn asks(text: &str) -> Value {
    json!({ "role": "user", "content": text })
}

fn writes(path: &str) -> Value {
    json!({ "role": "assistant", "content": [{ "type": "toolCall", "id": "c", "name": "write", "arguments": { "path": path } }] })
}

fn ends(is_error: bool) -> Value {
    json!({ "role": "toolResult", "toolCallId": "c", "isError": is_error, "content": "So." })
}

#[test]
fn each_turn_gets_a_hit_before_any_gets_two_however_windows_spells_the_path() {
    let messages = [
        [asks("One"), writes(r"src\Pay.ts"), ends(false), asks("Two")],
        [writes(r"c:\p\SRC\pay.ts"), ends(false), writes("/c/p/src/Pay.ts"), ends(false)],
    ]
    .concat();
    let sessions = session(r"C:\p", &messages);
    let all = [
        "changed src/Pay.ts (2 calls), asked: Two",
        "changed SRC/pay.ts, earlier in the same turn",
        "changed src/Pay.ts, asked: One",
    ];
    for file in ["src/Pay.ts", "PAY.ts", r"C:\p\src", "src"] {
        assert_eq!(turns_of(&sessions, file), all, "{file}");
    }
    let two = SearchRequest { file: Some("Pay.ts".into()), limit: Some(2), ..request("", Scope::All) };
    let snippets: Vec<String> = search_all(&sessions, &two).hits.into_iter().map(|hit| hit.snippet).collect();
    assert_eq!(snippets, [all[0], all[2]]);
}

#[test]
fn a_failure_takes_back_only_the_latest_call_with_its_id() {
    let sessions = session("/p", &[asks("One"), writes("a.rs"), ends(false), writes("b.rs"), ends(true)]);
    assert_eq!(turns_of(&sessions, "a.rs"), ["changed a.rs, asked: One"]);
    assert_eq!(turns_of(&sessions, "b.rs"), [""; 0]);
}

#[test]
fn a_note_ranks_above_the_chatter_around_it_and_shows_the_sentence_that_matched() {
    let filler = "The tables of rates have one more column for each of the regions. ".repeat(20);
    let finding = "The ledger's clock causes the drift, so it has to be in UTC.";
    let note = json!({ "learnt": format!("{filler}{finding} {filler}"), "now": "Rates are next." });
    let call = json!({ "type": "toolCall", "id": "c", "name": "history_note", "arguments": note });
    let says = |text: &str| json!({ "role": "assistant", "content": text });
    let mut messages = vec![asks("Look at the ledger clock drift."), says("Let me check the ledger clock drift.")];
    messages.extend([json!({ "role": "assistant", "content": [call] }), says("Clock drift again, in the ledger.")]);
    messages.extend((0..20).map(|_| says("Now the rates.")));
    for query in ["ledger clock drift", "drift", "why does the clock drift"] {
        let hit = &search_all(&session("/p", &messages), &request(query, Scope::All)).hits[0];
        assert!(hit.is_note && hit.snippet == finding && hit.score < 2.0, "{query}: {hit:?}");
    }
}
