//! Finds what one text shows of a query.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::text::fold::{fold_into, is_unspaced, is_word_char};
use crate::text::query::{Form, MAX_TERMS, Query, Term};
use crate::text::terms::{root, term, tokens, word_around};

/// Terms within this many bytes of each other are about the same thing.
const NEAR_BYTES: usize = 120;
/// A shorter query inside another word is an accident; a longer one may be part of a hash or name.
const MIN_FRAGMENT_BYTES: usize = 4;
/// These keep a text full of hashes from filling the word cache.
const MAX_CACHED_WORDS: usize = 4_096;
const MAX_CACHED_WORD_BYTES: usize = 64;

/// A number for each of a query's terms. A large search holds one for every match, so most need no allocation.
pub type Counts = SmallVec<[u16; 8]>;

/// What one text shows of a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    /// Occurrences of each of the query's terms.
    pub counts: Counts,
    /// The terms of the densest stretch, as bits.
    pub near: u64,
    /// The terms that occur only as part of a longer word.
    pub partial: u64,
    /// The whole query occurs, as whole words.
    pub has_phrase: bool,
    pub bytes: usize,
    /// The bytes that show the match best.
    pub focus: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
struct Occurrence {
    bytes: Range<usize>,
    term: usize,
    is_partial: bool,
}

/// How often each term occurs, and as bits those that occur and those that do so only in part.
struct Tally {
    counts: Counts,
    present: u64,
    partial: u64,
}

/// Terms that stand close together.
#[derive(Default)]
struct Stretch {
    terms: u64,
    worth: usize,
    bytes: Option<Range<usize>>,
}

/// Holds scratch space and a word cache, so give each thread its own.
pub struct Matcher {
    query: Query,
    worth: Vec<usize>,
    has_joined: bool,
    known_words: FxHashMap<Box<[u8]>, Box<[Occurrence]>>,
    found: Vec<Occurrence>,
}

impl Matcher {
    pub fn new(query: &Query) -> Self {
        let worth = query.terms.iter().map(worth_of).collect();
        let has_joined = query.terms.iter().any(|term| term.form == Form::Joined);
        Self { query: query.clone(), worth, has_joined, known_words: FxHashMap::default(), found: Vec::new() }
    }

    /// `None` if the text does not match.
    pub fn evidence(&mut self, text: &str) -> Option<Evidence> {
        let mut first_quote = None;
        for quoted in &self.query.quoted {
            let start = text.find(quoted.as_str())?;
            first_quote.get_or_insert(start..start + quoted.len());
        }
        self.find_terms(text);
        let Tally { counts, present, partial } = self.tally();
        let phrase = self.has_every_word(present).then(|| self.whole_phrase(text)).flatten();
        let Stretch { terms: near, bytes: densest, .. } = self.densest_stretch();
        let focus = phrase.clone().or(first_quote).or(densest).or_else(|| self.fragment(text))?;
        Some(Evidence { counts, near, partial, has_phrase: phrase.is_some(), bytes: text.len(), focus })
    }

    pub fn query(&self) -> &Query {
        &self.query
    }

    /// Starts on a text that the caller reads itself, and gives to [`Self::add_word`] word by word.
    pub fn start_estimate(&mut self) {
        self.found.clear();
    }

    /// Notes the terms in a `word` of `text`, and returns those that are whole there, as bits. Its distance to other
    /// words is told by `offset`.
    #[inline]
    pub fn add_word(&mut self, text: &[u8], word: Range<usize>, offset: usize) -> u64 {
        let Self { query, known_words, found, has_joined, .. } = self;
        let mut whole = 0;
        let mut note = |it: &Occurrence| {
            whole |= u64::from(!it.is_partial) << it.term;
            found.push(Occurrence { bytes: offset + it.bytes.start..offset + it.bytes.end, ..*it });
        };
        if *has_joined {
            joined_terms_at(query, text, word.start).for_each(|it| note(&it));
        }
        let word = &text[word];
        if let Some(known) = known_words.get(word) {
            known.iter().for_each(note);
        } else {
            let within = terms_in_word(query, str::from_utf8(word).unwrap_or_default());
            within.iter().for_each(note);
            if known_words.len() < MAX_CACHED_WORDS && word.len() <= MAX_CACHED_WORD_BYTES {
                known_words.insert(word.into(), within.into());
            }
        }
        whole
    }

