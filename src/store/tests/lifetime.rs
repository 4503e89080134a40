//! When originals go: owners, cleaning, the cap's order and runs without a session.

use std::thread;

use super::*;

const DAY: u64 = 86_400;

/// An agent folder, whose `sessions` is pi's own.
struct Home(tempfile::TempDir);

impl Home {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn at(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    /// The store as a script uses it.
    fn store(&self) -> Store {
        Store::new(self.at("store"), 1_000).with_session_folders(vec![self.at("sessions")])
    }

    fn store_of(&self, session: &str) -> Store {
        self.store().for_session(Some(self.at(session).to_str().unwrap().to_owned()))
    }

    /// Stores the text as pi does, and names its handle in the session's file.
    fn stow(&self, session: &str, text: impl AsRef<[u8]>) -> Handle {
        let mut file = File::options().create(true).append(true).open(self.at(session)).unwrap();
        let handle = self.store_of(session).put(text.as_ref()).unwrap();
        writeln!(file, r#"{{"type":"message","text":"history_get {handle}"}}"#).unwrap();
        handle
    }

    fn delete(&self, session: &str) {
        fs::remove_file(self.at(session)).unwrap();
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.at(from), self.at(to)).unwrap();
    }

    fn clean(&self, cleaning: Cleaning) -> Cleaned {
        self.store().clean(cleaning, &Cancel::default()).unwrap()
    }

    fn has(&self, handle: Handle) -> bool {
        self.store().path(handle).exists()
    }

    fn let_days_pass(&self, days: u64) {
        let mut paths = vec![self.at("store")];
        while let Some(path) = paths.pop() {
            paths.extend(files::entries(&path).map(|entry| entry.path()));
            if path.is_file() {
                age(&path, files::idle_time(&path).unwrap().as_secs() + days * DAY);
            }
        }
    }
}

#[test]
fn the_record_of_owners_is_pinned() {
    let home = Home::new();
    home.store().for_session(Some("/s.jsonl".into())).put(b"abc").unwrap();
    let record = fs::read_to_string(home.at("store/owners/v1/originals/74/stow514500253700074")).unwrap();
    assert_eq!(record, r#"{"sessions":["/s.jsonl"],"unrecorded":false}"#);
}

#[test]
fn an_original_goes_with_the_last_of_its_sessions() {
    let home = Home::new();
    let own = home.stow("sessions/p/a.jsonl", "own");
    let shared = home.stow("sessions/p/a.jsonl", "shared");
    home.stow("elsewhere/b.jsonl", "shared");
    home.stow("sessions/q/c.jsonl", "");
    fs::remove_dir_all(home.at("sessions/p")).unwrap();
    assert_eq!(home.clean(Cleaning::Now).removed, Usage { originals: 1, bytes: 3 });
    assert!(!home.has(own) && home.has(shared));
    home.delete("elsewhere/b.jsonl");
    home.clean(Cleaning::Now);
    assert!(!home.has(shared) && !home.store().folder.record_path(shared).exists());
    assert_eq!(Ledger::lock(&home.store().folder.root).unwrap().total().unwrap(), 0);
}

#[test]
fn the_grace_counts_from_when_the_session_was_last_seen() {
    let home = Home::new();
    let handle = home.stow("sessions/p/a.jsonl", "text");
    home.let_days_pass(100);
    home.clean(Cleaning::Routine);
    home.delete("sessions/p/a.jsonl");
    home.let_days_pass(27);
    home.clean(Cleaning::Routine);
    assert!(home.has(handle));
    home.let_days_pass(2);
    home.clean(Cleaning::Routine);
    assert!(!home.has(handle));
}

#[test]
fn what_a_script_or_an_earlier_release_also_stored_stays() {
    let home = Home::new();
    let before = home.store().put(b"before").unwrap();
    for text in ["before", "after", "damaged record"] {
        home.stow("sessions/p/a.jsonl", text);
    }
    let after = home.store().put(b"after").unwrap();
    fs::write(home.store().folder.record_path(Handle::of(b"damaged record")), "{").unwrap();
    home.delete("sessions/p/a.jsonl");
    assert_eq!(home.clean(Cleaning::NowWithMissingFolders).unrecorded.originals, 3);
    assert!(home.has(before) && home.has(after));
}

#[test]
fn a_fork_or_a_moved_session_keeps_its_originals_until_it_is_deleted_too() {
    for (from, to) in [
        ("sessions/p/a.jsonl", "sessions/q/fork.jsonl"),
        ("unusual/a.jsonl", "unusual/archive/a.jsonl"),
        ("unusual/a.jsonl", "sessions/p/a.jsonl"),
        ("unusual/a.jsonl", "unusual/a.jsonl.gz"),
    ] {
        let home = Home::new();
        let handle = home.stow(from, "text");
        home.rename(from, to);
        home.clean(Cleaning::Now);
        assert!(home.has(handle), "{to}");
        home.delete(to);
        home.clean(Cleaning::Now);
        assert!(!home.has(handle), "{to}");
    }
}

#[test]
fn a_handle_across_the_border_of_two_pieces_is_found() {
    let home = Home::new();
    let handle = home.stow("sessions/p/a.jsonl", "text");
    home.delete("sessions/p/a.jsonl");
    fs::write(home.at("sessions/p/b.jsonl"), format!("\"type\"{}{handle}", " ".repeat((1 << 20) - 15))).unwrap();
    home.clean(Cleaning::Now);
    assert!(home.has(handle));
}

#[test]
fn a_missing_folder_keeps_its_originals_until_the_session_turns_up_or_the_user_says_so() {
    let home = Home::new();
    let found = home.stow("project/s/a.jsonl", "found");
    let lost = home.stow("project/s/b.jsonl", "lost");
    home.rename("project", "renamed");
    assert_eq!(home.clean(Cleaning::Now).unreachable.originals, 2);
    home.store_of("renamed/s/a.jsonl").adopt_own_originals(&Cancel::default()).unwrap();
    home.delete("renamed/s/a.jsonl");
    home.delete("renamed/s/b.jsonl");
    home.clean(Cleaning::Now);
    assert!(!home.has(found) && home.has(lost));
    home.clean(Cleaning::NowWithMissingFolders);
    assert!(!home.has(lost));
}

const NESTED: &str = "sessions/p/agents/a.jsonl";
const ABOVE_NESTED: [&str; 3] = ["sessions", "sessions/p", "sessions/p/agents"];

#[test]
fn an_empty_mount_point_at_any_level_is_a_missing_folder() {
    for mount_point in ABOVE_NESTED {
        let home = Home::new();
        let handle = home.stow(NESTED, "text");
        home.rename(mount_point, "drive");
        fs::create_dir(home.at(mount_point)).unwrap();
        assert_eq!(home.clean(Cleaning::Now).unreachable.originals, 1, "{mount_point}");

        fs::remove_dir(home.at(mount_point)).unwrap();
        home.rename("drive", mount_point);
        home.delete(NESTED);
        home.clean(Cleaning::Now);
        assert!(!home.has(handle), "{mount_point}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_that_leads_nowhere_at_any_level_is_a_missing_folder() {
    for link in ABOVE_NESTED.into_iter().chain([NESTED]) {
        let home = Home::new();
        home.stow(NESTED, "text");
        home.stow("sessions/q/b.jsonl", "text");
        home.delete("sessions/q/b.jsonl");
        home.rename(link, "unplugged");
        std::os::unix::fs::symlink(home.at("drive"), home.at(link)).unwrap();
        assert_eq!(home.clean(Cleaning::Now).unreachable.originals, 1, "{link}");
        assert_eq!(home.clean(Cleaning::NowWithMissingFolders).removed.originals, 1, "{link}");
    }
}

#[test]
fn a_drive_is_missing_although_pi_has_written_into_its_mount_point() {
    let home = Home::new();
    home.stow("sessions/p/a.jsonl", "on the drive");
    let note = home.store().folder.place_path(home.at("sessions/p/a.jsonl").to_str().unwrap());
    fs::write(note, serde_json::json!({ "inode": 2, "mount": home.at("sessions") }).to_string()).unwrap();
    home.delete("sessions/p/a.jsonl");
    home.stow("sessions/p/b.jsonl", "under the mount point");
    assert_eq!(home.clean(Cleaning::Now).unreachable.originals, 1);
}

#[test]
fn a_session_is_deleted_also_from_a_folder_that_was_restored_or_never_noted() {
    let home = Home::new();
    let restored = home.stow("sessions/p/a.jsonl", "restored");
    home.rename("sessions/p", "backup");
    home.rename("backup/a.jsonl", "sessions/p/a.jsonl");
    home.clean(Cleaning::Now);
    home.delete("sessions/p/a.jsonl");
    home.clean(Cleaning::Now);
    assert!(!home.has(restored));
    home.let_days_pass(1);
    home.clean(Cleaning::Now);
    assert_eq!(files::entries(&home.store().folder.places_folder()).count(), 0);

    let unnoted = home.stow("sessions/p/b.jsonl", "of an earlier release");
    fs::remove_dir_all(home.store().folder.places_folder()).unwrap();
    home.delete("sessions/p/b.jsonl");
    home.clean(Cleaning::Now);
    assert!(!home.has(unnoted));
}

#[test]
fn an_open_session_keeps_its_originals_without_a_file() {
    let home = Home::new();
    let store = home.store_of("sessions/p/a.jsonl");
    let first = store.hold_session().unwrap();
    let second = store.hold_session().unwrap();
    let handle = store.put(b"text").unwrap();
    drop(first);
    home.clean(Cleaning::Now);
    assert!(home.has(handle));
    drop(second);
    home.clean(Cleaning::Now);
    assert!(!home.has(handle));
}

#[test]
fn the_cap_takes_orphans_then_the_large_and_old_then_those_of_open_sessions() {
    let home = Home::new();
    let _hold = home.store_of("sessions/p/open.jsonl").hold_session().unwrap();
    let open = home.stow("sessions/p/open.jsonl", [b'a'; 300]);
    let old = home.store().put(&[b'b'; 110]).unwrap();
    home.let_days_pass(10);
    let forked = home.stow("sessions/p/parent.jsonl", [b'c'; 110]);
    home.rename("sessions/p/parent.jsonl", "sessions/p/fork.jsonl");
    let large = home.stow("sessions/p/saved.jsonl", [b'd'; 200]);
    let orphan = home.stow("sessions/p/deleted.jsonl", [b'e'; 110]);
    home.delete("sessions/p/deleted.jsonl");

    let mut left = vec![orphan, old, large, forked, open];
    while !left.is_empty() {
        // One byte too many, so that one original has to go.
        let cap = home.store().usage().unwrap().bytes;
        home.store().folder.lock_with_room(1, cap).unwrap();
        assert!(!home.has(left.remove(0)));
        assert!(left.iter().all(|&handle| home.has(handle)), "with {} left", left.len());
    }
}

#[test]
fn cleaning_beside_a_session_that_stores_the_same_texts_takes_none_of_them() {
    let home = Home::new();
    let texts: Vec<String> = (0..200).map(|number| number.to_string()).collect();
    for text in &texts {
        home.stow("sessions/p/deleted.jsonl", text);
    }
    home.delete("sessions/p/deleted.jsonl");
    let handles: Vec<Handle> = thread::scope(|scope| {
        let writer = scope.spawn(|| texts.iter().map(|text| home.stow("sessions/p/live.jsonl", text)).collect());
        while !writer.is_finished() {
            home.clean(Cleaning::Now);
        }
        writer.join().unwrap()
    });
    assert!(handles.iter().all(|&handle| home.store().get(handle).is_ok()));
}

#[test]
fn a_run_reads_the_shared_store_and_leaves_nothing() {
    let home = Home::new();
    let shared = home.store().put(b"shared").unwrap();
    let run = Run::start(&home.at("runs"));
    let store = Store::new(run.folder(), 100).falling_back_to(Some(home.at("store")));
    let own = store.put(b"own").unwrap();
    fs::write(home.at("output.log"), "all of it").unwrap();
    run.remove_at_end(home.at("output.log").to_str().unwrap()).unwrap();
    assert_eq!(Run::remove_killed(&home.at("runs")), 0);
    assert!(store.get(shared).is_ok() && store.get(own).is_ok() && !home.has(own));
    drop(run);
    assert_eq!(files::entries(&home.at("runs/v1")).count(), 0);
    assert!(!home.at("output.log").exists());
}
