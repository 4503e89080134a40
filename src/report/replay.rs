//! Plays a branch twice, as plain pi and with pi-stow, and prices every request. The model's calls are the
//! recorded ones, but for a read before each edit whose old text has left the context.

use super::analysis::{Analysis, Point};
use super::options::Options;
use super::sight::Sight;
use super::tally::Tally;
use crate::checkpoint::{self, Moment, OnDisk, Situation, Step};
use crate::compact::{self, Request};
use crate::provider::{Evidence, Model, Terms, Tokens};
use crate::session::Entry;
use crate::text::tokens::{CHARS_PER_TOKEN, rounded};
use crate::transcript::{Author, Call, Context, Cut, Event, Kind, OUR_TOOLS_CHARS, Output, Reply, Speaker, Transcript};
use crate::{Cancel, Result};

/// pi's prompt and tools, for sessions from before pi recorded them.
const ASSUMED_SYSTEM_CHARS: usize = 6_000;

pub struct Replay<'a> {
    options: &'a Options,
    cancel: &'a Cancel,
    plain: Context,
    stowed: Transcript,
    tally: Tally,
    sight: Sight,
    open_calls: Vec<Call>,
    /// The model of the latest request, and its terms.
    model: Option<(Model, Terms)>,
    has_new_prompt: bool,
    analysis: Analysis,
}

impl<'a> Replay<'a> {
    pub fn new(cwd: &str, options: &'a Options, cancel: &'a Cancel) -> Self {
        let (plain, tally, sight, open_calls, model, has_new_prompt, analysis) = Default::default();
        let stowed = Transcript::new(cwd, options.protect.clone());
        Self { options, cancel, plain, stowed, tally, sight, open_calls, model, has_new_prompt, analysis }
    }

    /// A malformed line keeps its position, by which format 1 refers to entries.
    pub fn push(&mut self, entry: Option<&Entry>) -> Result<()> {
        self.analysis.malformed_lines += usize::from(entry.is_none());
        let mut event = entry.map(Event::of).unwrap_or_default();
        event.time.take_if(|_| self.options.ideal_cache);
        match &mut event.kind {
            // The replay makes its own changes.
            Kind::Edit { is_ours: true, .. } | Kind::Batch { .. } => event.kind = Kind::Other,
            Kind::Compaction { author: Author::Us(record), .. } if !record.stands_in => event.kind = Kind::Other,
            Kind::Compaction { first_kept, author, .. } => {
                self.plain.name_by_id(first_kept);
                *author = Author::Pi;
            }
            Kind::Reply(reply) => self.request(reply, event.time),
            Kind::Message { speaker: Speaker::User, .. } => self.has_new_prompt = true,
            _ => {}
        }
        let position = self.plain.next_position();
        if let Some(entry) = entry.filter(|entry| entry.role().is_some() && !matches!(event.kind, Kind::Other)) {
            self.sight.add(position, entry.text(|_| true).into_owned());
        }
        if let Kind::Output(output) = &mut event.kind {
            let mut plain = output.clone();
            let call = self.open_calls.iter().find(|call| call.id == output.call_id).cloned().unwrap_or_default();
            match &output.cut {
                // Only the size of what pi-stow cut at the time is at hand.
                Some(cut) => plain.text = " ".repeat(cut.before),
                None => self.compact(output, &call, position)?,
            }
            let saved = plain.chars().saturating_sub(output.chars());
            self.analysis.compacted_results += usize::from(saved > 0);
            self.analysis.compacted_chars += saved;
            if saved == 0 {
                self.tally.add_uncut(position, &call.runs(&self.stowed.cwd), plain.chars());
            }
            self.push_plain(&Event { id: event.id.clone(), time: event.time, kind: Kind::Output(plain) });
        } else {
            self.push_plain(&event);
        }
        self.stowed.push(event);
        Ok(())
    }

    fn push_plain(&mut self, event: &Event) {
        let position = self.plain.next_position();
        self.plain.push(event);
        self.tally.push(event, position, self.plain.start());
        if matches!(event.kind, Kind::Compaction { .. }) {
            self.sight.forget_before(self.plain.start());
        }
    }

    fn compact(&mut self, output: &mut Output, call: &Call, position: usize) -> Result<()> {
        if !matches!(output.tool.as_str(), "bash" | "powershell" | "grep") {
            return Ok(());
        }
        let (command, tool) = (call.command.as_deref(), Some(output.tool.as_str()));
        let request =
            Request { text: &output.text, command, tool, filters: &self.options.filters, ..Request::default() };
        let compacted = compact::compact(&request, &self.options.compaction, None, self.cancel)?;
        if compacted.after < compacted.before {
            self.sight.replace(position, &compacted.text);
            output.cut = Some(Cut { before: compacted.before, after: compacted.after, ..Cut::default() });
            output.text = compacted.text;
        }
        Ok(())
    }

    fn model_for(&mut self, recorded: &str) -> (Model, Terms) {
        let model = match (&self.options.model, self.model.take()) {
            (_, Some(same)) if same.0.id == recorded => return same,
            (Some(chosen), _) => chosen.clone(),
            _ if self.options.ideal_cache => Model::default(),
            _ => Model::listed(recorded).unwrap_or_else(|| Model { id: recorded.to_owned(), ..Model::default() }),
        };
        let keeps_prefix = self.options.ideal_cache.then_some(true);
        let terms = model.terms(Evidence { keeps_prefix, ..Evidence::default() });
        (model, terms)
    }

