//! How the project is built and tested, from the commands that worked.

use regex::regex;

use super::event::Output;
use super::failures::shows_failed_check;
use crate::shell::{Fate, Run, below, shown_path};

/// A project has few ways to be built, tested and linted. More are one-off experiments.
const MOST_KEPT: usize = 8;
/// Nobody types a longer command again.
const LONGEST_BYTES: usize = 300;

#[derive(Debug)]
pub struct Worked {
    /// Of its result.
    pub position: usize,
    /// The check alone, after what it needs: its folder, and the files and variables that were loaded for it.
    pub command: String,
    run: Run,
    /// False for a script of the project that has run only once, and is not named as a check is.
    is_routine: bool,
}

#[derive(Debug, Default)]
pub struct Checks {
    /// The oldest first.
    worked: Vec<Worked>,
}

impl Checks {
    /// The newest first, and one for each runner in each folder.
    pub fn worked(&self) -> impl Iterator<Item = &Worked> {
        self.worked.iter().rev().filter(|worked| worked.is_routine)
    }

    /// Follows the programs of one command.
    pub(super) fn note(&mut self, position: usize, runs: &[Run], output: &Output, cwd: &str) {
        for (at, run) in runs.iter().enumerate().filter(|(_, run)| is_projects_check(run, cwd)) {
            let looks_passed = || !output.has_failed && !shows_failed_check(runs, &output.text);
            if run.fate == Fate::Succeeded || (run.fate == Fate::Ran && looks_passed()) {
                let command = command(&runs[..at], run, cwd);
                self.add(Worked { position, command, run: run.clone(), is_routine: run.is_check() });
            }
        }
    }

    fn add(&mut self, mut new: Worked) {
        if new.command.len() > LONGEST_BYTES {
            return;
        }
        let is_same_kind = |old: &Worked| runner(&old.run) == runner(&new.run) && old.run.folder == new.run.folder;
        if let Some(at) = self.worked.iter().position(is_same_kind) {
            let old = self.worked.remove(at);
            // The run of everything says more than a later run of one test.
            if old.run.covers(&new.run) && !new.run.covers(&old.run) {
                new = old;
            }
            new.is_routine = true;
        }
        self.worked.push(new);
        if self.worked.len() > MOST_KEPT {
            self.worked.remove(self.worked.iter().position(|worked| !worked.is_routine).unwrap_or(0));
        }
    }
}

fn is_projects_check(run: &Run, cwd: &str) -> bool {
    // A package's scripts and make's targets also serve, clean and deploy.
    let does_more = regex!(r"(?-u)\b(?:dev|start|serve|watch|clean|deploy|release|publish|install|migrate)\b");
    let is_own_script = run.path.as_ref().is_some_and(|path| below(cwd, path).is_some());
    let is_in_project = below(cwd, &run.folder).is_some();
    (run.is_check() || is_own_script) && is_in_project && !run.is_background && !does_more.is_match(&runner(run))
}

/// What tells one check from another, apart from the files and tests that it is given.
fn runner(run: &Run) -> String {
    run.check.as_ref().map_or_else(|| run.written.clone(), |check| check.name())
}

fn command(earlier: &[Run], run: &Run, cwd: &str) -> String {
    let is_set_up = |run: &&Run| matches!(run.program.as_str(), "source" | "." | "export" | "nvm");
    let mut parts = Vec::new();
    let mut folder = cwd;
    for step in earlier.iter().filter(is_set_up).chain([run]) {
        if step.start_folder != folder {
            let target = shown_path(&step.start_folder, folder);
            parts.push(if target.contains(' ') { format!("cd \"{target}\"") } else { format!("cd {target}") });
            folder = &step.start_folder;
        }
        parts.push(step.written.clone());
    }
    parts.join(" && ")
}

#[cfg(test)]
mod tests {
    use crate::transcript::testing::Branch;

    #[test]
    fn the_broadest_run_that_worked_is_kept_with_what_it_needs() {
        let mut branch = Branch::new();
        branch.fail("python -m unittest");
        branch.bash("source .venv/bin/activate && cd api && CI=1 uv run pytest -q 2>&1 | tail", "9 passed");
        branch.bash("cd api && pytest tests/a.py", "1 passed");
        branch.bash("npm run lint | tail", "1 error");
        branch.bash("sed -i s/a/b/ x && make build && make clean && ./once.sh && ./bump.sh", "");
        branch.bash("./bump.sh", "");
        let commands: Vec<&str> = branch.transcript.checks.worked().map(|worked| worked.command.as_str()).collect();
        assert_eq!(
            commands,
            ["./bump.sh", "make build", "source .venv/bin/activate && cd api && CI=1 uv run pytest -q"]
        );
    }
}
