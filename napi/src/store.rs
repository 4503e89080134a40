use std::path::{Path, PathBuf};

use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;
use pi_stow::settings::default_number;
use pi_stow::store::{self, Cleaning, Store};

use crate::guard::{Cancellation, Job, Result, guard, job};

/// Where originals are kept.
#[napi(object)]
pub struct StoreOptions {
    pub dir: String,
    /// Past this size, originals are evicted. The default is 2 GB.
    pub max_bytes: Option<f64>,
    /// The extension's: the session file that owns what is stored.
    pub session: Option<String>,
    /// The extension's: where pi keeps sessions, which may point to an original too.
    pub session_folders: Option<Vec<String>>,
    /// The extension's: a store that is read for what this one lacks.
    pub fallback_dir: Option<String>,
}

impl From<StoreOptions> for Store {
    fn from(options: StoreOptions) -> Self {
        let max_bytes = options.max_bytes.unwrap_or_else(|| default_number("store.maxMegabytes") as f64 * 1e6);
        Self::new(options.dir, max_bytes as u64)
            .for_session(options.session)
            .with_session_folders(options.session_folders.into_iter().flatten().map(PathBuf::from).collect())
            .falling_back_to(options.fallback_dir)
    }
}

/// A number of originals and their size.
#[napi(object)]
pub struct StoreUsage {
    pub originals: f64,
    pub bytes: f64,
}

impl From<store::Usage> for StoreUsage {
    fn from(usage: store::Usage) -> Self {
        Self { originals: usage.originals as f64, bytes: usage.bytes as f64 }
    }
}

/// Counts what the store holds.
#[napi(ts_return_type = "Promise<StoreUsage>")]
pub fn store_usage(store: StoreOptions) -> AsyncTask<Job<StoreUsage>> {
    job(move || Ok(Store::from(store).usage()?.into()))
}

/// What `cleanStore` did.
#[napi(object)]
pub struct Cleaned {
    pub removed: StoreUsage,
    /// Kept because a session's folder is missing.
    pub unreachable: StoreUsage,
    /// Kept because not every owner is recorded.
    pub unrecorded: StoreUsage,
    /// The folders of killed runs that were removed.
    pub killed_runs: u32,
}

/// Removes now what deleted sessions and killed runs left.
#[napi(ts_return_type = "Promise<Cleaned>")]
pub fn clean_store(store: StoreOptions, runs_dir: String, with_missing_folders: bool) -> AsyncTask<Job<Cleaned>> {
    job(move || {
        let killed_runs = store::Run::remove_killed(Path::new(&runs_dir)) as u32;
        let cleaning = if with_missing_folders { Cleaning::NowWithMissingFolders } else { Cleaning::Now };
        let cleaned = Store::from(store).clean(cleaning, &Cancellation::token(None))?;
        Ok(Cleaned {
            removed: cleaned.removed.into(),
            unreachable: cleaned.unreachable.into(),
            unrecorded: cleaned.unrecorded.into(),
            killed_runs,
        })
    })
}

/// What pi does in the background: removes killed runs, records what the session points to, and cleans once a day.
#[napi(ts_return_type = "Promise<void>")]
pub fn keep_house(store: StoreOptions, runs_dir: String, cancellation: &Cancellation) -> AsyncTask<Job<()>> {
    let cancel = Cancellation::token(Some(cancellation));
    job(move || {
        store::Run::remove_killed(Path::new(&runs_dir));
        let store = Store::from(store);
        store.adopt_own_originals(&cancel)?;
        store.clean(Cleaning::Routine, &cancel).map(drop)
    })
}

/// Tells other processes that the store's session is open, until it is closed or this process ends.
#[napi]
pub struct OpenSession(Option<store::Hold>);

#[napi]
impl OpenSession {
    #[napi(constructor)]
    pub fn new(store: StoreOptions) -> Result<Self> {
        guard(|| Store::from(store).hold_session().map(Self))
    }

    #[napi]
    pub fn close(&mut self) {
        self.0 = None;
    }
}

/// A folder for a process that saves no session.
#[napi]
pub struct UnsavedRun {
    run: Option<store::Run>,
    #[napi(readonly)]
    pub folder: String,
}

#[napi]
impl UnsavedRun {
    #[napi(constructor)]
    pub fn new(runs_dir: String) -> Result<Self> {
        let run = guard(|| Ok(store::Run::start(Path::new(&runs_dir))))?;
        Ok(Self { folder: run.folder().to_string_lossy().into_owned(), run: Some(run) })
    }

    /// Has a file outside the folder go with it.
    #[napi]
    pub fn remove_at_end(&self, file: String) -> Result<()> {
        guard(|| self.run.iter().try_for_each(|run| run.remove_at_end(&file)))
    }

    /// Removes the folder.
    #[napi]
    pub fn end(&mut self) {
        self.run = None;
    }
}
