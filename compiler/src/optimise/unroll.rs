//! Loops whose number of rounds is known: those that only fill memory, and those worth unrolling.

use crate::ir::{
    Binary, Block, BlockId, Edge, Exit, Function, Inst, Loops, Op, Service, Temp, Value, Width,
};
use std::collections::BTreeMap;

/// The most rounds, and the largest body, of a loop that is unrolled: past that size its counting
/// is little of its time.
const MAX_ROUNDS: u32 = 16;
const MAX_BODY: usize = 12;

/// An innermost loop that counts between numbers, and is left only by its test.
pub struct CountedLoop {
    header: BlockId,
    before: BlockId,
    /// Its blocks, in layout order.
    blocks: Vec<BlockId>,
    /// The position of the counter among the header's parameters.
    counter: usize,
    first: i32,
    step: i32,
    rounds: u32,
    /// Which of the header's edges stays in the loop.
    staying: usize,
    pub depth: u32,
}

pub fn counted_loops(function: &Function) -> Vec<CountedLoop> {
    let loops = Loops::new(function);
    let mut bodies: BTreeMap<BlockId, Vec<BlockId>> = BTreeMap::new();
    function.ids().for_each(|id| {
        _ = loops.of(id).inspect(|&header| bodies.entry(header).or_default().push(id))
    });
    bodies
        .into_iter()
        .filter_map(|(header, blocks)| counted(function, &loops, header, blocks))
        .collect()
}

fn counted(
    function: &Function,
    loops: &Loops,
    header: BlockId,
    blocks: Vec<BlockId>,
) -> Option<CountedLoop> {
    use crate::ir::Condition::*;
    let (before, top) = (loops.preheader(function, header)?, &function[header]);
    let Exit::Branch(condition, [Value::Temp(variable), Value::Number(limit)], ref edges) =
        top.exit
    else {
        return None;
    };
    let inside = |block: BlockId| loops.of(block) == Some(header);
    let staying = edges.iter().position(|edge| inside(edge.to))?;
    let body = || blocks.iter().filter(|&&id| id != header).map(|&id| &function[id]);
    if !top.insts.is_empty()
        || inside(edges[1 - staying].to)
        || !body().all(|block| block.successors().all(inside))
    {
        return None;
    }
    let counter = top.params.iter().position(|&param| param == variable)?;
    let first = function[before].exit.edges()[0].args[counter].number()? as i32;
    let mut nexts = body()
        .flat_map(|block| block.exit.edges())
        .filter(|edge| edge.to == header)
        .map(|edge| edge.args[counter]);
    let next = nexts.next().filter(|&next| nexts.all(|other| other == next))?.temp()?;
    let sum = body().flat_map(|block| &block.insts).find(|inst| inst.results[..] == [next])?;
    let (Op::Proven(Binary::Add), &[Value::Temp(from), Value::Number(step)]) =
        (sum.op, &sum.args[..])
    else {
        return None;
    };
    let (step, span) = (step as i32, i64::from(limit as i32) - i64::from(first));
    let distance = match (if staying == 0 { condition } else { condition.negated() }, step > 0) {
        (Lt, true) => span,
        (Le, true) => span + 1,
        (Gt, false) => -span,
        (Ge, false) => 1 - span,
        _ => return None,
    };
    let rounds = u32::try_from(distance)
        .ok()
        .filter(|_| from == variable && step != 0)?
        .div_ceil(step.unsigned_abs());
    let depth = loops.depth(header);
    Some(CountedLoop { header, before, blocks, counter, first, step, rounds, staying, depth })
}

impl CountedLoop {
    /// The code that unrolling would add, if the loop is a candidate.
    pub fn growth(&self, function: &Function) -> Option<usize> {
        // The test and the counting go away.
        let body =
            self.blocks.iter().map(|&id| function[id].size()).sum::<usize>().saturating_sub(3);
        let growth = (body * self.rounds as usize).saturating_sub(body + 3);
        (self.rounds <= MAX_ROUNDS && (body <= MAX_BODY || self.rounds == 1)).then_some(growth)
    }

    /// Puts a copy of each round before the loop, whose test then fails at once. Gives the copies.
    fn unroll(&self, function: &mut Function) -> std::ops::Range<u32> {
        let blocks: Vec<(BlockId, Block)> =
            self.blocks.iter().map(|&id| (id, function[id].clone())).collect();
        let (start, mut previous) = (function.blocks.len() as u32, vec![self.before]);
        let mut entered = self.header;
        for round in 0..=self.rounds {
            let first = function.blocks.len() as u32;
            let header = if round < self.rounds {
                function.add_copies(&blocks)[&self.header]
            } else {
                self.header
            };
            for id in std::mem::replace(
                &mut previous,
                (first..function.blocks.len() as u32).map(BlockId).collect(),
            ) {
                let back =
                    function[id].exit.edges_mut().iter_mut().filter(|edge| edge.to == entered);
                back.for_each(|edge| edge.to = header);
            }
            let way = if round < self.rounds { self.staying } else { 1 - self.staying };
            function[header].exit = Exit::Jump(function[header].exit.edges()[way].clone());
            entered = header;
        }
        start..function.blocks.len() as u32
    }

    /// Replaces a loop that only writes one number to each element by a `Fill`. Says whether it did.
    pub fn fill(&self, function: &mut Function) -> bool {
        let &[_, body] = &self.blocks[..] else { return false };
        let ([write, _], [counter]) =
            (&function[body].insts[..], &function[self.header].params[..])
        else {
            return false;
        };
        let (Op::Write(width), &[reference, index, Value::Number(value)]) =
            (write.op, &write.args[..])
        else {
            return false;
        };
        let bytes = self.rounds.checked_mul(width.bytes());
        let Some(bytes) =
            bytes.filter(|_| self.step == 1 && index == (*counter).into() && reference != index)
        else {
            return false;
        };
        let pattern = match width {
            Width::U8 | Width::I8 => (value & 0xFF) * 0x0101_0101,
            Width::U16 | Width::I16 => (value & 0xFFFF) * 0x0001_0001,
            Width::Word => value,
        };
        let (origin, start): (_, Temp) = (write.origin, function.new_temp());
        let fill = [start.into(), Value::Number(pattern), Value::Number(bytes)];
        function[self.before].insts.extend([
            Inst::new(
                Op::Offset(width.bytes()),
                &[reference, Value::int(self.first)],
                Some(start),
                origin,
            ),
            Inst::new(Op::Service(Service::Fill), &fill, None, origin),
        ]);
        let leave: Edge = function[self.header].exit.edges()[1 - self.staying].clone();
        function[self.header].exit = Exit::Jump(leave);
        function[self.before].exit.edges_mut()[0].args[self.counter] =
            Value::int(self.first.wrapping_add_unsigned(self.rounds));
        true
    }
}

/// Unrolls these loops of one function.
pub fn unroll(function: &mut Function, loops: &[CountedLoop]) {
    let mut copies = vec![0..0; function.blocks.len()];
    for counted in loops {
        copies[counted.header.index()] = counted.unroll(function);
    }
    let order: Vec<_> =
        (0..).zip(copies).flat_map(|(id, copies)| copies.chain([id])).map(BlockId).collect();
    function.reorder(&order);
    function.remove_unreachable();
}
