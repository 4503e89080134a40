//! Regular expressions that compile on first use, so a format costs nothing until it is seen.

use std::ops::Deref;
use std::sync::OnceLock;

use memchr::memmem;
use regex::Regex;

/// Matches if any alternative does. `\d`, `\w` and `\b` are ASCII, which compiles and runs faster.
pub struct Pattern {
    alternatives: &'static [&'static str],
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn any(alternatives: &'static [&'static str]) -> Self {
        Self { alternatives, compiled: OnceLock::new() }
    }

    /// A pattern that matches nothing.
    pub const fn none() -> Self {
        Self::any(&[r"[a&&b]"])
    }

    /// The first group that took part in the match.
    pub fn group<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.groups(text).map(|[group]| group)
    }

    /// The first `N` groups that took part in the match.
    pub fn groups<'a, const N: usize>(&self, text: &'a str) -> Option<[&'a str; N]> {
        if !self.is_match(text) {
            return None;
        }
        let captures = self.captures(text)?;
        let mut groups = captures.iter().skip(1).flatten().map(|group| group.as_str());
        Some(std::array::from_fn(|_| groups.next().unwrap_or_default()))
    }
}

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.compiled.get_or_init(|| {
            let source = self.alternatives.iter().map(|source| format!("(?:{source})")).collect::<Vec<_>>().join("|");
            let ascii = source.replace(r"\d", "[0-9]").replace(r"\w", "[0-9A-Za-z_]").replace(r"\b", r"(?-u:\b)");
            Regex::new(&ascii).expect("patterns are constants, and the fixtures compile them")
        })
    }
}

/// A [`Pattern`] in place.
macro_rules! pattern {
    ($($alternative:expr),+ $(,)?) => {{
        static PATTERN: $crate::compact::pattern::Pattern = $crate::compact::pattern::Pattern::any(&[$($alternative),+]);
        &PATTERN
    }};
}
pub(super) use pattern;

/// The quick test that comes before a format's patterns.
pub fn has_any(text: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| memmem::find(text.as_bytes(), sign.as_bytes()).is_some())
}

/// Words that report a failure, in any tool's output.
pub static ALARM: Pattern = Pattern::any(&[
    r"\b(?i-u:errors?|err|fail(?:s|ed|ure|ures|ing)?|fatal|panic(?:ked)?|exception|traceback|critical|crit|severe)\b",
    r"\b(?i-u:abort(?:ed)?|denied|refused|rejected|conflict|killed|segfault|timed out|not found|not ok|mismatch)\b",
    r"\b(?i-u:cannot|can't|could not|couldn't|unable to|no such|no space left|out of memory|segmentation fault|undefined reference)\b",
    r"[a-z](?:Error|Exception)\b|\*\*\*|[✗✘✕✖×❌●]",
]);

/// Whether `line` has an [`ALARM`] that is not part of a name, as it is in `quick-error` or `src/error.c`.
pub fn raises_alarm(line: &str) -> bool {
    let joins = |mark: Option<char>, beyond: Option<char>| {
        mark.is_some_and(|mark| "-./\\".contains(mark)) && beyond.is_some_and(char::is_alphanumeric)
    };
    ALARM.find_iter(line).any(|word| {
        let (mut before, mut after) = (line[..word.start()].chars().rev(), line[word.end()..].chars());
        !joins(before.next(), before.next()) && !joins(after.next(), after.next())
    })
}
