//! List prices, and the same relative to an input token.

use serde::Deserialize;

/// Dollars for a million tokens. Zero is unknown.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Rates {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
}

/// The rates of a whole request whose prompt is large.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Tier {
    pub input_tokens_above: f64,
    #[serde(flatten)]
    pub rates: Rates,
}

/// All that a model charges: the `cost` of its entry in pi.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
pub struct Tariff {
    #[serde(flatten)]
    pub base: Rates,
    #[serde(default)]
    pub tiers: Vec<Tier>,
}

/// Relative to the price of an input token.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prices {
    /// A token that is read from the cache.
    pub cached: f64,
    /// A token that is not, and is written to it.
    pub fresh: f64,
    pub output: f64,
}

/// What one request is billed for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tokens {
    pub cached: f64,
    pub fresh: f64,
    pub output: f64,
}

impl Tariff {
    /// False for a subscription or a local model, which pi lists at zero.
    pub fn is_known(&self) -> bool {
        self.base.input > 0.0
    }

    /// `prices`, raised as the tier for this size of prompt raises the base rates.
    pub(super) fn raise(&self, prices: Prices, prompt_tokens: f64) -> Prices {
        let passed = self.tiers.iter().filter(|tier| prompt_tokens > tier.input_tokens_above);
        let Some(tier) = passed.max_by(|a, b| a.input_tokens_above.total_cmp(&b.input_tokens_above)) else {
            return prices;
        };
        let ratio = |raised: f64, base: f64| if raised > 0.0 && base > 0.0 { raised / base } else { 1.0 };
        let input = ratio(tier.rates.input, self.base.input);
        let output = ratio(tier.rates.output, self.base.output);
        Prices { cached: prices.cached * input, fresh: prices.fresh * input, output: prices.output * output }
    }
}

impl Prices {
    /// Also the rule for a model with no prices: a local server's cache saves time as this saves money.
    pub const TYPICAL: Self = Self { cached: 0.1, fresh: 1.25, output: 5.0 };

    /// `is_caching` is what the recorded usage shows, if it shows anything.
    pub(super) fn of(rates: Rates, is_caching: Option<bool>) -> Self {
        if rates.input <= 0.0 {
            return Self::TYPICAL;
        }
        let fresh = (rates.cache_write / rates.input).max(1.0);
        let output = if rates.output > 0.0 { rates.output / rates.input } else { Self::TYPICAL.output };
        let has_read_price = rates.cache_read > 0.0;
        if !is_caching.unwrap_or(has_read_price) {
            return Self { cached: 1.0, fresh: 1.0, output };
        }
        let cached = if has_read_price { (rates.cache_read / rates.input).min(fresh) } else { Self::TYPICAL.cached };
        Self { cached, fresh, output }
    }
}

impl Tokens {
    /// All the input, cached or not.
    pub fn prompt(self) -> f64 {
        self.cached + self.fresh
    }
}
