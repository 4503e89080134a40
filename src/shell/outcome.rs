//! Which parts of a command ran and which worked, going by its exit status and by what it printed.

use regex::regex;

use super::call::Call;
use super::programs::{Role, is_among};
use super::tree::{Body, Group, Joint, Pipeline, Stage};

/// Each is compared with every program of the command, and the first ones tell enough.
const MOST_COMPLAINTS: usize = 50;

/// What became of a command, or of one program in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Succeeded,
    Failed,
    /// It started, and nothing shows how it ended.
    Ran,
    /// Nothing shows whether it was reached.
    Perhaps,
    NotRun,
}

/// How a whole command ended.
#[derive(Clone, Debug)]
pub struct Outcome<'a> {
    pub(super) fate: Fate,
    /// It timed out or was aborted, at any point.
    was_stopped: bool,
    /// The lines in which the shell or a small tool says what went wrong.
    complaints: Vec<&'a str>,
}

impl Outcome<'static> {
    /// For questions about a command's text alone.
    pub const UNKNOWN: Self = Self { fate: Fate::Ran, was_stopped: false, complaints: Vec::new() };
}

impl<'a> Outcome<'a> {
    /// Of a command that met this fate and printed `output`.
    pub fn new(fate: Fate, output: &'a str) -> Self {
        let complaint = regex!(r"(?m)^(?:(?:/[a-z/]+/)?[a-z]+(?:\.exe)?: |\(eval\):|Can't ).*");
        let complaints = complaint.find_iter(output).take(MOST_COMPLAINTS).map(|line| line.as_str()).collect();
        Self { fate, was_stopped: false, complaints }
    }

    /// Of a command that was stopped before its end.
    pub fn stopped(output: &'a str) -> Self {
        Self { was_stopped: true, ..Self::new(Fate::Failed, output) }
    }

    /// The fate of each pipeline of a script, given the fate of the script.
    pub(super) fn of_script(&self, pipelines: &[Pipeline], script: Fate) -> Vec<Fate> {
        if matches!(script, Fate::NotRun | Fate::Perhaps) {
            return vec![script; pipelines.len()];
        }
        let mut fates = Vec::new();
        let mut is_reached = Some(true);
        let mut exits_on_error = false;
        for list in pipelines.chunk_by(|earlier, _| matches!(earlier.joint, Joint::And | Joint::Or)) {
            let is_last = fates.len() + list.len() == pipelines.len();
            let stops_on_error = self.was_stopped || (exits_on_error && list.len() == 1);
            let decides_status = is_last || (stops_on_error && script == Fate::Succeeded);
            let list_fates = match is_reached {
                Some(true) => self.of_list(list, if decides_status { script } else { Fate::Ran }),
                Some(false) => vec![Fate::NotRun; list.len()],
                None => vec![Fate::Perhaps; list.len()],
            };
            for (pipeline, &fate) in list.iter().zip(&list_fates).filter(|(_, fate)| **fate != Fate::NotRun) {
                let call = pipeline.stages.first().and_then(Stage::call);
                exits_on_error |= call.is_some_and(|call| call.sets_option('e') == Some(true));
                if call.is_some_and(|call| may_end_script(call, script)) {
                    is_reached = (fate != Fate::Perhaps).then_some(false);
                } else if stops_on_error && script != Fate::Succeeded && fate != Fate::Succeeded {
                    is_reached = None;
                }
            }
            fates.extend(list_fates);
        }
        fates
    }

