//! What a failing test prints under `go test -v`. Go does not indent it, and it may be another `go test`'s output,
//! so only the order of starts and verdicts tells it from the runner's own lines.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::compact::document::{Document, Lines, Protection};
use crate::compact::pattern::pattern;

/// A line by which `go test` tells of one test.
#[derive(Clone, Copy)]
struct Event<'a> {
    /// Such as `RUN`, `CONT` or `FAIL`.
    word: &'a str,
    /// The top-level test. A subtest runs within it, and its verdict comes only after that test's.
    test: &'a str,
    is_subtest: bool,
}

impl<'a> Event<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let line = line.trim_start();
        // What a test prints without a line break stands before its verdict.
        let start = if line.starts_with("=== ") { 0 } else { line.find("--- ")? };
        let [word, name] =
            pattern!(r"^(?:=== (RUN|PAUSE|CONT|NAME) |--- (PASS|FAIL|SKIP):) *(\S+)").groups(&line[start..])?;
        let test = name.split('/').next().unwrap_or(name);
        Some(Self { word, test, is_subtest: test != name })
    }

    fn is_verdict(self) -> bool {
        !self.is_subtest && matches!(self.word, "PASS" | "FAIL" | "SKIP")
    }
}

/// Protects every line that is printed while a failing test runs, other than the runner's own.
pub fn protect(document: &mut Document) {
    let lines = document.lines;
    let ends = ends_of_failures(lines);
    let mut parallel = FxHashSet::default();
    // The failing tests that have started, and of those the ones that are not paused, each with its last line.
    let mut started = FxHashMap::<&str, usize>::default();
    let mut running = FxHashMap::<&str, usize>::default();
    for (at, line) in lines.numbered() {
        running.retain(|_, end| *end > at);
        let event = Event::of(line);
        let is_runners = event.is_some_and(|event| {
            // A test that runs its own binary again prints its own name.
            let is_childs = running.contains_key(event.test) && (event.word == "RUN" || event.is_verdict());
            let is_known = running.contains_key(event.test) || parallel.contains(event.test);
            running.is_empty() || (is_known && (event.is_subtest || !is_childs))
        });
        match event.filter(|_| is_runners) {
            None if !running.is_empty() => document.protect(at..at + 1, Protection::Quoted),
            Some(Event { word: "RUN", test, is_subtest: false }) => {
                parallel.remove(test);
                started.extend(ends.get(&at).map(|&end| (test, end)));
                running.extend(ends.get(&at).map(|&end| (test, end)));
            }
            Some(Event { word: "PAUSE", test, is_subtest: false }) => {
                parallel.insert(test);
                running.remove(test);
            }
            Some(Event { word: "CONT", test, .. }) => running.extend(started.get(test).map(|&end| (test, end))),
            _ => {}
        }
    }
}

/// For the start of each test that failed, the line of its verdict. Two packages may each have a test of one name.
fn ends_of_failures(lines: Lines) -> FxHashMap<usize, usize> {
    let mut open = FxHashMap::<&str, Vec<usize>>::default();
    let mut ends = FxHashMap::default();
    let mut unended = None;
    for (at, line) in lines.numbered() {
        match Event::of(line) {
            Some(Event { word: "RUN", test, is_subtest: false }) => {
                open.entry(test).or_default().push(at);
                unended = Some(at);
            }
            Some(event) if event.is_verdict() => {
                let start = open.get_mut(event.test).and_then(Vec::pop);
                ends.extend(start.filter(|_| event.word == "FAIL").map(|start| (start, at)));
                unended = None;
            }
            // A test that exits or times out gets no verdict, and its package fails.
            None if line.starts_with("FAIL\t") => ends.extend(unended.take().map(|start| (start, at))),
            _ => {}
        }
    }
    ends
}
