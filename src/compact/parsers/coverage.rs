//! The coverage tables of Istanbul and coverage.py. A file that is wholly covered is as good as a pass.

use super::claims::Claims;
use crate::compact::pattern::pattern;

/// A short table is worth seeing whole.
const FEWEST_COVERED: usize = 12;

pub fn read(claims: &mut Claims) {
    let covered = pattern!(r"^ +\S+\.\w+ +(?:\| +100 ){4}\| *$", r"^\S+\.py +\d+ +0(?: +\d+ +0)? +100(?:\.0+)?% *$");
    let rows = claims.lines.numbered().filter(|&(at, line)| !claims.is_quoted(at) && covered.is_match(line));
    let rows: Vec<usize> = rows.map(|(at, _)| at).collect();
    if rows.len() >= FEWEST_COVERED {
        claims.sum_up(&rows[1..], "more rows of 100%");
    }
}
