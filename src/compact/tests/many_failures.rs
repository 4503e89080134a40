//! However many tests fail, each keeps its name, place and message before any keeps more.

use super::*;

/// Each runner's form of one failure, and its totals. `CHAT` stands for lines that a failure can do without.
const RUNNERS: &[(&str, &str, &str)] = &[
    (
        "vitest",
        " FAIL  a.test.js > NAME\nAssertionError: expected VALUE to be 201\n\n  CHAT\n ❯ a.test.js:LINE:5\n\n⎯⎯⎯[1/9]⎯\n",
        " Test Files  1 failed (1)",
    ),
    (
        "jest",
        "  ● api › NAME\n\n    expect(received).toEqual(expected) // deep equality\n\n    - Expected  - 1\n    + Received  + 1\n\n      CHAT\n    -   \"status\": 201,\n    +   \"status\": VALUE,\n\n      at Object.toEqual (a.test.js:LINE:5)\n",
        "Test Suites: 1 failed, 1 total",
    ),
    (
        "mocha",
        "  7) api\n       NAME:\n\n      AssertionError [ERR_ASSERTION]: Expected values to be strictly equal:\n\nVALUE !== 201\n\n      CHAT\n      at Context.<anonymous> (test/a.js:LINE:5)\n",
        "",
    ),
    (
        "node --test",
        "test at a.test.js:3:1\n✖ NAME (1.2ms)\n  TypeError: VALUE is not a function\n  CHAT\n      at TestContext.<anonymous> (/s/a.test.js:LINE:5)\n",
        "ℹ tests 9",
    ),
    (
        "tape",
        "# NAME\nnot ok 7 should be strictly equal\n  ---\n    expected: 201\n    actual:   VALUE\n    at: Test.<anonymous> (/s/a.js:LINE:5)\n    CHAT\n  ...",
        "1..9\n# fail  9",
    ),
    (
        "bun test",
        "error: expect(received).toBe(expected)\n\nExpected: 201\nReceived: VALUE\n  CHAT\n      at <anonymous> (/s/a.test.ts:LINE:5)\n(fail) NAME [1.00ms]",
        " 9 expect() calls",
    ),
    (
        "pytest",
        "_____ NAME _____\n\n>       assert status == 201\nE       assert VALUE == 201\n\ntest_a.py:LINE: AssertionError\n----- Captured stdout call -----\nCHAT",
        "== 9 failed in 0.1s ==",
    ),
    (
        "python -m unittest",
        "FAIL: NAME (a.T)\nTraceback (most recent call last):\n  File \"/s/a.py\", line LINE, in x\n    self.assertEqual(a, b)\nAssertionError: VALUE != 201\nCHAT\n",
        "-\nRan 9 tests in 0.1s",
    ),
    (
        "cargo test",
        "---- NAME stdout ----\nCHAT\nthread 'NAME' panicked at src/a.rs:LINE:5:\nassertion `left == right` failed\n  left: VALUE\n right: 201\n",
        "test result: FAILED. 0 passed",
    ),
    ("go test", "--- FAIL: NAME (0.00s)\n    a_test.go:9: CHAT\n    a_test.go:LINE: got VALUE, want 201", "FAIL"),
    (
        "go test -v",
        "=== RUN   NAME\n    a_test.go:9: CHAT\n    a_test.go:LINE: got VALUE, want 201\n--- FAIL: NAME (0.00s)",
        "FAIL",
    ),
    (
        "./gtest",
        "[ RUN      ] Api.NAME\nCHAT\na.cc:LINE: Failure\nExpected equality of these values:\n  status\n    Which is: VALUE\n  201\n[  FAILED  ] Api.NAME (0 ms)",
        " 9 FAILED TESTS",
    ),
    (
        "mvn test",
        "[ERROR] shop.ApiTest.NAME -- Time elapsed: 0.1 s <<< FAILURE!\njava.lang.AssertionError: expected:<201> but was:<VALUE>\nCHAT\n\tat shop.ApiTest.x(ApiTest.java:LINE)\n",
        "[ERROR] Tests run: 9, Failures: 9",
    ),
    (
        "dotnet test",
        "  Failed Api.NAME [4 ms]\n  Error Message:\n   Assert.Equal() Failure: Values differ\nExpected: 201\nActual:   VALUE\nCHAT\n  Stack Trace:\n     at Api.X() in /s/Api.cs:line LINE",
        "Failed!  - Failed:     9",
    ),
    (
        "rspec",
        "  7) Api NAME\n     Failure/Error: expect(status).to eq(201)\n\n       expected: 201\n            got: VALUE\n       CHAT\n     # ./spec/a_spec.rb:LINE:in `block'\n",
        "Finished in 1 second (files took 1 second to load)",
    ),
    (
        "ctest",
        " 7/9 Test #7: NAME ....***Failed    0.00 sec\nCHAT\na.c:LINE: got VALUE, expected 201\n",
        "9 tests failed out of 9",
    ),
    (
        "prove",
        "#   Failed test 'NAME'\n#   at t/a.t line LINE.\n#          got: 'VALUE'\n#   CHAT",
        "Files=1,  1 wallclock secs",
    ),
    ("./in-house", "FAILED: NAME\nCHAT\napi.lua:LINE: expected 201 but got VALUE\n", "9 failures"),
];

