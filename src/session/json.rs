//! JSON as sessions hold it. serde's own strings reject lone surrogates and invalid UTF-8, and other
//! programs write sessions too, so a field of an unexpected type reads as missing.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// The byte order mark that some editors put before a file's first line.
pub(super) const BOM: &[u8] = b"\xef\xbb\xbf";
/// Deeper arguments are shown as the JSON that they are.
pub(super) const MAX_DEPTH: usize = 8;

/// Whether the line is well-formed JSON.
pub fn is_json(line: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(line).is_ok()
}

/// A string. It borrows from the line unless it has escapes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JsonText<'a>(pub Cow<'a, str>);

impl<'a> JsonText<'a> {
    fn borrowed(bytes: &'a [u8]) -> Self {
        Self(simdutf8::basic::from_utf8(bytes).map_or_else(|_| Cow::Owned(repair(bytes)), Cow::Borrowed))
    }

    fn copied(bytes: &[u8]) -> Self {
        Self(Cow::Owned(JsonText::borrowed(bytes).0.into_owned()))
    }
}

/// One U+FFFD for each run of invalid bytes; a lone surrogate arrives as three.
fn repair(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for (index, chunk) in bytes.utf8_chunks().enumerate() {
        text.push_str(chunk.valid());
        if !chunk.invalid().is_empty() && (index == 0 || !chunk.valid().is_empty()) {
            text.push(char::REPLACEMENT_CHARACTER);
        }
    }
    text
}

impl Deref for JsonText<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'a> From<&'a str> for JsonText<'a> {
    fn from(text: &'a str) -> Self {
        Self(Cow::Borrowed(text))
    }
}

impl From<String> for JsonText<'_> {
    fn from(text: String) -> Self {
        Self(Cow::Owned(text))
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for JsonText<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match TextOrList::<()>::deserialize(deserializer)? {
            TextOrList::Text(text) => Ok(text),
            TextOrList::List(_) => Ok(Self::default()),
        }
    }
}

/// A message's content, which every format lets be a string, a list of blocks or null.
#[derive(Debug)]
pub(super) enum TextOrList<'a, T> {
    Text(JsonText<'a>),
    List(Vec<T>),
}

impl<T> Default for TextOrList<'_, T> {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for TextOrList<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ContentVisitor<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for ContentVisitor<T> {
            type Value = TextOrList<'de, T>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string or a list")
            }

            fn visit_none<E>(self) -> Result<Self::Value, E> {
                Ok(TextOrList::default())
            }

            fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
                deserializer.deserialize_bytes(self)
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(TextOrList::Text(JsonText::borrowed(bytes)))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(TextOrList::Text(JsonText::copied(bytes)))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(TextOrList::List)
            }
        }
        deserializer.deserialize_option(ContentVisitor(PhantomData))
    }
}

/// A value that is decoded only when someone asks. The default is a missing one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Json<'a>(pub(super) Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Json<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(Cow::Borrowed(raw.get())))
    }
}

impl From<serde_json::Value> for Json<'_> {
    fn from(value: serde_json::Value) -> Self {
        Self(Cow::Owned(value.to_string()))
    }
}

impl<'a> Json<'a> {
    /// As it is written. Empty for a missing value.
    pub fn raw(&self) -> &str {
        &self.0
    }

    /// `None` if it is missing or of another type.
    pub fn parse<'s, T: Deserialize<'s>>(&'s self) -> Option<T> {
        if self.0.is_empty() { None } else { serde_json::from_str(&self.0).ok() }
    }

    /// `None` unless it is a string.
    pub fn text(&self) -> Option<JsonText<'a>> {
        match &self.0 {
            json if !json.starts_with('"') => None,
            Cow::Borrowed(json) => serde_json::from_str(json).ok(),
            Cow::Owned(_) => self.parse::<JsonText>().map(|text| text.0.into_owned().into()),
        }
    }

    /// Like [`Self::parse`], for a value that was read from a line and may go on borrowing from it.
    pub(super) fn into_parsed<T: Deserialize<'a>>(self) -> Option<T> {
        match self.0 {
            Cow::Borrowed(json) if !json.is_empty() => serde_json::from_str(json).ok(),
            _ => None,
        }
    }

    /// The object that this string spells, or else the value itself.
    pub(super) fn unquoted(&self) -> Self {
        let inner = self.text().filter(|text| text.starts_with('{') && serde_json::from_str::<&RawValue>(text).is_ok());
        inner.map_or_else(|| self.clone(), |text| Self(text.0))
    }

    /// All the strings in it, without its keys, each on a line.
    pub fn strings(&self) -> String {
        let mut text = String::new();
        let mut values: Vec<serde_json::Value> = self.parse().into_iter().collect();
        while let Some(value) = values.pop() {
            match value {
                serde_json::Value::String(string) => text.extend([&string, "\n"]),
                serde_json::Value::Array(items) => values.extend(items),
                serde_json::Value::Object(members) => values.extend(members.into_values()),
                _ => {}
            }
        }
        text
    }

    /// False for anything but `true`.
    pub fn is_true(&self) -> bool {
        self.0 == "true"
    }

    /// Appends the value as `key: value` lines, with strings as they were meant and not as JSON escapes them.
    pub(super) fn flatten(&self, depth: usize, out: &mut String) {
        let opens = |bracket: char| depth < MAX_DEPTH && self.0.starts_with(bracket);
        out.reserve(self.0.len());
        if let Some(text) = self.text() {
            out.push_str(&text);
        } else if opens('{')
            && let Some(Members(members)) = self.parse()
        {
            for (key, value) in members {
                out.extend(["\n", &key, ": "]);
                value.flatten(depth + 1, out);
            }
        } else if opens('[')
            && let Some(items) = self.parse::<Vec<Json>>()
        {
            for item in items {
                out.push_str("\n- ");
                item.flatten(depth + 1, out);
            }
        } else {
            out.push_str(&self.0);
        }
    }
}

/// An object's members in their written order.
struct Members<'a>(Vec<(JsonText<'a>, Json<'a>)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct MembersVisitor;
        impl<'de> Visitor<'de> for MembersVisitor {
            type Value = Members<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose()).collect::<Result<_, _>>().map(Members)
            }
        }
        deserializer.deserialize_map(MembersVisitor)
    }
}