    /// The most that the words can show: `has_phrase` says only that none of its words is missing. All terms count
    /// as near each other, unless there is a test `is_unbroken` and the offsets of the densest stretch pass it.
    pub fn finish_estimate(&mut self, bytes: usize, is_unbroken: Option<impl Fn(Range<usize>) -> bool>) -> Evidence {
        self.prefer_whole_words();
        let Tally { counts, present, partial } = self.tally();
        let measured = is_unbroken.and_then(|is_unbroken| {
            let stretch = self.densest_stretch();
            is_unbroken(stretch.bytes?).then_some(stretch.terms)
        });
        let near = measured.unwrap_or(present);
        Evidence { counts, near, partial, has_phrase: self.has_every_word(present), bytes, focus: 0..0 }
    }

    /// Whether the whole query occurs in `text`, as whole words.
    pub fn has_phrase(&self, text: &str) -> bool {
        self.whole_phrase(text).is_some()
    }

    fn tally(&self) -> Tally {
        let mut tally = Tally { counts: Counts::from_elem(0, self.query.terms.len()), present: 0, partial: 0 };
        for occurrence in &self.found {
            tally.counts[occurrence.term] = tally.counts[occurrence.term].saturating_add(1);
            tally.present |= 1 << occurrence.term;
            tally.partial |= u64::from(occurrence.is_partial) << occurrence.term;
        }
        tally
    }

    /// The pieces of a word are missing where the text spells it in another case.
    fn has_every_word(&self, present: u64) -> bool {
        let mut terms = self.query.terms.iter().enumerate();
        terms.all(|(index, term)| present & 1 << index != 0 || term.weight < 1.0 || term.form == Form::Joined)
    }

    /// The bytes of `text` that match, in order and without overlap.
    pub fn highlights(&mut self, text: &str) -> Vec<Range<usize>> {
        self.find_terms(text);
        let mut ranges: Vec<_> = self.found.iter().map(|occurrence| occurrence.bytes.clone()).collect();
        ranges.extend(self.whole_phrase(text).or_else(|| self.fragment(text)));
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|later, earlier| {
            let overlaps = later.start <= earlier.end;
            if overlaps {
                earlier.end = earlier.end.max(later.end);
            }
            overlaps
        });
        ranges
    }

    /// Splits only the words that the needles point at.
    fn find_terms(&mut self, text: &str) {
        self.found.clear();
        let mut from = 0;
        while let Some(at) = self.query.needles.next(text.as_bytes(), from) {
            let word = word_around(text, at);
            from = word.end.max(at + 1);
            self.add_word(text.as_bytes(), word.clone(), word.start);
        }
        self.prefer_whole_words();
    }

    /// Part of a longer word counts only for a term that is nowhere whole.
    fn prefer_whole_words(&mut self) {
        if !self.found.iter().any(|it| it.is_partial) {
            return;
        }
        let whole = self.found.iter().fold(0u64, |terms, it| terms | u64::from(!it.is_partial) << it.term);
        self.found.retain(|it| !it.is_partial || whole & 1 << it.term == 0);
    }

    fn whole_phrase(&self, text: &str) -> Option<Range<usize>> {
        self.query
            .phrase
            .find_iter(text)
            .map(|found| found.range())
            .find(|range| is_token_edge(text, range.start) && is_token_edge(text, range.end))
    }

    fn fragment(&self, text: &str) -> Option<Range<usize>> {
        self.query.phrase.find(text).map(|found| found.range()).filter(|range| range.len() >= MIN_FRAGMENT_BYTES)
    }

    fn densest_stretch(&self) -> Stretch {
        // How often each term is in the stretch that ends at `last`.
        let mut inside = [0u32; MAX_TERMS];
        let mut first = 0;
        let mut terms = 0u64;
        let mut worth = 0;
        let mut best = Stretch::default();
        for last in &self.found {
            if inside[last.term] == 0 {
                terms |= 1 << last.term;
                worth += self.worth[last.term];
            }
            inside[last.term] += 1;
            loop {
                let oldest = &self.found[first];
                if inside[oldest.term] == 1 && last.bytes.start - oldest.bytes.start <= NEAR_BYTES {
                    break;
                }
                inside[oldest.term] -= 1;
                if inside[oldest.term] == 0 {
                    terms &= !(1 << oldest.term);
                    worth -= self.worth[oldest.term];
                }
                first += 1;
            }
            if worth > best.worth || best.bytes.is_none() {
                best = Stretch { terms, worth, bytes: Some(self.found[first].bytes.start..last.bytes.end) };
            }
        }
        best
    }
}

