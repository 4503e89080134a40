//! Ranks a scan's entries against a query.
//!
//! A small scan parses every line that may match. A large one estimates each line's score from its raw bytes,
//! and parses only those that may be among the best. Both give the same hits.

use std::path::PathBuf;

use memchr::memmem;
use rayon::prelude::*;

use super::candidate::{Candidate, Finding, Position};
use super::estimate::Estimate;
use super::judge::Judge;
use super::pool::Pool;
use super::prefilter::Prefilter;
use super::ranking::{REACH, Ranking};
use super::request::{Period, Scope, SearchRequest, checked_limit};
use super::result::{LeftOut, SearchResult};
use super::stowed::Originals;
use super::turns::Turns;
use crate::Result;
use crate::session::{Agent, Copies, Guess, Lines, Node, Role, Scan, Session, Skipped, Tree};
use crate::text::query::Query;

/// Up to this many bytes of estimated entries, all are parsed, so that the counts are exact too.
const CHECKED_IN_FULL_BYTES: usize = 12 << 20;
/// Fewer entries than this are not worth another thread's matcher.
const CHECKS_PER_THREAD: usize = 16;
/// pi writes an entry's id within this much of its line.
const ID_BYTES: usize = 64;
/// Matches in sessions that were not asked for are counted in this much of the newest, which keeps a search of
/// one session quick.
const COUNTED_ELSEWHERE_BYTES: u64 = 128 << 20;

/// The best hits in the scan's sessions.
pub fn search(scan: &Scan, request: &SearchRequest) -> Result<SearchResult> {
    search_after(scan, request, Copies::default(), 0, CHECKED_IN_FULL_BYTES)
}

/// Parses no more than it must, as a very large search does.
#[cfg(test)]
pub fn search_sparingly(scan: &Scan, request: &SearchRequest) -> Result<SearchResult> {
    search_after(&scan.hurried(), request, Copies::default(), 0, 0)
}

/// Adds to the `result` of `scan` how many more matches the project's other sessions in `paths` hold.
pub fn count_elsewhere(
    scan: &Scan,
    paths: &[PathBuf],
    cwd: Option<&str>,
    request: &SearchRequest,
    result: &mut SearchResult,
) -> Result<()> {
    let is_other = |session: &Session| scan.sessions().iter().all(|searched| searched.id != session.id);
    let (others, uncounted) = Session::find_newest(paths, cwd, COUNTED_ELSEWHERE_BYTES, is_other)?;
    let request = SearchRequest { scope: Scope::Project, limit: Some(1), store: None, ..request.clone() };
    let other_scan = Scan::new(&others, scan.cancel()).hurried();
    let copies = std::mem::take(&mut result.copies);
    let found = search_after(&other_scan, &request, copies, scan.sessions().len(), CHECKED_IN_FULL_BYTES)?;
    let LeftOut { tool_results, bash_output, .. } = found.left_out;
    result.left_out.other_sessions = found.total_matches + tool_results + bash_output;
    result.left_out.uncounted_sessions = uncounted;
    result.is_estimate |= found.is_estimate;
    Ok(())
}

