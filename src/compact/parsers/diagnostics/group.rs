//! A message that repeats is shown once, with its other places.

use rustc_hash::{FxHashMap, FxHashSet};

use super::diagnostic::{Diagnostic, Origin, Part};
use super::format::Format;
use crate::compact::document::{Document, Protection, Role, Rule, is_blank};
use crate::compact::pattern::pattern;
use crate::compact::settings::Settings;
use crate::compact::stage::Stage;

/// Later errors lose their quoted source, and nothing else.
const ERRORS_IN_FULL: usize = 10;
/// More compiler warnings of one kind than this are counted by file.
const LISTED_WARNINGS: usize = 30;
/// A longer message is not spelled out again for the same place.
const LONGEST_REPEATED: usize = 60;

struct Found<'a> {
    diagnostic: Diagnostic<'a>,
    rule: Rule,
    kind: u64,
    /// Diagnostics are grouped only within one list, so that none moves under another heading.
    list: usize,
}

struct Group<'a> {
    first: &'a Found<'a>,
    is_flood: bool,
    /// The locations of the others.
    repeats: Vec<&'a str>,
}

/// Finds the diagnostics in any of `formats`, and groups them.
pub fn fold(document: &mut Document, mut formats: Vec<Format>, settings: &Settings) {
    formats.sort_unstable();
    formats.dedup();
    if !formats.is_empty() {
        let found = find(document, &formats, settings);
        show(document, &found);
    }
}

fn find<'a>(document: &mut Document<'a>, formats: &[Format], settings: &Settings) -> Vec<Found<'a>> {
    let build = document.rule(Stage::Build, "diagnostics", Protection::Open);
    let lint = document.rule(Stage::Lint, "diagnostics", Protection::Open);
    let heading = pattern!(r"^\S.*:$|^(?:={2,}|#+|-{2,3}|\$|>) ?[^\s=#-]|^\[[a-zA-Z][^\]]*\]$");
    let lines = document.lines;
    let mut found = Vec::new();
    let mut at = 0;
    let mut list = 0;
    let mut is_after_text = false;
    while at < lines.len() {
        let mut parsed = formats.iter().map(|&format| (format, format.parse(lines, at)));
        let parsed = document.is_free(at, build).then(|| parsed.find(|(_, parsed)| !parsed.is_empty()));
        let Some((format, diagnostics)) = parsed.flatten() else {
            if !found.is_empty() && document.shown(at).is_some_and(|line| !is_blank(line)) {
                list += usize::from(heading.is_match(lines[at]));
                is_after_text = true;
            }
            at += 1;
            continue;
        };
        // Any program can print this format, and then any line between may be a heading.
        let is_generic = format == Format::OneLine && diagnostics.iter().any(|one| one.origin == Origin::Linter);
        list += usize::from(std::mem::take(&mut is_after_text) && is_generic);
        at = diagnostics.iter().map(|diagnostic| diagnostic.lines.end).max().unwrap_or(0).max(at + 1);
        for diagnostic in diagnostics {
            let (stage, rule) =
                if diagnostic.origin == Origin::Linter { (Stage::Lint, lint) } else { (Stage::Build, build) };
            if settings.is_on(stage) && document.can_replace(diagnostic.lines.clone(), rule) {
                found.push(Found { kind: diagnostic.kind(), diagnostic, rule, list });
            }
        }
    }
    found
}

