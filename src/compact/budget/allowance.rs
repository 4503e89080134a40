//! How much of the limit ordinary records may fill. Just past the limit nearly all of them stay, and the
//! share falls steadily with the output's size until only a sample is left.

/// Rows and records that differ fill the limit until the output is this many times as large,
const DISTINCT_FILL_UP_TO: usize = 2;
/// and only a sample is left at this many times, which by default is about where pi stops showing all.
const DISTINCT_SAMPLED_FROM: usize = 4;
/// Lines that differ only in their numbers say little each, so each character past the limit costs this many.
const SIMILAR_LOSS: usize = 3;

/// No output larger than this has an allowance, so there is no need to measure further.
pub fn largest_with_allowance(budget: usize) -> usize {
    budget.saturating_mul(DISTINCT_SAMPLED_FROM)
}

/// For a table or JSON of `size` characters.
pub fn for_distinct(size: usize, budget: usize) -> usize {
    let excess = size.saturating_sub(budget.saturating_mul(DISTINCT_FILL_UP_TO));
    budget.saturating_sub(excess / (DISTINCT_SAMPLED_FROM - DISTINCT_FILL_UP_TO))
}

/// For a log or a flood of `size` characters.
pub fn for_similar(size: usize, budget: usize) -> usize {
    budget.saturating_sub(size.saturating_sub(budget).saturating_mul(SIMILAR_LOSS))
}
