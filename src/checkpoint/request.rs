//! The words with which the agent is asked for its note.

const REQUEST: &str = "[Checkpoint next. This is from pi-stow, and no part of the text above. Older messages are about \
    to leave your context, and your reasoning may go with them. The user's messages stay word for word, and so does \
    `learnt` of each note. `now` stays until your next note. Call history_note now, and then go on as you would have.\n\
    learnt (at most 250 words): since your last note, what you found and decided and why, what you ruled out, what the \
    user agreed to, the commands that work here, and what you did outside the repository. Say so if an earlier note no \
    longer holds.\n\
    now (at most 250 words): the task in hand, every step of the plan that is still open, what is half done, failing, \
    uncommitted or running, and what comes next. Name the files and functions that you will need.";

/// `wish` is what the user typed after `/stow checkpoint`.
pub fn note_request(wish: Option<&str>) -> String {
    match wish {
        Some(words) => format!("{REQUEST}\nThe user asked for this checkpoint, and says of your note: {words}]"),
        None => format!("{REQUEST}]"),
    }
}
