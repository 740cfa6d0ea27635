//! What holds for a loop's parameter in every round, worked out before the walk enters the loop.

use super::{Definition, Facts};
use crate::ir::{Binary, BlockId, Op, Temp, Value};
use crate::optimise::range::{self, Range};

/// How many definitions one guess about a loop's parameter may look at.
const GUESS_STEPS: u32 = 48;

impl Facts {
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

    /// Notes that a loop's parameter is never above `start`, if no round raises it.
    pub fn find_ceiling(&mut self, param: Temp, start: Value) {
        let Definition::Param(block, index) = self.temps[param.index()].definition else { return };
        let never_rises = |next: Value| match self.source(next) {
            _ if next == start || next == param.into() => true,
            Some((Op::Binary(op) | Op::Proven(op), [from, step])) if from == param.into() => {
                let step = self.range(self.replacement(step));
                op == Binary::Add && step.high <= 0 || op == Binary::Sub && step.is_natural()
            }
            _ => false,
        };
        if self.passed(block, index).all(|next| never_rises(self.replacement(next))) {
            self.temps[param.index()].ceiling = start.temp();
        }
    }

    /// The range of a loop's parameter that starts within `start`: each guess is tried by assuming
    /// it at the top of a round, and seeing whether it holds again at the end.
    pub fn loop_range(&self, param: Temp, start: Range, all_starts: Range) -> Range {
        let (rising, falling) = (Range::new(start.low, i32::MAX), Range::new(i32::MIN, start.high));
        let holds = |guess| {
            let mut lookahead =
                Lookahead { facts: self, guess, assumed: Vec::new(), steps: GUESS_STEPS };
            lookahead.range(param.into())
        };
        [all_starts, rising, falling, Range::NATURAL]
            .into_iter()
            .map(holds)
            .fold(Range::ANY, Range::narrowed)
    }
}

/// Works ranges out ahead of the walk, from definitions alone.
struct Lookahead<'a> {
    facts: &'a Facts,
    guess: Range,
    /// The parameters that are being worked out, and whether the guess has been used for each.
    assumed: Vec<(Temp, bool)>,
    steps: u32,
}

impl Lookahead<'_> {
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
