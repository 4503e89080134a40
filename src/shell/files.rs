//! Which files a command shows or changes.

use super::call::Call;
use super::instructions::is_instruction;
use super::outcome::Fate;
use super::paths::resolve;
use super::programs::Role;
use super::steps::Step;
use super::tree::{Body, Group};

/// The first and last line that a result shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span(pub usize, pub usize);

impl Span {
    pub const WHOLE: Self = Self(1, usize::MAX);

    pub fn covers(self, other: Self) -> bool {
        self.0 <= other.0 && other.1 <= self.1
    }
}

/// What a call does to a file.
#[derive(Clone, Debug, PartialEq)]
pub enum Access {
    /// Shows exactly these lines, so it supersedes earlier views of them.
    Read(Span),
    /// Shows all of the file among other output, or not exactly.
    Dump,
    /// Shows some lines.
    Peek,
    /// Looks for something in it, or only names it. The agent has not read it.
    Search,
    Edit,
    /// A command that would change the file failed, or may not have been reached. What the file holds is not known.
    MaybeEdit,
    /// Replaces the file with text that the call holds.
    Write,
}

impl Access {
    /// Whether the file is known to have changed.
    pub fn is_change(&self) -> bool {
        matches!(self, Self::Edit | Self::Write)
    }

    /// Whether the result shows the file, or a part that was asked for.
    pub fn is_read(&self) -> bool {
        matches!(self, Self::Read(_) | Self::Dump | Self::Peek)
    }
}

/// The files that the steps name, by absolute path.
pub fn accesses(steps: &[Step], is_sound: bool) -> Vec<(String, Access)> {
    let mut accesses = Vec::new();
    let is_program = |step: &&Step| match &step.stage.body {
        Body::Call(call) => !call.is("cd"),
        Body::Group(group, _) => !matches!(group, Group::Subshell | Group::Braces),
        Body::Unread => true,
    };
    let is_alone = is_sound && steps.iter().filter(is_program).count() == 1;
    for step in steps.iter().filter(|step| step.fate != Fate::NotRun) {
        let mut touch = |words: &[&str], access: Access| {
            let paths = words.iter().filter(|word| is_path(word));
            accesses.extend(paths.map(|word| (resolve(&step.folder, word), access.clone())));
        };
        if let Some(call) = step.stage.call()
            && let Some((mut files, access)) = access_of(call)
        {
            files.extend(step.stage.input.as_deref().filter(|_| access != Access::Edit));
            // Only a lone `cat` or `sed -n` is sure to show what it read.
            let is_exact = is_alone && files.len() == 1 && !step.place.is_diverted && !step.stage.is_wrapped_in("rtk");
            let access = match access {
                _ if access.is_read() && matches!(step.fate, Fate::Failed | Fate::Perhaps) => Access::Search,
                _ if access.is_read() && (step.stage.output.is_some() || step.place.is_substituted) => Access::Search,
                Access::Read(Span::WHOLE) if !is_exact => Access::Dump,
                Access::Read(_) if !is_exact => Access::Peek,
                Access::Edit if step.fate != Fate::Succeeded => Access::MaybeEdit,
                access => access,
            };
            touch(&files, access);
        }
        let is_written = matches!(step.fate, Fate::Succeeded | Fate::Ran);
        touch(step.stage.output.as_deref().as_slice(), if is_written { Access::Edit } else { Access::MaybeEdit });
    }
    accesses
}

fn is_path(word: &str) -> bool {
    word.contains(char::is_alphabetic) && !word.contains(['$', '|', '\n']) && !word.starts_with("/dev/")
}

/// The words that name files, and what the call does to them.
fn access_of(call: &Call) -> Option<(Vec<&str>, Access)> {
    // The empty word is the suffix in macOS's `sed -i ''`.
    let is_suffix = |word: &str| word.is_empty() && call.is("sed");
    let mut operands: Vec<&str> = call.operands().map(|(_, word)| word).filter(|word| !is_suffix(word)).collect();
    let takes_script = call.is("sed perl awk gawk jq yq") || call.role() == Role::Searcher;
    let is_script_an_option = call.has("-e -f --expression --regexp") && !call.is("perl jq yq");
    let script = (takes_script && !is_script_an_option && !operands.is_empty()).then(|| operands.remove(0));
    let access = match call.name.as_str() {
        _ if call.edits_in_place() => Access::Edit,
        "tee" => Access::Edit,
        "set-content" | "add-content" | "out-file" => {
            return Some((operands.into_iter().take(1).collect(), Access::Edit));
        }
        "git" if operands.first() == Some(&"mv") => return Some((operands.split_off(1), Access::Edit)),
        "cat" if operands.len() == call.arguments.len() => Access::Read(Span::WHOLE),
        "sed" => script.filter(|_| call.has("-n")).and_then(printed).map_or(Access::Peek, Access::Read),
        "head" | "tail" | "awk" | "gawk" | "jq" | "yq" => Access::Peek,
        "cat" | "bat" | "batcat" | "nl" | "less" | "more" | "tac" | "get-content" => Access::Dump,
        _ if call.role() == Role::Searcher => Access::Search,
        _ => return None,
    };
    Some((operands, access))
}

/// The lines of sed's `10,20p`.
fn printed(script: &str) -> Option<Span> {
    let (first, last) = script.strip_suffix('p')?.split_once(',')?;
    Some(Span(first.parse().ok()?, if last == "$" { usize::MAX } else { last.parse().ok()? }))
}

/// The instruction files that a program which prints files is given, or may be by a loop, a search or a script.
pub fn instruction_files(step: &Step, prints_data: bool) -> Vec<String> {
    fn names_within(words: &[String]) -> Vec<&str> {
        let parts = words.iter().flat_map(|word| word.split([' ', '"', '\'', '(', ')', ':', '=']));
        parts.filter(|part| part.contains('.')).collect()
    }
    let mut words = match &step.stage.body {
        Body::Call(call) => match access_of(call) {
            Some((files, access)) if access != Access::Edit && step.stage.output.is_none() => files,
            None if prints_data && call.name.is_empty() => names_within(&step.stage.assignments),
            None if prints_data && call.role() != Role::Silent => names_within(&call.arguments),
            _ => Vec::new(),
        },
        Body::Group(Group::Loop(words), _) if prints_data => names_within(words),
        Body::Group(..) | Body::Unread => Vec::new(),
    };
    words.extend(step.stage.input.as_deref());
    words.into_iter().map(|word| resolve(&step.folder, word)).filter(|path| is_instruction(path)).collect()
}
