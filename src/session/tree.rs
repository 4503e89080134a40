//! The tree that entries form through their parents, kept as a few numbers per entry.

use std::cell::LazyCell;
use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use super::agent::Agent;
use super::chunk::Line;
use super::format::{Parent, link};
use super::scan::Scan;
use crate::Result;

/// An entry's place in its file and in the tree.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// Where the entry's line is, for [`super::Session::read_line`].
    pub offset: u64,
    bytes: u32,
    is_aside: bool,
    is_prompt: bool,
    /// 0 if it has none.
    id: u64,
    parent: Parent,
}

impl Node {
    /// `None` for a line that is no entry.
    pub fn of(agent: Agent, line: &Line) -> Option<Self> {
        let links = agent.format().links(line.bytes)?;
        Some(Self {
            offset: line.offset,
            bytes: line.bytes.len() as u32,
            is_aside: links.is_aside,
            is_prompt: links.is_prompt,
            id: links.id.unwrap_or(0),
            parent: links.parent,
        })
    }

    pub fn bytes(&self) -> usize {
        self.bytes as usize
    }
}

/// A session's entries in file order.
#[derive(Debug, Default)]
pub struct Tree {
    nodes: Vec<Node>,
}

/// The entries from a root to a leaf, in file order.
#[derive(Debug, Default)]
pub struct Branch(Vec<Node>);

impl Branch {
    pub fn nodes(&self) -> &[Node] {
        &self.0
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The index of the entry whose line starts at `offset`.
    pub fn position(&self, offset: u64) -> Option<usize> {
        self.0.binary_search_by_key(&offset, |node| node.offset).ok()
    }
}

/// Where a branch's lines are, as runs of neighbouring lines. Most branches are a few runs.
#[derive(Debug, Default)]
pub struct Extent(Vec<RangeInclusive<u64>>);

impl Extent {
    /// Whether the line that starts at `offset` is on the branch.
    pub fn holds(&self, offset: u64) -> bool {
        self.0.get(self.0.partition_point(|run| *run.end() < offset)).is_some_and(|run| run.contains(&offset))
    }
}

impl Tree {
    /// One tree for each of the scan's sessions.
    pub fn read(scan: &Scan) -> Result<Vec<Self>> {
        let mut trees: Vec<Self> = scan.sessions().iter().map(|_| Self::default()).collect();
        scan.run(
            || (),
            |(), session, lines| {
                let agent = scan.sessions()[session].agent;
                lines.filter_map(|line| Node::of(agent, &line)).collect::<Vec<_>>()
            },
            |place, nodes| trees[place.session].extend(nodes),
        )?;
        Ok(trees)
    }

    /// For a scan that reads the links along with other things.
    pub fn extend(&mut self, nodes: Vec<Node>) {
        self.nodes.extend(nodes);
    }

    /// Lets an entry whose parent is missing follow the entry before it.
    pub(super) fn bridge_gaps(&mut self) {
        for node in &mut self.nodes {
            if let Parent::Id(id) = node.parent {
                node.parent = Parent::IdOrPrevious(id);
            }
        }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Every entry, whatever its branch.
    pub fn into_all(self) -> Branch {
        Branch(self.nodes)
    }

    /// The branch that ends at `leaf`, or at the last entry. `None` if there is no such leaf.
    pub fn branch(&self, leaf: Option<&str>) -> Option<Branch> {
        Some(self.collect(self.leaf(leaf)?))
    }

    /// The same branch, for asking only what is on it.
    pub fn extent(&self, leaf: Option<&str>) -> Option<Extent> {
        let mut runs: Vec<RangeInclusive<u64>> = Vec::new();
        let mut after = usize::MAX;
        self.walk_up(self.leaf(leaf)?, |index| {
            let offset = self.nodes[index].offset;
            match runs.last_mut() {
                Some(run) if index + 1 == after => *run = offset..=*run.end(),
                _ => runs.push(offset..=offset),
            }
            after = index;
        });
        runs.sort_unstable_by_key(|run| *run.start());
        Some(Extent(runs))
    }

    /// The most recently extended branch that holds the entry at `offset`.
    pub fn branch_through(&self, offset: u64) -> Option<Branch> {
        let mut latest = self.nodes.binary_search_by_key(&offset, |node| node.offset).ok()?;
        let mut descendants = FxHashSet::from_iter([self.nodes[latest].id]);
        for (index, node) in self.nodes.iter().enumerate().skip(latest + 1) {
            let descends = match node.parent {
                Parent::Id(parent) | Parent::IdOrPrevious(parent) => descendants.contains(&parent),
                Parent::Previous => self.previous(index) == Some(latest),
                Parent::Root | Parent::BeforePrompts(_) => false,
            };
            if descends {
                descendants.insert(node.id);
                latest = index;
            }
        }
        Some(self.collect(Some(latest)))
    }

    /// As in pi, the later of two entries with one id counts. An empty tree has an empty branch.
    fn leaf(&self, id: Option<&str>) -> Option<Option<usize>> {
        match id.map(|id| link(id.as_bytes())) {
            Some(id) => self.nodes.iter().rposition(|node| node.id == id).map(Some),
            None => Some(self.nodes.iter().rposition(|node| !node.is_aside).or(self.nodes.len().checked_sub(1))),
        }
    }

    fn previous(&self, index: usize) -> Option<usize> {
        self.nodes[..index].iter().rposition(|node| node.is_aside == self.nodes[index].is_aside)
    }

    /// The entry before the last `count` prompts that still stood when the one at `index` was written.
    fn before_prompts(&self, mut index: usize, mut count: u32) -> Option<usize> {
        while count > 0 {
            index = index.checked_sub(1)?;
            match self.nodes[index] {
                Node { parent: Parent::BeforePrompts(more), .. } => count = count.saturating_add(more),
                Node { is_prompt, .. } => count -= u32::from(is_prompt),
            }
        }
        index.checked_sub(1)
    }

    fn collect(&self, leaf: Option<usize>) -> Branch {
        let mut nodes = Vec::new();
        self.walk_up(leaf, |index| nodes.push(self.nodes[index]));
        nodes.sort_by_key(|node| node.offset);
        Branch(nodes)
    }

    fn walk_up(&self, mut next: Option<usize>, mut visit: impl FnMut(usize)) {
        // A parent is nearly always on one of the lines just before, so most walks need no table.
        const NEARBY: usize = 256;
        let by_id = LazyCell::new(|| {
            self.nodes.iter().zip(0..).map(|(node, at)| (node.id, at)).collect::<FxHashMap<_, usize>>()
        });
        let find = |id: u64, child: usize| {
            (child.saturating_sub(NEARBY)..child)
                .rfind(|&at| self.nodes[at].id == id)
                .or_else(|| by_id.get(&id).copied())
        };
        let mut is_visited = vec![false; self.nodes.len()];
        while let Some(index) = next.filter(|&index| !is_visited[index]) {
            is_visited[index] = true;
            visit(index);
            next = match self.nodes[index].parent {
                Parent::Root => None,
                Parent::Id(id) => find(id, index),
                Parent::IdOrPrevious(id) => find(id, index).or_else(|| self.previous(index)),
                Parent::Previous => self.previous(index),
                Parent::BeforePrompts(count) => self.before_prompts(index, count),
            };
        }
    }
}
