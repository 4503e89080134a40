//! Each agent's format, and the table of them. The API's types and the CLI's help follow from the table.

mod claude_code;
mod claude_code_calls;
mod claude_code_entries;
mod codex;
mod codex_calls;
mod notices;
mod pi;
mod pi_entries;

use super::format::Format;

pub(super) use codex::FOLDERS as CODEX_FOLDERS;

macro_rules! agents {
    ($($(#[$mark:meta])* $agent:ident => ($name:literal, $title:literal, $format:expr),)*) => {
        /// The program that wrote a session.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub enum Agent {
            $($(#[$mark])* $agent,)*
        }

        impl Agent {
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$agent),*];

            pub(super) fn row(self) -> Row {
                match self {
                    $(Self::$agent => Row { name: $name, title: $title, format: &$format },)*
                }
            }
        }
    };
}

pub(super) struct Row {
    pub name: &'static str,
    pub title: &'static str,
    pub format: &'static dyn Format,
}

// Each row has the name in options, the title and the format. pi comes first. A file is of the first format that takes
// its header.
agents! {
    #[default]
    Pi => ("pi", "pi", pi::Pi),
    ClaudeCode => ("claude-code", "Claude Code", claude_code::ClaudeCode),
    Codex => ("codex", "Codex", codex::Codex),
}
