//! What `/stow context` shows, and pins.

use napi_derive::napi;
use pi_stow::checkpoint::{check_pin, look_up, pin_news};
use pi_stow::occupancy::{self, Preamble};
use pi_stow::shell::shown_path;
use pi_stow::transcript;

use crate::guard::{Result, guard};
use crate::transcript::Transcript;

/// What fills the context, in estimated tokens.
#[napi(object)]
pub struct Occupancy {
    pub system_prompt: f64,
    pub tools: f64,
    /// The latest checkpoint, or pi's own summary.
    pub checkpoint: f64,
    pub messages: f64,
    pub results: f64,
    /// The results again, the largest first.
    pub sources: Vec<ResultSource>,
    /// The turns that a checkpoint made now would leave as they are, and those that it would replace.
    pub kept_turns: f64,
    pub dropped_turns: f64,
}

/// The results of one file, command or query.
#[napi(object)]
pub struct ResultSource {
    pub label: String,
    pub results: f64,
    pub dropped_results: f64,
    pub tokens: f64,
}

#[napi(string_enum = "camelCase")]
pub enum PinKind {
    Rule,
    File,
}

#[napi(object)]
pub struct Pin {
    pub kind: PinKind,
    /// The rule, or the file's absolute path.
    pub text: String,
    /// Where that path led, through any links, when it was pinned.
    pub target: Option<String>,
}

#[napi(object)]
pub struct ListedPin {
    pub pin: Pin,
    /// One printable line.
    pub label: String,
}

#[napi]
impl Transcript {
    /// The sizes are pi's, in characters. `firstKeptEntryId` is that of the checkpoint as it would be now.
    #[napi]
    pub fn occupancy(
        &self,
        prompt_chars: u32,
        tools_chars: u32,
        first_kept_entry_id: Option<String>,
    ) -> Result<Occupancy> {
        let preamble = Preamble { prompt_chars: prompt_chars as usize, tools_chars: tools_chars as usize };
        guard(|| Ok(occupancy::measure(&self.read().transcript, preamble, first_kept_entry_id.as_deref()).into()))
    }

    /// The oldest first.
    #[napi]
    pub fn pins(&self) -> Result<Vec<ListedPin>> {
        guard(|| {
            let transcript = &self.read().transcript;
            Ok(transcript.pins.all.iter().map(|pin| listed(pin, &transcript.cwd)).collect())
        })
    }

    /// Why checkpoints could not quote this pin, if that is so.
    #[napi]
    pub fn pin_refusal(&self, pin: Pin) -> Result<Option<String>> {
        let kind = match pin.kind {
            PinKind::Rule => transcript::PinKind::Rule,
            PinKind::File => transcript::PinKind::File,
        };
        let pin = transcript::Pin { kind, text: pin.text, target: pin.target };
        guard(|| Ok(check_pin(&self.read().transcript, &pin, &look_up).err().map(|refusal| refusal.to_string())))
    }

    /// What to tell the agent of the pins that have come or gone since it was last told.
    #[napi]
    pub fn pin_news(&self) -> Result<Option<String>> {
        guard(|| Ok(pin_news(&self.read().transcript, &look_up)))
    }
}

fn listed(pin: &transcript::Pin, cwd: &str) -> ListedPin {
    let (kind, shown) = match pin.kind {
        transcript::PinKind::Rule => (PinKind::Rule, pin.text.as_str()),
        transcript::PinKind::File => (PinKind::File, shown_path(&pin.text, cwd)),
    };
    ListedPin {
        pin: Pin { kind, text: pin.text.clone(), target: pin.target.clone() },
        label: occupancy::label_of(shown),
    }
}

impl From<occupancy::Occupancy> for Occupancy {
    fn from(occupancy: occupancy::Occupancy) -> Self {
        let sources = occupancy.sources.into_iter().map(|source| ResultSource {
            label: source.label,
            results: source.results as f64,
            dropped_results: source.dropped_results as f64,
            tokens: source.tokens,
        });
        Self {
            system_prompt: occupancy.system_prompt,
            tools: occupancy.tools,
            checkpoint: occupancy.checkpoint,
            messages: occupancy.messages,
            results: occupancy.results,
            sources: sources.collect(),
            kept_turns: occupancy.kept_turns as f64,
            dropped_turns: occupancy.dropped_turns as f64,
        }
    }
}
