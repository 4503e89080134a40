use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;
use pi_stow::bill::{Amount, Sizes, Statement};
use pi_stow::provider::Cause;
use pi_stow::report::{self, Analysis, Models, Options, Share};
use pi_stow::session::{Found, Session};
use pi_stow::text::tokens::rounded;
use pi_stow::transcript::Protect;
use pi_stow::{Cancel, Error, checkpoint, compact};

use crate::guard::{Cancellation, Job, count, job};
use crate::model::ModelEntry;
use crate::sessions::SkippedFile;
use crate::stats::MissCause;

#[napi(object)]
pub struct AnalyzeOptions {
    /// Session files, or folders to search for them at any depth.
    pub paths: Vec<String>,
    /// Of the sessions in folders, only those of this working directory.
    pub cwd: Option<String>,
    /// Milliseconds since 1970. Earlier turns are not counted.
    pub since: Option<f64>,
    /// The keys of `outputCompaction`.
    #[napi(ts_type = "object")]
    pub output_compaction: Option<serde_json::Value>,
    /// Filters to apply beside the built-in ones: each a file, a folder of `.toml` files, or a filter's text.
    pub filters: Option<Vec<String>>,
    /// False for either shows what output compaction saves alone.
    pub pruning: Option<bool>,
    pub checkpoints: Option<bool>,
    pub keep_turns: Option<f64>,
    /// Tool names and path globs whose results a checkpoint quotes.
    pub protect: Option<Vec<String>>,
    /// Prices every turn for this model, in place of the recorded ones.
    pub model: Option<String>,
    /// pi's entries for models, which win over the built-in prices.
    pub models: Option<Vec<ModelEntry>>,
    /// Prices a cache that never expires and always keeps the unchanged prefix, whatever the provider.
    pub ideal_cache: Option<bool>,
}

#[napi(object)]
pub struct TokenShare {
    pub name: String,
    pub entries: f64,
    /// Each entry counted once.
    pub tokens: f64,
    /// Each entry counted once for every request that carried it.
    pub sent_tokens: f64,
}

/// The cache misses of one cause, and what they cost beyond hits.
#[napi(object)]
pub struct MissShare {
    pub cause: MissCause,
    pub count: f64,
    pub cost: f64,
    pub dollars: f64,
}

/// What the sessions themselves record. Dollars are pi's own figures, or else the counted tokens at list prices.
#[napi(object)]
pub struct RecordedFigures {
    /// The turns whose tokens the provider reported.
    pub turns: f64,
    /// Whether at least half of all turns have prices.
    pub in_dollars: bool,
    /// Input and output.
    pub cost: f64,
    pub dollars: f64,
    pub checkpoints: f64,
    /// The costliest first.
    pub misses: Vec<MissShare>,
}

/// All but `recorded` are estimates. A cost is in tokens at the price of uncached input, by each model's proportions.
#[napi(object)]
pub struct ReportFigures {
    pub turns: f64,
    /// Those that ran without pi-stow. For the others, its figures are the recorded ones.
    pub replayed_turns: f64,
    pub recorded: RecordedFigures,
    /// The largest first.
    pub by_role: Vec<TokenShare>,
    /// Each tool's calls and results.
    pub by_tool: Vec<TokenShare>,
    /// The programs whose output compaction left as it was.
    pub uncut_commands: Vec<TokenShare>,
    pub plain_peak_tokens: f64,
    pub stowed_peak_tokens: f64,
    /// All but `outputCost`.
    pub plain_cost: f64,
    pub stowed_cost: f64,
    /// The model's output, as far as it is the same with and without pi-stow.
    pub output_cost: f64,
    /// The turns whose model has known prices, and their whole bill.
    pub priced_turns: f64,
    pub plain_dollars: f64,
    pub stowed_dollars: f64,
    /// Whether at least half of the turns have prices.
    pub in_dollars: bool,
    pub compacted_results: f64,
    pub compacted_tokens: f64,
    pub checkpoints: f64,
    /// Requests that plain pi would not have made: notes, re-reads and look-ups.
    pub detours: f64,
    /// Turns that a fork copied. They are counted in the session that they came from.
    pub copied_turns: f64,
    pub malformed_lines: f64,
    /// Entries that are not on the active branch, and so not counted.
    pub other_entries: f64,
}

