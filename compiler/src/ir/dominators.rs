//! Which blocks lie on every path to which. Scripts have no `goto`, so every graph is reducible.

use super::{BlockId, Function};
use smallvec::SmallVec;

/// The nodes that `roots` reach, each after all that it was first to reach.
pub(super) fn postorder<I: Iterator<Item = usize>>(
    seen: &mut [bool],
    roots: impl Iterator<Item = usize>,
    successors: impl Fn(usize) -> I,
) -> Vec<usize> {
    let (mut order, mut path) = (Vec::new(), Vec::new());
    for root in roots {
        let mut next = Some(root);
        loop {
            match next {
                Some(node) if std::mem::replace(&mut seen[node], true) => {}
                Some(node) => path.push((node, successors(node))),
                None => order.extend(path.pop().map(|(node, _)| node)),
            }
            let Some((_, rest)) = path.last_mut() else { break };
            next = rest.next();
        }
    }
    order
}

#[derive(Clone, Copy, Default)]
struct Node {
    parent: u32,
    /// A further ancestor, chosen so that any ancestor is a logarithmic number of hops away.
    skip: u32,
    depth: u32,
    /// Its position in the order.
    rank: u32,
}

/// The dominator tree of a function whose blocks are all reachable.
pub(crate) struct Dominators {
    /// Every block, before all that it leads to other than by going round a loop.
    pub order: Vec<BlockId>,
    nodes: Vec<Node>,
}

/// A move in a depth-first walk of the tree.
#[derive(Clone, Copy)]
pub(crate) enum Visit {
    Enter(BlockId),
    Leave,
}

impl Dominators {
    pub fn new(function: &Function) -> Self {
        let count = function.blocks.len();
        let successors =
            |block: usize| function.blocks[block].successors().rev().map(BlockId::index);
        let order = postorder(&mut vec![false; count], 0..1, successors);
        let order: Vec<_> = order.into_iter().rev().map(|block| BlockId(block as u32)).collect();
        let mut tree = Self { order, nodes: vec![Node::default(); count] };
        let mut parents = vec![None; count];
        for rank in 0..tree.order.len() {
            let block = tree.order[rank];
            if let Some(BlockId(parent)) = parents[block.index()] {
                let above = tree.nodes[parent as usize];
                let skipped = tree.nodes[above.skip as usize];
                let further = tree.nodes[skipped.skip as usize].depth;
                let doubles = above.depth - skipped.depth == skipped.depth - further;
                let skip = if doubles { skipped.skip } else { parent };
                tree.nodes[block.index()] =
                    Node { parent, skip, depth: above.depth + 1, rank: rank as u32 };
            }
            for next in function[block].successors() {
                let parent = &mut parents[next.index()];
                *parent = Some(parent.map_or(block, |other| tree.common(other, block)));
            }
        }
        tree
    }

    /// The nearest block that strictly dominates `block`; the entry is its own.
    pub fn parent(&self, block: BlockId) -> BlockId {
        BlockId(self.nodes[block.index()].parent)
    }

    /// The nearest block that dominates both.
    pub fn common(&self, a: BlockId, b: BlockId) -> BlockId {
        let (mut a, mut b) = (a.0, b.0);
        let node = |index: u32| self.nodes[index as usize];
        while a != b {
            if node(a).depth < node(b).depth {
                (a, b) = (b, a);
            }
            let (deep, other) = (node(a), node(b));
            (a, b) = match deep.depth == other.depth {
                false if node(deep.skip).depth >= other.depth => (deep.skip, b),
                false => (deep.parent, b),
                true if deep.skip != other.skip => (deep.skip, other.skip),
                true => (deep.parent, other.parent),
            };
        }
        BlockId(a)
    }

    /// Whether the edge from `from` to `to` goes round a loop.
    pub fn is_back_edge(&self, from: BlockId, to: BlockId) -> bool {
        self.nodes[to.index()].rank <= self.nodes[from.index()].rank
    }

    /// For each block, whether it starts the rounds of a loop.
    pub fn headers(&self, function: &Function) -> Vec<bool> {
        let mut is_header = vec![false; function.blocks.len()];
        for id in function.ids() {
            let back = function[id].successors().filter(|&to| self.is_back_edge(id, to));
            back.for_each(|to| is_header[to.index()] = true);
        }
        is_header
    }

    /// Walks the tree, entering each block after all that lead to it other than by a back edge.
    pub fn walk(&self) -> impl Iterator<Item = Visit> + use<> {
        let mut children = vec![SmallVec::<[Visit; 2]>::new(); self.nodes.len()];
        for &block in self.order[1..].iter().rev() {
            children[self.parent(block).index()].push(Visit::Enter(block));
        }
        let mut pending = vec![Visit::Enter(BlockId(0))];
        std::iter::from_fn(move || {
            let visit = pending.pop()?;
            if let Visit::Enter(block) = visit {
                pending.push(Visit::Leave);
                pending.extend(children[block.index()].drain(..));
            }
            Some(visit)
        })
    }
}
