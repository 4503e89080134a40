//! The messages that pi-stow itself puts to the agent around a checkpoint. None is the user's, and none is quoted.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// Asks for a note.
    NoteRequest,
    /// Restarts a task that stopped because of a checkpoint.
    GoOn,
    /// Comes with the pictures of the task in hand.
    Pictures,
}

impl Cue {
    /// The `customType` of its entry, which is a stored name.
    pub fn custom_type(self) -> &'static str {
        match self {
            Self::NoteRequest => "pi-stow.note-request",
            Self::GoOn => "pi-stow.go-on",
            Self::Pictures => "pi-stow.pictures",
        }
    }

    pub(super) fn of_custom_type(name: &str) -> Option<Self> {
        [Self::NoteRequest, Self::GoOn, Self::Pictures].into_iter().find(|cue| cue.custom_type() == name)
    }

    pub fn text(self) -> &'static str {
        match self {
            Self::NoteRequest => {
                "[Checkpoint next. This is from pi-stow, not from the user. After your next reply, older messages give \
                 way to a short checkpoint, and your reasoning may go with them. Begin that reply with \"Note to self:\" \
                 and about 250 words: what you have found, decided and ruled out, what is half done, and what comes \
                 next. Name the files, functions and commands that you will need. Then make your next call in the same \
                 reply. If the task is finished or you need the user, skip the note and answer as usual.]"
            }
            Self::GoOn => {
                "[From pi-stow, not from the user: go on with the task. If it is finished or you need the user, give \
                 your whole answer or question again and stop.]"
            }
            Self::Pictures => {
                "[From pi-stow: these are the pictures that the user attached to the task in hand, shown again after \
                 the checkpoint.]"
            }
        }
    }
}
