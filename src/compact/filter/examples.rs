//! Runs a filter's own examples, with no other filter and no threshold of size.

use bumpalo::Bump;

use super::apply::{apply, protect};
use super::library::applies;
use super::loaded::Filter;
use crate::Result;
use crate::compact::command::Command;
use crate::compact::document::Document;
use crate::compact::settings::Settings;

/// What one example should give, and what it gave.
pub struct ExampleResult {
    pub name: String,
    pub expected: String,
    pub actual: String,
    /// False if none of the filter's signs is in the input.
    pub is_recognised: bool,
}

/// One result for each example, in order.
pub fn run_examples(filter: &Filter) -> Result<Vec<ExampleResult>> {
    let mut results = Vec::new();
    for (index, example) in filter.definition.examples.iter().enumerate() {
        // A file saved on Windows has its line ends in the examples too.
        let input = example.input.replace("\r\n", "\n");
        let expected = example.output.replace("\r\n", "\n");
        let arena = Bump::new();
        let command = Command::read(example.command.as_deref().unwrap_or_default());
        let mut document = Document::new(&arena, &input, 1);
        let is_recognised = applies(filter, &input, &command);
        if is_recognised {
            protect(&mut document, &[filter])?;
            apply(&mut document, &[filter], &command, &Settings::default(), false)?;
        }
        results.push(ExampleResult {
            name: example.name.clone().unwrap_or_else(|| format!("example {}", index + 1)),
            expected: expected.trim_matches('\n').into(),
            actual: document.render().0,
            is_recognised,
        });
    }
    Ok(results)
}
