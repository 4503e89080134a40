//! What the user has pinned: a rule word for word, and a file as it is on disk.

use super::disk::OnDisk;
use super::page::{Part, Section, fair_share, shorten};
use super::source::Source;
use crate::transcript::{Pin, PinKind, Transcript, with_plain_line_ends};
use crate::{Error, Result};

/// For all the pins of a branch together. Every request after a checkpoint carries them: about 6,000 tokens.
pub const MOST_PINNED_BYTES: usize = 24_000;

/// Refuses a pin that checkpoints could not quote, with a message for the user.
pub fn check_pin(transcript: &Transcript, pin: &Pin, disk: &dyn Fn(&str) -> OnDisk) -> Result<()> {
    if pin.text.trim().is_empty() {
        return Err(Error::invalid("There is nothing to pin. Give a rule, or the path of a file."));
    }
    let size = |pin: &Pin| match pin.kind {
        PinKind::Rule => Some(pin.text.len()),
        PinKind::File => disk(&pin.text).text().map(str::len),
    };
    let Some(new) = size(pin) else {
        return Err(Error::invalid(format!(
            "{} cannot be pinned: it is not a UTF-8 text file of at most {MOST_PINNED_BYTES} bytes.",
            pin.text
        )));
    };
    let others: usize = transcript.pins.0.iter().filter(|other| *other != pin).filter_map(size).sum();
    if new + others > MOST_PINNED_BYTES {
        let free = MOST_PINNED_BYTES.saturating_sub(others);
        return Err(Error::invalid(format!(
            "This pin has {new} bytes, and {free} of the {MOST_PINNED_BYTES} for pins are free. Pin less, or remove a \
             pin in /stow context."
        )));
    }
    Ok(())
}

/// Rules come first and whole, since the agent could not look them up. A file that has outgrown the room is cut.
pub fn pins(section: &mut Section, source: &Source) {
    let of_kind = |kind: PinKind| source.transcript.pins.0.iter().filter(move |pin| pin.kind == kind);
    let rules: Vec<_> = of_kind(PinKind::Rule).map(|pin| source.cleaned(&pin.text)).collect();
    if !rules.is_empty() {
        let label = if source.is_hand_over() { "user, pinned in that session" } else { "user, pinned: always holds" };
        let room = section.room.saturating_sub(Part::exact(label, "").size());
        section.add(Part::exact(label, shorten(&rules.join("\n\n"), "no room; ask the user for the pins", room)));
    }

    let files: Vec<(String, Part)> =
        of_kind(PinKind::File).map(|pin| (source.path(&pin.text), file(pin, source))).collect();
    let labels: usize = files.iter().map(|(_, part)| part.size() - part.text.len()).sum();
    let room = section.room.saturating_sub(labels).min(MOST_PINNED_BYTES);
    let share = fair_share(files.iter().map(|(_, part)| part.text.len()).collect(), room);
    for (path, part) in files {
        let text = shorten(&part.text, &format!("read {path}"), share);
        section.add(Part::new(&part.label, &text));
    }
}

fn file(pin: &Pin, source: &Source) -> Part {
    let label = format!("{}, which the user pinned", source.path(&pin.text));
    match (source.disk)(&pin.text).text() {
        Some(text) => Part::data(&format!("{label}, as it is now"), &source.cleaned(&with_plain_line_ends(text))),
        None => Part::data(&format!("{label}; it could not be read just now"), ""),
    }
}
