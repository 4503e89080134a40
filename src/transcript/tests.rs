use serde_json::json;

use super::testing::{Branch, text};
use crate::action::Verdict;
use crate::provider::{Binding, Model};

fn model(id: &str) -> Model {
    Model { id: id.into(), ..Model::default() }
}

fn thinking_on(id: &str) -> Branch {
    Branch { model: id.into(), thinks: true, ..Branch::new() }
}

fn retire(branch: &mut Branch, id: &str) {
    let stub = format!("[read a.ts, 1KB: history_get {id}]");
    branch.push(json!({"type": "context_edit", "targetId": id, "replacement": {"content": stub}}));
}

#[test]
fn all_thinking_before_a_change_is_stale_and_none_after_it() {
    for (id, is_refused) in [("claude-opus-5-5", true), ("gpt-6.2-sol", false), ("claude-opus-4-5", false)] {
        let mut branch = thinking_on(id);
        let result = branch.read("a.ts", 50);
        let last = branch.say("Done.");
        assert_eq!(branch.transcript.stale_reasoning(&model(id)), [""; 0]);
        retire(&mut branch, &result);
        let after = branch.say("More.");
        let expected = if is_refused { vec!["00000000", &last] } else { vec![] };
        assert_eq!(branch.transcript.stale_reasoning(&model(id)), expected, "{id}");
        branch.checkpoint("s", Some(&after));
        assert_eq!(branch.transcript.stale_reasoning(&model(id)).len(), usize::from(is_refused));
    }
}

#[test]
fn a_change_of_tools_counts_unless_pi_sends_it_in_place() {
    let mut branch = thinking_on("claude-opus-5-5");
    branch.say("One.");
    branch.message(json!({"role": "system", "content": "", "toolsRemoved": [{"name": "web_search"}]}));
    let gateway = Model { takes_prompt_changes: true, ..model("claude-opus-5-5") };
    assert_eq!(branch.transcript.stale_reasoning(&gateway).len(), 1);
    assert_eq!(branch.transcript.stale_reasoning(&Model { takes_tool_changes: true, ..gateway }).len(), 0);
}

#[test]
fn a_diagnostic_or_a_refusal_shows_that_a_model_is_bound() {
    let (mut branch, kimi) = (thinking_on("kimi-k9"), model("kimi-k9"));
    let diagnostics = json!([{"type": "anthropic_input_transformations", "details": {"transformations": [
        {"type": "thinking_dropped", "reason": "prefix_binding_mismatch"}]}}]);
    let first = branch.say("One.");
    branch.message(json!({"role": "assistant", "model": "kimi-k9", "content": "Two.", "diagnostics": diagnostics}));
    assert_eq!(branch.transcript.terms(&kimi).binding, Binding::Dropped);
    let error = "400 Invalid `signature` in `thinking` block.";
    branch.message(json!({"role": "assistant", "model": "kimi-k9", "stopReason": "error", "errorMessage": error}));
    assert_eq!(branch.transcript.stale_reasoning(&kimi), [first]);
}

#[test]
fn replies_that_pi_does_not_resend_take_no_room_and_are_no_turns() {
    let mut branch = Branch::new();
    for stop in ["aborted", "error"] {
        branch.message(json!({"role": "assistant", "content": text("a", 100), "stopReason": stop}));
    }
    assert_eq!((branch.transcript.context.chars(), branch.transcript.turn), (0, 0));
}

#[test]
fn a_failure_closes_once_the_same_tests_have_passed() {
    for (failed, later, closes) in [
        ("pytest tests/a.py -x", "cd /home/me/app && timeout 60 python -m pytest -q", true),
        ("npm test", "CI=1 npm run test", true),
        ("cargo test", "cargo test parser", false),
        ("pytest", "pytest tests/a.py", false),
        ("npm run build && npm test", "npm test", false),
        ("npm test", "npm test || true", false),
        ("make test", "TESTS=refund make test", false),
        ("npm test", "git stash && npm test && git stash pop", false),
    ] {
        let mut branch = Branch::new();
        branch.fail(failed);
        branch.bash(later, "ok");
        let is_open = branch.transcript.checks.latest.iter().any(|run| run.verdict == Verdict::Failed);
        assert_eq!(!is_open, closes, "{failed}, then {later}");
    }
}

#[test]
fn a_cache_that_outlived_a_pause_is_trusted_for_as_long() {
    let (mut branch, claude) = (Branch { model: "claude-opus-4-5".into(), ..Branch::new() }, model("claude-opus-4-5"));
    branch.read("a.ts", 900);
    branch.say("Read.");
    branch.push(json!({"type": "message", "timestamp": "1970-01-01T00:20:00.000Z", "message": {"role": "user"}}));
    branch.usage = json!({"cacheRead": 10_000, "cacheWrite": 10});
    branch.say("Still here.");
    assert_eq!(branch.transcript.terms(&claude).cache_lifetime_ms, 20 * 60_000);
}

#[test]
fn an_overflow_shows_the_real_window_of_that_model() {
    let mut branch = Branch { usage: json!({"input": 30_000}), ..Branch::new() };
    branch.read("a.ts", 500);
    let error = r#"400 {"n_prompt_tokens":36100,"n_ctx":32768}"#;
    branch.message(json!({"role": "assistant", "model": "m", "stopReason": "error", "errorMessage": error}));
    branch.custom("overflow", json!({"version": 1}));
    assert_eq!(["m", "other"].map(|model| branch.transcript.refusals.window_of(model)), [Some(32_768), None]);
}

#[test]
fn text_that_was_not_sent_yet_is_counted_at_the_density_that_usage_has_shown() {
    let mut branch = Branch::new();
    for turn in 0..3 {
        branch.usage = json!({"input": 2_000 + turn * 9_000});
        branch.call("read", json!({"path": "numbers.json"}), &"1.5,".repeat(3_000));
    }
    assert!((28_000.0..30_000.0).contains(&branch.transcript.tokens()), "{}", branch.transcript.tokens());
}
