//! Paths as hits show them.

use crate::session::Session;

/// Relative to the session's working directory, if it is inside it.
pub fn shown_path<'p>(path: &'p str, session: &Session) -> &'p str {
    let cwd = crate::shell::resolve("/", session.cwd.as_deref().unwrap_or_default());
    path.strip_prefix(&cwd).and_then(|rest| rest.strip_prefix('/')).unwrap_or(path)
}
