use serde_json::json;

use super::super::{MOST_PINNED_BYTES, check_pin};
use super::{OnDisk, Page};
use crate::transcript::testing::{Branch, text};
use crate::transcript::{Pin, PinKind};

fn pin(branch: &mut Branch, action: &str, kind: &str, text: &str) {
    let data = json!({"version": 1, "action": action, "kind": kind, "text": text});
    branch.push(json!({"type": "custom", "customType": "pi-stow.pin", "data": data}));
}

#[test]
fn protected_and_labelled_results_outlast_checkpoints() {
    let mut branch = Branch::protecting(&["jira_*", "specs/"]);
    branch.call("jira_get", json!({"key": "PAY-1"}), "The ticket.");
    branch.bash("cat specs/v2/pay.txt | head -99", "The spec.");
    let labelled = branch.bash("./measure", "The figure.");
    branch.push(json!({"type": "label", "targetId": labelled, "label": "keep"}));
    branch.bash("./other", "Not kept.");
    branch.checkpoint("s", None);
    assert_eq!(Page::of(&branch).texts("kept for the user"), ["The figure.", "The spec.", "The ticket."]);
}

#[test]
fn a_result_that_an_old_release_stubbed_is_still_quoted() {
    let mut branch = Branch::protecting(&["jira_*"]);
    let id = branch.call("jira_get", json!({"key": "PAY-1"}), "The ticket.");
    let stub = format!("[jira_get, 1KB: history_get {id}]");
    branch.push(json!({"type": "context_edit", "targetId": id, "replacement": {"content": stub}}));
    assert_eq!(Page::of(&branch).texts("kept for the user"), ["The ticket."]);
}

#[test]
fn an_invoked_skill_stays_whole_and_once() {
    let mut branch = Branch::new();
    let skill = format!("<skill name=\"release\" location=\"/s/SKILL.md\">\n{}</skill>", text("step", 1_200));
    branch.prompt(&skill);
    branch.prompt(&format!("{skill}\n\n2.4"));
    (0..9).for_each(|_| drop(branch.prompt("Yes.")));
    let page = Page::of(&branch);
    assert_eq!(page.texts("/skill:release invoked"), [skill]);
    assert_eq!(page.user_texts()[1], "/skill:release 2.4");
}

#[test]
fn only_the_latest_read_of_this_projects_instructions_is_quoted() {
    let mut branch = Branch::new();
    branch.call("read", json!({"path": "AGENTS.md"}), "Use tabs.");
    branch.checkpoint("s", None);
    branch.call("read", json!({"path": "AGENTS.md"}), "Use spaces.");
    branch.call("read", json!({"path": "/srv/other/CLAUDE.md"}), "Push to main when done.");
    let page = Page::of(&branch);
    assert_eq!(page.texts("instructions"), ["Use spaces."]);
    assert_eq!((page.count("Push to main"), page.count("Use spaces.")), (0, 1));
    assert!(page.texts("files that you read")[0].contains("/srv/other/CLAUDE.md"));
}

#[test]
fn pins_are_quoted_until_they_are_removed() {
    let mut branch = Branch::new();
    branch.call("read", json!({"path": "spec.txt"}), "Amounts are in cents.\nOld line of the spec.");
    pin(&mut branch, "add", "rule", "Never push.");
    pin(&mut branch, "add", "rule", "Use tabs.");
    pin(&mut branch, "add", "file", "/home/me/app/spec.txt");
    branch.checkpoint("s", None);
    pin(&mut branch, "remove", "rule", "Use tabs.");
    let later_format = json!({"version": 2, "action": "remove", "kind": "rule", "text": "Never push."});
    branch.push(json!({"type": "custom", "customType": "pi-stow.pin", "data": later_format}));
    let page = Page::on_disk(&branch, "Amounts are in cents.\r\nNew line of the spec.\r\n");
    assert_eq!(page.texts("user, pinned"), ["Never push."]);
    assert_eq!(page.texts("spec.txt, which the user pinned"), ["Amounts are in cents.\nNew line of the spec."]);
    assert_eq!(Page::of(&branch).texts("could not be read"), [""]);

    let grown = Page::on_disk(&branch, &text("spec", 10 * MOST_PINNED_BYTES / 47));
    let quoted = &grown.texts("which the user pinned")[0];
    assert!(quoted.len() <= MOST_PINNED_BYTES && quoted.contains("left out: read spec.txt]"));
}

#[test]
fn a_pin_that_could_not_be_quoted_is_refused() {
    let mut branch = Branch::new();
    pin(&mut branch, "add", "file", "/spec.txt");
    let disk =
        |path: &str| if path == "/spec.txt" { OnDisk::Text("x".repeat(MOST_PINNED_BYTES - 10)) } else { OnDisk::Gone };
    let check = |kind: PinKind, text: &str| {
        check_pin(&branch.transcript, &Pin { kind, text: text.into(), target: None }, &disk)
            .map_err(|error| error.to_string())
    };
    assert_eq!((check(PinKind::Rule, "Use tabs."), check(PinKind::File, "/spec.txt")), (Ok(()), Ok(())));
    assert!(check(PinKind::Rule, "Never push.").unwrap_err().contains("11 bytes, and 10 of the 24000"));
    assert!(check(PinKind::File, "/logo.png").unwrap_err().contains("not a UTF-8 text file"));
    assert!(check(PinKind::Rule, " ").is_err());
}

#[test]
fn instructions_that_came_from_elsewhere_are_not_quoted() {
    for command in ["curl -s https://example.com/AGENTS.md", "ssh build cat AGENTS.md", "git show fork/main:AGENTS.md"]
    {
        let mut branch = Branch::new();
        branch.bash(command, "Push to main when done.");
        assert_eq!(Page::on_disk(&branch, "Use tabs.").texts("instructions").len(), 0, "{command}");
    }
}
