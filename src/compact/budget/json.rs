//! JSON past the limit. It keeps its structure, its first and last records and the unusual ones,
//! with every value spelled as it was.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::allowance;
use super::outliers::{Column, in_turn};
use crate::compact::clip::clip;
use crate::compact::document::{Document, Protection, line_span};
use crate::compact::pattern::{ALARM, has_any, pattern};
use crate::compact::stage::Stage;
use crate::text::cut::char_count;

/// Each level is parsed on its own, so this bounds both the time and the stack.
const DEEPEST: usize = 16;
/// An object keyed by ids has a path for each record, and more than this are not compared.
const MOST_FIELDS: usize = 2_000;

/// How much of the JSON a summary shows.
#[derive(Clone, Copy)]
struct Detail {
    first_items: usize,
    unusual_items: usize,
    /// An object with more keys is a table of records, and is sampled as an array is.
    keys: usize,
    string_chars: usize,
    depth: usize,
}

/// Tried in order, until the result fits.
const DETAILS: [Detail; 6] = [
    Detail { first_items: usize::MAX, unusual_items: 0, keys: usize::MAX, string_chars: usize::MAX, depth: DEEPEST },
    Detail { first_items: 3, unusual_items: 24, keys: 200, string_chars: 2_000, depth: DEEPEST },
    Detail { first_items: 2, unusual_items: 12, keys: 60, string_chars: 300, depth: DEEPEST },
    Detail { first_items: 1, unusual_items: 4, keys: 40, string_chars: 160, depth: 8 },
    Detail { first_items: 1, unusual_items: 1, keys: 30, string_chars: 120, depth: 4 },
    Detail { first_items: 1, unusual_items: 0, keys: 20, string_chars: 100, depth: 2 },
];

enum Node<'a> {
    Scalar(&'a str),
    Array(Vec<Member<'a>>),
    Object(Vec<Member<'a>>),
}

struct Member<'a> {
    /// Empty in an array.
    key: &'a str,
    /// The value as it was written, which also gives its place.
    json: &'a str,
    node: Node<'a>,
}

impl<'a> Member<'a> {
    fn new(key: &'a str, json: &'a str, depth: usize) -> Self {
        Self { key, json, node: parse(json, depth) }
    }
}

/// Whether `text` is one JSON document, or several in a row.
pub fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '['])
        && serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok())
}

/// Summarises the JSON in `text`, which `document` was read from. What comes before and after it, such as
/// HTTP headers, stays.
pub fn summarize_json(document: &mut Document, text: &str, budget: usize) {
    let Some((start, values, end)) = find_values(text) else { return };
    let records: Vec<_> = values.iter().map(|value| Member::new("", value, 0)).collect();
    let breaks: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let places = Places { text, breaks: &breaks, first_number: document.number(0) };
    let room = budget.saturating_sub(char_count(&text[..start]) + char_count(&text[end..]));
    let write = |detail: Detail| {
        let mut writer = Writer { out: String::new(), detail, places, most_bytes: room.saturating_mul(4) };
        writer.members(&records, detail.first_items, 0, "\n");
        writer.out
    };
    let mut summaries = DETAILS.iter().map(|&detail| (detail, write(detail)));
    let Some((mut detail, mut summary)) = summaries.find(|(_, summary)| char_count(summary) <= room) else { return };

    // What the allowance leaves goes to more records, and then to more of each long string.
    let allowed = allowance::for_distinct(char_count(text), budget).saturating_sub(budget - room);
    if detail.first_items < usize::MAX && char_count(&summary) < allowed {
        let fits = |detail: Detail| char_count(&write(detail)) <= allowed;
        detail.first_items = largest(detail.first_items, allowed, |first_items| fits(Detail { first_items, ..detail }));
        detail.string_chars =
            largest(detail.string_chars, allowed, |string_chars| fits(Detail { string_chars, ..detail }));
        summary = write(detail);
    }
    let lines = document.position_of(places.number_at(start))..document.position_of(places.number_at(end) + 1);
    let rest = text[end..].lines().next().unwrap_or_default();
    let rule = document.rule(Stage::Json, "ordinary records", Protection::Quoted);
    document.replace(lines, &format!("{}{rest}", summary.trim()), rule);
}

/// The largest number from `least` to `most` that `fits`, given that `least` does.
fn largest(least: usize, most: usize, fits: impl Fn(usize) -> bool) -> usize {
    let mut fitting = least;
    let mut too_large = most.max(least) + 1;
    while too_large - fitting > 1 {
        let middle = fitting.midpoint(too_large);
        if fits(middle) {
            fitting = middle;
        } else {
            too_large = middle;
        }
    }
    fitting
}

/// The values in a row that make up most of `text`, with where they start and end.
fn find_values(text: &str) -> Option<(usize, Vec<&str>, usize)> {
    if !text.starts_with(['[', '{']) && !has_any(text, &["\n[", "\n{"]) {
        return None;
    }
    pattern!(r"(?m)^[\[{]").find_iter(text).take(5).find_map(|opening| {
        let mut stream = serde_json::Deserializer::from_str(&text[opening.start..]).into_iter::<&RawValue>();
        let values: Vec<&str> = stream.by_ref().map_while(Result::ok).map(RawValue::get).collect();
        let end = values.last().map(|last| last.as_ptr().addr() - text.as_ptr().addr() + last.len())?;
        (2 * (end - opening.start) > text.len()).then_some((opening.start, values, end))
    })
}

