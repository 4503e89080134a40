//! The agent's other words, for a stretch that no note covers: after a cold pause, in another agent's session, or
//! when the model writes none. A paragraph is quoted whole or not at all.

use std::borrow::Cow;

use super::page::{Part, Section, disarmed};
use super::paragraphs::{Paragraph, excerpt, paragraphs};
use super::source::Source;
use crate::transcript::{Speaker, Utterance};

/// Bounds the work in a session of any length. It is many times what can be quoted.
const MOST_BYTES_READ: usize = 400_000;
/// A shorter remark between calls, such as "Now the tests", only says what the next call does.
const TELLING_BYTES: usize = 100;
/// The line break, and the mark of a gap, beside a paragraph.
const JOINT_BYTES: usize = 6;

struct Quotable<'a> {
    index: usize,
    said: &'a Utterance,
    text: Cow<'a, str>,
    paragraphs: Vec<Paragraph>,
    is_chosen: Vec<bool>,
    /// The bytes that it has taken of the room.
    charged: usize,
}

pub fn words(section: &mut Section, source: &Source, earlier: &[Part]) {
    let mut all = quotable(source, earlier);
    let mut room = section.room;
    // A reply opens with how its prompt came out, and ends with what is still open.
    let ends = |it: &Quotable, at: usize| !it.said.is_mid_task && (at == 0 || at + 1 == it.paragraphs.len());
    // Code is in the files, where it is current.
    let rest = |it: &Quotable, at: usize| !it.paragraphs[at].has_code;
    for is_wanted in [ends, rest] {
        for it in &mut all {
            for at in 0..it.paragraphs.len() {
                if !it.is_chosen[at] && is_wanted(it, at) {
                    it.choose(at, &mut room, source);
                }
            }
        }
    }
    for it in all.iter().filter(|it| it.charged > 0) {
        let text = excerpt(&it.text, &it.paragraphs, |at| it.is_chosen[at]);
        section.add(Part::new(&it.label(it.is_chosen.contains(&false), source), &text).at(it.index));
    }
}

/// The newest first, without the replies that `earlier` has whole.
fn quotable<'a>(source: &Source<'a>, earlier: &[Part]) -> Vec<Quotable<'a>> {
    let covered = source.latest_note().map(|(index, _)| index);
    let uncovered = source.said().take_while(|(index, _)| Some(*index) > covered);
    let tells =
        |said: &Utterance| said.speaker == Speaker::Agent && (!said.is_mid_task || said.text.len() >= TELLING_BYTES);
    let mut all = Vec::new();
    let mut bytes_read = 0;
    for (index, said) in uncovered.filter(|(_, said)| tells(said)) {
        let text = source.cleaned(&said.text);
        let paragraphs = paragraphs(&text);
        let quoted = earlier.iter().find(|part| part.said == Some(index)).map_or("", |part| &part.text);
        // What an earlier section quotes of it stays, since this part takes that one's place.
        let is_chosen: Vec<bool> = paragraphs.iter().map(|it| quoted.contains(&text[it.bytes.clone()])).collect();
        bytes_read += text.len();
        if is_chosen.contains(&false) {
            all.push(Quotable { index, said, text, paragraphs, is_chosen, charged: 0 });
        }
        if bytes_read > MOST_BYTES_READ {
            break;
        }
    }
    all
}

impl Quotable<'_> {
    fn label(&self, has_gaps: bool, source: &Source) -> String {
        let speaker = source.speaker(self.said);
        if has_gaps { format!("{speaker}, from {}", self.said.id) } else { speaker.to_owned() }
    }

    fn size(&self, source: &Source) -> usize {
        let text = excerpt(&self.text, &self.paragraphs, |at| self.is_chosen[at]);
        Part::new(&self.label(true, source), "").size() + disarmed(&text).len() + JOINT_BYTES
    }

    /// Adds a paragraph if what that takes fits into `room`.
    fn choose(&mut self, at: usize, room: &mut usize, source: &Source) {
        if self.paragraphs[at].bytes.len() > *room {
            return;
        }
        self.is_chosen[at] = true;
        let size = self.size(source);
        match (*room + self.charged).checked_sub(size) {
            Some(rest) => (*room, self.charged) = (rest, size),
            None => self.is_chosen[at] = false,
        }
    }
}
