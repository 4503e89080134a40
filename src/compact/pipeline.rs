//! Reads an output into a document, and lets the stages that suit it mark it in turn.

use std::borrow::Cow;
use std::sync::Arc;

use bumpalo::Bump;

use super::budget::{self, Failure, Limit, Subject};
use super::command::Command;
use super::document::{Document, Protection};
use super::filter::{self, Filter};
use super::parsers::{self, hits, paths};
use super::settings::Settings;
use super::shape::shape_of;
use super::stage::Stage;
use super::{diff, repeats, terminal};
use crate::shell::Kind;
use crate::text::cut::head;
use crate::{Cancel, Result};
use rustc_hash::FxHashSet;

/// More lines than this in one piece are a runaway loop, and looking for formats would take seconds.
const MOST_PARSED_LINES: usize = 800_000;
/// This much of a file tells whether it is a saved report.
const REPORT_SAMPLE_CHARS: usize = 100_000;
/// A log of this many times the limit will be folded whatever the filters find in it.
const LONG_LOG_FACTOR: usize = 8;

type Step<'s> = &'s dyn Fn(&mut Document);

/// All that the stages need to know about one output.
#[derive(Clone, Copy)]
pub struct Pipeline<'p> {
    pub settings: &'p Settings,
    pub command: &'p Command<'p>,
    pub filters: &'p [Arc<Filter>],
    /// What is left of the limit beside the marker and pi's status line.
    pub budget: usize,
    /// How far the names, places and messages of failures may take the document past `budget`.
    pub ceiling: usize,
    pub has_failed: bool,
    pub cancel: &'p Cancel,
}

