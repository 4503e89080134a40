//! Removes orphans: the originals of deleted sessions. It can be stopped or killed at any point.

use std::fs;
use std::time::{Duration, SystemTime};

use rustc_hash::FxHashSet;

use super::folder::Folder;
use super::ledger::{Ledger, Usage};
use super::owners::{Claim, Surveyed};
use super::{Handle, files, hold};
use crate::{AtPath, Cancel, Result};

const DAY: Duration = Duration::from_secs(86_400);
/// Time to take a session out of the trash, or to open a moved one. With a cleaning each day, an orphan goes within
/// 30 days.
const GRACE: Duration = DAY.saturating_mul(28);
/// Its modification time is the end of the last cleaning.
const LAST_CLEANING_FILE: &str = "cleaned";

/// Which originals a cleaning removes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cleaning {
    /// Orphans whose grace is over, and nothing if there was a cleaning within a day.
    Routine,
    /// All orphans.
    Now,
    /// Also the originals of sessions whose whole folder is missing.
    NowWithMissingFolders,
}

/// What a cleaning did.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cleaned {
    pub removed: Usage,
    /// Kept because a session's folder is missing.
    pub unreachable: Usage,
    /// Kept because not every owner is recorded.
    pub unrecorded: Usage,
}

impl Folder {
    /// Removes orphans, unless a session that it finds still points to them.
    pub fn clean(&self, cleaning: Cleaning, cancel: &Cancel) -> Result<Cleaned> {
        let stamp = self.owners_root.join(LAST_CLEANING_FILE);
        let last_cleaning = fs::metadata(&stamp).and_then(|file| file.modified()).ok();
        let is_recent = last_cleaning.and_then(|time| time.elapsed().ok()).is_some_and(|ago| ago < DAY);
        let mut cleaned = Cleaned::default();
        if cleaning == Cleaning::Routine && is_recent {
            return Ok(cleaned);
        }

        let started = SystemTime::now();
        let all = self.survey(cancel)?;
        self.renew_places(&all, started, cancel)?;
        let mut due = Vec::new();
        for original in &all {
            cancel.check()?;
            match original.claim {
                Claim::Saved | Claim::Open => self.restart_grace(original),
                Claim::Unrecorded => cleaned.unrecorded.add(original.file.bytes),
                _ if cleaning == Cleaning::Routine && self.time_unclaimed(original) < GRACE => {}
                Claim::Deleted | Claim::Unreachable => due.push(original),
            }
        }
        let adopted = self.adopt_orphans(&due, &all, &|| cancel.check())?;
        due.retain(|original| !adopted.contains(&original.file.handle));

        Ledger::for_each(&self.root, &due, cancel, |ledger, original| {
            if original.claim == Claim::Unreachable && cleaning != Cleaning::NowWithMissingFolders {
                self.restart_grace(original);
                cleaned.unreachable.add(original.file.bytes);
            } else if self.remove_if_unchanged(ledger, original)? {
                cleaned.removed.add(original.file.bytes);
            }
            Ok(())
        })?;
        self.remove_leftovers(cancel)?;
        if self.owners_root.is_dir() {
            files::private_options().write(true).open(&stamp).at(&stamp)?;
            files::touch(&stamp);
        }
        Ok(cleaned)
    }

    /// Notes where each owner is now, and removes the notes of sessions that own nothing.
    fn renew_places(&self, all: &[Surveyed], surveyed_at: SystemTime, cancel: &Cancel) -> Result<()> {
        let sessions: FxHashSet<&String> = all.iter().flat_map(|original| &original.owners.sessions).collect();
        for session in &sessions {
            cancel.check()?;
            self.note_place(session);
        }
        let wanted: FxHashSet<_> = sessions.iter().map(|session| self.place_path(session)).collect();
        for note in files::entries(&self.places_folder()).filter(|note| !wanted.contains(&note.path())) {
            // A later note is of a session that the survey did not see.
            if note.metadata().and_then(|file| file.modified()).is_ok_and(|written| written < surveyed_at) {
                let _ = fs::remove_file(note.path());
            }
        }
        Ok(())
    }

    fn restart_grace(&self, original: &Surveyed) {
        files::touch(&self.record_path(original.file.handle));
    }

    /// The time since it was last read, or one of its sessions was last seen.
    fn time_unclaimed(&self, original: &Surveyed) -> Duration {
        let unseen = files::idle_time(&self.record_path(original.file.handle)).unwrap_or_default();
        unseen.min(files::age(original.file.last_used))
    }

    /// A running session may have stored or read the same text since the survey.
    fn remove_if_unchanged(&self, ledger: &mut Ledger, original: &Surveyed) -> Result<bool> {
        let handle = original.file.handle;
        let path = self.original_path(handle);
        let last_used = fs::metadata(&path).and_then(|file| file.modified()).ok();
        if last_used != Some(original.file.last_used) || self.owners_of(handle) != original.owners {
            return Ok(false);
        }
        let total = ledger.total()?;
        // On Windows another program may have it open. The next cleaning tries again.
        if fs::remove_file(&path).is_err() {
            return Ok(false);
        }
        // The record goes second: an original without one would stay for good.
        let _ = fs::remove_file(self.record_path(handle));
        ledger.set_total(total.saturating_sub(original.file.bytes))?;
        Ok(true)
    }

    /// What killed processes leave behind, and the records of originals that were deleted by hand.
    fn remove_leftovers(&self, cancel: &Cancel) -> Result<()> {
        files::remove_abandoned_drafts(&self.drafts_folder());
        files::entries(&self.holds_folder()).for_each(|entry| hold::remove_if_free(&entry.path()));
        let is_stray = |handle: &Handle| !self.original_path(*handle).exists();
        let records = files::entries(&self.records_folder()).flat_map(|shard| files::entries(&shard.path()));
        let handles = records.filter_map(|record| Handle::parse(record.file_name().to_str()?));
        Ledger::for_each(&self.root, &handles.filter(is_stray).collect::<Vec<_>>(), cancel, |_, handle| {
            // A writer publishes the record first, so only under the lock does a missing original mean anything.
            if is_stray(handle) {
                let _ = fs::remove_file(self.record_path(*handle));
            }
            Ok(())
        })
    }
}
