//! The text under construction. Each part starts with a line that bears a key which no part holds, so nothing
//! that a tool printed can pose as the user, and files can be quoted exactly. Sizes are in bytes, which follow
//! tokens more closely than characters do outside ASCII.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

use crate::text::cut::char_count;

/// pi wraps a summary in this element.
pub const CLOSING_TAG: &str = "</summary>";
const KEY_BYTES: usize = 2;
/// The brackets, the key and the line breaks around a part.
const FRAME_BYTES: usize = 10;
/// What [`shorten`] puts into a gap, but for the way back.
const GAP_BYTES: usize = 44;
/// A text says what it is about at its start, and how things came out at its end.
const START_PERCENT: usize = 65;

/// A quotation, and the line above it that says what it is.
#[derive(Clone, Debug)]
pub struct Part {
    pub label: String,
    pub text: String,
    /// The index of the utterance that it quotes, or stands in place of.
    pub said: Option<usize>,
    /// Whether a session that carries this one on keeps it for its own checkpoints.
    pub is_passed_on: bool,
    /// Parts are read in this order.
    pub order: (usize, usize),
}

impl Part {
    /// What the user wrote, which is never altered.
    pub fn exact(label: &str, text: impl Into<String>) -> Self {
        Self {
            label: disarmed(label).replace(['\n', '\r'], " "),
            text: text.into(),
            said: None,
            is_passed_on: false,
            order: (0, 0),
        }
    }

    pub fn new(label: &str, text: &str) -> Self {
        Self::exact(label, disarmed(text))
    }

    /// What came from a tool or a file.
    pub fn data(label: &str, text: &str) -> Self {
        Self::new(&format!("data: {label}"), text)
    }

    /// The same, in the place of the utterance `index`.
    pub fn at(self, index: usize) -> Self {
        Self { said: Some(index), ..self }
    }

    pub fn size(&self) -> usize {
        FRAME_BYTES + self.label.len() + self.text.len()
    }
}

/// `text` with nothing in it that could end pi's element.
pub fn disarmed(text: &str) -> String {
    text.replace(CLOSING_TAG, "<\\/summary>")
}

/// Parts, within a size.
#[derive(Debug)]
pub struct Section {
    pub parts: Vec<Part>,
    /// The bytes that are still free.
    pub room: usize,
    /// Whether anything did not fit.
    pub has_left_out: bool,
}

impl Section {
    pub fn new(room: usize) -> Self {
        Self { parts: Vec::new(), room, has_left_out: false }
    }

    /// Leaves out a part that does not fit, and says whether it did fit.
    pub fn add(&mut self, part: Part) -> bool {
        let Some(room) = self.room.checked_sub(part.size()) else {
            self.has_left_out = true;
            return false;
        };
        self.room = room;
        self.parts.push(part);
        true
    }

    /// A part of as many of `lines` as fit into `most` bytes, and then how many more there are.
    pub fn add_list(&mut self, label: &str, lines: impl IntoIterator<Item = String>, most: usize) {
        const COUNT_BYTES: usize = 20;
        let room = most.min(self.room.saturating_sub(Part::data(label, "").size() + COUNT_BYTES));
        let mut text = String::new();
        let mut left_out = 0;
        for line in lines {
            if left_out == 0 && text.len() + line.len() < room {
                text.extend([line.as_str(), "\n"]);
            } else {
                left_out += 1;
            }
        }
        if text.is_empty() {
            self.has_left_out |= left_out > 0;
            return;
        }
        if left_out > 0 {
            text.push_str(&format!("and {left_out} more"));
        }
        self.add(Part::data(label, &text));
    }

    pub fn size(&self) -> usize {
        self.parts.iter().map(Part::size).sum()
    }
}

/// The bytes that [`render`] adds to the parts.
pub fn frame_size(introduction: impl Fn(&str) -> String) -> usize {
    render(introduction, &[]).len()
}

/// The whole text. `introduction` is given the key.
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
    for Part { label, text, .. } in parts {
        page.push_str(&format!("\n\n[{key} {label}]"));
        page.extend([if text.is_empty() { "" } else { "\n" }, text.strip_suffix('\n').unwrap_or(text)]);
    }
    page + &format!("\n\n[{key} end]")
}

/// `text` in at most `room` bytes: its start and its end around `way_back`, or else just that.
pub fn shorten<'a>(text: &'a str, way_back: &str, room: usize) -> Cow<'a, str> {
    let gap_bytes = GAP_BYTES + way_back.len();
    if text.len() <= room.max(gap_bytes) {
        return Cow::Borrowed(text);
    }
    let kept = room.saturating_sub(gap_bytes);
    let start_bytes = kept * START_PERCENT / 100;
    let start = whole_start(text, start_bytes);
    let end = whole_end(text, kept - start_bytes);
    let left_out = char_count(&text[start.len()..text.len() - end.len()]);
    let gap = format!("[… {left_out} characters left out: {way_back}]");
    Cow::Owned([start.trim_end(), &gap, end].join("\n").trim_matches('\n').to_owned())
}

/// Where to cut, the best first. Half a sentence can say the opposite of the whole.
const BREAKS: [&str; 4] = ["\n", ". ", "。", " "];

/// At most the first `bytes` of `text`, up to a break unless that would lose more than half.
fn whole_start(text: &str, bytes: usize) -> &str {
    let start = &text[..(0..=bytes).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)];
    let after = |gap: &&str| start.rfind(gap).filter(|&at| at >= start.len() / 2).map(|at| at + gap.len());
    &start[..BREAKS.iter().find_map(after).unwrap_or(start.len())]
}

/// The same for the last `bytes`.
fn whole_end(text: &str, bytes: usize) -> &str {
    let end = &text[(text.len() - bytes..).find(|&at| text.is_char_boundary(at)).unwrap_or(text.len())..];
    let after = |gap: &&str| end.find(gap).filter(|&at| at <= end.len() / 2).map(|at| at + gap.len());
    &end[BREAKS.iter().find_map(after).unwrap_or(0)..]
}

/// The largest size to which the longest of `sizes` can be cut so that all fit into `room`.
pub fn fair_share(mut sizes: Vec<usize>, mut room: usize) -> usize {
    sizes.sort_unstable();
    for (rank, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - rank);
        if *size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}
