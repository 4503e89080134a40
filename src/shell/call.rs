//! One program with its arguments.

use super::programs::{Program, Role, is_among, name_of};

#[derive(Clone, Debug)]
pub struct Call {
    /// In lower case, with no folder. Empty for a statement that only assigns.
    pub name: String,
    /// The program as the command spells it.
    pub word: String,
    /// Unquoted, with variables and substitutions as they were written.
    pub arguments: Vec<String>,
    pub program: &'static Program,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Argument<'a> {
    /// The name, and the value or nothing.
    Option(&'a str, &'a str),
    Operand(&'a str),
}

impl Call {
    pub fn new(mut words: Vec<String>) -> Self {
        let word = if words.is_empty() { String::new() } else { words.remove(0) };
        let name = name_of(&word);
        Self { program: Program::named(&name), name, word, arguments: words }
    }

    pub fn role(&self) -> Role {
        self.program.role
    }

    /// Whether its name is one of `names`, which spaces separate.
    pub fn is(&self, names: &str) -> bool {
        is_among(names, &self.name)
    }

    /// Whether one of `words`, which spaces separate, is among its arguments.
    pub fn has(&self, words: &str) -> bool {
        self.arguments.iter().any(|word| is_among(words, word))
    }

    /// Whether it only passes on lines of its input.
    pub fn is_filter(&self) -> bool {
        matches!(self.role(), Role::Pager | Role::Editor | Role::Searcher)
    }

    pub fn edits_in_place(&self) -> bool {
        let is_flag = |word: &String| ["-i", "-pi", "-Ei", "--in-place"].iter().any(|flag| word.starts_with(flag));
        self.is("sed perl") && self.arguments.iter().any(is_flag)
    }

    /// For `set`, whether it turns the one-letter option on or off.
    pub fn sets_option(&self, letter: char) -> Option<bool> {
        let names_it = |flags: &&String| flags.starts_with(['-', '+']) && flags.contains(letter);
        let flags = self.arguments.iter().rfind(names_it).filter(|_| self.is("set"))?;
        Some(flags.starts_with('-'))
    }

    /// The arguments, each with its position.
    pub fn parsed(&self) -> impl Iterator<Item = (usize, Argument<'_>)> {
        let mut words = self.arguments.iter().map(String::as_str).enumerate();
        std::iter::from_fn(move || {
            let (at, word) = words.next()?;
            let argument = match word.split_once('=') {
                _ if !word.starts_with('-') => Argument::Operand(word),
                Some((name, value)) => Argument::Option(name, value),
                None if is_among(self.program.valued, word) || is_among(self.program.chdir, word) => {
                    Argument::Option(word, words.next().map_or("", |(_, value)| value))
                }
                None => Argument::Option(word, ""),
            };
            Some((at, argument))
        })
    }

    /// The words that are neither an option nor an option's value, each with its position.
    pub fn operands(&self) -> impl Iterator<Item = (usize, &str)> {
        self.parsed().filter_map(|(at, argument)| match argument {
            Argument::Operand(word) => Some((at, word)),
            Argument::Option(..) => None,
        })
    }

    /// The first operand, or nothing.
    pub fn subcommand(&self) -> &str {
        self.operands().next().map_or("", |(_, word)| word)
    }

    /// The options before the first operand, which for an interpreter or a shell are its own.
    pub fn leading_options(&self) -> &[String] {
        &self.arguments[..self.operands().next().map_or(self.arguments.len(), |(at, _)| at)]
    }

    /// The folder that an option before position `end` tells it to work in.
    pub fn folder_option(&self, end: usize) -> Option<&str> {
        self.parsed().take_while(|(at, _)| *at < end).find_map(|(_, argument)| match argument {
            Argument::Option(name, folder) if is_among(self.program.chdir, name) => Some(folder),
            _ => None,
        })
    }
}
