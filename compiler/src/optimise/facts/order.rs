//! How far apart two values can be, where neither has a useful range: `i < n - 1` shows that
//! `i + 1 < n`. Only sums that cannot have wrapped count.

use super::{Facts, Undo};
use crate::ir::{Binary, Condition, Op, Temp, Value};
use crate::optimise::range::Range;

/// How many definitions one question may look through.
const MAX_LINKS: usize = 4;

impl Facts {
    /// `value` as itself plus zero, and then as each earlier temp plus a number.
    fn sums(&self, value: Value) -> impl Iterator<Item = (Temp, i64)> {
        let earlier = |&(temp, offset): &(Temp, i64)| match self.source(temp.into())? {
            (Op::Binary(Binary::Add) | Op::Proven(Binary::Add), [from, Value::Number(n)]) => {
                Some((from.temp()?, offset + i64::from(n as i32)))
            }
            _ => None,
        };
        std::iter::successors(value.temp().map(|temp| (temp, 0)), earlier).take(MAX_LINKS)
    }

    /// `value` as the earliest of those temps plus a number.
    fn root(&self, value: Value) -> Option<(Temp, i64)> {
        self.sums(value).last()
    }

    /// Notes that `value` is within `range`, and what follows for the temps that it is a sum of.
    pub fn narrow(&mut self, value: Value, range: Range) {
        let sums: smallvec::SmallVec<[_; MAX_LINKS]> = self.sums(value).collect();
        for (temp, offset) in sums {
            let (old, [low, high]) =
                (self.range(temp.into()), [range.low, range.high].map(i64::from));
            let new = old.narrowed(Range::clamped((low - offset, high - offset)));
            if new != old {
                self.set_range(temp, new);
            }
        }
    }

    /// The argument that the result of `op(args)` is never above, if there is one.
    pub(super) fn ceiling_of(&self, op: Op, args: &[Value]) -> Option<Temp> {
        use Binary::*;
        let (Op::Binary(op) | Op::Proven(op)) = op else { return None };
        let [a, b] = [args[0], args[1]].map(|arg| self.range(arg).is_natural());
        let is_smaller = op == Sub && b || matches!(op, Div | Rem | Shr | ShrU | And) && a && b;
        args[0].temp().filter(|_| is_smaller)
    }

    /// Notes that `a condition b` holds.
    pub(super) fn assume_order(&mut self, condition: Condition, [a, b]: [Value; 2]) {
        use Condition::*;
        let gap = match condition {
            Gt | Ge | GtU | GeU => return self.assume_order(condition.swapped(), [b, a]),
            LtU | LeU if !self.range(b).is_natural() => return,
            Lt | LtU => -1,
            Le | LeU => 0,
            _ => return,
        };
        let Some(((a, a_offset), (b, b_offset))) = self.root(a).zip(self.root(b)) else {
            return;
        };
        let (gap, old) = (gap - a_offset + b_offset, self.gaps.get(&[a, b]).copied());
        if old.is_none_or(|old| gap < old) {
            self.gaps.insert([a, b], gap);
            self.undo.push(Undo::Gap([a, b], old));
        }
    }

    /// The most that `a - b` can be, if that is known.
    fn gap(&self, a: Value, b: Value) -> Option<i64> {
        let (b, b_offset) = self.root(b)?;
        let above = |&(temp, offset): &(Temp, i64)| {
            let (ceiling, more) = self.root(self.temps[temp.index()].ceiling?.into())?;
            Some((ceiling, offset + more))
        };
        let ceilings = std::iter::successors(self.root(a), above).take(MAX_LINKS);
        let gap = |(a, offset)| {
            let gap = if a == b { 0 } else { *self.gaps.get(&[a, b])? };
            Some(gap + offset - b_offset)
        };
        ceilings.filter_map(gap).min()
    }

    /// Whether the signed `a condition b` holds, if that follows from their gap.
    pub(super) fn order_decides(&self, condition: Condition, [a, b]: [Value; 2]) -> Option<bool> {
        use Condition::*;
        let is_at_most = |a, b, most| self.gap(a, b).is_some_and(|gap| gap <= most);
        match condition {
            Lt if is_at_most(a, b, -1) => Some(true),
            Lt => is_at_most(b, a, 0).then_some(false),
            Eq if a == b => Some(true),
            Eq => (is_at_most(a, b, -1) || is_at_most(b, a, -1)).then_some(false),
            Gt => self.order_decides(Lt, [b, a]),
            Ne | Ge | Le => self.order_decides(condition.negated(), [a, b]).map(|holds| !holds),
            _ => None,
        }
    }
}
