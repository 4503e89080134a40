//! The commands that may have made commits, and what git printed of them. Which commits stand, only git can say.

use std::ops::RangeInclusive;

use regex::regex;

use crate::action::{Action, Call, Verdict};
use crate::text::escapes::without_escapes;

/// One command that ran git to commit, or in whose output git says that it moved the branch.
#[derive(Debug)]
pub struct Committing {
    /// Of its result.
    pub position: usize,
    /// From the call to its result, in seconds since 1970.
    pub seconds: Option<RangeInclusive<u64>>,
    /// Such as `[main 1a2b3c4] Subject` and `HEAD is now at 1a2b3c4 Subject`.
    pub printed: Vec<String>,
    /// The hashes that git gave the new commits.
    pub hashes: Vec<String>,
    /// Lines of the command such as `Signed-off-by: …`, which the next commit will need too.
    pub trailers: Vec<String>,
    /// It ran git to commit, and was not seen to fail. That is enough to take earlier edits as done with.
    pub seems_to_commit: bool,
}

impl Committing {
    /// `times` are those of the call and of its result, in milliseconds.
    pub(super) fn of(
        position: usize,
        times: Option<(u64, u64)>,
        call: &Call,
        action: &Action,
        output: &str,
    ) -> Option<Self> {
        action.runs.iter().find(|run| run.program == "git")?;
        let may_commit = action.runs.iter().any(|run| run.may_commit);
        let output = without_escapes(output.into());
        let report = regex!(
            r"(?m)^(?:\[[^\]\n]+ ([0-9a-f]{7,40})\]|HEAD is now at|Deleted branch|Successfully rebased|Switched to) .*"
        );
        let reports: Vec<_> = report.captures_iter(&output).filter(|it| may_commit || it.get(1).is_none()).collect();
        let hashes: Vec<String> =
            reports.iter().filter_map(|report| Some(report.get(1)?.as_str().to_owned())).collect();
        let trailers = regex!(r#"(?m)^[A-Z][A-Za-z]*(?:-[A-Za-z]+)+: [^"'\n]+"#).find_iter(call.command.as_deref()?);
        (may_commit || !reports.is_empty()).then(|| Self {
            position,
            seconds: times.filter(|_| may_commit).map(|(from, to)| from / 1_000..=to / 1_000),
            printed: reports.iter().map(|report| report[0].trim_end().to_owned()).collect(),
            seems_to_commit: !hashes.is_empty() || (may_commit && action.verdict != Verdict::Failed),
            hashes,
            trailers: trailers.map(|line| line.as_str().to_owned()).collect(),
        })
    }
}
