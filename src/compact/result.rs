//! Decides how long a result may be and whether a cut is worth making, and stores the original.

use bumpalo::Bump;

use super::command::Command;
use super::document::Document;
use super::envelope::{self, Size};
use super::full_output::FullOutput;
use super::pieces;
use super::pipeline::Pipeline;
use super::request::{Compacted, Request, Saving};
use super::seal::{Sealer, WORTHWHILE_SAVING};
use super::settings::Settings;
use super::stage::Stage;
use crate::action::Tool;
use crate::session::Ending;
use crate::shell::Kind;
use crate::store::{Handle, Store};
use crate::text::cut::{char_count, head};
use crate::{Cancel, Result};

/// What we may show of a command's full-output file even if pi showed less, as it does after one huge line.
const SMALLEST_VIEW: usize = 4_000;
/// pi shows this much of a command's output. Failures may take a result past the limit, but no further.
const PIS_LIMIT: usize = 50 * 1024;
/// Within the limit, a cut also has to save one part in this many of the output.
const WORTHWHILE_SHARE: usize = 10;

/// Compacts one tool result. With no `store` it is a dry run: the same text, and nothing written.
/// An error means that the original could not be stored, and the caller keeps it as it is.
pub fn compact(request: &Request, settings: &Settings, store: Option<&Store>, cancel: &Cancel) -> Result<Compacted> {
    settings.check()?;
    let plain = envelope::with_status(request.text, request.exit_code);
    let before = char_count(&plain);
    let unchanged = || Compacted { text: plain.to_string(), before, after: before, ..Compacted::default() };
    let command = command_of(request);
    let ending = Ending::of(&plain);
    let max_chars = if settings.truncate.enabled { settings.truncate.max_chars } else { usize::MAX };
    if !settings.enabled || command.kind == Kind::Raw {
        return Ok(unchanged());
    }

    let arena = Bump::new();
    let sealer = Sealer {
        path_in: store.filter(|_| request.marker_gives_path),
        advice: if request.tells_of_raw { envelope::raw_advice(request.tool) } else { "" },
        ending: &plain[ending.body.len()..],
        before,
        lists_cuts: request.explain,
    };
    // `closing` characters follow the document, and with them the result never passes `most`.
    let pipeline = |most: usize, closing: usize| Pipeline {
        settings,
        command: &command,
        filters: request.filters,
        budget: most.min(max_chars).saturating_sub(closing),
        ceiling: most.min(max_chars.max(PIS_LIMIT)).saturating_sub(closing),
        has_failed: request.has_failed || ending.status.is_some(),
        cancel,
    };

    if let Some(file) =
        envelope::full_output_of(&ending, request.tool, request.temp_dir).as_deref().and_then(FullOutput::open)
    {
        let sealer = Sealer { ending: ending.status_line, ..sealer };
        // A script chooses how much of its output it wants to see.
        let most = if ending.ends().is_some() { before } else { before.max(SMALLEST_VIEW) };
        // Many short lines make pi cut an output that is smaller than that.
        let most = most.min(file.chars_up_to(most)? + char_count(ending.status_line));
        let notice = file.notice().unwrap_or_default();
        let pipeline = pipeline(most, sealer.chars(Size::LONGEST) + char_count(&notice));
        let (document, chars) = file.read(&arena, &pipeline)?;
        let (text, size) = shown(&document, chars, pipeline.ceiling);
        return Ok(sealer.seal(&document, &(text + notice.trim_end()), size, file.stow(store)?));
    }
    if before <= max_chars.max(PIS_LIMIT) && envelope::is_marked(ending.body) {
        return Ok(unchanged());
    }

    let chars = char_count(ending.body);
    let uncoloured = pipeline(before, 0).without_colour(ending.body);
    let colour_chars = if uncoloured.len() == ending.body.len() { 0 } else { chars - char_count(&uncoloured) };
    let baseline = before - colour_chars;
    let pipeline = pipeline(baseline, sealer.chars(Size::LONGEST));
    let is_oversized = baseline.saturating_sub(WORTHWHILE_SAVING) > max_chars;
    let document = if is_oversized && pieces::has_too_many_lines(ending.body) {
        // Reading from memory cannot fail.
        pieces::compact(&arena, &pipeline, pieces::split(ending.body.as_bytes()).flatten().map(Ok))?.0
    } else {
        pipeline.run(&arena, ending.body, 1, is_oversized)?
    };
    let (text, size) = shown(&document, chars, if is_oversized { pipeline.ceiling } else { usize::MAX });
    let saving = baseline.saturating_sub(char_count(&text) + sealer.chars(size));
    let least_saving = if is_oversized { 0 } else { (chars - colour_chars) / WORTHWHILE_SHARE };
    if saving >= least_saving.max(WORTHWHILE_SAVING) {
        let original = ending.body.as_bytes();
        let handle = store.map_or_else(|| Ok(Handle::of(original)), |store| store.put(original))?;
        return Ok(sealer.seal(&document, &text, size, handle));
    }
    if colour_chars == 0 {
        return Ok(unchanged());
    }
    Ok(Compacted {
        text: format!("{uncoloured}{}", sealer.ending),
        before,
        after: baseline,
        stages: vec![Saving { name: Stage::Ansi, saved: colour_chars as i64 }],
        ..Compacted::default()
    })
}

fn command_of<'a>(request: &Request<'a>) -> Command<'a> {
    let mut command = Command::read(request.command.unwrap_or_default());
    command.kind = match (request.tool.map_or(Tool::Bash, Tool::named), command.kind) {
        (_, Kind::Raw) | (Tool::Read, _) => Kind::Raw,
        (Tool::Grep, _) => Kind::Matches,
        // Nothing says what a server sent or a script printed, so it is exact until it passes the limit.
        (Tool::Script | Tool::Mcp, _) => Kind::Mixed,
        (_, Kind::Report | Kind::Matches) if request.filtered_by_rtk => Kind::Filtered,
        (_, Kind::File | Kind::Mixed) if request.filtered_by_rtk => Kind::Data,
        (_, kind) => kind,
    };
    command
}

/// The document's text, and how much of an original of `chars` characters it shows.
fn shown(document: &Document, chars: usize, most_chars: usize) -> (String, Size) {
    let (text, lines) = document.render();
    // The ranking keeps to the limit, unless a long path in the marker leaves no room for one line.
    let text = head(&text, most_chars).to_owned();
    let mut stages = document.savings().map(|(stage, _)| stage).filter(|&stage| stage != Stage::Ansi).peekable();
    let is_regrouped = stages.peek().is_some() && stages.all(|stage| stage == Stage::Search);
    let size = match document.line_count() {
        all if lines < all => Size::Lines(lines, all),
        all if is_regrouped => Size::Regrouped(all),
        _ => Size::Characters(char_count(&text), chars),
    };
    (text, size)
}
