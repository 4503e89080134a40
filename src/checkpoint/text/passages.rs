//! Chooses from all that the agent said, in its replies and between its calls. A passage is a line or a few whole
//! sentences, and is never shown without the heading that it stands under.

use std::borrow::Cow;
use std::ops::Range;

use regex::regex;
use rustc_hash::FxHashSet;

use super::page::{Part, disarmed};
use super::source::Source;
use crate::transcript::{Speaker, Utterance};

/// Bounds the work in a session of any length. Nothing older could outweigh what is newer.
const MOST_BYTES_READ: usize = 400_000;
/// A paragraph is divided at the first end of a sentence past this size.
const PASSAGE_BYTES: usize = 200;
/// Anything shorter, such as "Done.", says little by itself.
const TELLING_BYTES: usize = 80;
/// A block of code or a sentence above this size would crowd out several findings.
const LARGEST_BYTES: usize = 900;
/// A passage this many turns old is worth half as much as a new one.
const HALF_WORTH_TURNS: f64 = 60.0;
/// Room that is left is not filled with passages worth less than this, such as an old "Let me run the tests".
const LEAST_WORTH: f64 = 0.1;
/// The line break and the mark of a gap beside a passage.
const JOINT_BYTES: usize = 6;

/// An utterance, with its text as the reader may see it.
pub struct Said<'a> {
    pub utterance: &'a Utterance,
    pub text: Cow<'a, str>,
}

/// The parts by their position on the branch, and the bytes that they take once remarks share their labels.
pub struct Chosen {
    pub parts: Vec<(usize, Part)>,
    pub size: usize,
}

struct Passage {
    /// The index of its utterance.
    said: usize,
    bytes: Range<usize>,
    /// The index of the heading, lead-in or table header that gives it its meaning.
    heading: Option<usize>,
    worth: f64,
    is_chosen: bool,
}

/// The label that remarks in a row share.
pub fn remarks_label(source: &Source) -> String {
    format!("{}, between calls", source.agent())
}

/// `newest_first` is what the agent said.
pub fn choose<'a>(newest_first: impl Iterator<Item = Said<'a>>, source: &Source, room: usize) -> Chosen {
    let mut all = Vec::new();
    let mut passages = Vec::new();
    let mut bytes_read = 0;
    let is_reply = |said: &&Utterance| said.speaker == Speaker::Agent && !said.is_mid_task;
    let last_reply = source.transcript.dialogue.utterances.iter().rfind(is_reply).map(|reply| reply.position);
    for said in newest_first {
        // The prompt being worked on answers the last reply, however long the work has taken.
        let age = if Some(said.utterance.position) == last_reply { 0 } else { source.turns_since(said.utterance.turn) };
        add_passages(&mut passages, &said, all.len(), HALF_WORTH_TURNS / (HALF_WORTH_TURNS + age as f64));
        bytes_read += said.text.len();
        all.push(said);
        if bytes_read > MOST_BYTES_READ {
            break;
        }
    }
    let size = mark_best(&mut passages, &all, source, room);
    let by_utterance = passages.chunk_by(|a, b| a.said == b.said);
    let parts = by_utterance.filter_map(|passages| part(&all[passages[0].said], passages, source)).collect();
    Chosen { parts, size }
}

