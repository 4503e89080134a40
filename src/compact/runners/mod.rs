//! Test results. Each runner's file gives its lines a [`Role`]; what to keep is decided here, once.

mod behave;
mod bun;
mod cargo;
mod code_frame;
mod coverage;
mod ctest;
pub mod details;
mod dotnet;
mod go;
mod gradle;
mod jest;
mod maven;
mod minitest;
mod mocha;
mod nextest;
mod node;
mod phpunit;
mod playwright;
mod pytest;
mod rspec;
mod tap;
mod unittest;
mod unknown;
mod vitest;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern::{Pattern, has_any};
use super::shape::shape_of;
use super::sheet::{Sheet, indent_of, is_blank};

static RUNNERS: &[&Runner] = &[
    &behave::RUNNER,
    &bun::RUNNER,
    &cargo::RUNNER,
    &ctest::RUNNER,
    &dotnet::RUNNER,
    &go::RUNNER,
    &gradle::RUNNER,
    &jest::RUNNER,
    &maven::RUNNER,
    &minitest::RUNNER,
    &mocha::RUNNER,
    &nextest::RUNNER,
    &node::RUNNER,
    &phpunit::RUNNER,
    &playwright::RUNNER,
    &pytest::RUNNER,
    &rspec::RUNNER,
    &tap::RUNNER,
    &unittest::RUNNER,
    &vitest::RUNNER,
];

/// Later failures keep their name, place, message and values, and their source only if it is new.
const FAILURES_IN_FULL: usize = 5;

pub struct Runner {
    /// Text that only this runner prints. Its patterns apply to an output that has any of it.
    signs: &'static [&'static str],
    /// Passing tests, banners and advice.
    noise: Pattern,
    /// The heading of a failure's details. Its group is the test's name.
    failure: Pattern,
    /// A line that says no more than that the test in its group failed.
    mention: Pattern,
    /// For what cannot be told from one line.
    read: Option<fn(&mut Results)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role<'a> {
    /// Totals, messages, values, and whatever is not understood. It stays.
    Unknown,
    Noise,
    Failure(&'a str),
    Mention(&'a str),
    /// The source line that failed, or the assertion's stock wording.
    Source,
}

struct Results<'a> {
    sheet: Sheet<'a>,
    roles: Vec<Role<'a>>,
    in_details: Vec<bool>,
}

pub fn fold(text: &str) -> Option<String> {
    let sheet = Sheet::new(text);
    let mut results =
        Results { roles: vec![Role::Unknown; sheet.len()], in_details: details::find(text, &sheet), sheet };
    for runner in RUNNERS.iter().filter(|runner| has_any(text, runner.signs)) {
        results.classify(runner);
    }
    coverage::read(text, &mut results);
    unknown::read(&mut results);
    results.render()
}

impl<'a> Results<'a> {
    fn classify(&mut self, runner: &Runner) {
        let lines = self.sheet.lines.iter().zip(&self.in_details);
        for ((line, &is_detail), role) in lines.zip(&mut self.roles).filter(|(_, role)| **role == Role::Unknown) {
            if runner.noise.is_match(line) && (!is_detail || details::TRIMMINGS.is_match(line)) {
                *role = Role::Noise;
            } else if let Some(name) = runner.failure.group(line) {
                *role = Role::Failure(name);
            } else if let Some(name) = runner.mention.group(line).filter(|_| !is_detail) {
                *role = Role::Mention(name);
            }
        }
        if let Some(read) = runner.read {
            read(self);
        }
    }

    /// Gives `role` to the unclaimed lines that match.
    fn assign(&mut self, role: Role<'a>, pattern: &Pattern) {
        let unclaimed = self.sheet.lines.iter().zip(&mut self.roles).filter(|(_, role)| **role == Role::Unknown);
        unclaimed.filter(|(line, _)| pattern.is_match(line)).for_each(|(_, unclaimed)| *unclaimed = role);
    }

    /// Drops the name of a suite, as `heading` describes it, if only noise is indented under it.
    fn drop_empty_suites(&mut self, heading: &Pattern) {
        for at in (1..self.sheet.len()).rev().filter(|&at| heading.is_match(self.sheet.line(at - 1))) {
            let depth = indent_of(self.sheet.line(at - 1));
            let under = (at..self.sheet.len()).take_while(|&at| indent_of(self.sheet.line(at)) > depth);
            if under.map(|at| self.roles[at] == Role::Noise).reduce(|all, is_noise| all && is_noise) == Some(true) {
                self.roles[at - 1] = Role::Noise;
            }
        }
    }

    /// The tests whose details are here, so that a bare mention adds nothing. Runners qualify names
    /// in one place and not in another, so a short name counts only if each of its bearers has details.
    fn detailed(&self) -> FxHashSet<&'a str> {
        let mut tests = FxHashMap::<&str, (usize, FxHashSet<&str>)>::default();
        for role in &self.roles {
            match *role {
                Role::Failure(name) => tests.entry(short_name(name)).or_default().0 += 1,
                Role::Mention(name) => _ = tests.entry(short_name(name)).or_default().1.insert(name),
                _ => {}
            }
        }
        tests.into_iter().filter(|(_, (details, names))| *details >= names.len()).map(|(name, _)| name).collect()
    }

    fn render(mut self) -> Option<String> {
        let (detailed, last, mut failures) = (self.detailed(), self.sheet.last_with_text(), 0);
        // A run that was cut short has no totals, and only its last line shows how far it got.
        let is_said = |at: usize| self.roles[at] == Role::Unknown && !is_blank(self.sheet.line(at));
        let mut sources = FxHashSet::default();
        let end = if (last.saturating_sub(4)..last).any(is_said) { last + 1 } else { last };
        for (at, role) in self.roles.into_iter().enumerate().take(end) {
            match role {
                Role::Failure(_) => failures += 1,
                Role::Noise => self.sheet.drop(at),
                Role::Source
                    if !sources.insert(shape_of(self.sheet.line(at), |_| {})) && failures > FAILURES_IN_FULL =>
                {
                    self.sheet.drop(at)
                }
                Role::Mention(name) if detailed.contains(short_name(name)) => self.sheet.drop(at),
                _ => {}
            }
        }
        self.sheet.finish()
    }
}

fn short_name(name: &str) -> &str {
    [" › ", " > ", "::"].iter().fold(name, |name, separator| name.rsplit(separator).next().unwrap_or(name))
}
