//! Gives each temp that is not stacked, and each variable, a cell of the frame.
//!
//! A block's parameter shares its cell with the values passed to it wherever their lives do not
//! overlap, so that most edges move nothing.

use super::stackify::StackPlan;
use crate::ir::{BlockId, Function, Loops, Op, Temp, Value, Variable};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

pub struct Slots {
    /// None for a temp that is stacked or never read.
    pub temps: Vec<Option<u32>>,
    pub variables: FxHashMap<Variable, u32>,
    pub count: u32,
}

/// The positions at which a value is needed, as disjoint ranges: each start, with its last.
type LiveRanges = BTreeMap<u32, u32>;

/// How many blocks the search for lives may visit. Thousands of values that live across thousands
/// of blocks would take their product; past this, such a value keeps its cell throughout.
const SPARE_STEPS: usize = 4_000_000;
const STEPS_PER_USE: usize = 16;

impl Slots {
    pub fn new(function: &Function, plan: &StackPlan) -> Self {
        let mut webs =
            Webs { leaders: (0..function.temps).map(Temp).collect(), lives: lives(function, plan) };
        let loops = Loops::new(function);
        let mut blocks: Vec<BlockId> = function.ids().collect();
        blocks.sort_by_key(|&block| Reverse(loops.depth(block)));
        for &block in &blocks {
            for edge in function[block].exit.edges() {
                let pairs = function[edge.to].params.iter().zip(&edge.args);
                pairs.for_each(|(&param, &arg)| webs.join(param, arg));
            }
        }
        // A result in its operand's cell can use the shorter rows that name one local twice.
        for inst in blocks.iter().flat_map(|&block| &function[block].insts) {
            if let (Op::Binary(_) | Op::Proven(_), [result]) = (inst.op, &inst.results[..]) {
                webs.join(*result, inst.args[0]);
            }
        }
        let mut slots = webs.assign(function);
        for inst in function.insts() {
            if let Op::Get(variable) | Op::Set(variable) = inst.op {
                let slot = *slots.variables.entry(variable).or_insert(slots.count);
                slots.count = slots.count.max(slot + 1);
            }
        }
        slots.put_busiest_first(function, plan);
        slots
    }

    /// Only the first 256 cells have the fast rows.
    fn put_busiest_first(&mut self, function: &Function, plan: &StackPlan) {
        if self.count <= 256 {
            return;
        }
        let mut uses = vec![0; self.count as usize];
        for (slot, count) in self.temps.iter().zip(&plan.uses) {
            slot.inspect(|&slot| uses[slot as usize] += count);
        }
        let mut order: Vec<usize> = (0..uses.len()).collect();
        order[function.params().len()..].sort_by_key(|&slot| Reverse(uses[slot]));
        let mut renamed = vec![0; order.len()];
        (0..).zip(order).for_each(|(new, old)| renamed[old] = new);
        let all = self.temps.iter_mut().flatten().chain(self.variables.values_mut());
        all.for_each(|slot| *slot = renamed[*slot as usize]);
    }
}

