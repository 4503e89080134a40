//! What has to be known of an agent's session format. Each is one file in `formats/`.

use std::hash::Hasher;
use std::path::PathBuf;

use rustc_hash::FxHasher;

use super::entry::{Entry, Role};
use super::folders::Lookup;
use super::message::ToolResult;

pub(super) trait Format: Sync {
    /// Where the agent keeps the wanted sessions. The folders need not exist, and may hold other projects' too.
    fn folders(&self, lookup: &Lookup) -> Vec<PathBuf>;

    fn quirks(&self) -> Quirks {
        Quirks::default()
    }

    /// What this line says of its session. `None` if it is not one that the format opens with.
    fn header(&self, line: &[u8]) -> Option<Header>;

    /// `None` for a line of an unknown shape.
    fn entry<'a>(&self, line: &'a [u8]) -> Option<Entry<'a>>;

    /// The line's place in the tree, read without decoding its message. `None` if it has none.
    fn links(&self, line: &[u8]) -> Option<Links>;

    /// The role, from the line's first bytes as the agent itself writes them. A wrong guess may cost
    /// time or rank, so the answer is `Unknown` for any other spelling.
    fn guess(&self, line: &[u8]) -> Guess;

    /// How much of the line's start holds no text, where that is known at a glance.
    fn envelope_bytes(&self, _line: &[u8]) -> usize {
        0
    }

    /// What is under this key, in a line whose role can be guessed. It has to agree with [`Self::entry`].
    fn holds(&self, key: &[u8]) -> Holds;

    /// Rewrites a result, whose tool is known, as pi would have recorded it: a read is the file's own text, and a
    /// command's output ends with its status.
    fn put_in_pi_terms(&self, _result: &mut ToolResult) {}

    /// The name that this line gives its session.
    fn name(&self, line: &[u8]) -> Option<Name>;
}

/// What a session is called. An empty name takes an earlier one away.
pub(super) struct Name {
    pub text: String,
    /// If not, the agent's program made it up.
    pub is_chosen_by_user: bool,
}

/// The habits of an agent that code outside its format has to allow for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Quirks {
    /// A fork's copies keep neither id nor time, so only the header's [`Lineage`] relates two files.
    pub has_lineage: bool,
    /// It states its model before every prompt, changed or not.
    pub restates_model: bool,
    /// It keeps large results in files beside the session.
    pub saves_results: bool,
    /// Arguments and output may be strings that hold a second layer of JSON.
    pub wraps_json: bool,
}

/// What the value of a key adds to an entry's text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Holds {
    /// Itself if it is a string, and otherwise what its own keys add.
    Text,
    /// All of it, the keys too.
    Arguments,
    Other,
}

/// What a line's first bytes tell of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guess {
    Role(Role),
    Bookkeeping,
    Unknown,
}

#[derive(Debug, Default)]
pub(super) struct Header {
    pub id: String,
    pub cwd: Option<String>,
    /// A later line may tell more.
    pub is_partial: bool,
    pub is_subagent: bool,
    pub lineage: Lineage,
}

/// Where a Codex session's earlier turns came from. The other agents' copies keep their ids, and need none.
#[derive(Debug, Default)]
pub(super) struct Lineage {
    /// The id of the session that it was forked from.
    pub forked_from: Option<String>,
    pub base: Option<Base>,
}

/// The start of another file, which a session goes on from without copying it.
#[derive(Clone, Debug)]
pub(super) struct Base {
    /// What that file's name ends with.
    pub id: String,
    pub bytes: u64,
}

/// Ids are kept as [`link`]s.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Links {
    pub id: Option<u64>,
    pub parent: Parent,
    /// Part of a subagent's conversation, which is written between the lines of the main one.
    pub is_aside: bool,
    /// What [`Parent::BeforePrompts`] counts.
    pub is_prompt: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Parent {
    Root,
    /// If it is missing, the branch ends.
    Id(u64),
    IdOrPrevious(u64),
    /// Where no parents are named, the entries form one line.
    #[default]
    Previous,
    /// The user took this many of the latest prompts back, with all that followed them.
    BeforePrompts(u32),
}

/// An id as a number, which keeps the tree of a large session small.
pub(super) fn link(id: &[u8]) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(id);
    hasher.finish()
}

/// The plain string that `json` starts with after `opening`, and what follows its closing quote.
#[inline]
pub(super) fn string_after<'a>(json: &'a [u8], opening: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let rest = json.strip_prefix(opening)?;
    let end = rest.iter().position(|byte| matches!(byte, b'"' | b'\\')).filter(|&end| rest[end] == b'"')?;
    Some((&rest[..end], &rest[end + 1..]))
}
