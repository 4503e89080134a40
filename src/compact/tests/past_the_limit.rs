//! What stays of an output that cannot be shown whole, and how the gaps lead to the rest.

use proptest::collection::vec;
use proptest::prelude::*;

use super::pattern::pattern;
use super::*;
use crate::testing::seeded;

/// Numbers in no order.
fn scattered(n: usize) -> usize {
    n * 7_919 % 1_000
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn gaps_and_shown_lines_add_up_to_the_original(
        kinds in vec(0..40usize, 200..900), max_chars in 1_000..3_000usize, exit_code in 0..2i32,
    ) {
        let output = lines(kinds.len(), |n| match kinds[n] {
            0 => format!("error: {} broke", word(n)),
            1 => format!("\x1b[32m10%\r\x1b[0m100% of {} done", word(n)).replace("10%", &format!("10% of {} done", word(n))),
            2..9 => format!("  because of {} and more", word(n)),
            _ => format!("then came {} at last", word(n)),
        });
        let text = run_with(&limited(max_chars), "./job", &envelope::with_status(&output, Some(exit_code))).text;
        let mut next = 1;
        let mut shown = 0;
        for line in text.lines().take_while(|line| !line.starts_with("[Compacted")) {
            match pattern!(r"^\[… (\d+) lines? cut: (\d+)-?(\d*)\]$").groups(line) {
                Some([count, first, last]) => {
                    prop_assert_eq!(first, next.to_string());
                    next += count.parse::<usize>().unwrap();
                    prop_assert_eq!(if last.is_empty() { first } else { last }, (next - 1).to_string());
                }
                None => {
                    prop_assert!(line.contains(&format!(" {} ", word(next - 1))), "{} is not line {}", line, next);
                    next += 1;
                    shown += 1;
                }
            }
        }
        prop_assert_eq!(next, kinds.len() + 1);
        assert_has(&text, &[&format!("[Compacted: {shown} of {} lines.", kinds.len())]);
    }
}

#[test]
fn the_cause_far_above_the_end_stays_in_one_piece() {
    let cause = "  1) test totals (CartTest)\n     cart_test.exs:6\n     left:  11\n     right: 12\n";
    let talk = |from: usize| lines(2_000, |n| format!("went on with {} as planned", word(from + n)));
    let text = run("./ci.sh", &format!("{}{cause}{}\n\nCommand exited with code 1", talk(0), talk(5_000)));
    assert_has(&text, &[cause, &word(6_999)]);
    assert!(text.len() < 10_000, "{}", text.len());
}

#[test]
fn a_saved_log_is_searched_for_its_cause_and_a_lock_file_keeps_its_ends() {
    let talk = |from: usize| lines(900, |n| format!("went on with {} as planned", word(from + n)));
    let log = format!("{}  1) test totals (CartTest)\n     left:  11\n{}", talk(0), talk(5_000));
    assert_has(&run("cat ci.log", &log), &["(CartTest)\n     left:  11\n"]);
    let packages =
        lines(900, |n| format!("[[package]]\nname = \"{}\"\nversion = \"1.{n}\"\nsource = \"x\"\n", word(n)));
    assert_eq!(run("cat Cargo.lock", &packages).matches(" cut: ").count(), 1);
}

#[test]
fn a_table_keeps_its_header_its_count_and_the_unusual_rows() {
    for separator in [",", " | ", "\t", "    "] {
        let row = |n: usize| {
            let state = if n == 700 { "lost" } else { "paid" };
            let cents = if n == 1_500 { 990_000 } else { scattered(n) };
            [n.to_string(), word(n), state.into(), cents.to_string()].join(separator)
        };
        let header = ["id", "customer", "state", "cents"].join(separator);
        let text = run("./orders", &format!("{header}\n{}(3000 rows)\n", lines(3_000, row)));
        assert_has(
            &text,
            &[&format!("{header}\n{}", lines(20, row)), &row(700), &row(1_500), "has 3000 rows]\n(3000 rows)"],
        );
        assert!(text.lines().count() < 70, "{text}");
    }
}

#[test]
fn a_long_sweep_keeps_its_best_row() {
    let row = |n| format!("rate=0.{n} accuracy=0.{}", if n == 333 { 931 } else { 800 + scattered(n) / 10 });
    assert_has(&run("python sweep.py", &lines(900, row)), &[&row(333), "has 900 rows"]);
}

#[test]
fn a_profile_and_a_log_of_commits_keep_their_head_in_one_piece() {
    let call = |n| format!("{:8}    {:.3}    0.001 shop/{}.py:{n}(run)", scattered(n), 90.0 / (n + 1) as f64, word(n));
    let text =
        run("python -m cProfile -s tottime job.py", &format!("  ncalls  tottime  percall\n{}", lines(900, call)));
    assert_has(&text, &[&lines(50, call)]);
    assert_eq!(text.matches("cut: ").count(), 1, "{text}");

    let commit =
        |n| format!("{:x} {} {}", 0xa1b2c3d + n * 7_919, ["Add the", "Fix an error: cannot"][n % 9 / 8], word(n));
    let text = run("./history", &lines(3_000, commit));
    assert_has(&text, &[&lines(300, commit)]);
    assert_eq!(text.matches("cut: ").count(), 1, "{text}");
}

