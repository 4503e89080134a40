//! Turns what a user typed into terms, an exact phrase and quoted text.

use regex::{Regex, RegexBuilder, regex};
use unicode_normalization::UnicodeNormalization;

use super::cut::char_count;
use super::fold::{composed, fold};
use super::needles::Needles;
use super::terms::{TokenKind, is_stop_word, root, term, tokens, words};
use crate::{Error, Result};

/// Keeps the phrase's pattern quick to compile.
pub const MAX_QUERY_CHARS: usize = 2_000;
/// Sets of terms are bit masks. Of a longer query, the longest terms count.
pub const MAX_TERMS: usize = 64;
/// A shorter word inside another is an accident.
const MIN_PARTIAL_BYTES: usize = 4;
const KOREAN_PARTICLE: &str = "[가-힣]{0,2}";

/// A word of the query, folded and stemmed.
#[derive(Clone, Debug)]
pub struct Term {
    pub text: String,
    /// The pieces of one typed word share its weight.
    pub weight: f32,
    pub(super) form: Form,
}

/// Where a term is found besides as a whole word.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    Whole,
    /// At the start of a longer word, as it was typed.
    Prefix(String),
    /// Anywhere in a longer word, because it looks like part of an id.
    Fragment,
    /// Several words with the punctuation between them: a version, an address or a dotted name.
    Joined,
}

/// What is searched for, ready for matching.
#[derive(Clone, Debug)]
pub struct Query {
    pub(super) terms: Vec<Term>,
    /// The whole query, in any letter case and with any white space between its words.
    pub(super) phrase: Regex,
    pub(super) quoted: Vec<String>,
    pub(super) needles: Needles,
    matches_punctuation: bool,
    /// The query in lower case, if it is ASCII.
    ascii: Option<String>,
    longest_phrase: usize,
}

impl Query {
    /// A search, in which text between double quotes must occur as written, and part of a word counts.
    pub fn parse(text: &str) -> Result<Self> {
        Self::build(text, true)
    }

    /// A question in prose, in which quotes require nothing.
    pub fn question(text: &str) -> Result<Self> {
        Self::build(text, false)
    }

    fn build(text: &str, is_search: bool) -> Result<Self> {
        let text = composed(text.trim().into());
        let text = &*text;
        if text.is_empty() {
            return Err(Error::invalid("The query is empty."));
        }
        let length = char_count(text);
        if length > MAX_QUERY_CHARS {
            return Err(Error::invalid(format!("The query has {length} characters; the limit is 2,000.")));
        }
        let quoted = if is_search { quoted_parts(text) } else { Vec::new() };
        let unwrapped = match quoted.as_slice() {
            [only] if text.starts_with('"') && text.ends_with('"') && text.matches('"').count() == 2 => only,
            _ => text,
        };
        let terms = terms_of(text, is_search);
        // A text may match by a quotation alone, and the terms may hold none of that quotation's words.
        let quoted_terms = quoted.first().map(|quoted| terms_of(quoted, false));
        let matches_punctuation = quoted_terms.as_ref().unwrap_or(&terms).is_empty();
        let all_terms = terms.iter().chain(quoted_terms.iter().flatten());
        let needles = Needles::new(all_terms.map(|term| root(&term.text)));
        let phrase = pattern_with(unwrapped, "", KOREAN_PARTICLE)?;
        // Outside ASCII, another letter case or a particle takes more bytes.
        let longest_phrase = text.len() * if text.is_ascii() { 1 } else { 3 };
        let ascii = text.is_ascii().then(|| text.to_ascii_lowercase());
        Ok(Self { phrase, ascii, needles, matches_punctuation, longest_phrase, terms, quoted })
    }

    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The most bytes, white space aside, that a match of the whole query can have.
    pub fn longest_phrase(&self) -> usize {
        self.longest_phrase
    }

    /// False if no match of the whole query can hold `word`.
    pub fn may_hold(&self, word: &str) -> bool {
        self.ascii.as_ref().is_none_or(|query| query.contains(&word.to_ascii_lowercase()))
    }

    /// Whether some of it must occur as written.
    pub fn has_quotes(&self) -> bool {
        !self.quoted.is_empty()
    }

    /// Every text that matches holds one of these, which are in the order of the terms. `None` means that any text may match.
    pub fn needles(&self) -> Option<&Needles> {
        (!self.matches_punctuation).then_some(&self.needles)
    }
}

/// Matches `text` in any letter case, composed or not, with any white space between its words and the pattern `filler`
/// between its characters.
pub fn phrase_pattern(text: &str, filler: &str) -> Result<Regex> {
    pattern_with(text, filler, "")
}

/// `particle` may follow each Korean word but the last.
fn pattern_with(text: &str, filler: &str, particle: &str) -> Result<Regex> {
    let either_form = |c: char| match c.nfd().collect::<String>() {
        apart if apart.chars().eq([c]) => regex::escape(&apart),
        apart => format!("(?:{c}|{})", regex::escape(&apart)),
    };
    let spell = |word: &str| word.nfc().map(either_form).collect::<Vec<_>>().join(filler);
    let mut words: Vec<String> = text.split_whitespace().map(spell).collect();
    for (spelled, typed) in words.iter_mut().rev().zip(text.split_whitespace().rev()).skip(1) {
        *spelled += if typed.ends_with(|c| ('가'..='힣').contains(&c)) { particle } else { "" };
    }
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

fn terms_of(text: &str, is_search: bool) -> Vec<Term> {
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
            None => {
                let form = if is_search && weight == 1.0 { form_of(token, &text) } else { Form::Whole };
                terms.push(Term { text, weight, form });
            }
        }
    }
    if is_search {
        add_joined(text, &mut terms);
    }
    if terms.len() > MAX_TERMS {
        terms.sort_by_key(|term| std::cmp::Reverse(term.text.len()));
        terms.truncate(MAX_TERMS);
    }
    terms
}

fn form_of(token: String, term: &str) -> Form {
    let digits = token.bytes().filter(u8::is_ascii_digit).count();
    let is_hex = token.len() >= 6 && token.bytes().all(|byte| byte.is_ascii_hexdigit());
    match token.len() {
        ..MIN_PARTIAL_BYTES => Form::Whole,
        length if token == term && (is_hex || (1..length).contains(&digits)) => Form::Fragment,
        _ => Form::Prefix(token),
    }
}

fn add_joined(text: &str, terms: &mut Vec<Term>) {
    for run in regex!(r"(?-u)[0-9A-Za-z]+(?:[.@:_-][0-9A-Za-z]+)+").find_iter(text) {
        let run = run.as_str().to_ascii_lowercase();
        let is_digit = |c: char| c.is_ascii_digit();
        let text = run.strip_prefix('v').filter(|number| number.starts_with(is_digit)).unwrap_or(&run);
        if (text.contains(['.', '@']) || text.contains(is_digit)) && terms.iter().all(|term| term.text != text) {
            // Its numbers say next to nothing on their own.
            let parts: Vec<&str> = run.split(['.', '@', ':', '_', '-']).collect();
            for term in
                terms.iter_mut().filter(|term| term.text.len() < MIN_PARTIAL_BYTES && parts.contains(&&*term.text))
            {
                term.weight = term.weight.min(1.0 / parts.len() as f32);
            }
            terms.push(Term { text: text.to_owned(), weight: 1.0, form: Form::Joined });
        }
    }
}
