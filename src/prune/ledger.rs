//! What pruning has saved and cost on this branch, and what the recorded usage says of the cache.

use std::collections::BTreeMap;

use super::context::Context;
use super::cost::Prices;
use super::event::{Output, Reply, Usage};
use super::results::Comeback;

pub const CHARS_PER_TOKEN: f64 = 4.0;
/// After this many requests in a row without a hit, the provider is taken not to cache.
const MISSES_WITHOUT_CACHE: usize = 4;
/// A shorter prefix cannot be told from the system prompt in the recorded usage.
const TELLING_PREFIX_CHARS: usize = 16_000;

/// Characters summed over requests, by the price that applies to them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Volume {
    pub cached: f64,
    pub fresh: f64,
}

impl Volume {
    fn add(&mut self, chars: usize, is_cached: bool) {
        *(if is_cached { &mut self.cached } else { &mut self.fresh }) += chars as f64;
    }

    pub fn cost(self, prices: Prices) -> f64 {
        self.cached * prices.cached + self.fresh * prices.fresh
    }
}

/// Sizes by position, for as long as they are in the context.
#[derive(Debug, Default)]
struct Carried {
    sizes: BTreeMap<usize, usize>,
    total: usize,
}

impl Carried {
    fn set(&mut self, position: usize, chars: usize) {
        self.total = self.total + chars - self.sizes.insert(position, chars).unwrap_or(0);
    }

    fn forget_before(&mut self, start: usize) {
        self.sizes = self.sizes.split_off(&start);
        self.total = self.sizes.values().sum();
    }
}

#[derive(Debug, Default)]
pub struct Ledger {
    pub batches: usize,
    pub retired_results: usize,
    pub fetch_backs: usize,
    /// Retired text that requests did not carry.
    pub unsent: Volume,
    /// Cached text that batches made the provider read again.
    pub rewritten_chars: f64,
    /// Retired text that came back, and the requests that fetching it took.
    pub fetched_back: Volume,
    /// Text that output compaction kept out. It helps to fund batches, but is not pruning's saving.
    trimmed: Volume,
    retired: Carried,
    returned: Carried,
    compacted: Carried,
    pub(super) last_batch_turn: Option<usize>,
    /// Whether the batch since the last request, if there is one, met a cold cache.
    open_batch_is_cold: Option<bool>,
    has_open_fetch: bool,
    misses: usize,
    has_hit: bool,
    pub(super) keeps_prefix: Option<bool>,
    /// The provider's count of the last prompt, less our estimate of it.
    token_error: f64,
}

impl Ledger {
    pub(super) fn record_request(&mut self, reply: &Reply, context: &Context) {
        let is_new_model = context.model() != Some(&reply.model);
        if is_new_model {
            (self.misses, self.has_hit, self.keeps_prefix) = (0, false, None);
        }
        let batch_is_cold = self.open_batch_is_cold.take();
        let has_missed = reply.usage.is_some_and(|usage| usage.cache_read == 0.0);
        let is_warm = !(is_new_model || context.is_cold(None, 0) || batch_is_cold.unwrap_or(has_missed));
        self.unsent.add(self.retired.total, is_warm);
        self.trimmed.add(self.compacted.total, is_warm);
        self.fetched_back.add(self.returned.total, is_warm);
        if std::mem::take(&mut self.has_open_fetch) {
            self.fetched_back.add(context.chars(), true);
        }
        if is_warm && batch_is_cold.is_some() {
            self.record_rewrite(reply.usage, context);
        }
        if let Some(usage) = reply.usage {
            self.has_hit |= !has_missed;
            self.misses = if has_missed && usage.cache_write == 0.0 { self.misses + 1 } else { 0 };
            self.token_error = usage.prompt() - context.chars() as f64 / CHARS_PER_TOKEN;
        }
    }

    fn record_rewrite(&mut self, usage: Option<Usage>, context: &Context) {
        let (sent_before, intact) = ((context.chars() - context.unsent_chars()) as f64, context.intact_chars());
        let reported = usage.map(|usage| usage.cache_read / usage.prompt() * context.chars() as f64);
        self.rewritten_chars += (sent_before - reported.unwrap_or(intact as f64)).max(0.0);
        let prefix = intact.saturating_sub(context.system_chars());
        if let Some(cached) = reported.filter(|_| prefix >= TELLING_PREFIX_CHARS) {
            self.keeps_prefix = Some(cached >= (context.system_chars() + prefix / 2) as f64);
        }
    }

    pub(super) fn record_output(&mut self, position: usize, output: &Output, comeback: Option<Comeback>) {
        if let Some(plain_chars) = output.plain_chars {
            self.compacted.set(position, plain_chars.saturating_sub(output.chars()));
        }
        if let Some(comeback) = comeback {
            self.fetch_backs += 1;
            self.has_open_fetch |= comeback == Comeback::Fetched;
            self.returned.set(position, output.chars());
            self.fetched_back.add(output.chars(), false);
        }
    }

    /// `saved` is `None` for another extension's edit, which also undoes ours.
    pub(super) fn record_edit(&mut self, position: usize, saved: Option<usize>) {
        self.retired_results += usize::from(saved.is_some());
        self.retired.set(position, saved.unwrap_or(0));
    }

    pub(super) fn record_batch(&mut self, is_cold: bool, turn: usize) {
        self.batches += 1;
        self.open_batch_is_cold = Some(is_cold);
        self.last_batch_turn = Some(turn);
    }

    pub(super) fn forget_before(&mut self, start: usize) {
        for carried in [&mut self.retired, &mut self.returned, &mut self.compacted] {
            carried.forget_before(start);
        }
        self.token_error = 0.0;
    }

    /// What the context is smaller by.
    pub fn retired_chars(&self) -> usize {
        self.retired.total
    }

    pub fn rewrite_cost(&self, prices: Prices) -> f64 {
        self.rewritten_chars * (prices.fresh - prices.cached)
    }

    /// In characters at the input price. Negative while a batch has yet to pay for itself.
    pub fn net(&self, prices: Prices) -> f64 {
        self.unsent.cost(prices) - self.rewrite_cost(prices) - self.fetched_back.cost(prices)
    }

    /// What can be spent without the session having cost more than under plain pi.
    pub(super) fn credit(&self, prices: Prices) -> f64 {
        self.net(prices) + self.trimmed.cost(prices)
    }

    /// `None` until the usage shows one or the other.
    pub fn is_caching(&self) -> Option<bool> {
        if self.misses >= MISSES_WITHOUT_CACHE { Some(false) } else { self.has_hit.then_some(true) }
    }

    pub(super) fn tokens_in(&self, context: &Context) -> f64 {
        context.chars() as f64 / CHARS_PER_TOKEN + self.token_error
    }
}
