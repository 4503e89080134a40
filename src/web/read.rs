//! `get_search_content`: picks sources and a section of a stored response, and pages through them.

use std::borrow::Cow;

use super::brief::{Budget, brief_of};
use super::passages::Document;
use super::response::Source;
use crate::text::cut::one_line;
use crate::text::page::{PageRequest, page};
use crate::{Cancel, Error, Result};

const DEFAULT_CHARS: usize = 12_000;
/// The largest slice, whatever the model asks for.
pub const MAX_CHARS: usize = 100_000;
const LISTED_SECTIONS: usize = 30;

/// Which part of a response to read. The conditions that are given all apply.
#[derive(Clone, Debug, Default)]
pub struct Selection<'a> {
    /// The number in `[S#]`.
    pub source_index: Option<usize>,
    /// Counted from 0: among the call's URLs, or among a search's results.
    pub url_index: Option<usize>,
    pub query_index: Option<usize>,
    pub url: Option<&'a str>,
    /// One of the call's queries, or else a new question.
    pub query: Option<&'a str>,
    pub section: Option<&'a str>,
    pub max_chars: Option<usize>,
}

type Numbered<'a> = Vec<(usize, &'a Source)>;

/// One slice of the selected text, or a new brief of it if `query` is a new question.
pub fn read(sources: &[Source], selection: &Selection, request: &PageRequest, cancel: &Cancel) -> Result<String> {
    let max_chars = selection.max_chars.map(|chars| chars.clamp(1, MAX_CHARS));
    let was_searched = |query: &str| sources.iter().any(|source| answers(source, query));
    let chosen = choose(sources, selection, selection.query.filter(|query| was_searched(query)))?;
    let wants_place = selection.section.is_some() || request.text_search.is_some() || request.offset > 0;
    if let Some(question) = selection.query.filter(|query| !was_searched(query) && !wants_place) {
        return brief_of(&chosen, question, max_chars.map_or(Budget::default_for(chosen.len()), Budget::Chars), cancel);
    }

    let (label, text) = match (selection.section, chosen.as_slice()) {
        (Some(wanted), _) => section(&chosen, wanted)?,
        (None, [(index, source)]) => (source.label(*index), Cow::Borrowed(source.text.as_str())),
        (None, _) => {
            let texts: Vec<String> =
                chosen.iter().map(|(index, source)| format!("{}\n{}", source.label(*index), source.text)).collect();
            (format!("{} sources in a row; sourceIndex picks one.", chosen.len()), Cow::Owned(texts.join("\n\n")))
        }
    };
    let shown = page(&text, &PageRequest { max_chars: max_chars.unwrap_or(DEFAULT_CHARS), ..request.clone() })?;
    Ok(format!("{label}\n{}", shown.render()))
}

fn answers(source: &Source, query: &str) -> bool {
    source.query.as_ref().is_some_and(|own| own.trim().eq_ignore_ascii_case(query.trim()))
}

fn choose<'a>(sources: &'a [Source], selection: &Selection, query: Option<&str>) -> Result<Numbered<'a>> {
    let mut chosen: Numbered = sources.iter().enumerate().collect();
    if let Some(wanted) = selection.source_index {
        chosen.retain(|(index, _)| index + 1 == wanted.max(1));
    }
    if let Some(wanted) = selection.query_index {
        chosen.retain(|(_, source)| source.input_index == wanted);
    }
    if let Some(query) = query {
        chosen.retain(|(_, source)| answers(source, query));
    }
    if let Some(url) = selection.url {
        let bare = |url: &str| url.split('#').next().unwrap_or_default().trim().trim_end_matches('/').to_owned();
        chosen.retain(|(_, source)| bare(&source.url) == bare(url));
    }
    match selection.url_index {
        Some(wanted) if sources.iter().all(|source| source.query.is_none()) => {
            chosen.retain(|(_, source)| source.input_index == wanted);
        }
        Some(wanted) if selection.source_index.is_none() => chosen = chosen.get(wanted).copied().into_iter().collect(),
        _ => {}
    }
    if chosen.is_empty() {
        let labels: Vec<String> = sources.iter().enumerate().map(|(index, source)| source.label(index)).collect();
        return Err(Error::invalid(format!(
            "No source fits that selection. The response holds:\n{}",
            labels.join("\n")
        )));
    }
    Ok(chosen)
}

