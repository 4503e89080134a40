//! The commands and sub-agents that the agent has started in the background, and that have not reported back.

use regex::regex;
use serde_json::Value;

use super::event::Output;
use crate::action::Call;
use crate::shell::{Fate, Run};
use crate::text::cut::{head, one_line};
use crate::text::redact::redact;

/// Servers are often left running for good, so only the latest of them are worth a line.
const MOST_COMMANDS: usize = 8;
/// More than any tool runs at once. It bounds the list if a tool's reports are never recognised.
const MOST_AGENTS: usize = 40;
/// A tool says at once that it has left something running, or that something has ended.
const NOTICE_CHARS: usize = 400;
/// Enough to tell one task from another. `history_get` has the rest.
const TASK_CHARS: usize = 300;

#[derive(Debug, Default)]
pub struct Job {
    /// Of the result of the call that started it.
    pub position: usize,
    pub turn: usize,
    /// The id that a tool gave it.
    pub id: Option<String>,
    /// What a sub-agent was asked to do. `None` for a command.
    pub task: Option<String>,
    /// The kind of sub-agent, by which some tools report its end.
    agent: Option<String>,
    /// How many reports have named its kind and no id.
    anonymous_reports: usize,
    /// The words by which a command might stop it: its program, its arguments, its process id.
    names: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Jobs {
    /// The oldest first.
    pub running: Vec<Job>,
}

impl Jobs {
    /// Follows one call, and the programs that it ran.
    pub(super) fn note(&mut self, position: usize, turn: usize, call: &Call, runs: &[Run], output: &Output) {
        let notice = head(&output.text, NOTICE_CHARS);
        // A file or a search may show a job's id without saying anything of the job.
        if call.tool.is_shell() || call.tool.is_foreign() {
            self.end_reported(notice, &call.arguments);
            let was_started = !output.is_error && says_started(notice, call);
            let id = was_started.then(|| id_in(notice)).flatten();
            // Asking after a job gets a reply much like the one that started it.
            if was_started && (id.is_none() || self.running.iter().all(|job| job.id != id)) {
                let arguments: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
                let agent =
                    ["agent", "subagent_type"].iter().find_map(|name| arguments[name].as_str()).map(str::to_owned);
                let names = runs.iter().filter(|run| !run.is_chore).flat_map(|run| names_of(run, "")).collect();
                self.running.push(Job {
                    position,
                    turn,
                    id,
                    task: task_in(&arguments),
                    agent,
                    names,
                    ..Job::default()
                });
            }
        }
        for run in runs {
            if run.is_background && run.fate != Fate::Failed {
                self.running.retain(|job| job.position != position);
                self.running.push(Job { position, turn, names: names_of(run, notice), ..Job::default() });
            } else if run.stops_jobs() {
                // `kill $!`, `kill %1` and `wait` mean what the same command started.
                let is_named = |name: &String| run.arguments.iter().any(|word| word.contains(name));
                let is_own = |job: &Job| job.position == position && job.id.is_none();
                self.running.retain(|job| !is_own(job) && !job.names.iter().any(is_named));
            }
        }
        self.keep_latest(MOST_COMMANDS, |job| job.task.is_none());
        self.keep_latest(MOST_AGENTS, |job| job.task.is_some());
    }

    /// Takes a message from an extension or the agent's own program, which may report the end of jobs.
    pub(super) fn hear(&mut self, text: &str) {
        let count = self.running.len();
        // One message may report several.
        for job_id in self.running.iter().filter_map(|job| job.id.clone()).collect::<Vec<_>>() {
            if let Some(at) = text.find(&job_id) {
                let line_start = text[..at].rfind('\n').map_or(0, |at| at + 1);
                let has_ended = says_ended(head(&text[line_start..], NOTICE_CHARS)) || says_ended(first_line(text));
                self.running.retain(|job| !(has_ended && job.id.as_ref() == Some(&job_id)));
            }
        }
        if self.running.len() == count && says_ended(first_line(text)) && id_in(head(text, NOTICE_CHARS)).is_none() {
            self.end_by_kind(first_line(text));
        }
    }

    /// A result ends the job that it, or its call, names.
    fn end_reported(&mut self, notice: &str, arguments: &str) {
        let is_named = |job: &Job| job.id.as_ref().is_some_and(|id| notice.contains(id) || arguments.contains(id));
        self.running.retain(|job| !(is_named(job) && says_ended(notice)));
    }

    /// Such a report does not say which sub-agent of its kind has ended, so all stay until each has had one.
    fn end_by_kind(&mut self, heading: &str) {
        let is_named = |job: &Job| job.agent.as_ref().is_some_and(|agent| heading.contains(agent));
        let count = self.running.iter().filter(|job| is_named(job)).count();
        self.running.iter_mut().filter(|job| is_named(job)).for_each(|job| job.anonymous_reports += 1);
        if self.running.iter().any(|job| is_named(job) && job.anonymous_reports >= count) {
            self.running.retain(|job| !is_named(job));
        }
    }

