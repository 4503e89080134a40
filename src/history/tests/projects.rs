use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::support::{jsonl, turns_of, write};
use crate::session::Session;

fn git(folder: &Path, arguments: &str) {
    fs::create_dir_all(folder).unwrap();
    let mut git = Command::new("git");
    git.args(["-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]);
    assert!(git.args(arguments.split(' ')).current_dir(folder).output().unwrap().status.success(), "{arguments}");
}

#[test]
fn a_project_is_a_repository_with_its_worktrees() {
    let scratch = tempfile::tempdir().unwrap();
    let top = scratch.path().canonicalize().unwrap();
    for repository in ["shop", "other/shop", "shop/vendor"] {
        git(&top.join(repository), "init");
        git(&top.join(repository), "commit --allow-empty -m start");
    }
    for worktree in ["../tax", "../deleted", "trees/removed"] {
        git(&top.join("shop"), &format!("worktree add {worktree}"));
    }
    git(&top.join("shop"), "worktree remove trees/removed");
    fs::remove_dir_all(top.join("deleted")).unwrap();
    fs::create_dir_all(top.join("tax/web")).unwrap();
    fs::create_dir_all(top.join("plain/inner")).unwrap();

    let folders = "deleted other/shop plain plain/inner shop shop/trees/removed shop/vendor tax tax/web";
    for (index, folder) in folders.split(' ').enumerate() {
        let edit = json!({ "type": "toolCall", "id": "c", "name": "write", "arguments": { "path": "src/a.rs" } });
        let lines = [
            json!({ "type": "session", "id": folder, "cwd": top.join(folder) }),
            json!({ "type": "message", "id": folder, "message": { "role": "assistant", "content": [edit] } }),
            json!({ "type": "message", "message": { "role": "toolResult", "toolCallId": "c", "content": "ok" } }),
        ];
        write(top.join(format!("sessions/{index}.jsonl")), jsonl(&lines));
    }
    let sessions_of = |cwd: &str| Session::find(&[top.join("sessions")], top.join(cwd).to_str()).unwrap().sessions;
    let seen_from = |cwd: &str| {
        let named = |session: Session| match session.worktree {
            Some(worktree) => {
                format!("{} in {}", session.id, Path::new(&worktree.root).strip_prefix(&top).unwrap().display())
            }
            None => session.id,
        };
        sessions_of(cwd).into_iter().map(named).collect::<Vec<_>>().join(", ")
    };
    let removed = "shop/trees/removed in shop/trees/removed";
    assert_eq!(seen_from("shop"), format!("deleted in deleted, shop, {removed}, tax in tax, tax/web in tax"));
    assert_eq!(seen_from("tax/web"), format!("deleted in deleted, shop in shop, {removed}, tax, tax/web"));
    assert_eq!(seen_from("other/shop"), "other/shop");
    assert_eq!(seen_from("plain"), "plain");
    // A whole path means the same file in every worktree. tax/web wrote another one.
    assert_eq!(turns_of(&sessions_of("shop"), top.join("shop/src/a.rs").to_str().unwrap()).len(), 4);
}