/// How much a term adds to a stretch. Rarity is not known yet, and longer terms tend to be rarer.
fn worth_of(term: &Term) -> usize {
    (term.weight * 100.0) as usize * (4 + term.text.len().min(8))
}

fn terms_in_word(query: &Query, word: &str) -> Vec<Occurrence> {
    let mut found = Vec::new();
    let mut folded = String::new();
    tokens(word, |bytes, _| {
        fold_into(&word[bytes.clone()], &mut folded);
        let may_be_whole = query.terms.iter().any(|term| folded.starts_with(root(&term.text)));
        let text = may_be_whole.then(|| term(&folded));
        for (index, term) in query.terms.iter().enumerate() {
            let is_partial = text.as_ref() != Some(&term.text);
            let occurs = match &term.form {
                _ if !is_partial => true,
                Form::Prefix(typed) => folded.starts_with(typed),
                Form::Fragment => folded.contains(&term.text),
                Form::Whole | Form::Joined => false,
            };
            found.extend(occurs.then(|| Occurrence { bytes: bytes.clone(), term: index, is_partial }));
        }
    });
    found
}

/// `3.2.1` is in `v3.2.1` and the start of `3.2.1.4`, but is not in `1.3.2.1` or `3.2.10`.
/// The bytes count from `start`.
fn joined_terms_at(query: &Query, text: &[u8], start: usize) -> impl Iterator<Item = Occurrence> {
    let (before, rest) = text.split_at(start);
    let joined = query.terms.iter().enumerate().filter(|(_, term)| term.form == Form::Joined);
    joined.filter_map(move |(index, term)| {
        let is_number = term.text.starts_with(|c: char| c.is_ascii_digit());
        let lead = usize::from(is_number && matches!(rest, [b'v' | b'V', ..]));
        let (spelled, after) = rest[lead..].split_at_checked(term.text.len())?;
        let is_inside = after.first().is_some_and(u8::is_ascii_alphanumeric)
            || (is_number && matches!(before, [.., b'0'..=b'9', b'.']));
        let bytes = 0..lead + spelled.len();
        let is_partial = matches!(after, [b'.', b'0'..=b'9', ..]);
        (spelled.eq_ignore_ascii_case(term.text.as_bytes()) && !is_inside).then_some(Occurrence {
            bytes,
            term: index,
            is_partial,
        })
    })
}

fn is_token_edge(text: &str, at: usize) -> bool {
    let Some(before) = text[..at].chars().next_back() else { return true };
    let Some(after) = text[at..].chars().next() else { return true };
    let joins = |c: char| is_word_char(c) && !is_unspaced(c);
    !joins(before) || !joins(after) || (before.is_lowercase() && after.is_uppercase())
}
