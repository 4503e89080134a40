use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;
use rayon::prelude::*;

use crate::checkpoint::{Moment, Plan, PruneSituation};
use crate::guard::{Job, Result, guard, job};
use crate::model::ModelEntry;
use crate::stats::BranchStats;
use pi_stow::shell::resolve;
use pi_stow::transcript::{self, Event, Protect};
use pi_stow::{Error, checkpoint};

type Shared = Arc<RwLock<transcript::Transcript>>;

/// One branch of a session. Wait for each call before the next, and drop it once one has failed.
#[napi]
pub struct Transcript {
    shared: Shared,
    /// Why nothing may be pruned. The rest has to work, or a request might be refused.
    obstacle: Option<String>,
}

fn read(shared: &Shared) -> RwLockReadGuard<'_, transcript::Transcript> {
    shared.read().unwrap_or_else(PoisonError::into_inner)
}

/// The id of the result that `text` stands for, if it is one of pruning's stubs.
#[napi]
pub fn stub_target(text: String) -> Result<Option<String>> {
    guard(|| Ok(transcript::stub_target(&text).map(str::to_owned)))
}

#[napi]
impl Transcript {
    /// `protect` has the tool names and path globs whose results stay.
    #[napi(constructor)]
    pub fn new(cwd: String, protect: Vec<String>) -> Result<Self> {
        guard(|| {
            let protect = Protect::new(&protect);
            let obstacle = protect.as_ref().err().map(Error::to_string);
            let transcript = transcript::Transcript::new(&cwd, protect.unwrap_or_default());
            Ok(Self { shared: Arc::new(RwLock::new(transcript)), obstacle })
        })
    }

    /// Takes the branch's next entries, as JSON.
    #[napi(ts_return_type = "Promise<void>")]
    pub fn push(&self, entries: Vec<String>) -> AsyncTask<Job<()>> {
        let shared = Arc::clone(&self.shared);
        job(move || {
            let events: Vec<Event> =
                entries.par_iter().with_min_len(64).map(|line| Event::parse(line.as_bytes())).collect();
            let mut transcript = shared.write().unwrap_or_else(PoisonError::into_inner);
            events.into_iter().for_each(|event| transcript.push(event));
            Ok(())
        })
    }

    /// The change to make at this moment, if any.
    #[napi(ts_return_type = "Promise<Plan>")]
    pub fn plan(&self, moment: Moment, situation: PruneSituation) -> AsyncTask<Job<Plan>> {
        let (shared, obstacle) = (Arc::clone(&self.shared), self.obstacle.clone());
        job(move || {
            obstacle.map_or(Ok(()), |cause| Err(Error::invalid(cause)))?;
            let transcript = read(&shared);
            let write = |first_kept, room| checkpoint::write(&transcript, first_kept, room, &checkpoint::look_up);
            Ok(checkpoint::plan(&transcript, moment.into(), &situation.try_into()?, &write).into())
        })
    }

    /// The ids of the replies whose thinking the provider would reject.
    #[napi]
    pub fn stale_reasoning(&self, model: ModelEntry) -> Result<Vec<String>> {
        guard(|| Ok(read(&self.shared).stale_reasoning(&model.into()).into_iter().map(str::to_owned).collect()))
    }

    /// `models` has pi's entry for each model on the branch.
    #[napi]
    pub fn stats(&self, models: Vec<ModelEntry>) -> Result<BranchStats> {
        guard(|| Ok(BranchStats::of(&read(&self.shared), models)))
    }

    /// Whether the context still says how to get output uncut.
    #[napi]
    pub fn has_raw_advice(&self) -> Result<bool> {
        guard(|| Ok(read(&self.shared).has_raw_advice()))
    }

    #[napi]
    pub fn was_read_compacted(&self, path: String) -> Result<bool> {
        guard(|| {
            let transcript = read(&self.shared);
            Ok(transcript
                .results
                .files
                .get(&resolve(&transcript.cwd, &path))
                .is_some_and(|file| file.was_read_compacted))
        })
    }
}