    /// The same for pipelines that `&&` and `||` join.
    fn of_list(&self, list: &[Pipeline], whole: Fate) -> Vec<Fate> {
        let mut fates = Vec::new();
        // Whether the status so far is success, if that is known.
        let mut is_ok = Some(true);
        let mut needs_ok = true;
        for pipeline in list {
            let own = pipeline.stages.last().map_or(Fate::Ran, |stage| self.judge(stage));
            let is_own_ok = (own != Fate::Ran).then_some((own == Fate::Succeeded) != pipeline.is_negated);
            match is_ok {
                Some(is_ok) if is_ok != needs_ok => fates.push(Fate::NotRun),
                Some(_) => {
                    fates.push(own);
                    is_ok = is_own_ok;
                }
                None => {
                    fates.push(Fate::Perhaps);
                    // Whether or not it runs, `|| true` ends in success and `&& false` in failure.
                    is_ok = is_own_ok.filter(|&is_own_ok| is_own_ok != needs_ok);
                }
            }
            needs_ok = pipeline.joint != Joint::Or;
        }
        let is_in_background = list.last().is_some_and(|last| last.joint == Joint::Background);
        match whole {
            _ if is_in_background => {}
            Fate::Succeeded => {
                // The pipelines that had to succeed for the list to: those after its last `||` and what follows it.
                let last_or = list.iter().rposition(|pipeline| pipeline.joint == Joint::Or);
                let first = last_or.map_or(0, |at| at + 2);
                for (pipeline, fate) in list.iter().zip(&mut fates).skip(first) {
                    *fate = if pipeline.is_negated { Fate::Failed } else { Fate::Succeeded };
                }
            }
            // Something failed without a word, so any of them may have.
            Fate::Failed if is_ok == Some(true) => fates.fill(Fate::Perhaps),
            Fate::Failed if fates.last() == Some(&Fate::Ran) && !list.iter().any(|it| it.is_negated) => {
                fates.pop();
                fates.push(Fate::Failed);
            }
            _ => {}
        }
        fates
    }

    /// The fate of a stage that feeds a pipe, given the fate of its pipeline.
    pub(super) fn of_piped(&self, stage: &Stage, pipeline: Fate, has_pipefail: bool) -> Fate {
        match pipeline {
            Fate::NotRun | Fate::Perhaps => pipeline,
            Fate::Succeeded if has_pipefail && self.fate == Fate::Succeeded => pipeline,
            _ => self.judge(stage),
        }
    }

    /// How a stage ended if it ran, going by the complaints alone.
    fn judge(&self, stage: &Stage) -> Fate {
        let is_refused = |file: &String| {
            let refusal = format!(": {file}");
            self.complaints.iter().any(|line| line.ends_with(&refusal) || line.contains(&format!("{refusal}: ")))
        };
        match &stage.body {
            _ if stage.output.as_ref().is_some_and(is_refused) => Fate::Failed,
            Body::Call(call) if call.is("false") => Fate::Failed,
            Body::Call(call) if call.name.is_empty() && stage.substitutions.is_empty() => Fate::Succeeded,
            Body::Call(call) if says_when_it_fails(call) => self.judge_by_complaints(call),
            Body::Group(Group::Subshell | Group::Braces, inner) => {
                let mut stages = inner.iter().flat_map(|pipeline| &pipeline.stages);
                if stages.all(|stage| self.judge(stage) == Fate::Succeeded) { Fate::Succeeded } else { Fate::Ran }
            }
            _ => Fate::Ran,
        }
    }

    fn judge_by_complaints(&self, call: &Call) -> Fate {
        let signature = match call.name.as_str() {
            "git" => "fatal:".to_owned(),
            "perl" => "Can't ".to_owned(),
            name => format!("{name}:"),
        };
        let is_signed = |line: &str| {
            let mut places = line.match_indices(&signature);
            places.any(|(at, _)| at == 0 || line[..at].ends_with([' ', '/', ':']))
        };
        let signed: Vec<&str> = self.complaints.iter().copied().filter(|line| is_signed(line)).collect();
        let names_operand = |line: &&str| call.operands().any(|(_, word)| !word.is_empty() && line.contains(word));
        match signed.is_empty() {
            true => Fate::Succeeded,
            false if signed.iter().any(names_operand) => Fate::Failed,
            // The complaint may be another call's.
            false => Fate::Ran,
        }
    }
}

/// Whether it is a small tool that never fails without a complaint. A test or a search answers by its status alone.
fn says_when_it_fails(call: &Call) -> bool {
    match call.role() {
        Role::Silent => !call.is("test [ read source . wait which exit"),
        Role::Pager | Role::Editor => true,
        _ => call.is("ls") || call.edits_in_place() || (call.is("git") && is_among("add mv rm", call.subcommand())),
    }
}

/// An `exit 1` was not reached in a script that succeeded.
fn may_end_script(call: &Call, script: Fate) -> bool {
    call.is("exit") && (script != Fate::Succeeded || call.has("0") || call.arguments.is_empty())
}
