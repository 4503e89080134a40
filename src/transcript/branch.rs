//! The transcript itself: it hands each event to the parts that follow it.

use rustc_hash::FxHashMap;

use super::checks::Checks;
use super::commits::Committing;
use super::context::Context;
use super::cuts::Cuts;
use super::dialogue::Dialogue;
use super::event::{Aside, Author, Event, Kind, Output};
use super::jobs::Jobs;
use super::note::NoteStage;
use super::pictures::{Attachment, Pictures};
use super::pins::Pins;
use super::plan::Plan;
use super::protect::Protect;
use super::reasoning::Reasoning;
use super::refusals::Refusals;
use super::results::{Place, Results};
use super::speaker::Speaker;
use super::usage::Usage;
use crate::action::{Action, Call};
use crate::provider::{Evidence, Model, Refusal, Terms};
use crate::shell::resolve;

/// Push a branch's entries in order, our own edits and checkpoints included.
#[derive(Debug, Default)]
pub struct Transcript {
    /// Absolute.
    pub cwd: String,
    /// The replies so far.
    pub turn: usize,
    pub context: Context,
    pub dialogue: Dialogue,
    pub note_stage: NoteStage,
    /// The words with which the user has asked for the next checkpoint.
    pub wish: Option<String>,
    pub pictures: Pictures,
    pub results: Results,
    pub pins: Pins,
    pub plan: Plan,
    /// From [`super::Legacy::state`].
    pub inherited_state: Vec<(String, String)>,
    pub jobs: Jobs,
    /// The oldest first.
    pub commits: Vec<Committing>,
    pub checks: Checks,
    pub usage: Usage,
    pub refusals: Refusals,
    /// The turn of the latest compaction or checkpoint.
    pub last_compaction_turn: usize,
    pub cuts: Cuts,
    /// Whether another extension wrote the latest compaction that is not pi's own.
    pub has_rival: bool,
    /// Whether the user has gone back to before a checkpoint since the latest compaction.
    pub has_gone_back: bool,
    /// The position of the latest result that says how to get output uncut.
    raw_advice: Option<usize>,
    reasoning: Reasoning,
    open_calls: Vec<Call>,
    /// The commands that outlasted their calls, by the id with which the agent asks after them.
    running_calls: FxHashMap<String, Call>,
    last_time: Option<u64>,
    last_reply_time: Option<u64>,
    last_prompt_turn: Option<usize>,
}

impl Transcript {
    pub fn new(cwd: &str, protect: Protect) -> Self {
        Self { cwd: resolve("/", cwd), results: Results::new(protect), ..Self::default() }
    }

    pub fn push(&mut self, event: Event) {
        let position = self.context.next_position();
        if let Kind::Reply(reply) = &event.kind {
            self.usage.record(reply, &self.context, self.context.idle_ms(self.last_time));
        }
        self.last_time = event.time.or(self.last_time);
        self.reasoning.push(position, &event);
        self.context.push(&event);
        if event.chars().is_some() {
            self.pictures.weigh(position, event.image_bytes);
        }
        match event.kind {
            Kind::Reply(reply) => {
                self.turn += 1;
                self.last_reply_time = event.time;
                // A wish has had its turn, whether or not a checkpoint came of it.
                if self.is_wish_due() {
                    self.wish = None;
                }
                let was_asked = self.note_stage == NoteStage::Asked;
                self.note_stage = if was_asked { NoteStage::Answered } else { NoteStage::NotAsked };
                self.refusals.hear_reply(&reply.model);
                self.dialogue.reply(&event.id, position, &reply);
                self.open_calls = reply.calls;
            }
            Kind::Output(output) => self.add_result(&event.id, position, &output),
            Kind::Message { speaker, text, images, .. } => {
                self.jobs.hear(&text);
                if speaker == Speaker::User {
                    let attachment = Attachment { id: event.id.clone(), count: images, bytes: event.image_bytes };
                    // Prompts with no finished task between them belong together.
                    let is_same_task = self.dialogue.is_mid_task || self.last_prompt_turn == Some(self.turn);
                    self.pictures.hear_prompt(position, attachment, is_same_task);
                    self.last_prompt_turn = Some(self.turn);
                }
                self.dialogue.say(&event.id, position, speaker, &text, images);
            }
            Kind::Edit { target, text, is_ours, .. } => {
                let Some(edited) = self.context.position_of(&target) else { return };
                self.pictures.weigh(edited, event.image_bytes);
                if is_ours { self.results.edit(edited, true, &text) } else { self.hide(&target, &text) }
            }
            Kind::Masked { target, text } => self.hide(&target, &text),
            Kind::Compaction { author, .. } => self.compact(&author),
            Kind::Label { target, is_set } => self.results.label(&target, is_set),
            Kind::Relayed { start } => self.dialogue.expect_relayed(&start),
            Kind::Aside { aside, .. } => self.hear_aside(aside),
            Kind::Wish(words) => {
                self.wish = Some(words);
                self.note_stage = NoteStage::NotAsked;
            }
            Kind::Continued(mut legacy) => {
                self.inherited_state = std::mem::take(&mut legacy.state);
                self.pins.inherit(&legacy.rules);
                self.dialogue.inherit(position, legacy);
            }
            Kind::Failed { model, error } => self.hear_failure(model, error),
            Kind::Overflow => self.refusals.hear_overflow(self.usage.last_prompt, self.tokens()),
            Kind::Pin(change) => self.pins.apply(change),
            Kind::WentBack => {
                self.has_gone_back = true;
                self.end_exchange();
            }
            Kind::StatsCleared => self.cuts = Cuts::default(),
            Kind::System { .. } | Kind::CacheWarmed | Kind::Other => {}
        }
    }

