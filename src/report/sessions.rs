//! Reads many sessions at once.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::analysis::Analysis;
use super::options::Options;
use super::reading::Reading;
use crate::session::{Conversation, Copies, Entry, Session};
use crate::{Cancel, Result};

/// The survey takes about this part of the time, and so of the progress.
const SURVEY_SHARE: f64 = 0.15;

/// What has to be known of a session before it is analysed.
struct Survey<'a> {
    conversation: Conversation<'a>,
    /// One for each entry of its branch, and `None` for a malformed line.
    fingerprints: Vec<Option<u64>>,
    /// For each of those, whether an earlier session has it too.
    copies: Vec<bool>,
    /// Whether all of it is from before the time that the report starts at.
    is_too_old: bool,
}

/// Analyses the active branch of each session. `done` grows to the sessions' size in bytes.
pub fn analyze(sessions: &[Session], options: &Options, done: &AtomicU64, cancel: &Cancel) -> Vec<Result<Analysis>> {
    let survey_one = |session| {
        let mut progress = Progress::new(done, session, 0.0, SURVEY_SHARE);
        let conversation = Conversation::open(session, cancel)?.as_sent();
        let mut fingerprints = Vec::new();
        let mut latest = None;
        conversation.read(|entry, offset| {
            progress.reach(offset);
            fingerprints.push(entry.map(|entry| entry.fingerprint(session)));
            latest = latest.max(entry.and_then(Entry::time));
            Ok(())
        })?;
        Ok(Survey { conversation, fingerprints, copies: Vec::new(), is_too_old: latest < options.since })
    };
    let mut surveys: Vec<Result<Survey>> = sessions.par_iter().with_max_len(1).map(survey_one).collect();
    mark_copies(&mut surveys);

    let analyze_one = |(session, survey): (&Session, Result<Survey>)| {
        let mut progress = Progress::new(done, session, SURVEY_SHARE, 1.0);
        let Survey { conversation, copies, is_too_old, .. } = survey?;
        if is_too_old {
            return Ok(Analysis::default());
        }
        let mut reading = Reading::new(session, options, cancel);
        let mut copies = copies.into_iter();
        conversation.read(|entry, offset| {
            progress.reach(offset);
            reading.push(entry, copies.next() == Some(true))
        })?;
        Ok(Analysis { other_entries: conversation.other_entries, ..reading.finish() })
    };
    sessions.par_iter().zip(surveys).with_max_len(1).map(analyze_one).collect()
}

fn mark_copies(surveys: &mut [Result<Survey>]) {
    let mut seen = Copies::default();
    for (index, survey) in surveys.iter_mut().flatten().enumerate() {
        let is_copy =
            |fingerprint: Option<u64>| fingerprint.is_some_and(|fingerprint| seen.is_copy(index, fingerprint));
        survey.copies = std::mem::take(&mut survey.fingerprints).into_iter().map(is_copy).collect();
    }
}

/// One pass over a session. However it ends, it has added its share of the session's size to `done`.
struct Progress<'a> {
    done: &'a AtomicU64,
    share: f64,
    bytes: u64,
    told: u64,
}

impl<'a> Progress<'a> {
    /// The pass takes the session from one share of its size to another.
    fn new(done: &'a AtomicU64, session: &Session, from: f64, to: f64) -> Self {
        let part = |share: f64| (session.bytes as f64 * share) as u64;
        Self { done, share: to - from, bytes: part(to) - part(from), told: 0 }
    }

    fn reach(&mut self, offset: u64) {
        let step = ((offset as f64 * self.share) as u64).min(self.bytes).saturating_sub(self.told);
        self.done.fetch_add(step, Ordering::Relaxed);
        self.told += step;
    }
}

impl Drop for Progress<'_> {
    fn drop(&mut self) {
        self.reach(u64::MAX);
    }
}
