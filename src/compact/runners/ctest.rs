//! CTest, and the GoogleTest programs that it often runs.

use super::{Results, Role, Runner};
use crate::compact::pattern::Pattern;

pub static RUNNER: Runner = Runner {
    signs: &["Test project ", " tests failed out of ", "[       OK ]"],
    noise: Pattern::any(&[
        r"^\s*\d+/\d+ Test +#\d+: .* Passed +[0-9.]+ sec$",
        r"^\s+Start +\d+: ",
        r"^\[       OK \] ",
        r"^\[-{10}\] ",
    ]),
    failure: Pattern::none(),
    mention: Pattern::none(),
    read: Some(read),
};

/// A test's start matters only if something other than its success follows.
fn read(results: &mut Results) {
    for at in 1..results.sheet.len() {
        if results.sheet.line(at).starts_with("[       OK ]") && results.sheet.line(at - 1).starts_with("[ RUN      ]")
        {
            results.roles[at - 1] = Role::Noise;
        }
    }
}
