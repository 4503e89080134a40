//! Says what one line shows of the query: exactly, or as an estimate that costs no decoding.

use std::borrow::Cow;

use super::candidate::{Asks, Candidate, Finding, Part};
use super::estimate::{Estimate, Estimator};
use super::prefilter::Prefilter;
use super::request::SearchRequest;
use super::result::Hit;
use super::searchable::{is_note, plain, searchable_text};
use super::snippet::{sentence, snippet};
use super::stowed::{Originals, coverage};
use crate::session::{Agent, Block, Entry, Role, Session};
use crate::text::cut::tail;
use crate::text::query::Query;
use crate::text::rank::{Evidence, Matcher};

/// Arguments past this size are a file's content, in which any word may occur.
const LONG_CALL_BYTES: usize = 1_500;
/// A question further from its entry's end is seldom what the next entry answers.
const END_CHARS: usize = 200;

/// Holds scratch space, so each thread has its own.
pub struct Judge<'a> {
    request: &'a SearchRequest,
    originals: Option<&'a Originals<'a>>,
    matcher: Matcher,
    estimator: Estimator,
}

impl<'a> Judge<'a> {
    pub fn new(query: &Query, request: &'a SearchRequest, originals: Option<&'a Originals<'a>>) -> Self {
        Self { request, originals, matcher: Matcher::new(query), estimator: Estimator::new() }
    }

    /// `from` is the place of the line's first sign.
    pub fn estimate(&mut self, prefilter: &Prefilter, agent: Agent, line: &[u8], from: usize) -> Estimate {
        self.estimator.estimate(prefilter, &mut self.matcher, agent, line, from)
    }

    /// `None` if the entry is no match.
    pub fn examine(&mut self, session: &Session, entry: &Entry) -> Option<Finding> {
        let role = self.request.filter.admit(entry)?;
        let text = whole_text(session, entry);
        let mut evidence = self.matcher.evidence(&text);
        let mut stowed = None;
        if let Some(originals) = self.originals.filter(|_| role == Role::ToolResult)
            && !evidence.as_ref().is_some_and(|own| own.has_phrase)
            && let Some((handle, original)) = originals.best_named_in(&text, &mut self.matcher)
            && evidence.as_ref().is_none_or(|own| coverage(&original) > coverage(own))
        {
            evidence = Some(original);
            stowed = Some(handle);
        }
        let evidence = evidence?;
        let is_prose = matches!(role, Role::User | Role::Assistant) && entry.calls().next().is_none();
        let part = self.part_of(entry, &text, &evidence);
        let asks = if is_prose { asks(&text) } else { Asks::Nothing };
        Some(Finding { role, evidence, fingerprint: Some(entry.fingerprint(session)), stowed, part, asks })
    }

    /// An entry's text is its thinking, then what it says, then its calls.
    fn part_of(&mut self, entry: &Entry, text: &str, evidence: &Evidence) -> Part {
        let thought =
            |block: &Block| if let Block::Thinking(thinking) = block { Some(thinking.text.len()) } else { None };
        let thinking: usize = entry.blocks().iter().map_while(thought).sum();
        let calls = entry.calls().map(|call| call.arguments.raw().len()).sum::<usize>();
        let mut said = || self.matcher.evidence(text.get(thinking..)?);
        if evidence.focus.start < thinking && said().is_none_or(|said| coverage(&said) < coverage(evidence)) {
            Part::Thinking
        } else if is_note(entry) {
            Part::Note
        } else if calls > LONG_CALL_BYTES && evidence.focus.start + calls > text.len() {
            Part::LongCall
        } else {
            Part::Said
        }
    }

    /// Reads the candidate's line again. `None` if it no longer holds that entry.
    pub fn hit(&mut self, session: &Session, candidate: &Candidate, score: f32) -> Option<Hit> {
        let Candidate { at, finding, .. } = candidate;
        let line = session.read_line(at.offset, at.bytes).ok()?;
        let entry = session.agent.entry(&line).filter(|entry| self.request.filter.admit(entry).is_some())?;
        if Some(entry.fingerprint(session)) != finding.fingerprint {
            return None;
        }
        let text = whole_text(session, &entry);
        let snippet = match (finding.stowed, self.originals) {
            (Some(handle), Some(originals)) => {
                let (evidence, window) = originals.best_window(handle, &mut self.matcher)?;
                snippet(&window, evidence.focus, &mut self.matcher)
            }
            _ if finding.part == Part::Note => sentence(&text, self.matcher.evidence(&text)?.focus, &mut self.matcher),
            _ => snippet(&text, self.matcher.evidence(&text)?.focus, &mut self.matcher),
        };
        let called = || session.call_of(entry.tool_result()?, at.offset, |_, call| call.name.to_string());
        Some(Hit {
            tool_name: entry.tool_name().map(str::to_owned).or_else(called),
            is_note: finding.part == Part::Note,
            score,
            handle: finding.stowed,
            ..Hit::of(session, &entry, at.offset, at.line, snippet)?
        })
    }
}

fn whole_text<'e>(session: &Session, entry: &'e Entry) -> Cow<'e, str> {
    session.saved_result(entry).map_or_else(|| searchable_text(entry), |saved| plain(saved.into()))
}

fn asks(text: &str) -> Asks {
    const MARKS: [char; 3] = ['?', '？', '؟'];
    match tail(text.trim_end(), END_CHARS) {
        end if end.ends_with(MARKS) => Asks::AtItsEnd,
        end if end.contains(MARKS) => Asks::NearItsEnd,
        _ => Asks::Nothing,
    }
}
