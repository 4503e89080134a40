//! Keeps the store under its size cap, by evicting what is least likely to be asked for.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::folder::Folder;
use super::ledger::{self, Ledger, Listed};
use super::owners::Claim;
use super::{Handle, files};
use crate::{AtPath, Cancel, Error, Result};

const EVICTED_FILE: &str = "evicted";
/// A tool's result waits while we look for forks of deleted sessions, so the search ends after this long.
const LONGEST_SEARCH: Duration = Duration::from_secs(3);
/// Added to every age, so that among the originals of the last hour size decides, and not a few seconds.
const LEAST_AGE: Duration = Duration::from_secs(3_600);

/// The groups in which originals are evicted, first to last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Orphans,
    Others,
    OfOpenSessions,
}

impl Folder {
    /// Takes the lock, with room for `bytes` more.
    pub fn lock_with_room(&self, bytes: u64, max_bytes: u64) -> Result<Ledger> {
        let mut ledger = Ledger::lock(&self.root)?;
        if ledger.total()?.saturating_add(bytes) <= max_bytes {
            return Ok(ledger);
        }
        // Reading every record takes too long to keep other writers waiting.
        drop(ledger);
        let turns = self.turns()?;
        let mut ledger = Ledger::lock(&self.root)?;
        let total = self.evict(&turns, bytes, max_bytes)?;
        ledger.set_total(total)?;
        Ok(ledger)
    }

    /// Whether the cap ever removed this original.
    pub fn was_evicted(&self, handle: Handle) -> bool {
        let name = handle.to_string();
        let Ok(log) = File::open(self.root.join(EVICTED_FILE)) else { return false };
        BufReader::new(log).lines().map_while(io::Result::ok).any(|line| line.ends_with(&name))
    }

    fn turns(&self) -> Result<FxHashMap<Handle, Turn>> {
        let all = self.survey(&Cancel::default())?;
        let orphans: Vec<_> = all.iter().filter(|original| original.claim == Claim::Deleted).collect();
        let started = Instant::now();
        let go_on = || if started.elapsed() < LONGEST_SEARCH { Ok(()) } else { Err(Error::Aborted) };
        let adopted = self.adopt_orphans(&orphans, &all, &go_on).unwrap_or_default();
        let turns = all.iter().map(|original| {
            let turn = match original.claim {
                Claim::Deleted if !adopted.contains(&original.file.handle) => Turn::Orphans,
                Claim::Open => Turn::OfOpenSessions,
                _ => Turn::Others,
            };
            (original.file.handle, turn)
        });
        Ok(turns.collect())
    }

    /// Evicts until `bytes` more fit, and returns the total that is left.
    fn evict(&self, turns: &FxHashMap<Handle, Turn>, bytes: u64, max_bytes: u64) -> Result<u64> {
        let allowed = max_bytes.saturating_sub(bytes);
        let mut originals = ledger::list(&self.root)?;
        let mut total = ledger::bytes_of(&originals);
        if total <= allowed {
            return Ok(total);
        }
        // What was stored while we did not hold the lock is in use.
        let turn_of = |original: &Listed| turns.get(&original.handle).copied().unwrap_or(Turn::OfOpenSessions);
        originals.sort_by_cached_key(|original| (turn_of(original), Reverse(size_times_age(original))));
        // A tenth more is freed, so that the next writes need no walk, but not at an open session's cost.
        let comfortable = allowed.saturating_sub(max_bytes / 10);

        let log_path = self.root.join(EVICTED_FILE);
        let mut log = files::private_options().append(true).open(&log_path).at(&log_path)?;
        for original in &originals {
            let target = if turn_of(original) == Turn::OfOpenSessions { allowed } else { comfortable };
            if total <= target {
                break;
            }
            log.write_all(format!("{}\n", original.handle).as_bytes()).at(&log_path)?;
            if fs::remove_file(self.original_path(original.handle)).is_ok() {
                total -= original.bytes;
                let _ = fs::remove_file(self.record_path(original.handle));
            }
        }
        Ok(total)
    }
}

/// Evicting one large original saves many small ones, and an old one is seldom asked for again.
fn size_times_age(original: &Listed) -> u128 {
    u128::from(original.bytes) * (files::age(original.last_used) + LEAST_AGE).as_millis()
}
