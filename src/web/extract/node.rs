//! One element or run of text, with totals of what it holds.

use dom_query::Attr;
use html5ever::LocalName;
use html5ever::tendril::StrTendril;

/// Bits for what an element is, or holds at any depth.
pub mod holds {
    pub const CODE: u8 = 1;
    pub const HEADING: u8 = 2;
    pub const TABLE: u8 = 4;
    pub const BLOCK: u8 = 8;
    pub const TOP_HEADING: u8 = 16;
    pub const BREAK: u8 = 32;
}

#[derive(Default)]
pub struct Node {
    /// What the element acts as, whatever it is called. Empty for text.
    pub tag: LocalName,
    pub attrs: Vec<Attr>,
    pub content: StrTendril,
    pub parent: usize,
    /// The index after the last descendant.
    pub end: usize,
    /// Bytes of text within, white space aside, and those of them that are in links.
    pub text: usize,
    pub link_text: usize,
    /// The part of `link_text` that leads to a place on this page.
    pub anchor_text: usize,
    /// What the descendants are.
    pub holds: u8,
    /// Its style shows the line breaks of its source.
    pub keeps_lines: bool,
    /// It is struck out, or within something that is.
    pub is_struck: bool,
}

impl Node {
    pub fn attr(&self, name: &str) -> Option<&str> {
        self.attrs.iter().find(|attr| &*attr.name.local == name).map(|attr| &*attr.value)
    }

    pub fn classes(&self) -> impl Iterator<Item = &str> {
        self.attr("class").unwrap_or_default().split_ascii_whitespace()
    }

    /// A property of the `style` attribute.
    pub fn style(&self, property: &str) -> Option<&str> {
        declared(self.attr("style")?, property)
    }

    pub fn is_hidden(&self) -> bool {
        self.attr("hidden").is_some() || self.style("display") == Some("none")
    }

    pub fn is_cell(&self) -> bool {
        matches!(&*self.tag, "td" | "th")
    }

    pub fn is_text(&self) -> bool {
        self.tag.is_empty()
    }

    pub fn heading_level(&self) -> Option<usize> {
        match self.tag.as_bytes() {
            &[b'h', digit @ b'1'..=b'6'] => Some(usize::from(digit - b'0')),
            _ => None,
        }
    }

    #[rustfmt::skip]
    pub fn is_block(&self) -> bool {
        matches!(
            &*self.tag,
            "p" | "div" | "li" | "ul" | "ol" | "dl" | "dt" | "dd" | "pre" | "table" | "tr" | "td" | "th" | "caption"
                | "section" | "article" | "main" | "aside" | "nav" | "header" | "footer" | "blockquote" | "figure"
                | "figcaption" | "details" | "summary" | "form" | "fieldset" | "legend" | "address" | "center" | "hr"
                | "hgroup" | "dialog" | "menu" | "xmp" | "textarea"
        ) || self.heading_level().is_some()
    }

    /// [`Self::holds`], and what the element itself is.
    pub fn is_or_holds(&self, bits: u8) -> bool {
        (self.holds | self.own_bits()) & bits != 0
    }

    /// Struck out and within one line, so that one pair of marks can say so.
    pub fn is_struck_run(&self) -> bool {
        self.is_struck && !self.is_or_holds(holds::BLOCK | holds::BREAK)
    }

    pub fn own_bits(&self) -> u8 {
        match &*self.tag {
            "br" => holds::BREAK,
            "pre" => holds::BLOCK | holds::CODE,
            "table" => holds::BLOCK | holds::TABLE,
            "h1" => holds::BLOCK | holds::HEADING | holds::TOP_HEADING,
            _ if self.heading_level().is_some() => holds::BLOCK | holds::HEADING,
            _ if self.is_block() => holds::BLOCK,
            _ => 0,
        }
    }
}

/// The first word of a property's last value among CSS declarations.
pub fn declared<'a>(declarations: &'a str, property: &str) -> Option<&'a str> {
    declared_words(declarations, property).next()
}

/// All words of that value.
pub fn declared_words<'a>(declarations: &'a str, property: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let mut pairs = declarations.rsplit(';').filter_map(|declaration| declaration.split_once(':'));
    let (_, value) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(property)).unwrap_or_default();
    value.split([' ', '\n', '\t', '!']).filter(|word| !word.is_empty())
}
