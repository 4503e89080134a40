use serde_json::json;

use super::{OnDisk, Page, ROOMY};
use crate::transcript::testing::{Branch, text};

const NONE: [&str; 0] = [];

fn two_reads_and_an_edit() -> Branch {
    let slice = |offset: usize| json!({"path": "a.ts", "offset": offset, "limit": 2});
    let mut branch = Branch::new();
    branch.call("read", slice(10), "line ten\nline eleven");
    branch.call(
        "read",
        slice(20),
        "line twenty\nline twenty-one\n\n[70 more lines in file. Use offset=22 to continue.]",
    );
    branch.replace("a.ts", "eleven", "eleven\nand a half");
    branch
}

#[test]
fn without_a_disk_a_view_says_how_far_it_can_be_trusted() {
    let page = Page::of(&two_reads_and_an_edit());
    assert_eq!(page.texts("a.ts, lines 10-12, as you last read"), ["line ten\nline eleven\nand a half"]);
    assert_eq!(page.texts("a.ts, lines 21-22, as you last read"), ["line twenty\nline twenty-one"]);
    for (command, views, doubted) in [
        ("gofmt -w other.go && rm -r dist", 2, 0),
        ("git checkout .", 2, 2),
        ("npx prettier --write .", 2, 2),
        ("python3 - <<E\nfix('a.ts')\nE", 2, 2),
        ("sed -i s/a/b/ a.ts", 0, 0),
    ] {
        let mut branch = two_reads_and_an_edit();
        branch.bash(command, "ok");
        let page = Page::of(&branch);
        assert_eq!(
            (page.texts("a.ts, lines").len(), page.texts("it may have changed").len()),
            (views, doubted),
            "{command}"
        );
    }
}

#[test]
fn only_lines_that_the_agent_saw_and_the_disk_still_has_are_quoted() {
    let page = Page::on_disk(&two_reads_and_an_edit(), "never seen\nline twenty\nline twenty-one");
    assert_eq!(page.texts("a.ts, lines"), ["line twenty\nline twenty-one"]);
    assert_eq!(page.texts("a.ts, lines 2-3 (to its end), current").len(), 1);
    assert_eq!(page.texts("no longer on disk"), ["a.ts"]);
    assert_eq!(Page::with(&two_reads_and_an_edit(), usize::MAX, ROOMY, &|_| OnDisk::Gone).texts("a.ts, lines"), NONE);
}

#[test]
fn a_formatter_costs_only_the_lines_that_it_changed() {
    let mut branch = Branch::new();
    branch.read("a.ts", 12);
    let page = Page::on_disk(&branch, &text("a.ts", 12).replace("line 0005", "LINE 5"));
    assert_eq!((page.texts("a.ts, lines 1-5,").len(), page.texts("a.ts, lines 7-12 ").len()), (1, 1));
    assert_eq!((page.count("line 0005"), page.count("LINE 5")), (0, 0));
}

#[test]
fn what_the_agent_wrote_comes_before_the_top_of_the_file_whatever_the_line_ends() {
    for line_end in ["\n", "\r\n"] {
        let before = text("big", 1_000);
        let old = text("big", 902).split_off(text("big", 900).len());
        let new = "function count(node) {\n  return node.words.length;\n}\n";
        let mut branch = Branch::new();
        branch.call("read", json!({"path": "big.js"}), &format!("\u{feff}{}", before.replace('\n', line_end)));
        branch.replace("big.js", &old, new);
        branch.read("other.js", 1_000);
        let after = format!("\u{feff}{}", before.replace(&old, new).replace('\n', line_end));
        let disk =
            |path: &str| OnDisk::Text(if path.ends_with("big.js") { after.clone() } else { text("other.js", 1_000) });
        let page = Page::with(&branch, usize::MAX, 5_000, &disk);
        let views = page.texts("big.js, lines").concat();
        assert!(views.contains(new) && views.contains("big line 0899") && !views.contains("big line 0000"), "{views}");
        assert_eq!(page.texts("no longer on disk"), NONE);
    }
}

