//! Where the work stands: jobs, the plan, commits, the commands that work, files and reports.

use regex::regex;

use super::calls::SHORT_OUTPUT_CHARS;
use super::failures::failures;
use super::page::{Part, Section};
use super::source::{Source, brief};
use crate::text::escapes::printable;
use crate::transcript::{File, Subject};

/// Each cap keeps one long list from crowding out the others.
const JOBS_BYTES: usize = 4_000;
const PLAN_BYTES: usize = 8_000;
const COMMITS_BYTES: usize = 700;
const CHECKS_BYTES: usize = 700;
const CHANGED_FILES_BYTES: usize = 2_000;
const READ_FILES_BYTES: usize = 1_200;
/// Bounds the reads from disk for each list of a hand-over.
const MOST_CHECKED_FILES: usize = 100;
/// A job's task, a to-do item or a command, on one line.
const ITEM_CHARS: usize = 300;
/// The agent may not have acted yet on output this recent.
const OUTPUT_TURNS: usize = 4;
const OUTPUT_BYTES: usize = 1_500;
const OUTPUTS_BYTES: usize = 4_000;
/// An older report has been worked through.
const REPORT_TURNS: usize = 30;
const REPORTS_BYTES: usize = 6_000;
/// Less than this of a report says no more than its line among the calls.
const LEAST_REPORT_BYTES: usize = 1_000;

/// What the agent has yet to finish or to wait for, and what it needs to check and commit its work.
pub fn open_work(section: &mut Section, source: &Source) {
    let transcript = source.transcript;
    add_jobs(section, source);
    add_to_do_list(section, source);
    failures(section, source);
    if let Some((id, text)) = &transcript.plan.prose
        && transcript.context.position_of(id).is_none_or(|position| position < source.first_kept)
    {
        let text = source.quote(text, id, PLAN_BYTES.min(section.room / 2));
        section.add(Part::data(&format!("the latest plan that {} proposed", source.agent()), &text));
    }
    let checks = transcript.checks.worked().map(|worked| brief(&worked.command, ITEM_CHARS));
    section.add_list("commands that have worked to build or check this project", checks, CHECKS_BYTES);
    let commits = transcript.commits.standing.iter().rev().map(|commit| commit.line.clone());
    section.add_list(&format!("commits that {} made, the newest first", source.agent()), commits, COMMITS_BYTES);
    section.add_list("the latest commit's message ended with", trailers(source), ITEM_CHARS);
}

/// Lines such as `Signed-off-by`, which the next commit will need too and which git's own output does not show.
fn trailers(source: &Source) -> Vec<String> {
    let latest = source.transcript.commits.standing.last().filter(|commit| commit.position < source.first_kept);
    let subject = latest.and_then(|commit| source.record(commit.position)).map(|record| &record.subject);
    let Some(Subject::Command(command)) = subject else { return Vec::new() };
    let found = regex!(r"(?m)^[A-Za-z-]+-[Bb]y: [^\n>]+>").find_iter(command);
    found.map(|line| brief(line.as_str(), ITEM_CHARS)).collect()
}

fn add_jobs(section: &mut Section, source: &Source) {
    let lines = source.transcript.jobs.running.iter().rev().filter_map(|job| {
        let record = source.record(job.position)?;
        let task = match &job.task {
            Some(task) => format!("{} {}", record.tool, brief(task, ITEM_CHARS)),
            None => source.subject(record),
        };
        let handle = job.id.as_ref().map(|id| format!(", with the id {id}")).unwrap_or_default();
        Some(format!("{} {task} → started {}{handle}", record.id, source.age(record.turn)))
    });
    section.add_list("sub-agents and background jobs that have not been seen to end", lines, JOBS_BYTES);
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
    let room = PLAN_BYTES.min(section.room / 2);
    let all_fit = lines(true).map(|line| line.len() + 1).sum::<usize>() < room;
    let label = format!("the to-do list, as {} last updated it {}", source.agent(), source.age(plan.updated_turn));
    section.add_list(&label, lines(all_fit), room);
}

/// The paths of the files changed and read, the latest first.
pub fn files(section: &mut Section, source: &Source) {
    let transcript = source.transcript;
    let mut used: Vec<&File> = transcript.results.files.all.iter().filter(|file| file.last_use.is_some()).collect();
    used.sort_by_key(|file| std::cmp::Reverse(file.last_use));
    // A scratch file that a command wrote elsewhere is no part of the work.
    used.retain(|file| !source.path(&file.path).starts_with("/tmp/"));
    // A hand-over may be read long after, and its opening says so if the whole folder is gone.
    let checks_disk = source.is_hand_over() && (source.disk)(&transcript.cwd).exists();
    let mut add = |label: String, is_listed: &dyn Fn(Option<usize>) -> bool, most: usize| {
        let listed = used.iter().filter(|file| is_listed(file.changed_at)).enumerate();
        let lines = listed.map(|(rank, file)| {
            let is_checked = checks_disk && rank < MOST_CHECKED_FILES;
            let is_gone = is_checked && !(source.disk)(&file.path).exists();
            format!("{}{}", source.path(&file.path), if is_gone { " (not on disk now)" } else { "" })
        });
        section.add_list(&label, lines, most);
    };
    let agent = source.agent();
    let last_commit = transcript.commits.standing.last().map(|commit| commit.position);
    let since = if last_commit.is_some() { " after the last listed commit" } else { "" };
    add(
        format!("files that {agent} changed{since}; commands may have changed others"),
        &|changed| changed > last_commit,
        CHANGED_FILES_BYTES,
    );
    add(
        format!("files that {agent} changed before the last listed commit, which need not hold them all"),
        &|changed| changed.is_some() && changed <= last_commit,
        CHANGED_FILES_BYTES,
    );
    add(format!("files that {agent} read"), &|changed| changed.is_none(), READ_FILES_BYTES);
}

/// What the last few commands printed. These are in the turns that stay, unless those had to be fewer.
pub fn latest_outputs(section: &mut Section, source: &Source) {
    section.room = section.room.min(OUTPUTS_BYTES);
    let latest = source.leaving().take_while(|(_, record)| source.turns_since(record.turn) < OUTPUT_TURNS);
    for (position, record) in latest {
        // Views, failures, kept results and short output are shown elsewhere.
        let is_shown = record.span.is_some()
            || record.keep.is_wanted()
            || record.chars <= SHORT_OUTPUT_CHARS
            || source.transcript.failures.is_open(position);
        let is_output = record.is_command() || matches!(record.tool.as_str(), "grep" | "find" | "ls");
        if let Some(text) = record.text.as_deref().filter(|_| is_output && !is_shown) {
            let label = format!("{}, {}", source.subject(record), source.age(record.turn));
            section.add(Part::data(&label, &source.quote(&printable(text), &record.id, OUTPUT_BYTES)));
        }
    }
}

/// What a sub-agent or the web has lately returned is often what the agent is working through.
pub fn reports(section: &mut Section, source: &Source) {
    section.room = section.room.min(REPORTS_BYTES);
    let records = source.leaving().map(|(_, record)| record);
    let recent = records.take_while(|record| source.turns_since(record.turn) < REPORT_TURNS);
    for record in recent.filter(|record| record.is_report() && !record.keep.is_wanted() && !record.has_failed) {
        let room = section.room * 2 / 3;
        let Some(text) = record.text.as_deref().filter(|_| room >= LEAST_REPORT_BYTES) else { continue };
        let label = format!("{}, {}", source.subject(record), source.age(record.turn));
        section.add(Part::data(&label, &source.quote(text, &record.id, room)));
    }
}
