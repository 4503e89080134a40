//! The commits that the agent has made and has not undone. Where the session leaves that in doubt, a commit is left
//! out: a missing one costs a `git log`, and a false one may never be noticed.

use std::collections::VecDeque;

use regex::regex;

use crate::shell::{Fate, GitAction, Run, below};
use crate::text::cut::one_line;
use crate::text::escapes::without_escapes;

/// A subject longer than this is a whole message on one line.
const SUBJECT_CHARS: usize = 160;

#[derive(Debug, Default)]
pub struct Commit {
    /// Of the result of the command that made it.
    pub position: usize,
    /// Its branch and hash, as far as they are known, and its subject.
    pub line: String,
    subject: String,
    hash: Option<String>,
    branch: Option<String>,
    folder: String,
    is_pushed: bool,
}

#[derive(Debug, Default)]
pub struct Commits {
    /// The oldest first.
    pub standing: Vec<Commit>,
    /// The branch that each repository was last seen on, after its folder.
    branches: Vec<(String, String)>,
}

impl Commits {
    /// Follows the programs of one command, which printed `output`.
    pub(super) fn note(&mut self, position: usize, runs: &[Run], output: &str) {
        if runs.iter().all(|run| run.git.is_none()) {
            return;
        }
        let output = without_escapes(output.into());
        let mut reports = reported(&output);
        for (at, run) in runs.iter().enumerate() {
            let Some((action, folder)) = &run.git else { continue };
            let is_last_to_commit = !runs[at + 1..].iter().any(may_commit);
            match action {
                GitAction::Commit { subject, amends } => {
                    let is_own = |report: &Commit| subject.as_ref().is_none_or(|subject| report.subject == *subject);
                    let own = reports.iter().position(is_own).map_or(0, |at| at + 1);
                    let mut made: Vec<Commit> =
                        reports.drain(..if is_last_to_commit { reports.len() } else { own }).collect();
                    if made.is_empty() {
                        made.extend(self.unreported(run.fate, subject.as_deref(), &output));
                    }
                    // An amendment that shows nothing has probably worked, and the old hash is then wrong.
                    if *amends && (!made.is_empty() || run.fate == Fate::Ran) {
                        let old = self.on_branch(folder).pop().map(|at| self.standing.remove(at));
                        let unnamed = made.iter_mut().find(|commit| commit.subject.is_empty());
                        if let Some((new, old)) = unnamed.zip(old) {
                            new.subject = old.subject;
                        }
                    }
                    made.into_iter().for_each(|commit| self.add(commit, position, folder));
                }
                GitAction::Replay if is_last_to_commit => {
                    reports.drain(..).for_each(|commit| self.add(commit, position, folder));
                }
                GitAction::Replay => {}
                _ if has_taken_effect(run, &output) => self.follow(action, folder, &output),
                _ => {}
            }
        }
    }

    /// A quiet commit counts if its status shows that it worked, or a line of `git log --oneline` does.
    fn unreported(&self, fate: Fate, subject: Option<&str>, output: &str) -> Option<Commit> {
        let mut log = regex!(r"(?m)^([0-9a-f]{7,40}) (?:\(HEAD[^)]*\) )?(.+)").captures_iter(output);
        let logged = log.find(|line| Some(line[2].trim()) == subject).map(|line| line[1].to_owned());
        let hash = logged.filter(|hash| self.standing.iter().all(|known| known.hash.as_ref() != Some(hash)));
        let was_empty = regex!(r"nothing (?:added )?to commit|no changes added to commit").is_match(output);
        let is_made = fate == Fate::Succeeded || (hash.is_some() && fate != Fate::Failed && !was_empty);
        is_made.then(|| Commit { subject: subject.unwrap_or_default().to_owned(), hash, ..Commit::default() })
    }

