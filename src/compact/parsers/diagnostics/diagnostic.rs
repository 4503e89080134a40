//! One error or warning, whichever tool printed it.

use std::ops::Range;

use crate::compact::pattern::pattern;
use crate::compact::shape::shape_of;

/// Decides which setting applies, and whether a flood of warnings is only counted.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    #[default]
    Compiler,
    Linter,
}

#[derive(Default)]
pub struct Diagnostic<'a> {
    pub lines: Range<usize>,
    pub origin: Origin,
    pub is_error: bool,
    /// `file:line:column`, as the tool wrote it.
    pub location: String,
    /// Severity, rule and text, without the location.
    pub message: String,
    /// What is shown, in order.
    pub parts: Vec<Part>,
    /// A line above that names the file, and is needed only while a diagnostic stays under it.
    pub heading: Option<(usize, &'a str)>,
}

/// A diagnostic's lines by what they are for.
pub enum Part {
    /// Has the location and the message.
    Headline(String),
    /// Says more about this case, so two diagnostics that differ in one are not the same.
    Note(String),
    /// The same for every diagnostic of its kind, or nearly.
    Advice(String),
    Source(String),
}

impl Diagnostic<'_> {
    /// Equal for messages that differ only in names and numbers.
    pub fn kind(&self) -> u64 {
        shape_of(&pattern!(r#"`[^`]*`|‘[^’]*’|'[^']*'|"[^"]*""#).replace_all(&self.message, "_"), |_| {})
    }

    pub fn identity(&self) -> Vec<&str> {
        let notes = self.parts.iter().filter_map(|part| if let Part::Note(text) = part { Some(&**text) } else { None });
        notes.chain([&*self.message]).collect()
    }
}
