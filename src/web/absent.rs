//! The words of a question that a text lacks. Unless a brief names them, its passages look like an answer.

use std::sync::LazyLock;

use regex::Regex;

use super::passages::Document;
use super::related::related_words;
use crate::text::fold::fold;
use crate::text::query::{MAX_TERMS, Query};
use crate::text::rank::Matcher;
use crate::text::terms::{TokenKind, term, tokens, words};
use crate::{Cancel, Result};

/// Keeps the notice to one short line.
const MAX_WORDS: usize = 6;
const MAX_WORD_BYTES: usize = 80;
/// Words that frame a question rather than name its subject.
const FRAMING_WORDS: &str = "actually also any anything best between cannot difference doesn don each else exactly explain \
    find get give happen happens isn just kind kinds know learn like look make many mean meaning means mine much myself need \
    ok please rather really right say says show someone something still tell thing things too typical use used using want \
    way whether whole without work works worth";

/// An option, a version, or a name in code, which must occur as typed although its parts are words.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\B--\w[\w-]*|[[:alpha:]][[:alnum:]]*(?:_+[[:alnum:]]+)+|\d+(?:\.\d+)+|\b[[:alpha:]](?:\+\+|#)")
        .expect("valid")
});

/// As typed. A word counts as present in any of its forms, inside another word, or through a related word.
pub fn absent_words<'a>(documents: &[&Document], question: &'a str, cancel: &Cancel) -> Result<Vec<&'a str>> {
    let query = Query::question(question)?;
    let mut found = terms_found(documents, &query, cancel)?;
    let related: Vec<_> = related_words(&query).into_iter().filter(|&(_, asked)| !found[asked]).collect();
    if !related.is_empty() {
        let wider = Query::question(&related.iter().take(MAX_TERMS).map(|pair| pair.0).collect::<Vec<_>>().join(" "))?;
        let found_wider = terms_found(documents, &wider, cancel)?;
        for (word, asked) in related {
            found[asked] |= place_of(&wider, word).is_some_and(|place| found_wider[place]);
        }
    }
    let lacks_terms = |word: &str| {
        let mut places = Vec::new();
        tokens(word, |bytes, kind| {
            if matches!(kind, TokenKind::Word | TokenKind::Pair) {
                places.extend(place_of(&query, &word[bytes]));
            }
        });
        !places.is_empty() && places.iter().all(|&place| !found[place])
    };
    let is_framing = |word: &str| FRAMING_WORDS.split(' ').any(|framing| framing.eq_ignore_ascii_case(word));
    let plain = words(question).map(|bytes| &question[bytes]).filter(|word| !is_framing(word) && lacks_terms(word));

    let names = NAME.find_iter(question).map(|name| name.as_str()).take(MAX_WORDS);
    let mut absent: Vec<&str> = names.chain(plain).filter(|word| word.len() <= MAX_WORD_BYTES).collect();
    for document in documents {
        if !absent.is_empty() {
            let text = document.text.to_lowercase();
            absent.retain(|word| !holds(&text, &word.to_lowercase()));
        }
    }
    let mut distinct: Vec<&str> = Vec::new();
    for word in absent {
        if distinct.len() < MAX_WORDS && !distinct.iter().any(|known| known.contains(word)) {
            distinct.push(word);
        }
    }
    Ok(distinct)
}

/// Version 3.1 is not in 3.12.
fn holds(text: &str, word: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    text.match_indices(word).any(|(at, _)| {
        !word.starts_with(is_digit)
            || !(text[..at].ends_with(is_digit) || text[at + word.len()..].starts_with(is_digit))
    })
}

fn place_of(query: &Query, word: &str) -> Option<usize> {
    let wanted = term(&fold(word));
    query.terms().iter().position(|known| known.text == wanted)
}

fn terms_found(documents: &[&Document], query: &Query, cancel: &Cancel) -> Result<Vec<bool>> {
    let (mut matcher, mut found) = (Matcher::new(query), vec![false; query.terms().len()]);
    for document in documents {
        for passage in &document.passages {
            cancel.check()?;
            let Some(evidence) = matcher.evidence(&document.visible(passage)) else { continue };
            found.iter_mut().zip(&evidence.counts).for_each(|(found, &count)| *found |= count > 0);
        }
    }
    Ok(found)
}
