//! Runs the HTML parser within limits of depth, size and time.

use std::cell::Cell;

use dom_query::{Document, NodeId, NodeRef};
use html5ever::tokenizer::{BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5ever::{TokenizerResult, local_name};

use crate::{Cancel, Error, Result};

/// The parser's work for each tag grows with the depth.
const MAX_DEPTH: usize = 2_000;
/// Bounds the memory of one page.
const MAX_NODES: usize = 2_000_000;
/// The limits and cancellation are checked after this much.
const CHUNK_BYTES: usize = 8_192;

/// How a page's tags are read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Html,
    /// Any element may close itself, and CDATA is text. Pages that only claim to be XML are still forgiven.
    Xhtml,
}

/// Stands between the tokenizer and the tree builder.
struct Tokens {
    builder: TreeBuilder<NodeId, Document>,
    syntax: Syntax,
    has_body: Cell<bool>,
    in_noscript: Cell<bool>,
}

impl TokenSink for Tokens {
    type Handle = NodeId;

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<NodeId> {
        let Token::TagToken(mut tag) = token else { return self.builder.process_token(token, line) };
        // Each repeat's attributes would be compared with those of all before it.
        if tag.name == local_name!("html") || (tag.name == local_name!("body") && self.has_body.replace(true)) {
            tag.attrs.clear();
        }
        // Browsers skip <noscript>, so nobody notices a frame left open there, which would swallow the page.
        if tag.name == local_name!("noscript") {
            self.in_noscript.set(tag.kind == TagKind::StartTag);
        } else if tag.name == local_name!("iframe") && self.in_noscript.get() {
            return TokenSinkResult::Continue;
        }
        if self.syntax == Syntax::Xhtml {
            if let Some((_, local)) = tag.name.split_once(':').filter(|(_, local)| !local.is_empty()) {
                tag.name = local.into();
            }
            // `</br>` would be a second break.
            if tag.self_closing && tag.kind == TagKind::StartTag && tag.name != local_name!("br") {
                tag.self_closing = false;
                let end = Tag { kind: TagKind::EndTag, attrs: Vec::new(), ..tag.clone() };
                let _ = self.builder.process_token(Token::TagToken(tag), line);
                tag = end;
            }
        }
        self.builder.process_token(Token::TagToken(tag), line)
    }

    fn end(&self) {
        self.builder.end();
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&self) -> bool {
        self.syntax == Syntax::Xhtml || self.builder.adjusted_current_node_present_but_not_in_html_namespace()
    }
}

/// Parses a piece at a time, to stop early on a page that would take minutes or gigabytes.
pub fn parse(html: &str, syntax: Syntax, cancel: &Cancel) -> Result<Document> {
    // Forums serve their posts inside <noscript>.
    let options = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let builder = TreeBuilder::new(Document::default(), options);
    let tokens = Tokens { builder, syntax, has_body: Cell::new(false), in_noscript: Cell::new(false) };
    let tokenizer = Tokenizer::new(tokens, Default::default());
    let input = BufferQueue::default();
    let mut rest = html;
    while !rest.is_empty() {
        cancel.check()?;
        let cut = (CHUNK_BYTES..rest.len()).find(|&at| rest.is_char_boundary(at)).unwrap_or(rest.len());
        input.push_back(rest[..cut].into());
        while !matches!(tokenizer.feed(&input), TokenizerResult::Done) {}
        rest = &rest[cut..];

        let tree = &tokenizer.sink.builder.sink.tree;
        if std::iter::successors(Some(tree.root()), NodeRef::last_child).nth(MAX_DEPTH).is_some() {
            return Err(Error::invalid("The page nests its elements deeper than the limit of 2,000."));
        }
        if tree.len() > MAX_NODES {
            return Err(Error::invalid("The page has more than the limit of 2 million elements."));
        }
    }
    tokenizer.end();
    Ok(tokenizer.sink.builder.sink)
}
