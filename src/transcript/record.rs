//! One tool result, with its call.

use crate::action::{Subject, Tool, Verdict};
use crate::shell::{Reach, Span};

/// Why every checkpoint should quote a result.
#[derive(Clone, Debug, Default)]
pub struct Keep {
    /// The skills and instruction files that it may show, by absolute path. Some may be another repository's.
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
    pub tool: Tool,
    pub name: String,
    pub subject: Subject,
    pub verdict: Verdict,
    pub reach: Reach,
    /// The whole output, while it is in the context or a checkpoint may need it.
    pub text: Option<String>,
    /// The end of the output.
    pub ending: String,
    /// The size of the output, with an estimate for its images.
    pub chars: usize,
    pub images: usize,
    /// It is cleared once a later result shows the same thing, or a newer state of it.
    pub keep: Keep,
    /// The files that it read, as indices into the transcript's files.
    pub files: Vec<usize>,
    /// Whether it prints nothing but those files, and at most some headings.
    pub shows_only_files: bool,
    /// The lines that it shows, if it is an exact view of one file.
    pub span: Option<Span>,
    /// A hash of the output, to recognise it once its text is gone.
    pub(super) digest: u64,
}

impl Record {
    /// What a tool other than pi's own returned, such as a web page or a sub-agent's findings.
    pub fn is_report(&self) -> bool {
        /// Anything shorter is a receipt, such as "Task created".
        const SMALLEST_CHARS: usize = 1_000;
        self.tool.is_foreign() && self.verdict == Verdict::Passed && self.chars >= SMALLEST_CHARS
    }
}
