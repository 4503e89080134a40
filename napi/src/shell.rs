use napi_derive::napi;

use crate::guard::{Result, guard};
use pi_stow::shell;

/// Whether rtk's `answer` does what `command` does, apart from filtering a report on its way to the model.
#[napi]
pub fn rewrite_keeps_meaning(command: String, answer: String) -> Result<bool> {
    guard(|| Ok(shell::keeps_meaning(&command, &answer)))
}
