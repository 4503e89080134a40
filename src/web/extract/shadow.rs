//! The children that an element shows. One with a declarative shadow root shows that root, and its own children
//! only in the root's slots.

use dom_query::NodeRef;
use rustc_hash::FxHashMap;

/// A node, and the shadow root whose markup it is part of.
#[derive(Clone, Copy)]
pub struct Scoped<'a> {
    pub node: NodeRef<'a>,
    root: Option<usize>,
}

/// For each shadow root so far, the children of its host that wait for a slot, by the slot's name.
#[derive(Default)]
pub struct Shadows<'a>(Vec<FxHashMap<String, Vec<Scoped<'a>>>>);

impl<'a> Scoped<'a> {
    pub fn document(node: NodeRef<'a>) -> Self {
        Self { node, root: None }
    }
}

impl<'a> Shadows<'a> {
    /// Each element is asked once, in the order of the page, since the first slot of a name takes all that fills it.
    pub fn children_of(&mut self, Scoped { node, root }: Scoped<'a>) -> Vec<Scoped<'a>> {
        let name_in = |node: NodeRef, attribute: &str| node.attr(attribute).unwrap_or_default().to_string();
        if let Some(root) = root.filter(|_| node.has_name("slot"))
            && let Some(filling) = self.0[root].remove(&name_in(node, "name"))
        {
            return filling;
        }
        let children: Vec<Scoped> = node.children_it(false).map(|node| Scoped { node, root }).collect();
        let Some(shadow) = children.iter().find_map(|child| shadow_root(child.node)) else { return children };
        let mut waiting = FxHashMap::<String, Vec<Scoped>>::default();
        for child in children {
            if child.node.is_text() || (child.node.is_element() && !child.node.has_name("template")) {
                waiting.entry(name_in(child.node, "slot")).or_default().push(child);
            }
        }
        let root = Some(self.0.len());
        self.0.push(waiting);
        shadow.children_it(false).map(|node| Scoped { node, root }).collect()
    }
}

/// A template keeps its children apart from the tree.
fn shadow_root(template: NodeRef<'_>) -> Option<NodeRef<'_>> {
    let contents = template.query(|node| node.as_element()?.template_contents)??;
    template.has_attr("shadowrootmode").then(|| NodeRef::new(contents, template.tree))
}
