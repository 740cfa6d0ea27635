//! One walk down the dominator tree that propagates constants and ranges, reuses what has been
//! computed or read, and drops the checks and branches that those decide.

use super::Level;
use super::facts::Facts;
use super::memory::{Element, Memory};
use super::range::Range;
use crate::ir::{
    Args, Binary, BlockId, Condition, Constant, Dominators, Edge, Exit, Function, Inst, Op, Origin,
    Service, Value, Visit, wrapping,
};

/// What is known on the edges into a block that the walk has found can be taken.
struct Arrival {
    /// For each parameter, its value if all edges agree, and its range.
    params: Vec<(Option<Value>, Range)>,
    memory: Memory,
    /// The test that leads here, if only one edge does.
    test: Option<(Condition, [Value; 2])>,
}

pub(super) struct Simplifier<'a> {
    pub facts: Facts,
    pub constants: &'a [Constant],
    pub level: Level,
    /// How often each temp was read before the walk.
    pub uses: Vec<u32>,
    /// The temps that are still checked as an index.
    pub checked: rustc_hash::FxHashSet<Value>,
    /// The source of the instruction being simplified.
    pub origin: Origin,
    memory: Memory,
    arrivals: Vec<Option<Arrival>>,
    out: Vec<Inst>,
}

pub fn simplify(function: &mut Function, constants: &[Constant], level: Level) {
    let dominators = Dominators::new(function);
    let is_header = dominators.headers(function);
    let mut walk = Simplifier {
        facts: Facts::new(function),
        constants,
        level,
        uses: function.use_counts(),
        checked: Default::default(),
        origin: function.blocks[0].exit_origin,
        memory: Memory::default(),
        arrivals: function.ids().map(|_| None).collect(),
        out: Vec::new(),
    };
    let params = vec![(None, Range::ANY); function.params().len()];
    walk.arrivals[0] = Some(Arrival { params, memory: Memory::default(), test: None });
    for visit in dominators.walk() {
        let Visit::Enter(id) = visit else {
            walk.facts.leave();
            continue;
        };
        walk.facts.enter();
        let Some(arrival) = walk.arrivals[id.index()].take() else { continue };
        walk.arrive(function, id, arrival, is_header[id.index()]);
        let block = &mut function[id];
        std::mem::take(&mut block.insts).into_iter().for_each(|inst| walk.inst(inst));
        walk.origin = block.exit_origin;
        walk.exit(&mut block.exit);
        block.insts = std::mem::take(&mut walk.out);
    }
    function.temps = walk.facts.temp_count();
    function.remove_unreachable();
}

