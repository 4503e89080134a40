//! Where the work stands: instructions, the plan, open failures, jobs, commits and files.

use super::calls::subject;
use super::page::{Part, Section, brief, shorten, shown_path};
use crate::session::Ending;
use crate::text::escapes::printable;
use crate::transcript::{File, Keep, Record, Transcript, reports_failure};

/// pi shows no more of a file.
const KEPT_BYTES: usize = 52_000;
const PLAN_BYTES: usize = 8_000;
const FAILURES: usize = 4;
const FAILURE_BYTES: usize = 2_000;
const LIST_BYTES: usize = 3_000;
const COMMITS_BYTES: usize = 1_500;
const REPORT_TURNS: usize = 40;
const REPORT_BYTES: usize = 6_000;

/// `first_kept` is the first position that stays in the context.
pub fn state(transcript: &Transcript, first_kept: usize, room: usize) -> Section {
    // The short parts get their room first, and are shown after the long ones.
    let mut short = Section::new(room / 2);
    add_plan(&mut short, transcript, first_kept);
    add_failures(&mut short, transcript, first_kept);
    let jobs = transcript.jobs.running.iter().rev().filter_map(|job| transcript.results.records.get(&job.position));
    let jobs = jobs.map(|job| format!("{} {}, {}", job.id, subject(job, &transcript.cwd), age(job, transcript)));
    short.add_list("started in the background and not seen to end", jobs, short.room / 4);
    let commits = transcript.commits.standing.iter().rev().map(|commit| commit.line.clone());
    short.add_list("your commits that the output showed, the newest first", commits, COMMITS_BYTES.min(short.room / 4));
    add_files(&mut short, transcript);

    let mut section = Section::new(room - short.size());
    add_kept(&mut section, transcript, first_kept);
    add_reports(&mut section, transcript, first_kept);
    section.parts.extend(short.parts);
    section
}

fn age(record: &Record, transcript: &Transcript) -> String {
    format!("{} ago", counted(transcript.turn - record.turn, "turn"))
}

fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

/// Instruction and skill files, and what the user has labelled or protected.
fn add_kept(section: &mut Section, transcript: &Transcript, first_kept: usize) {
    let results = &transcript.results;
    let is_kept = |record: &Record| {
        let is_wanted = matches!(record.keep, Some(Keep::Instruction | Keep::Protected)) && !record.has_failed;
        (is_wanted && record.obsolete.is_none()) || results.labelled.contains(&record.id)
    };
    let mut kept: Vec<_> = results.records.range(..first_kept).rev().filter(|(_, record)| is_kept(record)).collect();
    kept.sort_by_key(|(_, record)| record.keep != Some(Keep::Instruction));
    let (mut left_out, count) = (Vec::new(), kept.len());
    for (rank, (&position, record)) in kept.into_iter().enumerate() {
        let what =
            if record.keep == Some(Keep::Instruction) { "instructions that you read" } else { "kept for the user" };
        let has_changed = record.files.iter().any(|&index| results.files.all[index].changed_at > Some(position));
        let caveat = if has_changed { ", from before you changed the file" } else { "" };
        let label = format!("{what}: {}{caveat}", subject(record, &transcript.cwd));
        let room = KEPT_BYTES.min(section.room * 3 / 4 / (count - rank).min(3));
        let text = record.text.as_deref().filter(|text| record.images == 0 && (text.len() <= room || room >= 1_000));
        if !text.is_some_and(|text| section.add(Part::data(&label, &shorten(text, &record.id, room, 0.8)))) {
            left_out.push(format!("{label}: history_get {}", record.id));
        }
    }
    section.add_list("not shown here; fetch these before you rely on them", left_out, LIST_BYTES);
}

/// What a subagent or the web has lately returned is often what the agent is working through.
fn add_reports(section: &mut Section, transcript: &Transcript, first_kept: usize) {
    let earlier = transcript.results.records.range(..first_kept).rev().map(|(_, record)| record);
    let recent = earlier.take_while(|record| record.turn + REPORT_TURNS > transcript.turn);
    let mut room = (2 * REPORT_BYTES).min(section.room);
    for record in recent.filter(|record| record.is_reference() && record.keep.is_none() && !record.has_failed) {
        let Some(text) = record.text.as_deref().filter(|_| room >= 1_000) else { continue };
        let label = format!("{}, {}", subject(record, &transcript.cwd), age(record, transcript));
        let part = Part::data(&label, &shorten(text, &record.id, REPORT_BYTES.min(room * 2 / 3), 0.6));
        room = room.saturating_sub(part.size());
        section.add(part);
    }
}

