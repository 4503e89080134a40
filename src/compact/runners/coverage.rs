//! The coverage tables of Istanbul and coverage.py. A file that is wholly covered is as good as a pass.

use super::Results;
use super::unknown::FEWEST_PASSES;
use crate::compact::pattern::{has_any, pattern};

pub fn read(text: &str, results: &mut Results) {
    if !has_any(text, &["| % Stmts |", "Stmts   Miss"]) {
        return;
    }
    let covered = pattern!(r"^ +\S+\.\w+ +(?:\| +100 ){4}\| *$", r"^\S+\.py +\d+ +0(?: +\d+ +0)? +100(?:\.0+)?% *$");
    let Results { sheet, in_details, .. } = results;
    let rows: Vec<usize> = (0..sheet.len()).filter(|&at| !in_details[at] && covered.is_match(sheet.line(at))).collect();
    if rows.len() >= FEWEST_PASSES {
        sheet.cut_between_ends(&rows);
    }
}
