//! An entry that matches, or seems to.

use crate::session::Role;
use crate::store::Handle;
use crate::text::rank::Evidence;

/// Where an entry is.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    pub session: usize,
    pub offset: u64,
    pub bytes: usize,
    pub line: u64,
    /// Counts the session's searched entries, so neighbours differ by 1.
    pub place: u64,
}

/// What an entry shows of the query.
#[derive(Clone, Debug)]
pub struct Finding {
    pub role: Role,
    pub evidence: Evidence,
    /// Equal for the copies that forks make of one entry. `None` while the finding is an estimate.
    pub fingerprint: Option<u64>,
    /// The original in which the match is, if it is not in the entry itself.
    pub stowed: Option<Handle>,
    pub part: Part,
    pub asks: Asks,
}

/// The part of an entry that matches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Said,
    Thinking,
    /// Most often a file that was written.
    LongCall,
    /// What the agent wrote down as worth remembering.
    Note,
}

/// Where an entry has a question mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Asks {
    Nothing,
    NearItsEnd,
    AtItsEnd,
}

/// An entry with what it shows of the query.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub at: Position,
    pub finding: Finding,
    /// Its finding was an estimate, and the parsed entry is no match.
    pub is_refuted: bool,
}

impl Candidate {
    /// Whether it has yet to be parsed.
    pub fn is_unsure(&self) -> bool {
        self.finding.is_estimate() && !self.is_refuted
    }
}

impl Finding {
    /// The best that an entry with this role and evidence can turn out to be.
    pub fn estimate(role: Role, evidence: Evidence) -> Self {
        let asks = if role == Role::ToolResult { Asks::Nothing } else { Asks::NearItsEnd };
        Self { role, evidence, fingerprint: None, stowed: None, part: Part::Said, asks }
    }

    pub fn is_estimate(&self) -> bool {
        self.fingerprint.is_none()
    }

    /// An estimate with no term is kept only in case the whole query is part of a longer word.
    pub fn is_likely(&self) -> bool {
        !self.is_estimate() || self.evidence.near != 0
    }

    /// People mostly look for what they said themselves, least for a thought that only restates it,
    /// and for an answer rather than its question.
    pub fn prior(&self) -> f32 {
        let by_role = if self.role == Role::User { 1.0 } else { 0.85 };
        let by_part = match self.part {
            Part::Said | Part::Note => 1.0,
            Part::LongCall => 0.9,
            Part::Thinking => 0.85,
        };
        by_role * by_part * if self.asks == Asks::AtItsEnd { 0.9 } else { 1.0 }
    }
}