#[test]
fn a_flood_folds_around_the_line_that_differs() {
    let line = |n| match n {
        999 => "the loss is nan".into(),
        _ if n % 2 == 0 => format!("epoch {n} done with loss 0.{n}"),
        _ => format!("saved checkpoint {n}"),
    };
    let text = run("./train", &lines(3_000, line));
    assert_has(&text, &["the loss is nan", "epoch 2998 ", " similar in lines "]);
    assert!(text.len() < 1_500, "{text}");
}

#[test]
fn a_stream_of_events_keeps_each_failures_own_output() {
    let go = |n: usize| {
        let event = |action, more: String| {
            format!(r#"{{"Action":"{action}","Package":"shop","Test":"Test{}"{more}}}"#, word(n))
        };
        let output = event("output", format!(r#","Output":"    cart_test.go:{n}: saw \"{}\"\n""#, word(n)));
        [event("run", String::new()), output, event(if n % 100 == 50 { "fail" } else { "pass" }, String::new())]
            .join("\n")
    };
    let text = run("go test -json ./...", &lines(900, go));
    for n in (50..900).step_by(100) {
        assert_has(&text, &[&format!("cart_test.go:{n}: saw \"{}\"", word(n)), &format!("\"Test{}\"", word(n))]);
    }
    assert!(!text.contains("cart_test.go:51:"), "{text}");

    let cargo = |n| match n {
        300 => {
            r#"{"reason":"compiler-message","message":{"level":"error","rendered":"error: no tax\n --> a.rs:1:1\n"}}"#
                .into()
        }
        _ => format!(r#"{{"reason":"compiler-artifact","package_id":"{}"}}"#, word(n)),
    };
    assert_has(
        &run("cargo build --message-format=json", &lines(900, cargo)),
        &["[… 300 lines cut: 1-300]\nerror: no tax\n --> a.rs:1:1\n"],
    );
}

#[test]
fn a_gap_in_json_gives_its_lines() {
    let text = run(
        "./export",
        &format!(
            "[\n{}]\n",
            lines(2_900, |n| format!("  {{\n    \"name\": \"{}\"\n  }},", word(n))).trim_end_matches(",\n")
        ),
    );
    assert_has(&text, &["[… 2896 cut in lines 11-8698]"]);
}

#[test]
fn the_advice_on_uncut_output_comes_only_with_a_cut() {
    let advised = |text: &str| {
        let request = Request { text, tells_of_raw: true, ..Request::default() };
        compact(&request, &Settings::default(), None, &Cancel::default()).unwrap().text
    };
    assert_has(&advised(&"the same line\n".repeat(99)), &["with PI_STOW_RAW=1]\n[Compacted: 2 of 99 lines."]);
    assert_eq!(advised("one line\n"), "one line\n");
}

#[test]
fn the_marker_of_the_first_release_is_still_known() {
    let text = format!("{}[Compacted. Original: history_get stow315855366724002]", "the same line\n".repeat(99));
    assert_eq!(run("./job", &text), text);
}

#[test]
fn a_search_in_too_many_files_still_names_them_all() {
    let hit = |n: usize| {
        format!("src/{}.ts:{n}:  const {} = await fetchTheOrdersOfCustomer(id, options);", word(n / 5), word(n))
    };
    let text = run("rg -n fetch", &lines(1_200, hit));
    (0..240).for_each(|file| assert_has(&text, &[&format!("src/{}.ts", word(file))]));
    assert_has(&text, &[&hit(0), "src/ijp.ts [… 5 lines cut: 1196-1200]"]);
}

#[test]
fn among_many_failures_each_different_cause_stays() {
    let failure = |n| {
        let cause = if n == 180 { "KeyError: 'currency'" } else { "ConnectionError: the database is down" };
        format!(
            "____ test_order_{} ____\n\n>       place()\nE       {cause}\n\ntests/test_orders.py:{n}: Error",
            word(n)
        )
    };
    let output = format!("==== FAILURES ====\n{}==== 400 failed in 3.1s ====\n", lines(400, failure));
    let text = run("pytest", &envelope::with_status(&output, Some(1)));
    assert_has(&text, &["the database is down", "KeyError: 'currency'", &format!("test_order_{} ", word(180))]);
}

#[test]
fn a_test_that_hung_keeps_its_events_and_a_failed_event_its_fields() {
    let event =
        |action: &str, test: &str, more: &str| format!(r#"{{"Action":"{action}","Package":"shop"{test}{more}}}"#);
    let passed = |n| ["run", "pass"].map(|action| event(action, &format!(r#","Test":"T{n}""#), "")).join("\n");
    let hung = r#","Test":"TestHang""#;
    let ending =
        [event("run", hung, ""), event("output", hung, r#","Output":"panic: timed out\n""#), event("fail", "", "")];
    assert_has(&run("go test -json", &(lines(900, passed) + &ending.join("\n"))), &["\npanic: timed out\n"]);

    let result = |n| {
        let verdict = if n == 500 { "failed" } else { "ok" };
        format!(r#"{{"name":"t{n}","event":"{verdict}","reason":"why {n}","stdout":"said {n}"}}"#)
    };
    assert_has(&run("./check", &lines(900, result)), &["\"failed\"", "why 500", "\nsaid 500\n"]);
}

#[test]
fn a_tables_count_says_what_it_counts() {
    let row = |n: usize| format!("{n},{},{}", word(n), scattered(n));
    let wrapped = lines(2_000, |n| if n % 500 == 99 { format!("{}\nand so on", row(n)) } else { row(n) });
    assert_has(&run("./orders", &format!("id,name,cents\n{wrapped}")), &["[The table has 2004 lines]"]);
    let parted = format!("id,name,cents\n{}\n{}", lines(1_500, row), lines(700, row));
    assert_has(&run("./orders", &parted), &["[This run of the table has 1500 rows]"]);
}

#[test]
fn a_rare_value_has_several_examples_and_a_log_keeps_its_best_measure() {
    let host = |n: usize| format!("{n},{},{}", word(n), if n % 40 == 30 { "DOWN" } else { "UP" });
    assert!(run("./hosts", &format!("id,name,state\n{}", lines(2_000, host))).matches("DOWN").count() >= 3);
    let epoch = |n| {
        let score = if n == 333 { 931 } else { 800 + scattered(n) / 10 };
        format!("2026-01-05 09:00:00 INFO epoch {n} accuracy 0.{score}")
    };
    assert_has(&run("python train.py", &lines(900, epoch)), &[&epoch(333)]);
}

#[test]
fn lines_that_start_with_a_time_are_no_log_of_commits() {
    let line = |n| match n {
        1_500 => "1700001500 error: the disk is full".into(),
        _ => format!("{} went on with {} as planned", 1_700_000_000 + n, word(n)),
    };
    assert_has(&run("./job", &lines(3_000, line)), &["the disk is full"]);
}

#[test]
fn what_is_kept_shrinks_gradually_and_distinct_data_fills_the_limit() {
    let record = |n: usize| format!(r#"{{"page":"id{n}x","title":"{}"}}"#, format!("{} ", word(n)).repeat(20));
    let json_lines = |count| lines(count, record);
    let array = |count| format!("{{\"items\":[{}]}}", (0..count).map(record).collect::<Vec<_>>().join(","));
    let keyed = |count| {
        format!("{{{}}}", (0..count).map(|n| format!("\"id{n}x\":\"{}\"", word(n))).collect::<Vec<_>>().join(","))
    };
    let string = |count| format!("{{\"text\":\"{}\"}}", lines(count, |n| format!("id{n}x")).replace('\n', " "));
    let long_line = |count| format!("{}\n{}", lines(20, word), lines(count, |n| format!("id{n}x")).replace('\n', " "));
    let table = |count| lines(count, |n| format!("id{n}x,{},{}", word(n), scattered(n)));
    let log = |count| lines(count, |n| format!("2026-01-05 09:00:00 INFO served id{n}x in {} ms", n % 9));
    let flood = |count| lines(count, |n| format!("saved id{n}x{}", [" to the disk", " at last"][n / 7 % 2]));
    let layouts: [(&dyn Fn(usize) -> String, bool); 8] = [
        (&json_lines, true),
        (&array, true),
        (&keyed, true),
        (&string, true),
        (&long_line, true),
        (&table, true),
        (&log, false),
        (&flood, false),
    ];
    for (output, is_distinct) in layouts {
        let counts: Vec<usize> = (1..4_000).collect();
        let fitting = counts.partition_point(|&count| output(count).len() <= 12_000);
        let mut previous = fitting;
        for percent in (105..=150).step_by(5).chain((175..=400).step_by(25).filter(|_| is_distinct)) {
            let text = run("./survey", &output(fitting * percent / 100));
            let kept = pattern!(r"id\d+x").find_iter(&text).count();
            let least =
                if is_distinct && percent <= 150 { fitting * 7 / 10 } else { previous.saturating_sub(fitting / 4) };
            assert!(kept >= least, "{kept} of {fitting} at {percent}%, after {previous}:\n{text}");
            previous = kept;
        }
    }
}

#[test]
fn a_few_lines_past_the_limit_are_not_worth_a_handle() {
    let prose = lines(900, |n| format!("went on with {} as planned", word(n)));
    assert_eq!(run("./job", &prose[..12_200]), &prose[..12_200]);
    assert!(char_count(&run("./job", &prose[..12_400])) <= 12_000);
}
