//! Shortens a whole-file read. Every stage is off by default, since edits need a file's exact text.

mod exact;
mod filter;
mod language;
mod outline;

use std::path::Path;

use bumpalo::Bump;

pub use self::exact::is_file_never_cut;
use self::language::Language;
use self::outline::Outline;
use super::budget::{self, Limit, Subject};
use super::document::{Document, Lines, Protection, Role, indent_of, is_blank};
use super::envelope::{self, Size};
use super::request::Compacted;
use super::seal::{Sealer, WORTHWHILE_SAVING};
use super::stage::Stage;
use crate::Result;
use crate::session::Ending;
use crate::store::{Handle, Store};
use crate::text::cut::char_count;

/// A read of this many lines or fewer is never changed.
const EXACT_LINES: usize = 80;
const FILTERED_NOTE: &str = "[Plain comments and extra blank lines removed. Reads with offset or limit are exact.]\n";
const TRUNCATED_NOTE: &str = "[Read the lines that were cut with offset and limit.]\n";

/// How much of a source file is filtered out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    None,
    /// Plain comments and extra blank lines.
    Minimal,
    /// Imports and the bodies of functions too.
    Aggressive,
}

/// One read, and the settings that apply to it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// What pi read from the file's first line on, with its footer if it has one.
    pub text: &'a str,
    /// As the model wrote it.
    pub path: &'a str,
    pub cwd: &'a str,
    /// Files in these stay exact, as instruction files do anywhere.
    pub exact_folders: &'a [String],
    pub level: Level,
    pub max_lines: Option<usize>,
    pub max_chars: Option<usize>,
    /// The marker gives the stored file's path, for a model that has no `history_get`.
    pub marker_gives_path: bool,
}

/// `None` means that the read stays exact. With no `store` it is a dry run. An error means that the
/// original could not be stored.
pub fn compact_read(request: &Request, store: Option<&Store>) -> Result<Option<Compacted>> {
    let Ending { body, footer, .. } = Ending::of_read(request.text);
    let arena = Bump::new();
    let mut document = Document::new(&arena, body, 1);
    let all = document.line_count();
    if all <= EXACT_LINES
        || envelope::is_marked(body)
        || is_file_never_cut(request.path, request.cwd, request.exact_folders)
    {
        return Ok(None);
    }

    let is_filtered = mark_source(&mut document, body, request);
    let sealer = Sealer {
        path_in: store.filter(|_| request.marker_gives_path),
        advice: if is_filtered { FILTERED_NOTE } else { TRUNCATED_NOTE },
        ending: footer,
        before: char_count(request.text),
        lists_cuts: false,
    };
    let handle = Handle::of(body.as_bytes());
    fit(&mut document, request, &sealer.closing(handle, Size::Lines(all, all)));

    let (text, shown) = document.render();
    let result = sealer.seal(&document, &text, Size::Lines(shown, all), handle);
    if document.savings().next().is_none() || result.after + WORTHWHILE_SAVING > result.before {
        return Ok(None);
    }
    store.map(|store| store.put(body.as_bytes())).transpose()?;
    Ok(Some(result))
}

/// Marks what helps to find one's way, and filters the rest. Returns whether the file is in a language that is filtered.
fn mark_source(document: &mut Document, source: &str, request: &Request) -> bool {
    pin_userscript_metadata(document);
    let path = Path::new(request.path);
    let is_markdown = path.extension().is_some_and(|extension| extension == "md" || extension == "mdx");
    plain_landmarks(document.lines, is_markdown).for_each(|at| document.set_role(at, Role::Landmark));

    let Some(language) = Language::of(path) else { return false };
    let Some(outline) = Outline::of(source, language) else { return false };
    let lines = document.lines.len();
    outline.landmarks.iter().filter(|&&at| at < lines).for_each(|&at| document.set_role(at, Role::Landmark));
    if request.level != Level::None {
        filter::drop_comments(document, &outline, language);
    }
    if request.level == Level::Aggressive {
        filter::fold_bodies(document, &outline);
    }
    request.level != Level::None
}

/// The block looks like comments, but a script manager reads it as the script's manifest.
fn pin_userscript_metadata(document: &mut Document) {
    let is = |line: &str, tag: &str| line.split_once("//").is_some_and(|(_, rest)| rest.trim() == tag);
    let Some(start) = document.lines.iter().position(|line| is(line, "==UserScript==")) else { return };
    if let Some(length) = document.lines[start..].iter().position(|line| is(line, "==/UserScript==")) {
        document.protect(start..start + length + 1, Protection::Pinned);
    }
}

/// Markdown's headings, or else the lines that open an indented block. These need no grammar, and
/// include a class that does not parse because pi's read ends inside it.
fn plain_landmarks(lines: Lines, is_markdown: bool) -> impl Iterator<Item = usize> {
    (0..lines.len()).filter(move |&at| match is_markdown {
        true => lines[at].starts_with('#'),
        false => !is_blank(lines[at]) && indent_of(lines[at]) == 0 && indent_of(lines.line(at + 1)) > 0,
    })
}

/// Cuts the document so that it keeps to the request's limits with `closing` under it.
fn fit(document: &mut Document, request: &Request, closing: &str) {
    let max_lines = request.max_lines.unwrap_or(usize::MAX);
    let max_chars = request.max_chars.unwrap_or(usize::MAX);
    let lines = max_lines.saturating_sub(closing.lines().count());
    let chars = max_chars.saturating_sub(char_count(closing) + 1);
    // A file that is within the limits as it stands gets no closing.
    let is_untouched = document.savings().next().is_none();
    let has_too_many_lines = document.render().0.lines().count() > if is_untouched { max_lines } else { lines };
    if has_too_many_lines || !document.fits(if is_untouched { max_chars } else { chars }) {
        let pinned: Vec<usize> =
            (0..document.lines.len()).filter(|&at| document.protection(at) == Protection::Pinned).collect();
        let stage = if has_too_many_lines { Stage::LineLimit } else { Stage::Limit };
        let limit =
            Limit { chars, lines, essentials: &[&pinned], most_chars: usize::MAX, subject: Subject::Source, stage };
        budget::enforce(document, limit);
    }
}

#[cfg(test)]
mod tests;
