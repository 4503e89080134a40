//! The text that a page carries as data for its scripts: JSON-LD, or the state that a framework preloads.

use std::fmt::Write;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use crate::text::cut::head;

/// Data is often a JSON string inside JSON.
const MAX_NESTING: usize = 3;
/// Fewer words are a label or a key.
const MIN_BODY_WORDS: usize = 4;
/// A text this short may come again under another label.
const SHORT_ANSWER_BYTES: usize = 12;
/// Under any other key, shorter text is likely a message of the interface.
const MIN_UNNAMED_BYTES: usize = 160;
#[rustfmt::skip]
const BODY_KEYS: [&str; 12] = [
    "articlebody", "reviewbody", "text", "cooked", "body", "content", "html", "bodyhtml", "contenthtml", "markdown",
    "answer", "paragraph",
];
const SITE_TYPES: [&str; 4] = ["Web", "Organization", "Application", "Object"];
const LABEL_KEYS: [&str; 5] = ["headline", "title", "name", "username", "question"];

/// A JSON string, after its key if it has one.
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:"([\w@-]{1,40})"\s*:\s*)?("(?:[^"\\\n]|\\.)*")"#).expect("valid"));

/// What an open JSON object has said of itself.
#[derive(Default)]
struct Object {
    /// The title or author that heads its text.
    label: Option<String>,
    /// It is a JSON-LD item, such as a product or a recipe, rather than the site, whose description is a slogan.
    is_item: bool,
}

#[derive(Default)]
struct Page<'a> {
    shown: &'a str,
    html: String,
    seen: FxHashSet<String>,
}

/// The prose in `sources` that `shown` lacks, in their order, as HTML. Strings are read one by one, since the
/// data is as often a script's literal as it is JSON.
pub fn as_html<'a>(sources: impl Iterator<Item = &'a str>, shown: &str) -> String {
    let mut page = Page { shown, ..Page::default() };
    sources.for_each(|source| page.read(source, 0));
    page.html
}

impl Page<'_> {
    fn read(&mut self, data: &str, nesting: usize) {
        let mut open: Vec<Object> = Vec::new();
        let mut at = 0;
        for field in FIELD.captures_iter(data) {
            let bytes = field.get(0).map_or(at..at, |whole| whole.range());
            for brace in data[std::mem::replace(&mut at, bytes.end)..bytes.start].matches(['{', '}']) {
                if brace == "{" { open.push(Object::default()) } else { drop(open.pop()) }
            }
            let Ok(value) = serde_json::from_str::<String>(&field[2]) else { continue };
            let key = field.get(1).map_or(String::new(), |key| key.as_str().replace('_', "").to_lowercase());
            let is_item = open.last().is_some_and(|object| object.is_item);
            let is_data = key.is_empty() || value.starts_with(['{', '[']);
            if is_data && value.contains("\":") {
                if nesting < MAX_NESTING {
                    self.read(&value, nesting + 1);
                }
            } else if is_body(&key, &value) || (is_item && matches!(&*key, "description" | "text")) {
                // An answer is an item inside its question.
                let mut around = open.iter_mut().rev().take(1 + usize::from(is_item));
                self.add(around.find_map(|object| object.label.take()), value);
            } else if let Some(object) = open.last_mut() {
                if key == "@type" {
                    object.is_item = !SITE_TYPES.iter().any(|name| value.contains(name));
                } else if LABEL_KEYS.contains(&key.as_str()) && !value.trim().is_empty() {
                    object.label.get_or_insert(value);
                }
            }
        }
    }

    fn add(&mut self, label: Option<String>, text: String) {
        // "Yes." may answer several questions.
        let is_repeat = self.seen.contains(&text) || self.shown.contains(head(&text, 60));
        if is_repeat && (label.is_none() || text.len() > SHORT_ANSWER_BYTES) {
            return;
        }
        let escaped = |text: &str| text.replace('<', "&lt;");
        let _ = write!(self.html, "<p><b>{}</b></p>", escaped(&label.unwrap_or_default()));
        let _ = match is_markup(&text) {
            true => write!(self.html, "<div>{text}</div>"),
            false => write!(self.html, "<div style='white-space: pre-wrap'>{}</div>", escaped(&text)),
        };
        self.seen.insert(text);
    }
}

fn is_markup(text: &str) -> bool {
    text.contains("</") || text.contains("<br")
}

fn is_body(key: &str, value: &str) -> bool {
    let is_worded = || {
        let is_letter = |c: char| c.is_alphabetic() || c == ' ';
        let has_words = value.split(' ').nth(MIN_BODY_WORDS - 1).is_some() || value.len() > 2 * value.chars().count();
        has_words && (is_markup(value) || value.matches(is_letter).count() * 5 > value.chars().count() * 4)
    };
    match key {
        "" => false,
        "cooked" | "articlebody" => true,
        // React's streamed tree, which also holds the short texts of its error pages.
        "children" => value.len() > 40 && is_worded(),
        _ if BODY_KEYS.contains(&key) || value.len() >= MIN_UNNAMED_BYTES => is_worded(),
        _ => false,
    }
}
