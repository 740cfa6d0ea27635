//! The nest of a function's loops. A loop is named by its header, the block that starts a round.

use super::{BlockId, Dominators, Function};

pub(crate) struct Loops {
    pub dominators: Dominators,
    /// Every header, outer ones first.
    pub headers: Vec<BlockId>,
    /// The innermost loop that holds each block. A header is in its own loop.
    innermost: Vec<Option<BlockId>>,
    /// For each header, the loop around its own.
    outer: Vec<Option<BlockId>>,
    depths: Vec<u32>,
}

impl Loops {
    pub fn new(function: &Function) -> Self {
        let (dominators, predecessors) = (Dominators::new(function), function.predecessors());
        let count = function.blocks.len();
        let (mut innermost, mut outer) = (vec![None; count], vec![None; count]);
        let mut headers = Vec::new();
        for &header in dominators.order.iter().rev() {
            let latches = predecessors[header.index()].iter().copied();
            let mut pending: Vec<_> =
                latches.filter(|&from| dominators.is_back_edge(from, header)).collect();
            if !pending.is_empty() {
                headers.push(header);
                innermost[header.index()] = Some(header);
            }
            while let Some(mut block) = pending.pop() {
                if let Some(inner) = innermost[block.index()] {
                    block = inner;
                    while let Some(around) = outer[block.index()] {
                        block = around;
                    }
                    if block == header {
                        continue;
                    }
                    outer[block.index()] = Some(header);
                } else {
                    innermost[block.index()] = Some(header);
                }
                pending.extend(&predecessors[block.index()]);
            }
        }
        headers.reverse();
        let mut depths = vec![0; count];
        for header in &headers {
            depths[header.index()] = outer[header.index()].map_or(0, |h| depths[h.index()]) + 1;
        }
        Self { dominators, headers, innermost, outer, depths }
    }

    /// The innermost loop that holds `block`.
    pub fn of(&self, block: BlockId) -> Option<BlockId> {
        self.innermost[block.index()]
    }

    /// The loops that hold `block`, from the inside out.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.of(block), |header| self.outer[header.index()])
    }

    /// How many loops hold `block`.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.of(block).map_or(0, |header| self.depths[header.index()])
    }

    pub fn contains(&self, header: BlockId, block: BlockId) -> bool {
        let further_out = self.depth(block).checked_sub(self.depth(header));
        further_out.and_then(|nth| self.around(block).nth(nth as usize)) == Some(header)
    }

    /// The block that alone leads into the loop, if it leads nowhere else.
    pub fn preheader(&self, function: &Function, header: BlockId) -> Option<BlockId> {
        let before = self.dominators.parent(header);
        let is_only_way = matches!(function[before].exit, super::Exit::Jump(_));
        (is_only_way && function[before].handler == function[header].handler).then_some(before)
    }
}
