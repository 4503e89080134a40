//! What compaction needs to know about the command that printed an output.

use super::pattern::pattern;
use crate::shell::{self, Kind, Run};

/// The shell model's answers about one command.
pub struct Command<'a> {
    pub text: &'a str,
    pub kind: Kind,
    /// All that it prints is in an order that it asked for, so the head of the output matters most.
    pub is_sorted: bool,
    /// It asks for a run's first or sorted lines, which hold no totals to go by.
    pub picks_lines: bool,
    runs: Vec<Run>,
}

impl<'a> Command<'a> {
    pub fn read(text: &'a str) -> Self {
        let parsed = shell::Command::parse(text);
        let runs = parsed.runs("/");
        let kind = match parsed.kind() {
            // The model has to follow these to the letter, so it gets what pi would send.
            _ if parsed.prints_instructions("/") => Kind::Raw,
            Kind::Report if runs.iter().any(quotes_other_tools) => Kind::Mixed,
            kind => kind,
        };
        Self { text, kind, is_sorted: parsed.is_sorted(), picks_lines: parsed.picks_lines(), runs }
    }

    /// `program` may be followed by its first argument, as in `git log`.
    pub fn runs(&self, program: &str) -> bool {
        let (name, first) = program.split_once(' ').map_or((program, None), |(name, first)| (name, Some(first)));
        let mut runs = self.runs.iter().filter(|run| run.program.eq_ignore_ascii_case(name));
        runs.any(|run| first.is_none_or(|first| run.arguments.iter().take(3).any(|word| word == first)))
    }

    /// Whether it tests, builds or lints.
    pub fn runs_check(&self) -> bool {
        self.runs.iter().any(|run| run.check.is_some())
    }

    /// Whether it names a log, whose errors are what its reader is after.
    pub fn names_log(&self) -> bool {
        self.runs.iter().flat_map(|run| &run.arguments).any(|word| pattern!(r"\w\.log\b").is_match(word))
    }
}

/// Whether the command asks for uncut output, or prints a file that instructs the agent.
pub fn is_command_never_cut(text: &str) -> bool {
    Command::read(text).kind == Kind::Raw
}

/// A dry run shows what other tools would do, and people paste their output into issues.
fn quotes_other_tools(run: &Run) -> bool {
    let is_forge = matches!(&*run.program, "gh" | "glab");
    let shows_text = matches!(&run.arguments[..], [noun, verb, ..] if verb == "view" && noun != "run");
    (is_forge && shows_text) || run.arguments.iter().any(|word| word == "--dry-run" || word == "--dryrun")
}