#[test]
fn lines_that_the_kept_turns_show_are_not_quoted_again() {
    let mut branch = Branch::new();
    branch.read("a.ts", 96);
    let first_kept = branch.lines.len();
    branch.call("read", json!({"path": "a.ts", "limit": 48}), &text("a.ts", 48));
    let page = Page::with(&branch, first_kept, ROOMY, &|_| OnDisk::Text(text("a.ts", 96)));
    assert_eq!((page.texts("a.ts, lines").len(), page.texts("a.ts, lines 49-96 (to its end)").len()), (1, 1));
}

#[test]
fn what_an_edit_wrote_outside_any_view_is_quoted_too() {
    let mut branch = Branch::new();
    branch.replace("a.ts", "old()", "start() {\n  first_step();\n  second_step();\n}");
    let page = Page::on_disk(&branch, "// top\nfn start() {\n  first_step();\n  second_step();\n}\n");
    assert_eq!(page.texts("a.ts, lines 3-5"), ["  first_step();\n  second_step();\n}"]);
    branch.replace("a.ts", "second_step", "last_step");
    assert_eq!(Page::of(&branch).texts("a.ts, as an edit"), ["start() {\n  first_step();\n  last_step();\n}"]);
}

#[test]
fn the_plan_being_followed_outlasts_the_files_read_since() {
    let mut branch = Branch::new();
    branch.call("read", json!({"path": "docs/v2-plan.md"}), "1. Parse.\n2. Print.");
    (0..60).for_each(|file| drop(branch.read(&format!("planet{file}.md"), 200)));
    branch.checkpoint("s", None);
    assert_eq!(Page::of(&branch).texts("docs/v2-plan.md, lines 1-2"), ["1. Parse.\n2. Print."]);
}

#[test]
fn a_superseded_read_in_the_kept_turns_is_marked() {
    let mut branch = Branch::new();
    branch.read("a.ts", 5);
    branch.read("b.ts", 5);
    branch.replace("a.ts", "line 0002", "line two");
    let page = Page::with(&branch, 0, ROOMY, &|_| OnDisk::Unknown);
    assert_eq!(page.texts("outdated"), ["a.ts, lines 1-5"]);
    assert_eq!(page.texts(".ts, lines"), NONE);
}

#[test]
fn a_function_that_the_agent_has_named_is_shown_whole() {
    let body = |name: &str| {
        (0..30)
            .map(|line| format!("    step_{line}({name})\n{}", if line % 9 == 8 { "\n" } else { "" }))
            .collect::<String>()
    };
    for opening in
        ["def NAME(a):", "func (s *S) NAME(a int) {", "static int NAME(int a) {", "const NAME = async (a) => {"]
    {
        let function = |number: usize| {
            format!("{}\n{}", opening.replace("NAME", &format!("cut{number}")), body(&number.to_string()))
        };
        let mut branch = Branch::new();
        branch.call("read", json!({"path": "a.txt"}), &(0..20).map(function).collect::<String>());
        branch.say("Next I will mend `cut13`.");
        assert!(Page::within(&branch, 3_000).texts("a.txt, lines").concat().contains(function(13).trim()), "{opening}");
    }
}

#[test]
fn code_read_for_this_prompt_comes_before_edits_for_the_last() {
    let mut branch = Branch::new();
    branch.call("write", json!({"path": "old.ts", "content": text("old", 40)}), "ok");
    branch.prompt("Now the parser.");
    branch.read("new.ts", 40);
    let page = Page::within(&branch, 3_600);
    assert_eq!((page.count("new.ts line 0"), page.count("old line 0")), (40, 0));
}

#[test]
fn the_next_steps_of_a_checklist_outlast_the_code_read_since() {
    let mut branch = Branch::new();
    let steps = format!("- [ ] Parse the input\n{}- [ ] Print the report\n", text("notes", 240));
    branch.call("write", json!({"path": "refactor.md", "content": steps}), "ok");
    branch.replace("refactor.md", "- [ ] Parse", "- [x] Parse");
    (0..20).for_each(|file| drop(branch.read(&format!("{file}.ts"), 40)));
    assert_eq!(Page::of(&branch).count("- [ ] Print the report"), 1);
}
