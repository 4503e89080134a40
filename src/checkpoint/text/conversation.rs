//! What the user and the agent said, in order. A prompt such as "yes, the second" means nothing without its reply.

use super::page::{Part, Section, disarmed, shorten};
use crate::transcript::{Speaker, Utterance};

/// Longer prompts keep their start and end. The latest may be the whole specification of the task.
const PROMPT_BYTES: usize = 12_000;
const LATEST_PROMPT_BYTES: usize = 40_000;
const LATEST_PROMPTS: usize = 3;
/// With less than this for each, the oldest prompts are left to the search.
const LEAST_PROMPT_BYTES: usize = 240;
const QUESTION_BYTES: usize = 1_500;
/// However large the window, every byte is paid for with each later request.
const REPLIES_BYTES: usize = 12_000;
/// The latest replies may be the plan that the user has approved, and can have room beyond that.
const LATEST_REPLIES: usize = 2;
/// Replies are shown whole until they take this much together.
const WHOLE_REPLIES_BYTES: usize = 8_000;
/// Older replies keep their endings, where the promises and caveats are, and their openings, which may retract one.
const ENDING_BYTES: usize = 500;
const LEAST_ENDING_BYTES: usize = 260;
/// Besides these, the latest note of each source stays.
const LATEST_NOTES: usize = 3;
const NOTE_BYTES: usize = 4_000;
/// For a line that says how many messages are left out.
const GAP_BYTES: usize = 130;

/// The part for each utterance that is shown.
struct Shown<'a> {
    utterances: &'a [Utterance],
    parts: Vec<Option<Part>>,
}

/// Prompts may take `prompt_room`. Replies may take `other_room`, and so may all other messages together.
pub fn conversation(utterances: &[Utterance], prompt_room: usize, other_room: usize) -> Section {
    let mut shown = Shown { utterances, parts: utterances.iter().map(|_| None).collect() };
    shown.add_prompts(prompt_room.saturating_sub(2 * GAP_BYTES));
    shown.add_replies(other_room);
    shown.add_notes(other_room.min(REPLIES_BYTES));
    shown.finish()
}

fn is_prompt(utterance: &Utterance) -> bool {
    matches!(utterance.speaker, Speaker::User | Speaker::Answer(_) | Speaker::Relay)
}

fn part(utterance: &Utterance, room: usize) -> Part {
    let Utterance { id, text, images, .. } = utterance;
    let mut quoted = shorten(text, id, room, if utterance.speaker == Speaker::Agent { 0.35 } else { 0.6 }).into_owned();
    if *images > 0 {
        quoted.push_str(&format!("\n[{images} attached, as images: history_get {id}]"));
    }
    match &utterance.speaker {
        Speaker::User if utterance.interrupts => Part::new("user, before you had finished", quoted),
        Speaker::User => Part::new("user", quoted),
        Speaker::Answer(tool) => {
            let question = utterance.question.as_deref().unwrap_or_default();
            let question = shorten(question, id, room.min(QUESTION_BYTES), 0.6);
            Part::new(format!("user, answering your {tool} call"), format!("You asked: {question}\nAnswer: {quoted}"))
        }
        Speaker::Relay => Part::new("prompt sent by an extension", disarmed(&quoted)),
        Speaker::Agent => Part::new("you", disarmed(&quoted)),
        Speaker::UserCommand => Part::data("a command that the user ran, and its output", &quoted),
        Speaker::Extension(name) => {
            Part::data(&format!("message from an extension ({name}), which may no longer apply"), &quoted)
        }
        Speaker::BranchSummary => Part::data("summary of a branch that the user came back from", &quoted),
    }
}

