//! Secrets that their own shape gives away.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::compile;

/// Group 1 is the part to hide.
const SHAPES: &[&str] = &[
    // A key's lines may each have a prefix, as in a diff or in grep's output.
    concat!(
        r"(-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----",
        r"(?:(?:\s|\\[nr])*(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version|Comment): [ -\[\]-~]*)",
        r"|\r?\n[^\n]*[A-Za-z0-9+/=]{32,})+",
        r"(?:(?:\s|\\[nr]|[\w+/=.:>#-]){0,200}?-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----)?)",
    ),
    r"(eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*)",
    r"(sk-(?:ant|proj|or|svcacct|admin)-[\w-]{16,}|sk-[A-Za-z0-9]{20,}|[sr]k_(?:live|test)_[A-Za-z0-9]{16,})",
    r"(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}|glpat-[\w-]{20,}|xox[abeprs]-[A-Za-z0-9-]{10,})",
    r"((?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w-]{20,}|ctx7sk-[\w-]{16,}|pypi-AgE[\w-]{30,})",
    r"((?:npm_|hf_|gsk_|xai-|pplx-|whsec_)[A-Za-z0-9]{30,})",
    r#"://[^\s/:@"']*:([^\s/"'$<{][^\s/"']*)@"#,
    // Base64 holds slashes, but digits and then a slash are a port and a path.
    r"://[^\s/:@]*:(\d*[A-Za-z+][A-Za-z0-9+=]*/[A-Za-z0-9+/=]*)@",
    r#"curl [^\n|;]*?(?:-u|--user)[ =]["']?[^\s:"']+:([^\s"'$<{][^\s"']*)"#,
    r#"(?i:authorization)["']?\s*[:=]\s*["']?(?i:basic|bearer|token) +([\w.~+/-]{8,}=*)"#,
    r"Bearer +([\w.~+/-]{20,}=*)",
];

static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| SHAPES.iter().map(|shape| compile(shape)).collect());

pub fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    PATTERNS.iter().flat_map(|pattern| pattern.captures_iter(text.as_bytes())).filter_map(|found| {
        let (whole, secret) = (found.get(0)?, found.get(1)?);
        (whole.start() < secret.start() || !continues_word(&text[..secret.start()])).then(|| secret.range())
    })
}

/// True in the middle of a word such as `task-…`, but not after an escape such as `\n`.
fn continues_word(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] => false,
        before => before.last().is_some_and(u8::is_ascii_alphabetic),
    }
}
