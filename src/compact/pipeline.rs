//! Runs the stages that suit an output, in order, and records what each saved.

use std::borrow::Cow;

use super::command::Kind;
use super::diagnostics::{self, Origin};
use super::limit::Subject;
use super::{Saving, Settings, chatter, frames, git, json, limit, logs, repeats, runners, search, terminal};
use crate::text::cut::{char_count, head};
use crate::{Cancel, Result};

/// More lines than this in one piece are a runaway loop, and looking for formats would take seconds.
const MOST_PARSED_LINES: usize = 800_000;
const REPORT_SAMPLE_CHARS: usize = 100_000;

/// Returns `None` if it has nothing to change.
type Stage<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    pub settings: &'a Settings,
    pub kind: Kind,
    /// What is left of the limit beside the marker and pi's status line.
    pub budget: usize,
    /// False for a piece of a larger output.
    pub is_whole: bool,
    /// True for the last pass over pieces, unless the output itself has what looks like our counts.
    pub has_our_counts: bool,
    pub cancel: &'a Cancel,
}

pub struct Reduced<'a> {
    pub text: Cow<'a, str>,
    /// Characters removed, by stage.
    pub savings: Vec<(&'static str, usize)>,
}

impl Pipeline<'_> {
    /// The part of the work that needs no marker.
    pub fn without_colour<'a>(&self, text: &'a str) -> Reduced<'a> {
        let mut output = Reduced::new(text);
        if self.settings.strip_ansi && !self.kind.is_data() {
            output.apply("ansi", terminal::strip_colour);
        }
        output
    }

    /// `is_oversized` says that the result would pass the limit, so data need not stay exact.
    pub fn run<'a>(&self, text: &'a str, is_oversized: bool) -> Result<Reduced<'a>> {
        // Colour goes first, or a second pass over the uncoloured text could judge differently.
        let (mut output, settings) = (self.without_colour(text), self.settings);
        if terminal::is_binary(&output.text) && (settings.strip_ansi || is_oversized) {
            output.apply("binary", |text| Some(terminal::without_binary(text)));
        }
        let is_log = settings.fold_logs && self.kind == Kind::File && logs::is_log(&output.text);
        if !self.kind.is_data() || is_log || (is_oversized && self.kind == Kind::Mixed) {
            self.clean(&mut output)?;
        }
        let is_json = json::is_json(&output.text);
        match self.kind {
            Kind::Filtered => {}
            _ if is_json => self.fit_data(&mut output, is_oversized)?,
            Kind::Report => self.read_report(&mut output)?,
            Kind::Mixed if is_oversized => self.read_report(&mut output)?,
            Kind::Script => {
                self.stage(&mut output, "repeats", settings.fold_repeated_lines, around_diffs(repeats::fold))?;
                self.fit_data(&mut output, is_oversized)?;
            }
            Kind::Matches => {
                let is_log = settings.fold_logs && is_oversized && logs::is_log(&output.text);
                self.stage(&mut output, "logs", is_log, |text| self.fold_logs(text))?;
                let group = |text: &str| search::hits::group(text, true, self.budget);
                self.stage(&mut output, "search", settings.group_search_output, group)?;
                let list = |text: &str| search::fold_listings(text, self.budget);
                self.stage(&mut output, "search", settings.group_search_output, list)?;
            }
            _ if is_log => self.stage(&mut output, "logs", true, |text| self.fold_logs(text))?,
            Kind::File if is_oversized && self.is_saved_report(text) => {
                return Pipeline { kind: Kind::Report, ..*self }.run(text, true);
            }
            _ => self.fit_data(&mut output, is_oversized)?,
        }
        let subject = match self.kind {
            Kind::File | Kind::Data if self.is_whole && output.savings.is_empty() => Subject::WholeData,
            Kind::File | Kind::Data if !is_log => Subject::Data,
            _ => Subject::Report,
        };
        self.stage(&mut output, "limit", is_oversized, |text| {
            limit::enforce(text, self.budget, subject, self.has_our_counts)
        })?;
        Ok(output)
    }

    /// Whether a file is mostly a test run's or a build's noise. Too long to show, it is best read as one.
    fn is_saved_report(&self, text: &str) -> bool {
        let sample = terminal::without_colour(head(text, REPORT_SAMPLE_CHARS));
        let halves = |stage: Stage| stage(&sample).is_some_and(|rest| rest.len() < sample.len() / 2);
        (self.settings.aggregate_test_output && halves(&runners::fold))
            || (self.settings.filter_build_output
                && (halves(&chatter::drop_progress) || halves(&|text| diagnostics::fold(text, Origin::Compiler))))
    }

    fn log_source(&self) -> logs::Source {
        logs::Source { is_data: matches!(self.kind, Kind::File | Kind::Data), has_our_counts: self.has_our_counts }
    }

    fn fold_logs(&self, text: &str) -> Option<String> {
        logs::fold(text, self.log_source())
    }

    fn clean(&self, output: &mut Reduced) -> Result<()> {
        // Colour can hide a diff. Once a diff shows, even its carriage returns are data.
        self.stage(output, "ansi", self.settings.strip_ansi, terminal::strip_colour)?;
        self.stage(output, "ansi", self.settings.strip_ansi, around_diffs(terminal::strip_escapes))?;
        self.stage(output, "progress", self.settings.collapse_progress, around_diffs(terminal::collapse_progress))
    }

    /// Each stage finds its own sections, so one output can hold a lint, a build and a test run.
    fn read_report(&self, output: &mut Reduced) -> Result<()> {
        let (settings, budget) = (self.settings, self.budget);
        let is_too_long = |output: &Reduced| head(&output.text, budget).len() < output.text.len();
        self.stage(output, "json", settings.summarize_json && is_too_long(output), |text| {
            json::summarize(text, budget)
        })?;
        if output.has("json") {
            return Ok(());
        }
        // A commit's message may quote any tool, and is not that tool's output.
        let is_history = git::is_history(&output.text);
        self.stage(output, "logs", settings.fold_logs && !is_history, around_diffs(|text| self.fold_logs(text)))?;
        if memchr::memchr_iter(b'\n', output.text.as_bytes()).count() > MOST_PARSED_LINES {
            return self.stage(output, "repeats", settings.fold_repeated_lines, repeats::fold);
        }
        let stages: [(&str, bool, Stage); 8] = [
            ("build", settings.filter_build_output, &chatter::drop_progress),
            ("build", settings.filter_build_output, &|text| diagnostics::fold(text, Origin::Compiler)),
            ("lint", settings.aggregate_linter_output, &|text| diagnostics::fold(text, Origin::Linter)),
            ("tests", settings.aggregate_test_output, &runners::fold),
            ("frames", settings.aggregate_test_output, &frames::fold),
            ("search", settings.group_search_output, &|text| search::hits::group(text, false, budget)),
            ("search", settings.group_search_output, &|text| search::fold_listings(text, budget)),
            ("repeats", settings.fold_repeated_lines, &repeats::fold),
        ];
        for (name, is_on, stage) in stages {
            self.stage(output, name, is_on && !is_history, around_diffs(stage))?;
        }
        self.stage(output, "git", settings.compact_git_output, git::fold)?;
        let is_list = is_history || output.has("search") || output.has("git");
        let is_long = is_too_long(output);
        let fold_floods = |text: &str| logs::fold_floods(text, self.log_source(), is_long);
        self.stage(output, "repeats", settings.fold_repeated_lines && !is_list, around_diffs(fold_floods))?;
        self.stage(output, "git", settings.compact_git_output, |text| git::diff::fit(text, budget))
    }

    /// Data is touched only when it cannot be shown whole.
    fn fit_data(&self, output: &mut Reduced, is_oversized: bool) -> Result<()> {
        let (settings, budget) = (self.settings, self.budget);
        let stages: [(&str, bool, Stage); 6] = [
            ("ansi", settings.strip_ansi, &terminal::strip_colour),
            ("progress", settings.collapse_progress, &|text| {
                terminal::has_redraws(text).then(|| terminal::collapse_progress(text))?
            }),
            ("json", settings.summarize_json, &|text| json::summarize(text, budget)),
            ("git", settings.compact_git_output, &|text| git::diff::fit(text, budget)),
            ("logs", settings.fold_logs, &around_diffs(|text| self.fold_logs(text))),
            ("repeats", settings.fold_repeated_lines, &around_diffs(repeats::fold)),
        ];
        for (name, is_on, stage) in stages {
            let is_too_long = is_oversized && head(&output.text, budget).len() < output.text.len();
            self.stage(output, name, is_on && is_too_long, stage)?;
        }
        Ok(())
    }

    fn stage(
        &self,
        output: &mut Reduced,
        name: &'static str,
        is_on: bool,
        stage: impl FnOnce(&str) -> Option<String>,
    ) -> Result<()> {
        if is_on {
            output.apply(name, stage);
        }
        self.cancel.check()
    }
}

