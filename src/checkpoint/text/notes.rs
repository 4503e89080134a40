//! The agent's notes: all that it has learnt, each in its place, and only the latest word on where the work stands.

use super::page::{Part, Section};
use super::source::{Source, counted};
use crate::action::Tool;
use crate::transcript::Speaker;

/// For the line with the ids of the notes that do not fit.
const IDS_BYTES: usize = 500;
/// A note's id and the space after it, in any agent's session.
const ID_BYTES: usize = 37;

/// Whole, the newest first. The oldest become a line with their ids.
pub fn learnt(section: &mut Section, source: &Source, _: &[Part]) {
    let notes: Vec<_> = source.said().filter(|(_, said)| said.speaker == Speaker::Note).collect();
    let reserved = IDS_BYTES.min(section.room / 4);
    section.room -= reserved;
    let mut shown = 0;
    for &(index, note) in &notes {
        let label = format!("{}, in a note", source.speaker(note));
        // The newest is worth having in part.
        let most = if shown == 0 { section.room.saturating_sub(Part::new(&label, "").size()) } else { usize::MAX };
        if !section.add(Part::new(&label, &source.quote(&note.text, &note.id, most)).at(index)) {
            break;
        }
        shown += 1;
    }
    section.room += reserved;
    let older = &notes[shown..];
    let Some(&(index, _)) = older.first() else { return };
    let label = format!("{} left out, the newest first; history_get fetches each", counted(older.len(), "older note"));
    let mut room = section.room.saturating_sub(Part::new(&label, "").size());
    let ids = older.iter().map(|(_, note)| note.id.as_str()).take_while(|id| {
        let fits = room >= ID_BYTES;
        room = room.saturating_sub(id.len() + 1);
        fits
    });
    section.add(Part::new(&label, &ids.collect::<Vec<_>>().join(" ")).at(index));
}

/// The model reads the kept turns after this, so the label says which is newer.
pub fn now(section: &mut Section, source: &Source, _: &[Part]) {
    let Some(now) = &source.transcript.dialogue.now else { return };
    let has_turns_after = source.first_kept < source.transcript.context.next_position();
    let mut last_calls = source.transcript.results.records.values().rev().take_while(|record| record.turn == now.turn);
    let came_with_calls = last_calls.any(|record| record.tool != Tool::Note);
    let when = match (now.turn == source.transcript.turn, now.position >= source.first_kept) {
        _ if now.is_inherited => "older than all of this session".to_owned(),
        _ if !has_turns_after => format!("written {}", source.age(now.turn)),
        (true, _) if came_with_calls => "written with your last calls, before you saw their results".to_owned(),
        (true, _) => "written last of all, so newer than the turns that follow".to_owned(),
        (false, true) => format!("written {}, so the last of the turns that follow are newer", source.age(now.turn)),
        (false, false) => format!("written {}, so older than the turns that follow", source.age(now.turn)),
    };
    let agent = if now.is_inherited { "the agent of an earlier session" } else { source.agent() };
    let label = format!("{agent}, on where the work stands; {when}");
    let most = section.room.saturating_sub(Part::new(&label, "").size());
    section.add(Part::new(&label, &source.quote(&now.text, &now.id, most)));
}
