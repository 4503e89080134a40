//! Sets of regular expressions. `\d`, `\w` and `\b` are ASCII, which compiles and runs several times faster.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;
use regex_automata::meta::Regex;
use regex_syntax::ast::{self, AssertionKind, Ast, ClassAsciiKind, ClassPerl, ClassPerlKind, ClassSet, ClassSetItem};
use regex_syntax::hir::Hir;
use regex_syntax::hir::translate::Translator;

/// Keeps a user's pattern from overflowing the stack.
const DEEPEST_NESTING: u32 = 50;
/// For all the alternatives of one pattern, compiled.
pub const MOST_COMPILED_BYTES: usize = 1_000_000;

/// Matches if any alternative does.
#[derive(Default)]
pub struct Pattern(Option<Regex>);

/// Why a pattern did not compile, and which alternative is at fault.
#[derive(Debug)]
pub struct Fault {
    pub alternative: usize,
    pub cause: String,
}

impl Pattern {
    pub fn new<'a>(alternatives: impl IntoIterator<Item = &'a str>) -> Result<Self, Fault> {
        let parse = |(alternative, source)| parse(source).map_err(|cause| Fault { alternative, cause });
        let trees = alternatives.into_iter().enumerate().map(parse).collect::<Result<Vec<Hir>, _>>()?;
        if trees.is_empty() {
            return Ok(Self(None));
        }
        let config = Regex::config().nfa_size_limit(Some(MOST_COMPILED_BYTES)).onepass(false).dfa(false);
        let too_large = |_| Fault { alternative: 0, cause: format!("it compiles to over {MOST_COMPILED_BYTES} bytes") };
        Regex::builder().configure(config).build_many_from_hir(&trees).map(|regex| Self(Some(regex))).map_err(too_large)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub fn is_match(&self, text: &str) -> bool {
        self.0.as_ref().is_some_and(|regex| regex.is_match(text))
    }

    /// The number of the alternative that matches.
    pub fn which(&self, text: &str) -> Option<usize> {
        let input = regex_automata::Input::new(text).earliest(true);
        Some(self.0.as_ref()?.search_half(&input)?.pattern().as_usize())
    }

    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        Some(self.0.as_ref()?.find(text)?.range())
    }

    pub fn find_iter(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().flat_map(move |regex| regex.find_iter(text)).map(|found| found.range())
    }

    /// The first group that took part in the match.
    pub fn group<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.groups(text).map(|[group]| group)
    }

    /// The first `N` groups that took part in the match.
    pub fn groups<'a, const N: usize>(&self, text: &'a str) -> Option<[&'a str; N]> {
        let regex = self.0.as_ref().filter(|regex| regex.is_match(text))?;
        let mut captures = regex.create_captures();
        regex.captures(text, &mut captures);
        let mut groups = captures.iter().skip(1).flatten().map(|group| &text[group.range()]);
        Some(std::array::from_fn(|_| groups.next().unwrap_or_default()))
    }

    pub fn replace_all<'a>(&self, text: &'a str, replacement: &str) -> Cow<'a, str> {
        let mut replaced = String::new();
        let mut from = 0;
        for found in self.find_iter(text) {
            replaced.extend([&text[from..found.start], replacement]);
            from = found.end;
        }
        if from == 0 && replaced.is_empty() { text.into() } else { (replaced + &text[from..]).into() }
    }
}

fn parse(source: &str) -> Result<Hir, String> {
    let mut parser = ast::parse::ParserBuilder::new().nest_limit(DEEPEST_NESTING).build();
    let mut tree = parser.parse(source).map_err(|error| error.kind().to_string())?;
    make_ascii(&mut tree);
    Translator::new().translate(source, &tree).map_err(|error| error.kind().to_string())
}

