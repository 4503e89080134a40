//! Each file in `filters/` is a test of its own examples. The rest is about users' filters.

use std::fs;

use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

include!(concat!(env!("OUT_DIR"), "/filter_tests.rs"));

fn check(name: &str) {
    let filter = filter::built_in().iter().find(|filter| filter.name == name).unwrap();
    let examples = run_examples(filter).unwrap();
    assert!(!examples.is_empty(), "{name} needs an example");
    for example in examples {
        assert!(example.is_recognised, "no sign of {name} is in {}", example.name);
        assert!(example.actual == example.expected, "{name}, {} gave:\n{}", example.name, example.actual);
    }
}

#[test]
fn the_shipped_schema_is_that_of_the_loader() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/config/filter.schema.json");
    let schema =
        schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<filter::Definition>();
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(path, format!("{:#}\n", schema.as_value())).unwrap();
    }
    let shipped: serde_json::Value = serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap();
    assert!(shipped == *schema.as_value(), "Run this test with INSTA_UPDATE=always.");
}

const KILN: &str = "version = 1\nsigns = ['kilnctl v']\nnoise = ['^probe \\w+ ']\nkeep = ['cracked']\n";

fn kiln_output() -> String {
    let probes =
        lines(30, |n| format!("probe {} reads a steady heat{}", word(n), if n == 7 { ", cracked" } else { "" }));
    format!("kilnctl v2\n{probes}firing may start\n")
}

fn run_filtered(filter: &str, command: &str, text: &str) -> Compacted {
    let Filters { loaded, problems } = Filters::load(&[filter.into()]);
    assert_eq!(problems, [""; 0]);
    let request = Request { text, command: Some(command), filters: &loaded, explain: true, ..Request::default() };
    compact(&request, &Settings::default(), None, &Cancel::default()).unwrap()
}

#[test]
fn noise_goes_keep_wins_and_each_cut_names_its_rule() {
    let result = run_filtered(KILN, "./check", &kiln_output());
    assert!(
        result.text.starts_with(
            "kilnctl v2\nprobe n reads a steady heat, cracked\nfiring may start\n[Compacted: 3 of 32 lines."
        )
    );
    let cuts: Vec<_> = result.cuts.iter().map(|cut| (cut.first_line, cut.last_line, &*cut.rule, cut.stage)).collect();
    assert_eq!(cuts, [(2, 8, "filters[0]:3 noise", Stage::Filter), (10, 31, "filters[0]:3 noise", Stage::Filter)]);
}

#[test]
fn a_filter_leaves_other_tools_files_diffs_and_failures_alone() {
    let output = kiln_output();
    let greedy = "version = 1\nsigns = ['kilnctl v']\nnoise = ['.']\n";
    assert!(run_filtered(KILN, "./check", &output.replace("kilnctl", "oven")).stages.is_empty());
    assert_eq!(run_filtered(greedy, "cat kiln.txt", &output).text, output);
    let diff = "--- a/x.rs\n+++ b/x.rs\n@@ -1 +1 @@\n-one\n+two\n";
    let values = "  left: 1\n right: 2\n";
    let text = run_filtered(greedy, "./check", &format!("{output}{diff}---- a stdout ----\n{values}")).text;
    assert_has(&text, &[diff, values, "history_get"]);
}

#[test]
fn keep_overrules_the_built_in_filters_and_is_last_to_go_past_the_limit() {
    let keeps = "version = 1\nprograms = ['cargo test']\nkeep = ['slow_']\n";
    let passes = lines(40, |n| format!("test {}{} ... ok", if n == 9 { "slow_" } else { "" }, word(n)));
    assert_has(&run_filtered(keeps, "cd a && cargo test", &passes).text, &["test slow_p ... ok", "history_get"]);
    let prose = lines(3_000, |n| format!("saw {}{} there", if n == 1_500 { "slow_" } else { "" }, word(n)));
    assert_has(&run_filtered(keeps, "cargo test", &prose).text, &["saw slow_"]);
}

#[test]
fn a_bad_filter_is_named_with_its_line_and_cause() {
    let many = format!("noise = [{}]", "'a',".repeat(201));
    for (rest, message) in [
        ("noise = [\n'a',\n'(']", "a.toml:5: bad pattern: unclosed group"),
        ("noise = ['(?=a)']", "a.toml:3: bad pattern: look-around"),
        ("noise = ['']", "a.toml:3: an empty pattern"),
        ("noise = 'a'", "a.toml:3: invalid type"),
        ("noise =\u{a0}['a']", "no-break space"),
        ("verdict = 'all is well'", "a.toml:3: unknown field `verdict`"),
        ("parsers = ['kiln']", "a.toml:3: unknown variant `kiln`"),
        ("noise = [\"\\d\"]", "a.toml:3: "),
        ("noise = ['(\\pL{99}){99}']", "a.toml:3: bad pattern: it compiles to over"),
        (&many, "a.toml:3: a filter may have at most 200 patterns"),
        (&format!("noise = ['{}']", "a".repeat(1_001)), "a.toml:3: a pattern may have at most 1000 bytes"),
        (&"#".repeat(64_000), "a.toml: a filter may have at most 64000 bytes"),
    ] {
        let error = Filter::load("a.toml", &format!("version = 1\nsigns = ['x']\n{rest}")).err().unwrap();
        assert_has(&error.to_string(), &[message]);
    }
    for (text, message) in [
        ("signs = ['x']\nversion = 2", "a.toml:2: this pi-stow reads version 1, not 2"),
        ("signs = ['x']", "missing field `version`"),
        ("version = 1", "it needs `signs` or `programs`"),
        ("version = 1\nsigns = [' ']", "a.toml:2: a blank sign"),
    ] {
        assert_has(&Filter::load("a.toml", text).err().unwrap().to_string(), &[message]);
    }
}

#[test]
fn a_folder_gives_its_good_filters_however_they_were_saved() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| fs::write(folder.path().join(name), bytes).unwrap();
    write("windows.toml", format!("\u{feff}{}", KILN.replace('\n', "\r\n")).as_bytes());
    write("latin.toml", b"version = 1\n# caf\xe9\n");
    write("._windows.toml", b"\0");
    write("notes.txt", b"");
    let Filters { loaded, problems } = Filters::load(&[folder.path().display().to_string(), "absent.toml".into()]);
    assert_eq!((loaded.len(), problems.len()), (1, 2));
    assert_has(&problems.join("\n"), &["latin.toml:2: it is not UTF-8", "absent.toml: "]);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_filter_only_drops_lines(noise in "[a-z.^$*+ ]{1,6}", keep in "[a-z.]{1,3}") {
        let filter = format!("version = 1\nsigns = ['kiln']\nnoise = ['{noise}']\nkeep = ['{keep}']\n");
        prop_assume!(Filter::load("", &filter).is_ok());
        let output = kiln_output();
        let mut originals = output.lines();
        for line in run_filtered(&filter, "./check", &output).text.lines().filter(|line| !line.starts_with("[Compacted")) {
            prop_assert!(originals.any(|original| original == line), "{}", line);
        }
    }
}
