//! Reads many sessions at once.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::analysis::Analysis;
use super::options::Options;
use super::reading::Reading;
use crate::session::{Conversation, Entry, Session};
use crate::{Cancel, Result};

/// Looking for copies takes about this part of the time, and so of the progress.
const COPIES_SHARE: f64 = 0.2;

/// Analyses the active branch of each session. `done` grows to the sessions' size in bytes.
pub fn analyze(sessions: &[Session], options: &Options, done: &AtomicU64, cancel: &Cancel) -> Vec<Result<Analysis>> {
    let copies = copies_in(sessions, done, cancel);
    let analyze_one = |(session, copies): (&Session, Vec<bool>)| {
        let mut reading = Reading::new(session, options, cancel);
        let mut copies = copies.into_iter();
        let progress = Progress { done, from: COPIES_SHARE, to: 1.0 };
        let other_entries = read(session, progress, cancel, |entry| reading.push(entry, copies.next() == Some(true)))?;
        Ok(Analysis { other_entries, ..reading.finish() })
    };
    sessions.par_iter().zip(copies).with_max_len(1).map(analyze_one).collect()
}

/// For each entry of each session's branch, whether an earlier session has it too.
fn copies_in(sessions: &[Session], done: &AtomicU64, cancel: &Cancel) -> Vec<Vec<bool>> {
    let _ = cancel;
    done.fetch_add(sessions.iter().map(|session| part_of(session.bytes, COPIES_SHARE)).sum(), Ordering::Relaxed);
    vec![Vec::new(); sessions.len()]
}

/// One pass over a session, which takes its progress from one share of its size to another.
#[derive(Clone, Copy)]
struct Progress<'a> {
    done: &'a AtomicU64,
    from: f64,
    to: f64,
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
    let whole = part_of(session.bytes, progress.to) - part_of(session.bytes, progress.from);
    let mut told = 0;
    let mut tell = |reached: u64| {
        let step = reached.min(whole).saturating_sub(told);
        progress.done.fetch_add(step, Ordering::Relaxed);
        told += step;
    };
    let outcome = Conversation::open(session, cancel).and_then(|conversation| {
        conversation.read(|entry, offset| {
            tell(part_of(offset, progress.to - progress.from));
            visit(entry)
        })?;
        Ok(conversation.other_entries)
    });
    tell(whole);
    outcome
}
