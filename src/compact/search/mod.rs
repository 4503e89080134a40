//! Search hits by file, and listings by folder. Each keeps the order of its lines.

pub mod hits;
mod listing;
mod paths;

use super::sheet::Sheet;

pub fn fold_listings(text: &str, budget: usize) -> Option<String> {
    let mut sheet = Sheet::new(text);
    listing::fold(&mut sheet);
    paths::fold(&mut sheet, budget);
    sheet.finish()
}

/// The most entries per group with which `size_at` is within `budget`; at least one.
fn largest_cap(longest: usize, budget: usize, size_at: impl Fn(usize) -> usize) -> usize {
    let caps: Vec<usize> = (1..=longest).collect();
    if size_at(longest) <= budget { longest } else { caps.partition_point(|&cap| size_at(cap) <= budget).max(1) }
}
