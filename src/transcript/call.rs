//! A tool call, and what it does to which files.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use regex::regex;
use serde::Deserialize;

use crate::session::{Ending, Json, Status, ToolCall};
use crate::shell::{Access, Command, Fate, Outcome, Run, Span, identity, resolve};
use crate::text::cut::{char_count, head};

/// A search that matches in more files than this is a survey, not a look at each of them.
const MAX_SEARCHED_FILES: usize = 12;
/// Enough for a secret to be whole when it is redacted, before the subject is cut shorter.
const SUBJECT_CHARS: usize = 2_000;
/// Claude Code shows this many lines unless it is given a limit, and does not say that more follow.
const CLAUDE_CODE_READ_LINES: usize = 2_000;
/// The heading in which another agent gives a command's exit status.
const STATUS_CHARS: usize = 200;
/// The reason for blocking a command is a few sentences.
const LONGEST_REFUSAL_BYTES: usize = 1_000;

/// A tool call in pi's terms, whichever agent made it.
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub id: String,
    pub tool: String,
    /// The size of the arguments.
    pub chars: usize,
    pub command: Option<String>,
    pub path: Option<String>,
    /// What an edit replaces, and with what.
    pub replacements: Vec<(String, String)>,
    /// What `write` puts into the file.
    pub(super) content: Option<String>,
    /// The arguments as JSON, of a tool that neither runs a command nor edits.
    pub(super) arguments: String,
    parsed: Option<Command>,
    /// The pattern, query or URL of a call with no command.
    topic: Option<String>,
    offset: Option<usize>,
    limit: Option<usize>,
    /// The files that a patch names.
    patched: Vec<String>,
    /// It is Claude Code's `Read`, which puts each line after its number.
    numbers_lines: bool,
    digest: u64,
}

/// What a call is about, for a line that stands for it.
#[derive(Clone, Debug, PartialEq)]
pub enum Subject {
    /// Without a leading `cd` to the working directory.
    Command(String),
    /// Absolute.
    Path(String),
    /// A pattern, query or URL, and the absolute path that it applies to.
    Topic(String, Option<String>),
    Arguments(String),
}

/// What a call's result shows of how the call went.
#[derive(Clone, Copy, Debug, Default)]
pub struct Printed<'a> {
    pub text: &'a str,
    pub has_failed: bool,
    /// Whether the text was compacted.
    pub is_cut: bool,
}

impl<'a> Printed<'a> {
    fn outcome(self) -> Outcome<'a> {
        // Claude Code and Codex give the status before the output.
        let has_status = || {
            let status = regex!(r"(?m)^(?:(?:Error: )?Exit code:?|Process exited with code) -?[0-9]");
            status.is_match(head(self.text, STATUS_CHARS))
        };
        match Ending::of(self.text).status {
            _ if !self.has_failed => Outcome::new(Fate::Succeeded, self.text),
            Some(Status::Exited(_)) => Outcome::new(Fate::Failed, self.text),
            Some(_) => Outcome::stopped(self.text),
            None if has_status() => Outcome::new(Fate::Failed, self.text),
            // An error with no exit status is a refusal, by the user or by a permission rule, unless it is so long
            // that it has to be output.
            None if self.text.len() <= LONGEST_REFUSAL_BYTES => Outcome::new(Fate::NotRun, ""),
            None => Outcome::new(Fate::Perhaps, ""),
        }
    }
}

/// Other programs write sessions too, so no field has a fixed type.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Arguments<'a> {
    #[serde(alias = "file_path", alias = "filePath")]
    path: Json<'a>,
    command: Json<'a>,
    offset: Json<'a>,
    limit: Json<'a>,
    #[serde(alias = "old_string", alias = "old_text")]
    old_text: Json<'a>,
    #[serde(alias = "new_string", alias = "new_text")]
    new_text: Json<'a>,
    edits: Json<'a>,
    content: Json<'a>,
    patch: Json<'a>,
    input: Json<'a>,
    pattern: Json<'a>,
    query: Json<'a>,
    url: Json<'a>,
}

fn text(json: &Json) -> Option<String> {
    json.text().map(|text| text.0.into_owned())
}