/// Returns the bytes that the marked passages take.
fn mark_best(passages: &mut [Passage], all: &[Said], source: &Source, room: usize) -> usize {
    let mut by_worth: Vec<usize> = (0..passages.len()).filter(|&at| passages[at].worth >= LEAST_WORTH).collect();
    by_worth.sort_by(|&a, &b| passages[b].worth.total_cmp(&passages[a].worth));
    let text_of = |passage: &Passage| &all[passage.said].text[passage.bytes.clone()];
    let groups = label_groups(all, source);
    let mut labelled = FxHashSet::default();
    let mut texts = FxHashSet::default();
    let mut used = 0;
    for at in by_worth {
        let passage = &passages[at];
        let with_headings = std::iter::successors(Some(at), |&at| passages[at].heading);
        let needed: Vec<usize> = with_headings.filter(|&at| !passages[at].is_chosen).collect();
        let mut size: usize = needed.iter().map(|&at| disarmed(text_of(&passages[at])).len() + JOINT_BYTES).sum();
        let group = groups[passage.said];
        if !labelled.contains(&group) {
            size += Part::new(&label(all[passage.said].utterance, false, source), "").size() + JOINT_BYTES;
        }
        if used + size <= room && texts.insert(text_of(passage)) {
            used += size;
            labelled.insert(group);
            needed.into_iter().for_each(|at| passages[at].is_chosen = true);
        }
    }
    used
}

/// For each utterance, a number that it shares with the remarks that will stand under the same label.
fn label_groups(all: &[Said], source: &Source) -> Vec<usize> {
    let utterances = &source.transcript.dialogue.utterances;
    let index = |said: &Said| utterances.partition_point(|other| other.position < said.utterance.position);
    let mut groups: Vec<usize> = (0..all.len()).collect();
    for at in 1..all.len() {
        let are_remarks = is_short_remark(all[at - 1].utterance) && is_short_remark(all[at].utterance);
        if are_remarks && index(&all[at]) + 1 == index(&all[at - 1]) {
            groups[at] = groups[at - 1];
        }
    }
    groups
}

/// A longer one is worth fetching, and so gets a label with its id.
fn is_short_remark(utterance: &Utterance) -> bool {
    utterance.is_mid_task && utterance.text.len() <= LARGEST_BYTES
}

fn label(utterance: &Utterance, is_whole: bool, source: &Source) -> String {
    match (is_short_remark(utterance), is_whole) {
        (true, _) => remarks_label(source),
        (false, true) => source.agent().to_owned(),
        (false, false) => format!("{}, from {}", source.agent(), utterance.id),
    }
}

/// The chosen passages of one utterance, with a mark in each gap.
fn part(said: &Said, passages: &[Passage], source: &Source) -> Option<(usize, Part)> {
    let mut pieces = Vec::new();
    for run in passages.chunk_by(|a, b| a.is_chosen == b.is_chosen) {
        let bytes = run.first()?.bytes.start..run.last()?.bytes.end;
        pieces.push(if run[0].is_chosen { said.text[bytes].replace("\n\n", "\n") } else { "…".to_owned() });
    }
    let is_whole = passages.iter().all(|passage| passage.is_chosen);
    let text = pieces.join(if is_short_remark(said.utterance) { " " } else { "\n" });
    let part = Part::new(&label(said.utterance, is_whole, source), &text);
    passages.iter().any(|passage| passage.is_chosen).then_some((said.utterance.position, part))
}

fn add_passages(passages: &mut Vec<Passage>, said: &Said, index: usize, recency: f64) {
    let text = &*said.text;
    let first = passages.len();
    let mut heading = None;
    let mut lead_in = None;
    for line in lines(text) {
        let shown = &text[line.clone()];
        let is_heading = regex!(r"\A(?:#+ .*|\*\*[^*]+\*\*:?)\z").is_match(shown);
        let is_item = regex!(r"\A(?:[ \t|]|[-*+] |[0-9]+[.)] |```)").is_match(shown);
        if is_heading {
            heading = None;
        }
        if !is_item {
            lead_in = None;
        }
        for bytes in sentences(text, line) {
            let worth = if is_heading { 0.0 } else { recency * worth(&text[bytes.clone()], said.utterance) };
            passages.push(Passage { said: index, bytes, heading: lead_in.or(heading), worth, is_chosen: false });
        }
        let last = passages.len().checked_sub(1);
        let opens_table =
            shown.starts_with('|') && lead_in.is_none_or(|at| !text[passages[at].bytes.clone()].starts_with('|'));
        if is_heading {
            heading = last;
        } else if opens_table || (!is_item && shown.trim_end_matches('*').ends_with(':')) {
            lead_in = last;
        }
    }
    if !said.utterance.is_mid_task {
        stress_ends(&mut passages[first..], recency);
    }
}

