//! Turns a branch's events into the items of its bill.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::account::Account;
use super::item::{Gap, Item, PlainRequest, Request};
use super::statement::{Comparison, Statement};
use crate::action::{Call, Tool};
use crate::provider::{Cause, Evidence, Model, Terms, Wait};
use crate::text::tokens::estimate;
use crate::transcript::{Author, Context, Event, Kind, Output, Reply, Scale, Speaker, Transcript, handle_in};

/// pi's summariser is given this much of each result.
const SUMMARISED_RESULT_CHARS: usize = 2_000;

/// What has happened since the last request. Sizes are in characters.
#[derive(Debug, Default)]
struct Interval {
    /// All that entered the context, and the part of it that plain pi would not have had.
    added: usize,
    ours: usize,
    /// What output compaction kept out.
    cut: usize,
    /// What pi's summariser would not be given.
    past_result_starts: usize,
    change: Option<Cause>,
    has_compaction: bool,
    has_our_change: bool,
    wait: Wait,
    /// The calls that write a note, or get back what pi-stow took out.
    fetches: Vec<String>,
    /// The times at which the last request was sent and the cache was last used, and that of the latest entry.
    sent_at: Option<u64>,
    used_at: Option<u64>,
    reached: Option<u64>,
}

/// The account that [`Bill::so_far`] goes on with, so that asking at every turn does not price every turn again.
#[derive(Debug, Default)]
struct Running {
    terms: Option<Terms>,
    account: Account,
    statement: Statement,
    items: usize,
}

/// The requests of one branch.
#[derive(Debug, Default)]
pub struct Bill {
    /// Each with whether it is in the statement.
    items: Vec<(Item, bool)>,
    /// While this is set, new items stay out of the statement. They still shape the context and the cache.
    pub is_muted: bool,
    /// As last measured. The report sets it for requests that it makes up.
    pub scale: Option<Scale>,
    /// Whether pi-stow has changed anything on the branch.
    pub has_pi_stow: bool,
    interval: Interval,
    turns: usize,
    last_model: Option<String>,
    last_prompt: f64,
    our_tools: BTreeMap<&'static str, usize>,
    last_tools_tokens: f64,
    token_limit: Option<usize>,
    /// The position at which each file was last read, while plain pi would have that in view.
    reads: FxHashMap<String, usize>,
    running: Mutex<Running>,
}

impl Bill {
    /// Gives `event` to the bill and to the transcript of its branch.
    pub fn follow(&mut self, event: Event, transcript: &mut Transcript) {
        self.push(&event, &transcript.context);
        transcript.push(event);
    }

    /// `context` does not have `event` yet.
    pub fn push(&mut self, event: &Event, context: &Context) {
        let usage = event.charged;
        match &event.kind {
            Kind::Reply(reply) => self.add_request(event, reply, context),
            Kind::Output(output) => self.note_output(output),
            Kind::Message { speaker: Speaker::User, .. } => self.interval.wait = Wait::ForUser,
            Kind::Aside { chars, .. } => {
                self.interval.ours += chars;
                self.has_pi_stow = true;
            }
            Kind::System { changes_tools, our_tools, .. } => {
                self.our_tools.extend(our_tools.iter().copied());
                self.note_change(if *changes_tools { Cause::Tools } else { Cause::SystemPrompt });
            }
            Kind::Edit { is_ours, .. } => self.note_change(if *is_ours { Cause::Batch } else { Cause::Edit }),
            Kind::Compaction { author, .. } => self.note_compaction(author),
            Kind::CacheWarmed => self.interval.used_at = event.time,
            Kind::StatsCleared => self.items.iter_mut().for_each(|(_, is_shown)| *is_shown = false),
            _ => {}
        }
        match (&event.kind, usage) {
            (Kind::Reply(_), _) | (_, None) => {}
            (Kind::CacheWarmed, Some(usage)) => self.add(Item::Refresh(usage)),
            (_, Some(usage)) => self.add(Item::Aside(usage)),
        }
        self.interval.added += event.chars().unwrap_or(0);
        self.interval.reached = self.interval.reached.max(event.time);
    }

    fn add(&mut self, item: Item) {
        self.items.push((item, !self.is_muted));
    }

    fn note_change(&mut self, cause: Cause) {
        self.interval.change = Some(self.interval.change.map_or(cause, |other| other.min(cause)));
        self.interval.has_our_change |= cause.is_ours();
        self.has_pi_stow |= cause.is_ours();
    }

    fn note_output(&mut self, output: &Output) {
        self.interval.past_result_starts += output.chars().saturating_sub(SUMMARISED_RESULT_CHARS);
        if self.interval.fetches.contains(&output.call_id) {
            self.interval.ours += output.chars();
        } else if let Some(cut) = &output.cut {
            self.interval.cut += cut.before.saturating_sub(output.chars());
            self.has_pi_stow = true;
        }
    }

    fn note_compaction(&mut self, author: &Author) {
        if let Author::Us(record) = author {
            self.add(Item::Checkpoint);
            self.token_limit = record.token_limit;
            self.note_change(Cause::Checkpoint);
            if !record.stands_in {
                return;
            }
        }
        self.note_change(Cause::Summary);
        self.interval.has_compaction = true;
        self.reads.clear();
    }

