//! Reads one session. What ran with pi-stow is billed as it ran, exactly as the footer does. Anything else is replayed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::Analysis;
use super::options::Options;
use super::replay::Replay;
use super::tally::Tally;
use crate::action::Call;
use crate::bill::Bill;
use crate::provider::{Evidence, Model, Terms};
use crate::session::{Body, Entry, Session};
use crate::transcript::{Context, Event, Kind, Output, Scale};
use crate::{Cancel, Result};

pub struct Reading<'a> {
    session: &'a Session,
    options: &'a Options,
    /// The context as it was.
    context: Context,
    /// By the provider's counts.
    recorded: Bill,
    /// The same requests by pi's rules and the chosen model's, so that they compare with the replay's.
    estimated: Bill,
    /// Given up once the session turns out to have run with pi-stow.
    replay: Option<Replay<'a>>,
    tally: Tally,
    open_calls: Vec<Call>,
    /// The recorded models, by id.
    models: FxHashMap<String, Model>,
    /// Those whose cache was written for an hour, as Claude Code has it done.
    with_long_retention: FxHashSet<String>,
    analysis: Analysis,
}

impl<'a> Reading<'a> {
    pub fn new(session: &'a Session, options: &'a Options, cancel: &'a Cancel) -> Self {
        Self {
            session,
            options,
            context: Context::default(),
            recorded: Bill::default(),
            estimated: Bill::default(),
            replay: Some(Replay::new(session.cwd.as_deref().unwrap_or("/"), options, cancel)),
            tally: Tally::default(),
            open_calls: Vec::new(),
            models: FxHashMap::default(),
            with_long_retention: FxHashSet::default(),
            analysis: Analysis::default(),
        }
    }

    /// A malformed line comes as `None` and keeps its position, by which format 1 refers to entries.
    pub fn push(&mut self, entry: Option<&Entry>, is_copy: bool) -> Result<()> {
        self.analysis.malformed_lines += usize::from(entry.is_none());
        let mut event = entry.map(Event::of).unwrap_or_default();
        let is_too_old = self.options.since.is_some_and(|since| event.time.is_none_or(|time| time < since));
        let is_counted = !is_copy && !is_too_old;
        self.recorded.is_muted = !is_counted;
        self.estimated.is_muted = !is_counted;
        self.tally.is_muted = !is_counted;
        match &mut event.kind {
            Kind::Reply(reply) => {
                self.analysis.copied_turns += usize::from(is_copy && !is_too_old);
                self.open_calls.clone_from(&reply.calls);
                if event.charged.is_some_and(|usage| usage.long_cache_write > 0.0) {
                    self.with_long_retention.insert(reply.model.clone());
                }
            }
            Kind::Compaction { first_kept, .. } => self.context.name_by_id(first_kept),
            Kind::StatsCleared => event.kind = Kind::Other,
            _ => {}
        }
        if let Some(Body::Assistant(reply)) = entry.map(|entry| &entry.body)
            && !self.models.contains_key(&*reply.model)
        {
            self.models.insert(reply.model.to_string(), self.options.models.recorded(&reply.provider, &reply.model));
        }

        self.recorded.push(&event, &self.context);
        self.replay.take_if(|_| self.recorded.has_pi_stow);
        let assumed = self.as_assumed(&event);
        self.estimated.push(&assumed, &self.context);
        let cut_chars = self.replay(assumed, entry, is_counted)?;

        let position = self.context.next_position();
        self.context.push(&event);
        self.tally.push(&event, position, self.context.start());
        if let Kind::Output(output) = &event.kind {
            self.count_cut(output, position, cut_chars, is_counted);
        }
        Ok(())
    }

    /// The event without the provider's counts, and with the model and the cache that the user chose.
    fn as_assumed(&mut self, event: &Event) -> Event {
        let mut event = event.clone();
        event.charged = None;
        event.is_fast &= self.options.model.is_none();
        event.time.take_if(|_| self.options.has_ideal_cache);
        match &mut event.kind {
            Kind::CacheWarmed => event.kind = Kind::Other,
            Kind::Reply(reply) => match &self.options.model {
                Some(chosen) => reply.model.clone_from(&chosen.id),
                // The counts of one model say nothing of another's.
                None => self.estimated.scale = self.recorded.scale,
            },
            _ => {}
        }
        event
    }

    /// Returns how many characters output compaction takes out of the event.
    fn replay(&mut self, event: Event, entry: Option<&Entry>, is_counted: bool) -> Result<usize> {
        let model =
            if let Kind::Reply(reply) = &event.kind { self.assumed_model(&reply.model) } else { Model::default() };
        let Some(replay) = &mut self.replay else { return Ok(0) };
        replay.mute(!is_counted);
        let position = self.context.next_position();
        match &event.kind {
            Kind::Reply(_) => {
                let scale = self.estimated.scale.unwrap_or_else(|| Scale::assumed(&self.context));
                let arguments: Vec<String> =
                    entry.into_iter().flat_map(Entry::calls).map(|call| call.pi_arguments().strings()).collect();
                replay.push_reply(event, &arguments.join("\n"), &model, scale, &self.context);
                Ok(0)
            }
            Kind::Output(output) => {
                let call = self.open_calls.iter().find(|call| call.id == output.call_id);
                replay.push_output(event, call, position)
            }
            _ => {
                replay.push_other(event, &self.context);
                Ok(0)
            }
        }
    }

    fn count_cut(&mut self, output: &Output, position: usize, replayed_chars: usize, is_counted: bool) {
        let cut_chars = output.cut.as_ref().map_or(replayed_chars, |cut| cut.before.saturating_sub(output.chars()));
        if cut_chars > 0 && is_counted {
            self.analysis.compacted_results += 1;
            self.analysis.compacted_chars += cut_chars;
        }
        if let Some(call) = self.open_calls.iter().find(|call| call.id == output.call_id && cut_chars == 0) {
            self.tally.add_uncut(position, &call.runs(self.session.cwd.as_deref().unwrap_or("/")), output.chars());
        }
    }

    fn recorded_model(&self, id: &str) -> Model {
        self.models.get(id).cloned().unwrap_or_default()
    }

    fn assumed_model(&self, id: &str) -> Model {
        match &self.options.model {
            Some(chosen) => chosen.clone(),
            None if self.with_long_retention.contains(id) => self.recorded_model(id).with_long_retention(),
            None => self.recorded_model(id),
        }
    }

    fn assumed_terms(&self, id: &str) -> Terms {
        let mut terms = self.assumed_model(id).terms(Evidence::default());
        terms.keeps_prefix |= self.options.has_ideal_cache;
        terms
    }

    pub fn finish(self) -> Analysis {
        let recorded = self.recorded.statement(|id| self.recorded_model(id));
        let estimated = self.estimated.statement_with(|id| self.assumed_terms(id));
        let is_as_recorded = self.options.model.is_none() && !self.options.has_ideal_cache;
        let replayed_turns = if self.replay.is_some() { estimated.requests } else { 0 };
        let compared = match &self.replay {
            Some(replay) => replay.beside(estimated, |id| self.assumed_terms(id)),
            None if is_as_recorded => recorded.clone(),
            None => estimated,
        };
        Analysis { recorded, compared, replayed_turns, shares: self.tally.finish(), ..self.analysis }
    }
}
