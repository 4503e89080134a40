//! A parsed command, and the questions that it answers.

use super::files::{self, Access};
use super::kind::{self, Kind};
use super::outcome::{Fate, Outcome};
use super::runs::Run;
use super::steps::{Step, steps};
use super::tree::{Body, Joint, Pipeline, Stage};
use super::{order, syntax, wrappers};
use crate::text::cut::head;

/// A longer command is mostly a here-document, and what follows counts as printing anything.
const PARSED_CHARS: usize = 50_000;
/// The grammar recovers from an error in a pipeline in one step, whose time is the square of its length.
const PARSED_PIPES: usize = 1_000;
const RAW: &str = "PI_STOW_RAW";

#[derive(Clone, Debug)]
pub struct Command {
    pipelines: Vec<Pipeline>,
    /// All of it was read, and without a syntax error.
    is_sound: bool,
    is_raw: bool,
}

impl Command {
    /// Never fails: of a command with a syntax error, it has what can be made out.
    pub fn parse(text: &str) -> Self {
        let start = head(text, PARSED_CHARS);
        let start = start.match_indices('|').nth(PARSED_PIPES).map_or(start, |(at, _)| &start[..at]);
        let (mut pipelines, is_sound) = syntax::parse(start, 0);
        wrappers::remove(&mut pipelines, 0);
        pipelines.extend((start.len() < text.len()).then(|| Pipeline::of(Stage::of(Body::Unread))));
        let is_raw = start.contains(RAW) && sets_raw(start, &pipelines);
        Self { pipelines, is_sound: is_sound && start.len() == text.len(), is_raw }
    }

    /// What kind of output it prints.
    pub fn kind(&self) -> Kind {
        // If only `echo` prints, a variable that the command fills may hold a file.
        let fills_variable = |step: &Step| match step.stage.call() {
            Some(call) if call.is("read readarray mapfile") => true,
            Some(call) if call.name.is_empty() && step.stage.assignments.is_empty() => {
                step.stage.substitutions.iter().any(|inner| kind::gives_data(inner))
            }
            _ => !step.stage.assignments.is_empty() && !step.stage.substitutions.is_empty(),
        };
        match kind::of_script(&self.pipelines) {
            _ if self.is_raw => Kind::Raw,
            Some(kind) => kind,
            None if self.steps("/").iter().any(fills_variable) => Kind::Mixed,
            None => Kind::Report,
        }
    }

    /// The files that it has shown or changed, if it started in `cwd` and ended so.
    pub fn accesses(&self, cwd: &str, outcome: &Outcome) -> Vec<(String, Access)> {
        files::accesses(&steps(&self.pipelines, cwd, outcome).0, self.is_sound)
    }

    /// The instruction and skill files that its output may hold. A path may be a pattern, as the command spells it.
    pub fn instruction_files(&self, cwd: &str) -> Vec<String> {
        let steps = self.steps(cwd);
        let named = |prints_data| steps.iter().flat_map(move |step| files::instruction_files(step, prints_data));
        // Few commands name one at all, and the kind costs more to work out.
        if named(true).next().is_none() {
            return Vec::new();
        }
        named(self.is_raw || self.kind().is_data()).collect()
    }

    /// Whether it has any [`Self::instruction_files`]. `cwd` may be `/` if it is not known.
    pub fn prints_instructions(&self, cwd: &str) -> bool {
        !self.instruction_files(cwd).is_empty()
    }

    /// The programs that it names, in order.
    pub fn runs(&self, cwd: &str) -> Vec<Run> {
        self.steps(cwd).iter().filter_map(Run::of).collect()
    }

    /// The programs that it has run or may have, given how it ended.
    pub fn runs_given(&self, cwd: &str, outcome: &Outcome) -> Vec<Run> {
        let (steps, _) = steps(&self.pipelines, cwd, outcome);
        steps.iter().filter(|step| step.fate != Fate::NotRun).filter_map(Run::of).collect()
    }

    /// Whether all that it prints is in an order that it asked for, so that the ends matter most.
    pub fn is_sorted(&self) -> bool {
        order::is_sorted(&self.pipelines)
    }

    /// Whether it asks for a run's first or sorted lines, which hold no totals to go by.
    pub fn picks_lines(&self) -> bool {
        self.steps("/").iter().any(|step| step.place.is_fed && step.stage.call().is_some_and(|it| it.is("head sort")))
    }

    /// The folder that a leading `cd folder &&` goes to, or else `cwd`, and the rest of the `text` that was parsed.
    pub fn without_cd<'t>(&self, text: &'t str, cwd: &str) -> (String, &'t str) {
        let is_cd = |first: &&Pipeline| match &first.stages[..] {
            [stage] => first.joint == Joint::And && stage.call().is_some_and(|call| call.is("cd")),
            _ => false,
        };
        let Some(first) = self.pipelines.first().filter(is_cd) else { return (cwd.to_owned(), text.trim()) };
        let (_, folder) = steps(std::slice::from_ref(first), cwd, &Outcome::UNKNOWN);
        (folder, text.get(first.joint_end..).unwrap_or(text).trim())
    }

    pub(super) fn steps(&self, cwd: &str) -> Vec<Step<'_>> {
        steps(&self.pipelines, cwd, &Outcome::UNKNOWN).0
    }

    pub(super) fn is_sound(&self) -> bool {
        self.is_sound
    }
}

/// Whether the command sets `PI_STOW_RAW=1`. It is parsed only if it has that name.
pub fn asks_for_raw(command: &str) -> bool {
    command.contains(RAW) && Command::parse(command).is_raw
}

fn sets_raw(text: &str, pipelines: &[Pipeline]) -> bool {
    let is_raw = |assignment: &String| assignment.strip_prefix(RAW) == Some("=1");
    // PowerShell's form, which is not bash.
    regex::regex!(r#"(?:^|;)[ \n]*\$env:PI_STOW_RAW ?= ?["']?1["']?(?:[ \r\n;&]|$)"#).is_match(text)
        || steps(pipelines, "/", &Outcome::UNKNOWN).0.iter().any(|step| step.stage.assignments.iter().any(is_raw))
}
