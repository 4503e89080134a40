//! A command as a flat list of the programs that it runs here, each with its circumstances.

use super::call::Call;
use super::outcome::{Fate, Outcome};
use super::paths::resolve;
use super::tree::{Body, Group, Joint, Pipeline, Stage};

/// No system goes into a longer folder, and a thousand `cd`s would otherwise fill the memory with paths.
const LONGEST_PATH: usize = 1_024;

pub struct Step<'a> {
    pub stage: &'a Stage,
    /// Where the program runs, which a wrapper may have changed.
    pub folder: String,
    pub place: Place,
    pub fate: Fate,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// Its input comes from a pipe.
    pub is_fed: bool,
    /// Its output goes into a pipe, a file or a substitution.
    pub is_diverted: bool,
    /// It goes to a file, or through a filter that may leave out its last lines.
    pub is_filtered: bool,
    pub is_substituted: bool,
    /// The command can succeed although this failed, or did not run.
    pub is_status_hidden: bool,
    pub is_background: bool,
}

/// What one statement leaves for the next.
#[derive(Clone, Default)]
struct Shell {
    folder: String,
    earlier_folders: Vec<String>,
    exits_on_error: bool,
    has_pipefail: bool,
}

/// The steps in the order in which they start, and the working directory at the end.
pub fn steps<'a>(pipelines: &'a [Pipeline], cwd: &str, outcome: &Outcome) -> (Vec<Step<'a>>, String) {
    let mut walker = Walker { outcome, steps: Vec::new() };
    let mut shell = Shell { folder: cwd.to_owned(), ..Shell::default() };
    walker.walk(pipelines, Place::default(), outcome.fate, &mut shell);
    (walker.steps, shell.folder)
}

struct Walker<'a, 'o> {
    outcome: &'o Outcome<'o>,
    steps: Vec<Step<'a>>,
}

impl<'a> Walker<'a, '_> {
    fn walk(&mut self, pipelines: &'a [Pipeline], outer: Place, whole: Fate, shell: &mut Shell) {
        let endings = endings(pipelines);
        let fates = self.outcome.of_script(pipelines, whole);
        for (at, pipeline) in pipelines.iter().enumerate() {
            let is_fallback = at > 0 && pipelines[at - 1].joint == Joint::Or;
            let stops_shell = shell.exits_on_error && pipeline.joint == Joint::Then;
            let is_hidden = is_fallback || pipeline.is_negated || !(endings[at].decides_status || stops_shell);
            for (position, stage) in pipeline.stages.iter().enumerate() {
                let is_piped = position + 1 < pipeline.stages.len();
                let is_background = outer.is_background || endings[at].is_background || detaches(stage);
                let keeps_end = |later: &Stage| {
                    later.call().is_some_and(|call| call.is("tail tee cat out-string") || call.has("-Last"))
                };
                let is_filtered = stage.output.is_some() || !pipeline.stages[position + 1..].iter().all(keeps_end);
                let place = Place {
                    is_filtered: outer.is_filtered || is_filtered,
                    is_fed: outer.is_fed || position > 0,
                    is_diverted: outer.is_diverted || is_piped || stage.output.is_some(),
                    is_substituted: outer.is_substituted,
                    is_status_hidden: outer.is_status_hidden
                        || is_hidden
                        || is_background
                        || (is_piped && !shell.has_pipefail),
                    is_background,
                };
                let fate = match fates[at] {
                    // `make || exit 1` passed, if the script did.
                    Fate::Ran if whole == Fate::Succeeded && !place.is_status_hidden => Fate::Succeeded,
                    fate if is_piped => self.outcome.of_piped(stage, fate, !place.is_status_hidden),
                    fate => fate,
                };
                self.enter(stage, place, fate, shell);
            }
        }
    }

    fn enter(&mut self, stage: &'a Stage, place: Place, fate: Fate, shell: &mut Shell) {
        let folder =
            stage.folder.as_ref().map_or_else(|| shell.folder.clone(), |folder| resolve(&shell.folder, folder));
        let subshell = || Shell { folder: folder.clone(), earlier_folders: Vec::new(), ..*shell };
        // The stage's status says nothing of how its substitutions, or the rounds of its loop, ended.
        let started = if matches!(fate, Fate::NotRun | Fate::Perhaps) { fate } else { Fate::Ran };
        for inner in &stage.substitutions {
            let place = Place { is_diverted: true, is_substituted: true, is_status_hidden: true, ..Place::default() };
            self.walk(inner, place, started, &mut subshell());
        }
        self.steps.push(Step { stage, folder: folder.clone(), place, fate });
        let hidden = Place { is_status_hidden: true, ..place };
        match &stage.body {
            Body::Call(_) if matches!(fate, Fate::Failed | Fate::NotRun) => {}
            Body::Call(call) => shell.run(call),
            Body::Group(Group::Subshell, inner) => self.walk(inner, place, fate, &mut subshell()),
            Body::Group(Group::Braces, inner) => self.walk(inner, place, fate, shell),
            Body::Group(Group::Branch, inner) if fate != Fate::NotRun => self.walk(inner, hidden, Fate::Perhaps, shell),
            Body::Group(_, inner) => self.walk(inner, hidden, started, shell),
            Body::Unread => {}
        }
    }
}

