//! JSON strings as sessions hold them. serde's own strings reject lone surrogates and invalid UTF-8.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// Deeper arguments are shown as the JSON that they are.
const MAX_DEPTH: usize = 8;

/// Borrows from the line unless the string has escapes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JsonText<'a>(pub Cow<'a, str>);

impl<'a> JsonText<'a> {
    pub(super) fn borrowed(bytes: &'a [u8]) -> Self {
        Self(simdutf8::basic::from_utf8(bytes).map_or_else(|_| Cow::Owned(repair(bytes)), Cow::Borrowed))
    }

    pub(super) fn copied(bytes: &[u8]) -> Self {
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

impl<'de: 'a, 'a> Deserialize<'de> for JsonText<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextVisitor;
        impl<'de> Visitor<'de> for TextVisitor {
            type Value = JsonText<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(JsonText::borrowed(bytes))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(JsonText::copied(bytes))
            }
        }
        deserializer.deserialize_bytes(TextVisitor)
    }
}

/// An object's members in their written order.
struct Members<'a>(Vec<(JsonText<'a>, &'a RawValue)>);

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

/// Appends `value` as `key: value` lines, with strings as they were meant and not as JSON escapes them.
pub(super) fn flatten(value: &RawValue, depth: usize, out: &mut String) {
    let json = value.get();
    out.reserve(json.len());
    if json.starts_with('"')
        && let Ok(text) = serde_json::from_str::<JsonText>(json)
    {
        out.push_str(&text);
    } else if json.starts_with('{')
        && depth < MAX_DEPTH
        && let Ok(Members(members)) = serde_json::from_str(json)
    {
        for (key, value) in members {
            out.extend(["\n", &key, ": "]);
            flatten(value, depth + 1, out);
        }
    } else if json.starts_with('[')
        && depth < MAX_DEPTH
        && let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(json)
    {
        for item in items {
            out.push_str("\n- ");
            flatten(item, depth + 1, out);
        }
    } else {
        out.push_str(json);
    }
}
