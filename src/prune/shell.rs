//! Which files a shell command shows or changes.

use tree_sitter::{Node, Parser};

use super::call::{Access, Span, resolve};

/// Longer commands are scripts or here-documents, and are not worth parsing on every resume.
const MAX_COMMAND_BYTES: usize = 32_000;

#[derive(Debug, Default)]
pub struct Effects {
    pub accesses: Vec<(String, Access)>,
    /// Whether the output may name the files that it shows.
    pub searches: bool,
    /// The working directory at the end.
    pub folder: String,
    programs: usize,
}

pub fn effects(command: &str, cwd: &str) -> Effects {
    let mut effects = Effects { folder: cwd.to_owned(), ..Effects::default() };
    let mut parser = Parser::new();
    let is_ready =
        command.len() <= MAX_COMMAND_BYTES && parser.set_language(&tree_sitter_bash::LANGUAGE.into()).is_ok();
    let Some(tree) = is_ready.then(|| parser.parse(command, None)).flatten() else { return effects };
    let word = |node: Node| command.get(node.byte_range()).unwrap_or_default().trim_matches(['"', '\'']);
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        let mut cursor = node.walk();
        match node.kind() {
            "command" => {
                let arguments: Vec<&str> = node.children_by_field_name("argument", &mut cursor).map(word).collect();
                effects.run(node.child_by_field_name("name").map_or("", word), &arguments);
            }
            "file_redirect" if word(node).starts_with('>') => {
                effects.programs += 1;
                effects.touch(node.child_by_field_name("destination").map(word).as_slice(), &Access::Edit);
            }
            _ => pending.extend(node.named_children(&mut cursor).collect::<Vec<_>>().into_iter().rev()),
        }
    }
    // Only a lone `cat` or `sed -n` is sure to show what it read.
    if effects.programs > 1 {
        for (_, access) in &mut effects.accesses {
            if let Access::Read(span) = *access {
                *access = if span == Span::WHOLE { Access::Dump } else { Access::Peek };
            }
        }
    }
    effects
}

impl Effects {
    fn run(&mut self, program: &str, arguments: &[&str]) {
        let operands: Vec<&str> = arguments.iter().copied().filter(|word| !word.starts_with('-')).collect();
        let after_script = operands.get(1..).unwrap_or_default();
        let in_place =
            arguments.iter().any(|word| ["-i", "-pi", "--in-place"].iter().any(|flag| word.starts_with(flag)));
        self.programs += usize::from(program != "cd");
        match program.rsplit('/').next().unwrap_or_default() {
            "cd" => self.folder = resolve(&self.folder, operands.first().unwrap_or(&"~/")),
            "cat" if operands.len() == arguments.len() => self.touch(&operands, &Access::Read(Span::WHOLE)),
            "cat" | "bat" | "nl" => self.touch(&operands, &Access::Dump),
            "sed" | "perl" if in_place => self.touch(after_script, &Access::Edit),
            "sed" => {
                let span = operands.first().filter(|_| after_script.len() == 1).and_then(|script| printed(script));
                self.touch(after_script, &span.map_or(Access::Peek, Access::Read));
            }
            "head" | "tail" => self.touch(&operands, &Access::Peek),
            "awk" | "jq" => self.touch(after_script, &Access::Peek),
            "grep" | "egrep" | "rg" | "ag" => {
                self.searches |= self.programs == 1 || !after_script.is_empty();
                self.touch(after_script, &Access::Peek);
            }
            "tee" => self.touch(&operands, &Access::Edit),
            _ => {}
        }
    }

    fn touch(&mut self, words: &[&str], access: &Access) {
        let is_path = |word: &&&str| {
            word.contains(char::is_alphabetic) && !word.contains(['$', '|', '\n']) && !word.starts_with("/dev/")
        };
        self.accesses.extend(words.iter().filter(is_path).map(|word| (resolve(&self.folder, word), access.clone())));
    }
}

/// The lines of sed's `10,20p`.
fn printed(script: &str) -> Option<Span> {
    let (first, last) = script.strip_suffix('p')?.split_once(',')?;
    Some(Span(first.parse().ok()?, if last == "$" { usize::MAX } else { last.parse().ok()? }))
}

/// The folder of a leading `cd folder &&`, and the rest of the command.
pub fn split_cd(command: &str) -> (&str, &str) {
    let parts = command.trim().strip_prefix("cd ").and_then(|rest| rest.split_once("&&"));
    let parts = parts.filter(|(folder, _)| !folder.contains([';', '|', '\n']));
    parts.map_or((".", command.trim()), |(folder, rest)| (folder.trim().trim_matches(['"', '\'']), rest.trim()))
}