#[napi(object)]
pub struct SessionReport {
    pub path: String,
    pub session_id: String,
    pub figures: ReportFigures,
    /// The tokens in each request under plain pi, and with pi-stow.
    pub plain_context: Vec<f64>,
    pub stowed_context: Vec<f64>,
}

#[napi(object)]
pub struct Report {
    pub version: u32,
    pub total: ReportFigures,
    pub sessions: Vec<SessionReport>,
    /// Files in folders that are unreadable or no sessions.
    pub skipped_files: Vec<SkippedFile>,
    /// For each filter that was left out: its name, the line and the cause.
    pub warnings: Option<Vec<String>>,
}

#[derive(Default)]
struct Bytes {
    done: AtomicU64,
    total: AtomicU64,
}

/// How far a running analysis has got.
#[napi]
#[derive(Default)]
pub struct ReportProgress(Arc<Bytes>);

#[napi]
impl ReportProgress {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi(getter)]
    pub fn done_bytes(&self) -> f64 {
        self.0.done.load(Ordering::Relaxed) as f64
    }

    #[napi(getter)]
    pub fn total_bytes(&self) -> f64 {
        self.0.total.load(Ordering::Relaxed) as f64
    }
}

#[napi(ts_return_type = "Promise<Report>")]
pub fn analyze_session(
    options: AnalyzeOptions,
    progress: &ReportProgress,
    cancellation: Option<&Cancellation>,
) -> AsyncTask<Job<Report>> {
    let cancel = Cancellation::token(cancellation);
    let bytes = Arc::clone(&progress.0);
    job(move || analyze(options, &bytes, &cancel))
}

fn analyze(given: AnalyzeOptions, bytes: &Bytes, cancel: &Cancel) -> pi_stow::Result<Report> {
    if given.paths.is_empty() {
        return Err(Error::invalid("paths is empty: name session files or folders."));
    }
    let compaction = given.output_compaction.as_ref().map(compact::Settings::from_json).transpose()?;
    let compact::Filters { loaded, problems } = compact::Filters::load(&given.filters.unwrap_or_default());
    let models = Models(given.models.into_iter().flatten().map(Into::into).collect());
    let options = Options {
        compaction: compaction.unwrap_or_default(),
        filters: loaded,
        makes_checkpoints: given.pruning != Some(false) && given.checkpoints != Some(false),
        keep_turns: checkpoint::keep_turns(count("keepTurns", given.keep_turns)?)?,
        protect: Protect::new(&given.protect.unwrap_or_default())?,
        model: given.model.map(|name| models.chosen(&name)).transpose()?,
        models,
        has_ideal_cache: given.ideal_cache == Some(true),
        since: given.since.map(|time| time as u64),
    };
    let paths: Vec<PathBuf> = given.paths.into_iter().map(PathBuf::from).collect();
    let Found { sessions, skipped } = Session::find(&paths, given.cwd.as_deref())?;
    bytes.total.store(sessions.iter().map(|session| session.bytes).sum(), Ordering::Relaxed);

    let skipped_file = |path: &PathBuf, reason| SkippedFile { path: path.to_string_lossy().into_owned(), reason };
    let mut skipped_files: Vec<_> = skipped.into_iter().map(|file| skipped_file(&file.path, file.reason)).collect();
    let mut total = Analysis::default();
    let mut reports = Vec::new();
    for (session, outcome) in sessions.iter().zip(report::analyze(&sessions, &options, &bytes.done, cancel)) {
        match outcome {
            Ok(analysis) if options.since.is_some() && analysis.compared.requests == 0 => {}
            Ok(analysis) => {
                total.merge(&analysis);
                reports.push(session_report(session, &analysis));
            }
            Err(error @ Error::Io { .. }) if !paths.contains(&session.path) => {
                skipped_files.push(skipped_file(&session.path, error.to_string()));
            }
            Err(error) => return Err(error),
        }
    }
    let warnings = (!problems.is_empty()).then_some(problems);
    Ok(Report { version: 1, total: figures(&total), sessions: reports, skipped_files, warnings })
}

