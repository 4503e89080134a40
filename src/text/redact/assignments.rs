//! Secrets that the name they are given to gives away.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::judge::Assignment;
use super::names::{Holds, holds, is_key_kind, is_variable, words};
use super::pattern::compile;
use super::syntax::{self, Form, Surroundings};
use super::values::{is_generated, is_identifier, is_number, mixes_digits};
use crate::text::cut::tail;

/// How far back a name is followed, which keeps a long word linear.
const LONGEST_NAME: usize = 64;
/// A value is judged by its start, which keeps a line of many assignments linear.
const JUDGED_BYTES: usize = 512;
const JUDGED_WORD_BYTES: usize = 96;

/// After these, a space parts a name from its value.
const SETTERS: [&str; 3] = ["ENV ", "configure set ", "config set "];

static HINT: LazyLock<Regex> = LazyLock::new(|| compile("(?i)pass|pwd|secret|token|key|auth|credential"));

/// What may stand between a name and its value.
static SIGN: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r#"^(?:(?<pair>["']?,?\s{1,40}"?value"?[ \t]*[:=][ \t]*|",\s*"value":\s*)"#,
        r#"|(?<typed>[ \t]*:[ \t]*&?(?:'static )?[\w\[\]]+[ \t]+=[ \t]*|(?:["'][\])])?[ \t]*(?:\|\||\?\?)[ \t]*)"#,
        r"|(?<block>:[ \t]*[|>][+-]?\r?\n[ \t]+)",
        r#"|(?<plain>(?::\*\*|\*\*:)[ \t]*|(?:\\?["']\]?)?[ \t]*(?::=|=>|[:=])[ \t]*)"#,
        r#"|(?<argument>["'],[ \t]*)|(?<tag>>\s{0,40})|(?<space> ))"#,
    ))
});

/// The places of the secrets in `text`, in order.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let bytes = text.as_bytes();
    let mut secrets = Vec::new();
    let mut from = 0;
    while let Some(hint) = HINT.find_at(bytes, from) {
        let start = hint.start() - bytes[..hint.start()].iter().rev().take(LONGEST_NAME).take_while(is_in_name).count();
        let follows_escape = start < hint.start() && bytes[..=start].ends_with(br"\n");
        from = hint.end() + bytes[hint.end()..].iter().take_while(is_in_name).count();
        if let Some(secret) = secret_after(text, start + usize::from(follows_escape)..from) {
            from = secret.end;
            secrets.push(secret);
        }
    }
    secrets
}

/// The place of the value that is given to the name at `name`, if it is a secret.
fn secret_after(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let found = SIGN.captures(&text.as_bytes()[name.end..])?;
    let is = |group: &str| found.name(group).is_some();
    let start = name.end + found[0].len();
    let before = &text[..name.start];
    let sign = &text[name.end..start];
    let name = &text[name];
    let rest = &text[start..];

    let is_flag = name.starts_with("--") || SETTERS.iter().any(|setter| before.ends_with(setter));
    if (is("space") && !is_flag && name != "PASSWORD") || (is("tag") && !opens_element(before, name, rest)) {
        return None;
    }
    let is_parameter = sign == "=" && before.ends_with(['?', '&']);
    let is_key = name.eq_ignore_ascii_case("key") && (is_parameter || ends_in_key_kind(before));
    let holds = holds(name).or(is_key.then_some(Holds::Perhaps))?;
    if sign.starts_with(" :") && is_in_condition(before) {
        return None;
    }
    let holds = if is("argument") { Holds::Perhaps } else { holds };
    let is_in_connection_string = before.ends_with(';') || (before.ends_with("; ") && name.starts_with("Pa"));
    let bare_form = match () {
        () if is("typed") || is("argument") || (is("space") && !is_flag) || sign.contains("=>") => None,
        () if is("tag") => Some(Form::Element),
        () if is("space") => Some(Form::Flag),
        () if is_parameter => Some(Form::Parameter('&')),
        () if sign == "=" && is_in_connection_string => Some(Form::Parameter(';')),
        () if sign == "=" && (is_flag || is_variable(name)) => Some(Form::Setting),
        () if is("pair") || is("block") || starts_line(before) => Some(Form::Line),
        () => Some(Form::Inline),
    };

    let around = Surroundings { before, sign, rest };
    let unread = Assignment { name, holds, sign, form: Form::Quoted, value: "" };
    let place = match around.quoted() {
        Some(place) => {
            let first_line = rest[place.clone()].trim_start_matches(['\r', '\n']).lines().next().unwrap_or_default();
            let is_secret = |value| Assignment { value, ..unread }.holds_secret();
            let whole = &rest[place.clone()];
            (is_secret(first_line) || (first_line.len() < whole.len() && is_secret(whole))).then_some(place)?
        }
        None => {
            secret_list(&around, unread).or_else(|| secret_bare(&around, Assignment { form: bare_form?, ..unread }))?
        }
    };
    Some(start + place.start..start + syntax::with_further_keys(rest, place.end))
}