impl Pipeline<'_> {
    /// The part of the work that needs no marker.
    pub fn without_colour<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.is_on(Stage::Ansi) && !self.command.kind.is_data() {
            terminal::without_colour(text)
        } else {
            text.into()
        }
    }

    /// `text` starts in line `first_number`. `is_oversized` says that it passes the limit, so that data
    /// need not stay exact and more than noise may go.
    pub fn run<'a>(
        &self,
        arena: &'a Bump,
        text: &'a str,
        first_number: u32,
        is_oversized: bool,
    ) -> Result<Document<'a>> {
        let is_exact = self.command.kind.is_data() && !is_oversized;
        let plain = match (self.is_on(Stage::Ansi) && !is_exact).then(|| terminal::without_colour(text)) {
            Some(Cow::Owned(plain)) => arena.alloc_str(&plain),
            _ => text,
        };
        let mut document = Document::new(arena, plain, first_number);
        if plain.len() < text.len() {
            let colour = document.rule(Stage::Ansi, "colour", Protection::Pinned);
            document.credit(colour, (text.len() - plain.len()) as i64);
            terminal::mark_red(&mut document, text);
        }
        if terminal::is_binary(plain) && (self.is_on(Stage::Binary) || is_oversized) {
            terminal::remove_binary(&mut document, plain);
        }
        if is_exact {
            return Ok(document);
        }

        let kind = match self.command.kind {
            Kind::File if self.is_saved_report(plain)? => Kind::Report,
            kind => kind,
        };
        diff::protect(&mut document);
        parsers::protect_messages(&mut document);
        let is_log = is_oversized && budget::is_log(document.lines);
        if !matches!(kind, Kind::File | Kind::Data) || is_log || terminal::has_redraws(plain) {
            self.clean(&mut document, plain);
        }
        let is_json = budget::is_json(plain);
        let reads_tools = matches!(kind, Kind::Report | Kind::Mixed) && !is_json;
        let filters = if reads_tools { filter::recognise(plain, self.command, self.filters)? } else { Vec::new() };
        filter::protect(&mut document, &filters)?;
        // A long log is folded first, which spares the filters nearly all of its lines.
        if is_log && kind != Kind::Filtered && self.is_on(Stage::Logs) && plain.len() / LONG_LOG_FACTOR > self.budget {
            budget::fold_logs(&mut document, self.budget);
        }
        self.cancel.check()?;
        if document.lines.len() <= MOST_PARSED_LINES {
            filter::apply(&mut document, &filters, self.command, self.settings, true)?;
        }
        self.cancel.check()?;
        let is_search = kind == Kind::Matches && self.is_on(Stage::Search) && !is_json && !is_log;
        let files = if is_search { hits::group(&mut document, true) } else { Vec::new() };
        if is_search && self.command.runs("rg") {
            paths::group(&mut document);
        }
        let may_repeat = matches!(kind, Kind::Report | Kind::Script) || (is_oversized && kind != Kind::Filtered);
        if may_repeat && !is_json && self.is_on(Stage::Repeats) {
            repeats::fold(&mut document);
        }
        if is_oversized && !document.fits(self.budget) {
            self.fit(&mut document, plain, kind, &files)?;
        }
        Ok(document)
    }

    /// Each step runs only while the document is still too long.
    fn fit(&self, document: &mut Document, text: &str, kind: Kind, files: &[hits::File]) -> Result<()> {
        let budget = self.budget;
        let subject = self.subject(document, kind);
        let is_sorted = subject == Subject::Sorted;
        let is_source = matches!(kind, Kind::File | Kind::Data | Kind::Mixed);
        // Events come first, because the output that they carry tells of the failures.
        let has_events = kind != Kind::Filtered && self.is_on(Stage::Json) && budget::keep_failed_events(document);
        let failures = if has_events { budget::find_failures(document) } else { self.failures(document, kind) };
        let steps: [(Stage, Step); 8] = [
            (Stage::Json, &|document| budget::summarize_json(document, text, budget)),
            (Stage::Git, &|document| diff::fit(document, budget)),
            (Stage::Logs, &|document| budget::fold_logs(document, budget)),
            (Stage::Search, &|document| {
                let found = if kind == Kind::Matches { Vec::new() } else { hits::group(document, false) };
                budget::cap_hits(document, if kind == Kind::Matches { files } else { &found }, budget);
            }),
            (Stage::Search, &|document| {
                if files.is_empty() && self.command.searches() {
                    budget::keep_every_file(document, budget);
                }
            }),
            (Stage::Search, &|document| paths::fit(document, budget)),
            (Stage::Limit, &|document| budget::sample_tables(document, is_sorted, budget)),
            (Stage::Repeats, &|document| {
                if !is_sorted && !is_source && kind != Kind::Matches {
                    budget::fold_floods(document, budget);
                }
            }),
        ];
        for (stage, step) in steps {
            self.cancel.check()?;
            if kind != Kind::Filtered && self.is_on(stage) && !document.fits(budget) {
                step(document);
            }
        }
        self.rank(document, subject, &failures);
        self.cancel.check()
    }

    /// The last step alone, for a document that was put together from pieces.
    pub fn limit(&self, document: &mut Document) {
        let failures = self.failures(document, self.command.kind);
        self.rank(document, self.subject(document, self.command.kind), &failures);
    }

    fn rank(&self, document: &mut Document, subject: Subject, failures: &[Failure]) {
        if !document.fits(self.budget) {
            budget::shorten_failures(document, failures, self.budget);
        }
        if document.fits(self.budget) {
            return;
        }
        // If not even the ceiling holds them all, each different message comes before any that repeats one.
        let mut messages = FxHashSet::default();
        let mut in_order: Vec<&Failure> = failures.iter().collect();
        in_order.sort_by_cached_key(|failure| {
            !messages.insert(failure.message.map(|at| shape_of(document.lines[at], |_| {})))
        });
        let essentials: Vec<&[usize]> = in_order.iter().map(|failure| &failure.essentials[..]).collect();
        let limit = Limit {
            chars: self.budget,
            lines: usize::MAX,
            essentials: &essentials,
            most_chars: self.ceiling,
            subject,
            stage: Stage::Limit,
        };
        budget::enforce(document, limit);
    }

    /// A failure comes first: whatever else the command line asked for, its cause is what the model needs.
    fn subject(&self, document: &Document, kind: Kind) -> Subject {
        match kind {
            Kind::Report | Kind::Mixed | Kind::Script | Kind::Filtered if self.has_failed => Subject::Failure,
            _ if self.command.is_sorted || budget::is_commit_log(document.lines) => Subject::Sorted,
            Kind::Report | Kind::Script | Kind::Filtered => Subject::Report,
            _ if budget::is_log(document.lines) => Subject::Report,
            Kind::File if self.command.names_log() => Subject::Report,
            _ => Subject::Data,
        }
    }

    /// Most files, searches and servers' logs only quote failures, and a result does not grow for those.
    fn failures(&self, document: &mut Document, kind: Kind) -> Vec<Failure> {
        let is_a_run = match kind {
            Kind::File => self.command.names_log(),
            Kind::Data | Kind::Matches => self.command.runs_check(),
            _ => true,
        };
        if is_a_run && !budget::is_log(document.lines) { budget::find_failures(document) } else { Vec::new() }
    }

    fn is_on(&self, stage: Stage) -> bool {
        self.settings.is_on(stage)
    }

    /// Whether a file is mostly a test run's or a build's noise. Too long to show, it is best read as one.
    fn is_saved_report(&self, text: &str) -> Result<bool> {
        let arena = Bump::new();
        let sample = head(text, REPORT_SAMPLE_CHARS);
        let mut document = Document::new(&arena, sample, 1);
        let filters = filter::recognise(sample, self.command, self.filters)?;
        filter::protect(&mut document, &filters)?;
        filter::apply(&mut document, &filters, self.command, self.settings, true)?;
        Ok(document.savings().map(|(_, saved)| saved).sum::<usize>() > sample.len() / 2)
    }

    fn clean(&self, document: &mut Document, text: &str) {
        let has_escapes = self.is_on(Stage::Ansi) && terminal::has_escapes(text);
        if has_escapes {
            let rule = document.rule(Stage::Ansi, "escapes", Protection::Quoted);
            document.redraw(rule, terminal::strip_escapes);
        }
        if self.is_on(Stage::Progress) && (has_escapes || text.contains('\r')) {
            let rule = document.rule(Stage::Progress, "redraws", Protection::Quoted);
            document.redraw(rule, terminal::collapse_progress);
        }
    }
}
