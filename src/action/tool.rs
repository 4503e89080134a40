//! The one table of tools: what each is, and whether its results are compacted.

use globset::Glob;
use regex::regex;

/// What a tool does, going by its name in pi's terms.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    Bash,
    PowerShell,
    Read,
    Edit,
    Write,
    Grep,
    /// Lists files.
    List,
    Mcp,
    /// Runs a script that calls other tools. By default, pi reaches MCP servers only so.
    Script,
    /// `history_search` and `history_get`.
    Recall,
    /// `history_note`.
    Note,
    /// Asks the user, so its result is the user's word.
    Question,
    /// Perhaps asks the user, or perhaps a service, as `ask_docs` does.
    MaybeQuestion,
    #[default]
    Other,
}

/// When output compaction takes a tool's results.
enum Rule {
    Always,
    /// With `mcpResults`.
    AsMcp,
    /// If `furtherTools` names it.
    IfChosen,
    Never,
}

/// Every request carries their definitions, and plain pi's would not.
pub const OUR_TOOLS: [&str; 8] = [
    "history_search",
    "history_get",
    "history_note",
    "web_search",
    "code_search",
    "documentation_search",
    "fetch_content",
    "get_search_content",
];

impl Tool {
    pub fn named(name: &str) -> Self {
        match name {
            "bash" => Self::Bash,
            "powershell" => Self::PowerShell,
            "read" => Self::Read,
            "edit" => Self::Edit,
            "write" => Self::Write,
            "grep" => Self::Grep,
            "find" | "ls" => Self::List,
            "codemode" => Self::Script,
            "history_search" | "history_get" => Self::Recall,
            "history_note" => Self::Note,
            _ if name.starts_with("mcp__") || name == "read_mcp_resource" => Self::Mcp,
            _ => Self::asking(name),
        }
    }

    /// Extensions and other agents each name their question tool in their own way.
    fn asking(name: &str) -> Self {
        let name: String = name.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect();
        let asks_user = regex!(
            "^(?:ask|questions?|questionnaire|interview|clarify|askfollowupquestion|(?:ask|prompt)(?:user|human)[a-z]*|(?:request|get)?(?:user|human)(?:input|question|feedback))$"
        );
        if asks_user.is_match(&name) {
            Self::Question
        } else if name.contains("question") || name.starts_with("ask") || name.contains("askuser") {
            Self::MaybeQuestion
        } else {
            Self::Other
        }
    }

    pub fn is_shell(self) -> bool {
        matches!(self, Self::Bash | Self::PowerShell)
    }

    /// Whether nothing is known of what it does, as of a sub-agent or a server's tool.
    pub fn is_foreign(self) -> bool {
        matches!(self, Self::Mcp | Self::Script | Self::MaybeQuestion | Self::Other)
    }

    fn rule(self) -> Rule {
        match self {
            Self::Bash | Self::PowerShell | Self::Grep => Rule::Always,
            Self::Mcp | Self::Script => Rule::AsMcp,
            Self::List | Self::Question | Self::MaybeQuestion | Self::Other => Rule::IfChosen,
            // An edit needs a file's exact text, and reads have settings of their own.
            Self::Read | Self::Edit | Self::Write | Self::Recall | Self::Note => Rule::Never,
        }
    }
}

/// Whether output compaction takes the results of the tool of this name. In `further_tools`, `*` stands for any text.
pub fn is_compacted(name: &str, mcp_results: bool, further_tools: &[String]) -> bool {
    let matches = |pattern: &String| Glob::new(pattern).is_ok_and(|glob| glob.compile_matcher().is_match(name));
    match Tool::named(name).rule() {
        Rule::Always => true,
        Rule::AsMcp if mcp_results => true,
        Rule::AsMcp | Rule::IfChosen => further_tools.iter().any(matches),
        Rule::Never => false,
    }
}