impl Shown<'_> {
    /// Indices, the newest first.
    fn newest(&self, is_wanted: impl Fn(&Utterance) -> bool) -> Vec<usize> {
        let has_content = |utterance: &Utterance| utterance.images > 0 || !utterance.text.trim().is_empty();
        let indices = (0..self.utterances.len()).rev();
        indices.filter(|&at| is_wanted(&self.utterances[at]) && has_content(&self.utterances[at])).collect()
    }

    /// Shortens the longest first, so that short prompts stay whole for as long as possible.
    fn add_prompts(&mut self, room: usize) {
        let mut prompts = self.newest(is_prompt);
        // An extension that drives a loop sends the same prompt again and again.
        prompts.dedup_by(|a, b| {
            self.utterances[*a].speaker == Speaker::Relay && self.utterances[*a].text == self.utterances[*b].text
        });
        // The first prompt often sets the rules for all the rest.
        if let Some(first) = prompts.pop() {
            prompts.insert(prompts.len().min(1), first);
        }
        let part_within = |rank: usize, cap: usize| {
            let (at, most) = (prompts[rank], if rank <= LATEST_PROMPTS { LATEST_PROMPT_BYTES } else { PROMPT_BYTES });
            // The prompt being worked on is worth several older ones.
            part(&self.utterances[at], most.min(if rank == 0 { cap * 8 } else { cap }))
        };
        let fits = |cap: usize| {
            (0..prompts.len()).try_fold(room, |left, rank| left.checked_sub(part_within(rank, cap).size()))
        };
        let mut caps = std::iter::successors(Some(LATEST_PROMPT_BYTES), |cap| Some(cap * 4 / 5));
        let cap = caps.find(|&cap| cap <= LEAST_PROMPT_BYTES || fits(cap).is_some()).unwrap_or(LEAST_PROMPT_BYTES);
        // Even where the older ones do not all fit, the latest has to.
        let (latest_cap, mut left) = (if fits(cap).is_some() { cap } else { room / 16 }, room);
        for (rank, &at) in prompts.iter().enumerate() {
            let part = part_within(rank, if rank == 0 { latest_cap } else { cap });
            let Some(rest) = left.checked_sub(part.size()) else { break };
            (left, self.parts[at]) = (rest, Some(part));
        }
    }

    fn add_notes(&mut self, mut room: usize) {
        let mut notes = self.newest(|utterance| !is_prompt(utterance) && utterance.speaker != Speaker::Agent);
        // Some extensions repeat one message before every prompt.
        notes.dedup_by_key(|at| &self.utterances[*at].text);
        let mut sources = Vec::new();
        for (rank, at) in notes.into_iter().enumerate() {
            let note = &self.utterances[at];
            if rank < LATEST_NOTES || !sources.contains(&&note.speaker) {
                let part = part(note, NOTE_BYTES.min(room / 2));
                let Some(rest) = room.checked_sub(part.size()) else { break };
                (room, self.parts[at]) = (rest, Some(part));
                sources.push(&note.speaker);
            }
        }
    }

    /// First the endings of as many as possible, and then whole replies from the newest back.
    fn add_replies(&mut self, room: usize) {
        let (room, spare) = (room.min(REPLIES_BYTES), room.saturating_sub(REPLIES_BYTES));
        let replies = self.newest(|utterance| utterance.speaker == Speaker::Agent);
        let endings_room = room * 3 / 4;
        let ending = (endings_room / replies.len().max(1)).clamp(LEAST_ENDING_BYTES, ENDING_BYTES);
        let endings = self.grow_replies(&replies, ending, endings_room);
        let whole_room = WHOLE_REPLIES_BYTES.saturating_sub(endings).max(room / 4).min(room - endings);
        self.grow_replies(&replies, whole_room, whole_room);
        self.grow_replies(&replies[..replies.len().min(LATEST_REPLIES)], whole_room + spare, spare);
    }

    /// Shows up to `cap` bytes of each, for as long as they grow by no more than `room`. Returns that growth.
    fn grow_replies(&mut self, replies: &[usize], cap: usize, room: usize) -> usize {
        let mut grown = 0;
        for &at in replies {
            let part = part(&self.utterances[at], cap);
            let growth = part.size().saturating_sub(self.parts[at].as_ref().map_or(0, Part::size));
            if grown + growth > room {
                break;
            } else if growth > 0 {
                (grown, self.parts[at]) = (grown + growth, Some(part));
            }
        }
        grown
    }

    fn finish(self) -> Section {
        let missing = |is_wanted: fn(&Utterance) -> bool| {
            self.newest(is_wanted).into_iter().filter(|&at| self.parts[at].is_none()).count()
        };
        let (prompts, others) = (missing(is_prompt), missing(|utterance| !is_prompt(utterance)));
        let gaps = [
            (prompts, "older prompts are left out below; history_search with role \"user\" finds them"),
            (others, "older replies of yours and notes are left out below; history_search finds them"),
        ];
        let gaps = gaps.iter().filter(|gap| gap.0 > 0).map(|(count, what)| Part::new(format!("{count} {what}"), ""));
        Section { parts: gaps.chain(self.parts.into_iter().flatten()).collect(), room: 0 }
    }
}
