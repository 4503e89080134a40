//! Makes the branch that pi-stow would have left, asking the planner before each request as the extension does.
//! The model's calls are the recorded ones. It also writes each note that it is asked for, and takes a further request
//! to get back what it uses and no longer sees.

use std::cell::RefCell;

use super::options::Options;
use super::sight::Sight;
use crate::checkpoint::{self, Extent, Moment, OnDisk, Situation, Step};
use crate::compact::{self, Request};
use crate::provider::{Evidence, Model, Terms, Wait};
use crate::session::Usage;
use crate::text::tokens::estimate;
use crate::transcript::{
    Billing, Call, Context, Cue, Cut, Event, FirstKept, Kind, Output, Reply, Scale, Sizes, Speaker, Statement,
    Transcript,
};
use crate::{Cancel, Result};

/// A note of "a few hundred words".
const NOTE_SENTENCE: &str = "This stands for what the agent found, decided and will do. ";
const NOTE_SENTENCES: usize = 30;
/// A search that finds some forty lines.
const LOOK_UP_CHARS: usize = 2_400;
/// A further request has the id of the reply that it precedes, after this.
const DETOUR_ID: &str = "before ";

pub struct Replay<'a> {
    options: &'a Options,
    cancel: &'a Cancel,
    transcript: Transcript,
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
        let replayed = self.transcript.bill.statement_with(terms_of);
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
        self.transcript.bill.is_muted = is_muted;
    }

    /// `plain` is the session's own context, which does not have `event` yet.
    pub fn push_other(&mut self, event: Event, plain: &Context) {
        match &event.kind {
            Kind::Message { speaker, text, .. } => {
                self.has_new_prompt |= *speaker == Speaker::User;
                self.sight.add(plain.next_position(), text.clone(), None, None);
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
        if matches!(output.tool.as_str(), "bash" | "powershell" | "grep") {
            self.compact(output, call.and_then(|call| call.command.as_deref()))?;
        }
        let viewed = call.filter(|call| call.tool == "read").and_then(|call| call.path.as_deref());
        self.sight.add(position, plain, output.cut.as_ref().map(|_| output.text.clone()), viewed);
        let cut_chars = output.cut.as_ref().map_or(0, |cut| cut.before - cut.after);
        self.push(event);
        Ok(cut_chars)
    }

    fn compact(&self, output: &mut Output, command: Option<&str>) -> Result<()> {
        let tool = Some(output.tool.as_str());
        let request =
            Request { text: &output.text, command, tool, filters: &self.options.filters, ..Request::default() };
        let compacted = compact::compact(&request, &self.options.compaction, None, self.cancel)?;
        if compacted.after < compacted.before {
            output.cut = Some(Cut { before: compacted.before, after: compacted.after, ..Cut::default() });
            output.text = compacted.text;
        }
        Ok(())
    }

    /// `arguments` is the text of the reply's calls. `scale` turns characters into `model`'s tokens.
    pub fn push_reply(&mut self, event: Event, arguments: &str, model: &Model, scale: Scale, plain: &Context) {
        let Kind::Reply(reply) = event.kind else { return };
        if self.transcript.turn == 0 && !self.transcript.bill.has_our_tools() {
            let (billing, chars) = Billing::of_our_tools();
            self.push(Event { billing, ..Kind::System { chars, changes_tools: true }.into() });
        }
        self.transcript.bill.scale = Some(scale);
        let mut is_cold = self.pause(model);
        let mut is_note_asked = self.plan(model, plain);

        let results = self.detour(&reply, arguments);
        if !results.is_empty() {
            let (calls, outputs): (Vec<Call>, Vec<Output>) = results.into_iter().unzip();
            let detour = Reply { calls, model: reply.model.clone(), ..Reply::default() };
            let id = format!("{DETOUR_ID}{}", event.id);
            self.request(id, self.now, detour, Asked { is_note_asked, is_cold, scale });
            outputs.into_iter().for_each(|output| self.push(Kind::Output(output).into()));
            is_cold = false;
            is_note_asked = self.plan(model, plain);
        }

        let written = reply.calls.iter().find(|call| call.tool == "write").and_then(|call| call.path.as_deref());
        self.sight.add(plain.next_position(), format!("{}\n{arguments}", reply.text), None, written);
        self.request(event.id, event.time, reply, Asked { is_note_asked, is_cold, scale });
        if !self.transcript.bill.is_muted {
            self.prompts.push(self.last_prompt);
        }
    }

    fn push(&mut self, event: Event) {
        self.now = self.now.max(event.time);
        self.transcript.push(event);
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
            now: self.now,
            ..Situation::default()
        };
        match self.step(moment, &situation) {
            Some(Step::AskForNote) => {
                self.push(Kind::Cue { cue: Cue::NoteRequest, images: 0 }.into());
                return true;
            }
            Some(Step::Checkpoint(checkpoint)) => {
                self.push(checkpoint.event());
                let id = checkpoint.first_kept_id.as_deref().map(|id| id.trim_start_matches(DETOUR_ID));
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
            let text = checkpoint::write(&self.transcript, extent, &|_| OnDisk::Unknown);
            self.last_text.replace(Some(text.clone()));
            text
        };
        let reuse = |extent: Extent| {
            let last_text = self.last_text.borrow().clone();
            last_text.filter(|text| text.len() <= extent.room).unwrap_or_else(|| write(extent))
        };
        match checkpoint::plan(&self.transcript, moment, situation, &reuse) {
            Some(Step::Checkpoint(_)) => checkpoint::plan(&self.transcript, moment, situation, &write),
            step => step,
        }
    }

    /// The calls, with their results, that the agent needs before it can give `reply`.
    fn detour(&mut self, reply: &Reply, arguments: &str) -> Vec<(Call, Output)> {
        let mut calls: Vec<(Call, String)> = Vec::new();
        for edit in &reply.calls {
            let path = edit.path.as_deref().unwrap_or_default();
            for text in edit.replacements.iter().filter_map(|(old_text, _)| self.sight.read_again(path, old_text)) {
                calls.push((Call::read(&calls.len().to_string(), path), text));
            }
        }
        let names = self.sight.look_up(arguments);
        if !names.is_empty() {
            let mut search = Call::default();
            search.tool = "grep".to_owned();
            search.chars = names.iter().map(|name| name.len() + 1).sum();
            calls.push((search, "-".repeat(LOOK_UP_CHARS)));
        }
        let answered = |(call, text): (Call, String)| {
            // It may be only part of the file, so it is marked as no exact view.
            let cut = Some(Cut::default());
            let output = Output { call_id: call.id.clone(), tool: call.tool.clone(), text, cut, ..Output::default() };
            (call, output)
        };
        calls.into_iter().map(answered).collect()
    }

    /// Adds `reply` with the counts that a provider would have given, which the planner goes by.
    fn request(&mut self, id: String, time: Option<u64>, mut reply: Reply, asked: Asked) {
        let mut output = reply.output_tokens();
        // At the end of a task, the agent is told to skip the note.
        if asked.is_note_asked && !reply.calls.is_empty() {
            let note = NOTE_SENTENCE.repeat(NOTE_SENTENCES);
            output += estimate(note.len()) as f64;
            reply.text.insert_str(0, &note);
        }
        let context = &self.transcript.context;
        let prompt = asked.scale.prompt_tokens(context.chars());
        let cache_read = if asked.is_cold { 0.0 } else { asked.scale.prompt_tokens(context.intact_chars()) };
        reply.usage = Some(Usage { cache_read, cache_write: prompt - cache_read, output, ..Usage::default() });
        reply.lost_reasoning = false;
        self.wait = if reply.calls.is_empty() { Wait::ForUser } else { Wait::ForTools };
        self.sent_at = self.now.take();
        self.last_prompt = prompt;
        self.push(Event { id, time, ..Kind::Reply(reply).into() });
    }
}

/// The circumstances of one request.
#[derive(Clone, Copy)]
struct Asked {
    is_note_asked: bool,
    is_cold: bool,
    scale: Scale,
}
