//! The first line is the query and the rest a session's entries, read in every format. Chunk
//! borders may not change what is found, and nothing may panic.
#![no_main]

use std::path::Path;

use pi_stow::Cancel;
use pi_stow::history::{
    Filter, GetRequest, ListRequest, Scope, SearchRequest, Secrets, get, list, list_reply, search, search_reply,
};
use pi_stow::session::{Conversation, Scan, Session};

const HEADERS: [&[u8]; 3] = [
    br#"{"type":"session"}"#,
    br#"{"type":"mode","sessionId":"s","cwd":"/"}"#,
    br#"{"type":"session_meta","payload":{}}"#,
];

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (query, entries) = data.split_at(data.iter().position(|&byte| byte == b'\n').unwrap_or(0));
    let scope = if data.len().is_multiple_of(2) { Scope::Branch } else { Scope::All };
    for header in HEADERS {
        let session = Session::from_memory(Path::new("fuzz"), [header, b"\n", entries].concat()).unwrap();
        read(&[session], &String::from_utf8_lossy(query), scope);
    }
});

fn read(sessions: &[Session; 1], query: &str, scope: Scope) {
    let cancel = Cancel::default();
    let scan = Scan::new(sessions, &cancel);
    Conversation::open(&sessions[0], &cancel).unwrap().read(|_, _| Ok(())).unwrap();
    list_reply(&list(sessions, &ListRequest::default(), &cancel).unwrap());
    let _ = search(&scan, &SearchRequest { file: Some(query.to_owned()), scope, ..SearchRequest::default() });

    let filter = Filter { tool_results: true, bash_output: true, ..Filter::default() };
    let request = SearchRequest { query: query.to_owned(), scope, filter, limit: Some(3), ..SearchRequest::default() };
    let Ok(result) = search(&scan, &request) else { return };
    assert_eq!(result.changed, 0);
    assert_eq!(search(&scan.with_chunk_bytes(61), &request).unwrap(), result);
    // A hurried scan reads only the start of most lines, so it can follow a branch through one that is damaged.
    let hurried = search(&scan.hurried(), &request).unwrap();
    assert!(hurried.total_matches <= result.total_matches || result.skipped.malformed > 0);
    search_reply(&scan, &request, &result, 0).unwrap();
    for hit in result.hits {
        let near = GetRequest { id: hit.entry_id, before: 1, after: 1, max_chars: Some(40), ..GetRequest::default() };
        // Odd ids may be refused, but never with a panic.
        let _ = get(&scan, &near);
        let _ = get(&scan, &GetRequest { matching: Some(query.to_owned()), secrets: Secrets::AsSent, ..near });
    }
}
