//! What filters and their parsers take each line to be. What then goes is decided here, once.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compact::document::{Document, Lines, Protection, Role, Rule, indent_of, is_blank, line_span};
use crate::compact::pattern::Pattern;
use crate::compact::shape::shape_of;
use crate::compact::stage::Stage;

/// Later failures keep their name, place, message and values, and their source only if it is new.
pub const FAILURES_IN_FULL: usize = 5;

/// What a line is. A failure and a mention carry the name of their test.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim<'a> {
    /// Totals, messages, values, and whatever is not understood. It stays.
    None,
    Noise,
    Pass,
    Failure(&'a str),
    Mention(&'a str),
    /// The source line that failed, or the assertion's stock wording.
    Source,
}

/// The claims on one document, until [`Claims::settle`] acts on them.
pub struct Claims<'a, 'd> {
    pub document: &'d mut Document<'a>,
    pub lines: Lines<'a>,
    /// Who makes the next claims.
    pub rule: Rule,
    /// Filled at the first claim, since most outputs get none.
    claims: Vec<(Claim<'a>, Rule)>,
}

impl<'a, 'd> Claims<'a, 'd> {
    pub fn new(document: &'d mut Document<'a>) -> Self {
        let rule = document.rule(Stage::Filter, "", Protection::Open);
        Self { lines: document.lines, document, rule, claims: Vec::new() }
    }

    pub fn get(&self, at: usize) -> Claim<'a> {
        self.claims.get(at).map_or(Claim::None, |&(claim, _)| claim)
    }

    /// Has no effect on a line that is protected from the present rule.
    pub fn set(&mut self, at: usize, claim: Claim<'a>) {
        if self.document.is_free(at, self.rule) {
            self.claims.resize(self.lines.len(), (Claim::None, self.rule));
            self.claims[at] = (claim, self.rule);
        }
    }

    pub fn set_all(&mut self, lines: Range<usize>, claim: Claim<'a>) {
        lines.for_each(|at| self.set(at, claim));
    }

    pub fn is_quoted(&self, at: usize) -> bool {
        self.document.protection(at) > Protection::Open
    }

    /// Puts one note in the place of `lines`, which need not be neighbours. `what` they are is in the plural.
    pub fn sum_up(&mut self, lines: &[usize], what: &str) {
        if let [first, .., last] = *lines {
            let span = line_span(self.document.number(first), self.document.number(last));
            self.document.rewrite(first, &format!("[… {} {what} cut in lines {span}]", lines.len()), self.rule);
            lines[1..].iter().for_each(|&at| self.document.drop(at, self.rule));
        }
    }

    pub fn keep_passes_if_few(&mut self, few: usize) {
        if self.claims.iter().filter(|(claim, _)| *claim == Claim::Pass).count() <= few {
            self.claims
                .iter_mut()
                .filter(|(claim, _)| *claim == Claim::Pass)
                .for_each(|(claim, _)| *claim = Claim::None);
        }
    }

    fn all_go(&self, lines: impl Iterator<Item = usize>) -> bool {
        let mut lines = lines.peekable();
        lines.peek().is_some() && lines.all(|at| matches!(self.get(at), Claim::Noise | Claim::Pass))
    }

    /// Drops a `heading` if all that is indented under it goes.
    pub fn drop_empty_suites(&mut self, heading: &Pattern) {
        let lines = self.lines;
        for at in (0..lines.len()).rev().filter(|&at| heading.is_match(lines[at])) {
            let is_under = |line: &str| indent_of(line) > indent_of(lines[at]);
            let end = lines.end_of(at + 1, |line| is_blank(line) || is_under(line));
            // What a test prints is not indented, and its suite goes on below that.
            let after_prints = lines.end_of(end, |line| indent_of(line) == 0 && !is_blank(line));
            let is_interrupted = indent_of(lines[at]) > 0 && is_under(lines.line(after_prints));
            let has_tests = (at + 1..end).any(|under| self.get(under) == Claim::Pass);
            if has_tests && !is_interrupted && self.all_go((at + 1..end).filter(|&under| !is_blank(lines[under]))) {
                self.set(at, Claim::Noise);
            }
        }
    }

    /// Drops a `start` if all up to the next one, or the next blank line, goes.
    pub fn drop_empty_starts(&mut self, start: &Pattern) {
        let lines = self.lines;
        for at in (0..lines.len()).filter(|&at| start.is_match(lines[at])) {
            if self.all_go(
                (at + 1..lines.len()).take_while(|&next| !is_blank(lines[next]) && !start.is_match(lines[next])),
            ) {
                self.set(at, Claim::Noise);
            }
        }
    }

    /// The tests whose details are here, so that a bare mention adds nothing. Runners qualify names
    /// in one place and not in another, so a short name counts only if each of its bearers has details.
    fn detailed(&self) -> FxHashSet<&'a str> {
        let mut tests = FxHashMap::<&str, (usize, FxHashSet<&str>)>::default();
        for (claim, _) in &self.claims {
            match *claim {
                Claim::Failure(name) => tests.entry(short_name(name)).or_default().0 += 1,
                Claim::Mention(name) => _ = tests.entry(short_name(name)).or_default().1.insert(name),
                _ => {}
            }
        }
        tests.into_iter().filter(|(_, (details, names))| *details >= names.len()).map(|(name, _)| name).collect()
    }

    /// Marks the document.
    pub fn settle(self) {
        let detailed = self.detailed();
        let last = self.lines.last_with_text();
        // A run that was cut short has no totals, and only its last line shows how far it got.
        let has_totals =
            (last.saturating_sub(4)..last).any(|at| self.get(at) == Claim::None && !is_blank(self.lines[at]));
        let mut failures = 0;
        let mut sources = FxHashSet::default();
        let mut heading = None;
        for (at, &(claim, rule)) in self.claims.iter().enumerate() {
            heading = heading.filter(|_| self.document.protection(at) == Protection::Quoted);
            match claim {
                Claim::Failure(_) => {
                    failures += 1;
                    heading = Some(at);
                    self.document.set_role(at, Role::Failure);
                }
                Claim::Pass if at == last && !has_totals => {}
                Claim::Noise | Claim::Pass => self.document.drop(at, rule),
                Claim::Source if !sources.insert(shape_of(self.lines[at], |_| {})) && failures > FAILURES_IN_FULL => {
                    self.document.drop(at, rule);
                }
                Claim::Mention(name) if detailed.contains(short_name(name)) => self.document.drop(at, rule),
                Claim::Mention(_) => self.document.set_role(at, Role::Mention),
                Claim::None | Claim::Source => {}
            }
            heading.inspect(|&heading| self.document.put_under(heading, at..at + 1));
        }
    }
}

/// A test's name without its file, module or suites.
pub fn short_name(name: &str) -> &str {
    [" › ", " > ", "::"].iter().fold(name, |name, separator| name.rsplit(separator).next().unwrap_or(name))
}