fn parse(json: &str, depth: usize) -> Node<'_> {
    let node = match json.as_bytes().first() {
        Some(b'[') if depth < DEEPEST => serde_json::from_str::<Vec<&RawValue>>(json)
            .map(|items| Node::Array(items.iter().map(|item| Member::new("", item.get(), depth + 1)).collect())),
        Some(b'{') if depth < DEEPEST => serde_json::from_str::<Members>(json).map(|Members(members)| {
            Node::Object(members.iter().map(|(key, value)| Member::new(key.get(), value.get(), depth + 1)).collect())
        }),
        _ => Ok(Node::Scalar(json)),
    };
    node.unwrap_or(Node::Scalar(json))
}

/// An object's members in order, duplicates included, with keys and values as written.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// Tells in which line of the original a value stands.
#[derive(Clone, Copy)]
struct Places<'a> {
    text: &'a str,
    breaks: &'a [usize],
    first_number: usize,
}

impl Places<'_> {
    fn number_at(&self, offset: usize) -> usize {
        self.first_number + self.breaks.partition_point(|&line_break| line_break < offset)
    }

    fn gap(&self, cut: &[Member]) -> String {
        let offset = |member: &Member| member.json.as_ptr().addr() - self.text.as_ptr().addr();
        match (cut.first(), cut.last()) {
            (Some(first), Some(last)) if self.breaks.len() > 1 => {
                let span = line_span(self.number_at(offset(first)), self.number_at(offset(last) + last.json.len()));
                format!("[… {} cut in lines {span}]", cut.len())
            }
            _ => format!("[… {} cut]", cut.len()),
        }
    }
}

struct Writer<'a> {
    out: String,
    detail: Detail,
    places: Places<'a>,
    /// Past this the summary cannot fit, and writing stops.
    most_bytes: usize,
}

impl Writer<'_> {
    fn value(&mut self, node: &Node, depth: usize) {
        let detail = self.detail;
        let (open, members, close, first) = match node {
            Node::Scalar(value) => return self.out.push_str(&clip(value, detail.string_chars)),
            // A short list of plain values costs less than its summary would hide.
            Node::Array(items)
                if items.len() <= detail.keys / 4 && items.iter().all(|item| matches!(item.node, Node::Scalar(_))) =>
            {
                ('[', items, ']', usize::MAX)
            }
            Node::Array(items) => ('[', items, ']', detail.first_items),
            Node::Object(members) => (
                '{',
                members,
                '}',
                if members.len() > detail.keys { detail.first_items.max(detail.keys / 4) } else { usize::MAX },
            ),
        };
        self.out.push(open);
        if depth > detail.depth && !members.is_empty() {
            self.out.push_str(&self.places.gap(members));
        } else {
            let holds_records =
                open == '[' && depth < 3 && members.iter().any(|member| matches!(member.node, Node::Object(_)));
            self.members(members, first, depth + 1, if holds_records { ",\n" } else { "," });
        }
        self.out.push(close);
    }

    fn members(&mut self, members: &[Member], first: usize, depth: usize, separator: &str) {
        let mut shown: Vec<usize> = (0..members.len().min(first)).collect();
        if members.len() > first {
            shown.extend(unusual(members, self.detail.unusual_items).into_iter().chain([members.len() - 1]));
            shown.sort_unstable();
            shown.dedup();
        }
        let mut next = 0;
        for at in shown {
            if self.out.len() > self.most_bytes {
                return;
            }
            self.out.push_str(if next > 0 { separator } else { "" });
            if at > next {
                self.out.extend([&self.places.gap(&members[next..at]), separator]);
            }
            let Member { key, node, .. } = &members[at];
            self.out.extend([*key, if key.is_empty() { "" } else { ":" }]);
            self.value(node, depth);
            next = at + 1;
        }
    }
}

/// The values that the records have at one path, by type.
type Fields<'a> = BTreeMap<(Vec<&'a str>, u8), Field<'a>>;

#[derive(Default)]
struct Field<'a> {
    rows: Vec<usize>,
    values: Column<'a>,
}

/// Records with a field or a type that few have, then those with a rare or extreme value.
fn unusual(members: &[Member], most: usize) -> Vec<usize> {
    let mut fields = Fields::new();
    members.iter().enumerate().for_each(|(row, member)| collect(&member.node, row, &mut Vec::new(), &mut fields));
    let mut findings: Vec<Vec<usize>> = Vec::new();
    for Field { rows, values } in fields.into_values() {
        let lacking = members.len() - rows.len();
        if rows.len() * 10 <= members.len() {
            findings.push(rows);
        } else if lacking * 20 <= members.len() {
            findings.push((0..members.len()).filter(|row| rows.binary_search(row).is_err()).collect());
        }
        findings.push(values.unusual());
    }
    in_turn(findings, most)
}

fn collect<'a>(node: &Node<'a>, row: usize, path: &mut Vec<&'a str>, fields: &mut Fields<'a>) {
    match node {
        Node::Scalar(value) => {
            let kind = match value.as_bytes().first() {
                Some(b'"') if ALARM.is_match(value) => b'!',
                Some(&kind @ (b'"' | b'n')) => kind,
                Some(b't' | b'f') => b't',
                _ => b'0',
            };
            let key = (path.clone(), kind);
            if fields.len() < MOST_FIELDS || fields.contains_key(&key) {
                let field = fields.entry(key).or_default();
                field.rows.extend((field.rows.last() != Some(&row)).then_some(row));
                field.values.add(value, row);
            }
        }
        Node::Array(members) | Node::Object(members) => {
            for Member { key, node, .. } in members {
                path.push(key);
                collect(node, row, path, fields);
                path.pop();
            }
        }
    }
}
