//! pytest.

use rustc_hash::{FxHashMap, FxHashSet};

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
    mention: Pattern::any(&[
        r"^(\S+?::.+) (?:FAILED|ERROR) +\[ *\d+%\]$",
        r"^\[gw\d+\] \[ *\d+%\] (?:FAILED|ERROR) (\S+?::.+?) ?$",
    ]),
    read: Some(read),
};

fn read(results: &mut Results) {
    drop_long_summary(results);
    drop_worker_starts(results);
    let (mut in_traceback, mut listing) = (false, 0..0);
    for at in 0..results.sheet.len() {
        let line = results.sheet.line(at);
        if let Some([rule, title]) = pattern!(r"^([=_!-])[=_!-]{2,} (\S.*?) [=_!-]{3,}$").groups(line) {
            results.sheet.replace(at, format!("{rule}{rule} {title} {rule}{rule}"));
            in_traceback = false;
        }
        in_traceback |= matches!(results.roles[at], Role::Failure(_));
        if !in_traceback {
            continue;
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

/// With xdist a test's start has a line of its own, which matters only if the test never ended.
fn drop_worker_starts(results: &mut Results) {
    let result = pattern!(r"^\[gw\d+\] \[ *\d+%\] [A-Z]+ (\S+::.+?) ?$");
    let ended: FxHashSet<&str> = results.sheet.lines.iter().filter_map(|line| result.group(line)).collect();
    for at in (0..results.sheet.len()).filter(|&at| !results.in_details[at]) {
        if ended.contains(results.sheet.line(at).trim_end()) {
            results.roles[at] = Role::Noise;
        }
    }
}

/// The summary's ids are worth having for a rerun, until there are many. A heading gives no file, so
/// a name goes only if each of its bearers has details.
fn drop_long_summary(results: &mut Results) {
    let mut tests = FxHashMap::<&str, (usize, Vec<usize>)>::default();
    for (at, (line, role)) in results.sheet.lines.iter().zip(&results.roles).enumerate() {
        if let Role::Failure(name) = role {
            tests.entry(name).or_default().0 += 1;
        } else if let Some(name) =
            pattern!(r"^FAILED \S+?::(.+?)(?: - .*)?$").group(line).filter(|_| !results.in_details[at])
        {
            tests.entry(short_name(name)).or_default().1.push(at);
        }
    }
    if tests.values().map(|(details, _)| details).sum::<usize>() > FAILURES_IN_FULL {
        let covered = tests.into_values().filter(|(details, summaries)| *details >= summaries.len());
        covered.flat_map(|(_, summaries)| summaries).for_each(|at| results.roles[at] = Role::Noise);
    }
}