    /// What another extension took out of an entry must not come back through us. `text` is all that it left.
    fn hide(&mut self, id: &str, text: &str) {
        let Some(position) = self.context.position_of(id) else { return };
        self.results.edit(position, false, text);
        self.pictures.forget(id);
        self.dialogue.edit(position, text);
        self.checks.edit(position, text);
    }

    fn hear_aside(&mut self, aside: Aside) {
        match aside {
            Aside::NoteRequest => self.note_stage = NoteStage::Asked,
            Aside::Pins => self.pins.tell_all(),
            Aside::TextNoteRequest => self.dialogue.expect_text_note(),
            Aside::GoOn => self.dialogue.take_text_note(),
            Aside::Pictures => {}
        }
    }

    fn hear_failure(&mut self, model: String, error: String) {
        let has_too_many_bytes = Refusal::of(&error) == Some(Refusal::Bytes);
        // Heavy images say nothing of the window.
        if !(has_too_many_bytes && self.pictures.hear_refusal(self.context.start())) {
            self.refusals.hear_failure(model, error);
        }
    }

    fn end_exchange(&mut self) {
        self.note_stage = NoteStage::NotAsked;
        self.wish = None;
    }

    fn add_result(&mut self, id: &str, position: usize, output: &Output) {
        let index = self.open_calls.iter().position(|call| call.id == output.call_id);
        let call = index.map(|index| self.open_calls.remove(index)).unwrap_or_default();
        // What the agent gets by asking after a command is that command's result.
        let call = call.polls.as_ref().and_then(|id| self.running_calls.remove(id)).unwrap_or(call);
        self.running_calls.extend(output.running_as.clone().map(|id| (id, call.clone())));
        let action = Action::of(&call, output.into(), &self.cwd);
        self.results.add(Place { id, position, turn: self.turn, cwd: &self.cwd }, &call, &action, output);
        self.checks.note(position, &action, output);
        self.dialogue.has_changed_files |= action.files.iter().any(|(_, access)| access.is_change());
        self.dialogue.answer(id, position, &call, output);
        self.plan.note(id, self.turn, &call, output);
        self.jobs.note(position, self.turn, &call, &action.runs, output);
        self.commits.extend(Committing::of(
            position,
            self.last_reply_time.zip(self.last_time),
            &call,
            &action,
            &output.text,
        ));
        self.cuts.add(id, &call, output);
        if output.cut.as_ref().is_some_and(|cut| cut.told_of_raw) {
            self.raw_advice = Some(position);
        }
    }

    fn compact(&mut self, author: &Author) {
        let start = self.context.start();
        let ours = if let Author::Us(record) = author { Some(record) } else { None };
        self.has_rival = matches!(author, Author::Extension) || (self.has_rival && ours.is_none());
        self.last_compaction_turn = self.turn;
        self.has_gone_back = false;
        self.end_exchange();
        self.refusals.hear_compaction(ours);
        // Only a checkpoint is sure to quote the pins.
        if ours.is_some() {
            self.pins.tell_all()
        } else {
            self.pins.hear_summary()
        }
        self.results.forget_before(start);
        self.usage.hear_compaction();
    }

    /// The terms of a request to `model`, given what this branch has shown of it.
    pub fn terms(&self, model: &Model) -> Terms {
        let usage = if self.is_new(model) { Evidence::default() } else { self.usage.evidence() };
        model.terms(Evidence { binding: self.reasoning.binding_seen(&model.id), ..usage })
    }

    fn is_new(&self, model: &Model) -> bool {
        self.context.model().is_some_and(|last| !model.id.is_empty() && last != model.id)
    }

    /// Whether the next request misses the cache whatever we do.
    pub fn is_cold(&self, model: &Model, terms: &Terms, now: Option<u64>) -> bool {
        self.is_new(model) || self.context.is_summary_new() || terms.cache_left_ms(self.context.idle_ms(now)).is_none()
    }

    /// The size of the next request, going by the provider's count of the last.
    pub fn tokens(&self) -> f64 {
        self.usage.tokens_in(&self.context)
    }

    /// The pictures that an unfinished task would lose with everything before `first_kept`.
    pub fn pictures_in_use_before(&self, first_kept: usize) -> Vec<&Attachment> {
        let is_unfinished = self.dialogue.is_mid_task || self.last_prompt_turn == Some(self.turn);
        if is_unfinished { self.pictures.of_task_before(first_kept) } else { Vec::new() }
    }

    /// Whether the context still says how to get output uncut.
    pub fn has_raw_advice(&self) -> bool {
        self.raw_advice.is_some_and(|position| self.results.unedited.contains(&position))
    }

    /// The user has asked for a checkpoint, and the agent has had its turn to write the note.
    pub fn is_wish_due(&self) -> bool {
        self.wish.is_some() && self.note_stage == NoteStage::Answered
    }

    /// The replies whose thinking `model`'s provider would reject.
    pub fn stale_reasoning(&self, model: &Model) -> Vec<&str> {
        self.reasoning.stale(model, self.context.start())
    }
}
