//! Any text is a command. Every query answers, paths are absolute, and a run covers itself.
#![no_main]

use pi_stow::shell::{Command, Kind, Outcome, asks_for_raw};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let text = String::from_utf8_lossy(data);
    let command = Command::parse(&text);
    assert_eq!(command.kind() == Kind::Raw, asks_for_raw(&text));
    command.prints_instructions("/p");
    let is_absolute = |path: &str| path.starts_with(['/', '~']) || path.get(1..2) == Some(":");
    assert!(command.accesses("/p", &Outcome::UNKNOWN).iter().all(|(path, _)| is_absolute(path)));
    assert!(command.runs("/p").iter().all(|run| run.covers(run)));
});
