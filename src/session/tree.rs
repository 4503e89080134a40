//! The tree that entries form through their parents, kept as a few numbers per entry.

use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserializer as _;
use serde::de::{IgnoredAny, MapAccess, Visitor};

use super::json_text::JsonText;
use super::scan::Scan;
use crate::Result;

#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// Where the entry's line is, for [`super::Session::read_line`].
    pub offset: u64,
    pub bytes: usize,
    id: Option<u64>,
    parent: Parent,
}

#[derive(Clone, Copy, Debug, Default)]
enum Parent {
    Root,
    Id(u64),
    /// Version 1 names no parents: its entries form one line.
    #[default]
    Previous,
}

#[derive(Debug, Default)]
pub struct Tree {
    nodes: Vec<Node>,
}

/// The entries from a root to a leaf, in file order.
#[derive(Debug, Default)]
pub struct Branch(pub Vec<Node>);

impl Branch {
    pub fn position(&self, offset: u64) -> Option<usize> {
        self.0.binary_search_by_key(&offset, |node| node.offset).ok()
    }
}

fn hash(id: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(id)
}

impl Tree {
    /// One tree for each of the scan's sessions.
    pub fn read(scan: &Scan) -> Result<Vec<Self>> {
        let mut trees: Vec<Self> = scan.sessions().iter().map(|_| Self::default()).collect();
        scan.run(
            || (),
            |(), _, lines| {
                let nodes = lines.filter_map(|line| {
                    let links = Links::read(line.bytes)?;
                    Some(Node { offset: line.offset, bytes: line.bytes.len(), id: links.id, parent: links.parent })
                });
                nodes.collect::<Vec<_>>()
            },
            |place, nodes| trees[place.session].nodes.extend(nodes),
        )?;
        Ok(trees)
    }

    /// Every entry, whatever its branch.
    pub fn into_all(self) -> Branch {
        Branch(self.nodes)
    }

    /// The branch that ends at `leaf`, or at the last entry. `None` if there is no such leaf. As in
    /// pi, the later of two entries with one id counts, and a missing parent ends the branch.
    pub fn branch(&self, leaf: Option<&str>) -> Option<Branch> {
        match leaf {
            Some(leaf) => self.ending_at(hash(leaf)),
            None => Some(self.walk_up(self.nodes.len().checked_sub(1))),
        }
    }

    /// The most recently extended branch that holds the entry `id`.
    pub fn branch_through(&self, id: &str) -> Option<Branch> {
        let mut latest = hash(id);
        let mut descendants = FxHashSet::from_iter([latest]);
        for node in &self.nodes {
            if let (Some(id), Parent::Id(parent)) = (node.id, node.parent)
                && descendants.contains(&parent)
            {
                descendants.insert(id);
                latest = id;
            }
        }
        self.ending_at(latest)
    }

    fn ending_at(&self, id: u64) -> Option<Branch> {
        self.nodes.iter().rposition(|node| node.id == Some(id)).map(|leaf| self.walk_up(Some(leaf)))
    }

    fn walk_up(&self, mut next: Option<usize>) -> Branch {
        let by_id: FxHashMap<u64, usize> =
            self.nodes.iter().enumerate().filter_map(|(index, node)| Some((node.id?, index))).collect();
        let mut on_branch = vec![false; self.nodes.len()];
        while let Some(index) = next.filter(|&index| !on_branch[index]) {
            on_branch[index] = true;
            next = match self.nodes[index].parent {
                Parent::Root => None,
                Parent::Id(id) => by_id.get(&id).copied(),
                Parent::Previous => index.checked_sub(1),
            };
        }
        Branch(self.nodes.iter().zip(on_branch).filter_map(|(node, on)| on.then_some(*node)).collect())
    }
}

#[derive(Default)]
struct Links {
    id: Option<u64>,
    parent: Parent,
    is_header: bool,
    is_read: bool,
}

impl Links {
    /// Stops after the two ids, which pi writes before the message.
    fn read(line: &[u8]) -> Option<Self> {
        let mut links = Self::default();
        // serde reports the unread rest as an error; `is_read` says whether we got what we need.
        let _ = serde_json::Deserializer::from_slice(line).deserialize_map(&mut links);
        (links.is_read && !links.is_header).then_some(links)
    }
}

impl<'de> Visitor<'de> for &mut Links {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a session entry")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> std::result::Result<(), A::Error> {
        while self.id.is_none() || matches!(self.parent, Parent::Previous) {
            let Some(key) = map.next_key::<JsonText>()? else { break };
            match &*key {
                "type" => self.is_header = &*map.next_value::<JsonText>()? == "session",
                "id" => self.id = Some(hash(&map.next_value::<JsonText>()?)),
                "parentId" => {
                    self.parent =
                        map.next_value::<Option<JsonText>>()?.map_or(Parent::Root, |id| Parent::Id(hash(&id)));
                }
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        self.is_read = true;
        Ok(())
    }
}
