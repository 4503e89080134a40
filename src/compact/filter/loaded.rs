//! One filter, read and checked. Its patterns compile when its tool is first seen.

use std::sync::OnceLock;

use super::definition::{Definition, FilterStage, Source};
use crate::compact::command::Command;
use crate::compact::pattern::Pattern;
use crate::compact::stage::Stage;
use crate::{Error, Result};

const VERSION: u32 = 1;
/// These three bound the time and memory that compiling a user's filter takes.
pub const MOST_BYTES: usize = 64_000;
const MOST_PATTERNS: usize = 200;
const LONGEST_PATTERN: usize = 1_000;

/// A filter's file, parsed and checked.
pub struct Filter {
    /// The file's name or path, for messages.
    pub name: String,
    pub(super) definition: Definition,
    text: String,
    patterns: OnceLock<std::result::Result<Patterns, String>>,
}

/// The compiled form of the keys of the same names.
pub(super) struct Patterns {
    pub keep: Pattern,
    pub noise: Pattern,
    pub progress: Pattern,
    pub passes: Pattern,
    pub selection: Pattern,
    pub failure: Pattern,
    pub mention: Pattern,
    pub stock: Pattern,
    pub suites: Pattern,
    pub starts: Pattern,
    pub trim: Pattern,
    pub runtime_frames: Pattern,
    pub library_frames: Pattern,
    pub details: Vec<[Pattern; 2]>,
}

impl Filter {
    /// Reads a filter and compiles its patterns. An error gives the name, the line and the cause.
    pub fn load(name: &str, text: &str) -> Result<Self> {
        let filter = Self::parse(name, text)?;
        filter.patterns()?;
        Ok(filter)
    }

    pub(super) fn parse(name: &str, text: &str) -> Result<Self> {
        let fault = |offset: usize, cause: &str| Error::invalid(format!("{name}:{}: {cause}", line_at(text, offset)));
        if text.len() > MOST_BYTES {
            return Err(Error::invalid(format!("{name}: a filter may have at most {MOST_BYTES} bytes")));
        }
        let definition: Definition = toml::from_str(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            // Text that was pasted from a web page has these, and no editor shows them.
            let is_pasted = text.lines().nth(line_at(text, offset) - 1).is_some_and(|line| line.contains('\u{a0}'));
            let hint = if is_pasted { " (the line has a no-break space)" } else { "" };
            fault(offset, &format!("{}{hint}", error.message().replace("expected u32", "expected a number")))
        })?;
        if *definition.version.get_ref() != VERSION {
            let cause = format!("this pi-stow reads version {VERSION}, not {}", definition.version);
            return Err(fault(definition.version.span().start, &cause));
        }
        if let Some(Source(sign)) = definition.signs.iter().find(|Source(sign)| sign.get_ref().trim().is_empty()) {
            return Err(fault(sign.span().start, "a blank sign would match every output"));
        }
        if definition.signs.is_empty() && definition.programs.is_empty() {
            return Err(fault(0, "it needs `signs` or `programs`, to know its tool's output"));
        }
        Ok(Self { name: name.into(), definition, text: text.into(), patterns: OnceLock::new() })
    }

    pub(super) fn stage(&self) -> Stage {
        match self.definition.stage {
            Some(FilterStage::Build) => Stage::Build,
            Some(FilterStage::Lint) => Stage::Lint,
            Some(FilterStage::Tests) => Stage::Tests,
            Some(FilterStage::Git) => Stage::Git,
            Some(FilterStage::Search) => Stage::Search,
            None => Stage::Filter,
        }
    }

    pub(super) fn signs(&self) -> impl Iterator<Item = &str> {
        self.definition.signs.iter().map(|Source(sign)| sign.get_ref().as_str())
    }

    pub(super) fn is_run_by(&self, command: &Command) -> bool {
        self.definition.programs.iter().any(|program| command.runs(program))
    }

    /// The file and the line of one of its patterns.
    pub(super) fn place_of(&self, Source(source): &Source) -> String {
        format!("{}:{}", self.name, line_at(&self.text, source.span().start))
    }

    pub(super) fn patterns(&self) -> Result<&Patterns> {
        self.patterns.get_or_init(|| self.compile()).as_ref().map_err(|cause| Error::invalid(cause.as_str()))
    }

    fn compile(&self) -> std::result::Result<Patterns, String> {
        let file = &self.definition;
        let mut count = 0;
        let mut compile = |sources: &[Source]| {
            let fault = |source: &Source, cause: String| format!("{}: {cause}", self.place_of(source));
            for source in sources {
                count += 1;
                if count > MOST_PATTERNS {
                    return Err(fault(source, format!("a filter may have at most {MOST_PATTERNS} patterns")));
                } else if source.0.get_ref().len() > LONGEST_PATTERN {
                    return Err(fault(source, format!("a pattern may have at most {LONGEST_PATTERN} bytes")));
                } else if source.0.get_ref().is_empty() {
                    return Err(fault(source, "an empty pattern would match every line".into()));
                }
            }
            Pattern::new(sources.iter().map(|Source(source)| source.get_ref().as_str()))
                .map_err(|error| fault(&sources[error.alternative], format!("bad pattern: {}", error.cause)))
        };
        let mut details = Vec::new();
        for section in &file.details {
            details
                .push([compile(std::slice::from_ref(&section.start))?, compile(std::slice::from_ref(&section.end))?]);
        }
        Ok(Patterns {
            keep: compile(&file.keep)?,
            noise: compile(&file.noise)?,
            progress: compile(&file.progress)?,
            passes: compile(&file.passes)?,
            selection: compile(&file.selection)?,
            failure: compile(&file.failure)?,
            mention: compile(&file.mention)?,
            stock: compile(&file.stock)?,
            suites: compile(&file.suites)?,
            starts: compile(&file.starts)?,
            trim: compile(&file.trim)?,
            runtime_frames: compile(&file.runtime_frames)?,
            library_frames: compile(&file.library_frames)?,
            details,
        })
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count()
}
