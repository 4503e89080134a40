use std::path::Path;

use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;

use crate::guard::{self, Cancellation, Job, guard, job};
use crate::store::StoreOptions;
use pi_stow::compact::{self, Filters, Request, Settings, Stage};
use pi_stow::store::Store;

#[napi(object)]
pub struct CompactRequest {
    /// The output, with pi's footer and status line if it has them.
    pub text: String,
    /// Tells data, which stays exact, from a tool's report.
    pub command: Option<String>,
    /// pi's name for the tool: `bash` (the default), `powershell` or `grep`.
    pub tool: Option<String>,
    /// If it is not 0, the result ends in pi's status line.
    pub exit_code: Option<i32>,
    /// Without a store nothing is written.
    pub store: Option<StoreOptions>,
    /// The keys of `outputCompaction`.
    #[napi(ts_type = "object")]
    pub settings: Option<serde_json::Value>,
    /// The tool reported an error, which only a shell does with a status line.
    pub has_failed: Option<bool>,
    /// rtk has filtered the output, so its formats are not parsed again.
    pub filtered_by_rtk: Option<bool>,
    /// The folder of pi's full-output files. Without it, no footer is followed.
    pub temp_dir: Option<String>,
    /// The marker gives the stored file's path in place of `history_get`.
    pub marker_gives_path: Option<bool>,
    /// Filters to apply beside the built-in ones: each a file, a folder of `.toml` files, or a filter's text.
    pub filters: Option<Vec<String>>,
    /// If anything is cut, a line says how to get output uncut.
    pub tells_of_raw: Option<bool>,
    /// The result gets `cuts`.
    pub explain: Option<bool>,
}

#[napi(string_enum = "lowercase")]
pub enum StageName {
    Ansi,
    Binary,
    Progress,
    Build,
    Lint,
    Tests,
    Frames,
    Git,
    Search,
    Filter,
    Repeats,
    Json,
    Logs,
    Limit,
    Source,
    #[napi(value = "line limit")]
    LineLimit,
}

impl From<Stage> for StageName {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Ansi => Self::Ansi,
            Stage::Binary => Self::Binary,
            Stage::Progress => Self::Progress,
            Stage::Build => Self::Build,
            Stage::Lint => Self::Lint,
            Stage::Tests => Self::Tests,
            Stage::Frames => Self::Frames,
            Stage::Git => Self::Git,
            Stage::Search => Self::Search,
            Stage::Filter => Self::Filter,
            Stage::Repeats => Self::Repeats,
            Stage::Json => Self::Json,
            Stage::Logs => Self::Logs,
            Stage::Limit => Self::Limit,
            Stage::Source => Self::Source,
            Stage::LineLimit => Self::LineLimit,
        }
    }
}

/// Neighbouring lines of the original that one rule removed or changed.
#[napi(object)]
pub struct ChangedLines {
    /// From 1.
    pub first_line: f64,
    pub last_line: f64,
    pub stage: StageName,
    /// For a filter's pattern, its file, line and key.
    pub rule: String,
    /// False if the lines are shown in another form.
    pub is_removed: bool,
}

impl From<compact::ChangedLines> for ChangedLines {
    fn from(lines: compact::ChangedLines) -> Self {
        let compact::ChangedLines { first_line, last_line, stage, rule, is_removed } = lines;
        Self { first_line: first_line as f64, last_line: last_line as f64, stage: stage.into(), rule, is_removed }
    }
}

#[napi(object)]
pub struct StageSaving {
    pub name: StageName,
    /// Characters.
    pub saved: f64,
}

#[napi(object)]
pub struct CompactResult {
    pub text: String,
    /// Names the stored original. Absent when nothing but colour was removed.
    pub handle: Option<String>,
    /// Characters that plain pi would have sent.
    pub before: f64,
    pub after: f64,
    /// Empty when the text is unchanged. The savings add up to `before - after`.
    pub stages: Vec<StageSaving>,
    /// With `explain`, if anything was cut: which rule took which lines, in their order.
    pub cuts: Option<Vec<ChangedLines>>,
    /// For each filter that was left out: its name, the line and the cause.
    pub warnings: Option<Vec<String>>,
}

