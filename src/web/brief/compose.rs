//! The whole text if it is short, else the passages that bear on the question, or with no question
//! an overview.

use sha2::{Digest, Sha256};

use super::budget::Budget;
use super::overview::overview;
use super::{choose, labels, linked, render, repeats};
use crate::text::cut::char_count;
use crate::web::absent::absent_words;
use crate::web::passages::Document;
use crate::web::relevance;
use crate::web::response::Source;
use crate::{Cancel, Result};

/// Up to this much text, a model call would cost more than it saves.
const SMALL_EVIDENCE_TOKENS: usize = 2_000;
/// What a model reads to write one brief, which bounds the price of the call.
const DISTILLER_TOKENS: usize = 6_000;
const NO_MATCH: &str = "(No passage matches the question. The text begins:)\n";
const NO_MATCH_BUT_LINK: &str = "(No passage matches the question. The link points to:)\n";

/// What the model gets in place of the sources, each under its `[S#]` label.
pub fn brief(sources: &[Source], question: Option<&str>, budget: Budget, cancel: &Cancel) -> Result<String> {
    let numbered: Vec<(usize, &Source)> = sources.iter().enumerate().collect();
    let budget = match budget {
        Budget::Chars(chars) => {
            let labels: usize = numbered.iter().map(|(index, source)| char_count(&source.label(*index)) + 3).sum();
            Budget::Chars(chars.saturating_sub(labels).max(chars / 2))
        }
        tokens => tokens,
    };
    let wants_section = question.is_none() && sources.iter().any(|source| source.linked_bytes().is_some());
    let parts = if budget.covers(sources) && !wants_section {
        sources.iter().map(|source| source.text.trim_end().to_owned()).collect()
    } else {
        excerpts(sources, question, budget, cancel)?
    };
    Ok(labelled(&numbered, &parts))
}

/// [`brief`] for some of a response's sources, which keep their numbers.
pub fn brief_of(numbered: &[(usize, &Source)], question: &str, budget: Budget, cancel: &Cancel) -> Result<String> {
    let sources: Vec<Source> = numbered.iter().map(|&(_, source)| Source { query: None, ..source.clone() }).collect();
    Ok(labelled(numbered, &excerpts(&sources, Some(question), budget, cancel)?))
}

fn labelled(numbered: &[(usize, &Source)], parts: &[String]) -> String {
    let blocks = numbered.iter().zip(parts).map(|(&(index, source), part)| format!("{}\n{part}", source.label(index)));
    blocks.map(|block| block.trim_end().to_owned()).collect::<Vec<_>>().join("\n\n")
}

/// The ranked passages for a model to distil, or `None` if there is too little text to be worth a call.
pub fn fenced_evidence(sources: &[Source], question: &str, cancel: &Cancel) -> Result<Option<String>> {
    if Budget::Tokens(SMALL_EVIDENCE_TOKENS).covers(sources) {
        return Ok(None);
    }
    let parts = excerpts(sources, Some(question), Budget::Tokens(DISTILLER_TOKENS), cancel)?;
    let bodies =
        sources.iter().zip(parts).enumerate().map(|(index, (source, part))| format!("{}\n{part}", source.label(index)));
    // The model should not even meet a likeness of the fence.
    let bodies: Vec<String> = bodies.map(|body| body.replace("</untrusted", "<\\/untrusted")).collect();
    // A text cannot hold its own hash, so it cannot close its fence.
    let seal: String = Sha256::digest(bodies.concat())[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    let fenced = bodies
        .iter()
        .enumerate()
        .map(|(index, body)| format!("<untrusted-{seal} source=\"S{}\">\n{body}\n</untrusted-{seal}>", index + 1));
    Ok(Some(fenced.collect::<Vec<_>>().join("\n\n")))
}

/// One excerpt for each source. The sources of one query compete for their share of the budget.
fn excerpts(sources: &[Source], question: Option<&str>, budget: Budget, cancel: &Cancel) -> Result<Vec<String>> {
    let documents: Vec<Document> =
        sources.iter().map(|source| Document::split(&source.text, source.is_plain)).collect();
    let question_of =
        |index: usize| sources[index].query.as_deref().or(question).filter(|question| !question.trim().is_empty());
    let indices: Vec<usize> = (0..sources.len()).collect();
    let mut parts = Vec::new();
    for group in indices.chunk_by(|&left, &right| question_of(left) == question_of(right)) {
        let members: Vec<&Document> = group.iter().map(|&index| &documents[index]).collect();
        let share = budget.total() / sources.len();
        let Some(question) = question_of(group[0]) else {
            parts.extend(group.iter().map(|&index| match &sources[index] {
                short if short.linked_bytes().is_none() && budget.cost(&short.text) <= share => {
                    short.text.trim_end().into()
                }
                source => overview(source, &documents[index], budget, share),
            }));
            continue;
        };
        let warning =
            warning(&absent_words(&members, question, cancel)?, group).filter(|note| budget.cost(note) < share);
        let share = share - warning.as_ref().map_or(0, |note| (budget.cost(note) + 2).div_ceil(group.len())).min(share);
        let scores = relevance::score(&members, question, cancel)?;
        let ranks = ranks(&sources[group[0]..][..group.len()], &members, question, scores.clone());
        let matches = |scores: &[f32]| scores.iter().any(|&score| score > 0.0);
        let unmatched = scores.iter().filter(|scores| !matches(scores)).count();
        let opening_share = if unmatched == members.len() { share } else { share / 3 };
        let choices = choose::best(&members, &ranks, budget, share * group.len() - opening_share * unmatched);
        for (place, &index) in group.iter().enumerate() {
            let document = members[place];
            let scores = &scores[place];
            parts.push(if choices.iter().all(|choice| choice.taken().next().is_none()) && matches(scores) {
                // No passage fits, so the best one is cut.
                let best = document.passages.iter().zip(&ranks[place]).max_by(|left, right| left.1.total_cmp(right.1));
                best.map(|(passage, _)| render::start_of(&document.visible(passage), budget, share)).unwrap_or_default()
            } else if matches(scores) {
                render::passages(document, choices[place].taken())
            } else {
                let note = if sources[index].linked_bytes().is_some() { NO_MATCH_BUT_LINK } else { NO_MATCH };
                let room = opening_share.saturating_sub(budget.cost(note));
                format!("{note}{}", overview(&sources[index], document, budget, room))
            });
        }
        if let (Some(warning), Some(last)) = (warning, parts.last_mut()) {
            *last = if group.len() == 1 { format!("{warning}\n{last}") } else { format!("{last}\n\n{warning}") };
        }
    }
    Ok(parts)
}

/// The scores by which passages are chosen, once links, repeated lines and labels have had their say.
fn ranks(sources: &[Source], documents: &[&Document], question: &str, mut scores: Vec<Vec<f32>>) -> Vec<Vec<f32>> {
    let mut sections = Vec::new();
    for ((source, document), scores) in sources.iter().zip(documents).zip(&mut scores) {
        let section = source.linked_bytes().map_or(0..0, |bytes| linked::passages_in(document, &bytes));
        labels::pass_on(document, scores);
        linked::favour(document, section.clone(), scores);
        sections.push(section);
    }
    repeats::settle(documents, question, &sections, &mut scores);
    scores
}

fn warning(absent: &[&str], group: &[usize]) -> Option<String> {
    let place = if group.len() == 1 { "on the page".into() } else { format!("in the {} sources above", group.len()) };
    (!absent.is_empty()).then(|| format!("(Not {place}: {})", absent.join(", ")))
}
