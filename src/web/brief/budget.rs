//! How much a brief may hold.

use crate::text::cut::char_count;
use crate::text::tokens::CHARS_PER_TOKEN;
use crate::web::response::Source;

/// The passages' share of a brief of one source, and what each further source adds, in estimated tokens.
const FIRST_SOURCE_TOKENS: usize = 550;
const NEXT_SOURCE_TOKENS: usize = 120;
/// What a link to a section adds where there is no question, so that most sections come whole.
const SECTION_TOKENS: usize = 1_450;
const MAX_DEFAULT_TOKENS: usize = 3_000;

/// The size of a brief, in the unit that the caller chose.
#[derive(Clone, Copy, Debug)]
pub enum Budget {
    Tokens(usize),
    Chars(usize),
}

impl Budget {
    pub fn default_for(sources: usize) -> Self {
        Self::with_sections(sources, 0)
    }

    /// The default for a call's first brief.
    pub fn first_for(sources: &[Source], question: Option<&str>) -> Self {
        let sections = sources.iter().filter(|source| question.is_none() && source.linked_bytes().is_some());
        Self::with_sections(sources.len(), sections.count())
    }

    fn with_sections(sources: usize, sections: usize) -> Self {
        let tokens = FIRST_SOURCE_TOKENS + NEXT_SOURCE_TOKENS * sources.saturating_sub(1) + SECTION_TOKENS * sections;
        Self::Tokens(tokens.min(MAX_DEFAULT_TOKENS))
    }

    /// In the unit of [`Self::cost`].
    pub(super) fn total(self) -> usize {
        match self {
            Self::Tokens(tokens) => tokens.saturating_mul(CHARS_PER_TOKEN),
            Self::Chars(chars) => chars,
        }
    }

    /// Against tokens it counts bytes, since a character of three bytes takes about three times the tokens.
    pub(super) fn cost(self, text: &str) -> usize {
        match self {
            Self::Tokens(_) => text.len(),
            Self::Chars(_) => char_count(text),
        }
    }

    pub(super) fn covers(self, sources: &[Source]) -> bool {
        sources.iter().map(|source| self.cost(&source.text)).sum::<usize>() <= self.total()
    }
}
