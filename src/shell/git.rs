//! What a call of git does to the commits of its repository.

use regex::regex;

use super::call::Call;
use super::programs::is_among;
use super::tree::Stage;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GitAction {
    Commit {
        /// The first line of the message, if the command spells it out.
        subject: Option<String>,
        amends: bool,
    },
    /// `revert` or `cherry-pick`, which report their commits as `commit` does.
    Replay,
    /// Moves the branch back by this many commits.
    ResetBy(usize),
    /// Moves the branch to this hash or name.
    ResetTo(String),
    /// Gives the branch's commits new hashes. An interactive one may also squash or drop any of them.
    Rebase {
        is_interactive: bool,
    },
    Switch(String),
    Push,
}

impl GitAction {
    pub(super) fn of(stage: &Stage, call: &Call) -> Option<Self> {
        let (at, subcommand) = call.operands().next().filter(|_| call.is("git"))?;
        let words: Vec<&str> = call.arguments[at + 1..].iter().map(String::as_str).collect();
        let has = |options: &str| words.iter().any(|word| is_among(options, word));
        let operands: Vec<&str> = words.iter().copied().filter(|word| *word == "-" || !word.starts_with('-')).collect();
        match (subcommand, &operands[..]) {
            _ if has("--dry-run --help -h --abort") => None,
            ("commit", _) if has("--short --porcelain --long") => None,
            ("commit", _) => Some(Self::Commit { subject: subject(stage, &words), amends: has("--amend") }),
            ("revert" | "cherry-pick", _) => Some(Self::Replay),
            ("reset", [target]) if has("--hard --soft --mixed --keep --merge") => reset(target),
            ("reset", [target]) if is_revision(target) && !has("-- -p --patch") => reset(target),
            ("rebase", _) => Some(Self::Rebase { is_interactive: has("-i --interactive --autosquash --onto --skip") }),
            ("pull", _) if has("--rebase -r") => Some(Self::Rebase { is_interactive: false }),
            ("switch", [branch, ..]) => Some(Self::Switch((*branch).to_owned())),
            ("checkout", [branch, ..]) if has("-b -B") => Some(Self::Switch((*branch).to_owned())),
            // A name with a dot is more likely a file to restore.
            ("checkout", [branch]) if !has("--") && !branch.contains('.') => Some(Self::Switch((*branch).to_owned())),
            ("push", _) => Some(Self::Push),
            _ => None,
        }
    }
}

/// Without a mode, `git reset` may as well be given a file to unstage.
fn is_revision(word: &str) -> bool {
    regex!(r"^(?:[0-9a-f]{7,40}|main|master|(?:origin|upstream)/.+|[A-Z_]*HEAD)$|[~^@$]").is_match(word)
}

fn reset(target: &str) -> Option<GitAction> {
    let Some(relative) = regex!(r"^(?:HEAD|@)((?:~[0-9]{0,4}|\^1?)*)$").captures(target) else {
        return Some(GitAction::ResetTo(target.to_owned()));
    };
    let count = relative[1].split(['~', '^']).skip(1).map(|number| number.parse().unwrap_or(1)).sum();
    (count > 0).then_some(GitAction::ResetBy(count))
}

fn subject(stage: &Stage, words: &[&str]) -> Option<String> {
    // Short options may be run together, with the value attached or next: `-qam text`, `-mtext`.
    let option = regex!(r"(?s)^(?:-[aqsnve]*([mF])|--(message|file)=?)(.*)$");
    let (at, found) = words.iter().enumerate().find_map(|(at, word)| Some((at, option.captures(word)?)))?;
    // The grammar drops a lone `-` before a here-document.
    let value = if found[3].is_empty() { words.get(at + 1).copied().unwrap_or("-") } else { &found[3] };
    let is_file = matches!(found.get(1).or(found.get(2))?.as_str(), "F" | "file");
    let message = if is_file {
        stage.here_document.as_deref().filter(|_| is_among("- /dev/stdin", value))?
    } else if value.starts_with("$(cat <<") {
        stage.substitutions.first()?.first()?.stages.first()?.here_document.as_deref()?
    } else {
        let first_line = value.trim_start().lines().next()?;
        let is_computed = regex!(r"\$[A-Za-z_{(]").is_match(first_line)
            || (first_line.contains('`') && !stage.substitutions.is_empty());
        (!is_computed).then_some(first_line)?
    };
    message.lines().map(str::trim).find(|line| !line.is_empty()).map(str::to_owned)
}
