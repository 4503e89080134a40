mod answers;
mod filters;
mod fixtures;
mod full_output;
mod go_prints;
mod many_failures;
mod past_the_limit;
mod pitfalls;
mod properties;
mod resemblances;
mod searches;

use super::settings::Truncate;
use super::*;
use crate::Cancel;
use crate::store::{Handle, Store};
use crate::text::cut::char_count;

fn run_with(settings: &Settings, command: &str, text: &str) -> Compacted {
    let request = Request { text, command: Some(command), ..Request::default() };
    compact(&request, settings, None, &Cancel::default()).unwrap()
}

fn run(command: &str, text: &str) -> String {
    run_with(&Settings::default(), command, text).text
}

fn limited(max_chars: usize) -> Settings {
    Settings { truncate: Truncate { enabled: true, max_chars }, ..Settings::default() }
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

/// A different word for each number, so that lines made with it have different shapes.
fn word(n: usize) -> String {
    n.to_string().bytes().map(|digit| char::from(digit - b'0' + b'g')).collect()
}

#[track_caller]
fn assert_has(text: &str, facts: &[&str]) {
    for fact in facts {
        assert!(text.contains(fact), "{fact:?} is not in:\n{text}");
    }
}
