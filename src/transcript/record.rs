//! One tool result, with its call.

use super::call::Subject;
use crate::shell::Span;

/// Why every checkpoint should quote a result.
#[derive(Clone, Debug, Default)]
pub struct Keep {
    /// The skills and instruction files that it shows, by absolute path. Some may be another repository's.
    pub instruction_files: Vec<String>,
    /// `pruning.protect` covers it, or it may be what the user answered.
    pub is_protected: bool,
}

impl Keep {
    /// Whether there is any reason.
    pub fn is_wanted(&self) -> bool {
        self.is_protected || !self.instruction_files.is_empty()
    }
}

/// What the transcript remembers of a result.
#[derive(Debug)]
pub struct Record {
    /// The id of its entry.
    pub id: String,
    pub turn: usize,
    pub tool: String,
    pub subject: Subject,
    /// The whole output, while it is in the context or a checkpoint may need it.
    pub text: Option<String>,
    /// The first line that an edit brought in, or else the start of the output.
    pub opening: String,
    /// The end of the output.
    pub ending: String,
    /// The size of the output, with an estimate for its images.
    pub chars: usize,
    pub lines: usize,
    pub images: usize,
    pub has_failed: bool,
    /// It is cleared once a later result shows the same thing, or a newer state of it.
    pub keep: Keep,
    /// The files that it shows, as indices into the transcript's files.
    pub files: Vec<usize>,
    /// The lines that it shows, if it is an exact view of one file.
    pub span: Option<Span>,
    /// A hash of the output, to recognise it once its text is gone.
    pub(super) digest: u64,
}

impl Record {
    pub fn is_command(&self) -> bool {
        matches!(self.subject, Subject::Command(_))
    }

    /// What a tool other than pi's own returned, such as a web page or a sub-agent's findings.
    pub fn is_report(&self) -> bool {
        /// Anything shorter is a receipt, such as "Task created".
        const SMALLEST_CHARS: usize = 1_000;
        let is_pis = matches!(self.tool.as_str(), "read" | "edit" | "write" | "grep" | "find" | "ls");
        !is_pis && !self.is_command() && self.files.is_empty() && self.chars >= SMALLEST_CHARS
    }
}
