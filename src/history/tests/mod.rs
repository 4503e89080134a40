mod claude_code;
mod codex;
mod files;
mod large;
mod projects;
mod scan;
mod support;
