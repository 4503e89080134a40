//! Secrets that their own shape gives away.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::Regex;

use super::pattern::compile;
use super::values::{is_generated, is_placeholder};

/// Stands for `WORD` in a pattern: one word of a shell command, with its quotes and escapes.
const SHELL_WORD: &str = r#"(?:'[^'\n]*'|"(?:[^"\\\n]|\\.)*"|\\.|\S)+"#;

/// Each pattern, whose group 1 is the part to hide, comes after words of which a match holds one, in lower
/// case. Most texts hold none, and compiling every pattern would take longer than a small search.
const SHAPES: &[(&str, &str)] = &[
    // A key's lines may each have a prefix, as in a diff or in grep's output.
    (
        "private key",
        concat!(
            r"(-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----",
            r"(?:(?:\s|\\[nr])*(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info|Version|Comment): [ -\[\]-~]*)",
            r"|\r?\n[^\n]*[A-Za-z0-9+/=]{32,})+",
            r"(?:(?:\s|\\[nr]|[\w+/=.:>#-]){0,200}?-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----)?)",
        ),
    ),
    ("eyj", r"(eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w=+/-]*)"),
    (
        "sk-|k_live|k_test",
        r"(sk-(?:ant|proj|or|svcacct|admin)-[\w-]{16,}|sk-[A-Za-z0-9]{20}[\w-]*|[sr]k_(?:live|test)_[A-Za-z0-9]{16,})",
    ),
    (
        "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_|glpat-|xox",
        r"(gh[pousr]_[A-Za-z0-9]{20}\w*|github_pat_\w{22,}|glpat-[\w-]{20,}(?:\.\w+)*|xox[abeprs]-[A-Za-z0-9-]{10,})",
    ),
    (
        "akia|asia|aiza|ya29|ctx7sk|pypi-",
        r"((?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|ya29\.[\w-]{20,}(?:\.[\w-]+)*|ctx7sk-[\w-]{16,}|pypi-AgE[\w-]{30,})",
    ),
    ("npm_|hf_|gsk_|xai-|pplx-|whsec_", r"((?:npm_|hf_|gsk_|xai-|pplx-|whsec_)[A-Za-z0-9]{30}[\w+/=-]*)"),
    ("@", r#"://[^\s/:@"']*:([^\s/"']+)@"#),
    // Base64 holds slashes, but digits and then a slash are a port and a path.
    ("@", r"://[^\s/:@]*:(\d*[A-Za-z+][A-Za-z0-9+=]*/[A-Za-z0-9+/=]*)@"),
    ("curl ", r#"curl [^\n|;]*?(?:-u|--user)[ =][^\s:"']+:(WORD)"#),
    ("curl ", r#"curl [^\n|;]*?(?:-u|--user)[ =]"[^\s:"]+:((?:[^"\\\n]|\\.)+)"#),
    ("curl ", r#"curl [^\n|;]*?(?:-u|--user)[ =]'[^\s:']+:((?:'\\''|[^'\n])+)"#),
    (
        "authorization",
        r#"(?i:authorization)["']?\]?\s*[:=,]\s*["']?(?i:basic|bearer|token) +([\w.~+/|:-]{8}[^\s"'`\\]*)"#,
    ),
    // Digest, OAuth and AWS give a list of parameters, any of which may be the secret.
    (
        "authorization",
        concat!(
            r#"(?i:authorization)["']?\]?\s*[:=]\s*["']?[A-Za-z][\w-]{1,20}\s+"#,
            r#"([\w-]+=(?:\\?"[^"\n]*"|[^\s,"'=]+)(?:,\s*[\w-]+=(?:\\?"[^"\n]*"|[^\s,"']+))*)"#,
        ),
    ),
    ("bearer", r"Bearer +([\w.~+/|-]{20,}=*)"),
    (
        "sg.|dop_v1_|shpat_|dckr_pat_|hvs.|xapp-|gocspx-|age-secret",
        r"(SG\.[\w-]{16,}\.[\w-]{16,}|(?:dop_v1_|shpat_|dckr_pat_|hvs\.|xapp-|GOCSPX-|AGE-SECRET-KEY-)[\w-]{20,})",
    ),
    ("hooks", r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{20,})"),
    ("@tcp|@unix", r"\w:([^\s:@]+)@(?:tcp|unix)\("),
    ("mysql|mariadb", r#"\b(?:mysql\w*|mariadb[\w-]*) (?:[^\n|;&]*? )?-p(WORD)"#),
    (
        " login |sshpass|mongo",
        r#"(?:\b(?:docker|podman|helm registry|oc|az) login|sshpass|mongo(?:sh|dump)?) (?:[^\n|;&]*? )?-p ?(WORD)"#,
    ),
    ("sqlcmd", r#"sqlcmd (?:[^\n|;&]*? )?-P ?(WORD)"#),
    ("jdbc:oracle", r"jdbc:oracle:\w+:\w+/([^\s@]+)@"),
    ("signature=|response=", r#"\b(?:Signature=|response=")([0-9a-f]{32,})"#),
    ("redis-cli", r#"redis-cli (?:[^\n|;&]*? )?-a (WORD)"#),
    (
        "password '|identified",
        r"(?i:(?:with|encrypted|login) password|identified (?:with \w+ )?by) '((?:''|\\'|[^'\n])+)'",
    ),
    ("machine ", r"machine \S+\s+login \S+\s+password (WORD)"),
];

/// In these places only a value that looks generated is a secret.
const PLACES: &[(&str, &str)] = &[
    ("authorization", r#"(?i:authorization)["']?\]?\s*[:=]\s*["']?(?:[A-Za-z][\w-]{1,20} +)?([\w.~+/|:-]{12,}=*)"#),
    ("cookie", r#"(?i:cookie)["']?:[ \t]*["']?([\w.-]+=(?:[^\n"'\\]|"[^\n" ][^\n"]*")+)"#),
    ("@", r"://([\w.~%-]{16,})(?::(?:x-oauth-basic)?)?@"),
];

static PATTERNS: [OnceLock<Regex>; SHAPES.len() + PLACES.len()] = [const { OnceLock::new() }; _];

/// The places of the secrets in `text`, in no order.
pub fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let rules = SHAPES.iter().chain(PLACES).enumerate();
    let hinted = rules.filter(move |(_, (hints, _))| hints.split('|').any(|hint| lower.contains(hint)));
    hinted.flat_map(move |(index, (_, source))| {
        let pattern = PATTERNS[index].get_or_init(|| compile(&source.replace("(WORD)", &format!("({SHELL_WORD})"))));
        pattern.captures_iter(text.as_bytes()).filter_map(move |found| {
            let is_whole_match = found.get(0)?.start() == found.get(1)?.start();
            let secret = found.get(1)?.range();
            let value = text.get(secret.clone())?.trim_matches(['"', '\'']);
            let is_inside_word = is_whole_match && continues_word(&text[..secret.start]);
            let is_secret = !is_inside_word
                && !is_placeholder(value)
                && (index < SHAPES.len() || value.split(['=', ';']).any(is_generated));
            is_secret.then_some(secret)
        })
    })
}

/// True in the middle of a word such as `task-…`, but not after an escape such as `\n`.
fn continues_word(before: &str) -> bool {
    match before.as_bytes() {
        [.., b'\\', b'n' | b'r' | b't'] => false,
        before => before.last().is_some_and(u8::is_ascii_alphabetic),
    }
}
