//! Within the limit, only what a known tool prints as noise goes.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::testing::seeded;

/// Lines that scripts print, each like some tool's noise. `#` stands for a number and `%` for a word.
const LOOKALIKES: &[&str] = &[
    "✓ %: # rows copied",
    "  ✔ %@#.0.1 MIT",
    "check % ... OK",
    "[PASS] % took # ms",
    "Copying site/%.js to public/%.js",
    "Downloading % (# kB)",
    "Collecting %",
    "[INFO] Copying # resources",
    "[#/90] Building the % index",
    "2026-02-01 03:10:10 INFO read register # of %",
    "2026-04-01 19:16:00 booking # room #",
    "rate=0.# accuracy=0.#",
    "src/pages/%.ts",
    "src/cart.ts:#:  use(%);",
    "-rw-r--r-- 1 dev dev # Mar  2 08:00 %.txt",
    "  * load % (#ms)",
    "  ● % has # rows",
    "| % | # ms | PASS |",
    "",
];

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn unrecognised_output_within_the_limit_keeps_every_distinct_line(
        runs in vec((select(LOOKALIKES), 1..70usize, 1..70usize), 1..4), command in select(&["./job", "python3 job.py", ""][..]),
    ) {
        let line = |form: &str, n: usize| form.replace('#', &n.to_string()).replace('%', &word(n));
        let output: String = runs.iter().map(|&(form, count, kinds)| lines(count, |n| line(form, n % kinds))).collect();
        let text = run(command, &output);
        for line in output.lines().filter(|line| !line.is_empty()) {
            prop_assert!(text.lines().any(|shown| shown == line), "{:?} is not in:\n{}", line, text);
        }
    }
}

#[test]
fn a_few_tests_keep_their_names_and_so_does_a_selection() {
    let run_of = |count, filtered| {
        let passes = lines(count, |n| format!("test cart::tests::prices_{} ... ok", word(n)));
        run("cargo test", &format!("{passes}\ntest result: ok. {count} passed; {filtered} filtered out\n"))
    };
    assert_has(&run_of(10, 0), &["prices_g ", "prices_p "]);
    assert_has(&run_of(30, 200), &["prices_g ", "prices_ip "]);
    assert!(!run_of(30, 0).contains("prices_"));
}

#[test]
fn a_run_of_named_files_is_a_selection() {
    let passes = lines(20, |n| format!("test cart::tests::prices_{} ... ok", word(n)));
    let output = format!("{passes}\ntest result: ok. 20 passed; 0 filtered out\n");
    for command in [
        "npx vitest run src/cart.ts --reporter=verbose",
        "cd web && npm test -- cart",
        "node --test cart.test.mjs",
        "bundle exec rspec spec/cart_spec.rb:12",
        "ruby -Itest test/cart_test.rb -v",
        "python3 test_cart.py -v",
        "go test -v cart_test.go cart.go",
        "cargo test --test cart",
        "make test FILE=tests/cart.js",
        "prove -v t/cart.t",
    ] {
        assert_eq!(run(command, &output), output, "{command}");
    }
    for command in [
        "npx vitest run --config vitest.config.ts",
        "cd kiln.js && npm test",
        "jest tests",
        "mocha 'test/**/*.spec.js'",
        "go test -v ./...",
        "touch cart.test.js && npm test",
    ] {
        assert!(!run(command, &output).contains("prices_"), "{command}");
    }
}

#[test]
fn without_a_summary_a_failures_id_stays_where_pytest_gave_it() {
    let passes = lines(30, |n| format!("t.py::test_{n} PASSED [ 10%]"));
    let output = format!("{passes}t.py::test_x[1] FAILED [100%]\n=== FAILURES ===\n___ test_x[1] ___\nE   assert 0\n");
    assert_has(&run("pytest -v -rN", &output), &["t.py::test_x[1] FAILED", "history_get"]);
}

#[test]
fn all_rows_of_a_listing_have_one_layout() {
    let row = |n| {
        format!("{}rw-r--r--  1 {:8} staff {n:8} Mar  2 08:00 {}", ["-", "d"][n / 27], ["dev", "root"][n / 28], word(n))
    };
    let text = run("ls -l", &lines(30, row));
    assert_has(
        &text,
        &["[all: -rw-r--r-- or drw-r--r--, Mar 2 08:00]\ndev staff 0 g\n", "\nroot staff 29 ip/\n", "all 30 lines"],
    );
    let devices = lines(30, row) + "crw-rw-rw-  1 root root 1, 3 Mar  2 08:00 null\n";
    assert_eq!(run("ls -l", &devices), devices);
}

#[test]
fn an_issue_and_a_dry_run_keep_what_they_quote() {
    let quoted = fixtures::case("test-pytest-3fail").output;
    for command in ["gh issue view 12 --comments", "gh pr view 3", "./release.sh --dry-run"] {
        assert_eq!(run(command, &quoted), quoted, "{command}");
    }
}

#[test]
fn a_commits_message_keeps_what_it_quotes() {
    let message = lines(20, |n| format!("    test case_{n} ... ok")) + "    test result: ok. 20 passed\n";
    let log =
        format!("On branch main\ncommit {}\nAuthor: A <a@example.com>\nDate:   now\n\n{message}", "a1".repeat(20));
    assert_eq!(run("git status; git log -1", &log), log);
}

#[test]
fn instructions_are_never_cut() {
    let rules = lines(900, |n| format!("Rule {n}: always check the {} first.", word(n)));
    for command in ["cat AGENTS.md", "timeout 5 cat .pi/skills/ship/SKILL.md", "git status && sed -n 1,900p CLAUDE.md"]
    {
        assert_eq!(run(command, &rules), rules, "{command}");
    }
    assert_ne!(run("cat notes.md", &rules), rules);
}

