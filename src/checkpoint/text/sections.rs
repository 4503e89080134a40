//! The one table of what a checkpoint holds.

use rustc_hash::FxHashSet;

use super::page::{Part, Section};
use super::source::Source;
use super::{answered, calls, checks, code, notes, notices, pins, prompts, repository, rules, state, words};

/// Where room is short, a section leaves this much of what is free to those of a later rank.
const LEFT_TO_OTHERS_PERCENT: usize = 25;
/// For what the user wrote or wants kept, which only the room limits.
const ALL: usize = usize::MAX;

/// In reading order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Rules,
    /// Here the sections' parts stand in the order in which they were said.
    Dialogue,
    Material,
    State,
    Last,
}

/// Is given the parts of the sections of an earlier rank.
type Write = fn(&mut Section, &Source, &[Part]);

/// A name, a rank, a cap in bytes and a place. The lowest rank gets room first. Every later request pays for each
/// byte, so the caps keep a section to what the agent is likely to use.
struct Row(&'static str, u8, usize, Place, Write);

const SECTIONS: &[Row] = &[
    Row("pins", 1, ALL, Place::Rules, pins::pins),
    Row("skills", 7, ALL, Place::Rules, rules::skills),
    Row("instructions", 8, ALL, Place::Rules, rules::kept_results),
    Row("prompts", 3, ALL, Place::Dialogue, prompts::prompts),
    Row("questions", 4, 6_000, Place::Dialogue, answered::questions),
    Row("notes", 5, 24_000, Place::Dialogue, notes::learnt),
    Row("proposals", 12, 12_000, Place::Dialogue, answered::proposals),
    Row("notices", 15, 6_000, Place::Dialogue, notices::notices),
    Row("replies", 17, 20_000, Place::Dialogue, words::words),
    Row("earlier sessions", 14, 12_000, Place::Material, state::inherited),
    Row("reports", 19, 6_000, Place::Material, calls::reports),
    Row("code", 18, 12_000, Place::Material, code::code),
    Row("files", 16, 3_000, Place::State, state::files),
    Row("calls", 13, 3_000, Place::State, calls::outside),
    Row("plan", 10, 20_000, Place::State, state::plan),
    Row("jobs", 9, 4_000, Place::State, state::jobs),
    Row("checks", 11, 4_000, Place::State, checks::checks),
    Row("state", 2, 8_000, Place::Last, notes::now),
    Row("repository", 6, 3_000, Place::Last, repository::repository),
];

/// The sections that a continued session cannot write again, since it lacks the calls that they come from.
const PASSED_ON: &[&str] = &["calls", "plan", "jobs", "checks"];

/// The parts in reading order, and the names of the sections that the room has cut short.
pub fn parts(source: &Source, mut room: usize) -> (Vec<Part>, Vec<&'static str>) {
    let mut by_rank: Vec<(usize, &Row)> = SECTIONS.iter().enumerate().collect();
    by_rank.sort_by_key(|(_, Row(_, rank, ..))| rank);
    let mut parts: Vec<Part> = Vec::new();
    let mut cut_short = Vec::new();
    for (index, &Row(name, _, cap, place, write)) in by_rank {
        let free = room - room / 100 * LEFT_TO_OTHERS_PERCENT;
        let mut section = Section::new(cap.min(free));
        write(&mut section, source, &parts);
        room -= section.size();
        cut_short.extend((section.has_left_out && free < cap).then_some(name));
        // A later section may quote more of the same reply.
        let quoted: FxHashSet<usize> = section.parts.iter().filter_map(|part| part.said).collect();
        parts.retain(|earlier| earlier.said.is_none_or(|said| !quoted.contains(&said)));
        let is_passed_on = PASSED_ON.contains(&name);
        let placed = |part: Part| Part { order: (place as usize, part.said.unwrap_or(index)), is_passed_on, ..part };
        parts.extend(section.parts.into_iter().map(placed));
    }
    parts.sort_by_key(|part| part.order);
    (parts, cut_short)
}
