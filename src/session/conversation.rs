//! A session's active branch, entry by entry, as pi would have recorded it: each reply is whole and
//! has its model and usage, and each result names its tool and has none of its agent's quirks.

use rustc_hash::FxHashMap;

use super::agent::Agent;
use super::chunk::Lines;
use super::entry::{Body, Entry};
use super::message::{Block, Reply, Stop};
use super::scan::Scan;
use super::source::Session;
use super::tree::{Branch, Node, Tree};
use crate::{Cancel, Result};

/// Neighbouring lines are read together, up to this many bytes, since each read opens the file.
const BLOCK_BYTES: u64 = 1 << 20;

/// The active branch of a session, ready to be read in order.
pub struct Conversation<'a> {
    session: &'a Session,
    cancel: &'a Cancel,
    branch: Branch,
    has_script_calls: bool,
    /// How many entries are on other branches.
    pub other_entries: usize,
    /// The lines that are too damaged or too long to have a place on any branch.
    pub lost_lines: usize,
    /// What the user, or else the agent's program, has called the session.
    pub name: Option<String>,
}

impl<'a> Conversation<'a> {
    /// Finds the branch that ends at the session's last entry. Where a damaged line breaks it, it goes on from the
    /// entry before that line.
    pub fn open(session: &'a Session, cancel: &'a Cancel) -> Result<Self> {
        let mut tree = Tree::default();
        let mut names = Vec::new();
        let survey = |(): &mut (), _, lines: &mut Lines| {
            let mut names = Vec::new();
            let lines = lines.inspect(|line| names.extend(session.agent.format().name(line.bytes)));
            (lines.filter_map(|line| Node::of(session.agent, &line)).collect(), names)
        };
        let skipped = Scan::new(std::slice::from_ref(session), cancel).run(
            || (),
            survey,
            |_, (nodes, found)| {
                tree.extend(nodes);
                names.extend(found);
            },
        )?;
        let lost_lines = (skipped.malformed + skipped.oversized) as usize;
        if lost_lines > 0 {
            tree.bridge_gaps();
        }
        let branch = tree.branch(None).filter(|_| !session.is_superseded).unwrap_or_default();
        let other_entries = tree.nodes().len() - branch.count();
        let name = names.into_iter().max_by_key(|name| name.is_chosen_by_user).map(|name| name.text);
        let name = name.filter(|name| !name.trim().is_empty());
        Ok(Self { session, cancel, branch, has_script_calls: true, other_entries, lost_lines, name })
    }

    /// Leaves out the calls that a script made and their results, which were never in the model's context.
    pub fn as_sent(self) -> Self {
        Self { has_script_calls: false, ..self }
    }

    /// `visit` gets each entry and how far into the file it is. A malformed line comes as `None`,
    /// because it keeps its position, by which format 1 refers to entries.
    pub fn read(&self, mut visit: impl FnMut(Option<&Entry>, u64) -> Result<()>) -> Result<()> {
        let mut turn = Turn { agent: self.session.agent, ..Turn::default() };
        self.each_line(|line, offset| {
            let Some(mut entry) = self.session.agent.entry(line) else { return visit(None, offset) };
            if entry.is_script_call() && !self.has_script_calls {
                return Ok(());
            }
            if turn.ends_before(&entry) {
                turn.finish(|entry| visit(Some(entry), offset))?;
            }
            if turn.takes(&entry) {
                turn.lines.push(line.to_vec());
            } else if !turn.repeats_model(&entry) {
                turn.complete_result(&mut entry);
                visit(Some(&entry), offset)?;
            }
            Ok(())
        })?;
        let last_offset = self.branch.nodes().last().map_or(0, |node| node.offset);
        turn.finish(|entry| visit(Some(entry), last_offset))
    }

    fn each_line(&self, mut visit: impl FnMut(&[u8], u64) -> Result<()>) -> Result<()> {
        let mut rest = self.branch.nodes();
        while let Some(first) = rest.first() {
            self.cancel.check()?;
            let nodes = &rest[..rest.partition_point(|node| node.offset < first.offset + BLOCK_BYTES)];
            let start_of = |node: &Node| (node.offset - first.offset) as usize;
            let length = nodes.last().map_or(0, |last| start_of(last) + last.bytes());
            let block = self.session.read_line(first.offset, length)?;
            for node in nodes {
                visit(block.get(start_of(node)..start_of(node) + node.bytes()).unwrap_or_default(), node.offset)?;
            }
            rest = &rest[nodes.len()..];
        }
        Ok(())
    }
}