#[test]
fn findings_stay_under_their_own_heading() {
    let list = |count| lines(count, |n| format!("src/mod{n}.py:1:1: F401 'os' imported but unused"));
    let text = run("./compare", &format!("on main\n{}on this branch\n{}", list(20), list(9)));
    let (_, branch) = text.split_once("on this branch").unwrap();
    assert!(branch.contains("mod8.py") && !branch.contains("mod9.py") && text.contains("mod19.py"), "{text}");
}

#[test]
fn a_long_error_that_two_packages_report_is_spelled_out_once() {
    let error = |n| {
        format!("../a.ts({n},1): error TS2345: Argument of type '{}' is not assignable to type 'Message'.", word(n))
    };
    let text = run("npm run check", &format!("> one check\n{0}> two check\n{0}", lines(9, error)));
    assert_has(&text, &[&lines(9, error), "> two check\n../a.ts(0,1): [as above]\n"]);
}

#[test]
fn a_scripts_rows_are_not_taken_for_a_runners_passes() {
    let ticks = lines(30, |n| format!("  ✓ {}: {n} rows copied", word(n)));
    assert_has(&run("./migrate && mocha", &format!("{ticks}\n  3 passing (4ms)\n")), &[&ticks]);
    let rows = lines(30, |n| format!("ok {n} {} answered", word(n)));
    assert_eq!(run("./ping-all", &rows), rows);
}

#[test]
fn tests_that_were_asked_for_by_name_or_by_place_keep_their_names_and_their_prints() {
    let passes = lines(25, |n| format!("test_cart.py::test_{} PASSED [ {n}%]", word(n)));
    let output = format!("=== test session starts ===\n{passes}");
    for command in ["pytest -v test_cart.py", "pytest -v -m slow", "pytest -v | head -26"] {
        assert_has(&run(command, &output), &[&passes]);
    }
    let printed = "test_cart.py::test_total total is 12 PASSED";
    assert_has(&run("pytest -sv", &format!("{output}{printed}\n26 passed in 1s\n")), &[printed]);
}

#[test]
fn what_points_at_a_cause_stays() {
    let frame = |n| format!("  File \"/usr/lib/python3.12/{}.py\", line {n} in wait", word(n));
    let dump = format!("Fatal Python error: Aborted\n\nThread 0x1 (most recent call first):\n{}", lines(20, frame));
    assert_eq!(run("python job.py", &dump), dump);

    let calls = lines(20, |n| format!("{}\n    call()", frame(n)));
    let innermost = "  File \"/app/a.py\", line 2, in f\n    a.b.c + d.e.f\n            ^^^^^\nAttributeError: f\n";
    assert_has(&run("python a.py", &format!("Traceback (most recent call last):\n{calls}{innermost}")), &[innermost]);

    let labelled = "    4 |   pay(a, b);\n      |          ^\n      |          |\n      |          char *\n";
    let builds = lines(30, |n| format!("gcc -O2 -c src/file{n}.c -o file{n}.o"));
    assert_has(&run("make", &format!("{builds}a.c:4:10: error: wrong type\n{labelled}done\n")), &[labelled]);
}

#[test]
fn a_dry_run_and_a_command_with_other_folders_stay() {
    let commands = lines(30, |n| format!("gcc -I include -c src/file{n}.c -o file{n}.o"));
    assert_eq!(run("make -Bn", &commands), commands);
    assert_has(&run("make", &format!("{commands}gcc -I vendor -c x.c -o x.o\ndone\n")), &["-I vendor"]);
}

#[test]
fn a_suites_title_goes_with_its_last_test() {
    for (form, totals) in [
        ("  TITLE\n    GET /users/:id\n      ✔ works\n", "\n  30 passing (2s)"),
        ("  #TITLE\n    GET /users/:id\n      ✓ works (1 ms)", "\nTest Suites: 1 passed"),
        ("# Subtest: TITLE\n    # Subtest: works\n    ok 1 - works\n    1..1\nok 1 - users", "1..30\n# tests 30"),
        ("TITLE::Users\n  works\n", "Finished in 1 second (files took 1 second to load)"),
        ("TITLE\n ✔ Works\n", "PHPUnit 9 by Sebastian Bergmann\nOK (30 tests)"),
        ("TITLE.test.ts:\n(pass) works\n", " 30 expect() calls"),
        ("TITLE [test/a.exs]\n  * test works (0.1ms) [L#4]\n", "30 tests, 0 failures"),
    ] {
        let suites = lines(30, |n| form.replace("TITLE", &format!("Suite{}", word(n))));
        let text = run("./test", &format!("{suites}{totals}\n"));
        assert!(!text.replace("Suites", "").contains("Suite") && !text.contains("GET"), "{text}");
    }
}

#[test]
fn a_suite_with_a_failure_a_pending_test_or_a_print_keeps_its_title() {
    let ticks = lines(12, |n| format!("    ✔ works with {} and the others", word(n)));
    let suites = format!("  one\n{ticks}    1) fails\n  two\n{ticks}    - waits\n  three\n{ticks}total is 3\n{ticks}");
    let text = run("mocha", &format!("{suites}\n  48 passing (2s)\n"));
    assert_has(&text, &["  one\n    1) fails\n  two\n    - waits\n  three\ntotal is 3\n"]);
}

#[test]
fn a_few_lines_of_noise_are_not_worth_a_handle() {
    let output = lines(14, |n| format!("test cart::{} ... ok", word(n))) + "\ntest result: ok. 14 passed\n";
    assert_eq!(run("cargo test", &output), output);
}
