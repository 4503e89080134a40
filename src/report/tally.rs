//! Who wrote the context: each role's and tool's text, and how often requests carried it.

use std::collections::BTreeMap;

use crate::shell::Run;
use crate::transcript::{Event, Kind};

/// What one role, tool or program put into the context.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Share {
    pub entries: usize,
    /// Each entry counted once.
    pub chars: usize,
    /// Each entry counted once for every request that carried it.
    pub sent_chars: usize,
}

/// Shares by name.
#[derive(Clone, Debug, Default)]
pub struct Shares {
    pub roles: BTreeMap<String, Share>,
    /// A tool's share has its calls and its results.
    pub tools: BTreeMap<String, Share>,
    /// The programs whose output compaction left as it was.
    pub uncut_commands: BTreeMap<String, Share>,
}

/// Whose share a part of the context goes to.
#[derive(PartialEq)]
enum Owner {
    Role(&'static str),
    Call(String),
    Result(String),
    UncutCommand(String),
}

struct Part {
    position: usize,
    owner: Owner,
    chars: usize,
    requests_before: usize,
    is_muted: bool,
}

#[derive(Default)]
pub struct Tally {
    /// While this is set, requests are not counted, and entries only as later requests carry them.
    pub is_muted: bool,
    in_context: Vec<Part>,
    requests: usize,
    shares: Shares,
}

impl Tally {
    /// `start` is the first position in the context, once `event` has been applied.
    pub fn push(&mut self, event: &Event, position: usize, start: usize) {
        const SUMMARY: Owner = Owner::Role("summary");
        match &event.kind {
            Kind::Reply(reply) => {
                self.requests += usize::from(!self.is_muted);
                self.add(position, Owner::Role("assistant"), reply.said_chars());
                for call in &reply.calls {
                    self.add(position, Owner::Call(call.name.clone()), call.chars);
                }
            }
            Kind::Output(output) => self.add(position, Owner::Result(output.tool.clone()), output.chars()),
            Kind::Message { speaker, .. } => {
                self.add(position, Owner::Role(speaker.role().name()), event.chars().unwrap_or(0));
            }
            Kind::System { chars, .. } => self.add(usize::MAX, Owner::Role("system"), *chars),
            Kind::Compaction { chars, .. } => {
                self.settle(|part| part.position < start || part.owner == SUMMARY);
                self.add(position, SUMMARY, *chars);
            }
            _ => {}
        }
    }

    /// Counts output that compaction left as it was. Only a program's name is kept: arguments may hold secrets.
    pub fn add_uncut(&mut self, position: usize, runs: &[Run], chars: usize) {
        let prints = |run: &&Run| !matches!(run.program.as_str(), "echo" | "printf");
        let Some(run) = runs.iter().rev().max_by_key(|run| (run.check.is_some(), !run.is_chore, prints(run))) else {
            return;
        };
        let has_subcommands =
            matches!(run.program.as_str(), "git" | "gh" | "docker" | "kubectl" | "go" | "cargo" | "npm");
        let subcommand =
            run.arguments.first().filter(|word| has_subcommands && word.bytes().all(|byte| byte.is_ascii_lowercase()));
        let name = subcommand.map_or_else(|| run.program.clone(), |word| format!("{} {word}", run.program));
        self.add(position, Owner::UncutCommand(run.check.as_ref().map_or(name, |check| check.runner.clone())), chars);
    }

    fn add(&mut self, position: usize, owner: Owner, chars: usize) {
        self.in_context.push(Part { position, owner, chars, requests_before: self.requests, is_muted: self.is_muted });
    }

    /// Counts the parts that leave the context.
    fn settle(&mut self, leaves: impl Fn(&Part) -> bool) {
        let Shares { roles, tools, uncut_commands } = &mut self.shares;
        for part in self.in_context.extract_if(.., |part| leaves(part)) {
            let entries = usize::from(!part.is_muted);
            let sent_chars = part.chars * (self.requests - part.requests_before);
            let share = Share { entries, chars: entries * part.chars, sent_chars };
            match &part.owner {
                Owner::Role(role) => share.add_to(roles, role),
                Owner::Call(tool) => {
                    share.add_to(roles, "toolCall");
                    Share { entries: 0, ..share }.add_to(tools, tool);
                }
                Owner::Result(tool) => {
                    share.add_to(roles, "toolResult");
                    share.add_to(tools, tool);
                }
                Owner::UncutCommand(program) => share.add_to(uncut_commands, program),
            }
        }
    }

    pub fn finish(mut self) -> Shares {
        self.settle(|_| true);
        self.shares
    }
}

impl Share {
    fn add_to(self, shares: &mut BTreeMap<String, Self>, name: &str) {
        if self == Self::default() {
            return;
        }
        let sum = shares.entry(name.to_owned()).or_default();
        sum.entries += self.entries;
        sum.chars += self.chars;
        sum.sent_chars += self.sent_chars;
    }
}

impl Shares {
    pub(super) fn merge(&mut self, other: &Self) {
        other.roles.iter().for_each(|(name, share)| share.add_to(&mut self.roles, name));
        other.tools.iter().for_each(|(name, share)| share.add_to(&mut self.tools, name));
        other.uncut_commands.iter().for_each(|(name, share)| share.add_to(&mut self.uncut_commands, name));
    }
}
