//! What surrounds a command's output: pi's footer and status line, and our marker.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::pattern::pattern;
use crate::store::Handle;

/// `body`, `footer` and `status` together are the whole text.
pub struct Envelope<'a> {
    pub body: &'a str,
    /// pi's note that it cut the output, with the blank line before it.
    pub footer: &'a str,
    pub status: &'a str,
    /// The file that the footer names, if it is one of pi's own.
    pub full_output: Option<PathBuf>,
}

impl<'a> Envelope<'a> {
    pub fn open(text: &'a str, temp_dir: Option<&Path>) -> Self {
        let (rest, status) = split_status(text);
        let (body, footer) = split_last_paragraph(rest, |line| {
            pattern!(r"^\[Showing (?:lines|last) .*\]$", r"^\[.*(?:limit reached|lines truncated).*\]$").is_match(line)
        });
        let named = pattern!(r"\. Full output: (.+)\]$").group(footer).map(PathBuf::from);
        let full_output = named.filter(|path| is_pis_file(path, temp_dir) && super::full_output::ends_with(path, body));
        Self { body, footer, status, full_output }
    }
}

fn split_status(text: &str) -> (&str, &str) {
    split_last_paragraph(text, |line| {
        pattern!(r"^Command (?:exited with code -?\d+|timed out after .+|aborted|terminated without an exit code)$")
            .is_match(line)
    })
}

fn split_last_paragraph(text: &str, is_wanted: impl Fn(&str) -> bool) -> (&str, &str) {
    const LONGEST: usize = 600;
    match text.rsplit_once('\n') {
        Some((rest, line)) if rest.ends_with('\n') && line.len() <= LONGEST && is_wanted(line) => {
            text.split_at(rest.len() - 1)
        }
        _ => (text, ""),
    }
}

/// A command can print a lookalike footer, which must not make us read any other file.
fn is_pis_file(path: &Path, temp_dir: Option<&Path>) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    temp_dir.is_some_and(|folder| path.parent() == Some(folder))
        && pattern!(r"^pi-(?:bash|powershell)-[0-9a-f]{16}\.log$").is_match(name)
        && path.symlink_metadata().is_ok_and(|file| file.is_file())
}

pub fn with_status(text: &str, exit_code: Option<i32>) -> Cow<'_, str> {
    match exit_code {
        Some(code) if code != 0 && split_status(text).1.is_empty() => {
            format!("{text}\n\nCommand exited with code {code}").into()
        }
        _ => text.into(),
    }
}

pub fn marker(handle: Handle, path: Option<&Path>) -> String {
    match path {
        Some(path) => format!("[Compacted. Original: {}]", path.display()),
        None => format!("[Compacted. Original: history_get {handle}]"),
    }
}

/// Whether `body` is already our own result.
pub fn is_marked(body: &str) -> bool {
    let last = body.trim_end().rsplit('\n').next().unwrap_or_default();
    last.starts_with("[Compacted. Original: ") && Handle::all_in(last).next().is_some()
}
