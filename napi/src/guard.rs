//! Every export runs its work through [`guard`] or [`job`]: an escaped panic would abort pi.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use napi::bindgen_prelude::{AsyncTask, ToNapiValue, TypeName};
use napi::{Env, JsError, Task};
use napi_derive::napi;

use crate::failure::{ErrorCode, Failure};
use pi_stow::Cancel;

/// What a synchronous export returns, so that its error has a code.
pub type Result<T> = napi::Result<T, ErrorCode>;

/// Runs `work` on this thread, and turns its error or panic into a JavaScript error.
pub fn guard<T>(work: impl FnOnce() -> pi_stow::Result<T>) -> Result<T> {
    catch(work).map_err(|failure| napi::Error::new(failure.code, failure.message))
}

fn catch<T>(work: impl FnOnce() -> pi_stow::Result<T>) -> std::result::Result<T, Failure> {
    // The default hook prints to stderr, which would garble pi's screen.
    static SILENCE: Once = Once::new();
    if !cfg!(test) {
        SILENCE.call_once(|| panic::set_hook(Box::new(|_| {})));
    }
    Ok(panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| Failure::of_panic(&*payload))??)
}

type Work<T> = Box<dyn FnOnce() -> pi_stow::Result<T> + Send>;

pub struct Job<T>(Option<Work<T>>);

/// Runs `work` off the JavaScript thread, guarded. Give the export a `ts_return_type`.
pub fn job<T>(work: impl FnOnce() -> pi_stow::Result<T> + Send + 'static) -> AsyncTask<Job<T>>
where
    T: ToNapiValue + TypeName + Send + 'static,
{
    AsyncTask::new(Job(Some(Box::new(work))))
}

impl<T: ToNapiValue + TypeName + Send + 'static> Task for Job<T> {
    // A task's own error has no room for our code, so a failure travels as its output.
    type Output = std::result::Result<T, Failure>;
    type JsValue = T;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        Ok(catch(self.0.take().ok_or_else(|| napi::Error::from_reason("The job has already run."))?))
    }

    fn resolve(&mut self, env: Env, output: Self::Output) -> napi::Result<T> {
        output.map_err(|Failure { code, message }| {
            JsError::from(napi::Error::new(code, message)).into_unknown(env).into()
        })
    }
}

/// Carries an AbortSignal to a running job.
#[napi]
#[derive(Default)]
pub struct Cancellation(Cancel);

#[napi]
impl Cancellation {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi]
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

impl Cancellation {
    pub fn token(cancellation: Option<&Self>) -> Cancel {
        cancellation.map(|cancellation| cancellation.0.clone()).unwrap_or_default()
    }
}

/// A JavaScript number as a count. napi's own conversion would wrap -1 around to four billion.
pub fn count(name: &str, value: Option<f64>) -> pi_stow::Result<Option<usize>> {
    match value {
        Some(value) if !(value >= 0.0 && value.fract() == 0.0) => {
            Err(pi_stow::Error::invalid(format!("{name} must be a whole number of 0 or more, not {value}.")))
        }
        _ => Ok(value.map(|value| value as usize)),
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;

    #[test]
    fn a_panic_on_a_worker_thread_becomes_an_error() {
        let outcome = catch(|| {
            (0..8).into_par_iter().for_each(|number| assert!(number != 5, "five"));
            Ok(())
        });
        let message = "pi-stow hit an internal error: five".to_owned();
        assert_eq!(outcome, Err(Failure { code: ErrorCode::Internal, message }));
    }
}
