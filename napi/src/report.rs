use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;

use crate::guard::{Cancellation, Job, count, job};
use crate::sessions::SkippedFile;
use pi_stow::report::{self, Analysis, Options, Share};
use pi_stow::session::{Found, Session};
use pi_stow::text::tokens::rounded as tokens;
use pi_stow::transcript::Protect;
use pi_stow::{Error, checkpoint, compact};

#[napi(object)]
pub struct AnalyzeOptions {
    /// Session files, or folders to search for them at any depth.
    pub paths: Vec<String>,
    /// Of the sessions in folders, only those of this working directory.
    pub cwd: Option<String>,
    /// The keys of `outputCompaction`.
    #[napi(ts_type = "object")]
    pub output_compaction: Option<serde_json::Value>,
    /// Filters to apply beside the built-in ones: each a file, a folder of `.toml` files, or a filter's text.
    pub filters: Option<Vec<String>>,
    /// False shows what output compaction saves alone.
    pub pruning: Option<bool>,
    /// False leaves pruning to batches.
    pub checkpoints: Option<bool>,
    pub keep_turns: Option<f64>,
    /// Tool names and path globs whose results stay.
    pub protect: Option<Vec<String>>,
    /// Prices every turn for this model, in place of the recorded ones.
    pub model: Option<String>,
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

/// Tokens are estimates. A cost is in tokens at the price of uncached input, by each model's own proportions.
#[napi(object)]
pub struct ReportFigures {
    pub turns: f64,
    /// The largest first.
    pub by_role: Vec<TokenShare>,
    /// Each tool's calls and results.
    pub by_tool: Vec<TokenShare>,
    /// The programs whose output compaction left as it was.
    pub uncut_commands: Vec<TokenShare>,
    pub plain_peak_tokens: f64,
    pub stowed_peak_tokens: f64,
    /// Of input.
    pub plain_cost: f64,
    /// Includes `toolDefinitionsCost` and re-reads.
    pub stowed_cost: f64,
    pub tool_definitions_cost: f64,
    /// The same with and without pi-stow.
    pub output_cost: f64,
    /// The turns whose model has known prices, and their whole bill.
    pub priced_turns: f64,
    pub plain_dollars: f64,
    pub stowed_dollars: f64,
    /// Turns at which a change had yet to pay for itself.
    pub turns_behind: f64,
    pub compacted_results: f64,
    pub compacted_tokens: f64,
    pub batches: f64,
    pub checkpoints: f64,
    /// Turns added to read what an edit could no longer see.
    pub rereads: f64,
    pub retired_results: f64,
    pub retired_tokens: f64,
    /// Edits whose old text was in plain pi's context.
    pub edits: f64,
    /// Those whose old text was in pi-stow's too.
    pub edits_in_view: f64,
    pub malformed_lines: f64,
    /// Entries that are not on the active branch, and so not replayed.
    pub other_entries: f64,
}

#[napi(object)]
pub struct SessionReport {
    pub path: String,
    pub session_id: String,
    pub figures: ReportFigures,
    /// The tokens in each request under plain pi.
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
    let (cancel, bytes) = (Cancellation::token(cancellation), Arc::clone(&progress.0));
    job(move || {
        if options.paths.is_empty() {
            return Err(Error::invalid("paths is empty: name session files or folders."));
        }
        let compaction = options.output_compaction.as_ref().map(compact::Settings::from_json).transpose()?;
        let compact::Filters { loaded, problems } = compact::Filters::load(&options.filters.unwrap_or_default());
        let replay = Options {
            compaction: compaction.unwrap_or_default(),
            filters: loaded,
            prunes: options.pruning.unwrap_or(true),
            makes_checkpoints: options.checkpoints.unwrap_or(true),
            keep_turns: checkpoint::keep_turns(count("keepTurns", options.keep_turns)?)?,
            protect: Protect::new(&options.protect.unwrap_or_default())?,
            model: options.model.as_deref().map(report::listed_model).transpose()?,
            ideal_cache: options.ideal_cache.unwrap_or(false),
        };
        let paths: Vec<PathBuf> = options.paths.into_iter().map(PathBuf::from).collect();
        let Found { sessions, mut skipped } = Session::find(&paths, options.cwd.as_deref())?;
        bytes.total.store(sessions.iter().map(|session| session.bytes).sum(), Ordering::Relaxed);
        let mut analysed = Vec::new();
        for (session, outcome) in sessions.iter().zip(report::analyze(&sessions, &replay, &bytes.done, &cancel)) {
            match outcome {
                Ok(analysis) => analysed.push((session, analysis)),
                Err(error @ Error::Io { .. }) if !paths.contains(&session.path) => {
                    skipped
                        .push(pi_stow::session::SkippedFile { path: session.path.clone(), reason: error.to_string() });
                }
                Err(error) => return Err(error),
            }
        }
        let skipped = skipped.into_iter();
        Ok(Report {
            version: 1,
            total: figures(&analysed.iter().map(|(_, analysis)| analysis).collect::<Vec<_>>()),
            sessions: analysed.iter().map(|(session, analysis)| session_report(session, analysis)).collect(),
            skipped_files: skipped
                .map(|file| SkippedFile { path: file.path.to_string_lossy().into_owned(), reason: file.reason })
                .collect(),
            warnings: (!problems.is_empty()).then_some(problems),
        })
    })
}

fn session_report(session: &Session, analysis: &Analysis) -> SessionReport {
    SessionReport {
        path: session.path.to_string_lossy().into_owned(),
        session_id: session.id.clone(),
        figures: figures(&[analysis]),
        plain_context: analysis.timeline.iter().map(|point| tokens(point.plain as f64)).collect(),
        stowed_context: analysis.timeline.iter().map(|point| tokens(point.stowed as f64)).collect(),
    }
}

fn figures(analyses: &[&Analysis]) -> ReportFigures {
    let sum = |field: fn(&Analysis) -> usize| analyses.iter().map(|analysis| field(analysis)).sum::<usize>() as f64;
    let amount = |field: fn(&Analysis) -> f64| analyses.iter().fold(0.0, |sum, analysis| sum + field(analysis));
    let cost = |field| amount(field).round();
    let points = || analyses.iter().flat_map(|analysis| &analysis.timeline);
    let shares = |field: fn(&Analysis) -> &[Share]| {
        let merged = Share::merge(analyses.iter().flat_map(|analysis| field(analysis)));
        merged.into_iter().map(TokenShare::from).collect()
    };
    ReportFigures {
        turns: sum(|analysis| analysis.timeline.len()),
        by_role: shares(|analysis| &analysis.roles),
        by_tool: shares(|analysis| &analysis.tools),
        uncut_commands: shares(|analysis| &analysis.commands),
        plain_peak_tokens: tokens(points().map(|point| point.plain).max().unwrap_or(0) as f64),
        stowed_peak_tokens: tokens(points().map(|point| point.stowed).max().unwrap_or(0) as f64),
        plain_cost: cost(|analysis| analysis.plain_cost),
        stowed_cost: cost(|analysis| analysis.stowed_cost),
        tool_definitions_cost: cost(|analysis| analysis.definitions_cost),
        output_cost: cost(|analysis| analysis.output_cost),
        priced_turns: sum(|analysis| analysis.priced_turns),
        plain_dollars: amount(|analysis| analysis.plain_dollars),
        stowed_dollars: amount(|analysis| analysis.stowed_dollars),
        checkpoints: sum(|analysis| analysis.checkpoints),
        rereads: sum(|analysis| analysis.rereads),
        turns_behind: sum(|analysis| analysis.turns_behind),
        compacted_results: sum(|analysis| analysis.compacted_results),
        compacted_tokens: tokens(sum(|analysis| analysis.compacted_chars)),
        batches: sum(|analysis| analysis.batches),
        retired_results: sum(|analysis| analysis.retired_results),
        retired_tokens: tokens(sum(|analysis| analysis.retired_chars)),
        edits: sum(|analysis| analysis.edits),
        edits_in_view: sum(|analysis| analysis.edits_in_view),
        other_entries: sum(|analysis| analysis.other_entries),
        malformed_lines: sum(|analysis| analysis.malformed_lines),
    }
}

impl From<Share> for TokenShare {
    fn from(share: Share) -> Self {
        let (entries, sent_tokens) = (share.entries as f64, tokens(share.sent_chars as f64));
        Self { name: share.name, entries, tokens: tokens(share.chars as f64), sent_tokens }
    }
}