/// `copies` has met the matches of `earlier_sessions` sessions, which are not counted again.
fn search_after(
    scan: &Scan,
    request: &SearchRequest,
    mut copies: Copies,
    earlier_sessions: usize,
    checked_in_full_bytes: usize,
) -> Result<SearchResult> {
    let limit = checked_limit(request.limit)?;
    let turns = request.file.as_deref().map(|file| Turns::touching(scan, file)).transpose()?;
    if let Some(turns) = turns.as_ref().filter(|_| request.query.trim().is_empty()) {
        return turns.latest(scan, request, limit, copies, earlier_sessions);
    }
    let query = Query::parse(&request.query)?;
    let searcher = Searcher::new(scan, request, &query, turns);
    let (mut pool, mut skipped) = searcher.sweep()?;
    let mut check = |candidates: &mut [Candidate], indices: &[usize]| {
        searcher.check(candidates, indices).map(|malformed| skipped.malformed += malformed)
    };

    if let Some(unsure) = pool.all_unsure_within(checked_in_full_bytes) {
        check(&mut pool.candidates, &unsure)?;
    }
    let scorer = pool.scorer();
    let best = Ranking::new(&mut pool.candidates, &request.filter, scorer).best(limit, check)?;

    let mut judge = searcher.judge();
    let hits = best.iter().filter_map(|ranked| {
        let candidate = &pool.candidates[ranked.index];
        judge.hit(&scan.sessions()[candidate.at.session], candidate, ranked.score)
    });
    let hits: Vec<_> = hits.collect();
    scan.cancel().check()?;
    let tally = pool.tally(&mut copies, earlier_sessions);
    Ok(SearchResult {
        total_matches: tally.matches,
        left_out: tally.left_out,
        is_estimate: tally.is_estimate,
        skipped,
        changed: (best.len() - hits.len()) as u64,
        missing_originals: searcher.originals.as_ref().map_or(0, Originals::missing),
        has_quotes: query.has_quotes(),
        copies,
        hits,
    })
}

struct Searcher<'a> {
    scan: &'a Scan<'a>,
    request: &'a SearchRequest,
    query: &'a Query,
    prefilter: Prefilter,
    estimates: bool,
    turns: Option<Turns>,
    originals: Option<Originals<'a>>,
}

enum Verdict {
    Match(Finding),
    NoMatch,
    Malformed,
}

/// What one chunk holds. Lines and places count from its start.
#[derive(Default)]
struct Swept {
    entries: u64,
    places: u64,
    candidates: Vec<Candidate>,
    nodes: Vec<Node>,
}

impl<'a> Searcher<'a> {
    fn new(scan: &'a Scan, request: &'a SearchRequest, query: &'a Query, turns: Option<Turns>) -> Self {
        let wants_results = request.filter.includes(Role::ToolResult);
        // Only to count their matches, a large search opens no other files.
        let opens_files = wants_results || scan.is_small();
        let store = request.store.as_ref().filter(|_| opens_files);
        let has_saved = scan.sessions().iter().any(|session| session.agent.saves_results());
        Self {
            prefilter: Prefilter::new(query, store.is_some(), has_saved && opens_files),
            originals: store.map(|store| Originals::new(store, wants_results, scan.cancel())),
            // Quotations and times do not show in an estimate.
            estimates: !scan.is_small() && !query.has_quotes() && request.filter.period == Period::default(),
            scan,
            request,
            query,
            turns,
        }
    }

