use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use napi::bindgen_prelude::{AsyncTask, ToNapiValue, TypeName};
use napi_derive::napi;
use rayon::prelude::*;

use crate::checkpoint::{Forecast, Moment, Plan, PlanSituation};
use crate::guard::{Job, Result, guard, job};
use crate::model::ModelEntry;
use crate::stats::BranchStats;
use pi_stow::Error;
use pi_stow::bill::Bill;
use pi_stow::checkpoint::{self, Outlook, Repository, Situation, Step, Surroundings, Writer};
use pi_stow::provider::Binding;
use pi_stow::shell::resolve;
use pi_stow::transcript::{self, Event, Protect};

pub(crate) struct Branch {
    pub transcript: transcript::Transcript,
    pub bill: Bill,
}

type Shared = Arc<RwLock<Branch>>;

/// One branch of a session. Wait for each call before the next, and drop it once one has failed.
#[napi]
pub struct Transcript {
    shared: Shared,
    /// Why no checkpoint may be made. The rest has to work, or a request might be refused.
    obstacle: Option<String>,
}

fn read(shared: &Shared) -> RwLockReadGuard<'_, Branch> {
    shared.read().unwrap_or_else(PoisonError::into_inner)
}

/// The id of the result that `text` stands for, if it is one of the stubs that earlier releases left.
#[napi]
pub fn stub_target(text: String) -> Result<Option<String>> {
    guard(|| Ok(transcript::stub_target(&text).map(str::to_owned)))
}

impl Transcript {
    pub(crate) fn read(&self) -> RwLockReadGuard<'_, Branch> {
        read(&self.shared)
    }

    /// Runs `work` off the JavaScript thread, with a writer that checks files against the disk.
    fn planning<T>(
        &self,
        mut situation: PlanSituation,
        work: impl FnOnce(&Branch, &Situation, Writer) -> T + Send + 'static,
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
            let branch = read(&shared);
            let repository: Option<Repository> = situation.repository.take().map(Into::into);
            let skill_folders: Vec<String> = situation.skill_folders.iter().map(|path| resolve("/", path)).collect();
            let surroundings = Surroundings {
                disk: &checkpoint::look_up,
                repository: repository.as_ref(),
                skill_folders: &skill_folders,
            };
            let write = |extent| checkpoint::write(&branch.transcript, extent, surroundings);
            Ok(work(&branch, &situation.try_into()?, &write))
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
            Ok(Self { shared: Arc::new(RwLock::new(Branch { transcript, bill: Bill::default() })), obstacle })
        })
    }

    /// Takes the branch's next entries, as JSON.
    #[napi(ts_return_type = "Promise<void>")]
    pub fn push(&self, entries: Vec<String>) -> AsyncTask<Job<()>> {
        let shared = Arc::clone(&self.shared);
        job(move || {
            let events: Vec<Event> =
                entries.par_iter().with_min_len(64).map(|line| Event::parse(line.as_bytes())).collect();
            let Branch { transcript, bill } = &mut *shared.write().unwrap_or_else(PoisonError::into_inner);
            events.into_iter().for_each(|event| bill.follow(event, transcript));
            Ok(())
        })
    }

    /// What to do at this moment.
    #[napi(ts_return_type = "Promise<Plan>")]
    pub fn plan(&self, moment: Moment, situation: PlanSituation) -> AsyncTask<Job<Plan>> {
        self.planning(situation, move |Branch { transcript, bill }, situation, write| {
            let step = checkpoint::plan(&Outlook::new(transcript, bill, situation), moment.into(), write);
            let asks = step == Some(Step::AskForNote);
            Plan {
                note_request: asks.then(|| checkpoint::note_request(transcript.wish.as_deref())),
                is_wish_declined: Some(step.is_none() && transcript.is_wish_due()),
                checkpoint: if let Some(Step::Checkpoint(made)) = step { Some(made.into()) } else { None },
                warning: checkpoint::check_user_limit(transcript, situation).err().map(|error| error.to_string()),
            }
        })
    }

    /// What the planner will probably do next.
    #[napi(ts_return_type = "Promise<Forecast>")]
    pub fn forecast(&self, situation: PlanSituation) -> AsyncTask<Job<Forecast>> {
        self.planning(situation, |Branch { transcript, bill }, situation, write| {
            checkpoint::forecast(&Outlook::new(transcript, bill, situation), write).into()
        })
    }

    /// Whether a change to earlier messages costs this model its reasoning.
    #[napi]
    pub fn is_bound(&self, model: ModelEntry) -> Result<bool> {
        guard(|| Ok(self.read().transcript.terms(&model.into()).binding != Binding::Free))
    }

    /// The ids of the replies whose thinking the provider would reject.
    #[napi]
    pub fn stale_reasoning(&self, model: ModelEntry) -> Result<Vec<String>> {
        guard(|| Ok(self.read().transcript.stale_reasoning(&model.into()).into_iter().map(str::to_owned).collect()))
    }

    /// `models` has pi's entry for each model on the branch.
    #[napi]
    pub fn stats(&self, models: Vec<ModelEntry>) -> Result<BranchStats> {
        guard(|| Ok(BranchStats::of(&self.read(), models)))
    }

    /// Whether the context still says how to get output uncut.
    #[napi]
    pub fn has_raw_advice(&self) -> Result<bool> {
        guard(|| Ok(self.read().transcript.has_raw_advice()))
    }

    #[napi]
    pub fn was_read_compacted(&self, path: String) -> Result<bool> {
        guard(|| {
            let transcript = &self.read().transcript;
            Ok(transcript
                .results
                .files
                .get(&resolve(&transcript.cwd, &path))
                .is_some_and(|file| file.was_read_compacted))
        })
    }
}
