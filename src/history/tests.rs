use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::Cancel;
use crate::session::{MAX_LINE_BYTES, Scan, Session, Skipped};
use crate::testing::awkward_text;
use crate::text::fold::fold;
use crate::text::query::Query;
use crate::text::rank::Matcher;
use crate::text::terms::{term, tokens, words};

const HEADER: &str = r#"{"type":"session","version":3,"id":"s"}"#;

fn user_line(index: usize, text: &str) -> String {
    let parent = index.checked_sub(1).map(|parent| format!("e{parent}"));
    json!({ "type": "message", "id": format!("e{index}"), "parentId": parent, "message": { "role": "user", "content": text } })
        .to_string()
}

fn run(jsonl: Vec<u8>, query: &str, chunk_bytes: u64, scope: Scope) -> SearchResult {
    let (sessions, cancel) = ([Session::from_memory(Path::new("test"), jsonl).unwrap()], Cancel::default());
    let request = SearchRequest { query: query.into(), scope, limit: 1_000, ..Default::default() };
    search(&Scan::new(&sessions, &cancel).with_chunk_bytes(chunk_bytes), &request).unwrap()
}

/// Writes every `stride`th character of the text as `\uXXXX`, and `/` as `\/`, as other JSON writers may.
fn escaped_line(index: usize, text: &str, stride: usize) -> String {
    let spell = |(at, c): (usize, char)| match c {
        _ if at % stride == stride - 1 => {
            c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04X}")).collect()
        }
        '/' => "\\/".to_owned(),
        _ => json!(c).to_string().strip_prefix('"').unwrap().strip_suffix('"').unwrap().to_owned(),
    };
    user_line(index, "TEXT").replace("TEXT", &text.chars().enumerate().map(spell).collect::<String>())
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
    #![proptest_config(crate::testing::seeded(300))]

    #[test]
    fn the_prefilter_and_chunk_borders_lose_no_hit(
        texts in vec((awkward_text(0..6), prop_oneof![1..5usize, Just(1_000), Just(1_000)]), 1..12),
        query in awkward_text(1..3),
        chunk_bytes in 1..400u64,
        line_end in prop_oneof![Just("\n"), Just("\r\n"), Just("\n\n")],
    ) {
        let parsed = Query::parse(&query).unwrap();
        let mut expected = Vec::new();
        let mut jsonl = format!("\u{feff}{HEADER}");
        for (index, (text, stride)) in texts.iter().enumerate() {
            jsonl += line_end;
            let text_seen = without_escapes(Cow::Borrowed(text));
            let matches = Matcher::new(&parsed).evidence(&text_seen).is_some();
            prop_assert!(matches || parsed.has_quotes() || !holds_a_term(&parsed, &text_seen));
            if matches {
                expected.push((jsonl.matches('\n').count() as u64 + 1, format!("e{index}")));
            }
            jsonl += &escaped_line(index, text, *stride);
        }
        let result = run(jsonl.into_bytes(), &query, chunk_bytes, Scope::Branch);
        let mut found: Vec<_> = result.hits.into_iter().map(|hit| (hit.line, hit.entry_id)).collect();
        found.sort();
        prop_assert_eq!((found, result.skipped), (expected, Skipped::default()));
    }

    #[test]
    fn any_bytes_give_the_same_result_at_any_chunk_size(
        junk in vec(prop_oneof![any::<u8>(), Just(b'\n'), Just(b'{'), Just(b'}')], 0..200),
        chunk_bytes in 1..100u64,
    ) {
        let jsonl = [HEADER.as_bytes(), b"\n", &junk, b"\n", user_line(0, "needle").as_bytes()].concat();
        let whole = run(jsonl.clone(), "needle", u64::MAX, Scope::All);
        prop_assert_eq!(whole.hits.len(), 1);
        prop_assert_eq!(run(jsonl, "needle", chunk_bytes, Scope::All), whole);
    }
}

#[test]
fn a_line_over_the_limit_is_counted_and_later_lines_keep_their_numbers() {
    let giant = user_line(0, "needle FILL").replace("FILL", &"x".repeat(MAX_LINE_BYTES));
    let result = run([HEADER, &giant, &user_line(1, "needle")].join("\n").into_bytes(), "needle", u64::MAX, Scope::All);
    assert_eq!(result.hits.iter().map(|hit| hit.line).collect::<Vec<_>>(), [3]);
    assert_eq!(result.skipped, Skipped { malformed: 0, oversized: 1 });
}

#[test]
fn the_best_hit_survives_more_matches_than_the_pool_holds() {
    let text = |index| if index == 7 { "common rare" } else { "common filler" };
    let lines = (0..20_000).map(|index| user_line(index, text(index)));
    let jsonl = [HEADER.to_owned()].into_iter().chain(lines).collect::<Vec<_>>().join("\n");
    let result = run(jsonl.into_bytes(), "rare common", u64::MAX, Scope::All);
    assert_eq!((result.hits[0].entry_id.as_str(), result.total_matches), ("e7", 20_000));
}

#[test]
fn a_quotation_of_stop_words_or_punctuation_is_found_without_the_other_words() {
    for query in ["\"to be\" zebra", "\"->\" zebra"] {
        let jsonl = [HEADER, &user_line(0, "do it to be safe -> ok")].join("\n");
        assert_eq!(run(jsonl.into_bytes(), query, 64, Scope::All).hits.len(), 1, "{query}");
    }
}

#[test]
fn a_cycle_of_parents_ends() {
    let looped = user_line(0, "needle").replace("null", "\"e1\"");
    let result = run([HEADER, &looped, &user_line(1, "needle")].join("\n").into_bytes(), "needle", 64, Scope::Branch);
    assert_eq!(result.hits.len(), 2);
}
