//! RSpec.

use super::{Results, Role, Runner};
use crate::compact::pattern::{ALARM, Pattern, pattern};
use crate::compact::sheet::{indent_of, is_blank};

pub static RUNNER: Runner = Runner {
    signs: &[" examples, ", " example, "],
    noise: Pattern::any(&[r"^[.F*]*\.{4}[.F*]*$"]),
    failure: Pattern::any(&[r"^  \d+\) (.+)$"]),
    mention: Pattern::none(),
    read: Some(read),
};

/// The documentation format gives passing examples no mark, so they are known by their place: the
/// outline that ends where the results begin.
fn read(results: &mut Results) {
    let sheet = &results.sheet;
    let ends_outline = pattern!(r"^(?:Failures:|Pending:.*|Finished in .*\(files took .*)$");
    let Some(end) = sheet.lines.iter().position(|line| ends_outline.is_match(line)) else { return };
    let is_prose = |line: &str| !pattern!(r"\S  |\t|:\d").is_match(line);
    for at in (0..end).rev() {
        let (line, indent) = (sheet.line(at), indent_of(sheet.line(at)));
        let heads_more = indent_of(sheet.line(at + 1)) > indent;
        if indent > 0 && !is_prose(line) || indent == 0 && !is_blank(line) && !heads_more {
            break;
        }
        if indent > 0 && indent.is_multiple_of(2) && !ALARM.is_match(line) && !line.contains("(PENDING") {
            results.roles[at] = Role::Noise;
        }
    }
    results.drop_empty_suites(pattern!(r"^\w[^:]*$"));
}
