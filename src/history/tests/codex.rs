use serde_json::{Value, json};

use super::support::{find, jsonl, request, run, search_all, session, session_of, told, turns_of, write};
use crate::Cancel;
use crate::history::Scope;
use crate::session::{Conversation, Session};

fn line(kind: &str, payload: Value) -> Value {
    json!({ "timestamp": "2026-01-01T00:00:00.000Z", "type": kind, "payload": payload })
}

fn item(payload: Value) -> Value {
    line("response_item", payload)
}

fn says(role: &str, text: &str) -> Value {
    item(json!({ "type": "message", "role": role, "content": [{ "type": "input_text", "text": text }] }))
}

fn meta(id: &str, more: Value) -> Value {
    let mut payload = json!({ "id": id, "cwd": "/p" });
    payload.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    line("session_meta", payload)
}

/// With the keys in Codex's own order, by which a line's kind is guessed.
fn as_codex_spells_it(lines: &[Value]) -> Session {
    let spell = |(ordinal, line): (usize, &Value)| {
        let mut payload = line["payload"].clone();
        let kind = payload.as_object_mut().unwrap().remove("type").map(|kind| format!(r#""type":{kind},"#));
        let payload = format!("{{{}{}", kind.unwrap_or_default(), &payload.to_string()[1..]);
        format!(r#"{{"timestamp":"t","ordinal":{ordinal},"type":{},"payload":{payload}}}"#, line["type"])
    };
    session(lines.iter().enumerate().map(spell).collect::<Vec<_>>().join("\n"))
}

fn codex() -> Session {
    let call = |id: &str, name: &str, arguments: Value| {
        item(json!({ "type": "function_call", "call_id": id, "name": name, "arguments": arguments.to_string() }))
    };
    let output = |id: &str, text: &str| item(json!({ "type": "function_call_output", "call_id": id, "output": text }));
    let usage = json!({ "last_token_usage": { "input_tokens": 100, "cached_input_tokens": 70 } });
    session_of(&[
        line("session_meta", json!({ "id": "s", "cwd": "/p" })),
        says("developer", "Rules for the kiln"),
        says("user", "<environment_context>"),
        line("turn_context", json!({ "model": "g", "summary": "auto" })),
        says("user", "Fix the kiln"),
        line("event_msg", json!({ "type": "user_message", "message": "Fix the kiln" })),
        item(json!({ "type": "reasoning", "summary": [], "content": null, "encrypted_content": "x" })),
        call("c1", "exec_command", json!({ "cmd": "make", "workdir": "/p/my src" })),
        call("c2", "shell", json!({ "command": ["bash", "-lc", "ls"] })),
        item(
            json!({ "type": "custom_tool_call", "call_id": "c3", "name": "apply_patch", "input": "*** Add File: a.rs" }),
        ),
        output("c1", "Wall time: 1\nProcess exited with code 2\nOutput:\nno"),
        output("c2", r#"{"output":"Exit code: 1","metadata":{"exit_code":0}}"#),
        output("c3", "Exit code: 0\nOutput:\nExit code: 1"),
        line("event_msg", json!({ "type": "token_count", "info": usage })),
        says("assistant", "Fixed."),
        line("from-the-future", json!(7)),
    ])
}

#[test]
fn codexs_items_become_whole_replies_and_its_events_are_no_hits() {
    let expected = [
        "custom: <environment_context>",
        "user: Fix the kiln",
        r#"g Some((30.0, 70.0)) ToolUse: bash {"command":"cd '/p/my src' && make"}; bash {"command":"ls"}; edit {"patch":"*** Add File: a.rs"}"#,
        "bash failed=true",
        "bash failed=false",
        "edit failed=false",
        "g None Finished: ",
    ];
    assert_eq!(told(&codex()), expected);
    assert_eq!(turns_of(&[codex()], "a.rs"), ["changed a.rs, asked: Fix the kiln"]);
    assert_eq!(run(&codex(), &request("kiln", Scope::Branch), |scan| scan).total_matches, 1);
}

#[test]
fn what_a_script_ran_and_patched_reads_as_calls_with_results() {
    let done = |item: Value| line("event_msg", json!({ "type": "item_completed", "item": item }));
    let changes = |path: &str| json!({ path: { "type": "update", "unified_diff": "-a\n+b\n" } });
    let lines = [
        meta("s", Value::Null),
        says("user", "Fix the kiln"),
        item(json!({ "type": "custom_tool_call", "call_id": "c1", "name": "exec", "input": "run(`make`)" })),
        done(json!({ "type": "FileChange", "id": "exec-1", "changes": changes("/p/a.rs"), "status": "completed" })),
        done(json!({ "type": "FileChange", "id": "exec-2", "changes": changes("/p/b.rs"), "status": "failed" })),
        done(json!({ "type": "FileChange", "id": "call_3", "changes": changes("/p/c.rs"), "status": "completed" })),
        item(json!({ "type": "custom_tool_call_output", "call_id": "c1", "output": "Script completed" })),
        done(
            json!({ "type": "CommandExecution", "id": "exec-4", "command": ["zsh", "-lc", "make"], "cwd": "/p", "exit_code": 2 }),
        ),
        says("assistant", "It fails."),
    ];
    let patch = json!({ "patch": "*** Begin Patch\n*** Update File: /p/a.rs\n-a\n+b\n*** End Patch" });
    let expected = [
        "user: Fix the kiln",
        &format!(r#" None ToolUse: exec "run(`make`)"; edit {patch}; bash {{"command":"cd /p && make"}}"#),
        "edit failed=false",
        "exec failed=false",
        "bash failed=true",
        " None Finished: ",
    ];
    for sessions in [[session_of(&lines)], [as_codex_spells_it(&lines)]] {
        assert_eq!(told(&sessions[0]), expected);
        assert_eq!(turns_of(&sessions, "/p"), ["changed a.rs, asked: Fix the kiln"]);
        assert_eq!(search_all(&sessions, &request("make", Scope::Branch)).total_matches, 1);

        let mut calls = 0;
        let cancel = Cancel::default();
        let sent = Conversation::open(&sessions[0], &cancel).unwrap().as_sent();
        let count = |entry: Option<&crate::session::Entry>, _| {
            calls += entry.unwrap().calls().count();
            Ok(())
        };
        sent.read(count).unwrap();
        assert_eq!(calls, 1);
    }
}

#[test]
fn notices_are_told_from_prompts_by_their_record_or_else_by_their_looks() {
    let user = |texts: &[&str], metadata: Value| {
        let content: Vec<Value> = texts.iter().map(|text| json!({ "type": "input_text", "text": text })).collect();
        item(
            json!({ "type": "message", "role": "user", "content": content, "internal_chat_message_metadata_passthrough": metadata }),
        )
    };
    let by = |author: &str| json!({ "content_item_metadata": [{ "provenance": { "type": author } }] });
    let session = session_of(&[
        meta("s", Value::Null),
        user(&["Plain words of the program's"], by("harness")),
        user(&["<skill> is the tag that I mean"], by("user")),
        user(&["<turn_aborted>"], by("unknown")),
        user(&["Rules"], json!({ "content_item_kinds": ["agents_md.instructions"] })),
        user(&["<new_notice>", "<environment_context>"], Value::Null),
        user(&["<my_tag>is mine</my_tag>"], Value::Null),
        user(&["# Context from my IDE setup:\n## My request for Codex:\nFix it"], Value::Null),
    ]);
    let roles: Vec<String> = told(&session).iter().map(|it| it.split(':').next().unwrap().to_owned()).collect();
    assert_eq!(roles, ["custom", "user", "custom", "custom", "custom", "user", "user"]);
    assert!(told(&session)[6].starts_with("user: Fix it"));
}

#[test]
fn turns_that_were_rolled_back_are_off_the_branch() {
    let back = |turns: u32| line("event_msg", json!({ "type": "thread_rolled_back", "num_turns": turns }));
    let lines = [
        meta("s", Value::Null),
        says("user", "kiln one"),
        says("user", "kiln two"),
        says("user", "kiln three"),
        back(1),
        says("user", "kiln four"),
        says("user", "<turn_aborted>"),
        back(2),
        says("user", "kiln five"),
    ];
    for session in [session_of(&lines), as_codex_spells_it(&lines)] {
        assert_eq!(told(&session), ["user: kiln one", "user: kiln five"]);
        let result = run(&session, &request("kiln", Scope::Branch), |scan| scan);
        assert_eq!((result.total_matches, result.left_out.other_branches), (2, 3));
    }
    assert_eq!(told(&session_of(&[meta("s", Value::Null), says("user", "one"), back(9)])), [""; 0]);
}

#[test]
fn a_fork_or_a_revert_goes_on_from_the_start_of_another_file() {
    let home = tempfile::tempdir().unwrap();
    let kept = jsonl(&[meta("s", Value::Null), says("user", "kiln kept")]);
    let old = kept.clone() + &jsonl(&[says("user", "kiln taken back")]);
    let packed = zstd::encode_all(old.as_bytes(), 0).unwrap();
    let old = write(home.path().join("archived_sessions/rollout-1-s.jsonl.zst"), packed);
    let base = json!({ "thread_id": "s", "end_byte_offset": kept.len() });
    let reverted = jsonl(&[meta("s", json!({ "history_base": base })), says("user", "kiln anew")]);
    let new = write(home.path().join("sessions/2026/rollout-2-s_r.jsonl"), &reverted);
    let base = json!({ "thread_id": "r", "end_byte_offset": reverted.len() });
    let fork = jsonl(&[meta("f", json!({ "history_base": base, "forked_from_id": "s" })), says("user", "kiln forked")]);
    let fork = write(home.path().join("sessions/2026/rollout-3-f.jsonl"), fork);

    assert_eq!(told(&find(&fork)[0]), ["user: kiln kept", "user: kiln anew", "user: kiln forked"]);
    let sessions = find(home.path());
    assert_eq!(sessions.iter().map(|it| &*it.id).collect::<Vec<_>>(), ["rollout-1-s", "s", "f"]);
    let result = search_all(&sessions, &request("kiln", Scope::Branch));
    let mut places: Vec<_> = result.hits.iter().map(|hit| (&*hit.snippet, &hit.path, hit.line)).collect();
    places.sort();
    assert_eq!(places, [("kiln anew", &new, 2), ("kiln forked", &fork, 2), ("kiln kept", &old, 2)]);
    assert_eq!(search_all(&sessions, &request("kiln", Scope::All)).total_matches, 4);
}

#[test]
fn a_copy_is_found_once_and_what_was_typed_again_is_found_again() {
    let folder = tempfile::tempdir().unwrap();
    let go_on = || says("user", "go on, kiln");
    let put = |id: &str, parent: Option<&str>, times: usize| {
        let lines = [vec![meta(id, json!({ "forked_from_id": parent }))], vec![go_on(); times]].concat();
        write(folder.path().join(format!("{id}.jsonl")), jsonl(&lines).replace("2026", id));
    };
    put("2001", None, 2);
    put("2002", Some("2001"), 3);
    put("2003", Some("2002"), 3);
    put("2004", None, 1);
    let result = search_all(&find(folder.path()), &request("kiln", Scope::All));
    let sessions: Vec<&str> = result.hits.iter().map(|hit| &*hit.session_id).collect();
    assert_eq!((sessions.len(), result.total_matches), (4, 4), "{sessions:?}");
}

#[test]
fn a_packed_file_reads_as_the_plain_one_and_a_damaged_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let prompts = (0..4_000).map(|index| says("user", &format!("kiln {index} {}", "ab ".repeat(index % 50))));
    let text = jsonl(&[meta("s", Value::Null)].into_iter().chain(prompts).collect::<Vec<_>>());
    let packed = zstd::encode_all(text.as_bytes(), 0).unwrap();
    assert_eq!(told(&find(&write(folder.path().join("a.jsonl.zst"), &packed))[0]), told(&session(text.clone())));

    write(folder.path().join("a.jsonl"), &text);
    write(folder.path().join("b.jsonl.zst"), &packed[..packed.len() - 9]);
    write(folder.path().join("c.jsonl.zst"), "no zstd");
    let found = Session::find(&[folder.path().to_owned()], None).unwrap();
    assert_eq!((found.sessions.len(), found.skipped.len()), (1, 2), "{:?}", found.skipped);
}

#[test]
fn a_command_that_outlasts_its_call_ends_as_the_call_that_asks_after_it_says() {
    let call = |name: &str, arguments: Value, status: &str, output: &str| {
        let output = format!("Chunk ID: a\nWall time: 1.0 seconds\n{status}\nOutput:\n{output}");
        [
            item(json!({ "type": "function_call", "call_id": name, "name": name, "arguments": arguments.to_string() })),
            item(json!({ "type": "function_call_output", "call_id": name, "output": output })),
        ]
    };
    let mut lines = vec![meta("s", Value::Null), says("user", "Fix the kiln")];
    let hand_over = |lines: &[Value]| {
        crate::checkpoint::hand_over(&session_of(lines), 9_000, None, &Default::default()).unwrap().text
    };
    lines.extend(call("exec_command", json!({ "cmd": "npm test" }), "Process running with session ID 7", "> vitest"));
    assert!(hand_over(&lines).contains("not seen to end"));
    lines.extend(call("write_stdin", json!({ "session_id": 7 }), "Process exited with code 1", "FAIL kiln.test.ts"));
    assert!(hand_over(&lines).contains("$ npm test\nFAIL kiln.test.ts"));
}
