//! The transcript itself: it hands each event to the parts that follow it.

use super::bill::Bill;
use super::call::Call;
use super::checks::Checks;
use super::commits::Commits;
use super::context::Context;
use super::cue::Cue;
use super::cuts::Cuts;
use super::dialogue::Dialogue;
use super::event::{Author, Event, Kind, Output, Speaker};
use super::failures::Failures;
use super::jobs::Jobs;
use super::note::Notes;
use super::pictures::{Attachment, Pictures};
use super::pins::Pins;
use super::plan::Plan;
use super::protect::Protect;
use super::reasoning::Reasoning;
use super::results::{Place, Results};
use super::usage::Usage;
use crate::provider::{Evidence, Model, Terms};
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
    pub notes: Notes,
    pub pictures: Pictures,
    pub results: Results,
    pub failures: Failures,
    pub pins: Pins,
    pub plan: Plan,
    pub jobs: Jobs,
    pub commits: Commits,
    pub checks: Checks,
    pub usage: Usage,
    pub bill: Bill,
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
    last_time: Option<u64>,
    last_prompt_turn: Option<usize>,
}

impl Transcript {
    pub fn new(cwd: &str, protect: Protect) -> Self {
        Self { cwd: resolve("/", cwd), results: Results::new(protect), ..Self::default() }
    }

    pub fn push(&mut self, event: Event) {
        let position = self.context.next_position();
        self.bill.push(&event, &self.context);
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
                let has_stalled = self.notes.hear_reply(&event.id, position, self.turn, &reply);
                self.dialogue.reply(&event.id, position, &reply, has_stalled);
                self.open_calls = reply.calls;
            }
            Kind::Output(output) => self.add_result(&event.id, position, &output),
            Kind::Message { speaker, text, images } => {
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
                self.results.edit(edited, is_ours, &text);
                self.pictures.weigh(edited, event.image_bytes);
                if !is_ours {
                    self.pictures.forget(&target);
                    self.dialogue.edit(edited, &text);
                }
            }
            Kind::Compaction { author, .. } => self.compact(&author),
            Kind::Label { target, is_set } => self.results.label(&target, is_set),
            Kind::Relayed { start } => self.dialogue.expect_relayed(&start),
            Kind::Cue { cue: Cue::NoteRequest, .. } => self.notes.hear_request(position),
            Kind::Cue { cue: Cue::Pictures, .. } => self.pictures.show_again(position, self.context.start()),
            Kind::TooLarge => self.pictures.hear_refusal(self.context.start()),
            Kind::Pin(change) => self.pins.apply(change),
            Kind::WentBack => self.has_gone_back = true,
            Kind::StatsCleared => self.cuts = Cuts::default(),
            Kind::Cue { cue: Cue::GoOn, .. }
            | Kind::Refusal { .. }
            | Kind::System { .. }
            | Kind::CacheWarmed
            | Kind::Other => {}
        }
    }

    fn add_result(&mut self, id: &str, position: usize, output: &Output) {
        let index = self.open_calls.iter().position(|call| call.id == output.call_id);
        let call = index.map(|index| self.open_calls.remove(index)).unwrap_or_default();
        let runs = call.runs_given(output.into(), &self.cwd);
        self.results.files.note_runs(&runs, call.command.as_deref().unwrap_or_default());
        let place = Place { id, position, turn: self.turn, cwd: &self.cwd };
        self.results.add(place, &call, output);
        if call.command.is_some() {
            self.failures.note(position, self.turn, &runs, output);
            self.checks.note(position, &runs, output, &self.cwd);
        }
        self.dialogue.answer(id, position, &call, output);
        self.plan.note(id, self.turn, &call, output);
        self.jobs.note(position, self.turn, &call, &runs, output);
        self.commits.note(position, &runs, &output.text);
        if !output.has_failed {
            self.results.files.note_removals(&runs);
        }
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
        self.notes.hear_compaction(start);
        self.results.forget_before(start, |position| self.failures.is_open(position));
        self.usage.forget_error();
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
        self.is_new(model) || self.context.is_summary_new() || self.context.idle_ms(now) > terms.cache_lifetime_ms
    }

    /// The size of the next request, going by the provider's count of the last.
    pub fn tokens(&self) -> f64 {
        self.usage.tokens_in(&self.context)
    }

    /// The pictures that an unfinished task would lose with everything before `first_kept`.
    pub fn pictures_in_use_before(&self, first_kept: usize) -> Vec<&Attachment> {
        if self.dialogue.is_mid_task { self.pictures.of_task_before(first_kept) } else { Vec::new() }
    }

    /// Whether the context still says how to get output uncut.
    pub fn has_raw_advice(&self) -> bool {
        self.raw_advice.is_some_and(|position| self.results.unedited.contains(&position))
    }

    /// The replies whose thinking `model`'s provider would reject.
    pub fn stale_reasoning(&self, model: &Model) -> Vec<&str> {
        self.reasoning.stale(model, self.context.start())
    }
}