/// The lines of a reply that is written in parts, with whatever stands between and after them.
#[derive(Default)]
struct Turn {
    agent: Agent,
    lines: Vec<Vec<u8>>,
    reply_id: String,
    is_answered: bool,
    model: String,
    tools_by_call: FxHashMap<String, String>,
}

impl Turn {
    fn ends_before(&self, entry: &Entry) -> bool {
        match &entry.body {
            // A command may end long after the script that started it.
            Body::Assistant(_) if entry.is_script_call() => false,
            Body::Assistant(Reply { part_of: Some(id), .. }) if id.is_empty() => self.is_answered,
            Body::Assistant(Reply { part_of: Some(id), .. }) => **id != self.reply_id,
            Body::Assistant(_) | Body::User(_) | Body::Compaction(_) | Body::ModelChange { .. } => true,
            _ => false,
        }
    }

    fn takes(&mut self, entry: &Entry) -> bool {
        match &entry.body {
            Body::Assistant(Reply { part_of: Some(id), script_result, .. }) => {
                self.reply_id = id.to_string();
                self.is_answered = script_result.is_some();
                return true;
            }
            Body::ToolResult(_) | Body::Usage { .. } => self.is_answered = true,
            _ => {}
        }
        !self.lines.is_empty()
    }

    /// Codex states its model before every prompt.
    fn repeats_model(&mut self, entry: &Entry) -> bool {
        let Body::ModelChange { model, .. } = &entry.body else { return false };
        std::mem::replace(&mut self.model, model.to_string()) == **model && self.agent.format().quirks().restates_model
    }

    fn finish(&mut self, mut visit: impl FnMut(&Entry) -> Result<()>) -> Result<()> {
        let lines = std::mem::take(&mut self.lines);
        let mut entries = lines.iter().filter_map(|line| self.agent.entry(line)).flat_map(with_result_apart);
        let Some(mut first) = entries.next() else { return Ok(()) };
        let Body::Assistant(whole) = &mut first.body else { return Ok(()) };
        let mut others = Vec::new();
        for entry in entries {
            match entry.body {
                Body::Assistant(part) => {
                    whole.blocks.extend(part.blocks);
                    whole.stop = part.stop;
                    whole.usage = part.usage.or(whole.usage);
                }
                Body::Usage { usage, .. } => whole.usage = whole.usage.or(Some(usage)),
                _ => others.push(entry),
            }
        }
        if whole.model.is_empty() {
            whole.model = self.model.clone().into();
        }
        if whole.stop == Stop::Unknown {
            // A call without an id is one that the provider ran itself.
            let waits = whole.blocks.iter().filter_map(Block::call).any(|call| !call.id.is_empty());
            whole.stop = if waits { Stop::ToolUse } else { Stop::Finished };
        }
        self.tools_by_call.extend(first.calls().map(|call| (call.id.to_string(), call.tool().to_owned())));
        visit(&first)?;
        for mut entry in others {
            self.complete_result(&mut entry);
            visit(&entry)?;
        }
        Ok(())
    }

    fn complete_result(&mut self, entry: &mut Entry) {
        if let Body::ToolResult(result) = &mut entry.body
            && let Some(tool) = self.tools_by_call.remove(&*result.call_id)
        {
            self.agent.put_in_pi_terms(&tool, result);
        }
    }
}

/// A script's call as a call and a result, and any other entry as it is.
fn with_result_apart(mut entry: Entry<'_>) -> impl Iterator<Item = Entry<'_>> {
    let result = if let Body::Assistant(reply) = &mut entry.body { reply.script_result.take() } else { None };
    let result = result.map(|result| Entry {
        body: Body::ToolResult(*result),
        timestamp: entry.timestamp.clone(),
        line: entry.line,
        ..Entry::default()
    });
    std::iter::once(entry).chain(result)
}
