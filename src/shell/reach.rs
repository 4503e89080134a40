//! Whether a program may act outside the project, where neither the files nor git will show what it did.

use super::call::Call;
use super::programs::{Operands, Role, is_among};

/// The words with which tools of all kinds are told to change something.
const CHANGING: &str = "create new add push publish release deploy apply upload send post put patch merge close reopen \
    comment review edit update set delete remove destroy install uninstall upgrade migrate start stop restart enable \
    disable insert drop transition";
/// The options with which a fetcher sends something.
const SENDING: &str = "-d --data --data-raw --data-binary --json -F --form -T --upload-file -XPOST -XPUT -XDELETE";

/// The least far-reaching first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It is known to work only on files, or on the project's repository.
    #[default]
    Project,
    Unknown,
    /// It is not known to stay in the project, and its words say that it changes something.
    Outside,
}

impl Reach {
    /// For a tool or a program that is not known, by the words of its name and its arguments.
    pub fn of_words<'a>(mut words: impl Iterator<Item = &'a str>) -> Self {
        if words.any(|word| is_among(CHANGING, &word.to_ascii_lowercase())) { Self::Outside } else { Self::Unknown }
    }

    pub(super) fn of(call: &Call) -> Self {
        let is_database = call.is("psql mysql");
        match call.role() {
            _ if call.is("git") => {
                if call.subcommand() == "push" {
                    Self::Outside
                } else {
                    Self::Project
                }
            }
            _ if call.is("ls find") || call.edits_in_place() => Self::Project,
            Role::Silent | Role::Pager | Role::Editor | Role::Searcher | Role::Compressor => Self::Project,
            Role::Printer if !is_database => Self::Project,
            Role::Checker(checker) if checker.operands == Operands::Script => {
                let script = call.operands().map(|(_, word)| word).find(|word| *word != "run");
                Self::of_words(script.unwrap_or_default().split([':', '-']))
            }
            Role::Checker(checker) if checker.operands != Operands::Tasks => {
                if is_among(CHANGING, call.subcommand()) && !checker.subcommands.is_empty() {
                    Self::Outside
                } else {
                    Self::Project
                }
            }
            Role::Fetcher if call.has(SENDING) => Self::Outside,
            _ if call.is("gh") && call.has("api") && call.has("-f -F --field --input POST PUT PATCH DELETE") => {
                Self::Outside
            }
            _ => {
                let operands = call.operands().map(|(_, word)| word);
                let first_words = operands.filter_map(|operand| operand.split(' ').next());
                Self::of_words(call.name.split(['.', '-', '_']).chain(first_words.flat_map(|word| word.split(':'))))
            }
        }
    }
}