pub(super) fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Call {
    pub fn of(call: &ToolCall) -> Self {
        let tool = call.tool();
        let json = call.pi_arguments().raw();
        let arguments: Arguments = call.pi_arguments().parse().unwrap_or_default();
        // Some models send the list of edits as a JSON string, which pi accepts.
        let quoted_edits = text(&arguments.edits);
        let edits: Vec<Arguments> =
            serde_json::from_str(quoted_edits.as_deref().unwrap_or(arguments.edits.raw())).unwrap_or_default();
        let patch = text(&arguments.patch).or_else(|| text(&arguments.input)).unwrap_or_default();
        let patched =
            regex!(r"(?m)^(?:\*\*\* (?:(?:Update|Add|Delete) File|Move to): |\+\+\+ b/)(.+)$").captures_iter(&patch);
        let patched = patched.map(|found| found[1].trim().to_owned());
        let replacement = |edit: &Arguments| Some((text(&edit.old_text)?, text(&edit.new_text).unwrap_or_default()));
        let replacements = edits.iter().chain([&arguments]).filter_map(replacement);
        let command = text(&arguments.command);
        Self {
            id: call.id.to_string(),
            tool: tool.to_owned(),
            chars: char_count(json),
            parsed: command.as_deref().filter(|_| tool == "bash").map(Command::parse),
            path: text(&arguments.path),
            replacements: replacements.filter(|(old, _)| !old.is_empty()).collect(),
            content: (tool == "write").then(|| text(&arguments.content)).flatten(),
            arguments: if matches!(tool, "bash" | "edit" | "write") { "" } else { json }.to_owned(),
            topic: [&arguments.pattern, &arguments.query, &arguments.url].into_iter().find_map(text),
            offset: arguments.offset.parse(),
            limit: arguments.limit.parse(),
            patched: patched.chain(edits.iter().filter_map(|edit| text(&edit.path))).collect(),
            numbers_lines: &*call.name == "Read",
            digest: digest((tool, json)),
            command,
        }
    }

    /// A read of the whole file.
    pub fn read(id: &str, path: &str) -> Self {
        let tool = "read".to_owned();
        let chars = char_count(path);
        Self { id: id.to_owned(), tool, chars, path: Some(path.to_owned()), digest: digest(path), ..Self::default() }
    }

    /// The same for two calls that ask for the same thing.
    pub(super) fn identity(&self, cwd: &str) -> u64 {
        let Some((folder, command)) = self.without_cd(cwd) else { return self.digest };
        digest((&self.tool, command, identity(&folder)))
    }

    /// The folder that a command starts by going to, and the rest of it.
    fn without_cd(&self, cwd: &str) -> Option<(String, &str)> {
        let text = self.command.as_deref()?;
        Some(self.parsed.as_ref().map_or_else(|| (cwd.to_owned(), text), |parsed| parsed.without_cd(text, cwd)))
    }

    pub(super) fn subject(&self, cwd: &str) -> Subject {
        let start = |text: &str| head(text, SUBJECT_CHARS).to_owned();
        let path = self.path.as_ref().or(self.patched.first()).map(|path| resolve(cwd, head(path, SUBJECT_CHARS)));
        match (&self.command, &self.topic, path) {
            (Some(command), ..) => match self.without_cd(cwd) {
                Some((folder, rest)) if identity(&folder) == identity(cwd) => Subject::Command(start(rest)),
                _ => Subject::Command(start(command)),
            },
            (_, Some(topic), path) => Subject::Topic(start(topic), path),
            (.., Some(path)) => Subject::Path(path),
            _ => Subject::Arguments(start(&self.arguments)),
        }
    }

    /// The first telling line that an edit brings in.
    pub(super) fn first_new_line(&self) -> Option<&str> {
        let (old, new) = self.replacements.first()?;
        Some(
            new.lines().take(200).map(str::trim).find(|line| line.len() > 8 && !old.contains(line)).unwrap_or_default(),
        )
    }

    /// Whether it is a tool that writes to a file what its arguments say.
    pub fn is_edit(&self) -> bool {
        self.tool == "write" || self.tool.contains("edit") || !self.replacements.is_empty() || !self.patched.is_empty()
    }

    pub(super) fn is_ranged_read(&self) -> bool {
        self.tool == "read" && self.offset.or(self.limit).is_some()
    }

    /// The programs that a command runs.
    pub fn runs(&self, cwd: &str) -> Vec<Run> {
        self.parsed.as_ref().map(|command| command.runs(cwd)).unwrap_or_default()
    }

    /// Those of them that its result shows to have run, or leaves in doubt.
    pub(super) fn runs_given(&self, printed: Printed, cwd: &str) -> Vec<Run> {
        self.parsed.as_ref().map(|command| command.runs_given(cwd, &printed.outcome())).unwrap_or_default()
    }

    /// The instruction files that a command may print.
    pub(super) fn instruction_files(&self, cwd: &str) -> Vec<String> {
        self.parsed.as_ref().map(|command| command.instruction_files(cwd)).unwrap_or_default()
    }

    /// The files that the call shows or changes if it succeeds, by absolute path.
    pub fn files(&self, cwd: &str) -> Vec<(String, Access)> {
        self.accesses(Printed::default(), cwd)
    }

    /// The files that it has shown or changed, given its result.
    pub fn accesses<'a>(&self, printed: impl Into<Printed<'a>>, cwd: &str) -> Vec<(String, Access)> {
        let printed: Printed = printed.into();
        let output = printed.text;
        let is_exact = !printed.has_failed && !printed.is_cut;
        let named = |access: Access| {
            self.path.iter().chain(&self.patched).map(|path| (resolve(cwd, path), access.clone())).collect()
        };
        if let Some(command) = &self.parsed {
            let mut effects = command.effects(cwd, &printed.outcome());
            if effects.searches {
                effects.accesses.extend(matched_files(&effects.folder, output));
            }
            for (_, access) in &mut effects.accesses {
                if matches!(access, Access::Read(_)) && !(is_exact && Ending::of(output).footer.is_empty()) {
                    *access = Access::Dump;
                }
            }
            return effects.accesses;
        }
        match self.tool.as_str() {
            "read" if self.numbers_lines && without_number(output).is_none() => named(Access::Peek),
            "read" if is_exact => named(Access::Read(self.span_read(output))),
            "read" => named(Access::Dump),
            "write" => named(Access::Write),
            "grep" => {
                let root = resolve(cwd, self.path.as_deref().unwrap_or("."));
                [matched_files(&root, output), vec![(root, Access::Peek)]].concat()
            }
            // A failed edit counts too: the agent is about to try again.
            _ if self.is_edit() => named(Access::Edit),
            _ => named(Access::Peek),
        }
    }

    /// The file's own text in what a read printed.
    pub(super) fn text_read<'a>(&self, output: &'a str) -> Cow<'a, str> {
        match self.tool.as_str() {
            // Whatever has no number, before or after the file, is Claude Code's own remark.
            "read" if self.numbers_lines => {
                output.split('\n').map_while(without_number).collect::<Vec<_>>().join("\n").into()
            }
            "read" => Ending::of_read(output).body.into(),
            _ => output.into(),
        }
    }

    fn span_read(&self, output: &str) -> Span {
        let first = self.offset.unwrap_or(1).max(1);
        let shown = self.text_read(output);
        let lines = memchr::memchr_iter(b'\n', shown.as_bytes()).count() + 1;
        let has_footer = self.tool == "read" && !Ending::of_read(output).footer.is_empty();
        let limit = self.limit.or(self.numbers_lines.then_some(CLAUDE_CODE_READ_LINES));
        let stops_early = has_footer || limit.is_some_and(|limit| lines >= limit);
        Span(first, if stops_early { first.saturating_add(lines - 1) } else { usize::MAX })
    }
}

