//! Turns what a user typed into terms, an exact phrase and quoted text.

use regex::{Regex, RegexBuilder};

use super::cut::char_count;
use super::fold::fold;
use super::needles::Needles;
use super::terms::{TokenKind, is_stop_word, root, term, tokens, words};
use crate::{Error, Result};

pub const MAX_QUERY_CHARS: usize = 2_000;
/// Sets of terms are bit masks. Of a longer query, the longest terms count.
pub const MAX_TERMS: usize = 64;

#[derive(Clone, Debug)]
pub struct Term {
    pub text: String,
    /// The pieces of one typed word share its weight.
    pub weight: f32,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub(super) terms: Vec<Term>,
    /// The whole query, in any letter case and with any white space between its words.
    pub(super) phrase: Regex,
    pub(super) quoted: Vec<String>,
    pub(super) needles: Needles,
    matches_punctuation: bool,
}

impl Query {
    /// A search, in which text between double quotes must occur as written.
    pub fn parse(text: &str) -> Result<Self> {
        Self::build(text, true)
    }

    /// A question in prose, in which quotes require nothing.
    pub fn question(text: &str) -> Result<Self> {
        Self::build(text, false)
    }

    fn build(text: &str, honour_quotes: bool) -> Result<Self> {
        let text = text.trim();
        if text.is_empty() {
            return Err(Error::invalid("The query is empty."));
        }
        let length = char_count(text);
        if length > MAX_QUERY_CHARS {
            return Err(Error::invalid(format!("The query has {length} characters; the limit is 2,000.")));
        }
        let quoted = if honour_quotes { quoted_parts(text) } else { Vec::new() };
        let unwrapped = match quoted.as_slice() {
            [only] if text.starts_with('"') && text.ends_with('"') && text.matches('"').count() == 2 => only,
            _ => text,
        };
        let terms = terms_of(text);
        // A text may match by a quotation alone, and the terms may hold none of that quotation's words.
        let quoted_terms = quoted.first().map(|quoted| terms_of(quoted));
        let matches_punctuation = quoted_terms.as_ref().unwrap_or(&terms).is_empty();
        let all_terms = terms.iter().chain(quoted_terms.iter().flatten());
        let needles = Needles::new(all_terms.map(|term| root(&term.text)));
        Ok(Self { phrase: phrase_pattern(unwrapped, "")?, needles, matches_punctuation, terms, quoted })
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    pub fn has_quotes(&self) -> bool {
        !self.quoted.is_empty()
    }

    /// Every text that matches holds one of these. `None` means that any text may match.
    pub fn needles(&self) -> Option<&Needles> {
        (!self.matches_punctuation).then_some(&self.needles)
    }
}

/// Matches `text` in any letter case, with any white space between its words and the pattern `filler`
/// between its characters.
pub fn phrase_pattern(text: &str, filler: &str) -> Result<Regex> {
    let spell = |word: &str| word.chars().map(|c| regex::escape(&c.to_string())).collect::<Vec<_>>().join(filler);
    let words: Vec<String> = text.split_whitespace().map(spell).collect();
    let pattern = if words.is_empty() { regex::escape(text) } else { words.join(&format!(r"{filler}(?:\s{filler})+")) };
    RegexBuilder::new(&pattern)
        .case_insensitive(true)
        .build()
        .map_err(|error| Error::invalid(format!("Unusable search text: {error}")))
}

/// An odd or escaped quote mark shows that the marks are themselves the text to find.
fn quoted_parts(text: &str) -> Vec<String> {
    if text.matches('"').count() % 2 == 1 || text.contains("\\\"") {
        return Vec::new();
    }
    text.split('"').skip(1).step_by(2).filter(|part| !part.trim().is_empty()).map(str::to_owned).collect()
}

fn terms_of(text: &str) -> Vec<Term> {
    let mut weighted: Vec<(String, f32)> = Vec::new();
    for word in words(text).map(|range| &text[range]) {
        let mut found = Vec::new();
        tokens(word, |range, kind| found.push((fold(&word[range]), kind)));
        if found.iter().any(|(_, kind)| *kind == TokenKind::Pair) {
            found.retain(|(_, kind)| *kind != TokenKind::Single);
        }
        let pieces = found.iter().filter(|(_, kind)| *kind != TokenKind::Word).count() as f32;
        weighted.extend(found.into_iter().filter(|(token, _)| !token.is_empty()).map(|(token, kind)| {
            let weight = match kind {
                TokenKind::Word => 1.0,
                TokenKind::Part => pieces.recip(),
                TokenKind::Single | TokenKind::Pair => pieces.sqrt().recip(),
            };
            (token, weight)
        }));
    }
    if weighted.iter().any(|(token, _)| !is_stop_word(token)) {
        weighted.retain(|(token, _)| !is_stop_word(token));
    }

    let mut terms: Vec<Term> = Vec::new();
    for (token, weight) in weighted {
        let text = term(&token);
        match terms.iter_mut().find(|known| known.text == text) {
            Some(known) => known.weight = known.weight.max(weight),
            None => terms.push(Term { text, weight }),
        }
    }
    if terms.len() > MAX_TERMS {
        terms.sort_by_key(|term| std::cmp::Reverse(term.text.len()));
        terms.truncate(MAX_TERMS);
    }
    terms
}