#[derive(Clone, Copy)]
struct Ending {
    /// If the pipeline fails, so does the script.
    decides_status: bool,
    is_background: bool,
}

fn endings(pipelines: &[Pipeline]) -> Vec<Ending> {
    let is_waited_for = pipelines.iter().any(|pipeline| first_call(pipeline).is_some_and(|call| call.is("wait")));
    let mut endings = vec![Ending { decides_status: true, is_background: false }; pipelines.len()];
    for (at, pipeline) in pipelines.iter().enumerate().rev() {
        let next = endings.get(at + 1).copied();
        let gives_up = || first_call(&pipelines[at + 1]).is_some_and(|call| call.is("exit") && !call.has("0"));
        endings[at] = match (pipeline.joint, next) {
            (Joint::Background, _) => Ending { decides_status: false, is_background: !is_waited_for },
            (_, None) => continue,
            (Joint::Then, _) => Ending { decides_status: false, is_background: false },
            (Joint::And, Some(next)) => next,
            (Joint::Or, Some(next)) => Ending { decides_status: gives_up(), ..next },
        };
    }
    endings
}

fn first_call(pipeline: &Pipeline) -> Option<&Call> {
    pipeline.stages.first()?.call()
}

/// Whether the stage leaves something running without a `&`. `nohup` alone does not: it waits.
fn detaches(stage: &Stage) -> bool {
    let starts_job = |call: &Call| match call.name.as_str() {
        "tmux" => call.has("new new-session new-window") && call.has("-d -ds -dP"),
        "screen" => call.arguments.iter().any(|word| word.starts_with("-dm")),
        "docker" | "podman" | "docker-compose" => call.has("run up") && call.has("-d --detach -dit -itd -dp"),
        _ => false,
    };
    stage.is_wrapped_in("setsid") || stage.call().is_some_and(starts_job)
}

impl Shell {
    fn run(&mut self, call: &Call) {
        match call.name.as_str() {
            "popd" | "cd" if call.is("popd") || call.has("-") => {
                self.folder = self.earlier_folders.pop().unwrap_or_else(|| self.folder.clone());
            }
            "cd" | "pushd" | "set-location" => {
                let target = call.operands().last().map_or("~", |(_, word)| word);
                let folder = resolve(&self.folder, target);
                if folder.len() <= LONGEST_PATH {
                    self.earlier_folders.push(std::mem::replace(&mut self.folder, folder));
                }
            }
            "set" => {
                self.exits_on_error = call.sets_option('e').unwrap_or(self.exits_on_error);
                self.has_pipefail = call.sets_option('o').filter(|_| call.has("pipefail")).unwrap_or(self.has_pipefail);
            }
            _ => {}
        }
    }
}
