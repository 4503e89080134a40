//! Errors and data that look like noise.

use super::*;

/// Compacts `facts` in the middle of `noise`, and checks that only the noise shrinks.
#[track_caller]
fn assert_stand_out(noise: &str, facts: &[&str]) {
    let output = format!("{noise}{}\n{noise}done\n", facts.join("\n"));
    let text = run("./job", &output);
    assert_has(&text, facts);
    assert!(text.len() < output.len() / 2, "{text}");
}

fn stamp(n: usize) -> String {
    format!("2026-01-05 09:{:02}:{:02}", n / 60 % 60, n % 60)
}

#[test]
fn a_step_that_went_wrong_is_not_progress() {
    assert_stand_out(
        &lines(30, |n| format!("Get:{n} stable/main pkg{n} [12 kB]")),
        &["Reading package lists... Error!"],
    );
    let docker = ["load build definition", "#21 transferring context: failed to xattr /a: permission denied"];
    assert_stand_out(&lines(30, |n| format!("#{n} DONE 0.1s")), &docker);
}

#[test]
fn a_crate_named_after_errors_is_no_alarm() {
    let crates = lines(30, |n| format!("   Compiling {} v1.0.{n}", ["thiserror", "quick-error", "error-chain"][n % 3]));
    assert!(run("cargo build", &format!("{crates}done\n")).starts_with("done\n"));
}

#[test]
fn tasks_that_did_not_run_and_the_command_that_failed_stay() {
    let tasks = lines(20, |n| format!("> Task :m{n}:compileJava UP-TO-DATE"));
    assert_stand_out(&tasks, &["> Task :app:test SKIPPED", "> Task :lib:test NO-SOURCE"]);
    let commands = lines(20, |n| format!("gcc -O2 -c src/file{n}.c -o file{n}.o"));
    assert_stand_out(&commands, &["gcc -O0 -DBROKEN -c src/pay.c", "src/pay.c:4:9: error: x"]);
    assert_stand_out(&commands, &["gcc -O0 -c tax.c -o tax.o", "make: *** [Makefile:3: tax.o] Error 1"]);
}

#[test]
fn rows_with_times_are_not_a_log() {
    let prices = |count| lines(count, |n| format!("{} AAPL {}.5 {n}", stamp(n), 100 + n));
    let audit = lines(80, |n| format!("{n},\"{}\",\"DELETE\",user{n}", stamp(n)));
    let levels = lines(80, |n| format!("\"{}\",\"INFO\",user{n}", stamp(n)));
    let spaced = lines(80, |n| format!("{} INFO\tuser{n}", stamp(n)));
    for (command, rows) in
        [("cat prices.txt", prices(80)), ("cat audit", audit), ("curl x", levels), ("cat a.tsv", spaced)]
    {
        assert_eq!(run(command, &rows), rows, "{command}");
    }
    assert_has(&run("cat prices.txt", &prices(900)), &[&prices(20), " lines cut: "]);
}

#[test]
fn files_stay_exact_however_they_are_printed() {
    let file = lines(30, |n| format!("test guide::{} ... ok", word(n)));
    for command in [
        "python3 <<EOF\nprint(open('a').read())\nEOF",
        "cd x && uv run python <<'EOF'\nprint(open('a').read())\nEOF",
        "python3.12 -u -c 'print(open(0).read())'",
        "uv run python -c 'print(open(0).read())'",
        "timeout 5 python3 -c 'print(open(0).read())'",
        "timeout 9 curl -s x",
        "sudo curl x",
        "echo \"$(cat f)\"; make",
        "printf '%s' \"$(<f)\"; make",
        "x=$(cat f); echo \"$x\"",
        "while IFS= read -r l; do echo \"$l\"; done < f; make",
        "cat f | iconv -f latin1 | envsubst | dos2unix",
        "cat f > /dev/stdout",
        "gzip -dc f.gz",
        "unzip -p a.zip f",
        "tar -xOf a.tar f",
        "gh api repos/a/b/contents/f",
        "docker run --rm node cat f",
        "git --git-dir .git show HEAD:f",
        "pdftotext a.pdf -",
    ] {
        assert_eq!(run(command, &file), file, "{command}");
    }
    for command in
        ["uv run pytest -c x", "timeout 9 python -m pytest -p x", "node --test", "tar -xf a.tar", "echo $(date); make"]
    {
        assert_ne!(run(command, &file), file, "{command}");
    }
}

