use serde_json::json;

use super::{NONE, Page};
use crate::transcript::testing::{Branch, text};

#[test]
fn a_failure_shows_with_the_lines_that_name_it_until_the_same_check_passes() {
    let mut branch = Branch::new();
    branch.fail_with("go test ./...", &format!("{}--- FAIL: TestPay\nFAIL", text("log", 20)));
    for narrower in ["go test ./... | grep -c ok", "go test ./pay -run TestTax", "go test ./... || true"] {
        branch.bash(narrower, "ok");
    }
    let failed = Page::of(&branch).texts("a check that failed 3 turns ago (Command exited with code 1)");
    assert!(failed[0].starts_with("$ go test ./...\n--- FAIL: TestPay"), "{failed:?}");
    branch.bash("go test ./...", "ok  pay");
    assert_eq!(Page::of(&branch).texts("a check that failed"), NONE);
}

#[test]
fn behind_a_pipe_a_check_has_failed_if_it_says_so_and_has_never_passed() {
    for ending in [" 12 pass\n 1 fail", "ℹ pass 12\nℹ fail 1", "AssertionError: 2 != 3", "npm error code 1"] {
        let mut branch = Branch::new();
        branch.bash("npm test 2>&1 | tail -2", ending);
        assert_eq!(Page::of(&branch).texts("a check that failed").len(), 1, "{ending}");
    }
    let mut branch = Branch::new();
    branch.bash("npm test 2>&1 | tail -1", "12 passing");
    assert!(Page::of(&branch).texts("runs of checks")[0].ends_with("exit code hidden, last line: 12 passing"));
    branch.bash("npm test; git status --short", "12 passing\n M a.ts");
    assert!(Page::of(&branch).texts("runs of checks")[0].ends_with("exit code hidden"));
}

#[test]
fn another_programs_failure_is_not_the_checks() {
    for (command, output) in [
        ("npx tsc --noEmit | grep error", ""),
        ("npm test && git push", "Tests: 9 passed\nerror: failed to push some refs"),
        ("go test -v ./... | tail && false", "ERROR retrying\n--- PASS: TestRetry\nPASS\nok  pay"),
    ] {
        let mut branch = Branch::new();
        branch.fail_with(command, output);
        let page = Page::of(&branch);
        assert_eq!(page.texts("a check that failed"), NONE, "{command}");
        assert!(page.texts("runs of checks")[0].contains("Command exited with code 1"));
    }
}

#[test]
fn git_says_which_commits_stand_and_otherwise_they_are_marked_as_not_checked() {
    let mut branch = Branch::new();
    branch.bash("git commit -m Kept", "[main 1a2b3c4] Kept");
    branch.bash("git commit -m Undone", "[main 5d6e7f8] Undone");
    assert_eq!(
        Page::of(&branch).texts("not checked against the repository"),
        ["[main 5d6e7f8] Undone\n[main 1a2b3c4] Kept"]
    );
    let page = Page::in_repository(&branch, "## fix\0 M a b.ts\0", "9999999aa 7 7 Theirs\n1a2b3c4ff 5 5 Kept\n");
    assert_eq!(page.texts("the repository as git gives it"), ["Branch: fix\nUncommitted:\n M a b.ts"]);
    assert_eq!(page.texts("this session's commits"), ["1a2b3c4 Kept"]);
}

#[test]
fn a_file_that_was_searched_was_not_read() {
    let mut branch = Branch::new();
    branch.bash("grep -n totals basket.py refunds.py", "basket.py:1:totals = {}");
    branch.read("tax.py", 3);
    assert_eq!(Page::of(&branch).texts("files that you read"), ["tax.py"]);
}

#[test]
fn a_job_is_listed_until_it_is_seen_to_end() {
    let mut branch = Branch::new();
    branch.bash("nohup ./serve.sh > log & echo $!", "4242");
    branch.bash("./soak.sh", "Command running in background with ID: b7k2.");
    branch.bash("./brief.sh & sleep 1; kill $!", "");
    assert_eq!(Page::of(&branch).texts("background")[0].lines().count(), 2);
    branch.bash("kill 4242", "");
    branch.call("TaskOutput", json!({"task_id": "b7k2"}), "<task_id>b7k2</task_id> <status>completed</status>");
    assert_eq!(Page::of(&branch).texts("background"), [""; 0]);
}

#[test]
fn a_sub_agent_is_listed_with_its_task_and_id_even_in_a_small_room() {
    let mut branch = Branch::new();
    branch.call(
        "Agent",
        json!({"prompt": "Write docs/auth.md"}),
        "Agent started in background.\nAgent ID: 91be44d0-7a2c",
    );
    (0..50).for_each(|file| drop(branch.read(&format!("{file}.ts"), 50)));
    let jobs = &Page::within(&branch, 2_000).texts("sub-agents")[0];
    assert!(jobs.contains("Write docs/auth.md") && jobs.contains("91be44d0-7a2c"), "{jobs}");
}

#[test]
fn the_to_do_list_says_how_old_it_is() {
    let mut branch = Branch::new();
    branch.call("TodoWrite", json!({"todos": [{"content": "Parse", "status": "pending"}]}), "ok");
    branch.wait(90);
    assert_eq!(Page::of(&branch).texts("last updated it 90 turns ago"), ["(pending) Parse"]);
}

#[test]
fn the_latest_commits_trailers_are_quoted() {
    let mut branch = Branch::new();
    branch.bash("git commit -m 'Round\n\nSigned-off-by: Ana <ana@example.com>'", "[main 1a2b3c4] Round");
    assert_eq!(Page::of(&branch).texts("to commit ended with"), ["Signed-off-by: Ana <ana@example.com>"]);
}
