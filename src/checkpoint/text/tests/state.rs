use serde_json::json;

use super::Page;
use crate::transcript::testing::{Branch, text};

#[test]
fn a_failure_shows_until_it_passes_even_behind_a_pipe() {
    let mut branch = Branch::new();
    branch.bash("go test ./... 2>&1 | tail", "--- FAIL: TestPay\nFAIL");
    branch.replace("pay.go", "a", "b");
    assert_eq!(
        Page::of(&branch).texts("1 file changed since"),
        ["bash go test ./... 2>&1 | tail\n--- FAIL: TestPay\nFAIL"]
    );
    branch.bash("go test ./... | tail -3", "ok  pay");
    assert_eq!(Page::of(&branch).texts("not seen to pass"), [""; 0]);
}

#[test]
fn a_rerun_behind_a_pipe_that_still_fails_keeps_the_failure_open() {
    for ending in [" 12 pass\n 1 fail", "ℹ pass 12\nℹ fail 1", "AssertionError: 2 != 3", "npm error code 1"] {
        let mut branch = Branch::new();
        branch.fail("npm test");
        branch.bash("npm test 2>&1 | tail -2", ending);
        assert_eq!(Page::of(&branch).texts("not seen to pass"), [format!("bash npm test 2>&1 | tail -2\n{ending}")]);
    }
}

#[test]
fn a_failure_that_is_probably_mended_takes_one_line() {
    let mut branch = Branch::new();
    branch.fail("cargo test");
    branch.fail("go test ./pay -run Golden -update");
    branch.replace("pay.go", "a", "b");
    branch.bash("go test ./pay | tail", "ok  pay");
    let page = Page::of(&branch);
    let mended = &page.texts("not run again")[0];
    assert!(mended.lines().count() == 1 && mended.contains("a similar run has shown no failure"), "{mended}");
    branch.wait(200);
    let open = Page::of(&branch).texts("not seen to pass");
    assert!(open.len() == 1 && open[0].starts_with("bash cargo test"));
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
fn output_that_has_only_just_been_printed_is_quoted() {
    let mut branch = Branch::new();
    branch.bash("git log", &text("commit", 10));
    assert_eq!(Page::of(&branch).count("commit line"), 10);
    branch.wait(4);
    assert_eq!(Page::of(&branch).count("commit line"), 0);
}

#[test]
fn the_latest_commits_trailers_are_quoted() {
    let mut branch = Branch::new();
    branch.bash("git commit -m 'Round\n\nSigned-off-by: Ana <ana@example.com>'", "[main 1a2b3c4] Round");
    assert_eq!(Page::of(&branch).texts("message ended with"), ["Signed-off-by: Ana <ana@example.com>"]);
}
