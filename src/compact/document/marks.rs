//! What is known and decided about each line. A line stays unless a rule that may touch it says otherwise.

use std::ops::Range;

use bumpalo::Bump;

use super::lines::Lines;
use crate::compact::stage::Stage;

/// How far a rule has to reach to change a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protection {
    Open,
    /// A failure's values and output, which can look like any tool's noise.
    Quoted,
    /// A diff or a commit's message.
    Exact,
    /// Named by a filter's `keep`. Only the limit can cut it.
    Pinned,
}

/// What a line is, as far as a tool's rules know. The limit weighs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Text,
    /// The tool printed it in red.
    Red,
    /// The heading of a failed test's details.
    Failure,
    /// Names a failed test.
    Mention,
    Error,
    Warning,
    /// In a file that was read, the first line of a definition or a section.
    Landmark,
}

/// Who makes an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    pub(super) id: u32,
    reach: Protection,
}

pub(super) struct RuleRecord {
    pub stage: Stage,
    pub name: String,
    pub saved_bytes: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Kept,
    /// Shown in other words.
    Rewritten,
    /// Shown as part of a line above.
    Merged,
    /// Noise, which leaves no trace.
    Dropped,
    /// Left out for lack of room. A gap says so.
    Cut,
}

#[derive(Clone, Copy)]
pub(super) struct Mark<'a> {
    pub shown: &'a str,
    /// In the stored original, from 1. The states of a redrawn line share one.
    pub number: u32,
    /// How many lines above is the heading that this one makes no sense without.
    pub heading: u32,
    /// The last rule that changed it.
    pub rule: Option<Rule>,
    pub fate: Fate,
    pub role: Role,
    pub protection: Protection,
}

impl<'a> Mark<'a> {
    fn new(shown: &'a str, number: u32) -> Self {
        Self { shown, number, heading: 0, rule: None, fate: Fate::Kept, role: Role::Text, protection: Protection::Open }
    }

    pub fn is_shown(&self) -> bool {
        matches!(self.fate, Fate::Kept | Fate::Rewritten)
    }
}

/// An output as lines, with what has been decided about each.
pub struct Document<'a> {
    pub lines: Lines<'a>,
    pub(super) marks: Vec<Mark<'a>>,
    pub(super) rules: Vec<RuleRecord>,
    pub(super) last_number: u32,
    arena: &'a Bump,
}

impl<'a> Document<'a> {
    /// `text` starts in line `first_number` of the original.
    pub fn new(arena: &'a Bump, text: &'a str, first_number: u32) -> Self {
        let unfinished = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain(unfinished);
        let lines = ends.map(|end| &text[std::mem::replace(&mut start, end + 1)..end]);
        let marks: Vec<Mark> = lines.zip(first_number..).map(|(line, number)| Mark::new(line, number)).collect();
        let last_number = marks.last().map_or(0, |mark| mark.number);
        Self { lines: lines_of(arena, &marks), marks, rules: Vec::new(), last_number, arena }
    }

    /// A new rule, which may touch lines protected up to `reach`.
    pub fn rule(&mut self, stage: Stage, name: impl Into<String>, reach: Protection) -> Rule {
        self.rules.push(RuleRecord { stage, name: name.into(), saved_bytes: 0 });
        Rule { id: self.rules.len() as u32 - 1, reach }
    }

    pub fn credit(&mut self, rule: Rule, saved_bytes: i64) {
        self.rules[rule.id as usize].saved_bytes += saved_bytes;
    }

    /// The line's number in the stored original.
    pub fn number(&self, at: usize) -> usize {
        self.marks[at].number as usize
    }

    /// The first line whose number is at least `number`.
    pub fn position_of(&self, number: usize) -> usize {
        self.marks.partition_point(|mark| (mark.number as usize) < number)
    }