/// The section whose title is, or else holds, `wanted`. A brief's `Parent > Title @n` works too.
fn section<'a>(chosen: &Numbered<'a>, wanted: &str) -> Result<(String, Cow<'a, str>)> {
    let simple = |title: &str| title.replace(['`', '*', '…'], "").trim_matches(['#', ' ']).to_lowercase();
    let unplaced =
        wanted.rsplit_once(" @").filter(|(_, at)| at.parse::<usize>().is_ok()).map_or(wanted, |(title, _)| title);
    let whole = simple(unplaced);
    let path = unplaced.split_once(" > ").map(|(parent, title)| (simple(parent), simple(title)));

    let mut best = None;
    let mut titles = Vec::new();
    for &(index, source) in chosen {
        let sections = Document::split(&source.text, source.is_plain).sections;
        for section in &sections[1..] {
            let title = simple(&section.title);
            let is_path = |(parent, own): &(String, String)| {
                title == *own && simple(&sections[section.parent].title).starts_with(parent)
            };
            let is_word = || title.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).any(|word| word == whole);
            let fits = [title == whole, path.as_ref().is_some_and(is_path), is_word(), title.contains(&whole)];
            if let Some(rank) = fits.iter().position(|&fits| fits)
                && best.as_ref().is_none_or(|&(best_rank, _, _)| rank < best_rank)
            {
                best = Some((rank, source.label(index), &source.text[section.bytes.clone()]));
            }
            titles.push((section.level, one_line(&section.title, 60)));
        }
    }
    if let Some((_, label, text)) = best {
        return Ok((label, Cow::Borrowed(text.trim_end())));
    }
    titles.sort_by_key(|&(level, _)| level);
    let listed: Vec<String> = titles.into_iter().take(LISTED_SECTIONS).map(|(_, title)| title).collect();
    let hint = if listed.is_empty() {
        "The text has no headings; use textSearch.".into()
    } else {
        format!("Headings include: {}", listed.join("; "))
    };
    Err(Error::invalid(format!("No section is titled \"{}\". {hint}", one_line(wanted, 80))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_with(selection: Selection) -> String {
        let found = |query: &str, input_index, name: &str| Source {
            url: format!("https://{name}.test/"),
            query: Some(query.into()),
            input_index,
            text: format!(
                "# {name}\n\n## Set-up\n\n### Examples\n\nrun {name}\n\n## Use\n\n### Examples\n\ncall {name}"
            ),
            ..Source::default()
        };
        let sources = [found("first", 0, "ant"), found("first", 0, "bee"), found("third", 2, "cow")];
        read(&sources, &selection, &PageRequest::default(), &Cancel::default())
            .unwrap_or_else(|error| error.to_string())
    }

    #[test]
    fn each_selector_picks_its_source() {
        let none = Selection::default;
        assert!(read_with(none()).starts_with("3 sources"));
        assert!(read_with(Selection { source_index: Some(2), ..none() }).starts_with("[S2]"));
        assert!(read_with(Selection { query_index: Some(2), ..none() }).starts_with("[S3]"));
        assert!(read_with(Selection { query: Some("First"), url_index: Some(1), ..none() }).starts_with("[S2]"));
        assert!(read_with(Selection { url: Some("https://cow.test"), ..none() }).starts_with("[S3]"));
        assert!(read_with(Selection { source_index: Some(9), ..none() }).contains("holds:\n[S1] https://ant.test/"));
    }

    #[test]
    fn a_section_is_found_by_title_or_as_a_brief_shows_it() {
        let section = |title| read_with(Selection { section: Some(title), ..Selection::default() });
        assert!(section("set-up").ends_with("## Set-up\n\n### Examples\n\nrun ant"));
        assert!(section("## Use > Examples @52").ends_with("\n### Examples\n\ncall ant"));
        assert!(section("Nothing").contains("Headings include: ant; bee; cow; Set-up"));
    }
}
