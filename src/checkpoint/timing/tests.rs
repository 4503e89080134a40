use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::provider::Model;
use crate::testing::seeded;
use crate::transcript::testing::{Branch, text};

const CLAUDE: &str = "claude-opus-5-5";
const KIMI: &str = "kimi-k2.7-code";
const MINUTE: u64 = 60_000;
/// About 1,000 tokens of output.
const STEP_LINES: usize = 90;

/// A branch and what the planner is told of it.
struct Session {
    branch: Branch,
    situation: Situation,
}

fn writer(extent: crate::checkpoint::Extent) -> String {
    "x".repeat(extent.room.min(16_000))
}

impl Session {
    /// In mid-task, after so many turns of 1,000 tokens.
    fn working(model: &str, turns: usize) -> Self {
        let branch = Branch { model: model.into(), thinks: true, ..Branch::protecting(&[]) };
        let situation = Situation {
            model: Model::named(model),
            keep_turns: 4,
            allows_checkpoints: true,
            allows_mid_task: true,
            can_write_note: true,
            now: Some(0),
            ..Situation::default()
        };
        let mut session = Self { branch, situation };
        session.branch.prompt("Do it.");
        (0..turns).for_each(|_| session.step(STEP_LINES));
        session
    }

    fn step(&mut self, lines: usize) {
        self.branch.bash(&format!("./step {}", self.branch.lines.len()), &text("a", lines));
    }

    fn plan(&self, moment: Moment) -> Option<Step> {
        plan(&self.outlook(), moment, &writer)
    }

    fn outlook(&self) -> Outlook<'_> {
        Outlook::new(&self.branch.transcript, &self.branch.bill, &self.situation)
    }

    /// The user sends the next prompt, and the agent makes its first call.
    fn start_task(&mut self) {
        self.branch.say("Done.");
        assert_eq!(self.plan(Moment::Prompt), None);
        self.branch.prompt("Next.");
        self.step(1);
    }

    fn checkpoint(&self, moment: Moment) -> Option<Checkpoint> {
        if let Step::Checkpoint(checkpoint) = self.plan(moment)? { Some(checkpoint) } else { None }
    }

    fn trigger(&self, moment: Moment) -> Option<Trigger> {
        self.checkpoint(moment).map(|checkpoint| checkpoint.trigger)
    }

    /// Does what the extension does, and returns the checkpoint if it made one.
    fn follow_plan(&mut self, moment: Moment) -> Option<Checkpoint> {
        match self.plan(moment)? {
            Step::AskForNote => {
                self.branch.custom("aside", json!({"kind": "noteRequest", "text": "Note?"}));
                None
            }
            Step::Checkpoint(checkpoint) => {
                let Checkpoint { summary, first_kept_id, is_plain, .. } = &checkpoint;
                let details = json!({"stow": {"version": 2, "plain": is_plain}});
                self.branch.push(json!({"type": "compaction", "summary": summary, "firstKeptEntryId": first_kept_id, "details": details}));
                Some(checkpoint)
            }
        }
    }

    fn screenshot(&mut self, bytes: usize) {
        let image = json!({"type": "image", "mimeType": "image/png", "data": "A".repeat(bytes)});
        self.branch.call_with("screenshot", json!({}), json!({"content": [image]}));
    }
}

#[test]
fn a_bound_model_is_left_alone_in_mid_task_until_a_request_has_passed_120_000_tokens() {
    let mut session = Session::working(CLAUDE, 110);
    assert_eq!([Moment::BeforeRequest, Moment::Prompt].map(|moment| session.plan(moment)), [None, None]);
    session.start_task();
    assert_eq!(session.plan(Moment::BeforeRequest), Some(Step::AskForNote));
    for (model, turns) in [(CLAUDE, 125), ("claude-opus-4-6", 110), (KIMI, 110)] {
        assert_eq!(Session::working(model, turns).plan(Moment::BeforeRequest), Some(Step::AskForNote), "{model}");
    }
}

#[test]
fn signed_thinking_of_an_unknown_model_is_bound_and_a_fields_name_is_no_signature() {
    for (signature, is_bound) in [("EqQBCkYIBxgCKkB0aGlzIGlzIGEgc2lnbmF0dXJl", true), ("reasoning_content", false)] {
        let mut session = Session::working("team-default", 0);
        session.branch.thinks = false;
        (0..100).for_each(|_| session.step(STEP_LINES));
        let thinking = json!({"type": "thinking", "thinking": "Hm.", "thinkingSignature": signature});
        session.branch.message(json!({"role": "assistant", "model": "team-default", "content": [thinking]}));
        (0..2).for_each(|_| session.step(1));
        assert_eq!(session.plan(Moment::BeforeRequest).is_none(), is_bound);
    }
}

