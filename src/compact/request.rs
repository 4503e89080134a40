//! What goes into compaction, and what comes out.

use std::path::Path;
use std::sync::Arc;

use super::document::ChangedLines;
use super::filter::Filter;
use super::stage::Stage;
use crate::store::Handle;

/// One tool result to compact.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// The output, with pi's footer and status line if it has them.
    pub text: &'a str,
    /// Tells data, which stays exact, from a tool's report. Formats are recognised from `text`.
    pub command: Option<&'a str>,
    /// pi's name for the tool. The default is `bash`.
    pub tool: Option<&'a str>,
    /// Adds pi's status line to a failure's `text` that has none.
    pub exit_code: Option<i32>,
    /// The tool reported an error, which only a shell does with a status line.
    pub has_failed: bool,
    /// rtk has filtered this output, so its formats are not parsed again.
    pub filtered_by_rtk: bool,
    /// The folder of pi's full-output files. Without it, no footer is followed.
    pub temp_dir: Option<&'a Path>,
    /// The marker gives the stored file's path, for a model that has no `history_get`.
    pub marker_gives_path: bool,
    /// The user's filters, which apply beside the built-in ones.
    pub filters: &'a [Arc<Filter>],
    /// If anything is cut, a line says how to get output uncut.
    pub tells_of_raw: bool,
    /// Fills [`Compacted::cuts`].
    pub explain: bool,
}

/// The characters that one stage saved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saving {
    pub name: Stage,
    pub saved: i64,
}

/// What the model gets, and how it came about.
#[derive(Clone, Debug, Default)]
pub struct Compacted {
    pub text: String,
    /// Absent when nothing but colour was removed.
    pub handle: Option<Handle>,
    /// Characters that plain pi would have sent.
    pub before: usize,
    pub after: usize,
    /// Empty when the text is unchanged. The savings add up to `before - after`.
    pub stages: Vec<Saving>,
    /// Which rule removed or changed which lines of the original.
    pub cuts: Vec<ChangedLines>,
}