    /// Prices the request that `reply` answers.
    fn request(&mut self, reply: &mut Reply, now: Option<u64>) {
        let (model, terms) = self.model_for(&reply.model);
        // The recorded usage is of another context.
        let output = reply.output_tokens();
        (reply.usage, reply.lost_reasoning, reply.model) = (None, false, model.id.clone());
        let is_lost = self.plain.model() != Some(&model.id) || self.plain.idle_ms(now) > terms.cache_lifetime_ms;
        if self.options.prunes {
            self.prune(model.clone(), now);
        }
        let assumed = if self.plain.system_chars() == 0 { ASSUMED_SYSTEM_CHARS } else { 0 };
        let tokens = |context: &Context, tools: usize, is_lost: bool| {
            let is_whole_rewrite = context.is_edited() && !terms.keeps_prefix;
            let intact = if is_whole_rewrite { context.system_chars() } else { context.intact_chars() };
            let cached = if is_lost { 0 } else { assumed + tools + intact };
            // Plain pi would have compacted to stay within a window that is smaller than the recorded one.
            let excess = terms.token_limit.map_or(0, |limit| context.chars().saturating_sub(limit * CHARS_PER_TOKEN));
            let fresh = assumed + tools + context.chars() - cached;
            let (cached, fresh) = (cached.saturating_sub(excess), fresh - excess.saturating_sub(cached));
            Tokens { cached: rounded(cached as f64), fresh: rounded(fresh as f64), output }
        };
        let (plain, output_cost) = terms.cost(tokens(&self.plain, 0, is_lost));
        let mut stowed = terms.cost(tokens(&self.stowed.context, OUR_TOOLS_CHARS, is_lost)).0;
        let definitions = stowed - terms.cost(tokens(&self.stowed.context, 0, is_lost)).0;
        if self.read_again(reply, now) {
            stowed += terms.cost(tokens(&self.stowed.context, OUR_TOOLS_CHARS, false)).0;
        }

        let analysis = &mut self.analysis;
        analysis.plain_cost += plain;
        analysis.stowed_cost += stowed;
        analysis.definitions_cost += definitions;
        analysis.output_cost += output_cost;
        if let Some((plain, stowed)) = terms.dollars(plain + output_cost).zip(terms.dollars(stowed + output_cost)) {
            analysis.priced_turns += 1;
            analysis.plain_dollars += plain;
            analysis.stowed_dollars += stowed;
        }
        analysis.turns_behind +=
            usize::from(analysis.stowed_cost - analysis.definitions_cost > analysis.plain_cost + 1.0);
        let stowed = assumed + self.stowed.context.chars() + OUR_TOOLS_CHARS;
        analysis.timeline.push(Point { plain: assumed + self.plain.chars(), stowed });
        self.open_calls.clone_from(&reply.calls);
        self.model = Some((model, terms));
    }

    /// Adds a turn that reads what `reply` edits and can no longer see. Returns whether there is any.
    fn read_again(&mut self, reply: &Reply, time: Option<u64>) -> bool {
        let (mut calls, mut outputs) = (Vec::new(), Vec::new());
        for call in &reply.calls {
            for text in call.replacements.iter().filter_map(|(old, _)| self.sight.look_for(old)) {
                let read = Call::read(&format!("again {}", calls.len()), call.path.as_deref().unwrap_or_default());
                // It may be a search or part of the file, so it is marked as no exact view.
                let cut = Some(Cut::default());
                outputs.push(Output {
                    call_id: read.id.clone(),
                    tool: read.tool.clone(),
                    text,
                    cut,
                    ..Output::default()
                });
                calls.push(read);
            }
        }
        if calls.is_empty() {
            return false;
        }
        self.analysis.rereads += 1;
        let reading = Kind::Reply(Reply { calls, model: reply.model.clone(), ..Reply::default() });
        for kind in [reading].into_iter().chain(outputs.into_iter().map(Kind::Output)) {
            self.stowed.push(Event { time, ..kind.into() });
        }
        true
    }

    fn prune(&mut self, model: Model, now: Option<u64>) {
        let Options { keep_turns, makes_checkpoints: allows_checkpoints, .. } = *self.options;
        let situation = Situation { model, keep_turns, allows_checkpoints, now, ..Situation::default() };
        let moment = if std::mem::take(&mut self.has_new_prompt) { Moment::Prompt } else { Moment::BeforeRequest };
        // The files on this machine say nothing of how they were at the time.
        let write = |first_kept, room| checkpoint::write(&self.stowed, first_kept, room, &|_| OnDisk::Unknown);
        match checkpoint::plan(&self.stowed, moment, &situation, &write) {
            Some(Step::AskForNote) => self.stowed.push(Kind::NoteRequest.into()),
            Some(Step::Checkpoint(checkpoint)) => {
                self.analysis.checkpoints += 1;
                self.stowed.push(checkpoint.event());
                let first_kept = checkpoint.first_kept_id.and_then(|id| self.plain.position_of(&id));
                self.sight.summarise(first_kept.unwrap_or(self.plain.next_position()), checkpoint.summary);
            }
            None => {}
        }
    }

    pub fn finish(self) -> Analysis {
        let [roles, tools, commands] = self.tally.finish();
        let (edits, edits_in_view) = (self.sight.in_plain_view, self.sight.in_stowed_view);
        Analysis { roles, tools, commands, edits, edits_in_view, ..self.analysis }
    }
}
