//! The `outputCompaction` keys that this pipeline reads. Others are ignored.

use serde::Deserialize;

use super::stage::Stage;
use crate::action::is_compacted;
use crate::settings::{default_flag, default_number, within_range};
use crate::{Error, Result};

const MAX_CHARS: &str = "outputCompaction.truncate.maxChars";

fn on_by_default(key: &str) -> bool {
    default_flag(&format!("outputCompaction.{key}"))
}

/// The switches of the stages, as docs/compaction.md lists them.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    pub enabled: bool,
    pub strip_ansi: bool,
    pub collapse_progress: bool,
    pub fold_repeated_lines: bool,
    pub aggregate_test_output: bool,
    pub filter_build_output: bool,
    pub aggregate_linter_output: bool,
    pub compact_git_output: bool,
    pub group_search_output: bool,
    pub fold_logs: bool,
    pub summarize_json: bool,
    pub mcp_results: bool,
    pub further_tools: Vec<String>,
    pub truncate: Truncate,
}

/// The size limit.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Truncate {
    pub enabled: bool,
    pub max_chars: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            enabled: on_by_default("enabled"),
            strip_ansi: on_by_default("stripAnsi"),
            collapse_progress: on_by_default("collapseProgress"),
            fold_repeated_lines: on_by_default("foldRepeatedLines"),
            aggregate_test_output: on_by_default("aggregateTestOutput"),
            filter_build_output: on_by_default("filterBuildOutput"),
            aggregate_linter_output: on_by_default("aggregateLinterOutput"),
            compact_git_output: on_by_default("compactGitOutput"),
            group_search_output: on_by_default("groupSearchOutput"),
            fold_logs: on_by_default("foldLogs"),
            summarize_json: on_by_default("summarizeJson"),
            mcp_results: on_by_default("mcpResults"),
            further_tools: Vec::new(),
            truncate: Truncate::default(),
        }
    }
}

impl Default for Truncate {
    fn default() -> Self {
        Self { enabled: on_by_default("truncate.enabled"), max_chars: default_number(MAX_CHARS) }
    }
}

impl Settings {
    /// Whether the results of the tool of this name are compacted.
    pub fn takes(&self, tool: &str) -> bool {
        is_compacted(tool, self.mcp_results, &self.further_tools)
    }

    /// Reads an `outputCompaction` object. An error names the key at fault.
    pub fn from_json(json: &serde_json::Value) -> Result<Self> {
        let settings = Self::deserialize(json).map_err(|error| {
            let is_wrong = |(key, value): &(&String, &serde_json::Value)| {
                Self::deserialize(serde_json::json!({ *key: value })).is_err()
            };
            let key = json.as_object().and_then(|keys| keys.iter().find(is_wrong));
            Error::invalid(format!("settings{}: {error}.", key.map_or(String::new(), |(key, _)| format!(".{key}"))))
        })?;
        settings.check().map(|()| settings)
    }

    pub(super) fn is_on(&self, stage: Stage) -> bool {
        match stage {
            Stage::Ansi | Stage::Binary => self.strip_ansi,
            Stage::Progress => self.collapse_progress,
            Stage::Build => self.filter_build_output,
            Stage::Lint => self.aggregate_linter_output,
            Stage::Tests | Stage::Frames => self.aggregate_test_output,
            Stage::Git => self.compact_git_output,
            Stage::Search => self.group_search_output,
            Stage::Repeats => self.fold_repeated_lines,
            Stage::Json => self.summarize_json,
            Stage::Logs => self.fold_logs,
            Stage::Limit => self.truncate.enabled,
            Stage::Filter | Stage::Source | Stage::LineLimit => true,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        within_range(MAX_CHARS, self.truncate.max_chars).map(drop)
    }
}
