use proptest::prelude::*;

use super::*;
use crate::testing::awkward_text;
use crate::text::fold::fold;
use crate::text::query::Query;
use crate::text::terms::{term, tokens, words};

fn ranked<'a>(query: &str, texts: &[&'a str]) -> Vec<&'a str> {
    let query = Query::parse(query).unwrap();
    let mut matcher = Matcher::new(&query);
    let mut corpus = Corpus::new(&query);
    let matches: Vec<_> = texts.iter().filter_map(|&text| Some((text, matcher.evidence(text)?))).collect();
    corpus.add_texts(texts.len() as u64);
    matches.iter().for_each(|(_, evidence)| corpus.add_match(evidence));
    let scorer = corpus.scorer(&query, 40);
    let mut scored: Vec<_> = matches.iter().map(|(text, evidence)| (scorer.score(evidence, 1.0), *text)).collect();
    scored.sort_by(|left, right| right.0.total_cmp(&left.0));
    scored.into_iter().map(|(_, text)| text).collect()
}

#[test]
fn the_exact_phrase_beats_many_scattered_words() {
    let phrase = "long ago and far away somebody once mentioned a Cache\nKey in passing, and then went on";
    assert_eq!(ranked("cache key", &["key key cache cache", phrase, "nothing"]), [phrase, "key key cache cache"]);
}

#[test]
fn rare_terms_outweigh_common_ones() {
    assert_eq!(ranked("file quill", &["file a", "file b", "quill c", "file d"])[0], "quill c");
}

#[test]
fn quoted_text_must_occur_as_written() {
    assert_eq!(ranked("\"running tests\" ci", &["run test ci", "Running Tests", "running tests"]), ["running tests"]);
}

#[test]
fn identifiers_match_their_words_and_the_reverse() {
    assert_eq!(ranked("flushing pending", &["flushPendingBash()"]).len(), 1);
    assert_eq!(ranked("flushPending", &["flush_pending"]).len(), 1);
    assert_eq!(ranked("websocket", &["new WebSocket(url)"]).len(), 1);
}

#[test]
fn part_of_a_hash_matches_but_two_letters_do_not() {
    assert_eq!(ranked("d7ac177", &["commit d7ac177f00ba"]).len(), 1);
    assert!(ranked("rm", &["format"]).is_empty());
}

#[test]
fn a_version_or_an_address_is_one_term() {
    assert_eq!(
        ranked("pin 3.2.1", &["pin 1.2.3", "pin 1.3.2.1", "pin 3.2.10", "at v3.2.1, pin it"])[0],
        "at v3.2.1, pin it"
    );
    assert_eq!(ranked("mail ana@a.org", &["mail a@ana.org", "Ana@a.org has mail"])[0], "Ana@a.org has mail");
}

#[test]
fn part_of_a_word_counts_beside_other_words_but_less_than_the_word() {
    assert_eq!(ranked("commit 91c07d2", &["commit a", "commit b", "commit c", "4be91c07d2a6"])[0], "4be91c07d2a6");
    assert_eq!(ranked("auth zebra", &["authorise it", "auth it", "oauth it"]), ["auth it", "authorise it"]);
}

#[test]
fn punctuation_alone_is_searchable() {
    assert_eq!(ranked("?.", &["a?.b", "a.b"]), ["a?.b"]);
}

proptest! {
    #![proptest_config(crate::testing::seeded(512))]

    #[test]
    fn needles_find_what_splitting_every_word_finds(query in awkward_text(1..4), text in awkward_text(0..30)) {
        let Ok(query) = Query::question(&query) else { return Ok(()) };
        let mut expected = vec![0u16; query.terms.len()];
        for word in words(&text).map(|range| &text[range]) {
            tokens(word, |range, _| {
                let text = term(&fold(&word[range]));
                query.terms.iter().zip(&mut expected).for_each(|(term, count)| *count += u16::from(term.text == text));
            });
        }
        let counts = Matcher::new(&query).evidence(&text).map(|evidence| evidence.counts.to_vec());
        prop_assert_eq!(counts.unwrap_or(vec![0; expected.len()]), expected);
    }
}
