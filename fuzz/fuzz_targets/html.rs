//! Any bytes give a page and a brief of it, or a refusal.
#![no_main]

use pi_stow::Cancel;
use pi_stow::web::brief::{Budget, brief};
use pi_stow::web::extract::{Origin, extract};
use pi_stow::web::response::Source;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let cancel = Cancel::default();
    let origin = Origin { url: Some("https://example.com/a/b#a"), content_type: Some("text/html") };
    let Ok(page) = extract(&String::from_utf8_lossy(data), origin, &cancel) else { return };
    let sources = [Source { title: page.title, text: page.text, linked: page.linked, ..Source::default() }];
    for question in [None, Some("which table has the code")] {
        brief(&sources, question, Budget::default_for(1), &cancel).unwrap();
    }
});
