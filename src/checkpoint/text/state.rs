//! Where the work stands, by the agent's tools: jobs, the plan and the files.

use super::disk::OnDisk;
use super::page::{Part, Section};
use super::source::{Source, brief};
use crate::transcript::File;

/// Bounds the reads from disk for each list of a hand-over.
const MOST_CHECKED_FILES: usize = 100;
/// A job's task or a to-do item, on one line.
const ITEM_CHARS: usize = 300;

/// The to-do list, and the plan that a tool put to the user.
pub fn plan(section: &mut Section, source: &Source, _: &[Part]) {
    let transcript = source.transcript;
    add_to_do_list(section, source);
    if let Some((id, text)) = &transcript.plan.prose
        && transcript.context.position_of(id).is_none_or(|position| position < source.first_kept)
    {
        let label = format!("the latest plan that {} proposed", source.agent());
        let most = section.room.saturating_sub(Part::data(&label, "").size());
        section.add(Part::data(&label, &source.quote(text, id, most)));
    }
}

pub fn jobs(section: &mut Section, source: &Source, _: &[Part]) {
    let lines = source.transcript.jobs.running.iter().rev().filter_map(|job| {
        let record = source.record(job.position)?;
        let task = match &job.task {
            Some(task) => format!("{} {}", record.name, brief(task, ITEM_CHARS)),
            None => source.subject(record),
        };
        let handle = job.id.as_ref().map(|id| format!(", with the id {id}")).unwrap_or_default();
        Some(format!("{} {task} → started {}{handle}", record.id, source.age(record.turn)))
    });
    section.add_list("sub-agents and background jobs that have not been seen to end", lines, usize::MAX);
}

fn add_to_do_list(section: &mut Section, source: &Source) {
    let plan = &source.transcript.plan;
    if plan.items.iter().all(|item| item.is_finished()) {
        return;
    }
    let lines = |has_finished_ones: bool| {
        plan.items.iter().filter(move |item| has_finished_ones || !item.is_finished()).map(|item| {
            let id = item.id.as_ref().map(|id| format!("#{id} ")).unwrap_or_default();
            let has_detail = !item.is_finished() && !item.detail.is_empty();
            let detail = if has_detail { format!(": {}", item.detail) } else { String::new() };
            brief(&format!("{id}({}) {}{detail}", item.status, item.text), ITEM_CHARS)
        })
    };
    // In a long list, the open items have to fit.
    let room = section.room / 2;
    let all_fit = lines(true).map(|line| line.len() + 1).sum::<usize>() < room;
    let label = format!("the to-do list, as {} last updated it {}", source.agent(), source.age(plan.updated_turn));
    section.add_list(&label, lines(all_fit), room);
}

/// The paths of the files changed and read, the latest first.
pub fn files(section: &mut Section, source: &Source, _: &[Part]) {
    let mut used = source.transcript.results.files.used();
    // A scratch file that a command wrote elsewhere is no part of the work.
    used.retain(|file| !source.path(&file.path).starts_with("/tmp/"));
    let (changed, read): (Vec<&File>, Vec<&File>) = used.into_iter().partition(|file| file.changed_at.is_some());
    // A hand-over's opening says so if the whole folder is gone.
    let checks_disk = source.on_disk(&source.transcript.cwd).exists();
    let line = |(rank, file): (usize, &&File)| {
        let is_gone = checks_disk && rank < MOST_CHECKED_FILES && matches!(source.on_disk(&file.path), OnDisk::Gone);
        format!("{}{}", source.path(&file.path), if is_gone { " (not on disk now)" } else { "" })
    };
    let agent = source.agent();
    let label = format!("files that {agent} changed; commands may have changed others");
    section.add_list(&label, changed.iter().enumerate().map(line), section.room / 2);
    section.add_list(&format!("files that {agent} read"), read.iter().enumerate().map(line), usize::MAX);
}

/// How things stood when the sessions ended that this one carries on, the latest session first.
pub fn inherited(section: &mut Section, source: &Source, _: &[Part]) {
    for (label, text) in &source.transcript.inherited_state {
        section.add(Part::new(label, text));
    }
}