#[test]
fn a_projects_own_runtime_and_gems_folders_keep_their_frames() {
    let go = lines(10, |n| format!("testing.tRunner{n}()\n\t/usr/local/go/src/testing/testing.go:1{n} +0x1"));
    assert_stand_out(&go, &["panic: no cart", "shop/src/runtime.Load()", "\t/shop/src/runtime/loader.go:12 +0x1"]);
    let ruby = lines(10, |n| format!("\tfrom /var/lib/gems/3.1.0/gems/rack-3.0.8/lib/rack.rb:{n}:in `call'"));
    assert_stand_out(&ruby, &["no rate (KeyError)", "\tfrom /shop/gems/billing/lib/tax.rb:4:in `rate'"]);
}

#[test]
fn a_failure_is_not_covered_by_its_namesake_in_another_file() {
    let details = lines(7, |n| format!("{0} test_a{n} {0}\nE   assert 0", "_".repeat(30)));
    let summary = lines(7, |n| format!("FAILED tests/unit/test_the_module_{n}.py::test_a{n} - assert 0"));
    let other = "FAILED tests/other.py::test_a1 - KeyError: 4";
    let text = run(
        "pytest",
        &format!("=== FAILURES ===\n{details}=== short test summary info ===\n{summary}{other}\n8 failed\n"),
    );
    assert_has(&text, &[other]);
    assert_has(&text, &["FAILED tests/unit/test_the_module_2.py::test_a2\n"]);
}

#[test]
fn a_failures_values_and_output_are_not_noise() {
    let jest = "  ● cli › prints\n\n    Received: \"\n    ✓ migrated users\n    \"\n\nTest Suites: 1 failed";
    assert_stand_out(&lines(30, |n| format!("  ✓ does thing {n} (1 ms)")), &[jest]);
    let captured = "plugins: auth is missing\nrootdir: /wrong\nCollecting rent";
    let pytest =
        format!("=== FAILURES ===\n___ test_x ___\n--- Captured stdout call ---\n{captured}\n=== 1 failed ===\n");
    let text = run("pytest", &(lines(30, |n| format!("t.py::test_{n} PASSED [ 10%]")) + &pytest));
    assert_has(&text, &[captured, "history_get"]);
    let cargo = "---- runs stdout ----\nrunning 2 tests\ntest inner ... ok\ntest result: FAILED. 1 failed";
    assert_stand_out(&lines(30, |n| format!("test case_{n} ... ok")), &[cargo]);
}

#[test]
fn a_value_that_looks_like_a_pass_stays_for_every_runner() {
    let ticks = lines(30, |n| format!("test {} ... ok", word(n)));
    for failure in [
        "bun test v1\nerror: expect(received).toBe(expected)\n✓ migrated users\n(fail) cli > prints\n 1 expect() calls",
        "  Error Message:\n✓ migrated users\n  Stack Trace:",
        "t.cc:4: Failure\n✓ migrated users\n[  FAILED  ] Cli.Prints",
        "CliTest > prints FAILED\n    ✓ migrated users\n\n2 tests completed, 1 failed",
        "[ERROR] prints  Time elapsed: 0 s <<< FAILURE!\n✓ migrated users\n\tat CliTest.prints(CliTest.java:4)",
        "--- FAIL: TestPrints (0.00s)\n    cli_test.go:9: got:\n        ✓ migrated users\nFAIL",
        "    thread 'prints' panicked at src/cli.rs:4:9:\n    ✓ migrated users\n     Summary [   0.1s] 2 tests run: 1 passed, 1 failed",
        "Running 2 tests using 1 worker\n  1) cli.spec.js:3:1 › prints\n    ✓ migrated users\n  1 failed",
        "      ASSERT FAILED: it printed\n      ✓ migrated users\n1 scenarios passed, 1 failed",
    ] {
        let failure = failure.replace("✓ migrated users", "test inner ... ok");
        let text = run("./job", &format!("{ticks}{failure}\ndone\n"));
        assert_has(&text, &["test inner ... ok", "history_get"]);
    }
}

