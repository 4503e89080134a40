//! pytest.

use rustc_hash::FxHashSet;

use super::{FAILURES_IN_FULL, Results, Role, Runner, short_name};
use crate::compact::pattern::{Pattern, pattern};

pub static RUNNER: Runner = Runner {
    signs: &["test session starts", "short test summary info", "= FAILURES =", "= ERRORS =", "%]\n"],
    noise: Pattern::any(&[
        r"^\S+::.+ PASSED(?: +\[ *\d+%\])?$",
        r"^(?:\[gw\d+\] \[ *\d+%\] )?PASSED \S+::",
        r"^(?:\S+\.py )?[.FEsxX]+ +\[ *\d+%\]$",
        r"^=+ test session starts =+$",
        r"^platform \S+ -- Python ",
        r"^(?:cachedir|rootdir|configfile|testpaths|plugins): ",
        r"^(?:_ ){10,}_? ?$",
        r"^E\s*$",
        r"^E\s+Use -v to get more diff$",
        r"^-- Docs: https://docs\.pytest",
    ]),
    failure: Pattern::any(&[r"^_+ (?:[A-Z]\w*\.)*(\S.*[^ _]) _+$"]),
    mention: Pattern::any(&[r"^\S+?::(.+) (?:FAILED|ERROR) +\[ *\d+%\]$"]),
    read: Some(read),
};

fn read(results: &mut Results) {
    let names: FxHashSet<&str> = results
        .roles
        .iter()
        .filter_map(|role| if let Role::Failure(name) = role { Some(*name) } else { None })
        .collect();
    let (mut in_traceback, mut listing) = (false, 0..0);
    for at in 0..results.sheet.len() {
        let line = results.sheet.line(at);
        if let Some([rule, title]) = pattern!(r"^([=_!-])[=_!-]{2,} (\S.*?) [=_!-]{3,}$").groups(line) {
            results.sheet.replace(at, format!("{rule}{rule} {title} {rule}{rule}"));
            in_traceback = false;
        }
        in_traceback |= matches!(results.roles[at], Role::Failure(_));
        if !in_traceback {
            // The summary's ids are worth having for a rerun, until there are many.
            let name = pattern!(r"^FAILED \S+?::(.+?)(?: - .*)?$").group(line);
            if names.len() > FAILURES_IN_FULL && name.is_some_and(|name| names.contains(short_name(name))) {
                results.roles[at] = Role::Noise;
            }
        } else if line.starts_with("    ") || line.is_empty() {
            listing = if listing.end == at { listing.start..at + 1 } else { at..at + 1 };
        } else if line.starts_with(">   ") {
            // The function is listed from its start down to the line that failed.
            if listing.end == at {
                results.roles[listing.clone()].fill(Role::Noise);
            }
            results.roles[at] = Role::Source;
        } else if pattern!(r"^E\s+\+\s+where <(?:function|bound method|built-in|module|class) ").is_match(line) {
            results.roles[at] = Role::Noise;
        } else if pattern!(r"^E\s+\+\s+(?:where|and) ").is_match(line) {
            results.roles[at] = Role::Source;
        }
    }
}
