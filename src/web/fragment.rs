//! What the part of a URL after `#` points to: lines, a heading, an anchor or quoted words.

use std::ops::{Range, RangeInclusive};

use percent_encoding::percent_decode_str;
use regex::{RegexBuilder, regex};
use rustc_hash::FxHashMap;

use super::markdown::{Markdown, Shape};

/// Starts the browser's own part of a fragment, as in `#:~:text=open%20the%20damper`.
const DIRECTIVE: &str = ":~:";

/// The part of a text that a link points to.
#[derive(Clone, Debug, PartialEq)]
pub struct Linked {
    /// As the URL has it, without `#`.
    pub fragment: String,
    /// Counted from 1. `None` if the text has no such place. Unlike offsets, lines outlast the masking of a key.
    pub lines: Option<RangeInclusive<usize>>,
}

impl Linked {
    /// `find` gives the place's bytes in `text`. `None` for a fragment that means the top of any page.
    pub(super) fn found_by(text: &str, fragment: &str, find: impl FnOnce() -> Option<Range<usize>>) -> Option<Self> {
        let lines = find().and_then(|bytes| lines_of(text, bytes));
        let is_top = fragment.is_empty() || (lines.is_none() && matches!(fragment, "top" | "readme" | "/"));
        (!is_top).then(|| Self { fragment: fragment.to_owned(), lines })
    }

    /// In a text as it was served, such as source code or Markdown.
    pub fn in_text(text: &str, fragment: &str) -> Option<Self> {
        Self::found_by(text, fragment, || match line_numbers(fragment) {
            Some(lines) => bytes_of(text, &lines),
            None => find_in_markdown(text, fragment),
        })
    }

    /// The place in `text`, without the line break at its end.
    pub(super) fn bytes(&self, text: &str) -> Option<Range<usize>> {
        bytes_of(text, self.lines.as_ref()?)
    }

    /// Whether the link asks for lines by number, and so for exactly those.
    pub(super) fn is_by_number(&self) -> bool {
        line_numbers(&self.fragment).is_some()
    }
}

/// The id that a fragment names.
pub(super) fn name_in(fragment: &str) -> String {
    decoded(fragment.split(DIRECTIVE).next().unwrap_or_default())
}

pub(super) fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// GitHub's `L10`, `L10-L20` and `L10C4-L20C9`, and GitLab's `L10-20`.
fn line_numbers(fragment: &str) -> Option<RangeInclusive<usize>> {
    let numbers = regex!(r"^L([0-9]+)(?:C[0-9]+)?(?:-L?([0-9]+)(?:C[0-9]+)?)?$").captures(fragment)?;
    let first: usize = numbers[1].parse().ok()?;
    let last = numbers.get(2).map_or(Some(first), |last| last.as_str().parse().ok())?;
    Some(first.min(last)..=first.max(last))
}

/// A range that runs past the text's end stops there.
fn bytes_of(text: &str, lines: &RangeInclusive<usize>) -> Option<Range<usize>> {
    let starts = || std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1));
    let start = starts().nth(lines.start().checked_sub(1)?).filter(|&start| start < text.len())?;
    let whole = text.get(start..starts().nth(*lines.end()).unwrap_or(text.len()))?;
    Some(start..start + whole.strip_suffix('\n').unwrap_or(whole).len())
}

fn lines_of(text: &str, bytes: Range<usize>) -> Option<RangeInclusive<usize>> {
    let line_at = |at: usize| 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count();
    let part = text.get(bytes.clone())?;
    let start = bytes.end - part.trim_start_matches(['\n', '\r']).len();
    let end = bytes.start + part.trim_end_matches(['\n', '\r']).len();
    Some(line_at(start.min(end))..=line_at(end))
}

struct Heading {
    start: usize,
    level: usize,
    title: String,
}

/// A heading with all that is under it. An anchor or quoted words reach as far as the next heading.
pub(super) fn find_in_markdown(text: &str, fragment: &str) -> Option<Range<usize>> {
    let markdown = Markdown::parse(text);
    let headings = markdown.blocks.iter().filter_map(|block| {
        let Shape::Heading { level, title } = &block.shape else { return None };
        Some(Heading { start: block.bytes.start, level: *level, title: markdown.visible(title.clone()).into_owned() })
    });
    let headings: Vec<Heading> = headings.collect();
    let name = name_in(fragment);
    let name = name.strip_prefix("user-content-").unwrap_or(&name);
    let titled = |as_name: fn(&str) -> String| Some(heading_named(&headings, name, as_name)?.start);
    let start = anchor(text, name)
        .or_else(|| titled(slug))
        .or_else(|| titled(letters))
        .or_else(|| quoted_words(text, fragment))?;

    let next = headings.partition_point(|heading| heading.start < start);
    // An anchor may stand on a line of its own above its heading.
    let own = headings.get(next).filter(|heading| letters(&without_tags(&text[start..heading.start])).is_empty());
    let mut later = headings.iter().skip(next + usize::from(own.is_some()));
    let end = later.find(|heading| own.is_none_or(|own| heading.level <= own.level));
    Some(start..end.map_or(text.len(), |heading| heading.start))
}

/// The start of the line with `<a name="x">`, `<h2 id="x">`, `{#x}` or MDX's `{/*x*/}`.
fn anchor(text: &str, name: &str) -> Option<usize> {
    let anchors = regex!(
        r#"<(?:a\s[^<>]*?\bname|a name|\w+(?:\s[^<>]*?)?\sid)=["']?([^"'\s<>]+)|\{(?::? ?|/\* ?)#([^\s{}*]+)|\{/\* ?([^\s*]+) ?\*/\}"#
    );
    let mut found = anchors.captures_iter(text).filter_map(|groups| groups.iter().skip(1).flatten().next());
    found.find(|id| id.as_str() == name).map(|id| line_start(text, id.start()))
}