#[test]
fn what_a_test_prints_stays_where_its_runner_marks_it_off() {
    let passes = lines(30, |n| format!("test {} ... ok", word(n)));
    let printed = "       Compiling plugin v0.3.0\n    test inner ... ok";
    for form in [
        "        PASS [ 0.1s] a b\n        FAIL [ 0.1s] a c\n  stdout ───\n    running 1 test\nPRINTED\n    test c ... FAILED",
        "        PASS [ 0.1s] a b\n        FAIL [ 0.1s] a c\n  stderr ───\nPRINTED\n    Error: \"no\"",
        "Test project /a\n1/2 Test #1: c ....***Failed    0.01 sec\nPRINTED\n    Start 2: d",
        "[ RUN      ] A.C\nPRINTED\nt.cc:4: Failure\n[  FAILED  ] A.C (0 ms)",
        "  console.log\nPRINTED\n\n      at Object.log (a.test.js:3:9)\n\nTest Suites: 1 failed",
        "stdout | a.test.js > c\nPRINTED\n\n Test Files  1 failed (1)",
    ] {
        let text = run("./job", &format!("{}\n{passes}done\n", form.replace("PRINTED", printed)));
        assert_has(&text, &[printed, "history_get"]);
        assert!(!text.contains(&format!("test {} ", word(7))), "{text}");
    }
}

#[test]
fn a_googletest_run_inside_ctest_loses_its_passes() {
    let passes = lines(30, |n| format!("[ RUN      ] A.{0}\n[       OK ] A.{0} (0 ms)", word(n)));
    let failure = "[ RUN      ] A.C\nt.cc:4: Failure\n[  FAILED  ] A.C (0 ms)\n";
    let start = "Test project /a\n1/1 Test #1: all ....***Failed    0.01 sec\n[==========] Running 31 tests\n";
    let text = run("ctest --output-on-failure", &format!("{start}{passes}{failure}0% tests passed\n"));
    assert_has(&text, &[failure]);
    assert!(!text.contains("OK ]"), "{text}");
}

#[test]
fn what_passing_go_tests_log_goes_only_beside_a_failure() {
    let pass = |name: &str, log: &str| format!("=== RUN   {name}\n    a_test.go:4: {log}\n--- PASS: {name} (0.00s)\n");
    let passes: String = (0..20).map(|n| pass(&format!("Test{}", word(n)), &format!("seeded {}", word(n)))).collect();
    let seeded = format!("seeded {}", word(7));
    assert_has(&run("go test -v", &format!("{passes}ok  \tshop\t0.1s\n")), &[&seeded]);

    let failure = "=== RUN   TestPay\n    b_test.go:9: total is 3\n--- FAIL: TestPay (0.00s)\nFAIL\n";
    let others = pass("TestPay", "a namesake") + &pass("TestTax", "warning: rates are stale");
    let text = run("go test -v ./...", &format!("{passes}{others}{failure}"));
    assert_has(&text, &["total is 3", "rates are stale"]);
    assert!(!text.contains(&seeded), "{text}");
}

#[test]
fn a_parallel_test_that_never_ended_keeps_its_start() {
    let passes = lines(30, |n| format!("t.py::test_{n} \n[gw0] [ 10%] PASSED t.py::test_{n} "));
    let text = run("pytest -n 2 -v", &format!("= test session starts =\nt.py::test_hangs \n{passes}"));
    assert!(text.contains("test_hangs") && !text.contains("test_7"), "{text}");
}