    fn judge(&self) -> Judge<'_> {
        Judge::new(self.query, self.request, self.originals.as_ref())
    }

    /// One pass finds the candidates and the tree, so a branch costs little more than the whole file.
    fn sweep(&self) -> Result<(Pool<'a>, Skipped)> {
        let mut pool = Pool::new(self.query, &self.request.filter);
        let mut places = 0;
        let mut trees: Vec<Tree> = self.scan.sessions().iter().map(|_| Tree::default()).collect();
        let skipped = self.scan.run(
            || self.judge(),
            |judge, session, lines| self.sweep_chunk(judge, session, lines),
            |start, mut part| {
                for Candidate { at, .. } in &mut part.candidates {
                    at.line += start.first_line;
                    at.place += places;
                }
                places += part.places;
                pool.add(part.entries, part.candidates);
                trees[start.session].extend(part.nodes);
            },
        )?;
        if let Some(branches) = self.request.branches(self.scan.sessions(), &trees)? {
            pool.keep_to(&branches);
        }
        Ok((pool, skipped))
    }

    fn sweep_chunk(&self, judge: &mut Judge, index: usize, lines: &mut Lines) -> Swept {
        let session = &self.scan.sessions()[index];
        let filter = &self.request.filter;
        let mut first_sign = self.prefilter.over(lines.chunk);
        let mut part = Swept::default();
        while let Some(line) = lines.next() {
            if self.request.scope == Scope::Branch {
                part.nodes.extend(Node::of(session.agent, &line));
            }
            part.entries += 1;
            let is_wanted = self.turns.as_ref().is_none_or(|turns| turns.hold(index, line.offset));
            let sign = first_sign(&line.within).filter(|_| is_wanted);
            // Out of the last candidate's reach, the distance no longer matters.
            if sign.is_none() && part.places > part.candidates.last().map_or(0, |it| it.at.place) + REACH as u64 {
                continue;
            }
            let guess = session.agent.guess(line.bytes);
            part.places += u64::from(match guess {
                Guess::Role(role) => filter.includes(role),
                Guess::Bookkeeping => false,
                Guess::Unknown => true,
            });
            let Some(from) = sign else { continue };
            let verdict = self.estimate(judge, session.agent, guess, line.bytes, from);
            match verdict.unwrap_or_else(|| self.examine(judge, session, line.bytes)) {
                Verdict::Match(finding) => {
                    let bytes = line.bytes.len();
                    let at =
                        Position { session: index, offset: line.offset, bytes, line: line.index, place: part.places };
                    part.candidates.push(Candidate { at, finding, is_refuted: false });
                }
                Verdict::NoMatch => {}
                Verdict::Malformed => lines.skipped.malformed += 1,
            }
        }
        part
    }

    /// `None` if the line has to be parsed. `from` is the place of its first sign.
    fn estimate(&self, judge: &mut Judge, agent: Agent, guess: Guess, line: &[u8], from: usize) -> Option<Verdict> {
        let filter = &self.request.filter;
        let role = match self.estimates.then_some(guess)? {
            Guess::Role(role) if filter.counts(role) => role,
            Guess::Role(_) | Guess::Bookkeeping => return Some(Verdict::NoMatch),
            Guess::Unknown => return None,
        };
        let start = &line[..line.len().min(ID_BYTES)];
        if filter.skipped_ids.iter().any(|id| memmem::find(start, id.as_bytes()).is_some()) {
            return None;
        }
        match judge.estimate(&self.prefilter, agent, line, from) {
            Estimate::AtMost(evidence) => Some(Verdict::Match(Finding::estimate(role, evidence))),
            Estimate::NoMatch => Some(Verdict::NoMatch),
            Estimate::Unclear => None,
        }
    }

    /// Replaces the estimates of the candidates at `indices`. Returns how many of their lines were malformed.
    fn check(&self, candidates: &mut [Candidate], indices: &[usize]) -> Result<u64> {
        let check = |judge: &mut Judge, &index: &usize| {
            self.scan.cancel().check()?;
            let at = candidates[index].at;
            let session = &self.scan.sessions()[at.session];
            let line = session.read_line(at.offset, at.bytes);
            Ok(line.map_or(Verdict::Malformed, |line| self.examine(judge, session, &line)))
        };
        let checks = indices.par_iter().with_min_len(CHECKS_PER_THREAD).map_init(|| self.judge(), check);
        let verdicts: Vec<Verdict> = checks.collect::<Result<_>>()?;
        let mut malformed = 0;
        for (&index, verdict) in indices.iter().zip(verdicts) {
            malformed += u64::from(matches!(verdict, Verdict::Malformed));
            match verdict {
                Verdict::Match(finding) => candidates[index].finding = finding,
                Verdict::NoMatch | Verdict::Malformed => candidates[index].is_refuted = true,
            }
        }
        Ok(malformed)
    }

    fn examine(&self, judge: &mut Judge, session: &Session, line: &[u8]) -> Verdict {
        let Some(entry) = session.agent.entry(line) else { return Verdict::Malformed };
        match judge.examine(session, &entry) {
            // A large scan has not checked the line's syntax.
            Some(_) if !self.scan.is_small() && !entry.is_well_formed() => Verdict::Malformed,
            Some(finding) => Verdict::Match(finding),
            None => Verdict::NoMatch,
        }
    }
}
