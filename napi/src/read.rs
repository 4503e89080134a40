use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;

use crate::compact::CompactResult;
use crate::guard::{self, Job, count, guard, job};
use crate::store::StoreOptions;
use pi_stow::compact::read::{self, Level, Request};
use pi_stow::store::Store;

#[napi(string_enum = "lowercase")]
pub enum FilterLevel {
    None,
    Minimal,
    Aggressive,
}

#[napi(object)]
pub struct ReadRequest {
    /// A file's text from its first line on, with pi's footer if it has one.
    pub text: String,
    /// As the model wrote it. Its extension chooses the grammar.
    pub path: String,
    pub cwd: String,
    /// Files in these stay exact, as instruction files do anywhere.
    pub exact_folders: Option<Vec<String>>,
    pub level: FilterLevel,
    pub max_lines: Option<f64>,
    pub max_chars: Option<f64>,
    /// Without a store nothing is written.
    pub store: Option<StoreOptions>,
    /// The marker gives the stored file's path in place of `history_get`.
    pub marker_gives_path: Option<bool>,
}

/// Shortens a whole-file read, or gives null if it stays exact. Rejects if the original cannot be stored.
#[napi(ts_return_type = "Promise<CompactResult | null>")]
pub fn compact_read(request: ReadRequest) -> AsyncTask<Job<Option<CompactResult>>> {
    job(move || {
        let level = match request.level {
            FilterLevel::None => Level::None,
            FilterLevel::Minimal => Level::Minimal,
            FilterLevel::Aggressive => Level::Aggressive,
        };
        let store = request.store.map(Store::from);
        let request = Request {
            text: &request.text,
            path: &request.path,
            cwd: &request.cwd,
            exact_folders: request.exact_folders.as_deref().unwrap_or_default(),
            level,
            max_lines: count("maxLines", request.max_lines)?,
            max_chars: count("maxChars", request.max_chars)?,
            marker_gives_path: request.marker_gives_path.unwrap_or(false),
        };
        Ok(read::compact_read(&request, store.as_ref())?.map(CompactResult::from))
    })
}

/// Whether the file instructs the agent, or lies in one of `folders`.
#[napi]
pub fn is_file_never_cut(path: String, cwd: String, folders: Vec<String>) -> guard::Result<bool> {
    guard(|| Ok(read::is_file_never_cut(&path, &cwd, &folders)))
}