    /// The line as it will be shown.
    pub fn shown(&self, at: usize) -> Option<&'a str> {
        self.marks.get(at).filter(|mark| mark.is_shown()).map(|mark| mark.shown)
    }

    pub fn is_cut(&self, at: usize) -> bool {
        self.marks[at].fate == Fate::Cut
    }

    pub fn role(&self, at: usize) -> Role {
        self.marks[at].role
    }

    pub fn set_role(&mut self, at: usize, role: Role) {
        self.marks[at].role = role;
    }

    pub fn protection(&self, at: usize) -> Protection {
        self.marks[at].protection
    }

    pub fn protect(&mut self, lines: Range<usize>, protection: Protection) {
        self.marks[lines].iter_mut().for_each(|mark| mark.protection = mark.protection.max(protection));
    }

    /// Wherever one of `lines` is shown, `heading` is too.
    pub fn put_under(&mut self, heading: usize, lines: Range<usize>) {
        lines.filter(|&at| at > heading).for_each(|at| self.marks[at].heading = (at - heading) as u32);
    }

    pub fn heading(&self, at: usize) -> Option<usize> {
        Some(self.marks[at].heading as usize).filter(|&distance| distance > 0).map(|distance| at - distance)
    }

    /// Whether no rule has taken the line, and `rule` may.
    pub fn is_free(&self, at: usize, rule: Rule) -> bool {
        self.marks.get(at).is_some_and(|mark| mark.fate == Fate::Kept && mark.protection <= rule.reach)
    }

    /// Whether `rule` may put something else in the place of `lines`.
    pub fn can_replace(&self, lines: Range<usize>, rule: Rule) -> bool {
        self.is_free(lines.start, rule)
            && lines.into_iter().all(|at| self.is_free(at, rule) || self.marks[at].fate == Fate::Dropped)
    }

    pub fn drop(&mut self, at: usize, rule: Rule) {
        if self.is_free(at, rule) {
            self.decide(at, Fate::Dropped, "", rule);
        }
    }

    pub fn drop_all(&mut self, lines: Range<usize>, rule: Rule) {
        lines.for_each(|at| self.drop(at, rule));
    }

    /// Leaves a shown line out for lack of room.
    pub fn cut(&mut self, at: usize, rule: Rule) {
        if self.marks[at].is_shown() && self.marks[at].protection <= rule.reach {
            self.decide(at, Fate::Cut, "", rule);
        }
    }

    /// As [`Self::cut`], where a note in another line already tells of the gap.
    pub fn absorb(&mut self, at: usize, rule: Rule) {
        if self.marks[at].is_shown() && self.marks[at].protection <= rule.reach {
            self.decide(at, Fate::Dropped, "", rule);
        }
    }

    /// Shows a line in other words.
    pub fn rewrite(&mut self, at: usize, text: &str, rule: Rule) {
        if self.shown(at).is_some_and(|shown| shown != text) && self.marks[at].protection <= rule.reach {
            self.decide(at, Fate::Rewritten, self.arena.alloc_str(text), rule);
        }
    }

    /// Puts `text` in the place of all of `lines`, or of none.
    pub fn replace(&mut self, lines: Range<usize>, text: &str, rule: Rule) {
        self.replace_with(Fate::Dropped, lines, text, rule);
    }

    /// As [`Self::replace`], for a `text` that says all that `lines` do.
    pub fn merge(&mut self, lines: Range<usize>, text: &str, rule: Rule) {
        self.replace_with(Fate::Merged, lines, text, rule);
    }

    /// Says that the line above no longer shows those of `lines` that were merged into it.
    pub fn unmerge(&mut self, lines: Range<usize>, rule: Rule) {
        let merged = self.marks[lines].iter_mut().filter(|mark| mark.fate == Fate::Merged);
        for mark in merged {
            mark.fate = Fate::Dropped;
            mark.rule = Some(rule);
        }
    }

    fn replace_with(&mut self, others: Fate, lines: Range<usize>, text: &str, rule: Rule) {
        if self.can_replace(lines.clone(), rule) {
            self.rewrite(lines.start, text, rule);
            for at in lines.skip(1) {
                if self.marks[at].is_shown() {
                    self.decide(at, others, "", rule);
                }
            }
        }
    }

    fn decide(&mut self, at: usize, fate: Fate, shown: &'a str, rule: Rule) {
        let mark = &mut self.marks[at];
        let saved = mark.shown.len() as i64 - shown.len() as i64 + i64::from(fate != Fate::Rewritten);
        mark.fate = fate;
        mark.shown = shown;
        mark.rule = Some(rule);
        self.credit(rule, saved);
    }

    /// Changes what parsers will read, so it comes before them. `redraw` may make several lines of one.
    pub fn redraw(&mut self, rule: Rule, redraw: impl Fn(&str) -> Option<String>) {
        let mut marks = Vec::with_capacity(self.marks.len());
        for mark in std::mem::take(&mut self.marks) {
            match (mark.protection <= rule.reach).then(|| redraw(mark.shown)).flatten() {
                Some(text) => {
                    self.credit(rule, mark.shown.len() as i64 - text.len() as i64);
                    let states = self.arena.alloc_str(&text).split('\n');
                    marks.extend(states.map(|shown| Mark { shown, rule: Some(rule), ..mark }));
                }
                None => marks.push(mark),
            }
        }
        self.lines = lines_of(self.arena, &marks);
        self.marks = marks;
    }

    /// Starts again from `lines`, each with its number in the original.
    pub fn reset(&mut self, rule: Rule, lines: &[(usize, String)]) {
        let bytes = |marks: &[Mark]| marks.iter().map(|mark| mark.shown.len() as i64 + 1).sum::<i64>();
        let mark = |(number, text): &(usize, String)| Mark {
            rule: Some(rule),
            ..Mark::new(self.arena.alloc_str(text), *number as u32)
        };
        let marks: Vec<Mark> = lines.iter().map(mark).collect();
        self.credit(rule, bytes(&self.marks) - bytes(&marks));
        self.lines = lines_of(self.arena, &marks);
        self.marks = marks;
    }

    /// Adds what is left of the next piece of a large output. Of hidden lines, only each run's ends are needed.
    /// [`Self::list_lines`] has to follow the last piece.
    pub fn append(&mut self, piece: Document) {
        let first_rule = self.rules.len() as u32;
        let mut positions = Vec::with_capacity(piece.marks.len());
        for (at, mark) in piece.marks.iter().enumerate() {
            let is_alike = |other: usize| piece.marks.get(other).is_some_and(|other| other.fate == mark.fate);
            positions.push(self.marks.len());
            if mark.is_shown() || at == 0 || !is_alike(at - 1) || !is_alike(at + 1) {
                self.marks.push(Mark {
                    shown: self.arena.alloc_str(mark.shown),
                    heading: piece.heading(at).map_or(0, |heading| (positions[at] - positions[heading]) as u32),
                    rule: mark.rule.map(|rule| Rule { id: first_rule + rule.id, ..rule }),
                    ..*mark
                });
            }
        }
        self.rules.extend(piece.rules);
        self.last_number = piece.last_number;
    }

    pub fn list_lines(&mut self) {
        self.lines = lines_of(self.arena, &self.marks);
    }
}

fn lines_of<'a>(arena: &'a Bump, marks: &[Mark<'a>]) -> Lines<'a> {
    Lines(arena.alloc_slice_fill_iter(marks.iter().map(|mark| mark.shown)))
}
