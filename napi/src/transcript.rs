use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use napi::bindgen_prelude::{AsyncTask, ToNapiValue, TypeName};
use napi_derive::napi;
use rayon::prelude::*;

use crate::checkpoint::{Forecast, Moment, Plan, PlanSituation};
use crate::guard::{Job, Result, guard, job};
use crate::model::ModelEntry;
use crate::stats::BranchStats;
use pi_stow::Error;
use pi_stow::checkpoint::{self, Situation, Step, Writer};
use pi_stow::shell::resolve;
use pi_stow::transcript::{self, Event, Protect};

type Shared = Arc<RwLock<transcript::Transcript>>;

/// One branch of a session. Wait for each call before the next, and drop it once one has failed.
#[napi]
pub struct Transcript {
    shared: Shared,
    /// Why no checkpoint may be made. The rest has to work, or a request might be refused.
    obstacle: Option<String>,
}

fn read(shared: &Shared) -> RwLockReadGuard<'_, transcript::Transcript> {
    shared.read().unwrap_or_else(PoisonError::into_inner)
}

/// The id of the result that `text` stands for, if it is one of the stubs that earlier releases left.
#[napi]
pub fn stub_target(text: String) -> Result<Option<String>> {
    guard(|| Ok(transcript::stub_target(&text).map(str::to_owned)))
}

impl Transcript {
    pub(crate) fn read(&self) -> RwLockReadGuard<'_, transcript::Transcript> {
        read(&self.shared)
    }

    /// Runs `work` off the JavaScript thread, with a writer that checks files against the disk.
    fn planning<T>(
        &self,
        situation: PlanSituation,
        work: impl FnOnce(&transcript::Transcript, &Situation, Writer) -> T + Send + 'static,
    ) -> AsyncTask<Job<T>>
    where
        T: ToNapiValue + TypeName + Send + 'static,
    {
        let shared = Arc::clone(&self.shared);
        let obstacle = self.obstacle.clone();
        job(move || {
            if let Some(cause) = obstacle {
                return Err(Error::invalid(cause));
            }
            let transcript = read(&shared);
            let write = |extent| checkpoint::write(&transcript, extent, &checkpoint::look_up);
            Ok(work(&transcript, &situation.try_into()?, &write))
        })
    }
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

    /// What to do at this moment.
    #[napi(ts_return_type = "Promise<Plan>")]
    pub fn plan(&self, moment: Moment, situation: PlanSituation) -> AsyncTask<Job<Plan>> {
        self.planning(situation, move |transcript, situation, write| {
            let step = checkpoint::plan(transcript, moment.into(), situation, write);
            Plan {
                asks_for_note: step == Some(Step::AskForNote),
                checkpoint: if let Some(Step::Checkpoint(made)) = step { Some(made.into()) } else { None },
                warning: checkpoint::check_user_limit(transcript, situation).err().map(|error| error.to_string()),
            }
        })
    }

    /// What the planner will probably do next.
    #[napi(ts_return_type = "Promise<Forecast>")]
    pub fn forecast(&self, situation: PlanSituation) -> AsyncTask<Job<Forecast>> {
        self.planning(situation, |transcript, situation, write| {
            checkpoint::forecast(transcript, situation, write).into()
        })
    }

    /// Whether the next reply, if it has this text and no call, is only the note that was asked for.
    #[napi]
    pub fn would_stall(&self, text: String) -> Result<bool> {
        guard(|| Ok(read(&self.shared).notes.would_stall(&text)))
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
