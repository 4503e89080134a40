//! The figures that a bill comes to.

use std::ops::AddAssign;

use crate::provider::Cause;

/// A cost in both units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amount {
    /// Tokens at the price of uncached input, by each model's own proportions.
    pub tokens: f64,
    /// Leaves out the requests to models that have no price.
    pub dollars: f64,
}

/// A request that paid again for text that the one before had sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Miss {
    /// Counted from 1.
    pub turn: usize,
    pub cause: Cause,
    /// Since the request before.
    pub pause_ms: u64,
    pub tokens: f64,
    /// Beyond what a hit would have cost.
    pub cost: Amount,
}

/// The tokens in one request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sizes {
    pub sent: f64,
    pub plain: f64,
}

/// A branch's cost and plain pi's, in tokens at the base price of input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Comparison {
    pub spent: f64,
    pub plain: f64,
}

/// The bill of one or more branches.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    pub requests: usize,
    /// Those whose tokens the provider reported. The others are estimated from their text.
    pub recorded_requests: usize,
    /// Those that are in the dollars.
    pub priced_requests: usize,
    pub spent: Amount,
    /// Always an estimate.
    pub plain: Amount,
    /// The part of `spent` that the provider reported.
    pub recorded: Amount,
    /// The part of both `spent` and `plain` that is the model's output.
    pub output: Amount,
    /// The parts of `spent` that went on keeping the cache warm, and on the definitions of pi-stow's tools.
    pub warming: Amount,
    pub our_tools: Amount,
    /// Requests that plain pi would not have made, and their part of `spent`.
    pub detours: usize,
    pub detour_cost: Amount,
    pub checkpoints: usize,
    /// Those that the provider's counts show.
    pub misses: Vec<Miss>,
    /// For each request that both would have made.
    pub sizes: Vec<Sizes>,
}

impl AddAssign for Amount {
    fn add_assign(&mut self, other: Self) {
        self.tokens += other.tokens;
        self.dollars += other.dollars;
    }
}

impl Statement {
    /// Whether to show dollars and not tokens. Dollars that leave out most requests would mislead.
    pub fn is_in_dollars(&self) -> bool {
        self.priced_requests > 0 && 2 * self.priced_requests >= self.requests
    }

    /// Adds another branch's.
    pub fn merge(&mut self, other: &Self) {
        self.requests += other.requests;
        self.recorded_requests += other.recorded_requests;
        self.priced_requests += other.priced_requests;
        self.spent += other.spent;
        self.plain += other.plain;
        self.recorded += other.recorded;
        self.output += other.output;
        self.warming += other.warming;
        self.our_tools += other.our_tools;
        self.detours += other.detours;
        self.detour_cost += other.detour_cost;
        self.checkpoints += other.checkpoints;
        self.misses.extend(&other.misses);
        self.sizes.extend(&other.sizes);
    }
}
