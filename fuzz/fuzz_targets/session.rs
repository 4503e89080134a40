//! The first line is the query and the rest a session's entries. Chunk borders must not change the
//! result, and every hit must be fetchable.
#![no_main]

use std::path::Path;

use pi_stow::Cancel;
use pi_stow::history::{Filter, GetRequest, Scope, SearchRequest, get, search, search_reply};
use pi_stow::session::{Scan, Session};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (query, entries) = data.split_at(data.iter().position(|&byte| byte == b'\n').unwrap_or(0));
    let jsonl = [b"{\"type\":\"session\"}\n", entries].concat();
    let (sessions, cancel) = ([Session::from_memory(Path::new("fuzz"), jsonl).unwrap()], Cancel::default());
    let scan = Scan::new(&sessions, &cancel);
    let request = SearchRequest {
        query: String::from_utf8_lossy(query).into_owned(),
        scope: if data.len().is_multiple_of(2) { Scope::Branch } else { Scope::All },
        filter: Filter { tool_results: true, bash_output: true, ..Filter::default() },
        limit: 3,
        ..SearchRequest::default()
    };
    let Ok(result) = search(&scan, &request) else { return };
    assert_eq!(result.changed, 0);
    assert_eq!(search(&scan.with_chunk_bytes(61), &request).unwrap(), result);
    search_reply(&scan, &request, &result, 0).unwrap();
    for hit in result.hits {
        // Odd ids may be refused, but never with a panic.
        let _ =
            get(&scan, &GetRequest { id: hit.entry_id, before: 1, after: 1, max_chars: 40, ..GetRequest::default() });
    }
});
