//! Hides common shapes of secrets. Redact before cutting: half a key no longer has its shape.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex};

pub const REDACTED: &str = "[REDACTED]";

/// Secrets that their shape gives away. Group 1 is the part to hide.
const SHAPES: &[&str] = &[
    concat!(
        r"(-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----",
        r"(?:(?:\s|\\[nr])*(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version|Comment): [ -\[\]-~]*))+",
        r"(?:(?:\s|\\[nr]|[A-Za-z0-9+/=]){0,80}-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----)?)",
    ),
    r"(eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*)",
    r"(sk-(?:ant|proj|or|svcacct|admin)-[\w-]{16,}|sk-[A-Za-z0-9]{20,}|[sr]k_(?:live|test)_[A-Za-z0-9]{16,})",
    r"(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}|glpat-[\w-]{20,}|xox[abeprs]-[A-Za-z0-9-]{10,})",
    r"((?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w-]{20,}|ctx7sk-[\w-]{16,}|pypi-AgE[\w-]{30,})",
    r"((?:npm_|hf_|gsk_|xai-|pplx-|whsec_)[A-Za-z0-9]{30,})",
    r#"://[^\s/:@"']*:([^\s/"'$<{][^\s/"']*)@"#,
    r#"(?i:authorization)["']?\s*[:=]\s*["']?(?i:basic|bearer|token) +([\w.~+/-]{8,}=*)"#,
    r"Bearer +([\w.~+/-]{20,}=*)",
];

const ASSIGNMENT: &str = concat!(
    r"(?<name>(?i:password|passwd|passphrase|_pass|_pwd|secret|token|(?:api|access|secret|private|auth)[_-]?key))",
    r#"(?<sign>\\?["']?[ \t]*(?::=|[:=])[ \t]*| )"#,
    r#"(?:\\?"(?<double>[^"\n\\]{1,512})\\?"|'(?<single>[^'\n]{1,512})'|(?<bare>[^\s"'`,;&)\\]+))"#,
);

/// Matches bytes with ASCII classes, which keeps large logs on the fast engines.
fn compile(pattern: &str) -> Regex {
    Regex::new(&format!("(?-u){pattern}")).expect("a constant pattern")
}

static SHAPE_PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| SHAPES.iter().map(|shape| compile(shape)).collect());
static ASSIGNMENT_PATTERN: LazyLock<Regex> = LazyLock::new(|| compile(ASSIGNMENT));

pub fn redact(text: &str) -> Cow<'_, str> {
    let mut secrets = assigned_secrets(text);
    for pattern in SHAPE_PATTERNS.iter() {
        let found = pattern.captures_iter(text.as_bytes()).filter_map(|found| Some((found.get(0)?, found.get(1)?)));
        let starts_token = |whole: usize, secret: usize| whole < secret || !continues_word(&text[..secret]);
        secrets.extend(
            found.filter(|(whole, part)| starts_token(whole.start(), part.start())).map(|(_, part)| part.range()),
        );
    }
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }
    secrets.sort_by_key(|secret| secret.start);
    let (mut redacted, mut copied) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        if secret.start >= copied {
            redacted.push_str(&text[copied..secret.start]);
            redacted.push_str(REDACTED);
        }
        copied = copied.max(secret.end);
    }
    Cow::Owned(redacted + &text[copied..])
}

/// True in the middle of a word such as `task-…`, but not after an escape such as `\n` or `ESC[1m`.
fn continues_word(before: &str) -> bool {
    let mut last = before.bytes().rev();
    match (last.next(), last.next()) {
        (Some(b'n' | b'r' | b't'), Some(b'\\')) | (Some(b'm'), Some(b'0'..=b'9' | b'[')) => false,
        (last, _) => last.is_some_and(|byte| byte.is_ascii_alphabetic()),
    }
}

fn assigned_secrets(text: &str) -> Vec<Range<usize>> {
    let (mut secrets, mut from) = (Vec::new(), 0);
    while let Some(found) = ASSIGNMENT_PATTERN.captures_at(text.as_bytes(), from) {
        let Some(assignment) = Assignment::read(text, &found) else { break };
        if assignment.holds_secret() {
            from = assignment.at.end;
            secrets.push(assignment.at);
        } else {
            // The value may itself be an assignment: `secret password=…`.
            from = assignment.at.start.max(assignment.at.end.saturating_sub(512));
        }
    }
    secrets
}

struct Assignment<'a> {
    /// The whole name, with the dashes of a flag.
    name: &'a str,
    sign: &'a str,
    value: &'a str,
    at: Range<usize>,
    is_quoted: bool,
    is_url_parameter: bool,
    ends_argument: bool,
}

