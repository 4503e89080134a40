//! Adding a folder under `__test__/fixtures` adds a test.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::*;
use crate::compact::sheet::squeeze;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Case {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub output: String,
    pub command: String,
    exit_code: i32,
    must_keep: Vec<String>,
    #[serde(default)]
    verbatim: bool,
}

pub fn cases() -> Vec<Case> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("__test__/fixtures");
    let folders = ["outputs", "more-outputs"].into_iter().flat_map(|set| fs::read_dir(root.join(set)).unwrap());
    let read = |folder: &Path| Case {
        name: folder.file_name().unwrap().to_string_lossy().into(),
        output: fs::read_to_string(folder.join("output.txt")).unwrap(),
        ..serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap()
    };
    let mut cases: Vec<Case> = folders.map(|folder| read(&folder.unwrap().path())).collect();
    cases.sort_by(|a, b| a.name.cmp(&b.name));
    cases
}

fn case(name: &str) -> Case {
    cases().into_iter().find(|case| case.name == name).unwrap()
}

#[track_caller]
fn assert_facts(case: &Case, text: &str) {
    let seen = squeeze(text);
    for fact in &case.must_keep {
        assert!(seen.contains(&squeeze(fact)), "{} lost {fact:?}:\n{text}", case.name);
    }
}

#[test]
fn every_case_keeps_its_facts_and_matches_its_snapshot() {
    for case in cases() {
        let text = envelope::with_status(&case.output, Some(case.exit_code));
        let result = run_with(&Settings::default(), &case.command, &text);
        assert_facts(&case, &result.text);
        assert!(result.after <= result.before.min(12_000), "{}", case.name);
        assert!(
            case.exit_code == 0 || result.text.ends_with(&format!("\n\nCommand exited with code {}", case.exit_code))
        );
        assert!(!case.verbatim || result.text == text, "{} changed", case.name);
        assert_eq!(run(&case.command, &result.text), result.text, "{} changed on a second pass", case.name);
        insta::with_settings!({ description => &case.command, omit_expression => true, prepend_module_to_snapshot => false }, {
            insta::assert_snapshot!(case.name.as_str(), result.text);
        });
    }
}

#[test]
fn any_two_tools_in_one_output_keep_their_facts() {
    let is_tool = |case: &Case| ["test-", "lint-", "build-"].iter().any(|family| case.name.starts_with(family));
    let cases: Vec<Case> = cases().into_iter().filter(|case| is_tool(case) && case.output.len() < 30_000).collect();
    for (index, first) in cases.iter().enumerate() {
        for second in cases.iter().cycle().skip(index + 1).step_by(13).take(5) {
            let text = run_with(&limited(200_000), "./ci.sh", &format!("{}{}", first.output, second.output)).text;
            assert_facts(first, &text);
            assert_facts(second, &text);
        }
    }
}

#[test]
fn a_file_that_holds_a_tools_output_stays_exact() {
    for case in cases().iter().filter(|case| case.output.len() <= 12_000) {
        for command in ["cat out.txt", "cd logs && sed -n 1,500p out.txt", "git show HEAD:out.txt"] {
            assert_eq!(run(command, &case.output), case.output, "{}", case.name);
        }
    }
}

#[test]
fn each_switch_turns_off_its_stage() {
    for (key, stage, name) in [
        ("stripAnsi", "ansi", "test-vitest-color"),
        ("collapseProgress", "progress", "log-progress-tqdm"),
        ("aggregateTestOutput", "tests", "test-cargo-3fail"),
        ("aggregateTestOutput", "frames", "log-java-trace"),
        ("filterBuildOutput", "build", "build-gxx-template-error"),
        ("aggregateLinterOutput", "lint", "lint-ruff-25"),
        ("compactGitOutput", "git", "git-log-30"),
        ("compactGitOutput", "git", "git-diff-large"),
        ("groupSearchOutput", "search", "search-grep-rn"),
        ("foldLogs", "logs", "log-server-tail"),
        ("summarizeJson", "json", "data-json-pretty-big"),
        ("enabled", "tests", "test-cargo-3fail"),
    ] {
        let case = case(name);
        for is_on in [true, false] {
            let settings = Settings::from_json(&serde_json::json!({ key: is_on })).unwrap();
            let stages = run_with(&settings, &case.command, &case.output).stages;
            assert_eq!(stages.iter().any(|saving| saving.name == stage), is_on, "{key}: {is_on} gave {stages:?}");
        }
    }
}

#[test]
fn output_that_rtk_filtered_is_not_parsed_again() {
    let case = case("lint-ruff-25");
    let request = Request { text: &case.output, filtered_by_rtk: true, ..Request::default() };
    assert_eq!(compact(&request, &Settings::default(), None, &Cancel::default()).unwrap().text, case.output);
    assert_eq!(run("rtk ruff check", &case.output), case.output);
}

#[test]
fn formats_are_recognised_with_windows_line_ends() {
    let case = case("test-pytest-v-3fail");
    let text = run("pytest", &case.output.replace('\n', "\r\n"));
    assert_facts(&case, &text);
    assert!(text.len() < 2_500, "{text}");
}

#[test]
fn a_saved_run_that_is_too_long_to_show_is_read_as_a_report() {
    for case in [case("test-pytest-v-3fail"), case("build-make-k-huge-early-error")] {
        assert_eq!(run("cat run.txt", &case.output), run(&case.command, &case.output));
    }
}
