//! What a run of tests, a build or a linter checks, apart from how the command was spelled.

use std::collections::{BTreeMap, BTreeSet};

use regex::regex;

use super::call::{Argument, Call};
use super::paths::{identity, resolve};
use super::programs::{Checker, NEUTRAL, Operands, Program, Role, is_among};

/// What a package manager does itself. Any other word is one of the package's scripts.
const PACKAGE_COMMANDS: &str = "install i ci add remove uninstall update upgrade publish pack link view info ls list \
    why outdated audit init create version config cache login whoami help search prune dedupe rebuild pkg";
/// Options that add to what is checked.
const WIDENING: &str = "--workspace --workspaces --all --all-targets --recursive -race";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Check {
    /// Such as `pytest`, `cargo test` or `npm run lint`.
    pub runner: String,
    /// Absolute paths and test ids. With none named, the folder. One that ends in `/.` has nothing below it.
    pub targets: BTreeSet<String>,
    tasks: BTreeSet<String>,
    /// The values of each option that selects a part. Names of tests are under the empty name.
    narrowing: BTreeMap<String, BTreeSet<String>>,
    widening: BTreeSet<String>,
    /// Any other option may change what is checked, so these have to be the same.
    options: BTreeSet<(String, String)>,
}

impl Check {
    pub(super) fn of(call: &Call, folder: &str) -> Option<Self> {
        let mut operands: Vec<&str> = call.operands().map(|(_, word)| word).collect();
        let is_node_test = call.is("node") && call.has("--test");
        let Role::Checker(checker) = (if is_node_test { Program::named("jest") } else { call.program }).role else {
            return None;
        };
        let mut check = Self {
            runner: take_runner(call, checker, &mut operands)?,
            targets: BTreeSet::new(),
            tasks: BTreeSet::new(),
            narrowing: BTreeMap::new(),
            widening: BTreeSet::new(),
            options: BTreeSet::new(),
        };
        for (_, argument) in call.parsed() {
            if let Argument::Option(name, value) = argument {
                check.add_option(call, checker, name, value);
            }
        }
        let folder = resolve(folder, call.folder_option(usize::MAX).unwrap_or("."));
        if checker.operands == Operands::Packages && operands.is_empty() {
            operands.push(".");
        }
        operands.into_iter().for_each(|operand| check.add_operand(checker.operands, &folder, operand));
        if check.targets.is_empty() {
            check.targets.insert(folder);
        }
        check.targets = check.targets.iter().map(|path| identity(path).into_owned()).collect();
        Some(check)
    }

    /// A variable can select tests as an option does, as in `TESTS=refund make test`.
    pub(super) fn with_variables(mut self, assignments: &[String]) -> Self {
        let variables = assignments.iter().filter_map(|assignment| assignment.split_once('='));
        for (name, value) in
            variables.filter(|(name, _)| regex!("(?i)test|filter|only|spec|grep|tags|suite|pkg").is_match(name))
        {
            self.narrowing.entry(name.to_owned()).or_default().insert(value.to_owned());
        }
        self
    }

    /// The runner with its tasks, such as `make lint test`.
    pub fn name(&self) -> String {
        [&self.runner].into_iter().chain(&self.tasks).cloned().collect::<Vec<_>>().join(" ")
    }

    fn add_option(&mut self, call: &Call, checker: Checker, name: &str, value: &str) {
        let is_neutral = |name: &str| is_among(NEUTRAL, name) || is_among(checker.neutral, name);
        // `-j8`, and `-xvs` for three options.
        let letters = name.trim_end_matches(|char: char| char.is_ascii_digit()).get(1..).unwrap_or_default();
        let is_neutral_cluster =
            !letters.starts_with('-') && letters.chars().all(|char| is_neutral(&format!("-{char}")));
        if is_among(checker.narrowing, name) && (!value.is_empty() || !is_among(WIDENING, name)) {
            self.narrowing.entry(name.to_owned()).or_default().insert(value.to_owned());
        } else if is_among(WIDENING, name) {
            self.widening.insert(name.to_owned());
        } else if !(name == "--" || is_neutral(name) || is_neutral_cluster || is_among(call.program.chdir, name)) {
            self.options.insert((name.to_owned(), value.to_owned()));
        }
    }

    fn add_operand(&mut self, operands: Operands, folder: &str, word: &str) {
        match operands {
            Operands::Paths | Operands::Script => self.targets.insert(resolve(folder, word)),
            Operands::Packages => self.targets.insert(match word.strip_suffix("...") {
                Some(root) => resolve(folder, root),
                None => format!("{}/.", resolve(folder, word)),
            }),
            Operands::Names => self.narrowing.entry(String::new()).or_default().insert(word.to_owned()),
            // The number of `make -j 8`.
            Operands::Tasks if word.parse::<u32>().is_ok() => false,
            Operands::Tasks if word.contains('=') => self.options.insert((word.to_owned(), String::new())),
            Operands::Tasks => self.tasks.insert(word.to_owned()),
        };
    }

    /// Whether this run, by passing, shows that `other` would pass. In doubt it does not.
    pub fn covers(&self, other: &Self) -> bool {
        let includes = |outer: &String, inner: &String| {
            let is_below = |rest: &str| rest.is_empty() || outer.ends_with('/') || rest.starts_with(['/', ':', '[']);
            inner.strip_prefix(outer.as_str()).is_some_and(is_below)
        };
        // A task is defined by the folder that it runs in, and no task is the default one.
        let has_tasks = match other.tasks.is_empty() {
            true => self.tasks.is_empty(),
            false => self.tasks.is_superset(&other.tasks) && self.targets == other.targets,
        };
        self.runner == other.runner
            && self.options == other.options
            && has_tasks
            && self.widening.is_superset(&other.widening)
            && self.narrowing.iter().all(|(name, values)| other.narrowing.get(name) == Some(values))
            && other.targets.iter().all(|inner| self.targets.iter().any(|outer| includes(outer, inner)))
    }
}

/// Takes the subcommand or the script's name off the operands. `None` if the call checks nothing.
fn take_runner(call: &Call, checker: Checker, operands: &mut Vec<&str>) -> Option<String> {
    let mut take = |words: &str| {
        let is_wanted = operands.first().is_some_and(|first| words.is_empty() || is_among(words, first));
        is_wanted.then(|| operands.remove(0))
    };
    if call.has("--help -h --version --collect-only --co --list --listTests --no-run --dry-run") {
        return None;
    }
    if checker.operands == Operands::Script {
        let is_explicit = take("run run-script").is_some();
        return match take("")? {
            "test" if call.is("bun") && !is_explicit => Some("bun test".to_owned()),
            "t" if !is_explicit => Some("npm run test".to_owned()),
            script => (is_explicit || !is_among(PACKAGE_COMMANDS, script)).then(|| format!("npm run {script}")),
        };
    }
    let subcommand = if checker.subcommands.is_empty() { None } else { Some(take(checker.subcommands)?) };
    if call.is("vitest mise unittest") || subcommand == Some("nextest") {
        take("run discover");
    }
    Some(subcommand.map_or_else(|| call.name.clone(), |subcommand| format!("{} {subcommand}", call.name)))
}
