//! Compilers' and linters' diagnostics. Each format's file parses them into a [`Diagnostic`]; how
//! they are grouped and shown is decided here, once.

mod bandit;
mod biome;
mod eslint;
mod gcc;
mod one_line;
mod oxlint;
mod pyright;
mod rustc;
mod tsc;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pattern::{has_any, pattern};
use super::shape::shape_of;
use super::sheet::Sheet;

/// The first to claim a line gets it.
const FORMATS: &[Format] = &[
    rustc::FORMAT,
    gcc::FORMAT,
    tsc::FORMAT,
    biome::FORMAT,
    oxlint::FORMAT,
    eslint::FORMAT,
    pyright::FORMAT,
    bandit::FORMAT,
    one_line::FORMAT,
];

/// Later errors lose their quoted source, and nothing else.
const ERRORS_IN_FULL: usize = 10;
/// More compiler warnings of one kind than this are counted by file.
const LISTED_WARNINGS: usize = 30;

struct Format {
    /// The parser runs on an output that has any of this text.
    signs: &'static [&'static str],
    /// Reads the diagnostics that start at a line. Empty if none does.
    parse: for<'a> fn(&Sheet<'a>, usize) -> Vec<Diagnostic<'a>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    #[default]
    Compiler,
    Linter,
}

#[derive(Default)]
struct Diagnostic<'a> {
    lines: Range<usize>,
    origin: Origin,
    is_error: bool,
    /// `file:line:column`, as the tool wrote it.
    location: String,
    /// Severity, rule and text, without the location.
    message: String,
    /// What is shown, in order.
    parts: Vec<Part>,
    /// A line above that names the file, and is needed only while a diagnostic stays under it.
    heading: Option<(usize, &'a str)>,
}

enum Part {
    /// Has the location and the message.
    Headline(String),
    /// Says more about this case, so two diagnostics that differ in one are not the same.
    Note(String),
    /// The same for every diagnostic of its kind, or nearly.
    Advice(String),
    Source(String),
}

pub fn fold(text: &str, origin: Origin) -> Option<String> {
    let formats: Vec<&Format> = FORMATS.iter().filter(|format| has_any(text, format.signs)).collect();
    if formats.is_empty() {
        return None;
    }
    let mut sheet = Sheet::new(text);
    let (mut diagnostics, mut at) = (Vec::new(), 0);
    while at < sheet.len() {
        let found = formats.iter().map(|format| (format.parse)(&sheet, at)).find(|found| !found.is_empty());
        at = found.iter().flatten().map(|diagnostic| diagnostic.lines.end).max().unwrap_or(0).max(at + 1);
        diagnostics.extend(found.into_iter().flatten().filter(|diagnostic| diagnostic.origin == origin));
    }
    render(&diagnostics, &mut sheet);
    sheet.finish()
}

fn render(diagnostics: &[Diagnostic], sheet: &mut Sheet) {
    let kinds: Vec<u64> = diagnostics.iter().map(Diagnostic::kind).collect();
    let mut kind_sizes = FxHashMap::<u64, usize>::default();
    kinds.iter().for_each(|&kind| *kind_sizes.entry(kind).or_default() += 1);

    let (mut groups, mut group_of) = (Vec::<Group>::new(), FxHashMap::default());
    for (diagnostic, &kind) in diagnostics.iter().zip(&kinds) {
        let is_flood =
            !diagnostic.is_error && diagnostic.origin == Origin::Compiler && kind_sizes[&kind] > LISTED_WARNINGS;
        let identity = if is_flood { Vec::new() } else { diagnostic.identity() };
        match *group_of.entry((kind, identity)).or_insert(groups.len()) {
            known if known < groups.len() => groups[known].repeats.push(&diagnostic.location),
            _ => groups.push(Group { first: diagnostic, kind, is_flood, repeats: Vec::new() }),
        }
        sheet.drop_all(diagnostic.lines.clone());
        diagnostic.heading.inspect(|&(at, _)| sheet.drop(at));
    }

    let (mut explained, mut errors) = (FxHashSet::default(), 0);
    for Group { first, kind, is_flood, repeats } in groups {
        errors += usize::from(first.is_error);
        let is_new = explained.insert(kind);
        let shows_source = if first.is_error { errors <= ERRORS_IN_FULL } else { is_new };
        let shown = first.parts.iter().filter_map(|part| match part {
            Part::Headline(text) | Part::Note(text) => Some(text.clone()),
            Part::Advice(text) => (is_new || first.is_error).then(|| text.clone()),
            Part::Source(text) => shows_source.then(|| text.clone()),
        });
        let others = if is_flood { Some(counted_by_file(&repeats)) } else { listed(&first.location, &repeats) };
        sheet.replace(first.lines.start, shown.chain(others).collect::<Vec<_>>().join("\n"));
        first.heading.inspect(|&(at, heading)| sheet.replace(at, heading));
    }
}

struct Group<'a> {
    first: &'a Diagnostic<'a>,
    kind: u64,
    is_flood: bool,
    /// The locations of the others.
    repeats: Vec<&'a str>,
}

impl Diagnostic<'_> {
    /// Equal for messages that differ only in names and numbers.
    fn kind(&self) -> u64 {
        shape_of(&pattern!(r#"`[^`]*`|‘[^’]*’|'[^']*'|"[^"]*""#).replace_all(&self.message, "_"), |_| {})
    }

    fn identity(&self) -> Vec<&str> {
        let notes = self.parts.iter().filter_map(|part| if let Part::Note(text) = part { Some(&**text) } else { None });
        notes.chain([&*self.message]).collect()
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
    let file_of = |place: &str| pattern!(r"[:(]\d+(?:[:,]\d+)?\)?$").find(place).map_or(place.len(), |at| at.start());
    let runs = places.chunk_by(|a, b| a[..file_of(a)] == b[..file_of(b)]);
    let files: Vec<String> = runs
        .map(|run| if run.len() > 1 { format!("{} (+{})", run[0], run.len() - 1) } else { run[0].into() })
        .collect();
    let files: Vec<&str> = files.iter().map(String::as_str).collect();
    listed("", &files).unwrap_or_default().replacen("also", "similar", 1)
}
