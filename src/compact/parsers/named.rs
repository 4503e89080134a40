//! The parsers by the names that filters give them.

use serde::Deserialize;

use super::claims::Claims;
use super::{
    apt, behave, bundle, cargo, code_frame, compiler_commands, coverage, git_log, go, go_prints, listing, mocha,
    nextest, node, paths, pip, playwright, pytest, rspec, tap, unittest, vitest,
};
use crate::compact::document::Document;
use crate::compact::document::Protection::{Exact, Open, Quoted};
use crate::compact::stage::Stage;

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Parser {
    Apt,
    Behave,
    Bundle,
    CargoTest,
    CodeFrame,
    CompilerCommands,
    Coverage,
    GitLog,
    GoTest,
    LongListing,
    Mocha,
    Nextest,
    NodeTest,
    Paths,
    Pip,
    Playwright,
    Pytest,
    Rspec,
    Tap,
    Unittest,
    Vitest,
}

impl Parser {
    /// Protects a failure's output, where no pair of patterns can mark it off.
    pub fn protect(self, document: &mut Document) {
        if let Self::GoTest = self {
            go_prints::protect(document);
        }
    }

    pub fn run(self, claims: &mut Claims, stage: Stage, filter: &str) {
        // A parser reaches into a failure's details only if it knows its own tool's lines there.
        let (read, reach): (fn(&mut Claims), _) = match self {
            Self::Apt => (apt::read, Open),
            Self::Behave => (behave::read, Open),
            Self::Bundle => (bundle::read, Open),
            Self::CargoTest => (cargo::read, Quoted),
            Self::CodeFrame => (code_frame::read, Quoted),
            Self::CompilerCommands => (compiler_commands::read, Open),
            Self::Coverage => (coverage::read, Open),
            Self::GitLog => (git_log::read, Exact),
            Self::GoTest => (go::read, Quoted),
            Self::LongListing => (listing::read, Open),
            Self::Mocha => (mocha::read, Open),
            Self::Nextest => (nextest::read, Quoted),
            Self::NodeTest => (node::read, Open),
            Self::Paths => (paths::read, Open),
            Self::Pip => (pip::read, Open),
            Self::Playwright => (playwright::read, Open),
            Self::Pytest => (pytest::read, Quoted),
            Self::Rspec => (rspec::read, Open),
            Self::Tap => (tap::read, Quoted),
            Self::Unittest => (unittest::read, Open),
            Self::Vitest => (vitest::read, Open),
        };
        claims.rule = claims.document.rule(stage, format!("{filter} parser {self:?}"), reach);
        read(claims);
    }
}
