use std::result::Result;
use std::sync::LazyLock;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::testing::seeded;

const COMMANDS: &[&str] = &["./ci.sh", "./ci.sh", "cat x", "rg x", "git diff", "cat x; make", "rtk make"];

static OUTPUTS: LazyLock<Vec<String>> =
    LazyLock::new(|| fixtures::cases().into_iter().map(|case| case.output).collect());

/// Stretches of real output, cut anywhere and joined at random, as pipes and parallel jobs do.
fn spliced() -> impl Strategy<Value = Vec<&'static str>> {
    let stretch = (any::<Index>(), any::<Index>(), 1..80usize).prop_map(|(output, start, count)| {
        let lines: Vec<&str> = output.get(&OUTPUTS).split('\n').collect();
        lines[start.index(lines.len())..].iter().take(count).copied().collect::<Vec<_>>()
    });
    vec(stretch, 1..6).prop_map(|stretches| stretches.concat())
}

fn check_promises(command: &str, text: &str, max_chars: usize) -> Result<(), TestCaseError> {
    let result = run_with(&limited(max_chars), command, text);
    prop_assert_eq!(result.after, char_count(&result.text));
    prop_assert!(result.after <= result.before);
    // Only failures take a result past the limit, and a cut has to be worth its handle.
    let has_failures = || pattern::pattern!(r"(?i)fail|error|not ok|[✖✘✗×]").is_match(text);
    prop_assert!(result.after <= max_chars + seal::WORTHWHILE_SAVING || has_failures());
    prop_assert_eq!(result.stages.iter().map(|stage| stage.saved).sum::<i64>(), (result.before - result.after) as i64);
    match result.handle {
        Some(handle) => {
            prop_assert!(handle == Handle::of(text.as_bytes()) && result.text.contains(&handle.to_string()))
        }
        None => prop_assert_eq!(terminal::without_colour(&result.text), terminal::without_colour(text)),
    }
    prop_assert_eq!(run_with(&limited(max_chars), command, &result.text).text, result.text);
    Ok(())
}

#[test]
fn a_colour_code_inside_a_broken_one_is_stable() {
    check_promises("./ci.sh", "8 \x1b\x1b[0m[194m| s.len()", 1_000).unwrap();
}

#[test]
fn colour_does_not_change_what_counts_as_binary() {
    let text = format!("{}{}", "\x1b[1m\x1b[91mwords\x1b[0m \x1b[0m\x1b[0m".repeat(80), "\x01".repeat(120));
    check_promises("./ci.sh", &text, 12_000).unwrap();
}

#[test]
fn colour_in_binary_output_does_not_change_what_is_worth_cutting() {
    let text = format!(
        "a.md:1:{}\0\n\n\x1b[1m\x1b[30m\x1b[46m RUN \x1b[49m\x1b[39m\x1b[22m \x1b[36mv5\0\0\0\0\0\0\0o {}{}\x01\0\0\0\0\0\x06{}",
        "\u{fffd}".repeat(44),
        "\u{fffd}".repeat(47),
        "some readable words\n".repeat(4),
        "and more readable words ".repeat(4),
    );
    check_promises("grep -rn TODO docs", &text, 1_000).unwrap();
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn real_output_never_grows_and_a_second_pass_changes_nothing(
        lines in spliced(), command in select(COMMANDS), max_chars in 1_000..14_000usize,
    ) {
        check_promises(command, &lines.join("\n"), max_chars)?;
    }

    #[test]
    fn any_bytes_are_safe(bytes in vec(any::<u8>(), 0..3_000), command in select(COMMANDS)) {
        check_promises(command, &String::from_utf8_lossy(&bytes), 1_000)?;
    }

    #[test]
    fn damaged_output_is_safe(
        lines in spliced(), damage in vec((any::<Index>(), "[한👩\r\n\\x1b :{\\[-]{0,3}", 0..9usize), 0..40), command in select(COMMANDS),
    ) {
        let mut text: Vec<char> = lines.join("\n").chars().collect();
        for (at, inserted, removed) in damage {
            let at = at.index(text.len() + 1);
            text.splice(at..text.len().min(at + removed), inserted.chars());
        }
        check_promises(command, &String::from_iter(text), 1_500)?;
    }

    #[test]
    fn an_error_survives_wherever_it_is(mut lines in spliced(), at in any::<Index>()) {
        const ERROR: &str = "frobnicator: error: gear 7 is stripped";
        lines.insert(at.index(lines.len() + 1), ERROR);
        let text = run("./ci.sh", &lines.join("\n"));
        prop_assert!(text.contains(ERROR), "{}", text);
    }

    #[test]
    fn any_command_is_safe(command in "([a-z|&;<>()'\"$`{} \n#한]|cat |git |sh -c |xargs ){0,40}") {
        prop_assert_eq!(run(&command, "hello\n"), "hello\n");
    }
}
