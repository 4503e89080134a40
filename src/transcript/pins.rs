//! The rules and files that the user has pinned with `/stow pin`, which every later checkpoint quotes.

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
}

/// The pins of a branch, oldest first and each once.
#[derive(Debug, Default)]
pub struct Pins(pub Vec<Pin>);

impl Pins {
    pub(super) fn apply(&mut self, change: PinChange) {
        if change.version != VERSION {
            return;
        }
        let pin = Pin { kind: change.kind, text: change.text };
        self.0.retain(|other| *other != pin);
        if change.action == Action::Add {
            self.0.push(pin);
        }
    }
}