/// The text after `12→`, or after `12` and a tab.
fn without_number(line: &str) -> Option<&str> {
    let number = line.trim_start_matches(' ');
    let rest = number.trim_start_matches(|char: char| char.is_ascii_digit());
    rest.strip_prefix(['→', '\t']).filter(|_| rest.len() < number.len())
}

/// The files in grep's `path:line:` output.
fn matched_files(folder: &str, output: &str) -> Vec<(String, Access)> {
    let is_path = |text: &&str| regex!(r"^[^ \t]+\.[A-Za-z0-9]+$").is_match(text);
    let mut paths: Vec<&str> = output.lines().filter_map(|line| line.split(':').next()).collect();
    paths.dedup();
    paths.retain(is_path);
    paths.dedup();
    if paths.len() > MAX_SEARCHED_FILES {
        return Vec::new();
    }
    paths.into_iter().map(|path| (resolve(folder, path), Access::Peek)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_by_claude_code_is_the_files_own_text() {
        let call = Call { numbers_lines: true, ..Call::read("c", "a.txt") };
        assert_eq!(call.text_read("     1→a\n     2→\n     3→4\tb\n\n<system-reminder>\nHm.\n"), "a\n\n4\tb");
        assert_eq!(call.text_read("1\t\ta\n2\tb"), "\ta\nb");
        let unchanged = Printed { text: "File unchanged since last read.", ..Printed::default() };
        assert_eq!(call.accesses(unchanged, "/p"), [("/p/a.txt".to_owned(), Access::Peek)]);
    }
}
