//! Where a value ends. Half a secret is still a secret, so in doubt a value goes on.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::pattern::compile;
use super::values::{SHORTEST_KEY, is_generated};
use crate::text::cut::tail;

/// How far back the start of a line is looked for, which keeps one huge line linear.
const LONGEST_LEAD: usize = 200;
/// A list is read before it is judged, so this keeps text that only looks like many lists linear.
const LONGEST_LIST_BYTES: usize = 16_000;

/// A string on one line, whose one matching group is its content. The first form is a string within JSON text.
const STRING: &str = concat!(
    r#"(?:\\"((?:[^"\\\n]|\\[^"\\]|\\\\(?:\\.|[^"\\]))*)\\""#,
    r#"|[bfr$]?(?:"""((?s:.)+?)"""|'''((?s:.)+?)'''|"((?:`"\w|[^"\\\n]|\\.)*)"|'((?:\\'\w|''|[^'\n])*)')"#,
    r"|`([^`\n]*)`)",
);

static QUOTED: LazyLock<Regex> = LazyLock::new(|| compile(&format!("^{STRING}")));
/// A further string that `+`, PHP's `.` or a line's continuation joins to the last.
static JOINED: LazyLock<Regex> = LazyLock::new(|| compile(&format!(r"^(?:\s*\+\s*| \. |[ \t]*\\\r?\n\s*){STRING}")));
/// A further part of a shell word.
static ADJACENT: LazyLock<Regex> = LazyLock::new(|| compile(&format!(r#"^(?:(\\[^n"\r\n]|\w+)|{STRING})"#)));
static QUOTED_LINES: LazyLock<Regex> = LazyLock::new(|| {
    compile(r#"^(?:"([^" ,;)\\](?:[^"\\]|\\(?s:.))*)"|'([^' ,;)][^']*)'|`([^` ,;)][^`]*)`)(?:$|[\s,;)])"#)
});
static BRACKETED_ITEM: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!(r#"^[\s,]*(?<item>{STRING}|[^\s,\[\]()"']+)"#)));
static DASHED_ITEM: LazyLock<Regex> = LazyLock::new(|| compile(r"^[ \t]*\r?\n[ \t]*- +(?<item>[^\r\n]+)"));
/// A connection string's value in braces, where `}}` stands for one.
static BRACED: LazyLock<Regex> = LazyLock::new(|| compile(r"^(\{(?:[^}\n]|\}\})*\})(?:$|[;\s\x22'])"));
/// A part of a shell word in quotes, as opposed to the quote that ends a string around the whole assignment.
static QUOTED_PART: LazyLock<Regex> = LazyLock::new(|| compile(r#"^(?:'[^'\s,;)\]}][^'\n]*'|"[^"\s,;)\]}][^"\n]*")"#));

/// What may come before a setting that has its line to itself: a byte order mark, a place from grep, a line
/// number or a log's time, then marks and a keyword.
static OWN_LINE: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?:^|\\n)(?:\xEF\xBB\xBF|\S+:|\S+-\d+-|\s*\d+(?:\t|\xE2\x86\x92)|\[[^\]]*\]|\d[\d:.TZ-]+ |\S+ +\|)?",
        r"[\s#>+-]*(?:(?:export|set|ENV|Environment)[ =])?$",
    ))
});
/// After a variable's value, these begin a comment, a further variable or the command that the variable is for.
static AFTER_SETTING: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"^;|^,?\s+(?:[#|;<>\\]|& *$|&&|[A-Za-z_]\w*=[^=]|(?:[.~]*|\S*bin|scripts)/|\S+\.(?:sh|py|js|exe)\b|.*? --?[a-z]|",
        r"(?:psql|pg_\w+|mysql\w*|mongo\w*|redis-cli|sqlcmd|sshpass|restic|borg|docker\S*|kubectl|helm|terraform",
        r"|ansible\S*|aws|gh|git|curl|npm|npx|pnpm|yarn|bun|deno|node|python\S*|pytest|uv|ruby|bundle|rails|php|java",
        r"|mvn|gradle|dotnet|cargo|go|make|bash|sh|sudo|env|exec)(?: |$))",
    ))
});
/// After `\n` in a string, these begin another line of the text that the string holds.
static NEXT_LINE: LazyLock<Regex> = LazyLock::new(|| compile(r#"^(?:$|[\s"'`\\#\[]|[\w.-]+(?:=[^=]|[: ]))"#));
static KEY_OF_ITS_OWN: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"^(?:#|- |["']?[\w.-]+["']?(?::(?:\s|$)| ?=[^=\s]| = ))"#));
static FURTHER_KEY: LazyLock<Regex> = LazyLock::new(|| {
    compile(r#"^(?:(?:["']?[,; ][ \t]*["']?)([\w+/-]+=*)(?:$|[\s,;)\]]|["'](?:$|[^:]))|\r?\n([\w+/]+=*)(?:$|[\r\n]))"#)
});

/// The syntax around a value, which says where it ends and how likely it is to be code.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Quoted,
    /// `NAME=value` or `--name=value`
    Setting,
    /// `?name=value&` or `;Name=value;`, with its separator.
    Parameter(char),
    /// `--name value`
    Flag,
    /// `name: value` or `name = value` as a line of its own.
    Line,
    /// `<name>value</name>`
    Element,
    /// Anywhere else, which is mostly in code.
    Inline,
}