    fn add(&mut self, mut commit: Commit, position: usize, folder: &str) {
        let subject = if commit.subject.is_empty() { "(its message was not shown)" } else { &commit.subject };
        let line = match (&commit.branch, &commit.hash) {
            (Some(branch), Some(hash)) => format!("[{branch} {hash}] {subject}"),
            (None, Some(hash)) => format!("{hash} {subject}"),
            (_, None) => subject.to_owned(),
        };
        match &commit.branch {
            Some(branch) => self.switch(folder, branch),
            None => commit.branch = self.branch_of(folder).map(str::to_owned),
        }
        self.standing.push(Commit {
            position,
            line: one_line(&line, SUBJECT_CHARS),
            folder: folder.to_owned(),
            ..commit
        });
    }

    fn follow(&mut self, action: &GitAction, folder: &str, output: &str) {
        let mut own = self.on_branch(folder);
        let undone = match action {
            GitAction::ResetBy(count) => own.split_off(own.len().saturating_sub(*count)),
            GitAction::ResetTo(target) => {
                // A branch of the remote still holds what was pushed to it.
                let is_remote = regex!(r"^(?:origin/[^~^]+|@\{u[a-z]*\})$").is_match(target);
                let new_head = regex!(r"HEAD is now at ([0-9a-f]{7,40})").captures(output);
                let target = new_head.as_ref().map_or(target.as_str(), |found| &found[1]);
                let is_target = |at: &usize| self.standing[*at].has_hash(target);
                let is_pushed = |at: &usize| is_remote && self.standing[*at].is_pushed;
                let last_kept = own.iter().rposition(is_target).or(own.iter().rposition(is_pushed));
                own.split_off(last_kept.map_or(0, |at| at + 1))
            }
            GitAction::Rebase { is_interactive: true } => own,
            GitAction::Rebase { .. } if output.contains("is up to date") => Vec::new(),
            GitAction::Rebase { .. } => return own.into_iter().for_each(|at| self.standing[at].forget_hash()),
            GitAction::Push => return own.into_iter().for_each(|at| self.standing[at].is_pushed = true),
            GitAction::Switch(branch) => return self.switch(folder, branch),
            GitAction::Commit { .. } | GitAction::Replay => Vec::new(),
        };
        for at in undone.into_iter().rev() {
            self.standing.remove(at);
        }
    }

    /// The indices of the commits that may be on the current branch of the repository in `folder`.
    fn on_branch(&self, folder: &str) -> Vec<usize> {
        let current = self.branch_of(folder);
        let is_on_it = |commit: &Commit| {
            let is_elsewhere = commit.branch.as_deref().zip(current).is_some_and(|(own, current)| own != current);
            is_same_repository(&commit.folder, folder) && !is_elsewhere
        };
        (0..self.standing.len()).filter(|&at| is_on_it(&self.standing[at])).collect()
    }

    fn branch_of(&self, folder: &str) -> Option<&str> {
        let known = self.branches.iter().rfind(|(known, _)| is_same_repository(known, folder));
        // `git switch -` goes back to a branch that we may never have seen.
        known.map(|(_, branch)| branch.as_str()).filter(|branch| *branch != "-")
    }

    fn switch(&mut self, folder: &str, branch: &str) {
        self.branches.retain(|(known, _)| known != folder);
        self.branches.push((folder.to_owned(), branch.to_owned()));
    }
}

impl Commit {
    fn has_hash(&self, other: &str) -> bool {
        self.hash.as_deref().is_some_and(|own| own.starts_with(other) || other.starts_with(own))
    }

    fn forget_hash(&mut self) {
        if self.hash.take().is_some() {
            self.line = one_line(&self.subject, SUBJECT_CHARS);
        }
    }
}

/// The commits that git reports, as in `[main 1a2b3c4] Subject`.
fn reported(output: &str) -> VecDeque<Commit> {
    let report = regex!(r"(?m)^\[(.+?)(?: \([^)]*\))? ([0-9a-f]{7,40})\] (.+)");
    let commit = |found: regex::Captures| Commit {
        branch: Some(found[1].to_owned()),
        hash: Some(found[2].to_owned()),
        subject: found[3].trim().to_owned(),
        ..Commit::default()
    };
    report.captures_iter(output).map(commit).collect()
}

