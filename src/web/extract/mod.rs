//! Turns a response's decoded body into the text that is stored: HTML into Markdown, other text as it is.

mod blocks;
mod code;
mod content;
mod convert;
mod dom;
mod embedded;
mod furniture;
mod icons;
mod kind;
mod links;
mod math;
mod node;
mod numbers;
mod page;
mod panels;
mod parse;
mod roles;
mod shadow;
mod spoken;
mod table;
mod target;
mod writer;

pub(super) use kind::is_markdown_name;
pub use page::{Extracted, MAX_PAGE_BYTES, Origin, extract, refresh_target};

#[cfg(test)]
mod tests;
