//! The text under construction. Each part starts with a line that bears a key which no part holds, so nothing
//! that a tool printed can pose as the user, and files can be quoted exactly. Sizes are in bytes, which follow
//! tokens more closely than characters do outside ASCII.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

use crate::text::cut::{char_count, one_line};
use crate::text::escapes::printable;
use crate::text::redact::redact;

/// pi wraps a summary in this element.
pub const CLOSING_TAG: &str = "</summary>";
const KEY_BYTES: usize = 2;
/// The brackets, the key and the line breaks around a part.
const FRAME_BYTES: usize = 16;
/// What [`shorten`] puts into a gap, but for the id.
const GAP_BYTES: usize = 60;

#[derive(Debug)]
pub struct Part {
    label: String,
    text: String,
}

impl Part {
    pub fn new(label: impl Into<String>, text: impl Into<String>) -> Self {
        Self { label: label.into().replace(['\n', '\r'], " "), text: text.into() }
    }

    /// What came from a tool or a file.
    pub fn data(label: &str, text: &str) -> Self {
        Self::new(format!("data: {}", disarmed(label)), disarmed(text))
    }

    pub fn size(&self) -> usize {
        FRAME_BYTES + self.label.len() + self.text.len()
    }
}

pub fn disarmed(text: &str) -> String {
    text.replace(CLOSING_TAG, "<\\/summary>")
}

/// Parts, within a size.
#[derive(Debug)]
pub struct Section {
    pub parts: Vec<Part>,
    pub room: usize,
}

impl Section {
    pub fn new(room: usize) -> Self {
        Self { parts: Vec::new(), room }
    }

    /// Leaves out a part that does not fit, and says whether it did fit.
    pub fn add(&mut self, part: Part) -> bool {
        let Some(room) = self.room.checked_sub(part.size()) else { return false };
        self.room = room;
        self.parts.push(part);
        true
    }

    /// A part of as many of `lines` as fit into `most` bytes, and then how many more there are.
    pub fn add_list(&mut self, label: &str, lines: impl IntoIterator<Item = String>, most: usize) {
        const COUNT_BYTES: usize = 32;
        let room = most.min(self.room.saturating_sub(Part::data(label, "").size() + COUNT_BYTES));
        let (mut text, mut left_out) = (String::new(), 0);
        for line in lines {
            if left_out == 0 && text.len() + line.len() < room {
                text.extend([line.as_str(), "\n"]);
            } else {
                left_out += 1;
            }
        }
        if left_out > 0 {
            text.push_str(&format!("and {left_out} more"));
        }
        if !text.is_empty() {
            self.add(Part::data(label, &text));
        }
    }

    pub fn size(&self) -> usize {
        self.parts.iter().map(Part::size).sum()
    }
}

pub fn render(introduction: impl Fn(&str) -> String, parts: &[Part]) -> String {
    let mut hasher = Sha256::new();
    parts.iter().for_each(|part| hasher.update(&part.text));
    let key = loop {
        let key: String = hasher.clone().finalize()[..KEY_BYTES].iter().map(|byte| format!("{byte:02x}")).collect();
        let opening = format!("[{key} ");
        if !parts.iter().any(|part| part.text.contains(&opening) || part.label.contains(&opening)) {
            break key;
        }
        hasher.update(key);
    };
    let mut page = introduction(&key);
    for Part { label, text } in parts {
        page.push_str(&format!("\n\n[{key} {label}]"));
        page.extend([if text.is_empty() { "" } else { "\n" }, text.strip_suffix('\n').unwrap_or(text)]);
    }
    page + &format!("\n\n[{key} end]")
}

/// `text` in at most `room` bytes, or else just the way back. `start_share` of the room goes to its start.
pub fn shorten<'a>(text: &'a str, id: &str, room: usize, start_share: f64) -> Cow<'a, str> {
    if text.len() <= room.max(GAP_BYTES + id.len()) {
        return Cow::Borrowed(text);
    }
    let kept = room.saturating_sub(GAP_BYTES + id.len());
    let start_bytes = (kept as f64 * start_share) as usize;
    let start = &text[..(0..=start_bytes).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)];
    let end =
        &text[(text.len() - (kept - start_bytes)..).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len())..];
    // Half a sentence can say the opposite of the whole, so cut between lines, or else between words.
    let start_cut = ["\n", ". ", " "]
        .iter()
        .find_map(|gap| start.rfind(gap).filter(|&at| at >= start.len() / 2).map(|at| at + gap.len()));
    let end_cut = ["\n", ". ", " "]
        .iter()
        .find_map(|gap| end.find(gap).filter(|&at| at <= end.len() / 2).map(|at| at + gap.len()));
    let (start, end) = (&start[..start_cut.unwrap_or(start.len())], &end[end_cut.unwrap_or(0)..]);
    let left_out = char_count(&text[start.len()..text.len() - end.len()]);
    let gap = format!("[… {left_out} characters left out: history_get {id}]");
    Cow::Owned([start.trim_end(), &gap, end].join("\n").trim_matches('\n').to_owned())
}

/// A command or a piece of output on one line, with no secret in it.
pub fn brief(text: &str, chars: usize) -> String {
    one_line(&redact(&printable(text)), chars)
}

/// An absolute path, shortened against the working directory.
pub fn shown_path<'a>(path: &'a str, cwd: &str) -> &'a str {
    match path.strip_prefix(cwd).and_then(|rest| rest.strip_prefix('/')) {
        Some(relative) if cwd != "/" => relative,
        _ if path == cwd => ".",
        // A home folder that is not known, or a drive.
        _ if path.starts_with("/~/") || path.get(2..4) == Some(":/") => &path[1..],
        _ => path,
    }
}
