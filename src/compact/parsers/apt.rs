//! apt sets up each package in turn. Those that were asked for stay, as their lines give the version.

use rustc_hash::FxHashSet;

use super::claims::{Claim, Claims};
use crate::compact::document::indent_of;
use crate::compact::pattern::{pattern, raises_alarm};

const HEADINGS: &[&str] = &["The following additional packages will be installed:", "Installing dependencies:"];

pub fn read(claims: &mut Claims) {
    let lines = claims.lines;
    let mut dependencies = FxHashSet::default();
    let mut is_listing = false;
    for (at, line) in lines.numbered().take(lines.last_with_text()) {
        if is_listing && indent_of(line) > 0 {
            dependencies.extend(line.split_whitespace());
            continue;
        }
        is_listing = HEADINGS.contains(&line);
        let package = pattern!(r"^Setting up ([^\s:]+)\S* \(\S+\) \.\.\.$").group(line);
        if package.is_some_and(|package| dependencies.contains(package)) && !raises_alarm(lines.line(at + 1)) {
            claims.set(at, Claim::Noise);
        }
    }
}
