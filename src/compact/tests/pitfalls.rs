//! Faults that similar tools have had, and the edges of each stage.

use super::*;

fn vitest_passes() -> String {
    format!(" RUN  v3.2.4 /app\n\n{}", lines(40, |n| format!(" ✓ test/{}.test.ts (5 tests) 3ms", word(n))))
}

#[test]
fn a_failed_make_keeps_its_error_and_says_nothing_of_success() {
    let commands = lines(30, |n| format!("cc -O2 -c {0}.c -o {0}.o", word(n)));
    let text = run("make", &format!("{commands}pay.c:4:9: error: 'tax' undeclared\n\n\nCommand exited with code 2"));
    let marker = text.lines().nth(2).unwrap();
    assert_eq!(
        text,
        format!("cc -O2 -c g.c -o g.o\npay.c:4:9: error: 'tax' undeclared\n{marker}\n\nCommand exited with code 2")
    );
}

#[test]
fn a_file_that_fails_to_import_shows_beside_passing_tests() {
    let failure = " FAIL  test/pay.test.ts [ test/pay.test.ts ]\nError: Cannot find module './tax'\n";
    let text =
        run("npx vitest run", &format!("{}{failure}\n Test Files  1 failed | 40 passed (41)\n", vitest_passes()));
    assert_has(&text, &[failure, "1 failed | 40 passed", "history_get"]);
}

#[test]
fn an_exception_after_the_last_test_stays_with_its_first_frames() {
    let crash = "Error: pool is closed\n    at Pool.end (node_modules/pg/pool.js:9:3)\n    at stop (src/db.ts:4:8)\n";
    let output = format!("{} Test Files  40 passed (40)\n{crash}    at node:internal/timers:5:1\n", vitest_passes());
    let text = run("npm test", &output);
    assert_has(&text, &[crash]);
    assert!(!text.contains("node:internal"));
}

#[test]
fn a_dry_run_of_make_keeps_its_commands_and_what_follows() {
    let output = lines(30, |n| format!("cc -O2 -c {0}.c -o {0}.o", word(n))) + "READY\n";
    assert_eq!(run("make -n && echo READY", &output), output);
    assert_has(&run("make && echo READY", &output), &["READY"]);
}

#[test]
fn a_run_that_was_cut_short_shows_where_it_was() {
    let passes = lines(50, |n| format!("=== RUN   Test{0}\n--- PASS: Test{0} (0.00s)", word(n)));
    let text = run("go test -v", &format!("=== RUN   TestHangs\n{passes}\n\nCommand timed out after 9 seconds"));
    assert_has(&text, &["TestHangs", "--- PASS: Testkp", "Command timed out after 9 seconds"]);
}

#[test]
fn a_failure_named_only_once_keeps_its_name() {
    let passes = lines(30, |n| format!("    ✓ {} works (1 ms)", word(n)));
    let text = run(
        "jest | tail",
        &format!("{passes}    ✕ has no details\n    ✕ has\n  ● cart › has\n\nTest Suites: 1 failed\n"),
    );
    assert_has(&text, &["✕ has no details", "● cart › has"]);
}

#[test]
fn the_mismatch_in_a_huge_assertion_diff_survives_the_limit() {
    let diff =
        lines(3_000, |n| if n == 1_700 { "-   \"zip\": 4000,".into() } else { format!("    \"{}\": 1,", word(n)) });
    assert_has(&run("npm test", &format!("AssertionError: objects differ\n{diff}")), &["-   \"zip\": 4000,"]);
}

#[test]
fn korean_and_emoji_are_cut_between_characters() {
    let text = "한국어 요약 👩‍👩‍👧 ".repeat(400);
    for limit in 1..=64 {
        assert!(char_count(&clip::clip(&text, 80 + limit)) <= 80 + limit);
        assert!(run_with(&limited(1_000 + limit), "./x", &text).after <= 1_000 + limit);
    }
}

#[test]
fn an_error_inside_one_huge_line_is_shown() {
    let text = run("./x", &format!("{0}fatal: no space left{0}", "word ".repeat(100_000)));
    assert_has(&text, &["fatal: no space left", "chars cut in line 1]"]);
}