/// A list in brackets, or of YAML's dashes.
pub struct List<'a> {
    /// From its first item to its last.
    pub place: Range<usize>,
    pub items: Vec<(Form, &'a str)>,
}

/// The text around a name. The places that its methods give are in `rest`.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    /// All that precedes the name.
    pub before: &'a str,
    /// What stands between the name and its value.
    pub sign: &'a str,
    /// The value, and all that follows it.
    pub rest: &'a str,
}

impl<'a> Surroundings<'a> {
    /// The place of a value in quotes, without the outer ones. It may be several strings, or several lines.
    pub fn quoted(&self) -> Option<Range<usize>> {
        let quote = self.rest.chars().next()?;
        // In `input("Password: ")` the quote closes a string.
        let may_close = || (self.lead().matches(quote).count() + self.sign.matches(quote).count()) % 2 == 1;
        let Some(first) = string_at(&QUOTED, self.rest, 0) else {
            let may_open = "\"'`".contains(quote) && !may_close();
            return may_open.then(|| string_at(&QUOTED_LINES, self.rest, 0)).flatten().map(|lines| lines.content);
        };
        let is_shell_word = matches!(self.sign, "=" | " ") && !may_close();
        let start = first.content.start;
        let mut last = first;
        while let Some(next) = string_at(&JOINED, self.rest, last.end)
            .or_else(|| is_shell_word.then(|| string_at(&ADJACENT, self.rest, last.end)).flatten())
        {
            last = next;
        }
        Some(start..last.content.end)
    }

    /// The value as a list, if it is one.
    pub fn list(&self) -> Option<List<'a>> {
        let is_bracketed = self.rest.starts_with(['[', '(']);
        let pattern = if is_bracketed { &BRACKETED_ITEM } else { &DASHED_ITEM };
        let bytes = &self.rest.as_bytes()[..self.rest.len().min(LONGEST_LIST_BYTES)];
        let mut end = usize::from(is_bracketed);
        let mut start = None;
        let mut items = Vec::new();
        while let Some(found) = pattern.captures(&bytes[end..]).and_then(|found| found.name("item")) {
            let Some(item) = self.rest.get(end + found.start()..end + found.end()) else { break };
            start.get_or_insert(end + found.start());
            end += found.end();
            items.push(match string_at(&QUOTED, item, 0) {
                Some(string) => (Form::Quoted, &item[string.content]),
                None => (Form::Inline, item),
            });
        }
        // A password may start with a bracket, and then goes on after it or never closes it.
        let after = self.rest[end..].trim_start_matches([',', ' ', '\t', '\r', '\n']);
        let is_closed = after.strip_prefix([']', ')']).is_some_and(ends_word);
        let is_cut_short = items.len() > 1 && (after.is_empty() || bytes.len() < self.rest.len());
        (!is_bracketed || is_closed || is_cut_short).then_some(List { place: start?..end, items })
    }

    /// A value without quotes, as far as it surely goes. It may hold any punctuation, so only its surroundings end it.
    pub fn first_part(&self, form: Form) -> &'a str {
        let rest = self.rest;
        if form == Form::Parameter(';')
            && let Some(braced) = string_at(&BRACED, rest, 0)
        {
            return &rest[braced.content];
        }
        let is_shell_word = matches!(form, Form::Setting | Form::Flag);
        let mut at = 0;
        while let Some(c) = rest[at..].chars().next() {
            let after = &rest[at + c.len_utf8()..];
            let protected = match c {
                '\\' if after.starts_with("\r\n") => Some(3),
                '\\' if after.starts_with([' ', '\n', '\\']) => Some(2),
                '"' | '\'' if is_shell_word => QUOTED_PART.find(&rest.as_bytes()[at..]).map(|part| part.len()),
                _ => None,
            };
            if protected.is_none() && ends_value(form, c, after) {
                break;
            }
            at += protected.unwrap_or(c.len_utf8());
        }
        rest[..at].trim_end()
    }

    /// The end of a value without quotes, with the words and lines that belong to it.
    pub fn bare_end(&self, form: Form, may_hold_spaces: bool) -> usize {
        let is_on_own_line = || OWN_LINE.is_match(self.lead().as_bytes());
        let is_config = self.sign.ends_with(' ') && form == Form::Inline;
        if form == Form::Line || (is_config && is_on_own_line()) {
            return self.with_indented_lines(self.first_part(Form::Line).len());
        }
        let end = self.first_part(form).len();
        let opening = self.before.chars().next_back().unwrap_or('\n');
        let is_unclosed = self.rest.starts_with(['"', '\'']);
        let closings: &[char] = match form {
            _ if !may_hold_spaces && !is_unclosed => return end,
            Form::Parameter(';') => &[';', '"'],
            Form::Setting | Form::Inline if self.sign == "=" && "\"'".contains(opening) => &[opening],
            Form::Setting | Form::Inline if self.sign == "=" && (is_unclosed || is_on_own_line()) => &[],
            Form::Flag if self.before.ends_with("ENV ") => &[],
            Form::Inline if is_config && self.lead().contains('{') => &[',', '}'],
            _ => return end,
        };
        end + further_words(&self.rest[end..], closings).len()
    }

    /// The part of the name's line before it.
    fn lead(&self) -> &'a str {
        tail(self.before, LONGEST_LEAD).rsplit('\n').next().unwrap_or_default()
    }

    /// In YAML and INI files, a value goes on in the lines that are indented further than its name.
    fn with_indented_lines(&self, mut end: usize) -> usize {
        let block_indent = self.sign.rsplit_once('\n').filter(|(opening, _)| opening.contains(['|', '>']));
        let least_indent = match block_indent {
            Some((_, indent)) => indent.len(),
            None => self.lead().len() + 1,
        };
        let mut line_start = end;
        for (index, line) in self.rest[end..].split_inclusive('\n').enumerate() {
            let content = line.trim_start();
            let is_part = line.len() - content.len() >= least_indent
                && (block_indent.is_some() || !KEY_OF_ITS_OWN.is_match(content.as_bytes()));
            if index > 0 && !content.is_empty() {
                if !is_part {
                    break;
                }
                end = line_start + line.trim_end().len();
            }
            line_start += line.len();
        }
        end
    }
}