fn add_plan(section: &mut Section, transcript: &Transcript, first_kept: usize) {
    let (plan, room) = (&transcript.plan, PLAN_BYTES.min(section.room / 4));
    if let Some((id, text)) = &plan.prose
        && transcript.context.position_of(id).is_none_or(|position| position < first_kept)
    {
        section.add(Part::data("the latest plan that you proposed", &shorten(text, id, room, 0.7)));
    }
    if plan.items.iter().all(|item| item.is_finished()) {
        return;
    }
    // In a long list, the open items have to fit.
    let is_long = plan.items.iter().map(|item| item.text.len() + item.detail.len() + 20).sum::<usize>() > room;
    let lines = plan.items.iter().filter(|item| !(is_long && item.is_finished())).map(|item| {
        let id = item.id.as_ref().map(|id| format!("#{id} ")).unwrap_or_default();
        let has_detail = !item.is_finished() && !item.detail.is_empty();
        let detail = if has_detail { format!(": {}", item.detail) } else { String::new() };
        brief(&format!("{id}({}) {}{detail}", item.status, item.text), 500)
    });
    section.add_list("your to-do list, as you last updated it", lines, room);
}

fn add_failures(section: &mut Section, transcript: &Transcript, first_kept: usize) {
    let results = &transcript.results;
    let changed_since = |position| results.files.all.iter().filter(|file| file.changed_at > Some(position)).count();
    let open = transcript.failures.unmended(transcript.turn, changed_since);
    for failure in
        open.iter().filter(|failure| failure.position < first_kept && !failure.is_probably_mended).take(FAILURES)
    {
        let Some(record) = results.records.get(&failure.position) else { continue };
        let changed = failure.changed_files;
        let mut label = format!("failed {} and not seen to pass since", age(record, transcript));
        if failure.has_sign_of_passing {
            label.push_str("; a similar run has shown no failure");
        }
        if changed > 0 {
            label.push_str(&format!("; you have changed {} since, so it may be fixed", counted(changed, "file")));
        }
        let output = printable(record.text.as_deref().unwrap_or(&record.ending));
        let message = message(&output, &record.id, FAILURE_BYTES.min(section.room / 5));
        section.add(Part::data(&label, &format!("{}\n{message}", subject(record, &transcript.cwd))));
    }
}

/// From the first line that reports a failure, with the end and pi's status line.
fn message(output: &str, id: &str, room: usize) -> String {
    let body = Ending::of(output).body;
    let start = body.lines().find(|line| reports_failure(line)).and_then(|line| body.find(line));
    match start.filter(|&start| start > 0 && output.len() > room) {
        Some(start) => format!("[… earlier lines: history_get {id}]\n{}", shorten(&output[start..], id, room, 0.7)),
        None => shorten(output, id, room, 0.5).into_owned(),
    }
}

fn add_files(section: &mut Section, transcript: &Transcript) {
    let mut used: Vec<&File> = transcript.results.files.all.iter().filter(|file| file.last_use.is_some()).collect();
    used.sort_by_key(|file| std::cmp::Reverse(file.last_use));
    // A scratch file that a command wrote elsewhere is no part of the work.
    used.retain(|file| !(file.path.starts_with("/tmp/") && shown_path(&file.path, &transcript.cwd) == file.path));
    let last_commit = transcript.commits.standing.last().map(|commit| commit.position);
    let group = |file: &File| match (file.changed_at, last_commit) {
        (None, _) => 3,
        (_, None) => 0,
        (changed, commit) => {
            if changed > commit {
                1
            } else {
                2
            }
        }
    };
    let labels = [
        "files that you changed, the latest first; commands may have changed others",
        "files that you changed after your last commit; commands may have changed others",
        "files that you changed before your last commit, which need not hold them all",
        "files that you read",
    ];
    for (at, label) in labels.into_iter().enumerate() {
        let files = used.iter().filter(|file| group(file) == at);
        let paths = files.map(|file| shown_path(&file.path, &transcript.cwd).replace('\n', " "));
        section.add_list(label, paths, LIST_BYTES.min(section.room / 2));
    }
}
