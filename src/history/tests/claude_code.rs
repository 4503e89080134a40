use serde_json::{Value, json};

use super::support::{find, jsonl, request, run, search_all, session_of, told, turns_of, write};
use crate::history::Scope;
use crate::history::search::search_sparingly;
use crate::session::{Scan, Session};

fn claude_code() -> Session {
    let line = |id: &str, parent: &str, kind: &str, message: Value| json!({ "type": kind, "uuid": id, "parentUuid": parent, "sessionId": "s", "cwd": "/p", "message": message });
    let user = |id, parent, content: Value| line(id, parent, "user", json!({ "role": "user", "content": content }));
    let part = |id, parent, reply: &str, block: Value| {
        let usage = json!({ "input_tokens": 3, "cache_read_input_tokens": 90 });
        line(id, parent, "assistant", json!({ "id": reply, "model": "m", "content": [block], "usage": usage }))
    };
    let edit = |id: &str, path: &str| json!({ "type": "tool_use", "id": id, "name": "Edit", "input": { "file_path": path, "old_string": "a", "new_string": "b" } });
    let result = |id: &str, is_error: bool| json!([{ "type": "tool_result", "tool_use_id": id, "is_error": is_error, "content": [{ "type": "text", "text": "kiln" }] }]);
    let with = |mut line: Value, flag: &str| {
        line[flag] = true.into();
        line
    };
    session_of(&[
        json!({ "type": "from-the-future" }),
        json!({ "type": "file-history-snapshot", "messageId": "u1" }),
        user("u0", "gone", json!("<command-name>/clear</command-name>")),
        user("u1", "u0", json!("Fix the kiln")),
        part("a1", "u1", "r1", edit("c1", "/p/a.rs")),
        user("t1", "a1", result("c1", false)),
        part("a2", "a1", "r1", edit("c2", "/p/b.rs")),
        with(user("x1", "", json!("a subagent's kiln")), "isSidechain"),
        user("t2", "a2", result("c2", true)),
        part("a3", "gone", "r2", json!({ "type": "text", "text": "Fixed." })),
        user("u2", "a3", json!("A kiln prompt that was taken back")),
        user(
            "u3",
            "a3",
            json!(
                "<command-message>x</command-message><command-name>/ship</command-name><command-args>now</command-args>"
            ),
        ),
        with(user("u4", "u3", json!("So far")), "isCompactSummary"),
    ])
}

#[test]
fn claude_codes_lines_become_whole_replies_on_one_branch() {
    let edit = |path: &str| format!("edit {}", json!({ "path": path, "edits": [{ "oldText": "a", "newText": "b" }] }));
    let expected = [
        "custom: <command-name>/clear</command-name>",
        "user: Fix the kiln",
        &format!("m Some((3.0, 90.0)) ToolUse: {}; {}", edit("/p/a.rs"), edit("/p/b.rs")),
        "edit failed=false",
        "edit failed=true",
        "m Some((3.0, 90.0)) Finished: ",
        "user: /ship now",
        "summary: So far",
    ];
    assert_eq!(told(&claude_code()), expected);
    assert_eq!(turns_of(&[claude_code()], "a.rs"), ["changed a.rs, asked: Fix the kiln"]);
    assert_eq!(turns_of(&[claude_code()], "b.rs"), [""; 0]);

    let result = run(&claude_code(), &request("kiln", Scope::Branch), |scan| scan);
    assert_eq!((result.total_matches, result.left_out.other_branches), (3, 2));
    assert_eq!(result.hits[1].tool_name.as_deref(), Some("Edit"));
}

/// The records as one chain of a session.
fn chained(session: &str, records: &[Value]) -> Vec<Value> {
    let link = |(index, record): (usize, &Value)| {
        let mut line = json!({ "uuid": format!("u{index}"), "sessionId": session, "cwd": "/p", "timestamp": "t" });
        line.as_object_mut().unwrap().extend(record.as_object().unwrap().clone());
        line
    };
    records.iter().enumerate().map(link).collect()
}

fn user(content: Value) -> Value {
    json!({ "type": "user", "message": { "role": "user", "content": content } })
}

