//! Intervals of signed values, and what each operation does to them.

use crate::ir::{Binary, Condition, Op, Wide, Width};

/// The values from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i32,
    pub high: i32,
}

impl Range {
    pub const ANY: Self = Self::new(i32::MIN, i32::MAX);
    pub const NATURAL: Self = Self::new(0, i32::MAX);
    pub const BOOL: Self = Self::new(0, 1);

    pub const fn new(low: i32, high: i32) -> Self {
        Self { low, high }
    }

    pub const fn only(bits: u32) -> Self {
        Self::new(bits as i32, bits as i32)
    }

    pub fn of_width(width: Width) -> Self {
        match width {
            Width::U8 => Self::new(0, 255),
            Width::I8 => Self::new(-128, 127),
            Width::U16 => Self::new(0, 65535),
            Width::I16 => Self::new(-32768, 32767),
            Width::Word => Self::ANY,
        }
    }

    /// The part of a wider interval that a cell can hold.
    pub fn clamped((low, high): (i64, i64)) -> Self {
        let clamp = |value: i64| value.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        Self::new(clamp(low), clamp(high))
    }

    pub fn is_natural(self) -> bool {
        self.low >= 0
    }

    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    /// The values in both. If there are none, the code is never reached, and any answer will do.
    pub fn narrowed(self, other: Self) -> Self {
        let both = Self::new(self.low.max(other.low), self.high.min(other.high));
        if both.low <= both.high { both } else { other }
    }

    /// The least `2ⁿ - 1` that no value of a natural range exceeds.
    pub fn mask(self) -> i32 {
        u32::MAX.checked_shr(self.high.leading_zeros()).unwrap_or(0) as i32
    }

    /// What is left of it where `self condition other` holds.
    pub fn given(self, condition: Condition, other: Self) -> Self {
        use Condition::*;
        let is_single = other.low == other.high;
        self.narrowed(match condition {
            Eq => other,
            Ne if is_single && other.low == self.low => {
                Self::new(self.low.saturating_add(1), i32::MAX)
            }
            Ne if is_single && other.low == self.high => {
                Self::new(i32::MIN, self.high.saturating_sub(1))
            }
            Lt => Self::new(i32::MIN, other.high.saturating_sub(1)),
            Le => Self::new(i32::MIN, other.high),
            Gt => Self::new(other.low.saturating_add(1), i32::MAX),
            Ge => Self::new(other.low, i32::MAX),
            LtU if other.is_natural() => Self::new(0, (other.high - 1).max(0)),
            LeU if other.is_natural() => Self::new(0, other.high),
            _ => Self::ANY,
        })
    }

    /// Whether `self condition other` holds, if that is the same for all their values.
    pub fn decides(self, condition: Condition, other: Self) -> Option<bool> {
        use Condition::*;
        if self.low == self.high && other.low == other.high {
            return Some(condition.holds(self.low as u32, other.low as u32));
        }
        match condition {
            Eq => (self.high < other.low || other.high < self.low).then_some(false),
            Lt if self.high < other.low => Some(true),
            Lt => (self.low >= other.high).then_some(false),
            Gt => other.decides(Lt, self),
            Ne | Ge | Le => self.decides(condition.negated(), other).map(|holds| !holds),
            _ => None,
        }
    }
}

/// The results of a sum, difference, product or left shift, before they are cut to a cell.
fn exact(op: Binary, a: Range, b: Range) -> Option<(i64, i64)> {
    let combine = match op {
        Binary::Add | Binary::WrapAdd => |a, b| a + b,
        Binary::Sub | Binary::WrapSub => |a, b| a - b,
        Binary::Mul | Binary::WrapMul => |a, b| a * b,
        Binary::Shl => |a: i64, b: i64| a << b.clamp(0, 31),
        _ => return None,
    };
    Some(corners(a, b, combine))
}

fn corners(a: Range, b: Range, combine: fn(i64, i64) -> i64) -> (i64, i64) {
    let pairs = [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)];
    let results = pairs.map(|(a, b)| combine(a.into(), b.into()));
    results.into_iter().fold((i64::MAX, i64::MIN), |(low, high), x| (low.min(x), high.max(x)))
}

