use serde_json::json;

use super::{NONE, OnDisk, Page, ROOMY};
use crate::transcript::testing::Branch;

fn function(name: &str) -> String {
    format!("function {name}(a) {{\n  return {name}_step(a);\n}}\n")
}

/// Too long to have been read for all that it holds.
fn module() -> String {
    let functions: Vec<String> = (0..200).map(|number| function(&format!("cut{number}"))).collect();
    format!("import {{ a }} from \"a\";\n\n{}", functions.join("\n"))
}

fn having_read() -> Branch {
    let mut branch = Branch::new();
    branch.call("read", json!({"path": "a.ts"}), &module());
    branch
}

#[test]
fn of_what_was_read_only_the_blocks_that_the_note_names_are_quoted() {
    let mut branch = having_read();
    assert_eq!(Page::on_disk(&branch, &module()).texts("a.ts, lines"), NONE);
    branch.note("", "Next I mend `cut13`.");
    assert_eq!(Page::on_disk(&branch, &module()).texts("a.ts, lines 55-57, current"), [function("cut13").trim()]);
    assert_eq!(Page::of(&branch).texts("not checked against the disk"), [function("cut13").trim()]);
}

#[test]
fn a_named_function_is_found_in_any_language() {
    let body: String =
        (0..30).map(|line| format!("    step_{line}()\n{}", if line % 9 == 8 { "\n" } else { "" })).collect();
    let shapes = [
        ("def NAME(a):", ""),
        ("func (s *S) NAME(a int) {", "}"),
        ("static int NAME(int a) {", "}"),
        ("const NAME = async (a) => {", "};"),
    ];
    for (opening, closing) in shapes {
        let function =
            |number: usize| format!("{}\n{body}{closing}\n\n", opening.replace("NAME", &format!("cut{number}")));
        let mut branch = Branch::new();
        branch.call("read", json!({"path": "a.txt"}), &(0..20).map(function).collect::<String>());
        branch.say("Next I will mend `cut13`.");
        assert_eq!(Page::of(&branch).texts("from a.txt"), [function(13).trim()], "{opening}");
    }
}

#[test]
fn an_edit_is_quoted_in_its_block_whatever_the_line_ends_until_it_is_committed() {
    let edited = function("cut7").replace("_step", "_leap");
    for line_end in ["\n", "\r\n"] {
        let mut branch = Branch::new();
        branch.call("read", json!({"path": "a.ts"}), &module().replace('\n', line_end));
        branch.replace("a.ts", "cut7_step", "cut7_leap");
        let on_disk = module().replace("cut7_step", "cut7_leap").replace('\n', line_end);
        assert_eq!(Page::on_disk(&branch, &on_disk).texts("a.ts, lines"), [edited.trim()]);
        assert_eq!(Page::in_repository(&branch, "## main\0 M a.ts\0", "").count("cut7_leap"), 1);
        assert_eq!(Page::in_repository(&branch, "## main\0", "").count("cut7_leap"), 0);
        branch.bash("git commit -qam Leap", "");
        assert_eq!(Page::on_disk(&branch, &on_disk).count("cut7_leap"), 0);
    }
}

#[test]
fn nothing_is_quoted_that_the_agent_did_not_see_or_the_disk_no_longer_has() {
    let mut branch = Branch::new();
    let seen = format!("  return cut_off(a);\n}}\n\n{}\n{}", function("cut1"), function("cut2"));
    branch.call("read", json!({"path": "a.ts", "offset": 4, "limit": 10}), &seen);
    branch.note("", "In a.ts: `cut0`, `cut1` and `cut2`.");
    let on_disk = format!("{}\n{}", function("cut0"), seen.replace("cut2_step", "theirs"));
    let page = Page::on_disk(&branch, &on_disk);
    assert_eq!(page.texts("a.ts, lines"), [function("cut1").trim()]);
    assert_eq!(page.texts("no longer on disk"), ["a.ts"]);
    assert_eq!(Page::with(&branch, usize::MAX, ROOMY, &|_| OnDisk::Gone).texts("a.ts, lines"), NONE);
}

#[test]
fn what_the_kept_turns_show_is_not_quoted_again() {
    let mut branch = having_read();
    let first_kept = branch.lines.len();
    branch.call("read", json!({"path": "a.ts", "offset": 7, "limit": 3}), &function("cut1"));
    branch.note("", "`cut1` and `cut2` are left.");
    let page = Page::with(&branch, first_kept, ROOMY, &|_| OnDisk::Text(module()));
    assert_eq!(page.texts("a.ts, lines"), [function("cut2").trim()]);
}

#[test]
fn code_for_the_next_step_gets_room_before_code_that_was_only_learnt_about() {
    let mut branch = having_read();
    let studied: String = (0..99).map(|half| format!("`cut{}` ", half * 2)).collect();
    branch.note(&studied, "Next I mend `cut199`.");
    let page = Page::on_disk(&branch, &module());
    assert_eq!((page.count("cut0_step"), page.count("cut196_step"), page.count("cut199_step")), (1, 0, 1));
}

#[test]
fn the_agents_own_file_gets_room_before_one_that_it_only_studied() {
    let mut branch = Branch::new();
    branch.call("write", json!({"path": "own.ts", "content": function("own").repeat(20)}), "Written.");
    branch.bash("git commit -qam Own", "");
    for piece in 0..4 {
        let text: Vec<String> = (0..80).map(|number| function(&format!("studied{piece}x{number}"))).collect();
        branch.call("read", json!({"path": "lib.ts", "offset": piece * 400 + 1, "limit": 320}), &text.join("\n"));
    }
    branch.note("", "Read the rest of lib.ts, and then extend own.ts.");
    let page = Page::of(&branch);
    assert_eq!((page.count("own_step"), page.count("studied3x0_step"), page.count("studied0x0_step")), (20, 1, 0));
}

#[test]
fn the_title_above_a_named_files_imports_is_not_quoted_alone() {
    let mut branch = Branch::new();
    let text = format!("// Cuts things.\n\nimport {{ a }} from \"a\";\n\n{}", function("cut1"));
    branch.call("read", json!({"path": "a.ts"}), &text);
    branch.note("", "Next I mend a.ts.");
    assert_eq!(Page::on_disk(&branch, &text).texts("a.ts, lines"), [function("cut1").trim()]);
}

#[test]
fn an_edit_inside_a_line_is_not_passed_off_as_the_line() {
    let mut branch = Branch::new();
    branch.replace("a.ts", "cut1_step", "cut1_leap");
    let page = Page::on_disk(&branch, &function("cut1").replace("_step", "_leap"));
    assert_eq!(page.texts("a.ts, part of lines 2-2"), ["cut1_leap"]);
}
