use serde_json::{Value, json};

use super::Statement;
use crate::provider::{Cause, Evidence, Model};
use crate::transcript::testing::Branch;

/// It reads its cache at 0.05 of input, and writes it at 1.25.
const OPUS: &str = "claude-opus-5-5";

/// A branch whose requests have the counts that a test gives them.
struct Billed {
    branch: Branch,
    minute: u64,
}

impl Billed {
    fn new() -> Self {
        let mut billed = Self { branch: Branch { model: OPUS.into(), ..Branch::new() }, minute: 0 };
        billed.prompt_after(0);
        billed
    }

    fn push(&mut self, mut entry: Value) -> String {
        entry["timestamp"] = json!(format!("1970-01-01T{:02}:{:02}:00.000Z", self.minute / 60, self.minute % 60));
        self.branch.push(entry)
    }

    fn prompt_after(&mut self, minutes: u64) -> String {
        self.minute += minutes;
        self.push(json!({"type": "message", "message": {"role": "user", "content": "Go."}}))
    }

    fn reply(&mut self, block: Value, cached: u64, written: u64) {
        let usage = json!({"cacheRead": cached, "cacheWrite": written, "output": 0});
        let message = json!({"role": "assistant", "model": self.branch.model, "content": [block], "usage": usage});
        self.push(json!({"type": "message", "message": message}));
    }

    fn request(&mut self, cached: u64, written: u64) {
        self.reply(json!({"type": "text", "text": "Ok."}), cached, written);
    }

    fn call(&mut self, tool: &str, arguments: Value, cached: u64, written: u64) {
        self.reply(json!({"type": "toolCall", "id": "c", "name": tool, "arguments": arguments}), cached, written);
        let result = json!({"role": "toolResult", "toolCallId": "c", "toolName": tool, "content": "Text."});
        self.push(json!({"type": "message", "message": result}));
    }

    fn statement(&self) -> Statement {
        self.branch.bill.statement(Model::named)
    }
}

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= expected * 0.005, "{found} is not near {expected}");
}

#[test]
fn where_pi_stow_did_nothing_plain_pi_costs_the_same_whatever_the_cache_did() {
    let mut billed = Billed::new();
    billed.request(0, 30_000);
    billed.request(29_900, 1_100);
    billed.request(2_000, 30_000);
    billed.prompt_after(12);
    billed.request(0, 33_000);
    billed.prompt_after(12);
    billed.request(33_000, 500);
    billed.push(json!({"type": "compaction", "summary": "So far.", "usage": {"input": 9_000, "output": 500}}));
    billed.request(2_000, 9_000);
    let statement = billed.statement();
    assert_near(statement.plain.tokens, statement.spent.tokens);
    assert_near(statement.spent.tokens, 66_900.0 * 0.05 + (103_600.0 + 9_000.0) * 1.25 + 500.0 * 5.0);
}

#[test]
fn a_checkpoint_is_a_loss_until_it_has_paid() {
    let mut billed = Billed::new();
    billed.request(0, 100_000);
    billed.branch.checkpoint("So far.", None);
    billed.request(2_000, 18_000);
    let statement = billed.statement();
    assert_near(statement.spent.tokens - statement.plain.tokens, 18_000.0 * 1.25 + (2_000.0 - 100_000.0) * 0.05);
    (0..10).for_each(|_| billed.request(20_000, 0));
    let statement = billed.statement();
    assert_near(statement.plain.tokens - statement.spent.tokens, 10.0 * 80_000.0 * 0.05 - 17_600.0);
    let so_far = billed.branch.bill.so_far(&Model::named(OPUS).terms(Evidence::default()));
    assert_eq!((so_far.spent, so_far.plain), (statement.spent.tokens, statement.plain.tokens));
}

#[test]
fn plain_pis_larger_cache_is_kept_warm_where_ours_is_lost() {
    let plain_cost_of_pause = |minutes: u64| {
        let mut billed = Billed::new();
        billed.request(0, 200_000);
        billed.branch.checkpoint("So far.", None);
        billed.request(0, 20_000);
        let before = billed.statement().plain.tokens;
        billed.prompt_after(minutes);
        billed.request(0, 20_000);
        billed.statement().plain.tokens - before
    };
    assert_near(plain_cost_of_pause(20), (4.0 + 1.0) * 200_000.0 * 0.05);
    assert_near(plain_cost_of_pause(90), 6.0 * 200_000.0 * 0.05 + 200_000.0 * 1.25);
}

#[test]
fn plain_pi_compacts_when_its_window_is_full() {
    let mut billed = Billed::new();
    billed.branch.model = "claude-opus-4-5".into();
    billed.request(0, 2_000);
    billed.request(2_000, 148_000);
    billed.branch.checkpoint("So far.", None);
    billed.request(2_000, 8_000);
    billed.request(10_000, 50_000);
    let sizes: Vec<f64> = billed.statement().sizes.iter().map(|sizes| (sizes.plain / 1e3).round()).collect();
    assert_eq!(sizes, [2.0, 150.0, 150.0, 24.0]);
}