/// The start of the line with the first words of `:~:text=[before-,]first[,last][,-after]`.
fn quoted_words(text: &str, fragment: &str) -> Option<usize> {
    let quoted = fragment.split_once(DIRECTIVE)?.1.strip_prefix("text=")?.split('&').next()?;
    let first = decoded(quoted.split(',').find(|part| !part.ends_with('-'))?);
    let words: Vec<String> = first.split_whitespace().map(regex::escape).collect();
    let pattern = RegexBuilder::new(&words.join(r"[\s*`]+")).case_insensitive(true).build().ok()?;
    pattern.find(text).filter(|found| !found.is_empty()).map(|found| line_start(text, found.start()))
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// Later headings of one name are `name-1`, `name-2` and so on.
fn heading_named<'h>(headings: &'h [Heading], name: &str, as_name: fn(&str) -> String) -> Option<&'h Heading> {
    let wanted = Some(as_name(name)).filter(|wanted| !wanted.is_empty())?;
    let mut counts = FxHashMap::<String, usize>::default();
    headings.iter().find(|heading| {
        let title = without_tags(&heading.title);
        let earlier = counts.entry(as_name(title.trim())).or_default();
        let numbered = if *earlier == 0 { title.trim().to_owned() } else { format!("{}-{earlier}", title.trim()) };
        *earlier += 1;
        as_name(&numbered) == wanted
    })
}

/// As GitHub names a heading.
fn slug(title: &str) -> String {
    let kept = title.chars().filter(|&c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.flat_map(char::to_lowercase).map(|c| if c == ' ' { '-' } else { c }).collect()
}

/// Other sites differ from GitHub in what they do with punctuation.
fn letters(title: &str) -> String {
    title.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Without HTML's tags and entities, and the names of reference links. In backticks they are text.
fn without_tags(title: &str) -> String {
    let markup = regex!(r"(`[^`]*`)|</?[a-zA-Z][^<>]*>|&#?\w+;|\]\[[^\[\]]*\]");
    markup.replace_all(title, "$1").into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn part<'a>(text: &'a str, fragment: &str) -> Option<&'a str> {
        Some(&text[Linked::in_text(text, fragment)?.bytes(text)?])
    }

    #[test]
    fn a_heading_is_found_by_the_name_that_github_gives_it() {
        for (heading, fragment) in [
            ("## Power cuts", "power-cuts"),
            ("## Power cuts", "user-content-Power-Cuts"),
            ("## `fire(plan[, options])` &amp; [more](https://a.test/)", "fireplan-options--more"),
            ("## `Kiln<Gas>`", "kilngas"),
            ("## 🔥 Über _alles_", "-%C3%BCber-alles"),
            ("## [1.2.0] - 2026-01-05", "120---2026-01-05"),
            ("Power cuts\n---", "power_cuts"),
            ("## Use", "use-1"),
            ("## Power cuts {#outage}", "outage"),
            ("## Power cuts {/*outage*/}", "outage"),
            ("## <a id=\"outage\"></a>Power cuts", "outage"),
            ("<a name='outage'></a>\n\n## Power cuts", "outage"),
        ] {
            let section = format!("{heading}\n\nIt resumes.\n\n### Below\n\n```sh\n# no heading\n```");
            let text = format!("# Kiln\n\n## Use\n\nFirst.\n\n{section}\n\n## Next\n\nLast.\n");
            assert_eq!(part(&text, fragment), Some(&*section), "{fragment}");
        }
    }

    #[test]
    fn an_anchor_or_quoted_words_reach_to_the_next_heading() {
        let text = "# Kiln\n\nFirst.\n\n<a name=\"vent\"></a>Open the **damper** now.\n\nWait.\n\n### Next\n";
        for fragment in ["vent", ":~:text=first-,open%20the%20damper,now"] {
            assert_eq!(part(text, fragment), Some("<a name=\"vent\"></a>Open the **damper** now.\n\nWait."));
        }
    }

    #[test]
    fn lines_are_found_by_number_and_the_rest_is_missing() {
        let text = "one\n  two\n\nfour\n";
        assert_eq!(part(text, "L2"), Some("  two"));
        assert_eq!(part(text, "L3"), Some(""));
        for fragment in ["L2-L4", "L2-4", "L4-L2", "L2C3-L4C1", "L2-L99"] {
            assert_eq!(part(text, fragment), Some("  two\n\nfour"), "{fragment}");
        }
        for fragment in ["L0", "L5", "L99999999999999999999999", "glaze", "%", ":~:text="] {
            assert_eq!(Linked::in_text(text, fragment), Some(Linked { fragment: fragment.into(), lines: None }));
        }
        assert_eq!([Linked::in_text(text, ""), Linked::in_text(text, "top")], [None, None]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn a_place_is_whole_lines_of_the_text(
            text in r"(\n|\r\n|# |## |é|a| |-|```|\{#a\}|<a id=a>|\n==\n|> ){0,40}",
            fragment in r"a|é|a-1|%C3|L[0-9](-L[0-9])?|:~:text=é",
        ) {
            if let Some(bytes) = Linked::in_text(&text, &fragment).and_then(|linked| linked.bytes(&text)) {
                prop_assert!(bytes.start == 0 || text[..bytes.start].ends_with('\n'));
                prop_assert!(bytes.end == text.len() || text[bytes.end..].starts_with('\n'));
            }
        }
    }
}
