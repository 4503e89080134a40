//! What the user has pinned: a rule word for word, and a file as it is on disk.

use std::fs;

use super::disk::OnDisk;
use super::page::{Part, Section, fair_share, shorten};
use super::source::Source;
use crate::shell::{below, identity, resolve, shown_path};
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
    let others: usize = transcript.pins.all.iter().filter(|other| other.text != pin.text).filter_map(size).sum();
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
pub fn pins(section: &mut Section, source: &Source, _: &[Part]) {
    let of_kind = |kind: PinKind| source.transcript.pins.all.iter().filter(move |pin| pin.kind == kind);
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
    // Any record can name any file as a pin.
    if source.is_hand_over() {
        return Part::data(&format!("{label} in that session; it was not read for this record"), "");
    }
    match text_of(pin, &source.transcript.cwd, source.surroundings.disk) {
        Ok(text) => Part::data(&format!("{label}, as it is now"), &text),
        Err(cause) => Part::data(&format!("{label}; {cause}"), ""),
    }
}

/// A pinned file's text, or why it is not shown.
fn text_of(pin: &Pin, cwd: &str, disk: &dyn Fn(&str) -> OnDisk) -> std::result::Result<String, &'static str> {
    if leads_elsewhere(pin, cwd) {
        return Err("it has become a link to somewhere else, and was not read");
    }
    disk(&pin.text).text().map(|text| with_plain_line_ends(text).into_owned()).ok_or("it could not be read just now")
}

/// A checkout of someone's branch can turn the file, or a folder above it, into a link to a secret.
fn leads_elsewhere(pin: &Pin, cwd: &str) -> bool {
    let Ok(real) = fs::canonicalize(&pin.text) else { return false };
    // Where a path led is compared as it was recorded. Following its links again would follow the new one too.
    let led_to = match (&pin.target, below(cwd, &pin.text).zip(fs::canonicalize(cwd).ok())) {
        (Some(target), _) => target.clone(),
        (None, Some((inside, project))) => format!("{}/{inside}", project.display()),
        (None, None) => pin.text.clone(),
    };
    let plain = |path: &str| identity(&resolve("/", path.trim_start_matches(r"\\?\"))).into_owned();
    plain(&real.to_string_lossy()) != plain(&led_to)
}

/// What to tell the agent of the pins that have come or gone since it was last told. `None` if none has.
pub fn pin_news(transcript: &Transcript, disk: &dyn Fn(&str) -> OnDisk) -> Option<String> {
    let (all, told) = (&transcript.pins.all, &transcript.pins.told);
    let path = |pin: &Pin| shown_path(&pin.text, &transcript.cwd).to_owned();
    let removed =
        told.iter().chain(&transcript.pins.summarised).filter(|pin| !all.contains(pin)).map(|pin| match pin.kind {
            PinKind::Rule => {
                format!("[From pi-stow: the user has taken this rule back, and it no longer holds]\n{}", pin.text)
            }
            PinKind::File => format!("[From pi-stow: the user no longer has {} pinned]", path(pin)),
        });
    let added = all.iter().filter(|pin| !told.contains(pin)).map(|pin| match pin.kind {
        PinKind::Rule => format!("[From pi-stow: the user has pinned this rule, which always holds]\n{}", pin.text),
        PinKind::File => match text_of(pin, &transcript.cwd, disk) {
            Ok(text) => {
                let text = shorten(&text, &format!("read {}", path(pin)), MOST_PINNED_BYTES);
                format!("[From pi-stow: the user has pinned {}, which is now as follows]\n{text}", path(pin))
            }
            Err(cause) => format!("[From pi-stow: the user has pinned {}, but {cause}]", path(pin)),
        },
    });
    let news: Vec<String> = removed.chain(added).collect();
    (!news.is_empty()).then(|| news.join("\n\n"))
}
