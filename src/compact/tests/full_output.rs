use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::*;

fn pi_file(folder: &Path) -> PathBuf {
    folder.join("pi-bash-0123456789abcdef.log")
}

/// Compacts what pi shows when the file at `path` ends in `shown`.
fn follow(folder: &Path, path: &Path, shown: &str) -> (Compacted, Store) {
    let text = format!("{shown}\n\n[Showing lines 8-9 of 9. Full output: {}]", path.display());
    let request = Request { text: &text, temp_dir: Some(folder), ..Request::default() };
    let store = Store::new(folder.join("store"), u64::MAX);
    (compact(&request, &Settings::default(), Some(&store), &Cancel::default()).unwrap(), store)
}

#[test]
fn only_pis_own_file_for_this_output_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let inner = folder.join("inner");
    fs::create_dir(&inner).unwrap();
    let output = format!("start\n{}end\n", "more\n".repeat(2_000));
    let is_read = |path: &Path, shown| follow(folder, path, shown).0.text.contains("start");
    for path in [folder.join("notes.log"), pi_file(&inner)] {
        fs::write(&path, &output).unwrap();
        assert!(!is_read(&path, "end"));
    }
    assert!(!is_read(&pi_file(folder), "end"), "a missing file");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(folder.join("notes.log"), pi_file(folder)).unwrap();
        assert!(!is_read(&pi_file(folder), "end"), "a link");
        fs::remove_file(pi_file(folder)).unwrap();
    }
    fs::write(pi_file(folder), &output).unwrap();
    assert!(!is_read(&pi_file(folder), "another call's output"));
    assert!(is_read(&pi_file(folder), "end"));
}

#[test]
fn a_file_read_in_pieces_keeps_its_counts_and_its_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let routine = format!("2026-03-02 08:00:00 INFO {}", "tick ".repeat(30));
    let log =
        lines(100_000, |n| if n == 9_000 { "2026-03-02 08:00:00 ERROR stuck".into() } else { format!("{routine}{n}") });
    let bytes = [b"\xff\n", log.as_bytes(), b"end\n"].concat();
    fs::write(pi_file(folder.path()), &bytes).unwrap();
    let (result, store) = follow(folder.path(), &pi_file(folder.path()), "end");
    let counts = result.text.lines().filter_map(|line| pattern::pattern!(r"\[\+(\d+) similar").group(line));
    let folded: usize = counts.map(|count| count.parse::<usize>().unwrap()).sum();
    assert_eq!(folded + result.text.matches(&routine).count(), 99_999);
    assert_has(&result.text, &["ERROR stuck"]);
    assert_has(&result.text, &["similar in lines 3-", " of 100002 lines"]);
    assert!(store.get(result.handle.unwrap()).unwrap() == bytes);
}

#[test]
#[ignore = "large: npm run test:large"]
fn past_256_megabytes_the_start_and_the_end_are_used_and_it_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = File::create(pi_file(folder.path())).unwrap();
    let filler = format!("{}\n", "-".repeat(999)).repeat(4_100);
    write!(file, "error: at the start\n{filler}").unwrap();
    file.seek(SeekFrom::Start(300_000_000)).unwrap();
    writeln!(file, "{filler}end").unwrap();
    let (result, store) = follow(folder.path(), &pi_file(folder.path()), "end");
    assert_has(
        &result.text,
        &["error: at the start", "\nend\n", "first and last 4 MB of 304 MB", "pi-bash-0123456789abcdef.log"],
    );
    assert!(store.get(result.handle.unwrap()).unwrap().len() < 8_001_000);
}

#[test]
fn a_result_is_no_larger_than_the_whole_output() {
    let folder = tempfile::tempdir().unwrap();
    // Empty lines and single letters, in an order that does not repeat.
    let output =
        lines(2_001, |n| if n % 3 == 0 { String::new() } else { char::from(b'a' + (n * n / 7 % 26) as u8).into() })
            + "end";
    fs::write(pi_file(folder.path()), &output).unwrap();
    let (result, _) = follow(folder.path(), &pi_file(folder.path()), &output[3..]);
    assert!(result.handle.is_some() && result.after <= output.len(), "{} > {}", result.after, output.len());
}
