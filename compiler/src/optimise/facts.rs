//! What is known about values at one point of a walk down the dominator tree.

use super::range::{self, Range};
use crate::ir::{Args, Binary, BlockId, Condition, Function, Object, Op, Temp, Value};
use rustc_hash::FxHashMap;

/// How many definitions one guess about a loop's parameter may look at.
const GUESS_STEPS: u32 = 48;

/// How a temp gets its value.
#[derive(Clone, Copy, Default)]
pub enum Definition {
    #[default]
    Unknown,
    /// The only result of this operation on these first two arguments.
    Result(Op, [Value; 2]),
    Param(BlockId, usize),
}

#[derive(Clone, Copy)]
struct About {
    definition: Definition,
    /// The value that has taken its place.
    replacement: Option<Value>,
    /// None until the walk has reached its definition.
    range: Option<Range>,
    /// The object that it points into.
    object: Option<Object>,
    /// For a counter that rises in equal steps, its start and its step.
    grid: Option<(i32, i32)>,
}

enum Undo {
    Range(Temp, Option<Range>),
    Computed((Op, Args)),
}

pub struct Facts {
    temps: Vec<About>,
    /// The arguments of every edge into each block, before the walk.
    incoming: Vec<Vec<Vec<Value>>>,
    /// What has been worked out on every path here: operations, and tests with their answers.
    computed: FxHashMap<(Op, Args), Args>,
    undo: Vec<Undo>,
    marks: Vec<usize>,
}

impl Facts {
    pub fn new(function: &Function) -> Self {
        let (temps, incoming) = (Vec::new(), vec![Vec::new(); function.blocks.len()]);
        let mut facts = Self {
            temps,
            incoming,
            computed: FxHashMap::default(),
            undo: Vec::new(),
            marks: Vec::new(),
        };
        for _ in 0..function.temps {
            facts.new_temp();
        }
        for id in function.ids() {
            let block = &function[id];
            for (index, param) in block.params.iter().enumerate() {
                facts.temps[param.index()].definition = Definition::Param(id, index);
            }
            for inst in &block.insts {
                if let [result] = inst.results[..] {
                    facts.temps[result.index()].definition = definition(inst.op, &inst.args);
                }
            }
            for edge in block.exit.edges().iter().filter(|edge| !edge.args.is_empty()) {
                facts.incoming[edge.to.index()].push(edge.args.clone());
            }
        }
        facts
    }

    pub fn new_temp(&mut self) -> Temp {
        let definition = Definition::Unknown;
        self.temps.push(About {
            definition,
            replacement: None,
            range: None,
            object: None,
            grid: None,
        });
        Temp(self.temps.len() as u32 - 1)
    }

    pub fn temp_count(&self) -> u32 {
        self.temps.len() as u32
    }

    /// What is learnt from here on holds until the matching [`Self::leave`].
    pub fn enter(&mut self) {
        self.marks.push(self.undo.len());
    }

    pub fn leave(&mut self) {
        for undo in self.undo.drain(self.marks.pop().unwrap_or(0)..).rev() {
            match undo {
                Undo::Range(temp, range) => self.temps[temp.index()].range = range,
                Undo::Computed(key) => _ = self.computed.remove(&key),
            }
        }
    }

    pub fn replace(&mut self, temp: Temp, value: Value) {
        self.temps[temp.index()].replacement = Some(value);
    }

    pub fn replacement(&self, value: Value) -> Value {
        value.temp().and_then(|temp| self.temps[temp.index()].replacement).unwrap_or(value)
    }

    /// The simplest form of `value` here.
    pub fn resolve(&self, value: Value) -> Value {
        let value = self.replacement(value);
        match self.range(value) {
            Range { low, high } if low == high => Value::int(low),
            _ => value,
        }
    }

    pub fn range(&self, value: Value) -> Range {
        match value {
            Value::Number(bits) => Range::only(bits),
            Value::Temp(temp) => self.temps[temp.index()].range.unwrap_or(Range::ANY),
            _ => Range::ANY,
        }
    }

    pub fn set_range(&mut self, temp: Temp, mut range: Range) {
        if let Some((start, step)) = self.temps[temp.index()].grid {
            let past = (i64::from(range.high) - i64::from(start)).rem_euclid(step.into()) as i32;
            range.high = range.high.saturating_sub(past).max(range.low);
        }
        let old = self.temps[temp.index()].range.replace(range);
        self.undo.push(Undo::Range(temp, old));
    }

    /// The operation that computed `value`, and its first two arguments.
    pub fn source(&self, value: Value) -> Option<(Op, [Value; 2])> {
        match self.temps[value.temp()?.index()].definition {
            Definition::Result(op, args) => Some((op, args)),
            _ => None,
        }
    }

    /// The object that a reference points into, if that is known.
    pub fn object(&self, reference: Value) -> Option<Object> {
        match reference {
            Value::Address(object, _) => Some(object),
            _ => self.temps[reference.temp()?.index()].object,
        }
    }

    /// Notes that the walk has passed `result = op(args)`.
    pub fn define(&mut self, result: Temp, op: Op, args: &[Value]) {
        let range = |nth| args.get(nth).map_or(Range::ANY, |&arg| self.range(arg));
        let range = range::result(op, range(0), range(1));
        self.set_range(result, range);
        if range.low == range.high {
            self.replace(result, Value::int(range.low));
        }
        let object = if let Op::Offset(_) = op { self.object(args[0]) } else { None };
        let about = &mut self.temps[result.index()];
        (about.definition, about.object) = (definition(op, args), object);
    }

