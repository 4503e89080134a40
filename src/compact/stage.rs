//! The stages, by the names that results give them.

/// Who gets the credit for a saving. Most have a setting that switches them off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Ansi,
    Binary,
    Progress,
    Build,
    Lint,
    Tests,
    Frames,
    Git,
    Search,
    /// A filter that names no stage.
    Filter,
    Repeats,
    Json,
    Logs,
    Limit,
    /// Reads only.
    Source,
    /// Reads only.
    LineLimit,
}
