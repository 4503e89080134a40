use std::path::Path;

use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;

use super::guard::{Cancellation, Job, guard, job};
use super::store::StoreOptions;
use crate::compact::{self, Request, Settings};
use crate::store::Store;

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
    pub filtered_by_rtk: Option<bool>,
    /// The folder of pi's full-output files. Without it, no footer is followed.
    pub temp_dir: Option<String>,
    /// The marker gives the stored file's path in place of `history_get`.
    pub marker_gives_path: Option<bool>,
}

#[napi(object)]
pub struct StageSaving {
    pub name: String,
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
        let request = Request {
            text: &request.text,
            command: request.command.as_deref(),
            tool: request.tool.as_deref(),
            exit_code: request.exit_code,
            filtered_by_rtk: request.filtered_by_rtk.unwrap_or(false),
            temp_dir: request.temp_dir.as_deref().map(Path::new),
            marker_gives_path: request.marker_gives_path.unwrap_or(false),
        };
        compact::compact(&request, &settings, store.as_ref(), &cancel).map(CompactResult::from)
    })
}

/// Whether the command starts by setting `PI_STOW_RAW=1`.
#[napi]
pub fn asks_for_raw(command: String) -> napi::Result<bool> {
    guard(|| Ok(compact::asks_for_raw(&command)))
}

/// Streaming output as a terminal would show it: no escapes, and each redrawn line once.
#[napi]
pub fn settle_output(text: String) -> napi::Result<String> {
    guard(|| Ok(compact::terminal::settle(&text)))
}
