//! What is known about values at one point of a walk down the dominator tree.

mod loops;
mod order;

use super::range::{self, Range};
use crate::ir::{Args, BlockId, Condition, Function, Object, Op, Temp, Value};
use rustc_hash::FxHashMap;

/// How a temp gets its value.
#[derive(Clone, Copy, Default)]
pub enum Definition {
    #[default]
    Unknown,
    /// The only result of this operation on these first two arguments.
    Result(Op, [Value; 2]),
    Param(BlockId, usize),
}

#[derive(Clone, Copy, Default)]
struct TempFacts {
    definition: Definition,
    /// The value that has taken its place.
    replacement: Option<Value>,
    /// None until the walk has reached its definition.
    range: Option<Range>,
    /// The object that it points into.
    object: Option<Object>,
    /// For a counter that rises in equal steps, its start and its step.
    grid: Option<(i32, i32)>,
    /// A temp that it is never above.
    ceiling: Option<Temp>,
}

enum Undo {
    Range(Temp, Option<Range>),
    Computed((Op, Args)),
    Gap([Temp; 2], Option<i64>),
}

pub struct Facts {
    temps: Vec<TempFacts>,
    /// The arguments of every edge into each block, before the walk.
    incoming: Vec<Vec<Vec<Value>>>,
    /// What has been worked out on every path here: operations, and tests with their answers.
    computed: FxHashMap<(Op, Args), Args>,
    /// For two temps that have been compared, the most that the first exceeds the second by.
    gaps: FxHashMap<[Temp; 2], i64>,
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
            gaps: FxHashMap::default(),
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
        self.temps.push(TempFacts::default());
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
                Undo::Gap(pair, Some(gap)) => _ = self.gaps.insert(pair, gap),
                Undo::Gap(pair, None) => _ = self.gaps.remove(&pair),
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
        let ceiling = self.ceiling_of(op, args);
        let about = &mut self.temps[result.index()];
        (about.definition, about.object, about.ceiling) = (definition(op, args), object, ceiling);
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
        self.narrow(a, range_a.given(condition, range_b));
        self.narrow(b, range_b.given(condition.swapped(), range_a));
        self.assume_order(condition, [a, b]);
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
        by_ranges.or_else(|| self.order_decides(condition, [a, b])).or_else(|| {
            [true, false]
                .into_iter()
                .find(|&is| holds(if is { condition } else { condition.negated() }))
        })
    }
}

fn definition(op: Op, args: &[Value]) -> Definition {
    Definition::Result(op, [0, 1].map(|nth| args.get(nth).copied().unwrap_or(Value::ZERO)))
}