#[test]
fn commits_and_tables_are_not_floods() {
    let commits = lines(80, |n| format!("{:x} Bump version to 1.{n}.0 for the release", 0xa1b2c3d + n * 7919));
    assert_eq!(run("git log --oneline", &commits), commits);
    let images = lines(60, |n| format!("example/shop/app   v1.{n}.0   a1b2c3d4e5{n:02}   {n} days ago   2{n:02}MB"));
    assert_eq!(run("docker images", &images), images);
}

#[test]
fn a_flood_keeps_the_line_where_a_number_fell() {
    let accuracy = |n: usize| if n == 50 { 0.41 } else { 0.5 + n as f64 / 1000.0 };
    let text =
        run("./train", &lines(400, |n| format!("Epoch {n} of training ended with val accuracy {:.3}", accuracy(n))));
    assert_has(&text, &["accuracy 0.410", " lines cut: "]);
}

#[test]
fn errors_fold_only_if_their_codes_agree() {
    let log = |codes: usize| {
        lines(600, |n| format!("{} ERROR failed to charge order {n}: code E{}", stamp(n), 100 + n % codes))
    };
    let text = run("./charge", &log(60));
    (100..160).for_each(|code| assert_has(&text, &[&format!("code E{code}")]));
    assert!(run("./charge", &log(2)).len() < 700);
}

#[test]
fn a_tools_own_count_is_not_added_up() {
    let log = lines(50, |n| format!("{} INFO job {n} of the night is done [+1000 similar]", stamp(n)));
    assert_eq!(run("./jobs", &log), log);
    let long =
        lines(2_000, |n| if n == 900 { "[… 500000 lines cut]".into() } else { format!("saw {} there", word(n)) });
    let text = run("./jobs", &long);
    let cut: usize = pattern::pattern!(r"\[… (\d+) lines cut").group(&text).unwrap().parse().unwrap();
    assert!(cut < 2_000, "{cut}");
}

#[test]
fn messages_that_end_in_a_carriage_return_all_stay() {
    let errors = lines(60, |n| format!("error: row {n} rejected"));
    assert_eq!(terminal::settle(&errors.replace('\n', "\r")), errors.trim_end());
    assert_eq!(terminal::settle("4%\r5% Warning: disk is full\r100%"), "5% Warning: disk is full\n100%");
    assert_eq!(terminal::settle("failed jobs: 1%, 0 errors\rfailed jobs: 2%, 1 errors"), "failed jobs: 2%, 1 errors");
}

#[test]
fn text_beside_binary_bytes_stays() {
    let bytes = "\x01\x02\x03\x04".repeat(200);
    let error = "error: cannot open config.toml";
    assert!(
        run("./run", &format!("{bytes}\n{error}\n"))
            .starts_with(&format!("[Binary output, 800 characters]\n{error}\n"))
    );
    assert_has(&run("./run", &format!("{bytes}\n{error}\n{bytes}")), &[error, "[Binary output"]);
    let log = lines(40, |n| format!("job {} ended", word(n)));
    assert_has(&run("cat app.log", &("\0".repeat(700) + &log)), &[&log]);
    let fields = lines(40, |n| format!("a{n}\x1fb\x1fc d\x1e"));
    assert_eq!(run("git log --format=%h%x1f%an%x1f%s%x1e", &fields), fields);
}

#[test]
fn timed_lines_go_only_if_their_runner_is_known() {
    let tests = lines(120, |n| format!("  * test handles {0} [L#{n}]\r  * test handles {0} (0.01ms) [L#{n}]", word(n)));
    let failure = "  1) test adds tax (CartTest)\n     left:  1\n     right: 2\n";
    assert_stand_out(&tests, &[failure, "241 tests, 1 failure"]);
    let timings = lines(30, |n| format!("  * load {} ({n}ms)", word(n)));
    assert_eq!(run("./profile", &timings), timings);
}

#[test]
fn a_step_that_changes_something_is_no_progress() {
    let steps = lines(20, |n| format!("aws_s3_bucket.b{n}: Refreshing state... [id=bucket-{n}]"));
    assert_stand_out(&steps, &["aws_s3_bucket.old: Destroying... [id=old]"]);
}
