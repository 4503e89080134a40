mod claude_code;
mod codex;
mod large;
mod projects;
mod scan;
mod support;
