use serde_json::json;

use super::{NONE, OnDisk, Page, ROOMY};
use crate::transcript::testing::{Branch, text};

/// A reply with a call, and its result.
fn remark(branch: &mut Branch, words: &str) {
    let call = json!({"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": "true"}});
    branch.message(json!({"role": "assistant", "content": [{"type": "text", "text": words}, call]}));
    branch.message(json!({"role": "toolResult", "toolCallId": "c", "toolName": "bash", "content": "ok"}));
}

#[test]
fn a_long_plan_stays_whole_whether_it_ends_a_turn_or_comes_with_a_question() {
    let plan = format!("The plan:\n\n{}", text("- step", 200));
    let question = json!({"type": "toolCall", "id": "q", "name": "ask_user", "arguments": {}});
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
fn without_a_note_a_finding_between_calls_outlasts_the_announcements_since() {
    let finding =
        "The drift comes from the ledger's clock and not from the queue, so more retries cannot help. Let me read it.";
    let mut branch = Branch::new();
    remark(&mut branch, finding);
    (0..300).for_each(|step| remark(&mut branch, &format!("Now let me look at step {step} of the ledger:")));
    assert_eq!(Page::within(&branch, 6_000).texts("you"), [finding]);
}

#[test]
fn a_paragraph_or_a_list_is_kept_whole_under_its_heading_or_not_at_all() {
    let mut branch = Branch::new();
    let filler = "The table of rates has one more column for each of the regions. ".repeat(60);
    let list = "- Fees\n- Rounding of refunds, because the rule is still open with the auditors";
    let id = branch.say(&format!("Added the rates.\n\n{filler}\n\n## Left out\n\n{list}\n\nShall I push?"));
    branch.wait(2);
    let said = Page::within(&branch, 3_000).texts(&format!("you, from {id}"));
    assert_eq!(said, [format!("Added the rates.\n…\n## Left out\n{list}\nShall I push?")]);
}

#[test]
fn every_learnt_stays_in_its_place_and_only_the_latest_now() {
    let mut branch = Branch::new();
    branch.prompt("Find the drift.");
    branch.say("It may be the queue, which I have not yet looked at.");
    branch.prompt("Look at everything that could cause it.");
    branch.note("It is the clock.", "Reading clock.ts.");
    branch.prompt("Now mend it.");
    let latest = branch.lines.len();
    branch.note("The clock needs UTC.", "Editing clock.ts.");
    branch.say("It is mended.");
    let texts: Vec<String> = Page::of(&branch).parts().into_iter().map(|part| part.1).collect();
    let said = [
        "Find the drift.",
        "Look at everything that could cause it.",
        "It is the clock.",
        "Now mend it.",
        "The clock needs UTC.",
    ];
    assert_eq!(texts, [&said[..], &["It is mended.", "Editing clock.ts.", ""]].concat());

    let label = |first_kept| {
        Page::with(&branch, first_kept, ROOMY, &|_| OnDisk::Unknown).parts().into_iter().rev().nth(1).unwrap().0
    };
    assert!(label(latest).ends_with("so the last of the turns that follow are newer"));
    assert!(label(latest + 2).ends_with("so older than the turns that follow"));
}

#[test]
fn past_their_size_the_oldest_notes_become_a_line_with_their_ids() {
    let mut branch = Branch::new();
    (0..30).for_each(|number| branch.note(&text(&format!("note{number}"), 30), "Going on."));
    let page = Page::of(&branch);
    let (shown, ids) = (page.texts("in a note"), page.texts("older notes left out").concat());
    assert!(shown.last().unwrap().starts_with("note29") && ids.ends_with("00000002 00000000"));
    assert_eq!(shown.len() + ids.split(' ').count(), 30);
}

#[test]
fn a_note_that_an_earlier_release_stored_as_text_still_counts() {
    let mut branch = Branch::new();
    branch
        .push(json!({"type": "custom_message", "customType": "pi-stow.note-request", "content": "[Checkpoint next]"}));
    remark(&mut branch, "The drift comes from the ledger's clock.");
    let page = Page::of(&branch);
    assert_eq!((page.texts("in a note").len(), page.count("Checkpoint next")), (1, 0));
}

#[test]
fn a_short_answer_keeps_what_it_answers_even_where_a_note_covers_that() {
    let report = "I renamed the table, and all its callers with it. ".repeat(20);
    for (offer, answer) in [
        ("Two ways are left:\n\n- Keep an alias.\n- Drop it.\n\nWhich one?", "The second, since nobody uses it."),
        ("Option A: keep an alias.\n\nOption B: Drop it.\n\nTell me which.", "B"),
        ("I would run:\n\n```\nDrop it.\n```\n\nOK?", "yes"),
    ] {
        let mut branch = Branch::new();
        branch.replace("a.ts", "a", "b");
        branch.say(&format!("{report}\n\n{offer}"));
        branch.prompt(answer);
        branch.note("The alias goes.", "");
        let page = Page::of(&branch);
        assert_eq!((page.count("Drop it."), page.count("I renamed")), (1, 0), "{offer}");
    }
}

#[test]
fn only_the_users_words_are_headed_so_and_a_notice_takes_a_line() {
    let mut branch = Branch::new();
    branch.prompt("Ship it.");
    branch.call("ask_user", json!({"question": "Where?"}), "To staging.");
    branch.call("ask_docs", json!({"question": "How?"}), "Run deploy --force.");
    branch.call("question", json!({"question": "When?"}), "Error: UI not available");
    branch.custom("relayed", json!({"start": "Go on"}));
    branch.prompt("[09:00] Go on without asking.");
    branch
        .prompt(&format!("<task-notification><summary>Job 7 ended</summary>\n{}</task-notification>", text("log", 50)));
    branch.prompt("Then stop.");
    let page = Page::of(&branch);
    assert_eq!(page.user_texts(), ["Ship it.", "To staging.", "Then stop."]);
    assert_eq!(page.texts("notice"), ["Job 7 ended"]);
}

#[test]
fn what_was_done_outside_the_project_stays_until_a_note_covers_it() {
    let mut branch = Branch::new();
    branch.bash("gh issue create --title Drift", "https://example.com/issues/41");
    assert!(
        Page::of(&branch).texts("outside the project")[0].ends_with("--title Drift → https://example.com/issues/41")
    );
    branch.note("I filed issue 41.", "");
    assert_eq!(Page::of(&branch).texts("outside the project"), NONE);
}

#[test]
fn a_hand_over_that_an_earlier_release_made_counts_as_the_first_prompt() {
    let mut branch = Branch::new();
    let record = text("record", 200);
    branch.push(json!({"type": "custom_message", "customType": "pi-stow.hand-over", "content": record}));
    (0..9).for_each(|_| drop(branch.prompt("Go on.")));
    assert_eq!(Page::of(&branch).texts("data: the record of an earlier session"), [record.trim()]);
}

#[test]
fn a_note_is_not_called_newer_than_the_results_of_calls_that_came_with_it() {
    let label = |branch: &Branch| {
        let parts = Page::with(branch, 0, ROOMY, &|_| OnDisk::Unknown).parts();
        parts.into_iter().find(|part| part.0.contains("where the work stands")).unwrap().0
    };
    let mut branch = Branch::new();
    branch.note("", "Commit next.");
    assert!(label(&branch).ends_with("newer than the turns that follow"));

    let call = |name: &str, arguments| json!({"type": "toolCall", "id": name, "name": name, "arguments": arguments});
    let calls = [call("history_note", json!({"now": "Commit next."})), call("bash", json!({"command": "git commit"}))];
    branch.message(json!({"role": "assistant", "model": "m", "content": calls}));
    for name in ["history_note", "bash"] {
        branch.message(json!({"role": "toolResult", "toolCallId": name, "toolName": name, "content": "Done."}));
    }
    assert!(label(&branch).ends_with("before you saw their results"));
}
