//! The programs that a command runs, without what only starts them or trims their output.

use regex::regex;

use super::check::Check;
use super::outcome::Fate;
use super::paths::{identity, resolve};
use super::programs::{Role, is_among};
use super::reach::Reach;
use super::steps::Step;

/// One program that a command runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// Where the program runs, which a wrapper may have changed.
    pub folder: String,
    /// In lower case, with no folder: `pytest` for `.venv/bin/python3 -m pytest`.
    pub program: String,
    /// Where the program is, if the command gives a path.
    pub path: Option<String>,
    pub arguments: Vec<String>,
    /// The command can succeed although this failed: it feeds a pipe, or `|| true` or `; echo` follows.
    pub is_status_hidden: bool,
    /// Its output goes to a file, or through a filter that may leave out its last lines.
    pub is_filtered: bool,
    /// It is left running when the command returns.
    pub is_background: bool,
    /// It only prints, searches or moves files, as `echo`, `grep` and `mkdir` do.
    pub is_chore: bool,
    /// What it tests, builds or lints, if the table of programs knows it.
    pub check: Option<Check>,
    pub reach: Reach,
    /// It is a call of git that may make a commit.
    pub may_commit: bool,
    pub fate: Fate,
}

impl Run {
    pub(super) fn of(step: &Step) -> Option<Self> {
        let call = step.stage.call()?;
        let trims_output = step.place.is_fed && (step.stage.filter().is_some() || call.is("wc jq"));
        if call.name.is_empty() || call.is("cd pushd popd") || trims_output || step.place.is_substituted {
            return None;
        }
        let commits =
            is_among("commit revert cherry-pick merge am", call.subcommand()) && !call.has("--dry-run --abort");
        // A package's scripts and make's targets also deploy and install.
        let reach = Reach::of(call);
        Some(Self {
            reach,
            may_commit: call.is("git") && commits,
            is_filtered: step.place.is_filtered,
            fate: step.fate,
            folder: step.folder.clone(),
            program: call.name.clone(),
            path: call.word.contains('/').then(|| resolve(&step.folder, &call.word)),
            arguments: call.arguments.clone(),
            is_status_hidden: step.place.is_status_hidden,
            is_background: step.place.is_background,
            is_chore: call.role() == Role::Silent || call.is_filter() || call.is("ls find"),
            // What xargs adds to the arguments is not known.
            check: Check::of(call, &step.folder)
                .map(|check| check.with_variables(&step.stage.assignments))
                .filter(|_| reach != Reach::Outside && !step.stage.is_wrapped_in("xargs")),
        })
    }

    /// Whether it tests, builds or lints: by the table of programs, or as a script that is named so.
    pub fn is_check(&self) -> bool {
        let script = match self.arguments.first() {
            Some(first) if is_among("sh bash zsh python node tsx ruby", &self.program) => first,
            _ if self.path.is_some() => &self.program,
            _ => return self.check.is_some(),
        };
        let is_named_so = regex!(r"^(?:[^ ]*[/_.-])?(?:tests?|checks?|lint|build|ci|verify)(?:[_.-][^ /]*)?$");
        self.check.is_some() || is_named_so.is_match(script)
    }

    /// Whether it is known to have started.
    pub fn was_reached(&self) -> bool {
        !matches!(self.fate, Fate::Perhaps | Fate::NotRun)
    }

    /// Whether it ends something that runs in the background, or waits for it to end.
    pub fn stops_jobs(&self) -> bool {
        let stops = |word: &String| is_among("stop kill down rm kill-session kill-server", word);
        is_among("kill pkill killall wait fuser", &self.program)
            || (is_among("docker podman docker-compose tmux pm2", &self.program) && self.arguments.iter().any(stops))
    }

    /// Whether this run, by passing, shows that `other` would pass. An unknown program covers only the same call.
    pub fn covers(&self, other: &Self) -> bool {
        match (&self.check, &other.check) {
            (Some(check), Some(other)) => check.covers(other),
            _ => {
                self.path == other.path
                    && identity(&self.folder) == identity(&other.folder)
                    && self.program == other.program
                    && self.arguments == other.arguments
            }
        }
    }
}