#[test]
fn the_checkpoint_follows_the_reply_to_the_request_for_a_note() {
    let mut session = Session::working(CLAUDE, 125);
    assert_eq!(session.follow_plan(Moment::BeforeRequest), None);
    assert_eq!(session.plan(Moment::BeforeRequest), None);
    session.step(STEP_LINES);
    let checkpoint = session.checkpoint(Moment::BeforeRequest).unwrap();
    let first_kept = session.branch.transcript.context.position_of(&checkpoint.first_kept_id.unwrap()).unwrap();
    let turns = session.branch.transcript.context.turns();
    assert_eq!(turns.iter().filter(|turn| turn.position >= first_kept).count(), 4);
}

#[test]
fn a_full_window_does_not_wait_for_a_note() {
    let mut session = Session::working(CLAUDE, 40);
    session.situation.max_context_tokens = Some(46_000);
    assert_eq!(session.plan(Moment::BeforeRequest), Some(Step::AskForNote));
    session.step(6 * STEP_LINES);
    assert_eq!(session.trigger(Moment::BeforeRequest), Some(Trigger::FillingWindow));
}

#[test]
fn where_three_results_fill_the_window_each_checkpoint_still_has_its_note() {
    let mut session = Session::working(KIMI, 0);
    session.situation.model.window = Some(32_768);
    let mut checkpoints = 0;
    for _ in 0..20 {
        session.step(7 * STEP_LINES);
        let was_asked = session.branch.transcript.note_stage == crate::transcript::NoteStage::Answered;
        if session.follow_plan(Moment::BeforeRequest).is_some() {
            checkpoints += 1;
            assert!(was_asked || checkpoints == 1);
        }
    }
    assert!(checkpoints > 3);
}

#[test]
fn a_turn_that_only_writes_the_note_is_not_one_of_those_kept() {
    let mut session = Session::working(KIMI, 110);
    session.follow_plan(Moment::BeforeRequest);
    session.branch.note("The ledger rounds.", "Next the tests.");
    session.follow_plan(Moment::BeforeRequest).unwrap();
    assert_eq!(session.branch.transcript.context.turns().len(), 4 + 1);
}

#[test]
fn without_the_tool_nothing_is_asked() {
    let mut session = Session::working(KIMI, 110);
    session.situation.can_write_note = false;
    assert_eq!(session.trigger(Moment::BeforeRequest), Some(Trigger::Pays));
}

#[test]
fn kept_out_of_mid_task_a_checkpoint_comes_with_a_prompt_or_a_filling_window() {
    let mut session = Session::working(KIMI, 110);
    session.situation.allows_mid_task = false;
    assert_eq!(session.plan(Moment::BeforeRequest), None);
    session.situation.max_context_tokens = Some(120_000);
    assert_eq!(session.plan(Moment::BeforeRequest), Some(Step::AskForNote));
    session.situation.max_context_tokens = None;
    session.start_task();
    assert_eq!(session.plan(Moment::BeforeRequest), Some(Step::AskForNote));
}

#[test]
fn a_refused_checkpoint_is_made_again_as_one_message_once_and_the_model_keeps_that_shape() {
    let mut session = Session::working(KIMI, 110);
    session.situation.can_write_note = false;
    assert_eq!(session.plan(Moment::Refused), None);
    assert!(!session.follow_plan(Moment::BeforeRequest).unwrap().is_plain);
    let plain = session.follow_plan(Moment::Refused).unwrap();
    assert_eq!((plain.is_plain, plain.first_kept_id, session.plan(Moment::Refused)), (true, None, None));
    (0..110).for_each(|_| session.step(STEP_LINES));
    assert!(session.checkpoint(Moment::BeforeRequest).unwrap().is_plain);
}

#[test]
fn a_cold_cache_makes_a_checkpoint_free_but_a_small_context_is_not_worth_one() {
    for (turns, trigger) in [(50, Some(Trigger::ColdCache)), (12, None)] {
        let mut session = Session::working(CLAUDE, turns);
        assert_eq!(session.plan(Moment::Prompt), None);
        session.situation.now = Some(6 * MINUTE);
        assert_eq!(session.trigger(Moment::Prompt), trigger);
    }
}

#[test]
fn another_extension_that_compacts_is_left_to_it() {
    let mut session = Session::working(CLAUDE, 1);
    session.branch.push(json!({"type": "compaction", "summary": "theirs", "fromHook": true}));
    (0..150).for_each(|_| session.step(STEP_LINES));
    assert_eq!([Moment::BeforeRequest, Moment::Compaction].map(|moment| session.plan(moment)), [None, None]);
    assert_eq!(session.trigger(Moment::OnDemand), Some(Trigger::OnDemand));
}

