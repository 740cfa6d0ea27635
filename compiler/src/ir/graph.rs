//! Walks and reshapes a function's graph of blocks.

use super::*;
use rustc_hash::FxHashMap;

impl Exit {
    /// The ways out.
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, _, edges) | Self::Try(edges) => edges,
            Self::Switch(_, edges) => edges,
            Self::Return(_) | Self::Fail(_) | Self::Unreachable => &[],
        }
    }

    /// The values that the exit itself reads, and its edges.
    pub fn parts_mut(&mut self) -> (&mut [Value], &mut [Edge]) {
        match self {
            Self::Jump(edge) => (&mut [], std::slice::from_mut(edge)),
            Self::Branch(_, args, edges) => (args, edges),
            Self::Try(edges) => (&mut [], edges),
            Self::Switch(value, edges) => (std::slice::from_mut(value), edges),
            Self::Return(args) => (args, &mut []),
            Self::Fail(args) => (args, &mut []),
            Self::Unreachable => (&mut [], &mut []),
        }
    }

    /// The ways out, to change.
    pub fn edges_mut(&mut self) -> &mut [Edge] {
        self.parts_mut().1
    }

    /// The values that the exit itself reads.
    pub fn args(&self) -> &[Value] {
        match self {
            Self::Branch(_, args, _) => args,
            Self::Switch(value, _) => std::slice::from_ref(value),
            Self::Return(args) => args,
            Self::Fail(args) => args,
            Self::Jump(_) | Self::Try(_) | Self::Unreachable => &[],
        }
    }

    /// Every value that it reads or passes on.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.args().iter().chain(self.edges().iter().flat_map(|edge| &edge.args)).copied()
    }

    /// Every value that it reads or passes on, to change.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let (args, edges) = self.parts_mut();
        args.iter_mut().chain(edges.iter_mut().flat_map(|edge| &mut edge.args))
    }
}

impl Block {
    /// The blocks that can come next.
    pub fn successors(&self) -> impl DoubleEndedIterator<Item = BlockId> {
        self.exit.edges().iter().map(|edge| edge.to)
    }

    /// Every value that it reads.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.insts.iter().flat_map(|inst| &inst.args).copied().chain(self.exit.values())
    }

    /// Every value that it reads, to change.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.insts.iter_mut().flat_map(|inst| &mut inst.args).chain(self.exit.values_mut())
    }

    /// A rough measure of the code that it needs.
    pub fn size(&self) -> usize {
        let extra_args = |inst: &Inst| inst.args.len().saturating_sub(3);
        self.insts.iter().map(|inst| 1 + extra_args(inst)).sum::<usize>()
            + self.exit.edges().len().max(2)
            - 1
    }

    /// Every temp that it defines.
    pub fn definitions(&self) -> impl Iterator<Item = Temp> {
        self.params.iter().chain(self.insts.iter().flat_map(|inst| &inst.results)).copied()
    }
}

impl Function {
    /// Every block's id, in layout order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// Every value that it reads.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(Block::values)
    }

    /// Every value that it reads, to change.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.blocks.iter_mut().flat_map(Block::values_mut)
    }

    /// For each block, the block that each edge into it leaves.
    pub fn predecessors(&self) -> Vec<SmallVec<[BlockId; 2]>> {
        let mut predecessors = vec![SmallVec::new(); self.blocks.len()];
        for id in self.ids() {
            self[id].successors().for_each(|to| predecessors[to.index()].push(id));
        }
        predecessors
    }

    /// How many times each temp is read.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.temps as usize];
        self.values().filter_map(Value::temp).for_each(|temp| counts[temp.index()] += 1);
        counts
    }

    /// A rough measure of the code that it needs.
    pub fn size(&self) -> usize {
        self.blocks.iter().map(Block::size).sum()
    }

    /// Adds copies of `blocks`, with new temps for those that they define. Edges and handlers
    /// among them lead to the copies, whose ids it gives.
    pub fn add_copies(&mut self, blocks: &[(BlockId, Block)]) -> FxHashMap<BlockId, BlockId> {
        let new_ids = (self.blocks.len() as u32..).map(BlockId);
        let ids: FxHashMap<_, _> = blocks.iter().map(|&(id, _)| id).zip(new_ids).collect();
        let defined = blocks.iter().flat_map(|(_, block)| block.definitions());
        let temps: FxHashMap<_, _> = defined.map(|temp| (temp, self.new_temp())).collect();
        for (_, block) in blocks {
            let mut block = block.clone();
            let results = block.insts.iter_mut().flat_map(|inst| &mut inst.results);
            block.params.iter_mut().chain(results).for_each(|temp| *temp = temps[temp]);
            for value in block.values_mut() {
                *value =
                    value.temp().and_then(|temp| temps.get(&temp)).map_or(*value, |&t| t.into());
            }
            let targets = block.exit.edges_mut().iter_mut().map(|edge| &mut edge.to);
            targets.chain(&mut block.handler).for_each(|id| *id = *ids.get(id).unwrap_or(id));
            self.blocks.push(block);
        }
        ids
    }

    /// Lays the blocks out in this order, followed by those that it leaves out.
    pub fn reorder(&mut self, order: &[BlockId]) {
        let mut placed = vec![false; self.blocks.len()];
        let all = order.iter().copied().chain(self.ids());
        let order: Vec<_> =
            all.filter(|id| !std::mem::replace(&mut placed[id.index()], true)).collect();
        self.keep(&order);
    }

    /// Drops the blocks that no path from the entry reaches.
    pub fn remove_unreachable(&mut self) {
        let mut reached = vec![false; self.blocks.len()];
        let mut pending = vec![BlockId(0)];
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut reached[id.index()], true) {
                pending.extend(self[id].successors());
            }
        }
        if reached.contains(&false) {
            self.keep(&self.ids().filter(|id| reached[id.index()]).collect::<Vec<_>>());
        }
    }

    /// Keeps only these blocks, in this order.
    fn keep(&mut self, order: &[BlockId]) {
        let mut renamed = vec![None; self.blocks.len()];
        for (new, old) in order.iter().enumerate() {
            renamed[old.index()] = Some(BlockId(new as u32));
        }
        let mut old: Vec<_> = std::mem::take(&mut self.blocks).into_iter().map(Some).collect();
        self.blocks = order.iter().filter_map(|id| old[id.index()].take()).collect();
        for block in &mut self.blocks {
            block.handler = block.handler.and_then(|handler| renamed[handler.index()]);
            for edge in block.exit.edges_mut() {
                edge.to = renamed[edge.to.index()].expect("a kept block leads to a kept block");
            }
        }
    }
}
