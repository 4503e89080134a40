use std::borrow::Cow;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::support::{header, request, result_line, run, session};
use crate::history::Scope;
use crate::history::searchable::plain;
use crate::session::{Agent, MAX_LINE_BYTES, Session, Skipped};
use crate::testing::awkward_text;
use crate::text::fold::fold;
use crate::text::query::Query;
use crate::text::rank::Matcher;
use crate::text::terms::{term, tokens, words};

fn line(index: usize, text: &str) -> String {
    result_line(Agent::Pi, index, &json!(text).to_string())
}

fn saying(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Session {
    let lines = texts.into_iter().enumerate().map(|(index, text)| line(index, text.as_ref()));
    session([header(Agent::Pi).to_owned()].into_iter().chain(lines).collect::<Vec<_>>().join("\n"))
}

fn ids(session: &Session, query: &str) -> Vec<String> {
    run(session, &request(query, Scope::All), |scan| scan).hits.into_iter().map(|hit| hit.entry_id).collect()
}

/// Writes every `stride`th character of the text as `\uXXXX`, and `/` as `\/`, as other JSON writers may.
fn escaped(text: &str, stride: usize) -> String {
    let spell = |(at, c): (usize, char)| match c {
        _ if at % stride == stride - 1 => {
            c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect()
        }
        '/' => "\\/".to_owned(),
        _ => json!(c).to_string().strip_prefix('"').unwrap().strip_suffix('"').unwrap().to_owned(),
    };
    format!("\"{}\"", text.chars().enumerate().map(spell).collect::<String>())
}

/// Splits and stems every word: no needles, no prefilter, no chunks.
fn holds_a_term(query: &Query, text: &str) -> bool {
    let mut holds = false;
    for word in words(text).map(|range| &text[range]) {
        tokens(word, |range, _| {
            holds |= query.terms().iter().any(|wanted| wanted.text == term(&fold(&word[range.clone()])))
        });
    }
    holds
}

proptest! {
    #![proptest_config(crate::testing::seeded(900))]

    #[test]
    fn the_prefilter_the_estimates_and_chunk_borders_lose_no_hit(
        texts in vec((awkward_text(0..6), prop_oneof![1..5usize, Just(1_000), Just(1_000)]), 1..12),
        query in awkward_text(1..3),
        chunk_bytes in 1..400u64,
        line_end in select(&["\n", "\r\n", "\n\n"][..]),
        agent in select(&Agent::ALL[..]),
    ) {
        let parsed = Query::parse(&query).unwrap();
        let mut expected = Vec::new();
        let mut jsonl = format!("\u{feff}{}", header(agent));
        for (index, (text, stride)) in texts.iter().enumerate() {
            jsonl += line_end;
            let text_seen = plain(Cow::Borrowed(text));
            let matches = Matcher::new(&parsed).evidence(&text_seen).is_some();
            prop_assert!(matches || parsed.has_quotes() || !holds_a_term(&parsed, &text_seen));
            if matches {
                expected.push(jsonl.matches('\n').count() as u64 + 1);
            }
            jsonl += &result_line(agent, index, &escaped(text, *stride));
        }
        let (session, request) = (session(jsonl), request(&query, Scope::Branch));
        let result = run(&session, &request, |scan| scan.with_chunk_bytes(chunk_bytes));
        prop_assert_eq!(&run(&session, &request, |scan| scan.hurried()), &result);
        let mut found: Vec<_> = result.hits.into_iter().map(|hit| hit.line).collect();
        found.sort();
        prop_assert_eq!((found, result.skipped), (expected, Skipped::default()));
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(200))]

    #[test]
    fn any_bytes_give_the_same_result_at_any_chunk_size(
        junk in vec(prop_oneof![any::<u8>(), Just(b'\n'), Just(b'{'), Just(b'}')], 0..200),
        chunk_bytes in 1..100u64,
        agent in select(&Agent::ALL[..]),
    ) {
        let needle = result_line(agent, 0, "\"needle\"");
        let session = session([header(agent).as_bytes(), b"\n", &junk, b"\n", needle.as_bytes()].concat());
        let whole = run(&session, &request("needle", Scope::All), |scan| scan);
        prop_assert_eq!(whole.hits.len(), 1);
        prop_assert_eq!(run(&session, &request("needle", Scope::All), |scan| scan.with_chunk_bytes(chunk_bytes)), whole);
    }
}

#[test]
#[ignore = "large: npm run test:large"]
fn a_line_over_the_limit_is_counted_and_later_lines_keep_their_numbers() {
    let giant = line(0, "needle FILL").replace("FILL", &"x".repeat(MAX_LINE_BYTES));
    let session = session([header(Agent::Pi), &giant, &line(1, "needle")].join("\n"));
    let result = run(&session, &request("needle", Scope::All), |scan| scan);
    assert_eq!(result.hits.iter().map(|hit| hit.line).collect::<Vec<_>>(), [3]);
    assert_eq!(result.skipped, Skipped { malformed: 0, oversized: 1 });
}

#[test]
fn an_answer_gains_from_the_question_before_it() {
    let session = saying(["which port does the billing proxy use", "port 8443", "-", "-", "-", "-", "-", "port 22"]);
    assert_eq!(ids(&session, "billing proxy port"), ["e0", "e1", "e7"]);
}

#[test]
fn composed_and_decomposed_text_match() {
    for (composed, apart) in [
        ("한글", "\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}"),
        ("がぎ", "か\u{3099}き\u{3099}"),
        ("café", "cafe\u{301}"),
    ] {
        for query in [composed.to_owned(), apart.to_owned(), format!("\"{composed}\"")] {
            assert_eq!(ids(&saying([composed, "-", apart]), &query).len(), 2, "{query}");
        }
    }
}

#[test]
fn a_word_that_colour_splits_is_found() {
    assert_eq!(ids(&saying(["qu\x1b[1m\x1b[31mill\x1b[0m", "\x1b[1mqui\x1b[mll"]), "quill").len(), 2);
}

#[test]
fn a_quotation_of_stop_words_or_punctuation_is_found_without_the_other_words() {
    for query in ["\"to be\" zebra", "\"->\" zebra"] {
        assert_eq!(ids(&saying(["do it to be safe -> ok"]), query), ["e0"], "{query}");
    }
}

#[test]
fn a_cycle_of_parents_ends() {
    let looped = line(0, "needle").replace("null", "\"e1\"");
    let session = session([header(Agent::Pi), &looped, &line(1, "needle")].join("\n"));
    assert_eq!(run(&session, &request("needle", Scope::Branch), |scan| scan).hits.len(), 2);
}

#[test]
fn a_line_with_a_raw_control_code_is_malformed_in_a_large_scan_too() {
    for agent in Agent::ALL {
        let session = session([header(agent), &result_line(agent, 0, "\"a \0 needle\"")].join("\n"));
        let result = run(&session, &request("needle", Scope::All), |scan| scan.hurried());
        assert_eq!((result.total_matches, result.skipped.malformed), (0, 1), "{agent:?}");
    }
}

#[test]
fn a_file_of_pi_0_73_opens_with_its_repeated_header_and_ids_and_its_torn_line() {
    let torn = format!("{}{}", &line(1, "needle")[..40], line(1, "glued"));
    let lines =
        [header(Agent::Pi), &line(0, "needle"), header(Agent::Pi), &line(0, "needle"), &torn, &line(1, "needle")];
    let result = run(&session(lines.join("\n")), &request("needle", Scope::All), |scan| scan);
    assert_eq!((result.hits.len(), result.total_matches, result.skipped.malformed), (2, 2, 1));
}