/// Whether a sum, difference, product or left shift always fits a cell.
pub fn fits(op: Binary, a: Range, b: Range) -> bool {
    exact(op, a, b).is_some_and(|(low, high)| low >= i32::MIN.into() && high <= i32::MAX.into())
}

/// What `op` can give, when it does not fault.
pub fn result(op: Op, a: Range, b: Range) -> Range {
    match op {
        Op::Copy => a,
        Op::Binary(op) | Op::Proven(op) => binary(op, a, b),
        Op::Unary(op) => {
            op.fits().map_or(Range::ANY, |(low, high)| a.narrowed(Range::new(low, high)))
        }
        Op::Test(_) | Op::Wide(Wide::Less) => Range::BOOL,
        Op::Read(width) => Range::of_width(width),
        _ => Range::ANY,
    }
}

fn binary(op: Binary, a: Range, b: Range) -> Range {
    use Binary::*;
    let both_natural = a.is_natural() && b.is_natural();
    let shifted = |a| Range::clamped(corners(a, b, |a, count| a >> count.clamp(0, 31)));
    match op {
        Add | Sub | Mul => exact(op, a, b).map_or(Range::ANY, Range::clamped),
        WrapAdd | WrapSub | WrapMul | Shl if fits(op, a, b) => {
            exact(op, a, b).map_or(Range::ANY, Range::clamped)
        }
        Div if b.low > 0 => Range::clamped(corners(a, b, |a, b| a / b)),
        Div | DivU if both_natural => Range::new(0, a.high),
        DivU if b.low > 1 => Range::new(0, (u32::MAX / b.low as u32) as i32),
        Rem => {
            let most = (b.low.unsigned_abs().max(b.high.unsigned_abs()).max(1) - 1) as i32;
            Range::new(a.low.clamp(-most, 0), a.high.clamp(0, most))
        }
        RemU if b.is_natural() => Range::new(0, (b.high - 1).max(0)),
        And if both_natural => Range::new(0, a.high.min(b.high)),
        And if a.is_natural() => Range::new(0, a.high),
        And if b.is_natural() => Range::new(0, b.high),
        Or | Xor if both_natural => Range::new(0, a.union(b).mask()),
        Shr => shifted(a),
        ShrU if a.is_natural() => shifted(a),
        ShrU if b.low > 0 => Range::new(0, (u32::MAX >> b.low.min(31)) as i32),
        Bound => a.given(Condition::LtU, b),
        _ => Range::ANY,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Binary::*;

    const EDGES: [i32; 12] = [i32::MIN, -65537, -256, -2, -1, 0, 1, 2, 31, 255, 65536, i32::MAX];

    /// Every range between two edge values, with each edge value in it.
    fn samples() -> Vec<(Range, i32)> {
        let ranges = EDGES.into_iter().flat_map(|low| EDGES.map(|high| Range::new(low, high)));
        let values =
            |range: Range| EDGES.into_iter().filter(move |v| (range.low..=range.high).contains(v));
        ranges.flat_map(|range| values(range).map(move |value| (range, value))).collect()
    }

    #[test]
    fn no_result_or_answer_falls_outside_what_its_ranges_promise() {
        let ops = [Add, Sub, Mul, Div, Rem, WrapAdd, WrapSub, WrapMul, DivU, RemU, And, Or, Xor];
        let samples = samples();
        for (&(a, x), &(b, y)) in samples.iter().flat_map(|a| samples.iter().map(move |b| (a, b))) {
            for op in ops.into_iter().chain([Shl, Shr, ShrU, Bound]) {
                match op.apply(x as u32, y as u32) {
                    Ok(bits) => {
                        assert!(Range::only(bits).is_within(binary(op, a, b)), "{x} {op:?} {y}")
                    }
                    Err(_) => assert!(op == Shl || !fits(op, a, b), "{x} {op:?} {y}"),
                }
            }
            for &condition in &Condition::ALL[..12] {
                let holds = condition.holds(x as u32, y as u32);
                assert_ne!(a.decides(condition, b), Some(!holds), "{x} {condition:?} {y}");
                assert!(!holds || Range::only(x as u32).is_within(a.given(condition, b)));
            }
        }
    }
}
