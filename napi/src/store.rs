use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;

use crate::guard::{Job, job};
use pi_stow::settings::default_number;
use pi_stow::store::Store;

/// Where originals are kept.
#[napi(object)]
pub struct StoreOptions {
    pub dir: String,
    /// Past this size the least recently used originals go. The default is 2 GB.
    pub max_bytes: Option<f64>,
}

impl From<StoreOptions> for Store {
    fn from(options: StoreOptions) -> Self {
        let max_bytes = options.max_bytes.unwrap_or_else(|| default_number("store.maxMegabytes") as f64 * 1e6);
        Self::new(options.dir, max_bytes as u64)
    }
}

#[napi(object)]
pub struct StoreUsage {
    pub originals: f64,
    pub bytes: f64,
}

/// Counts what the store holds.
#[napi(ts_return_type = "Promise<StoreUsage>")]
pub fn store_usage(store: StoreOptions) -> AsyncTask<Job<StoreUsage>> {
    job(move || {
        let usage = Store::from(store).usage()?;
        Ok(StoreUsage { originals: usage.originals as f64, bytes: usage.bytes as f64 })
    })
}
