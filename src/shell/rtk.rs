//! Whether rtk's rewriting of a command still means what the command did.

use super::command::Command;
use super::kind::{self, Kind};
use super::steps::Step;

/// Under these names rtk 1.1.0 runs something else: its own search, which skips ignored files, `./mvnw`,
/// `bundle exec` or `npx`.
const REPLACED: &str = "find mvn rspec rubocop rake playwright";

/// True if `answer` only puts `rtk` before programs whose report goes straight to the model.
pub fn keeps_meaning(command: &str, answer: &str) -> bool {
    let without_rtk = |text: &str| text.replace("rtk ", "").split_whitespace().collect::<Vec<_>>().join(" ");
    if without_rtk(command) != without_rtk(answer) {
        return false;
    }
    let command = Command::parse(command);
    let answer = Command::parse(answer);
    let before = command.steps("/");
    let after = answer.steps("/");
    command.is_sound()
        && !command.kind().is_data()
        && before.len() == after.len()
        && before
            .iter()
            .zip(&after)
            .all(|(before, after)| is_unchanged(before, after) || is_only_filtered(before, after))
}

fn words_of<'a>(step: &Step<'a>) -> Option<(&'a str, &'a [String])> {
    step.stage.call().map(|call| (call.word.as_str(), call.arguments.as_slice()))
}

fn is_unchanged(before: &Step, after: &Step) -> bool {
    before.stage.wrappers == after.stage.wrappers && words_of(before) == words_of(after)
}

fn is_only_filtered(before: &Step, after: &Step) -> bool {
    let place = before.place;
    words_of(before) == words_of(after)
        && !(place.is_diverted || place.is_fed || place.is_background)
        && before.stage.call().is_some_and(|call| !call.is(REPLACED))
        && matches!(kind::of_stage(before.stage), Some(Kind::Report | Kind::Matches))
}
