//! behave, which prints every scenario with its steps.

use rustc_hash::FxHashSet;

use super::{Results, Role, Runner};
use crate::compact::pattern::{Pattern, pattern};
use crate::compact::sheet::is_blank;

pub static RUNNER: Runner = Runner {
    signs: &[" scenarios passed, "],
    noise: Pattern::none(),
    failure: Pattern::none(),
    mention: Pattern::none(),
    read: Some(read),
};

/// A scenario passed if all of its steps ran, nothing else is under it, and the closing list does not name it.
fn read(results: &mut Results) {
    let sheet = &results.sheet;
    let listed: FxHashSet<&str> =
        sheet.lines.iter().filter_map(|line| pattern!(r"^  (\S+\.feature:\d+)  ").group(line)).collect();
    for (at, line) in sheet.lines.iter().enumerate() {
        let Some(place) = pattern!(r"^ +Scenario(?: Outline)?: .* # (\S+\.feature:\d+)$").group(line) else { continue };
        let end = sheet.end_of(at + 1, |line| pattern!(r"^ +\S.* # \S+\.py:\d+(?: [0-9.]+s)?$").is_match(line));
        if end > at + 1 && is_blank(sheet.line(end)) && !listed.contains(place) {
            results.roles[at..end].fill(Role::Noise);
        }
    }
}
