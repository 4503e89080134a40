//! Makes the branch that pi-stow would have left, asking the planner before each request as the extension does.

use std::cell::RefCell;

use super::agent::{Agent, Extra, Intent};
use super::options::Options;
use super::sight::Sight;
use crate::action::{Call, OUR_TOOLS, Tool};
use crate::bill::{Bill, Sizes, Statement};
use crate::checkpoint::{self, Extent, Moment, Outlook, Situation, Step, Surroundings};
use crate::compact::{self, Request};
use crate::provider::{Evidence, Model, Terms, Wait};
use crate::session::Usage;
use crate::text::tokens::estimate;
use crate::transcript::{Aside, Context, Cut, Event, FirstKept, Kind, Output, Reply, Scale, Speaker, Transcript};
use crate::{Cancel, Result};

/// The size of the definition of one of pi-stow's tools, on average.
const TOOL_CHARS: usize = 430;
/// A further request has the id of the reply that it precedes, after a number and this.
const FURTHER_ID: &str = " before ";

pub struct Replay<'a> {
    options: &'a Options,
    cancel: &'a Cancel,
    transcript: Transcript,
    bill: Bill,
    agent: Agent,
    sight: Sight,
    /// What the next request waits for, and whether a prompt has come since the last.
    wait: Wait,
    has_new_prompt: bool,
    /// The times of the last request and of the latest entry.
    sent_at: Option<u64>,
    now: Option<u64>,
    last_prompt: f64,
    /// The size of each request that the session has too, unless it is muted.
    prompts: Vec<f64>,
    /// The text that was last written for a checkpoint, whether or not that was made.
    last_text: RefCell<Option<String>>,
}

impl<'a> Replay<'a> {
    pub fn new(cwd: &str, options: &'a Options, cancel: &'a Cancel) -> Self {
        Self {
            options,
            cancel,
            transcript: Transcript::new(cwd, options.protect.clone()),
            bill: Bill::default(),
            agent: Agent::default(),
            sight: Sight::default(),
            wait: Wait::ForUser,
            has_new_prompt: false,
            sent_at: None,
            now: None,
            last_prompt: 0.0,
            prompts: Vec::new(),
            last_text: RefCell::default(),
        }
    }

    /// The replay's bill beside `plain`, that of the session itself.
    pub fn beside(&self, plain: Statement, terms_of: impl Fn(&str) -> Terms) -> Statement {
        let replayed = self.bill.statement_with(terms_of);
        let sizes = plain.sizes.iter().zip(&self.prompts).map(|(plain, &sent)| Sizes { sent, ..*plain });
        Statement {
            sizes: sizes.collect(),
            spent: replayed.spent,
            // A bill has to guess which requests these are. Here they are known.
            detours: replayed.requests.saturating_sub(plain.requests),
            checkpoints: replayed.checkpoints,
            ..plain
        }
    }

    /// Leaves what follows out of the bill's statement, or stops doing so.
    pub fn mute(&mut self, is_muted: bool) {
        self.bill.is_muted = is_muted;
    }

    /// `plain` is the session's own context, which does not have `event` yet.
    pub fn push_other(&mut self, event: Event, plain: &Context) {
        match &event.kind {
            Kind::Message { speaker, text, .. } => {
                self.has_new_prompt |= *speaker == Speaker::User;
                self.sight.add(plain.next_position(), text.clone(), None);
            }
            Kind::Compaction { first_kept, .. } => {
                let kept = if let FirstKept::Id(id) = first_kept { plain.position_of(id) } else { None };
                self.sight.apply_compaction(kept.unwrap_or(plain.next_position()));
            }
            _ => {}
        }
        self.push(event);
    }

    /// Returns how many characters output compaction takes out of the result.
    pub fn push_output(&mut self, mut event: Event, call: Option<&Call>, position: usize) -> Result<usize> {
        let Kind::Output(output) = &mut event.kind else { return Ok(0) };
        let plain = output.text.clone();
        if self.options.compaction.takes(&output.tool) && !OUR_TOOLS.contains(&output.tool.as_str()) {
            self.compact(output, call.and_then(|call| call.command.as_deref()))?;
        }
        call.into_iter().for_each(|call| self.agent.see(call, &plain));
        self.sight.add(position, plain, output.cut.as_ref().map(|_| output.text.clone()));
        let cut_chars = output.cut.as_ref().map_or(0, |cut| cut.before - cut.after);
        self.push(event);
        Ok(cut_chars)
    }

    fn compact(&self, output: &mut Output, command: Option<&str>) -> Result<()> {
        let request = Request {
            text: &output.text,
            command,
            tool: Some(&output.tool),
            has_failed: output.is_error,
            filters: &self.options.filters,
            ..Request::default()
        };
        let compacted = compact::compact(&request, &self.options.compaction, None, self.cancel)?;
        if compacted.after < compacted.before {
            output.cut = Some(Cut { before: compacted.before, after: compacted.after, ..Cut::default() });
            output.text = compacted.text;
        }
        Ok(())
    }