fn show(document: &mut Document, found: &[Found]) {
    let mut kind_sizes = FxHashMap::<u64, usize>::default();
    found.iter().for_each(|one| *kind_sizes.entry(one.kind).or_default() += 1);

    let mut groups = Vec::<Group>::new();
    let mut group_of = FxHashMap::default();
    for one @ Found { diagnostic, rule, kind, list } in found {
        let is_flood =
            !diagnostic.is_error && diagnostic.origin == Origin::Compiler && kind_sizes[kind] > LISTED_WARNINGS;
        let identity = if is_flood { Vec::new() } else { diagnostic.identity() };
        match *group_of.entry((list, kind, identity)).or_insert(groups.len()) {
            known if known < groups.len() => {
                groups[known].repeats.push(&diagnostic.location);
                document.drop_all(diagnostic.lines.clone(), *rule);
            }
            _ => groups.push(Group { first: one, is_flood, repeats: Vec::new() }),
        }
    }

    let mut explained = FxHashSet::default();
    let mut needed_headings = FxHashSet::default();
    let mut errors = 0;
    let mut first_shown = FxHashMap::default();
    for Group { first: Found { diagnostic, rule, kind, .. }, is_flood, repeats } in groups {
        errors += usize::from(diagnostic.is_error);
        let is_new = explained.insert(kind);
        let shows_source = if diagnostic.is_error { errors <= ERRORS_IN_FULL } else { is_new };
        let shown = diagnostic.parts.iter().filter_map(|part| match part {
            Part::Headline(text) | Part::Note(text) => Some(text.as_str()),
            Part::Advice(text) => (is_new || diagnostic.is_error).then_some(text.as_str()),
            Part::Source(text) => shows_source.then_some(text.as_str()),
        });
        let others = if is_flood && !repeats.is_empty() {
            Some(counted_by_file(&repeats))
        } else {
            listed(&diagnostic.location, &repeats)
        };
        let at = diagnostic.lines.start;
        let mut text = shown.collect::<Vec<_>>().join("\n");
        // A workspace's packages often each report the same errors, under their own headings.
        let earlier = *first_shown.entry((&diagnostic.location, diagnostic.identity())).or_insert(at);
        if earlier < at && text.len() > diagnostic.location.len() + LONGEST_REPEATED && diagnostic.heading.is_none() {
            text = format!("{}: [as above]", diagnostic.location);
            document.put_under(earlier, at..at + 1);
        }
        text.extend(others.iter().flat_map(|others| ["\n", others]));
        document.replace(diagnostic.lines.clone(), &text, *rule);
        document.set_role(at, if diagnostic.is_error { Role::Error } else { Role::Warning });
        if let Some((heading, _)) = diagnostic.heading {
            document.put_under(heading, at..at + 1);
            needed_headings.insert(heading);
        }
    }
    for Found { diagnostic, rule, .. } in found {
        if let Some((heading, _)) = diagnostic.heading.filter(|(heading, _)| !needed_headings.contains(heading)) {
            document.drop(heading, *rule);
        }
    }
}

/// Absolute paths are long, so a folder that they all share is given once.
fn listed(first: &str, repeats: &[&str]) -> Option<String> {
    let mut seen = FxHashSet::from_iter([first]);
    let places: Vec<&str> = repeats.iter().copied().filter(|place| seen.insert(place)).collect();
    let folder = &places.first()?[..places[0].rfind('/').map_or(0, |slash| slash + 1)];
    if places.len() > 2 && folder.starts_with('/') && places.iter().all(|place| place.starts_with(folder)) {
        let names: Vec<&str> = places.iter().map(|place| &place[folder.len()..]).collect();
        return Some(format!("  also in {folder} at {}", names.join(", ")));
    }
    Some(format!("  also at {}", places.join(", ")))
}

fn counted_by_file(places: &[&str]) -> String {
    let file_of = |place: &str| pattern!(r"[:(]\d+(?:[:,]\d+)?\)?$").find(place).map_or(place.len(), |at| at.start);
    let runs = places.chunk_by(|a, b| a[..file_of(a)] == b[..file_of(b)]);
    let files: Vec<String> = runs
        .map(|run| if run.len() > 1 { format!("{} (+{})", run[0], run.len() - 1) } else { run[0].into() })
        .collect();
    let files: Vec<&str> = files.iter().map(String::as_str).collect();
    listed("", &files).unwrap_or_default().replacen("also", "similar", 1)
}
