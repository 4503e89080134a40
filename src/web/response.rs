//! What a `responseId` names: every source of one tool call, whole, as one text in the store.
//!
//! The first line gives the format's version. Each source is a line of JSON, then `bytes` bytes of
//! text and a line break. The text is not escaped, so history search and `grep` can read it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::fragment::{Linked, decoded};
use crate::store::{Handle, Store};
use crate::text::cut::{char_count, one_line};
use crate::{Error, Result};

const SIGNATURE: &str = "pi-stow web response, format ";
const VERSION: &str = "1";
const LABEL_TITLE_CHARS: usize = 80;
const LABEL_URL_CHARS: usize = 300;

/// One page, search result or file, whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    pub title: String,
    pub url: String,
    /// The search that found it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub query: Option<String>,
    /// The place, in the call's arguments, of the query or URL that it came from.
    pub input_index: usize,
    pub is_plain: bool,
    #[serde(skip)]
    pub text: String,
    /// Where its URL's fragment points. Only the first brief needs that.
    #[serde(skip)]
    pub linked: Option<Linked>,
}

#[derive(Serialize, Deserialize)]
struct Header<S> {
    #[serde(flatten)]
    source: S,
    bytes: usize,
}

impl Source {
    /// The line that introduces the source at `index`.
    pub fn label(&self, index: usize) -> String {
        let title = one_line(&self.title, LABEL_TITLE_CHARS);
        let url = one_line(&self.url, LABEL_URL_CHARS);
        let size = format!("({} chars)", char_count(&self.text));
        let parts = [format!("[S{}]", index + 1), title, url, size, self.place_of_link().unwrap_or_default()];
        parts.iter().filter(|part| !part.is_empty()).cloned().collect::<Vec<_>>().join(" ")
    }

    /// The part of the text that its link points to.
    pub(super) fn linked_bytes(&self) -> Option<Range<usize>> {
        self.linked.as_ref()?.bytes(&self.text)
    }

    fn place_of_link(&self) -> Option<String> {
        let name = one_line(&decoded(&self.linked.as_ref()?.fragment), LABEL_TITLE_CHARS);
        let offset = |at: usize| char_count(&self.text[..at]);
        Some(match self.linked_bytes() {
            Some(bytes) => format!("(#{name} is @{} to @{})", offset(bytes.start), offset(bytes.end)),
            None => format!("(#{name} is missing: not found on the page)"),
        })
    }
}

/// Stores the sources as one text, whose handle is the `responseId`.
pub fn save(store: &Store, sources: &[Source]) -> Result<Handle> {
    let mut stored = format!("{SIGNATURE}{VERSION}\n");
    for source in sources {
        let header = serde_json::to_string(&Header { source, bytes: source.text.len() });
        stored += &header.map_err(|error| Error::invalid(error.to_string()))?;
        stored.extend(["\n", &source.text, "\n"]);
    }
    store.put(stored.as_bytes())
}

/// The sources behind a `responseId`.
pub fn load(store: &Store, id: &str) -> Result<Vec<Source>> {
    let handle = Handle::parse(id.trim()).ok_or_else(|| {
        Error::invalid(format!(
            "\"{}\" is not a responseId. Copy one from the first line of a web result.",
            one_line(id, 40)
        ))
    })?;
    let stored = store.get_text(handle)?;
    let Some((version, mut rest)) = stored.strip_prefix(SIGNATURE).and_then(|rest| rest.split_once('\n')) else {
        return Err(Error::invalid(format!("{handle} is not a web response. Read it with history_get.")));
    };
    if version != VERSION {
        let version = one_line(version, 20);
        return Err(Error::invalid(format!("{handle} has format {version}, which needs a newer pi-stow.")));
    }
    let mut sources = Vec::new();
    while !rest.is_empty() {
        let (source, after) = next_source(rest).ok_or_else(|| Error::invalid(format!("{handle} is malformed.")))?;
        sources.push(source);
        rest = after;
    }
    Ok(sources)
}

fn next_source(stored: &str) -> Option<(Source, &str)> {
    let (header, rest) = stored.split_once('\n')?;
    let Header::<Source> { source, bytes } = serde_json::from_str(header).ok()?;
    let (text, rest) = rest.split_at_checked(bytes)?;
    Some((Source { text: text.to_owned(), ..source }, rest.strip_prefix('\n')?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn other_stored_texts_and_later_formats_are_named() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path(), 1_000_000);
        let error =
            |text: &str| load(&store, &store.put(text.as_bytes()).unwrap().to_string()).unwrap_err().to_string();
        assert!(error("make: done").contains("history_get"));
        assert!(error("pi-stow web response, format 2\n").contains("newer pi-stow"));
        assert!(error("pi-stow web response, format 1\n{").contains("malformed"));
        assert!(load(&store, "../etc").unwrap_err().to_string().contains("not a responseId"));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(32))]

        #[test]
        fn sources_come_back_as_saved(fields in proptest::collection::vec(("(?s).*", "(?s).*"), 0..4)) {
            let folder = tempfile::tempdir().unwrap();
            let store = Store::new(folder.path(), 1_000_000);
            let sources: Vec<Source> = fields.into_iter().map(|(title, text)| Source { title, text, ..Source::default() }).collect();
            prop_assert_eq!(load(&store, &save(&store, &sources).unwrap().to_string()).unwrap(), sources);
        }
    }
}