    /// `arguments` is the text of the reply's calls. `scale` turns characters into `model`'s tokens.
    pub fn push_reply(&mut self, event: Event, arguments: &str, model: &Model, scale: Scale, plain: &Context) {
        let Kind::Reply(mut reply) = event.kind else { return };
        if self.transcript.turn == 0 && !self.bill.has_our_tools() {
            let our_tools = OUR_TOOLS.map(|name| (name, TOOL_CHARS)).into();
            self.push(Kind::System { chars: OUR_TOOLS.len() * TOOL_CHARS, changes_tools: true, our_tools }.into());
        }
        self.bill.scale = Some(scale);
        let mut is_cold = self.pause(model);
        let extras = loop {
            let is_note_asked = self.plan(model, plain);
            let intent = Intent { text: &reply.text, calls: &reply.calls, arguments };
            let answer = self.agent.answer(&intent, is_note_asked, &self.sight.lost(&intent));
            if answer.gives_reply {
                break answer.calls;
            }
            let id = format!("{}{FURTHER_ID}{}", self.transcript.turn, event.id);
            let further = Reply { model: reply.model.clone(), ..Reply::default() };
            let event = Event { id, time: self.now, is_fast: event.is_fast, ..Event::default() };
            self.request(event, further, answer.calls, is_cold);
            is_cold = false;
        };
        self.sight.add(plain.next_position(), format!("{}\n{arguments}", reply.text), None);
        reply.lost_reasoning = false;
        self.request(Event { kind: Kind::Other, ..event }, reply, extras, is_cold);
        if !self.bill.is_muted {
            self.prompts.push(self.last_prompt);
        }
    }

    fn push(&mut self, event: Event) {
        self.now = self.now.max(event.time);
        self.bill.follow(event, &mut self.transcript);
    }

    /// Lets pi warm the cache until now. Returns whether it is cold nonetheless.
    fn pause(&mut self, model: &Model) -> bool {
        let (Some(sent_at), Some(now)) = (self.sent_at, self.now) else { return false };
        let wait = if self.has_new_prompt { Wait::ForUser } else { self.wait };
        let pause = model.terms(Evidence::default()).after_pause(now.saturating_sub(sent_at), self.last_prompt, wait);
        if pause.refreshes > 0 {
            self.push(Event { time: Some(sent_at + pause.last_refresh_ms), ..Kind::CacheWarmed.into() });
        }
        pause.is_cold
    }

    /// Takes the planner's step. Returns whether it asks for a note.
    fn plan(&mut self, model: &Model, plain: &Context) -> bool {
        let moment = if std::mem::take(&mut self.has_new_prompt) { Moment::Prompt } else { Moment::BeforeRequest };
        let situation = Situation {
            model: model.clone(),
            keep_turns: self.options.keep_turns,
            allows_checkpoints: self.options.makes_checkpoints,
            allows_mid_task: true,
            can_write_note: true,
            now: self.now,
            ..Situation::default()
        };
        match self.step(moment, &situation) {
            Some(Step::AskForNote) => {
                let chars = checkpoint::note_request(None).len();
                self.push(Kind::Aside { aside: Aside::NoteRequest, chars }.into());
                return true;
            }
            Some(Step::Checkpoint(checkpoint)) => {
                self.push(checkpoint.event());
                let id = checkpoint.first_kept_id.as_deref().and_then(|id| id.rsplit(FURTHER_ID).next());
                let first_kept = id.and_then(|id| plain.position_of(id)).unwrap_or(plain.next_position());
                self.sight.apply_checkpoint(first_kept, checkpoint.summary);
            }
            None => {}
        }
        false
    }

    /// The planner has a text written at every turn at which a checkpoint nearly pays, only to learn its size. That
    /// would be most of the report's time, so the last text stands in until a checkpoint is really to be made.
    fn step(&self, moment: Moment, situation: &Situation) -> Option<Step> {
        // The files on this machine say nothing of how they were at the time.
        let write = |extent: Extent| {
            let text = checkpoint::write(&self.transcript, extent, Surroundings::UNKNOWN);
            self.last_text.replace(Some(text.clone()));
            text
        };
        let reuse = |extent: Extent| {
            let last_text = self.last_text.borrow().clone();
            last_text.filter(|text| text.len() <= extent.room).unwrap_or_else(|| write(extent))
        };
        let outlook = Outlook::new(&self.transcript, &self.bill, situation);
        match checkpoint::plan(&outlook, moment, &reuse) {
            Some(Step::Checkpoint(_)) => checkpoint::plan(&outlook, moment, &write),
            step => step,
        }
    }

    /// Adds `reply`, with the agent's `extras` and with the counts that a provider would have given.
    fn request(&mut self, event: Event, mut reply: Reply, extras: Vec<Extra>, is_cold: bool) {
        let mut output = reply.output_tokens();
        let mut results = Vec::new();
        for (index, Extra { tool, arguments, result }) in extras.into_iter().enumerate() {
            self.sight.recall(&format!("{arguments}\n{result}"));
            let call = Call::new(&format!("extra {index}"), tool, &arguments.into());
            output += estimate(call.chars) as f64;
            // It may be only part of the file, so it is marked as no exact view.
            let cut = (call.tool == Tool::Read).then(Cut::default);
            results.push(Output {
                call_id: call.id.clone(),
                tool: tool.into(),
                text: result,
                cut,
                ..Output::default()
            });
            reply.calls.push(call);
        }
        let context = &self.transcript.context;
        let scale = self.bill.scale.unwrap_or_default();
        let prompt = scale.prompt_tokens(context, context.chars());
        let cache_read = if is_cold { 0.0 } else { scale.prompt_tokens(context, context.intact_chars()) };
        reply.usage = Some(Usage { cache_read, cache_write: prompt - cache_read, output, ..Usage::default() });
        self.wait = if reply.calls.is_empty() { Wait::ForUser } else { Wait::ForTools };
        self.sent_at = self.now.take();
        self.last_prompt = prompt;
        self.push(Event { kind: Kind::Reply(reply), ..event });
        results.into_iter().for_each(|output| self.push(Kind::Output(output).into()));
    }
}
