//! `cargo test`.

use super::{Results, Role, Runner};
use crate::compact::pattern::{Pattern, pattern};

pub static RUNNER: Runner = Runner {
    signs: &["test result: ", " ... ok\ntest "],
    noise: Pattern::any(&[
        r"^\s*test .+ \.\.\. ok$",
        r"^\s*running \d+ tests?$",
        r"^\s*failures:$",
        r"^    Finished `test` profile ",
        r"^\.+ \d+/\d+$",
        r"^\s*note: (?:run with `RUST_BACKTRACE|Some details are omitted)",
    ]),
    failure: Pattern::any(&[r"^---- (.+) stdout ----$"]),
    mention: Pattern::any(&[r"^\s*test (.+) \.\.\. FAILED$", r"^    (\w+(?:::\S+)*)$"]),
    read: Some(read),
};

fn read(results: &mut Results) {
    results.assign(Role::Source, pattern!(r"^\s*assertion `left == right` failed$"));
    let sheet = &mut results.sheet;
    let mut in_list = false;
    for at in 0..sheet.len() {
        let line = sheet.line(at);
        // An indented name is a mention only in the closing list.
        in_list = line.trim_start() == "failures:" || (in_list && line.starts_with("    "));
        if !in_list
            && !line.ends_with("FAILED")
            && line.starts_with("    ")
            && matches!(results.roles[at], Role::Mention(_))
        {
            results.roles[at] = Role::Unknown;
        }
        // The thread is named after the test, which the heading has just given.
        let Role::Failure(name) = results.roles[at] else { continue };
        let panic = pattern!(r"^thread '(.+)' (?:\(\d+\) )?(panicked at .*)$");
        for next in at + 1..sheet.len().min(at + 3) {
            if let Some([_, place]) = panic.groups(sheet.line(next)).filter(|[thread, _]| *thread == name) {
                sheet.replace(next, place);
            }
        }
    }
}
