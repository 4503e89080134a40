//! What came from neither the user nor the agent: extensions' notices, the user's own commands, and summaries of
//! other branches.

use regex::regex;

use super::page::{Part, Section};
use super::source::{Source, brief};
use crate::transcript::Speaker;

const LINE_CHARS: usize = 160;
/// Older notices have been dealt with, or repeated since.
const MOST_NOTICES: usize = 4;
const COMMAND_BYTES: usize = 1_500;
const SUMMARY_BYTES: usize = 4_000;

pub fn notices(section: &mut Section, source: &Source, _: &[Part]) {
    let covered = source.latest_note().map(|(index, _)| index);
    let mut lines = Vec::new();
    for (index, said) in source.said() {
        let part = match &said.speaker {
            Speaker::Extension(name) if lines.len() < MOST_NOTICES => {
                let summary = regex!("<summary>(.+)</summary>").captures(&said.text);
                let line = brief(summary.as_ref().map_or(&said.text, |found| &found[1]), LINE_CHARS);
                // Some extensions repeat one reminder before every prompt.
                if lines.contains(&line) {
                    continue;
                }
                lines.push(line.clone());
                Part::data(&format!("notice {} from {name}, which may no longer apply", said.id), &line)
            }
            Speaker::UserCommand if Some(index) > covered => Part::data(
                "a command that the user ran, and its output",
                &source.quote(&said.text, &said.id, COMMAND_BYTES),
            ),
            Speaker::BranchSummary => {
                let summary = source.quote(&said.text, &said.id, SUMMARY_BYTES);
                Part::data("summary of a branch that the user came back from", &summary)
            }
            _ => continue,
        };
        section.add(part.at(index));
    }
}
