//! The repository as git gives it now. Where git was not asked, only what it printed in the session is quoted.

use super::page::{Part, Section};
use super::source::{Source, brief};
use crate::shell::{below, identity, resolve};
use crate::transcript::Committing;

const LINE_CHARS: usize = 160;
/// A long list of either must not crowd out the other.
const UNCOMMITTED_BYTES: usize = 1_500;
const COMMITS_BYTES: usize = 1_000;
const SHORT_HASH_CHARS: usize = 7;

/// What git answered.
#[derive(Clone, Debug, Default)]
pub struct Repository {
    /// Resolved.
    root: String,
    /// As `git status --short --branch` has it, such as `main...origin/main [ahead 2]`.
    branch: String,
    /// The two letters of `git status --short`, and the resolved path.
    uncommitted: Vec<(String, String)>,
    /// Such as `merge` or `rebase`.
    under_way: Option<String>,
    /// Those of the branch, the newest first.
    commits: Vec<Commit>,
}

#[derive(Clone, Debug)]
struct Commit {
    hash: String,
    /// When it was authored and when it was committed, in seconds since 1970.
    times: [u64; 2],
    subject: String,
}

impl Repository {
    /// `status` is from `git status --porcelain -z --branch --no-renames`, and `log` has a line of `%H %at %ct %s` for
    /// each commit.
    pub fn new(root: &str, status: &str, log: &str, under_way: Option<String>) -> Self {
        let root = resolve("/", root);
        let mut entries = status.split('\0');
        let branch = entries.next().and_then(|first| first.strip_prefix("## ")).unwrap_or_default().to_owned();
        let change = |entry: &str| {
            Some((entry.get(..2)?.to_owned(), format!("{}/{}", root.trim_end_matches('/'), entry.get(3..)?)))
        };
        let commit = |line: &str| {
            let mut fields = line.splitn(4, ' ');
            let hash = fields.next()?.to_owned();
            let times = [fields.next()?.parse().ok()?, fields.next()?.parse().ok()?];
            Some(Commit { hash, times, subject: fields.next().unwrap_or_default().to_owned() })
        };
        let uncommitted = entries.filter_map(change).collect();
        Self { branch, uncommitted, under_way, commits: log.lines().filter_map(commit).collect(), root }
    }

    /// Whether the resolved `path` is in its work tree.
    pub fn holds(&self, path: &str) -> bool {
        below(&self.root, path).is_some()
    }

    /// Whether git lists the file, or a new folder that holds it.
    pub(super) fn is_uncommitted(&self, path: &str) -> bool {
        self.uncommitted.iter().any(|(_, listed)| identity(listed) == identity(path) || below(listed, path).is_some())
    }
}

pub fn repository(section: &mut Section, source: &Source, _: &[Part]) {
    add_state(section, source);
    let latest = source.transcript.commits.iter().rfind(|command| command.seems_to_commit);
    let trailers = latest.into_iter().flat_map(|command| &command.trailers).map(|line| brief(line, LINE_CHARS));
    section.add_list("the message in the latest command to commit ended with", trailers, COMMITS_BYTES);
}

fn add_state(section: &mut Section, source: &Source) {
    let Some(repository) = source.surroundings.repository else {
        let printed = source.transcript.commits.iter().rev().flat_map(|command| command.printed.iter().rev());
        let label = "what git printed in this session, the newest first; not checked against the repository";
        return section.add_list(label, printed.map(|line| brief(line, LINE_CHARS)), COMMITS_BYTES);
    };
    let has_turns_after = source.first_kept < source.transcript.context.next_position();
    let when = if has_turns_after { "now, which is newer than the turns that follow" } else { "now" };
    let mut lines = vec![format!("Branch: {}", brief(&repository.branch, LINE_CHARS))];
    lines.extend(repository.under_way.iter().map(|operation| format!("A {operation} is under way.")));
    lines.push(if repository.uncommitted.is_empty() { "Nothing is uncommitted." } else { "Uncommitted:" }.to_owned());
    // What the agent has changed comes first, in case not all fit.
    let files = &source.transcript.results.files;
    let mut uncommitted: Vec<_> = repository.uncommitted.iter().collect();
    uncommitted
        .sort_by_key(|(status, path)| (files.get(path).is_none_or(|file| file.changed_at.is_none()), status == "??"));
    let doubt =
        |status: &str| if status == " ?" { " (not checked, since git would have to run its filter)" } else { "" };
    lines.extend(uncommitted.iter().map(|(status, path)| format!("{status} {}{}", source.path(path), doubt(status))));
    section.add_list(&format!("the repository as git gives it {when}"), lines, UNCOMMITTED_BYTES);

    let is_ours = |commit: &&Commit| source.transcript.commits.iter().any(|command| has_made(command, commit));
    let line = |commit: &Commit| {
        brief(&format!("{} {}", commit.hash.get(..SHORT_HASH_CHARS).unwrap_or_default(), commit.subject), LINE_CHARS)
    };
    let label = "this session's commits that are on that branch, the newest first";
    section.add_list(label, repository.commits.iter().filter(is_ours).map(line), COMMITS_BYTES);
}

/// By the hash that git printed. A quiet commit shows none and a rebase gives a new one, but the commit was still
/// written during the call.
fn has_made(command: &Committing, commit: &Commit) -> bool {
    let is_of_that_time =
        command.seconds.as_ref().is_some_and(|seconds| commit.times.iter().any(|time| seconds.contains(time)));
    let is_printed = command.printed.iter().any(|line| line.ends_with(&commit.subject));
    let is_quiet = command.seems_to_commit && command.hashes.is_empty();
    command.hashes.iter().any(|hash| commit.hash.starts_with(hash)) || (is_of_that_time && (is_printed || is_quiet))
}