    fn keep_latest(&mut self, most: usize, is_counted: fn(&Job) -> bool) {
        if self.running.iter().filter(|job| is_counted(job)).count() > most
            && let Some(oldest) = self.running.iter().position(is_counted)
        {
            self.running.remove(oldest);
        }
    }
}

fn first_line(text: &str) -> &str {
    head(text.trim_start(), NOTICE_CHARS).lines().next().unwrap_or_default()
}

/// Whether the tool says that it has left the work running, or was asked to and names an id for it.
fn says_started(notice: &str, call: &Call) -> bool {
    let started = regex!(
        r"(?ix-u) \A[a-z0-9\ -]{0,30} (?: (?:running|started|launched|spawned|queued)\ in\ (?:the\ )?background
        | async[a-z\ ]*(?:launched|started|:) | (?:started|launched|spawned)\ [a-z0-9\ ]{0,12}(?:background|async) )"
    );
    let asks_for_it = regex!(r#""(?:async|background|run_?[iI]n_?[bB]ackground|detach(?:ed)?)": ?true"#);
    started.is_match(notice)
        || (asks_for_it.is_match(&call.arguments) && id_in(notice).is_some() && !says_ended(notice))
}

fn says_ended(notice: &str) -> bool {
    let ended = regex!(r"(?i-u)\b(?:completed?|done|finished|exited|failed|killed|stopped|aborted|cancell?ed)\b");
    let goes_on = regex!(
        r"(?ix-u) \b(?:still\ running|not\ (?:yet\ )?(?:completed?|done|finished)|(?:when|until|once)\ [a-z'\ ]{0,20}(?:complete|done|finish))
        | \b(?:status|state)[\ [:punct:]]{1,4}(?:running|pending|queued|in[\ _-]progress)"
    );
    ended.is_match(notice) && !goes_on.is_match(notice)
}

/// An id after a word that announces one, or else in brackets.
fn id_in(notice: &str) -> Option<String> {
    let announced = regex!(r#"(?-u)(?:(?i:\b(?:agent|task|job|run)?[_-]?id)["`]?[:=> ]|\bjob `) ?["`]?([\w-]{3,})"#);
    let bracketed = regex!(r"(?-u)[\[(]([\w-]*[0-9][\w-]{3,})[\])]");
    [announced, bracketed].iter().find_map(|pattern| pattern.captures(notice)).map(|found| found[1].to_owned())
}

/// What the arguments ask of a sub-agent, or of each of several.
fn task_in(arguments: &Value) -> Option<String> {
    let several = ["tasks", "chain"].iter().find_map(|name| arguments[name].as_array());
    let tasks: Vec<String> = match several {
        Some(list) => list.iter().filter_map(task_in).collect(),
        None => {
            let texts = ["description", "task", "prompt", "message"].iter().filter_map(|name| arguments[name].as_str());
            texts.map(|text| one_line(&redact(text), TASK_CHARS)).collect()
        }
    };
    (!tasks.is_empty()).then(|| tasks.join(if several.is_some() { "; " } else { ": " }))
}

fn names_of(run: &Run, notice: &str) -> Vec<String> {
    let process_ids = regex!("[0-9]{3,}").find_iter(notice).map(|number| number.as_str());
    let words = run.arguments.iter().map(String::as_str).chain([run.program.as_str()]).chain(process_ids);
    words.filter(|word| word.len() > 2 && !word.starts_with('-')).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::transcript::testing::Branch;

    fn running(branch: &Branch) -> Vec<String> {
        let jobs = branch.transcript.jobs.running.iter();
        jobs.map(|job| format!("{} {}", job.id.as_deref().unwrap_or("-"), job.task.as_deref().unwrap_or("-"))).collect()
    }

    fn notify(branch: &mut Branch, text: &str) {
        branch.push(json!({"type": "custom_message", "customType": "notice", "content": text}));
    }

    #[test]
    fn a_sub_agent_stays_with_its_id_and_task_until_it_reports() {
        let mut branch = Branch::new();
        branch.call("subagent", json!({"agent": "worker", "task": "Write a"}), "Async: worker [7c1e-52aa]");
        branch.call("Agent", json!({"description": "Write b"}), "Agent started in background.\nAgent ID: 91be\n");
        branch.call("spawn", json!({"tasks": [{"task": "c"}, {"task": "d"}], "async": true}), "OK, run_id=r77");
        branch.call("Agent", json!({"description": "Not async"}), "The cause is the id: user_42.");
        branch.call("status", json!({"id": "91be"}), "Status: running. 3 steps completed.");
        assert_eq!(running(&branch), ["7c1e-52aa Write a", "91be Write b", "r77 c; d"]);
        branch.call("status", json!({"id": "r77"}), "State: complete");
        notify(&mut branch, "<task-notification>\n<task-id>91be</task-id>\n<status>Done</status>");
        notify(&mut branch, "Background task completed: **worker**\n\nWritten.");
        assert_eq!(running(&branch), [""; 0]);
    }

    #[test]
    fn a_report_that_fits_several_ends_none_until_all_have_had_one() {
        let mut branch = Branch::new();
        for number in 0..12 {
            branch.call("subagent", json!({"agent": "worker", "task": "a"}), &format!("Async: worker [{number:08}]"));
        }
        for _ in 0..12 {
            assert_eq!(running(&branch).len(), 12);
            notify(&mut branch, "Background task completed: **worker**");
        }
        assert_eq!(running(&branch), [""; 0]);
    }
}
