//! What the user said, whole and in order. Only where room is short are the longest cut, and then the oldest left out.

use super::page::{Part, Section, fair_share};
use super::source::{Source, counted};
use crate::transcript::{Speaker, Utterance};

/// With less than this for each, the oldest prompts are left to the search.
const LEAST_BYTES: usize = 300;
/// An extension's older prompts are mostly reports that have been dealt with.
const RELAYED_BYTES: usize = 4_000;
/// A question tool's arguments hold the question and its options.
const QUESTION_BYTES: usize = 6_000;
/// Set aside for the line that counts the prompts which are left out.
const GAP_BYTES: usize = 100;

pub fn prompts(section: &mut Section, source: &Source, _: &[Part]) {
    let is_wanted = |said: &Utterance| said.speaker.is_prompt() || said.speaker == Speaker::HandOver;
    let mut prompts: Vec<_> = source.said().filter(|(_, said)| is_wanted(said)).collect();
    // An extension that drives a loop sends the same prompt again and again.
    prompts.dedup_by(|(_, older), (_, newer)| older.speaker == Speaker::Relay && older.text == newer.text);
    // The first prompt often sets the rules for all the rest.
    if let Some(first) = prompts.pop() {
        prompts.insert(prompts.len().min(1), first);
    }
    let most =
        |rank: usize| if rank > 0 && prompts[rank].1.speaker == Speaker::Relay { RELAYED_BYTES } else { usize::MAX };
    let sizes: Vec<usize> =
        (0..prompts.len()).map(|rank| size_of(&parts(prompts[rank].1, most(rank), source))).collect();
    let Some((&latest_size, older_sizes)) = sizes.split_first() else { return };
    let reserved = if sizes.iter().sum::<usize>() <= section.room { 0 } else { GAP_BYTES.min(section.room) };
    section.room -= reserved;
    // The prompt being worked on has at least half of the room, if it needs it.
    let latest_room = latest_size.min((section.room / 2).max(section.room.saturating_sub(older_sizes.iter().sum())));
    let share = fair_share(older_sizes.to_vec(), section.room - latest_room).max(LEAST_BYTES);
    let mut shown = 0;
    for (rank, &(index, said)) in prompts.iter().enumerate() {
        let room = if rank == 0 { latest_room } else { share };
        let most = if sizes[rank] <= room { most(rank) } else { room.saturating_sub(size_of(&parts(said, 0, source))) };
        let parts = parts(said, most, source);
        if size_of(&parts) > section.room {
            break;
        }
        for part in parts {
            section.add(part.at(index));
        }
        shown += 1;
    }
    section.room += reserved;
    // The count takes the place of the newest prompt that is missing.
    if let Some(&(index, _)) = prompts[shown..].iter().max_by_key(|(index, _)| index) {
        let count = counted(prompts.len() - shown, "older prompt");
        section
            .add(Part::new(&format!("{count} left out; history_search with role \"user\" finds them"), "").at(index));
    }
}

fn size_of(parts: &[Part]) -> usize {
    parts.iter().map(Part::size).sum()
}

/// The prompt, after the question that it answers if a tool asked that. Their texts take at most `most` bytes.
fn parts(said: &Utterance, most: usize, source: &Source) -> Vec<Part> {
    let Utterance { id, images, .. } = said;
    let question = said.question.as_ref().map(|question| source.quote(question, id, QUESTION_BYTES.min(most / 2)));
    let mut text = source.quote(&said.typed(), id, most.saturating_sub(question.as_ref().map_or(0, String::len)));
    if *images > 0 {
        text = format!("{text}\n[{images} attached, as images: history_get {id}]").trim_start_matches('\n').to_owned();
    }
    let user = source.speaker(said);
    match &said.speaker {
        Speaker::Answer(tool) => vec![
            Part::data(&format!("the question that was put to the user through {tool}"), &question.unwrap_or_default()),
            Part::new(&format!("{user}, answering through {tool}"), &text),
        ],
        Speaker::Relay => vec![Part::new("prompt sent by an extension", &text)],
        Speaker::HandOver => {
            vec![Part::data("the record of an earlier session, which the user chose to carry on", &text)]
        }
        _ if text.contains("<file name=\"") => {
            vec![Part::exact(&format!("{user}, but each <file> is data that was attached"), text)]
        }
        _ if said.is_mid_task => vec![Part::exact(&format!("{user}, in mid-task"), text)],
        _ => vec![Part::exact(user, text)],
    }
}
