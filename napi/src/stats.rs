use napi_derive::napi;
use pi_stow::bill::{Amount, Statement};
use pi_stow::provider::{Cause, Model};
use pi_stow::text::tokens::rounded;
use pi_stow::transcript::Transcript;

use crate::model::ModelEntry;
use crate::transcript::Branch;

/// What output compaction did to one tool's results, in characters.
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

/// Why a request missed the cache, as far as the session shows.
#[napi(string_enum)]
pub enum MissCause {
    #[napi(value = "change of model")]
    Model,
    #[napi(value = "pause")]
    Pause,
    /// One that plain pi would have had too.
    #[napi(value = "compaction")]
    Summary,
    #[napi(value = "checkpoint")]
    Checkpoint,
    /// Made by an earlier release.
    #[napi(value = "batch")]
    Batch,
    #[napi(value = "change of tools")]
    Tools,
    #[napi(value = "change of system prompt")]
    SystemPrompt,
    #[napi(value = "another extension's edit")]
    Edit,
    #[napi(value = "unknown")]
    Unknown,
}

#[napi(object)]
pub struct CacheMiss {
    /// The number of the request on the branch.
    pub request: f64,
    pub cause: MissCause,
    /// Since the request before.
    pub pause_ms: f64,
    /// What was sent again.
    pub tokens: f64,
    /// Beyond what a hit would have cost.
    pub cost: f64,
}

/// Costs are in dollars, or else in tokens at the price of uncached input.
#[napi(object)]
pub struct BillStats {
    pub in_dollars: bool,
    pub requests: f64,
    /// Those for which the provider reported no tokens.
    pub estimated_requests: f64,
    /// Those that the dollars leave out.
    pub unpriced_requests: f64,
    pub spent: f64,
    pub plain: f64,
    /// Parts of `spent`.
    pub output: f64,
    pub warming: f64,
    pub our_tools: f64,
    /// Requests that plain pi would not have made.
    pub detours: f64,
    pub detour_cost: f64,
    pub checkpoints: f64,
    /// The size of the last request, and of plain pi's.
    pub last_tokens: f64,
    pub last_plain_tokens: f64,
    pub misses: Vec<CacheMiss>,
}

/// Since the user last cleared the statistics.
#[napi(object)]
pub struct BranchStats {
    pub compaction: CompactionStats,
    pub bill: BillStats,
}

impl BranchStats {
    /// `entries` are pi's for the models on the branch.
    pub(crate) fn of(branch: &Branch, entries: Vec<ModelEntry>) -> Self {
        let models: Vec<Model> = entries.into_iter().map(Model::from).collect();
        let model_of =
            |id: &str| models.iter().find(|model| model.id == id).cloned().unwrap_or_else(|| Model::named(id));
        Self { compaction: compaction(&branch.transcript), bill: bill(&branch.bill.statement(model_of)) }
    }
}

fn bill(statement: &Statement) -> BillStats {
    let in_dollars = statement.is_in_dollars();
    let cost = |amount: Amount| if in_dollars { amount.dollars } else { amount.tokens };
    let misses = statement.misses.iter().map(|miss| CacheMiss {
        request: miss.turn as f64,
        cause: miss.cause.into(),
        pause_ms: miss.pause_ms as f64,
        tokens: miss.tokens,
        cost: cost(miss.cost),
    });
    BillStats {
        in_dollars,
        requests: statement.requests as f64,
        estimated_requests: (statement.requests - statement.recorded_requests) as f64,
        unpriced_requests: (statement.requests - statement.priced_requests) as f64,
        spent: cost(statement.spent),
        plain: cost(statement.plain),
        output: cost(statement.output),
        warming: cost(statement.warming),
        our_tools: cost(statement.our_tools),
        detours: statement.detours as f64,
        detour_cost: cost(statement.detour_cost),
        checkpoints: statement.checkpoints as f64,
        last_tokens: statement.sizes.last().map_or(0.0, |sizes| sizes.sent),
        last_plain_tokens: statement.sizes.last().map_or(0.0, |sizes| sizes.plain),
        misses: misses.collect(),
    }
}

fn compaction(Transcript { cuts, .. }: &Transcript) -> CompactionStats {
    let tools = cuts.tools.iter().map(|(name, cuts)| ToolCuts {
        name: name.clone(),
        results: cuts.results as f64,
        before: cuts.before as f64,
        after: cuts.after as f64,
        fetched: cuts.fetched as f64,
    });
    let mut stages: Vec<_> = cuts.stages.iter().map(|(name, &saved)| StageCuts { name: name.clone(), saved }).collect();
    stages.sort_by(|a, b| b.saved.total_cmp(&a.saved));
    CompactionStats { tools: tools.collect(), stages, saved_chars: cuts.saved(), saved_tokens: rounded(cuts.saved()) }
}

impl From<Cause> for MissCause {
    fn from(cause: Cause) -> Self {
        match cause {
            Cause::Model => Self::Model,
            Cause::Pause => Self::Pause,
            Cause::Summary => Self::Summary,
            Cause::Checkpoint => Self::Checkpoint,
            Cause::Batch => Self::Batch,
            Cause::Tools => Self::Tools,
            Cause::SystemPrompt => Self::SystemPrompt,
            Cause::Edit => Self::Edit,
            Cause::Unknown => Self::Unknown,
        }
    }
}
