//! The progress that build tools and installers report on their way. Results and errors stay.

mod apt;
mod bundle;
mod tools;

use rustc_hash::{FxHashMap, FxHashSet};

use self::tools::{ADVICE, TOOLS};
use super::pattern::{ALARM, has_any, pattern, raises_alarm};
use super::runners::details;
use super::sheet::Sheet;

/// So many lines that start with a verb of progress are noise from any tool.
const FEWEST_STEPS: usize = 15;
/// A word or a wording is routine if this many steps have it.
const FEWEST_ALIKE: usize = 5;

pub fn drop_progress(text: &str) -> Option<String> {
    let tools: Vec<_> = TOOLS.iter().filter(|tool| has_any(text, tool.signs)).collect();
    let has_commands = has_any(text, &[" -c "]);
    let compile = pattern!(r"^(?:libtool: compile: +|ccache )?\S*(?:cc|[gc]\+\+|clang|clang\+\+)(?:-\d+)? (?:.* )?-c ");
    let (mut sheet, mut has_shown_flags) = (Sheet::new(text), false);
    let in_details = details::find(text, &sheet);
    let blamed = if has_commands { blamed_files(&sheet) } else { FxHashSet::default() };
    let (mut steps, mut last_package) = (Vec::new(), None);
    for at in (0..sheet.last_with_text()).filter(|&at| !in_details[at]) {
        let line = sheet.line(at);
        // The first compiler command stays, to show the flags, and so does one that failed.
        let repeats_flags = has_commands
            && compile.is_match(line)
            && std::mem::replace(&mut has_shown_flags, true)
            && !files_in(line).any(|file| blamed.contains(file));
        let is_progress = repeats_flags || tools.iter().any(|tool| tool.progress.is_match(line));
        if (is_progress && !raises_alarm(line)) || (!tools.is_empty() && ADVICE.is_match(line)) {
            sheet.drop(at);
            last_package = if line.starts_with("Collecting ") { Some(at) } else { last_package };
        } else if is_step(line) && !raises_alarm(line) && !raises_alarm(sheet.line(at + 1)) {
            steps.push(at);
        } else if let Some(package) = last_package.take_if(|_| ALARM.is_match(line)) {
            // pip's errors often leave out which package it was working on.
            sheet.replace(package, sheet.line(package));
        }
    }
    if steps.len() >= FEWEST_STEPS {
        routine_groups(&sheet, &steps).iter().for_each(|alike| sheet.cut_between_ends(alike));
    }
    apt::drop_dependencies(text, &mut sheet);
    bundle::cut_small_assets(text, &mut sheet);
    sheet.finish()
}

fn is_step(line: &str) -> bool {
    let step = pattern!(
        r"^\s*(?:[-*>] |\[ *\d+ ?(?:/ ?\d+|% ?)\] )?(?i-u:downloading|downloaded|fetching|compiling|building|extracting|inflating|copying|resolving):? (\S.*)",
        r"^\S+: (?:Refreshing|Reading|Waiting|Still [a-z]+ing)[ a-z]*(\.\.\.)(?: \[.*\])?$",
    );
    // Words after the subject and a colon tell how the step ended.
    step.group(line).is_some_and(|subject| !pattern!(r"\S: .*[a-zA-Z]{4}").is_match(subject))
}

/// The large groups of steps that differ only in names: the words that few of them have.
fn routine_groups(sheet: &Sheet, steps: &[usize]) -> Vec<Vec<usize>> {
    let words = |at: usize| sheet.line(at).split_whitespace();
    let mut counts = FxHashMap::<&str, usize>::default();
    steps.iter().flat_map(|&at| words(at)).for_each(|word| *counts.entry(word).or_default() += 1);
    let is_wording = |word: &&str| counts[word] >= FEWEST_ALIKE && !word.contains(|c: char| c.is_ascii_digit());
    let mut groups = FxHashMap::<Vec<Option<&str>>, Vec<usize>>::default();
    for &at in steps {
        groups.entry(words(at).map(|word| Some(word).filter(is_wording)).collect()).or_default().push(at);
    }
    groups.into_values().filter(|alike| alike.len() >= FEWEST_ALIKE).collect()
}

/// The sources and targets that a compiler, make or Ninja reports as failed.
fn blamed_files<'a>(sheet: &Sheet<'a>) -> FxHashSet<&'a str> {
    let blame = pattern!(r"^(\S+): (?:fatal )?error: ", r"\*\*\* \[(.+)\]", r"^FAILED: (.+)");
    sheet.lines.iter().filter_map(|line| blame.group(line)).flat_map(files_in).collect()
}

/// File names without their folders.
fn files_in(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', ':']).filter_map(|path| path.rsplit('/').next()).filter(|name| name.contains('.'))
}
