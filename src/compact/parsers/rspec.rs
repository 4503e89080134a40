//! RSpec.

use super::claims::{Claim, Claims};
use crate::compact::document::{indent_of, is_blank};
use crate::compact::pattern::{ALARM, pattern};

/// The documentation format gives passing examples no mark, so they are known by their place: the
/// outline that ends where the results begin.
pub fn read(claims: &mut Claims) {
    let lines = claims.lines;
    let ends_outline = pattern!(r"^(?:Failures:|Pending:.*|Finished in .*\(files took .*)$");
    let Some(end) = lines.iter().position(|line| ends_outline.is_match(line)) else { return };
    let is_prose = |line: &str| !pattern!(r"\S  |\t|:\d").is_match(line);
    for at in (0..end).rev() {
        let line = lines.line(at);
        let indent = indent_of(lines.line(at));
        let heads_more = indent_of(lines.line(at + 1)) > indent;
        if indent > 0 && !is_prose(line) || indent == 0 && !is_blank(line) && !heads_more {
            break;
        }
        if indent > 0 && indent.is_multiple_of(2) && !ALARM.is_match(line) && !line.contains("(PENDING") {
            claims.set(at, Claim::Pass);
        }
    }
}
