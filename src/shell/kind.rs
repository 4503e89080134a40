//! What kind of output a command prints: above all, whether it is data, which has to stay exact.

use regex::{Regex, regex};

use super::call::Call;
use super::programs::{Role, is_among};
use super::tree::{Body, Group, Pipeline, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// What a tool says about its work.
    Report,
    /// rtk's output.
    Filtered,
    /// Lines that a search selected.
    Matches,
    /// What a script written for this one call prints.
    Script,
    /// Whole files or their ends.
    File,
    Data,
    /// Data and a report from one call.
    Mixed,
    /// `PI_STOW_RAW=1`.
    Raw,
}

impl Kind {
    pub fn is_data(self) -> bool {
        matches!(self, Self::File | Self::Data | Self::Mixed)
    }

    /// The kind of two outputs, one after the other.
    fn and(self, other: Self) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Report | Self::Mixed, _) | (_, Self::Report | Self::Mixed) if self.is_data() || other.is_data() => {
                Self::Mixed
            }
            _ if self.is_data() || other.is_data() => Self::Data,
            (Self::Filtered, _) | (_, Self::Filtered) => Self::Filtered,
            _ => Self::Mixed,
        }
    }
}

/// `None` for what prints nothing, or only headings.
pub fn of_script(pipelines: &[Pipeline]) -> Option<Kind> {
    pipelines.iter().filter_map(of_pipeline).reduce(Kind::and)
}

fn of_pipeline(pipeline: &Pipeline) -> Option<Kind> {
    let mut kind = None;
    for (position, stage) in pipeline.stages.iter().enumerate() {
        kind = match stage.filter().filter(|_| position > 0) {
            Some(filter) => of_filtered(kind, filter),
            None => of_stage(stage),
        };
        // A tool whose output goes to a file still prints its errors.
        kind = kind.filter(|kind| stage.output.is_none() || matches!(kind, Kind::Report | Kind::Mixed));
    }
    kind
}

fn of_filtered(input: Option<Kind>, filter: &Call) -> Option<Kind> {
    let inverts = |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('v');
    let selects = filter.role() == Role::Searcher && !filter.arguments.iter().any(inverts);
    match input? {
        Kind::Report if selects => Some(Kind::Matches),
        Kind::File if selects || filter.role() == Role::Editor => Some(Kind::Data),
        kind => Some(kind),
    }
}

/// Whether a substitution yields data, as `$(cat a)` and `$(< a)` do.
pub fn gives_data(inner: &[Pipeline]) -> bool {
    let only_reads = |stage: &Stage| stage.input.is_some() && stage.call().is_some_and(|call| call.name.is_empty());
    of_script(inner).is_some_and(Kind::is_data) || inner.iter().flat_map(|pipeline| &pipeline.stages).any(only_reads)
}

pub fn of_stage(stage: &Stage) -> Option<Kind> {
    let kind = match &stage.body {
        Body::Unread => Some(Kind::Mixed),
        // A loop that reads a file and only echoes.
        Body::Group(Group::Loop(_), inner) => of_script(inner).or(stage.input.as_ref().map(|_| Kind::Data)),
        Body::Group(_, inner) => of_script(inner),
        Body::Call(call) if call.is("echo printf") => {
            stage.substitutions.iter().any(|inner| gives_data(inner)).then_some(Kind::Data)
        }
        // The here-document is the program, which may print anything.
        Body::Call(call)
            if stage.here_document.is_some()
                && matches!(call.role(), Role::Interpreter | Role::Shell)
                && call.subcommand().is_empty() =>
        {
            Some(Kind::Mixed)
        }
        Body::Call(call) => of_script(&stage.elsewhere).filter(|kind| *kind != Kind::Report).or_else(|| of_call(call)),
    };
    // rtk passes files on as they are.
    match stage.is_wrapped_in("rtk") || stage.call().is_some_and(|call| call.is("rtk")) {
        true if kind.is_some_and(Kind::is_data) => Some(Kind::Data),
        true => Some(Kind::Filtered),
        false => kind,
    }
}

