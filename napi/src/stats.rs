use napi_derive::napi;

use pi_stow::provider::Terms;
use pi_stow::text::tokens::rounded;
use pi_stow::transcript::Transcript;

/// In characters.
#[napi(object)]
pub struct ToolCuts {
    pub name: String,
    pub results: f64,
    /// What plain pi would have sent.
    pub before: f64,
    pub after: f64,
    pub fetched: f64,
}

#[napi(object)]
pub struct StageCuts {
    pub name: String,
    /// In characters.
    pub saved: f64,
}

#[napi(object)]
pub struct CompactionStats {
    pub tools: Vec<ToolCuts>,
    /// The largest first.
    pub stages: Vec<StageCuts>,
    pub saved_chars: f64,
    pub saved_tokens: f64,
}

/// From `savedTokens` on, tokens are weighted by price: one is an uncached input token.
#[napi(object)]
pub struct PruneStats {
    pub batches: u32,
    pub checkpoints: u32,
    pub retired_results: u32,
    pub fetch_backs: u32,
    /// What the context is smaller by now.
    pub retired_tokens: f64,
    /// Summed over all requests.
    pub unsent_tokens: f64,
    pub saved_tokens: f64,
    pub rewrite_tokens: f64,
    pub fetch_back_tokens: f64,
    /// `savedTokens - rewriteTokens - fetchBackTokens`.
    pub net_tokens: f64,
    /// Absent for a model with no prices.
    pub net_dollars: Option<f64>,
}

/// In tokens at the price of uncached input.
#[napi(object)]
pub struct BillStats {
    pub requests: u32,
    pub input: f64,
    pub output: f64,
    /// Input and output under plain pi.
    pub plain: f64,
    pub dollars_per_token: Option<f64>,
}

/// Since the user last cleared the statistics. Tokens are estimates.
#[napi(object)]
pub struct BranchStats {
    pub compaction: CompactionStats,
    pub pruning: PruneStats,
    pub bill: BillStats,
}

impl BranchStats {
    pub(super) fn of(transcript: &Transcript, terms: &Terms) -> Self {
        let (totals, prices) = (&transcript.ledger.shown, terms.prices);
        let [saved_tokens, rewrite_tokens, fetch_back_tokens] =
            [totals.unsent.cost(prices), totals.rewrite_cost(prices), totals.fetched_back.cost(prices)].map(rounded);
        let net_tokens = saved_tokens - rewrite_tokens - fetch_back_tokens;
        let (input, output) = transcript.usage.bill(terms, transcript.turn - totals.requests);
        let plain = input + output + transcript.saved_cost(totals, prices);
        Self {
            compaction: compaction(transcript),
            pruning: PruneStats {
                batches: totals.batches as u32,
                checkpoints: totals.checkpoints as u32,
                retired_results: totals.retired_results as u32,
                fetch_backs: totals.fetch_backs as u32,
                retired_tokens: rounded(transcript.ledger.removed_chars() as f64),
                unsent_tokens: rounded(totals.unsent.cached + totals.unsent.fresh),
                saved_tokens,
                rewrite_tokens,
                fetch_back_tokens,
                net_tokens,
                net_dollars: terms.dollars(net_tokens),
            },
            bill: BillStats {
                requests: totals.requests as u32,
                input,
                output,
                plain,
                dollars_per_token: terms.dollars(1.0),
            },
        }
    }
}

fn compaction(Transcript { cuts, .. }: &Transcript) -> CompactionStats {
    let tools = cuts.tools.iter().map(|(name, cuts)| {
        let [results, before, after, fetched] =
            [cuts.results, cuts.before, cuts.after, cuts.fetched].map(|count| count as f64);
        ToolCuts { name: name.clone(), results, before, after, fetched }
    });
    let mut stages: Vec<_> = cuts.stages.iter().map(|(name, &saved)| StageCuts { name: name.clone(), saved }).collect();
    stages.sort_by(|a, b| b.saved.total_cmp(&a.saved));
    CompactionStats { tools: tools.collect(), stages, saved_chars: cuts.saved(), saved_tokens: rounded(cuts.saved()) }
}
