//! apt sets up each package in turn. Those that were asked for stay, as their lines give the version.

use rustc_hash::FxHashSet;

use crate::compact::pattern::{has_any, pattern, raises_alarm};
use crate::compact::sheet::{Sheet, indent_of};

const HEADINGS: &[&str] = &["The following additional packages will be installed:", "Installing dependencies:"];

pub fn drop_dependencies(text: &str, sheet: &mut Sheet) {
    if !has_any(text, HEADINGS) {
        return;
    }
    let (mut dependencies, mut is_listing) = (FxHashSet::default(), false);
    for at in 0..sheet.last_with_text() {
        let line = sheet.line(at);
        if is_listing && indent_of(line) > 0 {
            dependencies.extend(line.split_whitespace());
            continue;
        }
        is_listing = HEADINGS.contains(&line);
        let package = pattern!(r"^Setting up ([^\s:]+)\S* \(\S+\) \.\.\.$").group(line);
        if package.is_some_and(|package| dependencies.contains(package)) && !raises_alarm(sheet.line(at + 1)) {
            sheet.drop(at);
        }
    }
}
