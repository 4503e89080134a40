//! pytest.

use rustc_hash::{FxHashMap, FxHashSet};

use super::claims::{Claim, Claims, FAILURES_IN_FULL, short_name};
use crate::compact::document::Role;
use crate::compact::pattern::pattern;

pub fn read(claims: &mut Claims) {
    shorten_summary(claims);
    drop_worker_starts(claims);
    let mut in_traceback = false;
    let mut listing = 0..0;
    for at in 0..claims.lines.len() {
        let line = claims.lines.line(at);
        if let Some([rule, title]) = pattern!(r"^([=_!-])[=_!-]{2,} (\S.*?) [=_!-]{3,}$").groups(line) {
            if claims.get(at) != Claim::Noise {
                claims.document.rewrite(at, &format!("{rule}{rule} {title} {rule}{rule}"), claims.rule);
            }
            in_traceback = false;
        }
        in_traceback |= matches!(claims.get(at), Claim::Failure(_));
        if !in_traceback {
            continue;
        } else if line.starts_with("    ") || line.is_empty() {
            listing = if listing.end == at { listing.start..at + 1 } else { at..at + 1 };
        } else if line.starts_with(">   ") {
            // The function is listed from its start down to the line that failed.
            if listing.end == at {
                claims.set_all(listing.clone(), Claim::Noise);
            }
            claims.set(at, Claim::Source);
            if pattern!(r"^ {4,}~*\^{3,}[~^]*$").is_match(claims.lines.line(at + 1)) {
                claims.set(at + 1, Claim::Noise);
            }
        } else if pattern!(r"^E\s+\+\s+where <(?:function|bound method|built-in|module|class) ").is_match(line) {
            claims.set(at, Claim::Noise);
        } else if pattern!(r"^E\s+\+\s+(?:where|and) ").is_match(line) {
            claims.set(at, Claim::Source);
        }
    }
}

/// With xdist a test's start has a line of its own, which matters only if the test never ended.
fn drop_worker_starts(claims: &mut Claims) {
    let result = pattern!(r"^\[gw\d+\] \[ *\d+%\] [A-Z]+ (\S+::.+?) ?$");
    let ended: FxHashSet<&str> = claims.lines.iter().filter_map(|line| result.group(line)).collect();
    for at in 0..claims.lines.len() {
        if !claims.is_quoted(at) && ended.contains(claims.lines.line(at).trim_end()) {
            claims.set(at, Claim::Noise);
        }
    }
}

/// Every failure's id stays once, for a rerun. In a long summary, a message that the details give goes.
/// A heading gives no file, so a name counts as detailed only if each of its bearers has details.
fn shorten_summary(claims: &mut Claims) {
    let summary = pattern!(r"^((?:FAILED|ERROR) (\S+?::[^\[ ]+(?:\[.*?\])?))(?: - .*)?$");
    let mut tests = FxHashMap::<&str, (usize, Vec<(usize, &str)>)>::default();
    let mut ids = FxHashSet::default();
    for (at, line) in claims.lines.numbered() {
        if let Claim::Failure(name) = claims.get(at) {
            tests.entry(name).or_default().0 += 1;
        } else if let Some([verdict, id]) = summary.groups(line).filter(|_| !claims.is_quoted(at)) {
            tests.entry(short_name(id)).or_default().1.push((at, verdict));
            claims.document.set_role(at, Role::Mention);
            ids.insert(id);
        }
    }
    for (at, line) in claims.lines.numbered() {
        if matches!(claims.get(at), Claim::Mention(id) if line.contains("%]") && !ids.contains(id)) {
            claims.set(at, Claim::None);
        }
    }
    if tests.values().map(|(details, _)| details).sum::<usize>() > FAILURES_IN_FULL {
        let covered = tests.into_values().filter(|(details, summaries)| *details >= summaries.len());
        for (at, verdict) in covered.flat_map(|(_, summaries)| summaries) {
            claims.document.rewrite(at, verdict, claims.rule);
        }
    }
}
