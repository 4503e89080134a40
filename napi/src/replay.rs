//! The report's model of an agent, for the benchmark that plays recordings through the real pi.

use napi_derive::napi;
use pi_stow::action::Call;
use pi_stow::report::{Agent, Intent};
use pi_stow::session::Json;

use crate::guard::{Result, guard};

#[napi(object)]
pub struct ReplayedCall {
    pub tool: String,
    #[napi(ts_type = "Record<string, unknown>")]
    pub args: serde_json::Value,
    pub result: String,
}

#[napi(object)]
pub struct ReplayedReply {
    pub text: String,
    pub calls: Vec<ReplayedCall>,
}

#[napi(object)]
pub struct ReplayedAnswer {
    /// Those that the recording does not have.
    pub calls: Vec<ReplayedCall>,
    /// False if they are the whole reply, and the recorded one is still to come.
    pub gives_reply: bool,
}

fn with_intent<T>(reply: &ReplayedReply, work: impl FnOnce(&Intent) -> T) -> T {
    let json = |call: &ReplayedCall| Json::from(call.args.clone());
    let calls: Vec<Call> = reply.calls.iter().map(|call| Call::new("", &call.tool, &json(call))).collect();
    let arguments: Vec<String> = reply.calls.iter().map(|call| json(call).strings()).collect();
    work(&Intent { text: &reply.text, calls: &calls, arguments: &arguments.join("\n") })
}

#[napi]
#[derive(Default)]
pub struct ReplayedAgent(Agent);

#[napi]
impl ReplayedAgent {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// The old texts and the names that the reply uses.
    #[napi]
    pub fn needs(&self, reply: ReplayedReply) -> Result<Vec<String>> {
        guard(|| {
            Ok(with_intent(&reply, |intent| intent.old_texts().chain(intent.names()).map(str::to_owned).collect()))
        })
    }

    /// `lost` has those of them that plain pi had in view, and this request has not.
    #[napi]
    pub fn answer(&mut self, reply: ReplayedReply, is_note_asked: bool, lost: Vec<String>) -> Result<ReplayedAnswer> {
        let lost: Vec<&str> = lost.iter().map(String::as_str).collect();
        let answer = |intent: &Intent| {
            let answer = self.0.answer(intent, is_note_asked, &lost);
            let given = intent.calls.iter().zip(&reply.calls).filter(|_| answer.gives_reply);
            given.for_each(|(call, recorded)| self.0.see(call, &recorded.result));
            answer
        };
        let answer = guard(|| Ok(with_intent(&reply, answer)))?;
        let calls = answer.calls.into_iter().map(|it| ReplayedCall {
            tool: it.tool.into(),
            args: it.arguments,
            result: it.result,
        });
        Ok(ReplayedAnswer { calls: calls.collect(), gives_reply: answer.gives_reply })
    }
}
