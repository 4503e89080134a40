//! What compaction needs to know about the command that printed an output.

use super::pattern::pattern;
use crate::shell::{self, Kind, Run};

/// The shell model's answers about one command.
pub struct Command<'a> {
    pub text: &'a str,
    pub kind: Kind,
    /// All that it prints is in an order that it asked for, so the head of the output matters most.
    pub is_sorted: bool,
    /// It asks for a run's first or sorted lines, which hold no totals to go by.
    pub picks_lines: bool,
    runs: Vec<Run>,
}

impl<'a> Command<'a> {
    pub fn read(text: &'a str) -> Self {
        let parsed = shell::Command::parse(text);
        let runs = parsed.runs("/");
        let kind = match parsed.kind() {
            // The model has to follow these to the letter, so it gets what pi would send.
            _ if parsed.prints_instructions("/") => Kind::Raw,
            Kind::Report if runs.iter().any(quotes_other_tools) => Kind::Mixed,
            kind => kind,
        };
        Self { text, kind, is_sorted: parsed.is_sorted(), picks_lines: parsed.picks_lines(), runs }
    }

    /// `program` may be followed by its first argument, as in `git log`.
    pub fn runs(&self, program: &str) -> bool {
        let (name, first) = program.split_once(' ').map_or((program, None), |(name, first)| (name, Some(first)));
        let mut runs = self.runs.iter().filter(|run| run.program.eq_ignore_ascii_case(name));
        runs.any(|run| first.is_none_or(|first| run.arguments.iter().take(3).any(|word| word == first)))
    }

    /// Whether it tests, builds or lints.
    pub fn runs_check(&self) -> bool {
        self.runs.iter().any(|run| run.check.is_some())
    }

    /// Whether it runs only the tests of files that it names.
    pub fn names_tests(&self) -> bool {
        self.runs.iter().any(names_test_file)
    }

    /// Whether a search prints some of its output.
    pub fn searches(&self) -> bool {
        self.kind == Kind::Matches || ["grep", "zgrep", "rg", "git grep"].iter().any(|program| self.runs(program))
    }

    /// Whether it names a log, whose errors are what its reader is after.
    pub fn names_log(&self) -> bool {
        self.runs.iter().flat_map(|run| &run.arguments).any(|word| pattern!(r"\w\.log\b").is_match(word))
    }
}

/// Whether the command asks for uncut output, or prints a file that instructs the agent.
pub fn is_command_never_cut(text: &str) -> bool {
    Command::read(text).kind == Kind::Raw
}

/// A pattern or a folder may be the whole suite, so neither counts.
fn names_test_file(run: &Run) -> bool {
    // Vitest, Jest and Playwright take a part of a file's name.
    let is_part_of_name = |name: &str| {
        run.arguments.iter().any(|word| word == name)
            && ["vitest", "jest", "playwright", "npm run", "bun"].iter().any(|runner| is_run_by(run, runner))
            && !pattern!(r"^(?:_*tests?_*|specs?|src|lib|packages)$").is_match(name)
    };
    let is_file = |target: &String| {
        let name = target.rsplit('/').next().unwrap_or_default();
        !target.contains('*') && (pattern!(r"\w\.[a-zA-Z]\w*(?:$|[:\[])").is_match(name) || is_part_of_name(name))
    };
    // Of a program that the table lacks, and in `make test FILE=...`, only a file's name can tell.
    let test_file = pattern!(
        r"^[^*]*(?:(?:\b|_)(?:tests?|specs?)[/_.-][^*]*|[_.-](?:test|spec)|Test)\.[a-zA-Z]\w*(?::\d+)?$",
        r"^[^*]+\.(?:t|bats|robot|feature)(?::\d+)?$",
    );
    let mut words = run.arguments.iter().chain(&run.path);
    let names_target = run.check.iter().flat_map(|check| &check.targets).any(|it| *it != run.folder && is_file(it));
    names_target || (!run.is_chore && words.any(|word| test_file.is_match(word)))
}

fn is_run_by(run: &Run, runner: &str) -> bool {
    run.check.as_ref().is_some_and(|check| check.runner.starts_with(runner))
}

/// A dry run shows what other tools would do, and people paste their output into issues.
fn quotes_other_tools(run: &Run) -> bool {
    let is_forge = matches!(&*run.program, "gh" | "glab");
    let shows_text = matches!(&run.arguments[..], [noun, verb, ..] if verb == "view" && noun != "run");
    (is_forge && shows_text) || run.arguments.iter().any(|word| word == "--dry-run" || word == "--dryrun")
}
