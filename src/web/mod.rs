//! Web research: bytes to Markdown, passages, briefs and citation checks. What is public is fuzzed.

mod absent;
pub mod address;
pub mod brief;
pub mod citations;
pub mod clone;
pub mod extract;
pub mod fragment;
mod markdown;
mod passages;
pub mod read;
mod related;
mod relevance;
pub mod response;
mod weights;
