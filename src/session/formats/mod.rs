//! One file for each agent's format.

mod claude_code;
mod codex;
mod codex_calls;
mod pi;

pub(super) use claude_code::ClaudeCode;
pub(super) use codex::Codex;
pub(super) use pi::Pi;
