//! Secrets that the name they are given to gives away. The hard part is to leave code alone.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

use super::{REDACTED, compile};

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    compile(concat!(
        r"(?<name>_PASS|_PWD|(?i:password|passwd|passphrase|secret|token",
        r"|(?:api|access|secret|private|auth|encryption|signing|account|master)[_-]?key(?:_base)?))",
        r#"(?<sign>\\?["']?[ \t]*(?::[ \t]*&?\w+[ \t]+=|:=|=>|[:=])[ \t]*| )"#,
        r#"(?:\\"(?<escaped>[^"\n]+)\\"|"(?<double>(?:[^"\\\n]|\\.)+)"|'(?<single>[^'\n]+)'|(?<bare>[^\s"'`,;&)\\]+))"#,
    ))
});

static TYPE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"^(?:(?:[A-Z]+[a-z]*\d*)?(?:[A-Z][a-z]+\d*)*[A-Z][a-z]+|str|string|bytes|text|number|int|bool|boolean|any|unknown)[?!]?$",
    )
});

pub fn find(text: &str) -> Vec<Range<usize>> {
    let (mut secrets, mut from) = (Vec::new(), 0);
    while let Some(found) = ASSIGNMENT.captures_at(text.as_bytes(), from) {
        let Some(assignment) = Assignment::read(text, &found) else { break };
        if assignment.holds_secret() {
            from = assignment.at.end;
            secrets.push(assignment.at);
        } else {
            // The value may itself be an assignment: `secret password=…`. Going back all the way would be quadratic.
            from = assignment.at.start.max(assignment.at.end.saturating_sub(512));
        }
    }
    secrets
}

struct Assignment<'a> {
    before: &'a str,
    /// The whole name, with the dashes of a flag.
    name: &'a str,
    sign: &'a str,
    value: &'a str,
    after: &'a str,
    at: Range<usize>,
    is_quoted: bool,
}

impl<'a> Assignment<'a> {
    fn read(text: &'a str, found: &Captures) -> Option<Self> {
        let quoted = ["escaped", "double", "single"].into_iter().find_map(|group| found.name(group));
        let (name, at) = (found.name("name")?, quoted.or(found.name("bare"))?.range());
        let lead = text.as_bytes()[..name.start()].iter().rev().take(64);
        let start = name.start() - lead.take_while(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte)).count();
        Some(Self {
            before: &text[..start],
            name: &text[start..name.end()],
            sign: &text[found.name("sign")?.range()],
            value: &text[at.clone()],
            after: &text[at.end..],
            is_quoted: quoted.is_some(),
            at,
        })
    }

    fn holds_secret(&self) -> bool {
        if is_placeholder(self.value) {
            false
        } else if self.name.starts_with("--") {
            self.sign != " " || self.is_flag_value()
        } else if self.sign == " " {
            false
        } else if self.is_quoted {
            self.is_secret_string()
        } else {
            !self.is_code() && self.is_secret_word()
        }
    }

    /// What follows `--token ` may be the next flag, or prose about the flag.
    fn is_flag_value(&self) -> bool {
        let is_prose = ["option", "argument", "parameter", "instead"].contains(&self.value);
        let shortest = if self.is_password() { 6 } else { 16 };
        !self.value.starts_with('-')
            && !is_prose
            && (self.is_quoted || self.looks_random() || self.value.len() >= shortest)
    }

    /// A lexer's `token = "identifier"` and a label's `password: "Enter it"` are ordinary code.
    fn is_secret_string(&self) -> bool {
        if self.is_password() {
            return !(self.value.contains(' ') && self.sign.contains(':') && !self.is_variable());
        }
        let is_long_key = self.value.len() >= 16 && !self.name.eq_ignore_ascii_case("token");
        self.value.len() >= 8 && !self.value.contains(' ') && (self.looks_random() || self.is_variable() || is_long_key)
    }

    fn is_code(&self) -> bool {
        let Self { before, name, sign, value, after, .. } = *self;
        let is_path = |text: &str| text.split('.').all(is_identifier);
        let has_brackets = value.contains(['(', '[', '<', '{']) || value.contains("::");
        if self.is_setting() {
            let is_call = value.split_once(['(', '[']).is_some_and(|(callee, _)| is_path(callee));
            return (is_call && after.starts_with([')', '"', '\'', ',']))
                || (value.contains('.') && is_path(value) && !self.looks_random());
        }
        has_brackets
            || sign.contains("=>")
            || before.ends_with("self.")
            || before.ends_with("this.")
            || value.to_ascii_lowercase().contains(&name.to_ascii_lowercase()) && !self.looks_random()
            || (sign.contains(':') && TYPE_NAME.is_match(value.as_bytes()))
            || (value.contains('.') && is_path(value) && (value.len() < 24 || !self.looks_random()))
            || (after.starts_with([',', ')']) && is_identifier(value) && value.len() < 20)
    }

    fn is_secret_word(&self) -> bool {
        let is_number = self.value.bytes().all(|byte| byte.is_ascii_digit());
        if !self.is_password() {
            return (self.is_setting() && !is_number) || (self.looks_random() && self.value.len() >= 8);
        }
        let starts_line =
            self.before.trim_end_matches([' ', '\t', '-', '+']).bytes().last().is_none_or(|last| last == b'\n');
        let is_yaml =
            self.sign == ": " && starts_line && (self.after.is_empty() || self.after.starts_with(['\r', '\n']));
        self.sign == "=" || (self.value.len() >= 6 && (is_yaml || is_number || self.looks_random()))
    }

    /// An environment variable or a URL's parameter, whose value needs no quotes.
    fn is_setting(&self) -> bool {
        self.sign == "=" && (self.is_variable() || self.before.ends_with(['?', '&']))
    }

    fn is_variable(&self) -> bool {
        !self.name.contains(|c: char| c.is_ascii_lowercase())
    }

    /// People choose passwords, so they need not look random.
    fn is_password(&self) -> bool {
        ["pass", "pwd", "secret"].iter().any(|word| self.name.to_ascii_lowercase().contains(word))
    }

    fn looks_random(&self) -> bool {
        self.value.contains(|c: char| c.is_ascii_digit()) && self.value.contains(|c: char| !c.is_ascii_digit())
    }
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(|c| c.is_alphanumeric() || "_$?".contains(c))
}

fn is_placeholder(value: &str) -> bool {
    const LITERALS: &[&str] = &["true", "false", "null", "none", "nil", "undefined"];
    value.len() < 3
        || value.starts_with(['$', '<', '{', '%', '=', '>'])
        || value.starts_with(REDACTED)
        || value.chars().all(|c| "*.x…".contains(c))
        || LITERALS.iter().any(|literal| literal.eq_ignore_ascii_case(value))
}