    fn add_request(&mut self, event: &Event, reply: &Reply, context: &Context) {
        let usage = event.charged;
        if let Some(usage) = usage {
            self.scale = Some(Scale::measured(self.scale, context, usage.prompt()));
        }
        let scale = self.scale.unwrap_or_else(|| Scale::assumed(context));
        let prompt = usage.map_or_else(|| scale.prompt_tokens(context, context.chars()), |usage| usage.prompt());
        if self.last_model.replace(reply.model.clone()).is_some_and(|last| last != reply.model) {
            self.note_change(Cause::Model);
        }
        let interval = std::mem::take(&mut self.interval);

        let fetches = self.fetches_in(reply, context);
        let is_detour = !fetches.is_empty() && fetches.len() == reply.calls.len();
        let note_chars = reply.calls.iter().filter(|call| call.tool == Tool::Note).map(|call| call.chars).sum();
        let output = usage.map_or_else(|| reply.output_tokens(), |usage| usage.output);
        let added = scale.tokens(interval.added);
        let our_tools = estimate(self.our_tools.values().sum()) as f64;
        // The provider's counts say best what the context gained, unless we also took something out.
        let gained = if interval.has_our_change { added } else { prompt - self.last_prompt };
        let only_ours = scale.tokens(interval.ours) + (our_tools - self.last_tools_tokens);

        self.turns += 1;
        self.add(Item::Request(Request {
            model: reply.model.clone(),
            turn: self.turns,
            usage,
            is_fast: event.is_fast,
            prompt,
            output,
            added,
            intact: scale.prompt_tokens(context, context.intact_chars()),
            system: scale.prompt_tokens(context, context.system_chars()),
            change: interval.change,
            follows_compaction: interval.has_compaction,
            gap: interval.gap(),
            plain: PlainRequest {
                growth: gained + scale.tokens(interval.cut) - only_ours,
                summarisable: added - scale.tokens(interval.past_result_starts),
                our_tools,
                note: scale.tokens(note_chars).min(output),
                is_detour,
                token_limit: self.token_limit,
            },
        }));
        self.last_prompt = prompt;
        self.last_tools_tokens = our_tools;
        self.interval = Interval {
            ours: if is_detour { event.chars().unwrap_or(0) } else { note_chars },
            wait: if reply.calls.is_empty() { Wait::ForUser } else { Wait::ForTools },
            fetches,
            sent_at: interval.reached,
            used_at: interval.reached,
            ..Interval::default()
        };
    }

    /// The calls that plain pi would not have needed. A search of the project cannot be told from any other.
    fn fetches_in(&mut self, reply: &Reply, context: &Context) -> Vec<String> {
        let mut is_fetch = |call: &&Call| match (call.tool, &call.path) {
            (Tool::Recall | Tool::Note, _) => true,
            _ if handle_in(call).is_some() => true,
            (Tool::Read, Some(path)) => {
                let earlier = self.reads.insert(path.clone(), context.next_position());
                earlier.is_some_and(|position| position < context.start())
            }
            _ => false,
        };
        let fetches = reply.calls.iter().filter(&mut is_fetch).map(|call| call.id.clone()).collect();
        if self.has_pi_stow { fetches } else { Vec::new() }
    }

    /// Whether the branch records pi-stow's tools.
    pub fn has_our_tools(&self) -> bool {
        !self.our_tools.is_empty()
    }

    /// The figures since the user last cleared them. `model_of` is asked once for each model's id.
    pub fn statement(&self, model_of: impl Fn(&str) -> Model) -> Statement {
        self.statement_with(|id| model_of(id).terms(Evidence { is_caching: Some(true), ..Evidence::default() }))
    }

    /// The same, on any terms.
    pub fn statement_with(&self, terms_of: impl Fn(&str) -> Terms) -> Statement {
        let mut known: FxHashMap<&str, Terms> = FxHashMap::default();
        let mut model = "";
        let mut account = Account::default();
        let mut shown = Statement::default();
        let mut hidden = Statement::default();
        for (item, is_shown) in &self.items {
            if let Item::Request(request) = item {
                model = &request.model;
            }
            let terms = known.entry(model).or_insert_with(|| terms_of(model));
            account.add(item, terms, if *is_shown { &mut shown } else { &mut hidden });
        }
        shown
    }

    /// The whole branch, as if every request had been on these terms.
    pub fn so_far(&self, terms: &Terms) -> Comparison {
        let running = &mut *self.running.lock().unwrap_or_else(PoisonError::into_inner);
        if running.terms.as_ref() != Some(terms) {
            *running = Running { terms: Some(terms.clone()), ..Running::default() };
        }
        for (item, _) in &self.items[running.items..] {
            running.account.add(item, terms, &mut running.statement);
        }
        running.items = self.items.len();
        Comparison { spent: running.statement.spent.tokens, plain: running.statement.plain.tokens }
    }
}

impl Interval {
    fn gap(&self) -> Gap {
        let since = |then: Option<u64>| self.reached.zip(then).map_or(0, |(now, then)| now.saturating_sub(then));
        Gap { pause_ms: since(self.sent_at), idle_ms: since(self.used_at), wait: self.wait }
    }
}