impl<'a> Assignment<'a> {
    fn read(text: &'a str, found: &Captures) -> Option<Self> {
        let quoted = found.name("double").or(found.name("single"));
        let (name, at) = (found.name("name")?, quoted.or(found.name("bare"))?.range());
        let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
        let start = name.start()
            - text.as_bytes()[..name.start()].iter().rev().take(64).take_while(|byte| in_name(byte)).count();
        Some(Self {
            name: &text[start..name.end()],
            sign: &text[found.name("sign")?.range()],
            value: &text[at.clone()],
            is_quoted: quoted.is_some(),
            is_url_parameter: text[..start].ends_with(['?', '&']),
            ends_argument: text[at.end..].starts_with([',', ')']),
            at,
        })
    }

    fn holds_secret(&self) -> bool {
        let Self { name, sign, value, .. } = *self;
        let is_flag = name.starts_with("--");
        if is_placeholder(value) || (sign == " " && (!is_flag || value.starts_with('-'))) {
            return false;
        }
        let is_password = ["pass", "pwd", "secret"].iter().any(|word| name.to_ascii_lowercase().contains(word));
        let is_variable = !name.contains(|c: char| c.is_ascii_lowercase());
        let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
        let looks_random = value.contains(|c: char| c.is_ascii_digit()) && !is_number;
        if self.is_quoted {
            // A lexer's `token = "identifier"` and a label's `password: "Enter it"` are ordinary code.
            let is_prose = value.contains(' ') && !is_variable && sign.contains(':');
            let is_key = value.len() >= 8 && (looks_random || !name.eq_ignore_ascii_case("token"));
            return !is_prose
                && (is_password || is_flag || is_variable || (is_key && (looks_random || value.len() >= 16)));
        }
        let is_path = value.split('.').count() > 1 && value.split('.').all(is_identifier);
        if value.contains(['(', '[', '<', '{']) || value.contains("::") || (is_path && !is_flag && !looks_random) {
            return false;
        }
        if is_flag || self.is_url_parameter || (is_variable && sign == "=" && (is_password || !is_number)) {
            return sign != " " || looks_random || value.len() >= 16;
        }
        let names_itself = value.to_ascii_lowercase().contains(&name.to_ascii_lowercase());
        if names_itself
            || (is_path && value.len() < 24)
            || (self.ends_argument && is_identifier(value) && value.len() < 20)
        {
            return false;
        }
        (looks_random && value.len() >= if is_password { 6 } else { 8 }) || (is_password && sign == "=")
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn secrets_are_hidden() {
        let secret = "Zq7".repeat(12);
        for template in [
            "key sk-ant-api03-#",
            "sk-#",
            "ghp_# in CI",
            "\x1b[1mghp_#",
            "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.#",
            "-----BEGIN RSA PRIVATE KEY-----\n#\n#\nAb==\n-----END RSA PRIVATE KEY-----",
            "-----BEGIN PRIVATE KEY-----\\n#",
            "postgres://app:#@db/main",
            "curl -H 'Authorization: Bearer #'",
            "./deploy --token=# --dry-run",
            "./deploy --api-key #",
            "export AWS_SECRET_ACCESS_KEY=#",
            "{\"apiKey\": \"#\"}",
            "{\\\"password\\\":\\\"#\\\"}",
            "password: #",
            "the secret password=#",
            "GET /v1?access_token=#&page=2",
        ] {
            let redacted = redact(&template.replace('#', &secret)).into_owned();
            assert!(!redacted.contains("Zq7") && redacted.contains(REDACTED), "{redacted}");
        }
        assert_eq!(redact("DB_PASSWORD=letmein ./run"), "DB_PASSWORD=[REDACTED] ./run");
        assert_eq!(redact("password = \"correct horse\""), "password = \"[REDACTED]\"");
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in [
            "commit 3f786850e387550fdab836ed7e6dc881de23001b",
            "id 0db2eb3b-5ed8-4b70-88c6-a3f7104eb251",
            "const token = await getToken(user1);",
            "interface Login { password: string; token: Token }",
            "connect(password=password, token=self.token)",
            "apiKey: process.env.API_KEY,",
            "if (token === 'eof' || password == other2) {}",
            "maxTokens: 4096, token: \"toolTitle\"",
            "export TOKEN=$GITHUB_TOKEN",
            "SyntaxError: Unexpected token: identifier",
            "pass --token to log in",
            "task-0123456789abcdef0123456789",
            "https://example.com:8080/a@b",
            "pem.startsWith(\"-----BEGIN PRIVATE KEY-----\")",
        ] {
            assert_eq!(redact(text), text);
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(512))]

        #[test]
        fn any_text_is_safe_and_a_key_in_it_is_hidden(around in "(token|--secret|[=:\"' é한\\\\]|://|@|a1|\n){0,24}") {
            let text = format!("{around} ghp_{} {around}", "Zq7".repeat(12));
            prop_assert!(!redact(&text).contains("Zq7"));
        }
    }
}
