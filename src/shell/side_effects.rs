//! What a program may do besides printing, as far as its name and arguments tell.

use super::paths::{below, resolve};
use super::programs::is_among;
use super::runs::Run;

const FORMATTERS: &str = "black isort rustfmt autopep8 patch mv rm cp rsync tar unzip pre-commit";
/// These change only what they are given.
const NAMING_FILES: &str = "gofmt goimports shfmt clang-format prettier black isort rustfmt autopep8 mv rm cp";
const SCRIPT_RUNNERS: &str = "python python3 node ruby perl deno tsx";
const REWRITING_WORDS: &str = "--write --fix --apply --in-place --autocorrect --update --update-snapshots fmt format \
    fix lint:fix generate codegen tidy";
const REWRITING_GIT: &str =
    "checkout switch restore reset stash pull merge rebase revert cherry-pick apply am mv rm clean";

impl Run {
    /// Whether it may have changed the file at the absolute `path`. `command` is the whole text that it is part of.
    pub fn may_have_changed(&self, path: &str, command: &str) -> bool {
        let is_within = |word: &str| {
            let named = resolve(&self.folder, word.trim_end_matches("..."));
            word.contains(['*', '$', '{']) || below(&named, path).is_some()
        };
        if is_among(SCRIPT_RUNNERS, &self.program) {
            let walks = ["glob", "walk", "listdir", "readdir", "iterdir"].iter().any(|word| command.contains(word));
            return walks || path.rsplit('/').next().is_some_and(|name| command.contains(name));
        }
        let operands: Vec<&String> = self.arguments.iter().filter(|word| !word.starts_with('-')).collect();
        let names_files = is_among(NAMING_FILES, &self.program) && !operands.is_empty();
        !names_files || operands.into_iter().any(|word| is_within(word))
    }

    /// Whether it is of a kind that changes files in place, as formatters and `git checkout` do.
    pub fn rewrites_files(&self) -> bool {
        let has = |words: &str| self.arguments.iter().any(|word| is_among(words, word));
        let is_inline_script = || has("- -c -e") || self.arguments.is_empty();
        match self.program.as_str() {
            "git" => has(REWRITING_GIT) && !has("-b -c list"),
            "gofmt" | "goimports" | "shfmt" | "clang-format" | "prettier" => has("-w -i --write"),
            program if is_among(SCRIPT_RUNNERS, program) => is_inline_script(),
            program => is_among(FORMATTERS, program) || (!self.is_chore && has(REWRITING_WORDS) && !has("--check")),
        }
    }

    /// Whether it ends something that runs in the background, or waits for it to end.
    pub fn stops_jobs(&self) -> bool {
        let stops = |word: &String| is_among("stop kill down rm kill-session kill-server", word);
        is_among("kill pkill killall wait fuser", &self.program)
            || (is_among("docker podman docker-compose tmux pm2", &self.program) && self.arguments.iter().any(stops))
    }
}
