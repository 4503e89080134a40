//! The one table of tools, for the extension.

use napi_derive::napi;
use pi_stow::action::Tool;
use pi_stow::compact::Settings;

use crate::guard::{Result, guard};

#[napi(string_enum = "camelCase")]
pub enum ToolKind {
    /// Runs a command.
    Shell,
    Read,
    Edit,
    Grep,
    Mcp,
    /// Runs a script that calls other tools.
    Script,
    Other,
}

#[napi]
pub fn tool_kind(name: String) -> Result<ToolKind> {
    guard(|| {
        Ok(match Tool::named(&name) {
            tool if tool.is_shell() => ToolKind::Shell,
            Tool::Read => ToolKind::Read,
            Tool::Edit => ToolKind::Edit,
            Tool::Grep => ToolKind::Grep,
            Tool::Mcp => ToolKind::Mcp,
            Tool::Script => ToolKind::Script,
            _ => ToolKind::Other,
        })
    })
}

/// Whether output compaction takes this tool's results. `settings` has the keys of `outputCompaction`.
#[napi(ts_args_type = "name: string, settings: object")]
pub fn is_compacted(name: String, settings: serde_json::Value) -> Result<bool> {
    guard(|| Ok(Settings::from_json(&settings)?.takes(&name)))
}
