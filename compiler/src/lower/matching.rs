//! `match`, and every other choice among many by an integer's value.

use super::body::{Body, Flow, Location};
use super::types::encode::number;
use crate::ir::{BlockId, Exit, FaultKind, Value};
use crate::typed::{self, Arm, Binary, Compare, Expr, Pattern, Type};

/// The fewest intervals for which a jump table beats comparisons.
const TABLE_MIN_INTERVALS: usize = 5;
/// The most entries of a jump table.
const TABLE_MAX_ENTRIES: i64 = 255;
/// The most entries that a table may spend on each interval.
const TABLE_ENTRIES_PER_INTERVAL: i64 = 3;
/// Up to so many intervals, single values are tried one after another.
const CHAIN_MAX_INTERVALS: usize = 7;

/// The values from `first` to `last` go to `to`, unless an earlier case takes them.
pub(super) struct Case {
    pub first: i64,
    pub last: i64,
    pub to: BlockId,
}

/// The values from `first` up to the next interval's go to `to`.
#[derive(Clone, Copy)]
struct Interval {
    first: i64,
    to: BlockId,
}

/// Cuts all the values of a type into ordered intervals. No two neighbours go to the same block.
fn intervals(ty: &Type, cases: &[Case], otherwise: BlockId) -> Vec<Interval> {
    // Text has no cases but `_`, so any range will do for it.
    let values = match ty {
        Type::Int(int) => int.range(),
        Type::Bool | Type::Enum(_) | Type::Text => typed::Int::I32.range(),
        Type::Unit
        | Type::Never
        | Type::Unknown
        | Type::Float
        | Type::Duration
        | Type::Fault
        | Type::Buffer(_)
        | Type::Array(..)
        | Type::List(..)
        | Type::View(_)
        | Type::Struct(_)
        | Type::Function(_) => unreachable!("the checker does not match on {ty}"),
    };
    let cuts = cases.iter().flat_map(|case| [Some(case.first), case.last.checked_add(1)]).flatten();
    let cuts = cuts.chain([*values.start()]).filter(|cut| values.contains(cut));
    let mut intervals: Vec<Interval> =
        cuts.map(|first| Interval { first, to: otherwise }).collect();
    intervals.sort_unstable_by_key(|interval| interval.first);
    intervals.dedup_by_key(|interval| interval.first);
    for case in cases.iter().rev() {
        let start = intervals.partition_point(|interval| interval.first < case.first);
        let covered =
            intervals[start..].iter_mut().take_while(|interval| interval.first <= case.last);
        covered.for_each(|interval| interval.to = case.to);
    }
    intervals.dedup_by_key(|interval| interval.to);
    intervals
}

impl Body<'_, '_> {
    pub fn match_arms(&mut self, location: &Location, subject: &Expr, arms: &[Arm]) -> Flow {
        let cells = self.value(subject)?;
        let blocks: Vec<BlockId> = arms.iter().map(|_| self.code.block()).collect();
        // Some arm matches, so the last needs no test.
        let (&last, tested) = blocks.split_last().expect("a match has arms");
        let mut cases = Vec::new();
        for (arm, &to) in arms.iter().zip(tested) {
            for pattern in &arm.patterns {
                match pattern {
                    Pattern::Range(first, last) => {
                        cases.push(Case { first: *first, last: *last, to })
                    }
                    Pattern::Any => cases.push(Case { first: i64::MIN, last: i64::MAX, to }),
                    Pattern::Text(text) => {
                        let text = self.context.text(text);
                        let differs = self.compare(Compare::NotEqual, &Type::Text, &cells, &text);
                        self.guard(differs, to);
                    }
                }
            }
        }
        self.dispatch(&subject.ty, &cells, &cases, last);

        let join = self.code.block();
        let mut goes_on = false;
        for (arm, block) in arms.iter().zip(blocks) {
            self.code.enter(block);
            let flow = self.fill(location, &arm.body);
            goes_on |= self.rejoin(flow, join);
        }
        self.resume(join, goes_on)
    }

    /// Faults unless an `int` is the value of a variant.
    pub fn require_variant(&mut self, cell: Value, definition: &typed::Enum) {
        let (valid, invalid) = (self.code.block(), self.code.block());
        let values = definition.variants.iter().map(|(_, value)| i64::from(*value));
        let cases: Vec<Case> = values.map(|first| Case { first, last: first, to: valid }).collect();
        self.dispatch(&Type::INT, &[cell], &cases, invalid);
        self.code.enter(invalid);
        let kind = Value::Number(FaultKind::ValueOutOfRange as u32);
        self.code.end(Exit::Fail([kind, Value::ZERO, Value::ZERO]));
        self.code.enter(valid);
    }

    /// Ends the current block with a jump to the first case that holds the value.
    pub fn dispatch(&mut self, ty: &Type, cells: &[Value], cases: &[Case], otherwise: BlockId) {
        self.search(ty, cells, &intervals(ty, cases, otherwise));
    }

    fn search(&mut self, ty: &Type, cells: &[Value], intervals: &[Interval]) {
        match *intervals {
            [only] => self.code.jump(only.to),
            _ if cells.len() == 1 && suits_table(intervals) => self.jump_table(cells[0], intervals),
            [below, single, above, ref rest @ ..]
                if intervals.len() <= CHAIN_MAX_INTERVALS && single.first + 1 == above.first =>
            {
                let differs = self.compare(Compare::NotEqual, ty, cells, &number(single.first, ty));
                self.guard(differs, single.to);
                let mut others = [&[below, above], rest].concat();
                others.dedup_by_key(|interval| interval.to);
                self.search(ty, cells, &others);
            }
            _ => {
                let (lower, upper) = intervals.split_at(intervals.len() / 2);
                let above = self.code.block();
                let is_lower = self.compare(Compare::Less, ty, cells, &number(upper[0].first, ty));
                self.guard(is_lower, above);
                self.search(ty, cells, lower);
                self.code.enter(above);
                self.search(ty, cells, upper);
            }
        }
    }

    fn jump_table(&mut self, cell: Value, intervals: &[Interval]) {
        let above = intervals[intervals.len() - 1];
        // A few entries cost less than a subtraction.
        let base = if (0..=2).contains(&intervals[1].first) { 0 } else { intervals[1].first };
        let target = |value| {
            intervals[intervals.partition_point(|interval| interval.first <= value).max(1) - 1].to
        };
        let edges = (base..above.first).map(target).chain([above.to]).map(Into::into).collect();
        let index = match base {
            0 => cell,
            _ => self.binary(Binary::Subtract, &Type::U32, &[cell], &number(base, &Type::U32))[0],
        };
        self.code.end(Exit::Switch(index, edges));
    }
}

/// Whether the inner intervals are dense, and the outer two go the same way.
fn suits_table(intervals: &[Interval]) -> bool {
    let [below, second, .., above] = intervals else { return false };
    let limit = (intervals.len() as i64 * TABLE_ENTRIES_PER_INTERVAL).min(TABLE_MAX_ENTRIES - 2);
    intervals.len() >= TABLE_MIN_INTERVALS
        && below.to == above.to
        && above.first - second.first <= limit
}