#[test]
fn each_miss_has_its_cause_and_its_cost() {
    let mut billed = Billed::new();
    billed.request(0, 50_000);
    billed.request(49_500, 500);
    let prompt = billed.prompt_after(6);
    billed.request(0, 50_000);
    billed.push(json!({"type": "context_edit", "targetId": prompt, "replacement": {"content": "Went."}}));
    billed.request(0, 50_000);
    billed.push(json!({"type": "message", "message": {"role": "system", "toolsRemoved": [{"name": "grep"}]}}));
    billed.request(0, 50_000);
    billed.request(10_000, 40_000);
    billed.branch.checkpoint("So far.", None);
    billed.request(0, 20_000);
    billed.branch.model = "claude-sonnet-5".into();
    billed.request(0, 20_000);
    let misses = billed.statement().misses;
    let causes: Vec<_> = misses.iter().map(|miss| (miss.turn, miss.cause)).collect();
    let expected = [Cause::Pause, Cause::Edit, Cause::Tools, Cause::Unknown, Cause::Checkpoint, Cause::Model];
    assert_eq!(causes, (3..).zip(expected).collect::<Vec<_>>());
    assert_near(misses[3].cost.dollars, 40_000.0 * (5.0 - 0.2) / 1e6);
}

#[test]
fn a_provider_without_a_cache_has_no_misses_and_gives_plain_pi_none_either() {
    let mut branch = Branch { model: OPUS.into(), usage: json!({"input": 9_000}), ..Branch::new() };
    branch.wait(3);
    let statement = branch.bill.statement(Model::named);
    assert_eq!((statement.misses.len(), statement.plain), (0, statement.spent));
}

#[test]
fn requests_that_only_get_something_back_or_write_a_note_are_not_plain_pis() {
    let mut billed = Billed::new();
    billed.call("read", json!({"path": "a.ts"}), 0, 50_000);
    billed.branch.custom("aside", json!({"kind": "noteRequest", "text": "Note?".repeat(80)}));
    billed.call("history_note", json!({"learnt": "", "now": "b.ts is next."}), 50_000, 114);
    billed.branch.checkpoint("So far.", None);
    billed.call("history_get", json!({"entryId": "00000001"}), 0, 10_000);
    billed.call("read", json!({"path": "a.ts"}), 10_000, 0);
    billed.call("read", json!({"path": "b.ts"}), 10_000, 0);
    let statement = billed.statement();
    assert_eq!((statement.requests, statement.detours), (5, 3));
    assert_near(statement.plain.tokens, 50_000.0 * (1.25 + 0.05));
}

#[test]
fn the_dollars_that_pi_recorded_win_and_refreshes_are_spent() {
    let mut branch = Branch { model: "house".into(), ..Branch::new() };
    branch.usage = json!({"cacheWrite": 9_000, "cost": {"total": 0.25}});
    branch.say("Done.");
    branch.push(json!({"type": "usage", "kind": "cache_warm", "usage": {"cacheRead": 9_000, "cost": {"total": 0.02}}}));
    let statement = branch.bill.statement(Model::named);
    assert_near(statement.spent.dollars, 0.27);
    assert_near(statement.warming.dollars, 0.02);
    assert!(statement.is_in_dollars());
}

#[test]
fn clearing_starts_the_figures_again_but_not_the_contexts() {
    let mut billed = Billed::new();
    billed.request(0, 100_000);
    billed.branch.checkpoint("So far.", None);
    billed.request(0, 20_000);
    billed.push(json!({"type": "custom", "customType": "stow-stats-cleared", "data": {"version": 1}}));
    billed.request(20_000, 0);
    let statement = billed.statement();
    assert_eq!((statement.requests, statement.checkpoints, statement.spent.tokens), (1, 0, 1_000.0));
    assert_near(statement.plain.tokens, 5_000.0);
}

#[test]
fn writes_for_an_hour_and_the_fast_tier_cost_what_they_are_billed() {
    let dollars = |usage: Value| {
        let message = json!({"role": "assistant", "model": "claude-opus-4-6", "content": "Ok.", "usage": usage});
        let line = json!({"type": "assistant", "uuid": "a", "message": message}).to_string();
        let event = crate::transcript::Event::of(&crate::session::Agent::ClaudeCode.entry(line.as_bytes()).unwrap());
        let mut branch = Branch::new();
        branch.bill.follow(event, &mut branch.transcript);
        branch.bill.statement(Model::named).spent.dollars
    };
    let hour = json!({"ephemeral_1h_input_tokens": 100_000});
    assert_near(dollars(json!({"cache_creation_input_tokens": 100_000})), 0.625);
    assert_near(dollars(json!({"cache_creation_input_tokens": 100_000, "cache_creation": hour})), 1.0);
    assert_near(dollars(json!({"cache_creation_input_tokens": 100_000, "speed": "fast"})), 6.0 * 0.625);
}