fn facts_of(n: usize) -> [String; 3] {
    [format!("checks_{}_twice", word(n)), (40_000 + n).to_string(), (70_000 + n).to_string()]
}

fn failed_run(form: &str, totals: &str, count: usize) -> String {
    let failure = |n| {
        let [name, value, line] = facts_of(n);
        let form = form.replace("NAME", &name).replace("VALUE", &value).replace("LINE", &line);
        let chat =
            |line: &str| lines(9, |k| line.replace("CHAT", &format!("went on to ask {} for more", word(n * 9 + k))));
        form.split('\n')
            .map(|line| if line.contains("CHAT") { chat(line) } else { format!("{line}\n") })
            .collect::<String>()
    };
    format!("{}{totals}\n\n\nCommand exited with code 1", (0..count).map(failure).collect::<String>())
}

#[test]
fn every_runners_failures_keep_their_name_place_and_message() {
    for (command, form, totals) in RUNNERS {
        for (count, most_chars) in [(40, 12_000), (130, 40_000)] {
            let output = failed_run(form, totals, count);
            let text = run(command, &output);
            (0..count).flat_map(facts_of).for_each(|fact| assert_has(&text, &[&fact]));
            assert_has(&text, &[totals.lines().last().unwrap_or_default(), "history_get"]);
            assert!(char_count(&text) <= most_chars, "{command}: {} characters:\n{text}", text.len());
            assert_eq!(run(command, &text), text);
        }
    }
}

#[test]
fn so_do_those_of_a_run_that_was_saved_searched_or_sent_as_events() {
    let form = "=== RUN   NAME\n    a_test.go:9: CHAT\n    a_test.go:LINE: got VALUE, want 201\n--- FAIL: NAME (0.00s)";
    let output = failed_run(form, "FAIL", 60);
    let mut test = "";
    let as_event = |line: &'static str| {
        test = line.strip_prefix("=== RUN   ").unwrap_or(test);
        let event = |action| serde_json::json!({ "Action": action, "Test": test, "Output": (action == "output").then_some(line) });
        let verdict = if line.starts_with("--- FAIL") { format!("{}\n", event("fail")) } else { String::new() };
        format!("{}\n{verdict}", event("output"))
    };
    let events: String = output.clone().leak().lines().map(as_event).collect();
    for (command, output) in
        [("cat run.log", &output), ("go test -v | grep -B12 FAIL", &output), ("go test -json", &events)]
    {
        let text = run(command, output);
        (0..60).flat_map(facts_of).for_each(|fact| assert_has(&text, &[&fact]));
    }
}

#[test]
fn the_room_that_is_left_goes_to_the_first_failures_and_a_note_leads_to_the_others() {
    let (command, form, totals) = RUNNERS[0];
    let text = run(command, &failed_run(form, totals, 40));
    assert_has(&text, &["ask g for more", "ask o for more", " ❯ a.test.js:70030:5\n[… 9 cut in lines 484-492]\n"]);
}

#[test]
fn a_result_grows_no_further_than_what_pi_shows() {
    let (command, form, totals) = RUNNERS[0];
    let text = run(command, &failed_run(form, totals, 2_000));
    assert!((45_000..=51_200).contains(&char_count(&text)), "{}", text.len());
    assert_has(&text, &[totals]);
}

#[test]
fn a_numbered_list_is_no_reason_to_grow() {
    let list = lines(2_000, |n| format!("{n}) look at {}\n   and then at {}", word(n), word(n + 1)));
    assert!(char_count(&run("./steps", &envelope::with_status(&list, Some(1)))) <= 12_000);
}

#[test]
fn no_layout_outranks_the_cause_of_a_failure() {
    let cause = "error: cannot find module \"ledger\"";
    let prose = |n| format!("went on with {} as planned", word(n));
    let commits = |n| format!("{:x} Add the {}", 0xa1b2c3d + n * 7_919, word(n));
    let ranking = |n| format!("{}  {}  failed-jobs/{}", 9_000 - n, n % 7, word(n));
    let layouts: [&dyn Fn(usize) -> String; 3] = [&prose, &commits, &ranking];
    for layout in layouts {
        let output = lines(3_000, |n| if n == 2_000 { cause.into() } else { layout(n) });
        for command in
            ["git log --oneline -1 && ./deploy.sh", "ls -lt; ./deploy.sh", "git commit -m 'ORDER BY x'", "./x | sort"]
        {
            assert_has(&run(command, &envelope::with_status(&output, Some(1))), &[cause]);
            assert_has(&run(command, &output), &[cause]);
        }
    }
}
