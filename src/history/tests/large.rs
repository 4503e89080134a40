//! A large search, which parses only what may be among the best, against one that parses everything.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde::de::IgnoredAny;
use serde_json::json;

use super::support::{header, request, run, session};
use crate::Cancel;
use crate::history::search::search_sparingly;
use crate::history::{Scope, SearchRequest};
use crate::session::{Agent, Scan};
use crate::testing::awkward_text;

const WORDS: [&str; 12] =
    ["retry", "limit", "limits", "Uploads", "retryLimit", "unlimited", "the", "text", "7", "3.2.1", "café", "리뷰"];

/// Text in which a few words recur, at any distance and between all that JSON escapes.
fn prose() -> impl Strategy<Value = String> {
    let usual = select(&[" ", " ", " ", "\n", "\n\t\t", "\\", "\"", "/", "? ", ": "][..]).prop_map(str::to_owned);
    let far = (select(&["\t", " x", "\\\n"][..]), 1..130usize).prop_map(|(piece, times)| piece.repeat(times) + " ");
    let words = vec((select(&WORDS[..]), prop_oneof![5 => usual, 1 => far]), 0..8);
    let words = words.prop_map(|pairs| pairs.into_iter().map(|(word, gap)| word.to_owned() + &gap).collect());
    prop_oneof![9 => words, 1 => awkward_text(0..5)]
}

/// A message as its agent spells it. `said` and `more` are searched, and `unseen` is not.
fn message(agent: Agent, kind: usize, index: usize, [said, more, unseen]: &[String; 3]) -> String {
    let arguments = json!({ "path": said, "limit": 7, "edits": [{ "text": more }] });
    let quoted_arguments = json!(arguments.to_string());
    let said = json!(said);
    let more = json!(more);
    let unseen = json!(unseen.clone() + &"A".repeat(index % 3 * 4_000));
    let text = format!(r#"{{"type":"text","text":{said}}}"#);
    let tool = if kind == 5 { "history_search" } else { "edit" };
    match agent {
        Agent::Pi => {
            let message = match kind {
                0 => format!(r#""user","content":[{text},{{"type":"image","data":{unseen},"mimeType":"a"}}]"#),
                1 => format!(
                    r#""assistant","content":[{{"type":"thinking","thinking":{more},"thinkingSignature":{unseen}}},{text}]"#
                ),
                2 => format!(
                    r#""assistant","content":[{text}],"usage":{{"input":7}},"model":{unseen},"errorMessage":{more}"#
                ),
                3 => format!(r#""assistant","content":[{{"type":"toolCall","name":"limit","arguments":{arguments}}}]"#),
                _ => format!(r#""toolResult","toolName":"{tool}","content":[{text}],"details":{{"text":{unseen}}}"#),
            };
            format!(
                r#"{{"type":"message","id":"e{index:07}","parentId":"a0000000","timestamp":"2026-01-01T00:00:00.000Z","message":{{"role":{message}}}}}"#
            )
        }
        Agent::ClaudeCode => {
            let (role, block) = match kind {
                0 => ("user", text),
                1 => ("assistant", format!(r#"{{"type":"thinking","thinking":{more},"signature":{unseen}}}"#)),
                2 => ("assistant", text),
                3 => ("assistant", format!(r#"{{"type":"tool_use","name":"limit","input":{arguments}}}"#)),
                _ => ("user", format!(r#"{{"tool_use_id":"c","type":"tool_result","content":[{text}]}}"#)),
            };
            let message = format!(r#"{{"role":"{role}","content":[{block}]}}"#);
            format!(
                r#"{{"type":"{role}","message":{message},"uuid":"e{index}","toolUseResult":{{"content":{unseen}}}}}"#
            )
        }
        Agent::Codex => {
            let payload = match kind {
                0 => format!(r#""message","role":"user","content":[{text}]"#),
                1 => format!(r#""reasoning","summary":[{text}],"encrypted_content":{unseen}"#),
                2 => format!(r#""message","role":"assistant","content":[{text}]"#),
                3 => format!(r#""function_call","name":"limit","arguments":{quoted_arguments}"#),
                4 => format!(r#""custom_tool_call","name":"exec","input":{more}"#),
                _ => format!(r#""function_call_output","output":{said}"#),
            };
            format!(
                r#"{{"timestamp":"{index}","ordinal":{index},"type":"response_item","payload":{{"type":{payload}}}}}"#
            )
        }
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(250))]

    #[test]
    fn it_gives_the_same_hits_with_the_same_scores(
        messages in vec((0..6usize, [prose(), prose(), prose()]), 1..100),
        query in prop_oneof![9 => vec(select(&WORDS[..]), 1..4).prop_map(|words| words.join(" ")), 1 => awkward_text(1..3)],
        agent in select(&Agent::ALL[..]),
        limit in 1..12usize,
        tool_results: bool,
    ) {
        let lines = messages.iter().enumerate().map(|(index, (kind, texts))| message(agent, *kind, index, texts));
        let sessions = [session([header(agent).to_owned()].into_iter().chain(lines).collect::<Vec<_>>().join("\n"))];
        let mut request = SearchRequest { limit: Some(limit), ..request(&query, Scope::All) };
        request.filter.tool_results = tool_results;
        let exact = run(&sessions[0], &request, |scan| scan);
        let large = search_sparingly(&Scan::new(&sessions, &Cancel::default()), &request).unwrap();
        prop_assert_eq!(large.hits, exact.hits);
    }

    #[test]
    fn it_knows_a_damaged_line_without_parsing_it_twice(
        (kind, texts) in (0..6usize, [prose(), prose(), prose()]),
        agent in select(&Agent::ALL[..]),
        damage in vec((any::<Index>(), select(&b"\\\\u\"\t\0\xff,}"[..])), 1..3),
    ) {
        let mut line = message(agent, kind, 0, &texts).into_bytes();
        for (place, byte) in damage {
            line.insert(place.index(line.len()), byte);
        }
        let is_well_formed = agent.entry(&line).is_some_and(|entry| entry.is_well_formed());
        prop_assert_eq!(is_well_formed, serde_json::from_slice::<IgnoredAny>(&line).is_ok());
    }
}

#[test]
fn it_parses_only_the_best() {
    let line = |index: usize| {
        let said = if index == 1 { "rare common".to_owned() } else { format!("common {}", "-".repeat(index)) };
        message(Agent::Pi, 0, index, &[said, String::new(), String::new()])
    };
    let sessions =
        [session([header(Agent::Pi).to_owned()].into_iter().chain((0..500).map(line)).collect::<Vec<_>>().join("\n"))];
    let request = SearchRequest { limit: Some(2), ..request("rare common", Scope::All) };
    let result = search_sparingly(&Scan::new(&sessions, &Cancel::default()), &request).unwrap();
    assert_eq!((&*result.hits[0].entry_id, result.total_matches, result.is_estimate), ("e0000001", 500, true));
}
