//! What surrounds an output: pi's footer and status line, and our marker.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::full_output;
use super::pattern::pattern;
use crate::action::Tool;
use crate::session::Ending;
use crate::store::Handle;

/// The file with all of an output that pi cut, if the footer names pi's own file for this very output.
pub fn full_output_of(ending: &Ending, tool: Option<&str>, temp_dir: Option<&Path>) -> Option<PathBuf> {
    let path = Path::new(ending.full_output()?);
    let name = path.file_name()?.to_str()?;
    // A command or a server can print a lookalike footer, which must not make us read any other file.
    if path.parent() != Some(temp_dir?) || !path.symlink_metadata().is_ok_and(|file| file.is_file()) {
        return None;
    }
    let is_this_output = match tool.map_or(Tool::Bash, Tool::named) {
        Tool::Bash | Tool::PowerShell => {
            pattern!(r"^pi-(?:bash|powershell)-[0-9a-f]{16}\.log$").is_match(name)
                && full_output::ends_with(path, ending.body)
        }
        _ => {
            pattern!(r"^pi-(?:mcp|codemode)-[0-9a-f]{16}\.txt$").is_match(name)
                && ending.ends().is_some_and(|ends| full_output::has_ends(path, ends.start, ends.end))
        }
    };
    is_this_output.then(|| path.to_owned())
}

/// Adds pi's status line to a failure's `text` that has none.
pub fn with_status(text: &str, exit_code: Option<i32>) -> Cow<'_, str> {
    match exit_code {
        Some(code) if code != 0 && Ending::of(text).status.is_none() => {
            Ending::with_exit_code(text, code.into()).into()
        }
        _ => text.into(),
    }
}

/// How much of the original a result shows.
#[derive(Clone, Copy)]
pub enum Size {
    Lines(usize, usize),
    /// All this many lines are there, with a path or a column that they share given once.
    Regrouped(usize),
    /// For any other output whose lines are all there, and shorter.
    Characters(usize, usize),
}

impl Size {
    /// No marker spells a longer one.
    pub const LONGEST: Self = Self::Regrouped(999_999);
}

/// The line that ends a result and names the way back: `history_get`, or else the stored file at `path`.
pub fn marker(handle: Handle, path: Option<&Path>, size: Size) -> String {
    let size = match size {
        Size::Lines(shown, all) => format!("{shown} of {all} lines"),
        Size::Regrouped(all) => format!("all {all} lines, without repeated paths or columns"),
        Size::Characters(shown, all) => format!("{shown} of {all} characters"),
    };
    match path {
        Some(path) => format!("[Compacted: {size}. Original: {}]", path.display()),
        None => format!("[Compacted: {size}. Original: history_get {handle}]"),
    }
}

/// A line that says how to get a command's output uncut. Only a shell's commands can ask for that.
pub fn raw_advice(tool: Option<&str>) -> &'static str {
    match tool.map_or(Tool::Bash, Tool::named) {
        Tool::Bash => "[For uncut output, start a command with PI_STOW_RAW=1]\n",
        Tool::PowerShell => "[For uncut output, start a command with $env:PI_STOW_RAW=1;]\n",
        _ => "",
    }
}

/// Whether `body` is already our own result, from this release or an earlier one.
pub fn is_marked(body: &str) -> bool {
    let last = body.trim_end().rsplit('\n').next().unwrap_or_default();
    last.starts_with("[Compacted") && last.contains(". Original: ") && Handle::all_in(last).next().is_some()
}