    pub fn computed(&self, op: Op, args: &[Value]) -> Option<&Args> {
        self.computed.get(&(op, args.into()))
    }

    pub fn remember(&mut self, op: Op, args: &[Value], results: Args) {
        if self.computed.insert((op, args.into()), results).is_none() {
            self.undo.push(Undo::Computed((op, args.into())));
        }
    }

    /// Notes that `a condition b` holds.
    pub fn assume(&mut self, condition: Condition, [a, b]: [Value; 2]) {
        let (range_a, range_b) = (self.range(a), self.range(b));
        a.temp().inspect(|&temp| self.set_range(temp, range_a.given(condition, range_b)));
        b.temp().inspect(|&temp| self.set_range(temp, range_b.given(condition.swapped(), range_a)));
        if self.computed(Op::Test(condition), &[a, b]).is_none() {
            self.remember(Op::Test(condition), &[a, b], [Value::Number(1)][..].into());
        }
    }

    /// Whether `a condition b` holds, if that is known.
    pub fn decides(&self, condition: Condition, [a, b]: [Value; 2]) -> Option<bool> {
        let holds = |condition: Condition| {
            let answer = |condition, args: [Value; 2]| self.computed(Op::Test(condition), &args);
            [answer(condition, [a, b]), answer(condition.swapped(), [b, a])]
                .into_iter()
                .any(|answer| answer.is_some_and(|answer| answer[0] == Value::Number(1)))
        };
        let by_ranges = self.range(a).decides(condition, self.range(b));
        by_ranges.or_else(|| {
            [true, false]
                .into_iter()
                .find(|&is| holds(if is { condition } else { condition.negated() }))
        })
    }

    /// What every edge into a block, before the walk, passes for one parameter.
    pub fn passed(&self, block: BlockId, index: usize) -> impl Iterator<Item = Value> {
        self.incoming[block.index()].iter().map(move |args| args[index])
    }

    /// Notes that a loop's parameter only takes every so many values, if it counts from `start`.
    pub fn find_grid(&mut self, param: Temp, start: Value) {
        let Definition::Param(block, index) = self.temps[param.index()].definition else { return };
        let mut nexts = self.passed(block, index).filter(|&arg| self.resolve(arg) != start);
        let only = nexts.next().filter(|_| nexts.count() == 0).and_then(|next| self.source(next));
        if let Some((Op::Binary(Binary::Add) | Op::Proven(Binary::Add), [from, step])) = only
            && let (Some(start), Some(step @ 2..0x8000_0000)) = (start.number(), step.number())
            && from == param.into()
        {
            self.temps[param.index()].grid = Some((start as i32, step as i32));
        }
    }

    /// The range of a loop's parameter that starts within `start`: each guess is tried by assuming
    /// it at the top of a round, and seeing whether it holds again at the end.
    pub fn loop_range(&self, param: Temp, start: Range, all_starts: Range) -> Range {
        let (rising, falling) = (Range::new(start.low, i32::MAX), Range::new(i32::MIN, start.high));
        let holds = |guess| {
            let mut trial = Trial { facts: self, guess, assumed: Vec::new(), steps: GUESS_STEPS };
            trial.range(param.into())
        };
        [all_starts, rising, falling, Range::NATURAL]
            .into_iter()
            .map(holds)
            .fold(Range::ANY, Range::narrowed)
    }
}

fn definition(op: Op, args: &[Value]) -> Definition {
    Definition::Result(op, [0, 1].map(|nth| args.get(nth).copied().unwrap_or(Value::ZERO)))
}

/// Works ranges out ahead of the walk, from definitions alone.
struct Trial<'a> {
    facts: &'a Facts,
    guess: Range,
    /// The parameters that are being worked out, and whether the guess has been used for each.
    assumed: Vec<(Temp, bool)>,
    steps: u32,
}

impl Trial<'_> {
    fn range(&mut self, value: Value) -> Range {
        let value = self.facts.resolve(value);
        let unreached = value.temp().filter(|temp| self.facts.temps[temp.index()].range.is_none());
        let Some(temp) = unreached else { return self.facts.range(value) };
        if let Some((_, used)) = self.assumed.iter_mut().find(|(param, _)| *param == temp) {
            *used = true;
            return self.guess;
        }
        let Some(steps) = self.steps.checked_sub(1) else { return Range::ANY };
        self.steps = steps;
        match self.facts.temps[temp.index()].definition {
            Definition::Result(op @ (Op::Read(_) | Op::Test(_)), _) => {
                range::result(op, Range::ANY, Range::ANY)
            }
            Definition::Result(op, [a, b]) => range::result(op, self.range(a), self.range(b)),
            Definition::Param(block, index) if self.facts.incoming[block.index()].len() <= 16 => {
                self.assumed.push((temp, false));
                let facts = self.facts;
                let all =
                    facts.passed(block, index).map(|arg| self.range(arg)).reduce(Range::union);
                let was_used = self.assumed.pop().is_some_and(|(_, used)| used);
                all.filter(|all| !was_used || all.is_within(self.guess)).unwrap_or(Range::ANY)
            }
            _ => Range::ANY,
        }
    }
}