pub fn of_call(call: &Call) -> Option<Kind> {
    Some(match call.role() {
        Role::Silent => return None,
        _ if call.name.is_empty() || (call.is("sed") && call.edits_in_place()) => return None,
        Role::Pager if call.arguments.iter().any(|word| is_table(word)) => Kind::Data,
        Role::Pager => Kind::File,
        _ if unpacks_to_output(call) => Kind::File,
        Role::Editor | Role::Printer => Kind::Data,
        _ if asks_for_data(&call.arguments) => Kind::Data,
        Role::Searcher => Kind::Matches,
        Role::Fetcher => Kind::File,
        Role::Interpreter if any(call.leading_options(), regex!(r"^-(?:[uBIlanpw]*[ceE]|p|-eval|-print)?$")) => {
            let reads = regex!(r"^-[a-z]*[np][a-z]?e$|^-$|open\(|[rR]ead|stdin|STDIN|argv|ARGF|<>");
            if any(&call.arguments, reads) { Kind::Data } else { Kind::Script }
        }
        _ if call.is("git") => of_git(call),
        _ if call.is("gh glab") && call.subcommand() == "api" => Kind::Data,
        _ if call.is("env")
            || (call.is("make")
                && any(&call.arguments, regex!(r"^-[BRdeikrsw]*n[BRdeikrsw]*$|^--(?:dry-run|just-print|recon)$"))) =>
        {
            Kind::Data
        }
        // A last `-` that is no option's value names the output, as in `pdftotext a.pdf -`.
        _ if matches!(&call.arguments[..], [.., source, last] if last == "-" && !source.starts_with('-')) => Kind::Data,
        _ => Kind::Report,
    })
}

fn any(words: &[String], wanted: &Regex) -> bool {
    words.iter().any(|word| wanted.is_match(word))
}

fn is_table(path: &str) -> bool {
    let mut extensions = path.split('.').skip(1).collect::<Vec<_>>().into_iter().rev().take(2);
    extensions.any(|extension| is_among("csv tsv psv sql", &extension.to_ascii_lowercase()))
}

fn unpacks_to_output(call: &Call) -> bool {
    let has = |wanted: &Regex| any(&call.arguments, wanted);
    match call.role() {
        Role::Compressor => call.subcommand().is_empty() || has(regex!(r"^-[a-z]*c[a-z]*$|^--(?:to-)?stdout$")),
        _ if call.is("unzip") => has(regex!(r"^-[a-z]*[pc][a-z]*$")),
        _ => call.is("tar bsdtar") && has(regex!(r"^-?[xzjJvf]*O[xzjJvf]*$|^--to-stdout$")),
    }
}

fn asks_for_data(arguments: &[String]) -> bool {
    const FLAGS: &str = "json porcelain csv xml yaml print0 null name-only name-status numstat help jq";
    const FORMATS: [&str; 8] = ["json", "ndjson", "yaml", "csv", "tsv", "xml", "sarif", "junit"];
    let is_format = |value: &str| FORMATS.iter().any(|format| value.starts_with(format));
    arguments.iter().enumerate().filter(|(_, word)| word.starts_with('-')).any(|(at, word)| {
        let (name, value) = word.split_once('=').unwrap_or((word, arguments.get(at + 1).map_or("", String::as_str)));
        let last_word = name.rsplit('-').next().unwrap_or_default();
        let names_format = is_among("-o -f", name)
            || (name.starts_with("--") && is_among("format output reporter formatter", last_word));
        is_among(FLAGS, name.trim_start_matches('-'))
            || (names_format && is_format(value))
            || ["-o", "-f"].iter().any(|short| word.strip_prefix(short).is_some_and(is_format))
    })
}

fn of_git(call: &Call) -> Kind {
    let Some((at, subcommand)) = call.operands().next() else { return Kind::Report };
    let rest = &call.arguments[at + 1..];
    let sets_layout = |word: &String| {
        word.starts_with("--format") || word.starts_with("--pretty") || is_among("--short -s -sb -z", word)
    };
    match subcommand {
        "grep" => Kind::Matches,
        "diff" | "cat-file" | "blame" | "config" | "ls-tree" | "rev-list" | "for-each-ref" | "format-patch" => {
            Kind::Data
        }
        "show" if rest.iter().any(|word| !word.starts_with('-') && word.contains(':')) => Kind::Data,
        "show" | "log" | "status" | "ls-files" if rest.iter().any(sets_layout) => Kind::Data,
        _ => Kind::Report,
    }
}