fn may_commit(run: &Run) -> bool {
    matches!(run.git, Some((GitAction::Commit { .. } | GitAction::Replay, _)))
}

/// In doubt a reset has, unless it is of the kind that would have said so.
fn has_taken_effect(run: &Run, output: &str) -> bool {
    let has = |option: &str| run.arguments.iter().any(|word| word == option);
    match run.fate {
        Fate::Failed | Fate::NotRun => false,
        Fate::Perhaps if has("--hard") && !has("-q") && !has("--quiet") => output.contains("HEAD is now at"),
        _ => true,
    }
}

fn is_same_repository(folder: &str, other: &str) -> bool {
    below(folder, other).or(below(other, folder)).is_some()
}

#[cfg(test)]
mod tests {
    use crate::transcript::testing::Branch;

    /// The commits that stand after two were made, and then these commands ran.
    fn after(commands: &[(&str, &str)]) -> String {
        let mut branch = Branch::new();
        branch.bash("git commit -m A && git commit -m B", "[main (root-commit) aaaaaaa] A\n[main bbbbbbb] B");
        for (command, output) in commands {
            branch.bash(command, output);
        }
        let lines: Vec<&str> = branch.transcript.commits.standing.iter().map(|commit| commit.line.as_str()).collect();
        lines.join(", ").replace("[main aaaaaaa] ", "").replace("[main bbbbbbb] ", "")
    }

    #[test]
    fn a_commit_is_listed_only_if_it_was_made_and_with_the_message_that_the_shell_read() {
        for (command, output, expected) in [
            (r#"git commit -qm "Don't delete""#, "", "A, B, Don't delete"),
            ("git commit -q -m \"$(cat <<'EOF'\nSay \"hi\"\n\nBody\nEOF\n)\"", "", "A, B, Say \"hi\""),
            ("git commit -qF - <<EOF && ls\nFrom input\nEOF", "", "A, B, From input"),
            ("git commit -qm \"$TITLE\"", "", "A, B, (its message was not shown)"),
            ("git commit -qm C; git log --oneline -1", "ccccccc C", "A, B, ccccccc C"),
            ("git commit --dry-run -m C", "", "A, B"),
            ("git diff --quiet || git commit -qm C", "", "A, B"),
            ("git commit -m B; git log --oneline -1", "nothing to commit\nbbbbbbb B", "A, B"),
            ("git log --grep commit; cat notes", "[main ccccccc] C", "A, B"),
        ] {
            assert_eq!(after(&[(command, output)]), expected, "{command}");
        }
    }

    #[test]
    fn a_commit_that_was_undone_is_not_listed() {
        for (command, output, expected) in [
            ("git reset --soft HEAD^", "", "A"),
            ("git reset HEAD~2 && git commit -qm Both", "", "Both"),
            ("git reset --hard aaaaaaa12", "", "A"),
            ("git reset --hard origin/main", "HEAD is now at 1234567 Old", ""),
            ("git push && git reset -q --hard origin/main", "", "A, B"),
            ("git commit --amend -m C", "[main ccccccc] C", "A, [main ccccccc] C"),
            ("git rebase -i --autosquash main", "", ""),
            ("git reset --hard && git reset HEAD a.ts && git reset a.ts", "", "A, B"),
            ("git -C ../other reset --hard HEAD~1", "", "A, B"),
            ("git switch other && git reset --hard HEAD~1", "", "A, B"),
            ("npm test || git reset --hard HEAD~1", "ok", "A, B"),
        ] {
            assert_eq!(after(&[(command, output)]), expected, "{command}");
        }
        assert_eq!(after(&[("git commit -qm C", ""), ("git commit -q --amend --no-edit", "")]), "A, B, C");
    }
}
