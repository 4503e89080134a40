//! The rules and files that the user has pinned with `/stow pin`, and which of them the agent has in view.

use serde::Deserialize;

/// The format of the `pi-stow.pin` entries that this release writes and reads.
const VERSION: u32 = 1;

/// What a pin's text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum PinKind {
    /// The user's words.
    Rule,
    /// The absolute path of a file.
    File,
}

/// A pinned rule or file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    pub kind: PinKind,
    pub text: String,
    /// Where a file's path led, through any links, when it was pinned.
    pub target: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Action {
    Add,
    Remove,
}

/// The data of a `pi-stow.pin` entry.
#[derive(Clone, Debug, Deserialize)]
pub struct PinChange {
    version: u32,
    action: Action,
    kind: PinKind,
    text: String,
    target: Option<String>,
}

/// The pins of a branch.
#[derive(Debug, Default)]
pub struct Pins {
    /// Oldest first, and each once.
    pub all: Vec<Pin>,
    /// Those that the context says are pinned.
    pub told: Vec<Pin>,
    /// Those that someone else's summary may have carried on.
    pub summarised: Vec<Pin>,
}

impl Pins {
    pub(super) fn apply(&mut self, change: PinChange) {
        if change.version != VERSION {
            return;
        }
        let pin = Pin { kind: change.kind, text: change.text, target: change.target };
        self.all.retain(|other| (other.kind, &other.text) != (pin.kind, &pin.text));
        if change.action == Action::Add {
            self.all.push(pin);
        }
    }

    /// The hand-over quotes them.
    pub(super) fn inherit(&mut self, rules: &[String]) {
        self.all.extend(rules.iter().map(|rule| Pin { kind: PinKind::Rule, text: rule.clone(), target: None }));
        self.tell_all();
    }

    pub(super) fn tell_all(&mut self) {
        self.told.clone_from(&self.all);
        self.summarised.clear();
    }

    pub(super) fn hear_summary(&mut self) {
        self.summarised.append(&mut self.told);
    }
}
