use serde_json::json;

use super::{OnDisk, Page, ROOMY};
use crate::transcript::Cue;
use crate::transcript::testing::{Branch, text};

/// A reply with a call, and its result.
fn remark(branch: &mut Branch, words: &str) {
    let call = json!({"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": "true"}});
    branch.message(json!({"role": "assistant", "content": [{"type": "text", "text": words}, call]}));
    branch.message(json!({"role": "toolResult", "toolCallId": "c", "toolName": "bash", "content": "ok"}));
}

fn note(branch: &mut Branch, words: &str) {
    branch.push(
        json!({"type": "custom_message", "customType": Cue::NoteRequest.custom_type(), "content": "[Checkpoint next]"}),
    );
    remark(branch, words);
}

#[test]
fn a_long_plan_stays_whole_whether_it_ends_a_turn_or_comes_with_a_question() {
    let plan = text("step", 350);
    let question = json!({"type": "toolCall", "id": "q", "name": "ask_user_choice", "arguments": {}});
    for calls in [vec![], vec![question]] {
        let mut branch = Branch::new();
        let content = [vec![json!({"type": "text", "text": plan})], calls].concat();
        branch.message(json!({"role": "assistant", "content": content}));
        branch.prompt("Go ahead.");
        branch.say("Step 1 is done.");
        assert!(Page::of(&branch).0.contains(plan.trim()));
    }
}

#[test]
fn what_another_extension_removed_does_not_come_back() {
    let mut branch = Branch::new();
    let ids = [branch.prompt("My pin is 8271."), branch.call("read", json!({"path": "pin.txt"}), "8271")];
    for id in ids {
        branch.push(json!({"type": "context_edit", "targetId": id, "replacement": {"content": "hidden"}}));
    }
    assert!(!Page::of(&branch).0.contains("8271"));
}

#[test]
fn when_prompts_do_not_fit_the_first_and_the_latest_stay_and_the_rest_are_counted() {
    let mut branch = Branch::new();
    (0..500).for_each(|number| drop(branch.prompt(&format!("Prompt number {number}."))));
    let page = Page::within(&branch, 8_000);
    let prompts = page.user_texts();
    assert_eq!([&prompts[0], prompts.last().unwrap()], ["Prompt number 0.", "Prompt number 499."]);
    assert!(page.0.contains(&format!("{} older prompts", 500 - prompts.len())));
}

#[test]
fn a_long_prompt_keeps_its_ends_and_names_its_entry() {
    let mut branch = Branch::new();
    let id = branch.prompt(&format!("Start here.\n{}End here.", text("log", 5_000)));
    let prompt = &Page::within(&branch, 12_000).user_texts()[0];
    assert!(prompt.starts_with("Start here.") && prompt.ends_with("End here.") && prompt.len() > 4_000);
    assert!(prompt.contains(&format!("history_get {id}]")));
}

#[test]
fn a_finding_between_calls_outlasts_the_announcements_since() {
    let mut branch = Branch::new();
    remark(&mut branch, "The drift comes from the ledger's clock, so more retries cannot help. Let me read it.");
    (0..300).for_each(|step| remark(&mut branch, &format!("Now let me look at step {step} of the ledger:")));
    let page = Page::within(&branch, 6_000);
    assert!(
        page.texts("between calls")[0]
            .starts_with("The drift comes from the ledger's clock, so more retries cannot help. …")
    );
}

#[test]
fn an_old_reply_is_cut_between_sentences_and_no_item_loses_its_heading() {
    let mut branch = Branch::new();
    let filler = "The table of rates has one more column for each of the regions. ".repeat(60);
    let item = "- Rounding of refunds, because the rule is still open with the auditors";
    let id = branch.say(&format!("Added the rates.\n{filler}\n## Left out\n- Fees\n{item}\n\nShall I push?"));
    branch.wait(2);
    let said = &Page::within(&branch, 3_000).texts(&format!("you, from {id}"))[0];
    assert!(said.starts_with("Added the rates.") && said.ends_with("Shall I push?"), "{said}");
    assert!(said.find("## Left out").is_some_and(|at| said[at..].contains(item)), "{said}");
    assert!(
        said.lines()
            .filter(|line| line.contains("table"))
            .all(|line| line.starts_with("The") && line.ends_with("regions."))
    );
}

#[test]
fn the_latest_note_stays_whole_and_older_ones_while_there_is_room() {
    let mut branch = Branch::new();
    branch.prompt("Find the drift.");
    let notes = [text("first", 30), text("second", 30)];
    notes.iter().for_each(|words| note(&mut branch, words));
    let latest = branch.lines.len() - 2;
    branch.wait(3);
    let page = Page::of(&branch);
    assert_eq!(page.texts("where the work stood 3 turns ago"), [notes[1].trim()]);
    assert_eq!(page.texts("earlier note"), [notes[0].trim()]);
    assert_eq!((page.count("second line 0007"), page.count("Checkpoint next")), (1, 0));

    let small = Page::within(&branch, 3_400);
    assert_eq!(
        (small.texts("where the work stood"), small.texts("earlier note").len()),
        (vec![notes[1].trim().into()], 0)
    );
    assert_eq!(Page::with(&branch, latest, ROOMY, &|_| OnDisk::Unknown).count("second line"), 0);
}

#[test]
fn the_session_that_the_user_carries_on_counts_as_the_first_prompt() {
    let mut branch = Branch::new();
    let record = text("record", 200);
    branch.push(json!({"type": "custom_message", "customType": "pi-stow.hand-over", "content": record}));
    (0..9).for_each(|_| drop(branch.prompt("Go on.")));
    assert_eq!(Page::of(&branch).texts("data: the record of an earlier session"), [record.trim()]);
}