impl From<compact::Compacted> for CompactResult {
    fn from(result: compact::Compacted) -> Self {
        let stages =
            result.stages.iter().map(|stage| StageSaving { name: stage.name.into(), saved: stage.saved as f64 });
        Self {
            handle: result.handle.map(|handle| handle.to_string()),
            before: result.before as f64,
            after: result.after as f64,
            stages: stages.collect(),
            text: result.text,
            cuts: (!result.cuts.is_empty()).then(|| result.cuts.into_iter().map(ChangedLines::from).collect()),
            warnings: None,
        }
    }
}

/// Compacts one command's output. Rejects if the original cannot be stored.
#[napi(ts_return_type = "Promise<CompactResult>")]
pub fn compact(request: CompactRequest, cancellation: Option<&Cancellation>) -> AsyncTask<Job<CompactResult>> {
    let cancel = Cancellation::token(cancellation);
    job(move || {
        let settings = request.settings.as_ref().map(Settings::from_json).transpose()?.unwrap_or_default();
        let store = request.store.map(Store::from);
        let Filters { loaded, problems } = Filters::load(&request.filters.unwrap_or_default());
        let request = Request {
            text: &request.text,
            command: request.command.as_deref(),
            tool: request.tool.as_deref(),
            exit_code: request.exit_code,
            has_failed: request.has_failed.unwrap_or(false),
            filtered_by_rtk: request.filtered_by_rtk.unwrap_or(false),
            temp_dir: request.temp_dir.as_deref().map(Path::new),
            marker_gives_path: request.marker_gives_path.unwrap_or(false),
            filters: &loaded,
            tells_of_raw: request.tells_of_raw.unwrap_or(false),
            explain: request.explain.unwrap_or(false),
        };
        let result = compact::compact(&request, &settings, store.as_ref(), &cancel)?;
        Ok(CompactResult { warnings: (!problems.is_empty()).then_some(problems), ..result.into() })
    })
}

#[napi(object)]
pub struct ExampleResult {
    pub name: String,
    pub expected: String,
    pub actual: String,
    /// False if none of the filter's signs is in the input.
    pub is_recognised: bool,
}

#[napi(object)]
pub struct TestedFilter {
    pub name: String,
    pub examples: Vec<ExampleResult>,
}

#[napi(object)]
pub struct FilterTests {
    pub filters: Vec<TestedFilter>,
    /// For each filter that did not load: its name, the line and the cause.
    pub problems: Vec<String>,
}

/// Runs the examples of the filters in these files and folders.
#[napi]
pub fn test_filters(sources: Vec<String>) -> guard::Result<FilterTests> {
    guard(|| {
        let (Filters { loaded, problems }, mut filters) = (Filters::load(&sources), Vec::new());
        for filter in loaded {
            let convert = |compact::ExampleResult { name, expected, actual, is_recognised }| ExampleResult {
                name,
                expected,
                actual,
                is_recognised,
            };
            let examples = compact::run_examples(&filter)?.into_iter().map(convert).collect();
            filters.push(TestedFilter { name: filter.name.clone(), examples });
        }
        Ok(FilterTests { filters, problems })
    })
}

/// Whether the command starts by setting `PI_STOW_RAW=1`.
#[napi]
pub fn asks_for_raw(command: String) -> guard::Result<bool> {
    guard(|| Ok(pi_stow::shell::asks_for_raw(&command)))
}

/// Whether the command asks for uncut output, or prints a file that instructs the agent.
#[napi]
pub fn is_command_never_cut(command: String) -> guard::Result<bool> {
    guard(|| Ok(compact::is_command_never_cut(&command)))
}

/// Streaming output as a terminal would show it: no escapes, and each redrawn line once.
#[napi]
pub fn settle_output(text: String) -> guard::Result<String> {
    guard(|| Ok(compact::settle(&text)))
}