/// A list is hidden whole if any of its items is a secret. Lists of rules and of secrets' names are common in code,
/// so an item has to look like one too.
fn secret_list(around: &Surroundings, unread: Assignment) -> Option<Range<usize>> {
    let list = around.list()?;
    let is_secret = |&(form, value): &(Form, &str)| {
        (is_generated(value) || (mixes_digits(value) && !value.contains(':')))
            && Assignment { form, value, ..unread }.holds_secret()
    };
    list.items.iter().any(is_secret).then_some(list.place)
}

fn secret_bare(around: &Surroundings, unread: Assignment) -> Option<Range<usize>> {
    let most = if matches!(unread.form, Form::Line | Form::Element) { JUDGED_BYTES } else { JUDGED_WORD_BYTES };
    let judged = (0..=most.min(around.rest.len())).rfind(|&at| around.rest.is_char_boundary(at))?;
    let start = Surroundings { rest: &around.rest[..judged], ..*around };
    let mut value = start.first_part(unread.form);
    // `my` alone is no password, but `my first dog` is.
    let is_short_word = (1..=3).contains(&value.len()) && value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    if is_short_word && !is_number(value) && unread.holds == Holds::Password && unread.form != Form::Inline {
        value = &start.rest[..start.bare_end(unread.form, true)];
    }
    // Keys that a service issues hold no spaces.
    let may_hold_spaces = unread.holds == Holds::Password || !is_generated(value);
    Assignment { value, ..unread }.holds_secret().then(|| 0..around.bare_end(unread.form, may_hold_spaces))
}

fn opens_element(before: &str, name: &str, rest: &str) -> bool {
    let closing = rest.bytes().take(JUDGED_BYTES).position(|byte| byte == b'<').map(|at| &rest[at..]);
    before.ends_with('<') && closing.and_then(|tag| tag.strip_prefix("</")).is_some_and(|tag| tag.starts_with(name))
}

/// Prose spells the name in two words, as in `API key`.
fn ends_in_key_kind(before: &str) -> bool {
    before.ends_with(' ') && words(tail(before, LONGEST_NAME)).last().is_some_and(|word| is_key_kind(word))
}

/// The name is the middle of `a ? b : c`.
fn is_in_condition(before: &str) -> bool {
    tail(before, LONGEST_NAME).trim_end_matches(|c: char| c.is_alphanumeric() || "._".contains(c)).ends_with("? ")
}

/// Only indentation, a list's or diff's mark, or the sections of a dotted name come before.
fn starts_line(before: &str) -> bool {
    let lead = before.bytes().rev().take(2 * LONGEST_NAME).take_while(|&byte| byte != b'\n').count();
    let Some(lead) = before.get(before.len() - lead..) else { return false };
    let sections = lead.trim_start_matches([' ', '\t', '-', '+']);
    sections.is_empty()
        || (sections.strip_suffix('.').is_some_and(|path| path.split('.').all(is_identifier))
            && !["self.", "this."].iter().any(|object| sections.starts_with(object)))
}
