//! What stays in force however old it is: skills, instruction files, and results that the user wants kept.

use std::path::Path;

use super::page::{Part, Section, fair_share};
use super::source::Source;
use crate::shell::is_own_instruction;
use crate::transcript::Record;

/// pi shows no more of a file.
const MOST_BYTES: usize = 52_000;
/// Less than this of a long text says too little to follow, and is only named.
const LEAST_BYTES: usize = 600;
/// Set aside for each label.
const LABEL_BYTES: usize = 150;
/// Set aside for naming what does not fit.
const LIST_BYTES: usize = 1_500;

/// A text to keep whole if it can be.
struct Rule<'a> {
    /// An empty part with its label.
    heading: Part,
    id: &'a str,
    /// `None` if it is an image, or is no longer in memory.
    text: Option<&'a str>,
}

/// The skills that the user invoked, each once.
pub fn skills(section: &mut Section, source: &Source) {
    let mut names = Vec::new();
    let mut rules = Vec::new();
    for utterance in source.transcript.dialogue.utterances.iter().rev() {
        let Some(skill) = utterance.skill().filter(|skill| !names.contains(&skill.name)) else { continue };
        names.push(skill.name);
        if utterance.position < source.first_kept {
            let heading = Part::new(&format!("the skill that /skill:{} invoked", skill.name), "");
            rules.push(Rule { heading, id: &utterance.id, text: Some(skill.text) });
        }
    }
    add_rules(section, source, &rules, usize::MAX);
}

/// Instruction and skill files that the agent read, and then what the user has labelled or protected.
pub fn kept_results(section: &mut Section, source: &Source) {
    let results = &source.transcript.results;
    let mut instructions = Vec::new();
    let mut protected = Vec::new();
    for (position, record) in source.leaving() {
        // A command may print the file and fail afterwards.
        let is_error = record.has_failed && !(record.is_command() && record.chars > LEAST_BYTES);
        if !is_error && shows_own_instructions(record, source) {
            instructions.push(rule(&format!("instructions that {} read", source.agent()), position, record, source));
        } else if (!is_error && record.keep.is_protected) || results.labelled.contains(&record.id) {
            protected.push(rule("kept for the user", position, record, source));
        }
    }
    instructions.append(&mut protected);
    add_rules(section, source, &instructions, MOST_BYTES);
}

/// Another repository's instruction file is not addressed to this agent.
fn shows_own_instructions(record: &Record, source: &Source) -> bool {
    let is_repository = |folder: &str| Path::new(folder).join(".git").exists();
    record.keep.instruction_files.iter().any(|path| is_own_instruction(path, &source.transcript.cwd, &is_repository))
}

fn rule<'a>(what: &str, position: usize, record: &'a Record, source: &Source) -> Rule<'a> {
    let files = &source.transcript.results.files.all;
    let changed = record.files.iter().map(|&index| &files[index]).find(|file| file.changed_at > Some(position));
    let caveat = changed.map(|file| format!(", from before {} changed {}", source.agent(), source.path(&file.path)));
    let caveat = caveat.unwrap_or_default();
    let heading = Part::data(&format!("{what}: {}{caveat}", source.subject(record)), "");
    Rule { heading, id: &record.id, text: record.text.as_deref().filter(|_| record.images == 0) }
}

/// Shortens the longest first. `rules` has the most needed first, and those for which no room is left are named.
fn add_rules(section: &mut Section, source: &Source, rules: &[Rule], most: usize) {
    let sizes = rules.iter().filter_map(|rule| rule.text).map(|text| text.len().min(most) + LABEL_BYTES);
    let fits = sizes.clone().sum::<usize>() <= section.room && rules.iter().all(|rule| rule.text.is_some());
    let reserved = if fits { 0 } else { LIST_BYTES.min(section.room / 4) };
    section.room -= reserved;
    let share = fair_share(sizes.collect(), section.room).saturating_sub(LABEL_BYTES).clamp(LEAST_BYTES, most);
    let mut left_out = Vec::new();
    for Rule { heading, id, text } in rules {
        if !text.is_some_and(|text| section.add(Part::new(&heading.label, &source.quote(text, id, share)))) {
            left_out.push(format!("{id} {}", heading.label.trim_start_matches("data: ")));
        }
    }
    section.room += reserved;
    section.add_list("not shown; fetch these before relying on them", left_out, LIST_BYTES);
}
