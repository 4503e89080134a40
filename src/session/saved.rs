//! The large results that Claude Code keeps in files beside a session, whose entry then holds only a preview.

use std::fs;
use std::path::{Path, PathBuf};

use regex::regex;
use serde_json::Value;

use super::chunk::MAX_LINE_BYTES;
use super::entry::Entry;
use super::message::Block;
use super::source::Session;
use crate::text::cut::head;
use crate::text::lossy;

/// The folder that holds them, whose name is in every entry that stands for one.
pub const SAVED_RESULTS: &str = "tool-results";
/// Claude Code names the file at once. Further on, a path is part of what a tool printed.
const NOTICE_CHARS: usize = 1_000;
/// A subagent's file is at most this many folders below its project's.
const MAX_NESTING: usize = 6;

impl Session {
    /// The whole of the result that `entry` stands for. `None` if it stands for none, or the file is gone.
    pub fn saved_result(&self, entry: &Entry) -> Option<String> {
        let result = entry.tool_result().filter(|_| self.agent.saves_results())?;
        let notice = head(result.blocks.iter().find_map(Block::text)?, NOTICE_CHARS);
        let named = regex!(r"saved to:? .*?([0-9A-Za-z_-]+)[/\\]tool-results[/\\]([0-9A-Za-z_.-]*[0-9A-Za-z])");
        let named = named.captures(notice)?;
        let file = self.saved_file(&named[1], &named[2])?;
        let text = lossy(fs::read(file).ok()?);
        Some(text_of_blocks(&text).unwrap_or(text))
    }

    /// The recorded path is never opened: a tool can print a lookalike, and the history may have moved.
    /// A fork's results stay with the session that `owner` names.
    fn saved_file(&self, owner: &str, name: &str) -> Option<PathBuf> {
        let of_owner = self.path.ancestors().skip(1).take(MAX_NESTING).map(|folder| folder.join(owner));
        let folders = of_owner.chain([self.path.with_extension("")]);
        folders.map(|folder| folder.join(SAVED_RESULTS).join(name)).find(|file| is_readable(file))
    }
}

fn is_readable(file: &Path) -> bool {
    fs::symlink_metadata(file).is_ok_and(|it| it.is_file() && it.len() <= MAX_LINE_BYTES as u64)
}

/// A result that came as blocks is saved as their JSON.
fn text_of_blocks(saved: &str) -> Option<String> {
    let blocks: Vec<Value> = serde_json::from_str(saved).ok()?;
    let texts = blocks.iter().map(|block| block["text"].as_str().filter(|_| block["type"] == "text"));
    Some(texts.collect::<Option<Vec<_>>>()?.join("\n"))
}