/// A reply opens with how its prompt came out, without which the prompt would look unanswered. It ends with the
/// caveat, or with the question that the next prompt answers.
fn stress_ends(passages: &mut [Passage], recency: f64) {
    const OPENING_WORTH: f64 = 3.0;
    const ENDING_WORTH: f64 = 2.0;
    let mut opening_bytes = 0;
    for passage in passages.iter_mut().filter(|passage| passage.worth > 0.0) {
        // "I have the answer." is not yet the answer.
        if opening_bytes >= TELLING_BYTES / 2 {
            break;
        }
        opening_bytes += passage.bytes.len();
        passage.worth += OPENING_WORTH * recency;
    }
    if let Some(last) = passages.iter_mut().rfind(|passage| passage.worth > 0.0) {
        last.worth += ENDING_WORTH * recency;
    }
}

/// The lines that hold any words. A fenced block of code counts as one.
fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let found = regex!(r"(?m)^[ \t]*```(?s:.*?)(?:\n[ \t]*```|\z)|^.*[^\s|:-].*").find_iter(text);
    found.map(|line| line.start()..line.start() + line.as_str().trim_end().len())
}

/// Divides a line between its sentences: where it is long, and where the agent turns to announce its next call.
fn sentences(text: &str, line: Range<usize>) -> Vec<Range<usize>> {
    let shown = &text[line.clone()];
    let mut found = Vec::new();
    let mut start = line.start;
    let ends = regex!(r#"[^\s.][^\s.][.!?][*")]* +|[。！？]"#).find_iter(shown).filter(|_| !shown.contains('\n'));
    for end in ends.map(|end| line.start + end.end()).filter(|&end| end < line.end) {
        let is_in_code = end - start < LARGEST_BYTES && text[start..end].matches('`').count() % 2 == 1;
        if !is_in_code && (end - start >= PASSAGE_BYTES || announces(&text[end..])) {
            found.push(start..start + text[start..end].trim_end().len());
            start = end;
        }
    }
    found.push(start..line.end);
    found
}

/// Whether a passage only says what the next call does, which the call itself has since shown.
fn announces(passage: &str) -> bool {
    regex!(r"(?i-u)\A(?:(?:now|next|first|then|ok|okay|good|great|perfect)[,.!]? )*(?:let me|let's|i'll|now)\b")
        .is_match(passage)
}

/// What a new passage is worth, where a plain sentence of a reply is 1. The cues are English; in another language
/// the choice goes by age, place and length.
fn worth(passage: &str, utterance: &Utterance) -> f64 {
    let gives_reason = regex!(
        r"(?i-u)\b(?:because|since|so|cause[ds]?|issue is|problem|bug|found|turns out|actually|instead|rather|but|decid\w+|deliberate\w*|intentional\w*|must|never|only|not|cannot)\b|n't\b"
    );
    let is_open = regex!(
        r"(?i-u)\b(?:next|remain\w*|still|yet|later|follow-up|defer\w*|skip\w*|todo|left|pending|caveat|note)\b"
    );
    let factors = [
        // Code and tables are in the files and results, where they are current.
        (passage.trim_start().starts_with('|') || passage.contains('\n'), 0.5),
        (announces(passage), 0.4),
        (utterance.is_mid_task, 0.8),
        (gives_reason.is_match(passage), 1.8),
        (is_open.is_match(passage), 1.5),
        (passage.contains('`'), 1.2),
        (passage.len() > LARGEST_BYTES, 0.0),
    ];
    let length = (passage.len() as f64 / TELLING_BYTES as f64).min(1.0);
    factors.iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product::<f64>() * length
}