fn session_report(session: &Session, analysis: &Analysis) -> SessionReport {
    let sizes = &analysis.compared.sizes;
    SessionReport {
        path: session.path.to_string_lossy().into_owned(),
        session_id: session.id.clone(),
        figures: figures(analysis),
        plain_context: sizes.iter().map(|sizes| sizes.plain.round()).collect(),
        stowed_context: sizes.iter().map(|sizes| sizes.sent.round()).collect(),
    }
}

fn figures(analysis: &Analysis) -> ReportFigures {
    let bill = &analysis.compared;
    let peak = |size: fn(&Sizes) -> f64| bill.sizes.iter().map(size).fold(0.0, f64::max).round();
    ReportFigures {
        turns: bill.requests as f64,
        replayed_turns: analysis.replayed_turns as f64,
        recorded: recorded(&analysis.recorded),
        by_role: ranked(&analysis.shares.roles),
        by_tool: ranked(&analysis.shares.tools),
        uncut_commands: ranked(&analysis.shares.uncut_commands),
        plain_peak_tokens: peak(|sizes| sizes.plain),
        stowed_peak_tokens: peak(|sizes| sizes.sent),
        plain_cost: (bill.plain.tokens - bill.output.tokens).round(),
        stowed_cost: (bill.spent.tokens - bill.output.tokens).round(),
        output_cost: bill.output.tokens.round(),
        priced_turns: bill.priced_requests as f64,
        plain_dollars: bill.plain.dollars,
        stowed_dollars: bill.spent.dollars,
        in_dollars: bill.is_in_dollars(),
        compacted_results: analysis.compacted_results as f64,
        compacted_tokens: rounded(analysis.compacted_chars as f64),
        checkpoints: bill.checkpoints as f64,
        detours: bill.detours as f64,
        copied_turns: analysis.copied_turns as f64,
        other_entries: analysis.other_entries as f64,
        malformed_lines: analysis.malformed_lines as f64,
    }
}

fn recorded(bill: &Statement) -> RecordedFigures {
    let mut by_cause = BTreeMap::<Cause, (usize, Amount)>::new();
    for miss in &bill.misses {
        let (count, cost) = by_cause.entry(miss.cause).or_default();
        *count += 1;
        *cost += miss.cost;
    }
    let share = |(cause, (count, cost)): (Cause, (usize, Amount))| MissShare {
        cause: cause.into(),
        count: count as f64,
        cost: cost.tokens.round(),
        dollars: cost.dollars,
    };
    let in_dollars = bill.is_in_dollars();
    let shown = |share: &MissShare| if in_dollars { share.dollars } else { share.cost };
    let mut misses: Vec<MissShare> = by_cause.into_iter().map(share).collect();
    misses.sort_by(|a, b| shown(b).total_cmp(&shown(a)));
    RecordedFigures {
        turns: bill.recorded_requests as f64,
        in_dollars,
        cost: bill.recorded.tokens.round(),
        dollars: bill.recorded.dollars,
        checkpoints: bill.checkpoints as f64,
        misses,
    }
}

fn ranked(shares: &BTreeMap<String, Share>) -> Vec<TokenShare> {
    let in_tokens = |(name, share): (&String, &Share)| TokenShare {
        name: name.clone(),
        entries: share.entries as f64,
        tokens: rounded(share.chars as f64),
        sent_tokens: rounded(share.sent_chars as f64),
    };
    let mut ranked: Vec<TokenShare> = shares.iter().map(in_tokens).collect();
    ranked.sort_by(|a, b| b.sent_tokens.total_cmp(&a.sent_tokens));
    ranked
}