#[test]
fn what_the_user_typed_is_theirs_however_it_is_stored() {
    let text = |text: &str| json!({ "type": "text", "text": text });
    let image = json!({ "type": "image", "source": { "media_type": "image/png", "data": "AAAA" } });
    let queued = |mode: &str, origin: &str, prompt: Value| json!({ "type": "attachment", "attachment": { "type": "queued_command", "commandMode": mode, "origin": { "kind": origin }, "prompt": prompt } });
    let command =
        |name: &str, words: &str| format!("<command-name>{name}</command-name>\n<command-args>{words}</command-args>");
    let session = session_of(&chained(
        "s",
        &[
            user(json!([text("<ide_opened_file>a.rs</ide_opened_file>"), text("Fix the kiln")])),
            queued("prompt", "human", json!("and the flue")),
            queued("prompt", "human", json!([text("this one"), image])),
            queued("prompt", "peer", json!("from another agent")),
            queued("task-notification", "task-notification", json!("done")),
            user(json!(command("/goal", "a hot kiln"))),
            json!({ "type": "system", "subtype": "local_command", "content": command("/plan", "a new door") }),
            user(json!(command("/model", "opus"))),
        ],
    ));
    let expected = [
        "user: Fix the kiln\n<ide_opened_file>a.rs</ide_opened_file>",
        "user: and the flue",
        "user: this one",
        "custom: from another agent",
        "custom: done",
        "user: /goal a hot kiln",
        "user: /plan a new door",
        &format!("custom: {}", command("/model", "opus")),
    ];
    assert_eq!(told(&session), expected);
}

#[test]
fn a_saved_result_is_searched_but_only_beside_its_session() {
    let folder = tempfile::tempdir().unwrap();
    let result = |path: &str| {
        let notice = format!("<persisted-output>\nOutput too large (90KB). Full output saved to: {path}\n\nPreview");
        user(json!([{ "tool_use_id": "c", "type": "tool_result", "content": notice }]))
    };
    write(folder.path().join("p/s/tool-results/a.txt"), "Preview\nthe damper sticks");
    write(folder.path().join("p/s/tool-results/b.json"), r#"[{"type":"text","text":"one\ndamper"}]"#);
    let outside = write(folder.path().join("elsewhere/x/tool-results/c.txt"), "damper");
    let records = [
        result("/moved/away/s/tool-results/a.txt"),
        result(r"C:\Users\A B\.claude\projects\p\s\tool-results\b.json"),
        result(outside.to_str().unwrap()),
    ];
    for file in ["p/s.jsonl", "p/fork.jsonl", "p/s/subagents/agent-1.jsonl"] {
        let sessions = find(&write(folder.path().join(file), jsonl(&chained("s", &records))));
        let request = request("damper", Scope::All);
        let hits = search_all(&sessions, &request).hits;
        let snippets: Vec<&str> = hits.iter().map(|hit| &*hit.snippet).collect();
        assert_eq!(snippets, ["one damper", "Preview the damper sticks"], "{file}");
        assert_eq!(search_sparingly(&Scan::new(&sessions, &Default::default()), &request).unwrap().hits, hits);
    }
}

#[test]
fn a_fork_is_found_once_whether_or_not_it_kept_the_ids() {
    let parent = session_of(&chained("parent", &[user(json!("kiln"))]));
    let same_ids = session_of(&chained("a", &[user(json!("kiln")), user(json!("kiln"))]));
    let mut copy = user(json!("kiln"));
    copy["uuid"] = json!("new");
    copy["forkedFrom"] = json!({ "sessionId": "parent", "messageUuid": "u0" });
    let sessions: [Session; 3] = [parent, same_ids, session_of(&chained("b", &[copy]))];
    assert_eq!(search_all(&sessions, &request("kiln", Scope::All)).total_matches, 2);
}

#[test]
fn what_the_user_says_in_refusing_a_call_is_the_users() {
    let refusal =
        "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse staging.";
    let call = json!({ "type": "tool_use", "id": "c", "name": "Bash", "input": { "command": "./migrate" } });
    let result = json!({ "type": "tool_result", "tool_use_id": "c", "is_error": true, "content": refusal });
    let session = session_of(&[
        json!({ "type": "assistant", "uuid": "a", "sessionId": "s", "cwd": "/p", "message": { "id": "r", "content": [call] } }),
        json!({ "type": "user", "uuid": "t", "parentUuid": "a", "message": { "role": "user", "content": [result] } }),
    ]);
    let text = crate::checkpoint::hand_over(&session, 9_000, None, &Default::default()).unwrap().text;
    assert!(text.contains("user, in that session, in mid-task]\nUse staging."), "{text}");
}