/// Runs `stage` on what lies between diffs.
fn around_diffs(stage: impl Fn(&str) -> Option<String>) -> impl Fn(&str) -> Option<String> {
    move |text| {
        let diffs = git::diff::ranges(text);
        if diffs.is_empty() {
            return stage(text);
        }
        let (mut result, mut from) = (String::with_capacity(text.len()), 0);
        for diff in diffs.into_iter().chain(std::iter::once(text.len()..text.len())) {
            let between = &text[from..diff.start];
            result.push_str(stage(between).as_deref().unwrap_or(between));
            from = diff.end;
            result.push_str(&text[diff]);
        }
        Some(result)
    }
}

impl<'a> Reduced<'a> {
    fn has(&self, stage: &str) -> bool {
        self.savings.iter().any(|&(name, _)| name == stage)
    }

    fn new(text: &'a str) -> Self {
        Self { text: text.into(), savings: Vec::new() }
    }

    /// Takes a stage's result only if it is shorter.
    fn apply(&mut self, name: &'static str, stage: impl FnOnce(&str) -> Option<String>) {
        let Some(text) = stage(&self.text) else { return };
        let saved = char_count(&self.text).saturating_sub(char_count(&text));
        if saved > 0 {
            self.savings.push((name, saved));
            self.text = text.into();
        }
    }

    /// Splits `total` among the stages by what each removed. The stages may have worked on more
    /// than pi would have sent, and the marker has a cost, so their own figures would overstate.
    pub fn shares_of(&self, total: i64) -> Vec<Saving> {
        let mut shares: Vec<Saving> = Vec::new();
        let removed: i128 = self.savings.iter().map(|&(_, saved)| saved as i128).sum();
        for &(name, saved) in &self.savings {
            let saved = (i128::from(total) * saved as i128 / removed) as i64;
            match shares.iter_mut().find(|share| share.name == name) {
                Some(share) => share.saved += saved,
                None => shares.push(Saving { name, saved }),
            }
        }
        let remainder = total - shares.iter().map(|share| share.saved).sum::<i64>();
        match shares.iter_mut().max_by_key(|share| share.saved) {
            Some(largest) => largest.saved += remainder,
            None => shares.push(Saving { name: "limit", saved: total }),
        }
        shares
    }
}