#[test]
fn json_keeps_its_digits_and_its_unusual_records() {
    let record = |n: usize| match n {
        300 => r#"{"id": 9007199254740993, "state": "lost", "ms": 1.10}"#.into(),
        500 => r#"{"id": 500, "state": "ok", "ms": 90000}"#.into(),
        700 => r#"{"id": 700, "ms": 7}"#.into(),
        _ => format!(r#"{{"id": {n}, "state": "ok", "ms": {}}}"#, n % 50),
    };
    let facts = [r#"{"id":9007199254740993,"state":"lost","ms":1.10}"#, r#""ms":90000"#, r#"{"id":700,"ms":7}"#];
    let array = format!("[{}]", (0..900).map(record).collect::<Vec<_>>().join(",\n"));
    assert_has(&run("curl -i x", &format!("HTTP/1.1 200 OK\n\n{array}")), &[&facts[..], &["HTTP/1.1 200 OK"]].concat());
    assert_has(&run("./export", &lines(900, record)), &facts);
    assert_eq!(run("./export", &lines(200, |_| record(300))), lines(200, |_| record(300)));
    assert!(run("./export", &format!("{}1{}", "[".repeat(50_000), "]".repeat(50_000))).len() < 13_000);
}

#[test]
fn a_log_keeps_rare_statuses_and_slow_requests() {
    let log = lines(2_000, |n| {
        let status = if n == 700 { 503 } else { 200 };
        let time = if n == 900 { 31_000 } else { n % 90 };
        format!(
            "10.0.0.{} - - [02/Mar/2026:08:00:{:02} +0000] \"GET /item/{n} HTTP/1.1\" {status} {time}",
            n % 200,
            n % 60
        )
    });
    let text = run("cat access.log", &log);
    assert_has(&text, &["/item/700 HTTP/1.1\" 503", "200 31000", "/item/1999 "]);
    let folded: usize = pattern::pattern!(r"\[\+(\d+) similar").group(&text).unwrap().parse().unwrap();
    assert_eq!(folded + text.lines().count() - 1, 2_000);
}

fn diff_of(files: usize, line: impl Fn(usize, usize) -> String) -> String {
    lines(files, |file| {
        let added = lines(20, |n| format!("+{}", line(file, n)));
        format!(
            "diff --git a/f{file}.rs b/f{file}.rs\n--- a/f{file}.rs\n+++ b/f{file}.rs\n@@ -4,1 +4,21 @@\n same\n{}",
            added.trim_end()
        )
    })
}

#[test]
fn a_diff_past_the_limit_names_every_file() {
    let text = run("git diff", &diff_of(80, |file, n| format!("let {} = {};", word(file * 20 + n), word(n))));
    (0..80).for_each(|file| assert_has(&text, &[&format!("diff f{file}.rs\n")]));
    assert_has(&text, &["[… 20 changed lines cut in lines ", "@@ 5\n+let g = g;"]);
}

#[test]
fn a_diff_inside_a_report_stays_exact() {
    let diff = diff_of(2, |_, _| "\tsame line \r".into());
    assert_has(
        &run("./check.sh", &format!("{} Test Files  40 passed\n{diff}done\n", vitest_passes())),
        &[&diff, "history_get"],
    );
}

#[test]
fn a_long_file_keeps_whole_lines_and_names_the_gap() {
    let source = lines(1_000, |n| format!("\tif error_{0} {{ fail({0}) }}  ", word(n)));
    let text = run("cat big.rs", &source);
    let [from, to] = pattern::pattern!(r"\[… \d+ lines cut: (\d+)-(\d+)\]")
        .groups(&text)
        .unwrap()
        .map(|n: &str| n.parse::<usize>().unwrap());
    let source: Vec<&str> = source.lines().collect();
    assert!(text.starts_with(&source[..from - 1].join("\n")) && text.contains(&source[to..].join("\n")));
}

#[test]
fn hits_in_odd_paths_can_be_put_back_together() {
    let paths = [
        "docs/Release Notes/2026 Q1: plan.md",
        "a:12:b/some-1-long-name.md",
        r"C:\code\shop\cart.cs",
        "tools/bin/deploy-all",
    ];
    let hits = |path| {
        lines(8, |n| if n % 2 == 0 { format!("{path}-{n}-  at 09:30:00") } else { format!("{path}:{n}:\tx.rs:1:") })
    };
    let output: String = paths.map(hits).concat();
    let expected = paths.map(|path| format!("{path}-0-  at 09:30:00\n  1:\tx.rs:1:\n  2-  at 09:30:00\n"));
    assert_has(&run("rg -n -C1 x", &output), &expected.each_ref().map(String::as_str));
}

#[test]
fn searches_past_the_limit_name_every_file_and_folder() {
    let hits = run("grep -rn x .", &lines(3_000, |n| format!("src/{}.ts:{n}:  use({});", word(n / 100), word(n))));
    (0..30).for_each(|file| assert_has(&hits, &[&format!("src/{}.ts:", word(file))]));
    let paths =
        lines(
            9_000,
            |n| if n == 4_321 { "./k/notes.md".into() } else { format!("./{}/page-{n}.html", word(n / 1_000)) },
        );
    assert_has(&run("find .", &paths), &["notes.md", "./o/{page-8000.html", " more in lines 8001-9000]"]);
}

#[test]
fn a_message_that_a_redraw_would_hide_stays() {
    let bar = |range: std::ops::Range<usize>| range.map(|n| format!("\rcopy {n}%")).collect::<String>();
    let text = run("./copy", &format!("{}\rcannot read a.txt{}\n", bar(0..50), bar(50..101)));
    assert!(text.starts_with("cannot read a.txt\ncopy 100%\n[Compacted"), "{text}");
}

#[test]
fn separators_and_legacy_encodings_are_not_binary() {
    assert!(!terminal::is_binary(&"./a.txt\0".repeat(100)));
    assert!(!terminal::is_binary(&"caf\u{fffd} \u{fffd}\u{fffd}\n".repeat(100)));
    assert!(terminal::is_binary(&"\0".repeat(500)));
}

#[test]
fn wrong_settings_are_named() {
    let error = |json| Settings::from_json(&json).unwrap_err().to_string();
    assert_has(&error(serde_json::json!({ "foldLogs": "yes" })), &["settings.foldLogs", "boolean"]);
    assert_has(&error(serde_json::json!({ "truncate": { "maxChars": 5 } })), &["maxChars", "1000 to 200000"]);
}

#[test]
fn failures_past_the_limit_keep_every_name_and_value() {
    let failure = |n| {
        format!(
            "---- cart::{} stdout ----\n{}  left: {n}01\n",
            word(n),
            lines(8, |k| format!("saw {} there", word(n * 8 + k)))
        )
    };
    let text = run("cargo test", &format!("{}test result: FAILED. 0 passed; 120 failed\n", lines(120, failure)));
    (0..120).for_each(|n| assert_has(&text, &[&format!("cart::{} ", word(n))]));
    assert_has(&text, &["left: 201", "left: 11901", "120 failed", " cut in lines "]);
}

#[test]
fn a_status_keeps_the_state_of_a_rebase_or_a_bisect() {
    let rebase = "interactive rebase in progress; onto 1a2b3c4\nLast command done (1 command done):\n   pick 5d6e7f8 Add tax\n\
        You are currently rebasing branch 'tax' on '1a2b3c4'.\n  (fix conflicts and then run \"git rebase --continue\")\n  \
        (use \"git rebase --skip\" to skip this patch)\n  (use \"git rebase --abort\" to check out the original branch)\n";
    let bisect = "HEAD detached at 1a2b3c4\nYou are currently bisecting, started from branch 'main'.\n  \
        (use \"git bisect reset\" to get back to the original branch)\n";
    let changes = "Changes to be committed:\n  (use \"git restore --staged <file>...\" to unstage)\n\tmodified:   a.rs\n\n\
        Changes not staged for commit:\n  (use \"git add <file>...\" to update what will be committed)\n  \
        (use \"git restore <file>...\" to discard changes in working directory)\n\tmodified:   b.rs\n";
    for state in [rebase, bisect] {
        let text = run("git status", &format!("{state}\n{}", changes.repeat(3)));
        assert_has(&text, &[state, "modified:   a.rs", "modified:   b.rs", "history_get"]);
    }
}