/// Each temp's life. An instruction reads at one position and writes at the next.
fn lives(function: &Function, plan: &StackPlan) -> Vec<LiveRanges> {
    let mut predecessors = function.predecessors();
    let mut definitions = vec![(BlockId(0), 0); function.temps as usize];
    let mut uses: Vec<(Temp, BlockId, u32)> = Vec::new();
    let (mut extents, mut position) = (Vec::new(), 0);
    for id in function.ids() {
        let (block, start) = (&function[id], position);
        block.params.iter().for_each(|param| definitions[param.index()] = (id, start));
        for inst in &block.insts {
            uses.extend(inst.args.iter().filter_map(|arg| Some((arg.temp()?, id, position + 1))));
            position += 2;
            inst.results.iter().for_each(|temp| definitions[temp.index()] = (id, position));
        }
        uses.extend(block.exit.values().filter_map(|arg| Some((arg.temp()?, id, position + 1))));
        extents.push((start, position + 1));
        position += 2;
        // What a handler needs must survive all the code that it covers.
        block.handler.inspect(|handler| predecessors[handler.index()].push(id));
    }
    // Arguments are in their cells at the start, whether or not they are read.
    uses.extend(function.params().iter().map(|&param| (param, BlockId(0), 0)));
    uses.retain(|&(temp, ..)| !plan.stacks(temp.into()));
    uses.sort_unstable();

    let mut lives = vec![LiveRanges::new(); function.temps as usize];
    let mut spare_steps = SPARE_STEPS;
    let mut live_out = vec![None; function.blocks.len()];
    for uses in uses.chunk_by(|a, b| a.0 == b.0) {
        let temp = uses[0].0;
        let (home, defined) = definitions[temp.index()];
        let mut pending: Vec<_> = uses.iter().map(|&(_, block, at)| (block, at)).collect();
        let mut ranges = Vec::new();
        let mut allowance = spare_steps + STEPS_PER_USE * uses.len();
        while let Some((block, last)) = pending.pop() {
            if allowance == 0 {
                ranges = vec![(0, position)];
                break;
            }
            allowance -= 1;
            ranges.push((if block == home { defined } else { extents[block.index()].0 }, last));
            for &before in predecessors[block.index()].iter().filter(|_| block != home) {
                if live_out[before.index()].replace(temp) != Some(temp) {
                    pending.push((before, extents[before.index()].1));
                }
            }
        }
        spare_steps = allowance;
        ranges.sort_unstable();
        ranges.dedup_by(|next, kept| {
            let touches = next.0 <= kept.1 + 1;
            kept.1 = if touches { kept.1.max(next.1) } else { kept.1 };
            touches
        });
        lives[temp.index()] = ranges.into_iter().collect();
    }
    lives
}

/// Sets of temps that share a cell. A set's life is kept with its leader.
struct Webs {
    leaders: Vec<Temp>,
    lives: Vec<LiveRanges>,
}

impl Webs {
    fn leader(&mut self, mut temp: Temp) -> Temp {
        while self.leaders[temp.index()] != temp {
            self.leaders[temp.index()] = self.leaders[self.leaders[temp.index()].index()];
            temp = self.leaders[temp.index()];
        }
        temp
    }

    /// Lets the two share a cell, if both have one and are never needed at once.
    fn join(&mut self, a: Temp, b: Value) {
        let Some(b) = b.temp() else { return };
        let mut pair = [self.leader(a), self.leader(b)];
        pair.sort_by_key(|temp| self.lives[temp.index()].len());
        let Ok([small, large]) = self.lives.get_disjoint_mut(pair.map(Temp::index)) else { return };
        let overlaps = |(&start, &last): (&u32, &u32)| {
            large.range(..=last).next_back().is_some_and(|(_, &other_last)| other_last >= start)
        };
        if !small.is_empty() && !small.iter().any(overlaps) {
            large.extend(std::mem::take(small));
            self.leaders[pair[0].index()] = pair[1];
        }
    }

    /// A linear scan, in which each set holds its cell from its first position to its last.
    fn assign(mut self, function: &Function) -> Slots {
        let mut slots = vec![None; self.lives.len()];
        for (slot, &param) in (0..).zip(function.params()) {
            slots[self.leader(param).index()] = Some(slot);
        }
        let extent = |(web, life): (usize, &LiveRanges)| {
            Some((*life.first_key_value()?.0, slots[web].is_none(), *life.last_key_value()?.1, web))
        };
        let mut extents: Vec<_> = self.lives.iter().enumerate().filter_map(extent).collect();
        extents.sort_unstable();
        let mut count = function.params().len() as u32;
        let (mut busy, mut free) = (BinaryHeap::new(), BinaryHeap::new());
        for (start, _, last, web) in extents {
            while let Some(&Reverse((_, slot))) =
                busy.peek().filter(|Reverse((end, _))| *end < start)
            {
                busy.pop();
                free.push(Reverse(slot));
            }
            let slot = *slots[web].get_or_insert_with(|| free.pop().map_or(count, |slot| slot.0));
            count = count.max(slot + 1);
            busy.push(Reverse((last, slot)));
        }
        let temps =
            (0..function.temps).map(|temp| slots[self.leader(Temp(temp)).index()]).collect();
        Slots { temps, variables: FxHashMap::default(), count }
    }
}