/// Moves `end` past keys that follow the one before it in a list, or as the further lines of wrapped Base64.
pub fn with_further_keys(text: &str, mut end: usize) -> usize {
    let mut is_wrapped = false;
    while let Some(next) = string_at(&FURTHER_KEY, text, end) {
        let word = &text[next.content.clone()];
        // A commit's id after a token is no part of it.
        let is_hash = word.bytes().all(|byte| byte.is_ascii_hexdigit()) && !text[end..next.content.start].contains(',');
        let is_key = word.len() >= SHORTEST_KEY && is_generated(word) && !is_hash;
        let is_last_line = is_wrapped && word.ends_with('=');
        if !is_key && !is_last_line {
            break;
        }
        is_wrapped = text[..next.content.start].ends_with('\n');
        end = next.content.end;
    }
    end
}

/// A match whose one matching group is its content.
struct Found {
    content: Range<usize>,
    end: usize,
}

fn string_at(pattern: &Regex, text: &str, start: usize) -> Option<Found> {
    let found = pattern.captures(&text.as_bytes()[start..])?;
    let group = found.iter().skip(1).flatten().next()?;
    let content = start + group.start()..start + group.end();
    // The patterns read bytes, and an escape may take the first of a character's.
    text.get(content.clone())?;
    Some(Found { content, end: start + found[0].len() })
}

fn ends_word(after: &str) -> bool {
    after.chars().next().is_none_or(|next| next.is_whitespace() || ",;)]}".contains(next))
}

/// Whether `c` is the first character past a value without quotes.
fn ends_value(form: Form, c: char, after: &str) -> bool {
    match (form, c) {
        (Form::Element, c) => c == '<',
        (_, '\n' | '\r') => true,
        (Form::Line, c) => c == ' ' && after.starts_with('#'),
        (Form::Parameter(separator), c) if c == separator => true,
        (_, '\\') => ends_escaped_line(after) || after.strip_prefix('"').is_some_and(ends_word),
        (Form::Setting, ',' | ';' | ')') => {
            let next = after.chars().take(8).find(|&next| !",;)]}".contains(next));
            next.is_none_or(|next| next.is_whitespace() || "\"'`".contains(next))
        }
        (_, '"' | '\'' | '`' | ',' | ';' | ')') => ends_word(after),
        (_, c) => c.is_whitespace(),
    }
}

/// Whether what follows a backslash is a line break in a string, and not a part of a password.
fn ends_escaped_line(after: &str) -> bool {
    after.strip_prefix('n').is_some_and(|next| NEXT_LINE.is_match(&next.as_bytes()[..next.len().min(LONGEST_LEAD)]))
}

/// A `.env` file's value runs to the end of its line, while in a shell a command follows the first word.
fn further_words<'a>(rest: &'a str, closings: &[char]) -> &'a str {
    let ends_at = |at: usize, c: char| {
        closings.contains(&c)
            || matches!(c, '\r' | '\n')
            || (c == ' ' && rest[at + 1..].starts_with('#'))
            || (c == '\\' && ends_escaped_line(&rest[at + 1..]))
    };
    let up_to = |most: usize| {
        let end = rest.char_indices().find(|&(at, c)| at >= most || ends_at(at, c));
        rest[..end.map_or(rest.len(), |(at, _)| at)].trim_end()
    };
    let follows_space = rest.trim_start_matches([',', ';', ')', '"', '\'']).starts_with([' ', '\t']);
    // Told from the start alone, so that a line of many variables is not read again for each.
    if !follows_space || AFTER_SETTING.is_match(up_to(LONGEST_LEAD).as_bytes()) { "" } else { up_to(usize::MAX) }
}
