//! A search names every file that has a hit, and its marker says what went.

use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::testing::seeded;

const PATHS: &[&str] = &[
    "var/2025-11-#/queue.log",
    "2025-11-#/queue.log",
    "2025-11-#.log",
    "queue.log.#",
    "queue.log-202511#",
    "syslog.#",
    "/var/log/pod-#/stdout",
    "My Logs/node #/queue.log",
];
const RECORDS: &[&str] = &[
    "10:#:07 ERROR job # lost its lease on the queue",
    "2025-11-10T10:#:07Z INFO worker % took job # from the queue",
    "2025/11/10 10:#:07 WARN lease.go:41: job # is slow to finish",
    "Nov 10 10:#:07 kiln queue[4#]: job # lost its lease",
    r#"{"time":"2025-11-10T10:#:07Z","level":"error","msg":"job # lost its lease"}"#,
];

fn filled(form: &str, n: usize) -> String {
    form.replace('#', &(10 + n % 50).to_string()).replace('%', &word(n))
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_search_through_logs_names_every_file(
        command in select(&["grep -r job .", "ls; grep -r job .", "find . | xargs grep job"][..]),
        path in select(PATHS),
        record in select(RECORDS),
        is_numbered in any::<bool>(),
        files in 2..130usize,
        all_hits in 300..3_000usize,
    ) {
        let path_of = |file: usize| path.replace('#', &(10 + file).to_string());
        let each = all_hits / files;
        let output = lines(files * each, |n| {
            let number = if is_numbered { format!("{}:", n % each + 1) } else { String::new() };
            format!("{}:{number}{}", path_of(n / each), filled(record, n))
        });
        let text = run(command, &output);
        prop_assert!(char_count(&text) <= 12_000);
        for path in (0..files).map(path_of) {
            let is_named = text.contains(&format!("{path}:")) || text.contains(&format!("{path} ["));
            prop_assert!(is_named, "{} is not in:\n{}", path, text);
        }
    }
}

#[test]
fn each_log_has_its_own_count_and_a_rare_error_stays() {
    let hit = |n: usize| match n {
        1_500 => "logs/2.log:501:10:59:07 ERROR the disk is full".to_owned(),
        _ => format!("logs/{}.log:{}:10:59:07 INFO job done", n / 1_000 + 1, n % 1_000 + 1),
    };
    let text = run("grep -rn : logs", &lines(3_000, hit));
    assert_has(
        &text,
        &["logs/1.log:1:10:59:07 INFO job done [+", "logs/2.log:1:", "the disk is full", "logs/3.log:1:"],
    );
    assert!(text.len() < 2_000, "{text}");
}

#[test]
fn a_date_or_a_source_file_in_one_logs_records_is_no_hit() {
    for record in [RECORDS[2], "10.0.0.# - - [02/Mar/2026:08:#:07 +0000] \"GET /job HTTP/1.1\" 200"] {
        let text = run("grep job queue.log", &lines(2_000, |n| filled(record, n)));
        assert_eq!(text.matches(" similar in ").count(), 1, "{text}");
    }
}

#[test]
fn with_every_line_shown_the_marker_says_what_went() {
    let hits = lines(68, |n| format!("src/kiln/controller/firing.rs:{n}:let {} = 1;", word(n)));
    assert_has(&run("grep -rn let src", &hits), &["[Compacted: all 68 lines, without repeated paths or columns. "]);
    let minified = lines(3, |n| format!("dist/{}.js:1:{}", word(n), "let a=1;".repeat(2_000)));
    assert_has(&run("grep -rn let dist", &minified), &[" characters. Original: "]);
}