fn make_ascii(tree: &mut Ast) {
    match tree {
        Ast::ClassPerl(class) => {
            let kind = ClassSet::Item(ascii_class(class));
            *tree = Ast::class_bracketed(ast::ClassBracketed { span: class.span, negated: false, kind });
        }
        Ast::Assertion(edge) if matches!(edge.kind, AssertionKind::WordBoundary | AssertionKind::NotWordBoundary) => {
            let span = edge.span;
            let kinds = [ast::FlagsItemKind::Negation, ast::FlagsItemKind::Flag(ast::Flag::Unicode)];
            let kind = ast::GroupKind::NonCapturing(ast::Flags {
                span,
                items: kinds.map(|kind| ast::FlagsItem { span, kind }).into(),
            });
            *tree = Ast::group(ast::Group { span, kind, ast: Box::new(tree.clone()) });
        }
        Ast::ClassBracketed(class) => {
            if let ClassSet::Item(item) = &mut class.kind {
                make_item_ascii(item);
            }
        }
        Ast::Repetition(repetition) => make_ascii(&mut repetition.ast),
        Ast::Group(group) => make_ascii(&mut group.ast),
        Ast::Alternation(alternation) => alternation.asts.iter_mut().for_each(make_ascii),
        Ast::Concat(concat) => concat.asts.iter_mut().for_each(make_ascii),
        _ => {}
    }
}

fn make_item_ascii(item: &mut ClassSetItem) {
    match item {
        ClassSetItem::Perl(class) => *item = ascii_class(class),
        ClassSetItem::Union(union) => union.items.iter_mut().for_each(make_item_ascii),
        _ => {}
    }
}

fn ascii_class(class: &ClassPerl) -> ClassSetItem {
    let kind = match class.kind {
        ClassPerlKind::Digit => ClassAsciiKind::Digit,
        ClassPerlKind::Word => ClassAsciiKind::Word,
        ClassPerlKind::Space => return ClassSetItem::Perl(class.clone()),
    };
    ClassSetItem::Ascii(ast::ClassAscii { span: class.span, kind, negated: class.negated })
}

/// A constant [`Pattern`], which compiles on first use.
macro_rules! pattern {
    ($($alternative:expr),+ $(,)?) => {{
        static PATTERN: std::sync::LazyLock<$crate::compact::pattern::Pattern> = std::sync::LazyLock::new(|| {
            $crate::compact::pattern::Pattern::new([$($alternative),+]).expect("a constant that the tests compile")
        });
        &*PATTERN
    }};
}
pub(super) use pattern;

/// The quick test that comes before a format's patterns.
pub fn has_any(text: &str, signs: &[&str]) -> bool {
    signs.iter().any(|sign| memmem::find(text.as_bytes(), sign.as_bytes()).is_some())
}

/// Words that report a failure, in any tool's output.
pub static ALARM: LazyLock<&Pattern> = LazyLock::new(|| {
    pattern!(
        r"\b(?i-u:errors?|err|fail(?:s|ed|ure|ures|ing)?|fatal|panic(?:ked)?|exception|traceback|critical|crit|severe)\b",
        r"\b(?i-u:abort(?:ed)?|denied|refused|rejected|conflict|killed|segfault|timed out|not found|not ok|mismatch)\b",
        r"\b(?i-u:cannot|can't|could not|couldn't|unable to|no such|no space left|out of memory|segmentation fault|undefined reference)\b",
        r"[a-z](?:Error|Exception)\b|\*\*\*|[✗✘✕✖×❌●]",
    )
});

/// Whether `line` has an [`ALARM`] that is not part of a name, as it is in `quick-error` or `src/error.c`.
pub fn raises_alarm(line: &str) -> bool {
    let joins = |mark: Option<char>, beyond: Option<char>| {
        mark.is_some_and(|mark| "-./\\".contains(mark)) && beyond.is_some_and(char::is_alphanumeric)
    };
    ALARM.find_iter(line).any(|word| {
        let mut before = line[..word.start].chars().rev();
        let mut after = line[word.end..].chars();
        !joins(before.next(), before.next()) && !joins(after.next(), after.next())
    })
}