#[test]
fn after_going_back_only_a_filling_window_makes_a_checkpoint() {
    let mut session = Session::working(CLAUDE, 130);
    session.branch.say("Done.");
    session.branch.push(json!({"type": "custom", "customType": "pi-stow.went-back", "data": {"version": 1}}));
    session.start_task();
    assert_eq!(session.plan(Moment::BeforeRequest), None);
    session.situation.model.window = Some(140_000);
    assert_eq!(session.trigger(Moment::BeforeRequest), Some(Trigger::FillingWindow));
}

#[test]
fn heavy_images_go_before_a_provider_refuses_them_or_once_it_has() {
    let mut session = Session::working(CLAUDE, 0);
    (0..3).for_each(|_| session.screenshot(3_000_000));
    assert_eq!(session.plan(Moment::BeforeRequest), None);
    let mut refused = Session { branch: session.branch.resumed(), situation: session.situation.clone() };
    refused
        .branch
        .message(json!({"role": "assistant", "stopReason": "error", "errorMessage": "413 Payload Too Large"}));
    assert_eq!(refused.trigger(Moment::TooLarge), Some(Trigger::HeavyImages));
    (0..4).for_each(|_| session.screenshot(3_000_000));
    assert_eq!(session.trigger(Moment::BeforeRequest), Some(Trigger::HeavyImages));
}

#[test]
fn the_users_limit_goes_by_the_most_exact_pattern_and_has_a_least() {
    let limits = [("*", 1), ("claude-*", 2), ("Claude-Opus-*", 3), ("sonnet[1m]", 4)];
    let ids = ["kimi", "claude-haiku-5", "anthropic/claude-opus-5.5", "sonnet[1m]"];
    assert_eq!(ids.map(|id| user_limit(limits, id)), [1, 2, 3, 4].map(Some));

    let mut session = Session::working(CLAUDE, 0);
    session.branch.message(json!({"role": "system", "content": "rule ".repeat(16_000)}));
    session.situation.max_context_tokens = Some(25_000);
    let error = check_user_limit(&session.branch.transcript, &session.situation).unwrap_err();
    assert!(error.to_string().contains("The least is 3"), "{error}");
}

#[test]
fn the_forecast_is_near_what_then_happens() {
    let mut session = Session::working(KIMI, 25);
    let next = forecast(&session.outlook(), &writer).next;
    let Expected::AtSize { tokens, trigger: Trigger::Pays, .. } = next else { panic!("{next:?}") };
    while session.plan(Moment::BeforeRequest).is_none() {
        session.step(STEP_LINES);
        session.start_task();
    }
    assert!((session.branch.transcript.tokens() / tokens as f64 - 1.0).abs() < 0.15);
}

#[test]
fn wherever_a_session_ends_it_has_cost_little_more_than_without_checkpoints() {
    for model in [CLAUDE, KIMI, "deepseek-v4-pro"] {
        let mut stowed = Session::working(model, 0);
        let mut plain = Session::working(model, 0);
        let spent = |session: &Session| {
            session.branch.bill.so_far(&session.branch.transcript.terms(&session.situation.model)).spent
        };
        for turn in 0..300 {
            stowed.follow_plan(if turn % 7 == 0 { Moment::Prompt } else { Moment::BeforeRequest });
            for session in [&mut stowed, &mut plain] {
                match turn % 7 {
                    6 => drop(session.branch.say("Done.")),
                    _ => session.step(20 + turn * 37 % 100),
                }
            }
            assert!(spent(&stowed) <= 1.05 * spent(&plain), "{model}, turn {turn}");
        }
        assert!(spent(&stowed) < 0.65 * spent(&plain), "{model}");
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn in_any_window_no_unseen_result_goes_and_checkpoints_keep_apart(
        window in 8_000..70_000usize,
        sizes in vec(1..200usize, 30..60),
    ) {
        let mut session = Session::working("local-model", 0);
        session.situation.model.window = Some(window);
        let mut last_turn = None;
        for (turn, lines) in sizes.into_iter().enumerate() {
            session.step(lines);
            let result = session.branch.lines.len() - 1;
            if let Some(checkpoint) = session.follow_plan(Moment::BeforeRequest) {
                let would_be_refused = checkpoint.tokens_before >= limits::usable(window);
                prop_assert!(session.branch.transcript.context.start() < result);
                prop_assert!(last_turn.replace(turn).is_none_or(|last| turn > last + 1) || would_be_refused);
            }
            prop_assert!(session.branch.transcript.tokens() <= window as f64);
        }
    }
}