impl Simplifier<'_> {
    fn arrive(&mut self, function: &Function, id: BlockId, arrival: Arrival, is_header: bool) {
        self.memory = if is_header { Memory::default() } else { arrival.memory };
        if let Some((condition, args)) = arrival.test {
            self.facts.assume(condition, args);
        }
        let starts =
            arrival.params.iter().map(|param| param.1).filter(|&range| range != Range::ANY);
        let all_starts = starts.reduce(Range::union).unwrap_or(Range::ANY);
        for (index, (&param, (value, range))) in
            function[id].params.iter().zip(arrival.params).enumerate()
        {
            let never_changes = |&value: &Value| {
                let mut passed = self.facts.passed(id, index).map(|arg| self.facts.resolve(arg));
                !is_header || passed.all(|arg| arg == value || arg == param.into())
            };
            match value.filter(never_changes) {
                Some(value) => self.facts.replace(param, value),
                None if is_header => {
                    if let Some(start) = value {
                        self.facts.find_grid(param, start);
                        self.facts.find_ceiling(param, start);
                    }
                    let range = self.facts.loop_range(param, range, all_starts);
                    self.facts.set_range(param, range);
                }
                None => self.facts.set_range(param, range),
            }
        }
    }

    /// Adds `op(args)` before the instruction being simplified, and gives its value.
    pub fn compute(&mut self, op: Op, args: &[Value]) -> Value {
        let result = self.facts.new_temp();
        self.inst(Inst::new(op, args, Some(result), self.origin));
        self.facts.resolve(result.into())
    }

    pub fn inst(&mut self, mut inst: Inst) {
        self.origin = inst.origin;
        inst.args.iter_mut().for_each(|arg| *arg = self.facts.resolve(*arg));
        if inst.op.is_check() {
            inst.results.drain(..).for_each(|result| self.facts.replace(result, inst.args[0]));
        }
        if let Some(values) = self.rewrite(&mut inst).or_else(|| self.known(&inst)) {
            return inst
                .results
                .iter()
                .zip(values)
                .for_each(|(&temp, value)| self.facts.replace(temp, value));
        }
        match inst.results[..] {
            [result] => self.facts.define(result, inst.op, &inst.args),
            ref pair => pair.iter().for_each(|&temp| self.facts.set_range(temp, Range::ANY)),
        }
        self.learn(&inst);
        self.out.push(inst);
    }

    /// The results of an instruction that has been carried out before.
    fn known(&self, inst: &Inst) -> Option<Args> {
        let computed = |op| self.facts.computed(op, &inst.args).cloned();
        match inst.op {
            Op::Read(width) => {
                let element = Element { width, reference: inst.args[0], index: inst.args[1] };
                self.memory.get(element).map(|value| [value][..].into())
            }
            Op::Proven(op) => {
                computed(Op::Binary(op)).or_else(|| computed(Op::Binary(wrapping(op))))
            }
            op => computed(op),
        }
    }

    fn learn(&mut self, inst: &Inst) {
        let (args, results) = (&inst.args, inst.results.iter().map(|&temp| temp.into()).collect());
        match inst.op {
            Op::Binary(Binary::Bound) => {
                self.facts.narrow(args[1], Range::NATURAL);
                self.facts.assume(Condition::LtU, [args[0], args[1]]);
                self.checked.insert(args[0]);
            }
            Op::Unary(op) if let Some((low, high)) = op.fits() => {
                self.facts.narrow(args[0], Range::new(low, high));
            }
            Op::Proven(op) => self.facts.remember(Op::Binary(op), args, results),
            Op::Binary(_) | Op::Unary(_) | Op::Wide(_) | Op::Offset(_) | Op::Test(_) => {
                self.facts.remember(inst.op, args, results);
            }
            Op::Read(width) => {
                self.memory.holds(Element { width, reference: args[0], index: args[1] }, results[0])
            }
            Op::Write(width) => {
                let element = Element { width, reference: args[0], index: args[1] };
                self.memory.written(element, &self.facts);
                if self.facts.range(args[2]).is_within(Range::of_width(width)) {
                    self.memory.holds(element, args[2]);
                }
            }
            Op::Copy | Op::Get(_) | Op::Set(_) | Op::Spawn(_) => {}
            Op::Service(
                Service::PrintNumber | Service::PrintText | Service::Now | Service::Equal,
            ) => {}
            Op::Call(_) | Op::CallValue | Op::Firmware(_) | Op::Service(_) => self.memory.forget(),
        }
    }

    fn exit(&mut self, exit: &mut Exit) {
        let (args, edges) = exit.parts_mut();
        args.iter_mut().for_each(|arg| *arg = self.facts.resolve(*arg));
        // A number would have to be moved into the parameter, where the temp likely is already.
        let passed = edges.iter_mut().flat_map(|edge| &mut edge.args);
        passed.for_each(|arg| *arg = self.facts.replacement(*arg));
        match exit {
            Exit::Branch(condition, args, edges) => match self.rewrite_test(condition, args) {
                Some(holds) => *exit = Exit::Jump(edges[usize::from(!holds)].clone()),
                None => {
                    for (condition, edge) in
                        [*condition, condition.negated()].into_iter().zip(edges)
                    {
                        self.follow(edge, Some((condition, *args)));
                    }
                    return;
                }
            },
            Exit::Switch(Value::Number(case), edges) => {
                *exit = Exit::Jump(edges[(*case as usize).min(edges.len() - 1)].clone());
            }
            // The handler is reached after any part of the body has run.
            Exit::Try(_) => self.memory.forget(),
            _ => {}
        }
        exit.edges().iter().for_each(|edge| self.follow(edge, None));
    }

    fn follow(&mut self, edge: &Edge, test: Option<(Condition, [Value; 2])>) {
        self.facts.enter();
        test.filter(|_| !edge.args.is_empty())
            .inspect(|&(condition, args)| self.facts.assume(condition, args));
        let params: Vec<_> =
            edge.args.iter().map(|&arg| (Some(arg), self.facts.range(arg))).collect();
        self.facts.leave();
        match &mut self.arrivals[edge.to.index()] {
            none @ None => *none = Some(Arrival { params, memory: self.memory.clone(), test }),
            Some(arrival) => {
                arrival.test = None;
                arrival.memory.meet(&self.memory);
                for (known, (value, range)) in arrival.params.iter_mut().zip(params) {
                    *known = (known.0.filter(|_| known.0 == value), known.1.union(range));
                }
            }
        }
    }
}
