//! What stays in force however old it is: skills, instruction files, and results that the user wants kept.

use std::borrow::Cow;
use std::path::Path;

use super::page::{Part, Section, fair_share};
use super::source::Source;
use crate::shell::is_own_instruction;
use crate::transcript::{Record, with_plain_line_ends};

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
    text: Option<Cow<'a, str>>,
}

/// The skills that the user invoked, each once.
pub fn skills(section: &mut Section, source: &Source, _: &[Part]) {
    let mut names = Vec::new();
    let mut rules = Vec::new();
    for utterance in source.transcript.dialogue.utterances.iter().rev() {
        let Some(skill) = utterance.skill().filter(|skill| !names.contains(&skill.name)) else { continue };
        names.push(skill.name);
        if utterance.position < source.first_kept {
            let heading = Part::new(&format!("the skill that /skill:{} invoked", skill.name), "");
            rules.push(Rule { heading, id: &utterance.id, text: Some(skill.text.into()) });
        }
    }
    add_rules(section, source, &rules, usize::MAX);
}

/// Instruction and skill files that the agent read, and then what the user has labelled or protected.
pub fn kept_results(section: &mut Section, source: &Source, _: &[Part]) {
    let results = &source.transcript.results;
    let mut instructions = Vec::new();
    let mut protected = Vec::new();
    for (position, record) in source.leaving() {
        let own = own_instructions(position, record, source);
        if own.is_empty() && (record.keep.is_protected || results.labelled.contains(&record.id)) {
            protected.push(whole("kept for the user", position, record, source));
        }
        instructions.extend(own);
    }
    instructions.append(&mut protected);
    add_rules(section, source, &instructions, MOST_BYTES);
}

/// Another repository's instruction file is not addressed to this agent. So a result counts only if it is a read of
/// the project's or the user's own file and nothing else, or as far as the disk shows that it holds such a file.
fn own_instructions<'a>(position: usize, record: &'a Record, source: &Source) -> Vec<Rule<'a>> {
    let is_repository = |folder: &str| Path::new(folder).join(".git").exists();
    let is_own = |path: &&String| {
        is_own_instruction(path, &source.transcript.cwd, source.surroundings.skill_folders, &is_repository)
    };
    let what = format!("instructions that {} read", source.agent());
    let files = &source.transcript.results.files.all;
    let mut read = record.files.iter().map(|&index| &files[index].path);
    let is_still_wanted = !record.keep.instruction_files.is_empty() && !record.files.is_empty();
    if is_still_wanted && record.shows_only_files && read.all(|path| is_own(&path)) {
        return vec![whole(&what, position, record, source)];
    }
    let printed = with_plain_line_ends(record.text.as_deref().unwrap_or_default());
    let from_disk = |path: &String| {
        let text = with_plain_line_ends(source.on_disk(path).text()?).trim().to_owned();
        let heading = Part::data(&format!("{what}: {}", source.path(path)), "");
        (!text.is_empty() && printed.contains(&text)).then(|| Rule { heading, id: &record.id, text: Some(text.into()) })
    };
    record.keep.instruction_files.iter().filter(is_own).filter_map(from_disk).collect()
}

fn whole<'a>(what: &str, position: usize, record: &'a Record, source: &Source) -> Rule<'a> {
    let files = &source.transcript.results.files.all;
    let changed = record.files.iter().map(|&index| &files[index]).find(|file| file.changed_at > Some(position));
    let caveat = changed.map(|file| format!(", from before {} changed {}", source.agent(), source.path(&file.path)));
    let heading = Part::data(&format!("{what}: {}{}", source.subject(record), caveat.unwrap_or_default()), "");
    Rule { heading, id: &record.id, text: record.text.as_deref().filter(|_| record.images == 0).map(Cow::from) }
}

/// Shortens the longest first. `rules` has the most needed first, and those for which no room is left are named.
fn add_rules(section: &mut Section, source: &Source, rules: &[Rule], most: usize) {
    let sizes = rules.iter().filter_map(|rule| rule.text.as_ref()).map(|text| text.len().min(most) + LABEL_BYTES);
    let fits = sizes.clone().sum::<usize>() <= section.room && rules.iter().all(|rule| rule.text.is_some());
    let reserved = if fits { 0 } else { LIST_BYTES.min(section.room / 4) };
    section.room -= reserved;
    let share = fair_share(sizes.collect(), section.room).saturating_sub(LABEL_BYTES).clamp(LEAST_BYTES, most);
    let mut left_out = Vec::new();
    for Rule { heading, id, text } in rules {
        if !text.as_ref().is_some_and(|text| section.add(Part::new(&heading.label, &source.quote(text, id, share)))) {
            left_out.push(format!("{id} {}", heading.label.trim_start_matches("data: ")));
        }
    }
    section.room += reserved;
    section.add_list("not shown; fetch these before relying on them", left_out, LIST_BYTES);
}
