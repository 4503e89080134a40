//! What fills the context now, for `/stow context`.

use rustc_hash::FxHashMap;

use crate::action::{Subject, Tool};
use crate::shell::shown_path;
use crate::text::cut::one_line;
use crate::text::escapes::without_escapes;
use crate::text::redact::redact;
use crate::text::tokens::CHARS_PER_TOKEN;
use crate::transcript::{Record, Transcript};

/// Wider than any terminal's row, so that the screen decides where a label ends.
const LABEL_CHARS: usize = 300;

/// What pi puts before the conversation, in characters. A session records the two as one size, and only once a
/// request has been made.
#[derive(Clone, Copy, Debug)]
pub struct Preamble {
    pub prompt_chars: usize,
    pub tools_chars: usize,
}

/// Estimated tokens. They add up to the provider's count of the last request, plus what has come since.
#[derive(Debug)]
pub struct Occupancy {
    pub system_prompt: f64,
    pub tools: f64,
    /// The latest checkpoint, or pi's own summary.
    pub checkpoint: f64,
    /// Prompts and replies, with their thinking and calls.
    pub messages: f64,
    pub results: f64,
    /// The results again, the largest first.
    pub sources: Vec<Source>,
    /// The turns that a checkpoint made now would leave as they are, and those that it would replace.
    pub kept_turns: usize,
    pub dropped_turns: usize,
}

/// The results of one file, command or query.
#[derive(Debug, Default)]
pub struct Source {
    /// One printable line, with secrets hidden.
    pub label: String,
    pub results: usize,
    /// Those of them that a checkpoint made now would replace.
    pub dropped_results: usize,
    pub tokens: f64,
}

/// `first_kept` is the id of the first entry that a checkpoint made now would keep, if it would keep any.
pub fn measure(transcript: &Transcript, preamble: Preamble, first_kept: Option<&str>) -> Occupancy {
    let context = &transcript.context;
    let tokens_per_char = match context.chars() {
        0 => 1.0 / CHARS_PER_TOKEN as f64,
        chars => transcript.tokens() / chars as f64,
    };
    let tokens = |chars: usize| chars as f64 * tokens_per_char;

    let given_chars = preamble.prompt_chars + preamble.tools_chars;
    let preamble_tokens = tokens(if context.model().is_some() { context.system_chars() } else { given_chars });
    let tools = preamble_tokens * preamble.tools_chars as f64 / given_chars.max(1) as f64;

    let kept_from = first_kept.and_then(|id| context.position_of(id)).unwrap_or(usize::MAX);
    let dropped_turns = context.turns().partition_point(|turn| turn.position < kept_from);
    let sources = sources_in(transcript, kept_from, tokens_per_char);
    let results: f64 = sources.iter().map(|source| source.tokens).sum();
    let conversation_chars = context.chars_between(0, usize::MAX);
    Occupancy {
        system_prompt: preamble_tokens - tools,
        tools,
        checkpoint: tokens(context.chars() - context.system_chars() - conversation_chars),
        messages: (tokens(conversation_chars) - results).max(0.0),
        results,
        sources,
        kept_turns: context.turns().len() - dropped_turns,
        dropped_turns,
    }
}

fn sources_in(transcript: &Transcript, kept_from: usize, tokens_per_char: f64) -> Vec<Source> {
    let context = &transcript.context;
    let mut by_name: FxHashMap<String, Source> = FxHashMap::default();
    for (&position, record) in transcript.results.records.range(context.start()..) {
        let source = by_name.entry(name_of(record, &transcript.cwd)).or_default();
        source.results += 1;
        source.dropped_results += usize::from(position < kept_from);
        source.tokens += context.chars_between(position, position + 1) as f64 * tokens_per_char;
    }
    let labelled = by_name.into_iter().map(|(name, source)| Source { label: label_of(&name), ..source });
    let mut sources: Vec<Source> = labelled.collect();
    sources.sort_by(|a, b| b.tokens.total_cmp(&a.tokens).then_with(|| a.label.cmp(&b.label)));
    sources
}

/// The same for all reads and edits of a file, and for all runs of a command.
fn name_of(record: &Record, cwd: &str) -> String {
    let tool = &record.name;
    match &record.subject {
        Subject::Command(command) => format!("$ {command}"),
        Subject::Path(path) if matches!(record.tool, Tool::Read | Tool::Edit | Tool::Write) => {
            shown_path(path, cwd).to_owned()
        }
        Subject::Path(path) => format!("{tool} {}", shown_path(path, cwd)),
        Subject::Topic(text, _) | Subject::Arguments(text) => format!("{tool} {text}"),
    }
}

/// `name` as one printable line, with secrets hidden.
pub fn label_of(name: &str) -> String {
    one_line(&redact(&without_escapes(name.into())), LABEL_CHARS)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::transcript::testing::Branch;

    const PREAMBLE: Preamble = Preamble { prompt_chars: 3_000, tools_chars: 1_000 };

    fn total(occupancy: &Occupancy) -> f64 {
        occupancy.system_prompt + occupancy.tools + occupancy.checkpoint + occupancy.messages + occupancy.results
    }

    fn rows(occupancy: &Occupancy) -> Vec<(&str, usize, usize)> {
        occupancy.sources.iter().map(|source| (source.label.as_str(), source.results, source.dropped_results)).collect()
    }

    #[test]
    fn a_new_session_holds_the_prompt_and_the_tools() {
        let occupancy = measure(&Branch::new().transcript, PREAMBLE, None);
        assert_eq!((occupancy.system_prompt, occupancy.tools, total(&occupancy)), (750.0, 250.0, 1_000.0));
    }

    #[test]
    fn results_are_grouped_and_the_parts_add_up_to_the_providers_count() {
        let mut branch = Branch::new();
        branch.message(json!({"role": "system", "content": "x".repeat(4_000)}));
        branch.read("src/pay.ts", 100);
        branch.read("/home/me/app/tax.ts", 150);
        let first_kept = branch.prompt("Go on.");
        branch.read("./src/pay.ts", 100);
        branch.bash("deploy \u{1b}[2J--token=hunter22\n  --now", "ok");
        branch.usage = json!({"input": 9_000, "output": 5});
        branch.say("Done.");

        let occupancy = measure(&branch.transcript, PREAMBLE, Some(&first_kept));
        assert_eq!(
            rows(&occupancy),
            [("src/pay.ts", 2, 1), ("tax.ts", 1, 1), ("$ deploy --token=[REDACTED] --now", 1, 0)]
        );
        assert_eq!((occupancy.dropped_turns, occupancy.kept_turns), (2, 3));
        assert!((9_000.0..9_050.0).contains(&total(&occupancy)), "{occupancy:?}");
    }

    #[test]
    fn what_a_checkpoint_replaced_is_gone() {
        let mut branch = Branch::new();
        branch.read("old.ts", 100);
        let first_kept = branch.prompt("Go on.");
        branch.read("new.ts", 10);
        branch.checkpoint(&"x".repeat(2_000), Some(&first_kept));

        let occupancy = measure(&branch.transcript, PREAMBLE, None);
        assert_eq!(rows(&occupancy), [("new.ts", 1, 1)]);
        assert!((500.0..520.0).contains(&occupancy.checkpoint), "{occupancy:?}");
    }
}
