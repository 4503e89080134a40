mod lifetime;

use std::fs;
use std::time::{Duration, SystemTime};

use super::*;

fn store(max_bytes: u64) -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path().join("store"), max_bytes);
    (folder, store)
}

fn age(path: &Path, seconds: u64) {
    let file = File::options().write(true).open(path).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
}

#[test]
fn the_format_is_pinned() {
    let (folder, store) = store(100);
    assert_eq!(store.put(b"abc").unwrap().to_string(), "stow514500253700074");
    assert_eq!(fs::read(folder.path().join("store/v1/objects/74/stow514500253700074")).unwrap(), b"abc");
}

#[test]
fn any_bytes_come_back_and_are_stored_once() {
    let (_folder, store) = store(100);
    let bytes = b"\xff\x00\x1b[1m\r\n";
    let handle = store.put(bytes).unwrap();
    assert_eq!(store.put(bytes).unwrap(), handle);
    assert_eq!(store.get(handle).unwrap(), bytes);
    assert_eq!(store.usage().unwrap(), Usage { originals: 1, bytes: 8 });
    assert_eq!(Handle::all_in(&format!("[history_get {handle}] stow12")).collect::<Vec<_>>(), [handle]);
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read() {
    use std::os::unix::fs::PermissionsExt;
    let (_folder, store) = store(100);
    let path = store.path(store.put(b"private").unwrap());
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(fs::metadata(&store.folder.root).unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn the_least_recently_used_goes_and_its_handle_says_so() {
    let (_folder, store) = store(100);
    let oldest = store.put(&[b'a'; 40]).unwrap();
    let unused = store.put(&[b'b'; 40]).unwrap();
    age(&store.path(oldest), 900_000_000);
    age(&store.path(unused), 100);
    store.get(oldest).unwrap();
    let newest = store.put(&[b'c'; 40]).unwrap();
    assert!(store.get(oldest).is_ok() && store.get(newest).is_ok());
    assert!(store.get(unused).unwrap_err().to_string().contains("evicted"));
    assert!(store.get(Handle::of(b"never")).unwrap_err().to_string().contains("not in the store"));
}

#[test]
fn a_text_over_the_cap_is_refused_and_evicts_nothing() {
    let (_folder, store) = store(100);
    let kept = store.put(b"kept").unwrap();
    assert!(store.put(&[0; 101]).unwrap_err().to_string().contains("cap"));
    assert!(store.get(kept).is_ok());
}

#[test]
fn damage_is_reported_and_storing_again_repairs_it_while_it_is_open() {
    let (_folder, store) = store(100);
    let handle = store.put(b"whole").unwrap();
    fs::write(store.path(handle), b"who, and more").unwrap();
    assert!(store.get(handle).unwrap_err().to_string().contains("damaged"));
    let reader = File::open(store.path(handle)).unwrap();
    store.put(b"whole").unwrap();
    assert_eq!(store.get(handle).unwrap(), b"whole");
    // The open file itself was mended, with no rename, which Windows would refuse.
    assert_eq!(io::read_to_string(reader).unwrap(), "whole");
}

#[test]
fn drafts_of_killed_processes_are_swept() {
    let (_folder, store) = store(100);
    store.put(b"first").unwrap();
    let draft = store.folder.root.join("tmp/left-behind");
    fs::write(&draft, b"half").unwrap();
    age(&draft, 7_200);
    store.put(b"second").unwrap();
    assert!(!draft.exists());
}

#[test]
fn a_held_lock_is_an_error_and_leaves_no_draft() {
    let (_folder, store) = store(100);
    store.put(b"first").unwrap();
    let held = Ledger::lock(&store.folder.root).unwrap();
    assert!(matches!(store.put(b"second"), Err(Error::Locked(_))));
    assert_eq!(fs::read_dir(store.folder.root.join("tmp")).unwrap().count(), 0);
    drop(held);
    store.put(b"second").unwrap();
}

#[test]
fn a_large_text_is_read_as_pi_shows_it_and_can_be_stopped() {
    let (_folder, store) = store(1 << 20);
    let cancel = Cancel::default();
    let bytes = ["\u{feff}".as_bytes(), "한".repeat(50_000).as_bytes(), b"\xff end \xed"].concat();
    let handle = store.put(&bytes).unwrap();
    assert_eq!(store.read_text(handle, &cancel).unwrap(), String::from_utf8_lossy(&bytes));
    cancel.cancel();
    assert!(matches!(store.read_text(handle, &cancel), Err(Error::Aborted)));
}
