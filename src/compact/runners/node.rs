//! `node --test` with the spec reporter.

use rustc_hash::FxHashSet;

use super::{Results, Role, Runner};
use crate::compact::pattern::{Pattern, pattern};
use crate::compact::sheet::{indent_of, is_blank};

pub static RUNNER: Runner = Runner {
    signs: &["ℹ tests ", "✖ failing tests:"],
    noise: Pattern::any(&[
        r"^\s*✔ .*ms\)$",
        r"^ℹ (?:suites \d+|(?:cancelled|skipped|todo) 0)$",
        r"^\s+(?:generatedMessage: (?:true|false)|diff: 'simple'),?$",
    ]),
    failure: Pattern::none(),
    mention: Pattern::none(),
    read: Some(read),
};

/// The closing list repeats each failure in full, so the copy printed during the run can go.
fn read(results: &mut Results) {
    results.drop_empty_suites(pattern!(r"^ {0,12}▶ "));
    let sheet = &results.sheet;
    let Some(list) = sheet.lines.iter().position(|line| *line == "✖ failing tests:") else { return };
    let repeated: FxHashSet<&str> = sheet.lines[list..].iter().map(|line| line.trim()).collect();
    let mut depth = None;
    for (at, line) in sheet.lines[..list].iter().enumerate() {
        let is_repeated = repeated.contains(line.trim());
        if line.trim_start().starts_with("✖ ") {
            depth = is_repeated.then(|| indent_of(line));
        } else if depth.is_some_and(|depth| is_repeated && (is_blank(line) || indent_of(line) > depth)) {
            results.roles[at] = Role::Noise;
        } else {
            depth = None;
        }
    }
}
