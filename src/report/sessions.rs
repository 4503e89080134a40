//! Reads many sessions at once.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::analysis::Analysis;
use super::options::Options;
use super::reading::Reading;
use crate::session::{Conversation, Copies, Entry, Session};
use crate::{Cancel, Result};

/// The survey takes about this part of the time, and so of the progress.
const SURVEY_SHARE: f64 = 0.2;

/// What has to be known of a session before it is analysed.
#[derive(Default)]
struct Survey {
    /// For each entry of its branch, whether an earlier session has it too.
    copies: Vec<bool>,
    /// Whether all of it is from before the time that the report starts at.
    is_too_old: bool,
}

/// Analyses the active branch of each session. `done` grows to the sessions' size in bytes.
pub fn analyze(sessions: &[Session], options: &Options, done: &AtomicU64, cancel: &Cancel) -> Vec<Result<Analysis>> {
    let surveys = survey(sessions, options.since, Progress { done, from: 0.0, to: SURVEY_SHARE }, cancel);
    let progress = Progress { done, from: SURVEY_SHARE, to: 1.0 };
    let analyze_one = |(session, survey): (&Session, Survey)| {
        if survey.is_too_old {
            progress.skip(session);
            return Ok(Analysis::default());
        }
        let mut reading = Reading::new(session, options, cancel);
        let mut copies = survey.copies.into_iter();
        let other_entries = read(session, progress, cancel, |entry| reading.push(entry, copies.next() == Some(true)))?;
        Ok(Analysis { other_entries, ..reading.finish() })
    };
    sessions.par_iter().zip(surveys).with_max_len(1).map(analyze_one).collect()
}

fn survey(sessions: &[Session], since: Option<u64>, progress: Progress, cancel: &Cancel) -> Vec<Survey> {
    if let [only] = sessions {
        progress.skip(only);
        return vec![Survey::default()];
    }
    let skim = |session: &Session| {
        let mut fingerprints = Vec::new();
        let mut latest = None;
        let outcome = read(session, progress, cancel, |entry| {
            fingerprints.push(entry.map(|entry| entry.fingerprint(session)));
            latest = latest.max(entry.and_then(Entry::time));
            Ok(())
        });
        // A session that cannot be read fails again, and is reported then.
        (fingerprints, outcome.is_ok() && latest < since)
    };
    let skimmed: Vec<(Vec<Option<u64>>, bool)> = sessions.par_iter().with_max_len(1).map(skim).collect();
    let mut seen = Copies::default();
    let mut surveys = Vec::new();
    for (index, (fingerprints, is_too_old)) in skimmed.into_iter().enumerate() {
        let copies = fingerprints.into_iter().map(|print| print.is_some_and(|print| seen.is_copy(index, print)));
        surveys.push(Survey { copies: copies.collect(), is_too_old });
    }
    surveys
}

/// One pass over a session, which takes its progress from one share of its size to another.
#[derive(Clone, Copy)]
struct Progress<'a> {
    done: &'a AtomicU64,
    from: f64,
    to: f64,
}

impl Progress<'_> {
    fn bytes_of(self, session: &Session) -> u64 {
        part_of(session.bytes, self.to) - part_of(session.bytes, self.from)
    }

    fn skip(self, session: &Session) {
        self.done.fetch_add(self.bytes_of(session), Ordering::Relaxed);
    }
}

fn part_of(bytes: u64, share: f64) -> u64 {
    (bytes as f64 * share) as u64
}

/// Returns how many entries are on other branches.
fn read(
    session: &Session,
    progress: Progress,
    cancel: &Cancel,
    mut visit: impl FnMut(Option<&Entry>) -> Result<()>,
) -> Result<usize> {
    let whole = progress.bytes_of(session);
    let mut told = 0;
    let mut tell = |reached: u64| {
        let step = reached.min(whole).saturating_sub(told);
        progress.done.fetch_add(step, Ordering::Relaxed);
        told += step;
    };
    let outcome = Conversation::open(session, cancel).and_then(|conversation| {
        let conversation = conversation.as_sent();
        conversation.read(|entry, offset| {
            tell(part_of(offset, progress.to - progress.from));
            visit(entry)
        })?;
        Ok(conversation.other_entries)
    });
    tell(whole);
    outcome
}
