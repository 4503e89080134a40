//! Prices a bill's items one after another.

use super::item::{Item, Request, tokens_of};
use super::plain::{Outcome, PlainPi};
use super::statement::{Amount, Miss, Sizes, Statement};
use crate::provider::{Cause, Terms, Tokens, is_miss};
use crate::session::Usage;

#[derive(Debug, Default)]
pub(super) struct Account {
    plain: PlainPi,
    last_prompt: f64,
    /// Whether the provider has reported any use of a cache. If not, it has none to miss.
    has_cache: bool,
}

/// What a token at the base price of input costs in dollars, if that is known.
#[derive(Clone, Copy)]
struct Rate(Option<f64>);

impl Rate {
    /// The cost that pi recorded wins over the list price. Plain pi is then charged at the same rate.
    fn of(usage: Option<Usage>, is_fast: bool, terms: &Terms) -> Self {
        let listed = terms.dollars(1.0).map(|rate| if is_fast { terms.on_fast_tier(rate) } else { rate });
        let recorded = usage.and_then(|usage| Some(usage.cost? / terms.cost(tokens_of(usage))));
        Self(recorded.filter(|rate| rate.is_normal() && *rate > 0.0).or(listed))
    }

    fn amount(self, tokens: f64) -> Amount {
        Amount { tokens, dollars: tokens * self.0.unwrap_or(0.0) }
    }
}

impl Account {
    /// Adds the next item's cost to `statement`.
    pub fn add(&mut self, item: &Item, terms: &Terms, statement: &mut Statement) {
        match item {
            Item::Request(request) => match request.usage.filter(|usage| usage.long_cache_write > 0.0) {
                Some(usage) => {
                    let long_share = usage.long_cache_write / tokens_of(usage).fresh.max(1.0);
                    self.add_request(request, &terms.with_long_writes(long_share), statement);
                }
                None => self.add_request(request, terms, statement),
            },
            Item::Checkpoint => statement.checkpoints += 1,
            Item::Refresh(usage) | Item::Aside(usage) => {
                let amount = Rate::of(Some(*usage), usage.is_fast, terms).amount(terms.cost(tokens_of(*usage)));
                statement.spent += amount;
                statement.recorded += amount;
                // Plain pi's warming is estimated with its next request.
                let share =
                    if matches!(item, Item::Refresh(_)) { &mut statement.warming } else { &mut statement.plain };
                *share += amount;
            }
        }
    }

    fn add_request(&mut self, request: &Request, terms: &Terms, statement: &mut Statement) {
        let rate = Rate::of(request.usage, request.is_fast, terms);
        let outcome = match request.usage {
            Some(usage) => self.recorded_outcome(request, usage, terms),
            None => self.estimated_outcome(request, terms, rate, statement),
        };
        let cost = rate.amount(terms.cost(outcome.tokens));
        let prices = terms.prices_at(request.prompt);
        statement.requests += 1;
        statement.priced_requests += usize::from(rate.0.is_some());
        statement.spent += cost;
        statement.plain += rate.amount(self.plain.follow(request, &outcome, terms));

        let tools = request.plain.our_tools;
        let cached_tools = tools.min(outcome.tokens.cached);
        statement.our_tools += rate.amount(cached_tools * prices.cached + (tools - cached_tools) * prices.fresh);
        if request.plain.is_detour {
            statement.detours += 1;
            statement.detour_cost += cost;
        } else {
            statement.output += rate.amount((request.output - request.plain.note) * prices.output);
            statement.sizes.push(Sizes { sent: request.prompt, plain: self.plain.prompt });
        }

        if request.usage.is_some() {
            statement.recorded_requests += 1;
            statement.recorded += cost;
            statement.misses.extend(outcome.cause.filter(|_| self.has_cache).map(|cause| Miss {
                turn: request.turn,
                cause,
                pause_ms: request.gap.pause_ms,
                tokens: outcome.missed,
                cost: rate.amount(outcome.missed * (prices.fresh - prices.cached)),
            }));
        }
        if request.change == Some(Cause::Model) {
            self.has_cache = request.usage.is_some_and(uses_cache);
        }
        self.last_prompt = request.prompt;
    }

    fn recorded_outcome(&mut self, request: &Request, usage: Usage, terms: &Terms) -> Outcome {
        self.has_cache |= uses_cache(usage);
        let gap = request.gap;
        let was_refreshed = gap.idle_ms < gap.pause_ms;
        let was_due = terms.after_pause(gap.pause_ms, self.last_prompt, gap.wait).refreshes > 0;
        let mut outcome = self.outcome(request, tokens_of(usage), terms, gap.idle_ms);
        if !self.has_cache {
            // Plain pi would have had no cache to keep either.
            outcome.cause = Some(Cause::Unknown);
        }
        Outcome { was_refreshed, was_pi_closed: was_due && !was_refreshed, ..outcome }
    }

    /// Also charges the warming that pi would have done.
    fn estimated_outcome(&self, request: &Request, terms: &Terms, rate: Rate, statement: &mut Statement) -> Outcome {
        let pause = terms.after_pause(request.gap.pause_ms, self.last_prompt, request.gap.wait);
        let refresh = terms.cost(Tokens { cached: self.last_prompt, ..Tokens::default() });
        let warming = rate.amount(pause.refreshes as f64 * refresh);
        statement.spent += warming;
        statement.warming += warming;
        let tokens = request.estimated_tokens(terms, self.last_prompt, pause.is_cold);
        let outcome = self.outcome(request, tokens, terms, request.gap.pause_ms - pause.last_refresh_ms);
        Outcome { was_refreshed: pause.refreshes > 0, ..outcome }
    }

    fn outcome(&self, request: &Request, tokens: Tokens, terms: &Terms, idle_ms: u64) -> Outcome {
        let is_rewritten = request.follows_compaction || request.change.is_some_and(Cause::is_ours);
        let earlier = if is_rewritten { request.prompt - request.added } else { request.prompt };
        let missed = (earlier.min(self.last_prompt) - tokens.cached).max(0.0);
        let cause = is_miss(missed).then(|| terms.cause_of_miss(request.change, idle_ms));
        Outcome { tokens, missed, cause, was_refreshed: false, was_pi_closed: false }
    }
}

fn uses_cache(usage: Usage) -> bool {
    usage.cache_read + usage.cache_write > 0.0
}
