//! The first line is the command and the rest its output. The result never grows, keeps pi's status
//! line, and survives a second pass unchanged.
#![no_main]

use pi_stow::Cancel;
use pi_stow::compact::{Request, Settings, compact};
use pi_stow::text::redact::redact;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let input = String::from_utf8_lossy(data);
    let (command, output) = input.split_once('\n').unwrap_or(("", &input));
    let status = "\n\nCommand exited with code 1";
    let mut settings = Settings::default();
    settings.truncate.max_chars = 1_000;
    let run = |text: &str| {
        let request = Request { text, command: Some(command), ..Request::default() };
        compact(&request, &settings, None, &Cancel::default()).unwrap()
    };
    let first = run(&format!("{output}{status}"));
    assert!(first.after <= first.before && first.text.ends_with(status));
    assert_eq!(run(&first.text).text, first.text);
    redact(output);
});
