//! Runs filters over a document. Each finds its own lines, so one output can hold a lint, a build and a test run.

use super::definition::Source;
use super::loaded::{Filter, Patterns};
use crate::Result;
use crate::compact::command::Command;
use crate::compact::document::{Document, Protection, Rule};
use crate::compact::parsers::{Claim, Claims, Format, diagnostics, frames};
use crate::compact::pattern::{Pattern, raises_alarm};
use crate::compact::settings::Settings;
use crate::compact::stage::Stage;

/// Whoever runs this few tests wants to see which ran.
const FEW_PASSES: usize = 10;
const FEW_SELECTED_PASSES: usize = 40;

/// With `keeps_few_passes` off, a short example shows what a long run would lose.
pub fn apply(
    document: &mut Document,
    filters: &[&Filter],
    command: &Command,
    settings: &Settings,
    keeps_few_passes: bool,
) -> Result<()> {
    let filters = filters.iter().map(|&filter| Ok((filter, filter.patterns()?))).collect::<Result<Vec<_>>>()?;
    let enabled: Vec<_> = filters.iter().filter(|(filter, _)| settings.is_on(filter.stage())).collect();
    let mut claims = Claims::new(document);
    enabled.iter().for_each(|(filter, patterns)| claim_lines(&mut claims, filter, patterns));
    for (filter, patterns) in enabled {
        let parsers = filter.definition.parsers.iter();
        parsers.for_each(|parser| parser.run(&mut claims, filter.stage(), &filter.name));
        if keeps_few_passes && !patterns.passes.is_empty() {
            let selects = |text: &&str| patterns.selection.is_match(text);
            let is_selection = command.picks_lines
                || command.names_tests()
                || selects(&command.text)
                || claims.lines.iter().any(selects);
            claims.keep_passes_if_few(if is_selection { FEW_SELECTED_PASSES } else { FEW_PASSES });
        }
        if !patterns.suites.is_empty() || !patterns.starts.is_empty() {
            claims.rule =
                claims.document.rule(filter.stage(), format!("{} empty heading", filter.name), Protection::Open);
            claims.drop_empty_suites(&patterns.suites);
            claims.drop_empty_starts(&patterns.starts);
        }
    }
    claims.settle();

    let formats: Vec<Format> = filters.iter().filter_map(|(filter, _)| filter.definition.diagnostics).collect();
    diagnostics::fold(document, formats, settings);
    if settings.is_on(Stage::Frames) {
        let of_all = |pattern: fn(&Patterns) -> &Pattern| -> Vec<&Pattern> {
            filters.iter().map(|(_, patterns)| pattern(patterns)).filter(|pattern| !pattern.is_empty()).collect()
        };
        frames::fold(document, &of_all(|all| &all.runtime_frames), &of_all(|all| &all.library_frames));
    }
    Ok(())
}

/// Comes before any stage, and holds even if the filter's own is switched off.
pub fn protect(document: &mut Document, filters: &[&Filter]) -> Result<()> {
    for filter in filters {
        protect_lines(document, filter.patterns()?);
        filter.definition.parsers.iter().for_each(|parser| parser.protect(document));
    }
    Ok(())
}

fn protect_lines(document: &mut Document, patterns: &Patterns) {
    let lines = document.lines;
    for [start, end] in &patterns.details {
        let mut at = 0;
        while let Some(heading) = (at..lines.len()).find(|&at| start.is_match(lines[at])) {
            at = lines.end_of(heading + 1, |line| !end.is_match(line));
            document.protect(heading + 1..at, Protection::Quoted);
        }
    }
    if !patterns.keep.is_empty() {
        let kept = lines.numbered().filter(|(_, line)| patterns.keep.is_match(line));
        kept.for_each(|(at, _)| document.protect(at..at + 1, Protection::Pinned));
    }
}

/// One key of a filter, with a rule for each of its patterns.
struct Key<'f> {
    pattern: &'f Pattern,
    rules: Vec<Rule>,
}

impl Key<'_> {
    fn rule_for(&self, line: &str) -> Option<Rule> {
        self.pattern.which(line).map(|alternative| self.rules[alternative])
    }
}

fn claim_lines<'f>(claims: &mut Claims, filter: &Filter, patterns: &'f Patterns) {
    let mut key = |name: &str, pattern: &'f Pattern, sources: &[Source], reach| {
        let rule = |source| claims.document.rule(filter.stage(), format!("{} {name}", filter.place_of(source)), reach);
        Key { pattern, rules: sources.iter().map(rule).collect() }
    };
    let file = &filter.definition;
    let noise = key("noise", &patterns.noise, &file.noise, Protection::Open);
    let progress = key("progress", &patterns.progress, &file.progress, Protection::Open);
    let passes = key("passes", &patterns.passes, &file.passes, Protection::Open);
    let mention = key("mention", &patterns.mention, &file.mention, Protection::Open);
    let trim = key("trim", &patterns.trim, &file.trim, Protection::Quoted);
    let stock = key("stock", &patterns.stock, &file.stock, Protection::Quoted);
    let failure = key("failure", &patterns.failure, &file.failure, Protection::Quoted);
    if [&noise, &progress, &passes, &mention, &trim, &stock, &failure].iter().all(|key| key.rules.is_empty()) {
        return;
    }

    let last = claims.lines.last_with_text();
    for (at, line) in claims.lines.numbered() {
        if claims.get(at) != Claim::None || claims.document.shown(at).is_none() {
            continue;
        }
        let plain = |key: &Key, claim| Some((claim, key.rule_for(line)?));
        let named = |key: &Key| Some((key.rule_for(line)?, key.pattern.group(line).unwrap_or(line)));
        let found = plain(&trim, Claim::Noise)
            .or_else(|| plain(&noise, Claim::Noise))
            .or_else(|| plain(&progress, Claim::Noise).filter(|_| at != last && !raises_alarm(line)))
            .or_else(|| plain(&passes, Claim::Pass))
            .or_else(|| named(&failure).map(|(rule, name)| (Claim::Failure(name), rule)))
            .or_else(|| named(&mention).map(|(rule, name)| (Claim::Mention(name), rule)))
            .or_else(|| plain(&stock, Claim::Source));
        if let Some((claim, rule)) = found {
            claims.rule = rule;
            claims.set(at, claim);
        }
    }
}
