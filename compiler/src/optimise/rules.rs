//! The rewrites of single instructions. Each either gives the results, so that the instruction can
//! go, or leaves it in its cheapest form. None adds, drops or moves a fault.

use super::Level;
use super::range::{self, Range};
use super::simplify::Simplifier;
use crate::ir::{Args, Binary, Condition, Inst, Object, Op, Service, Value, Wide, Width, wrapping};
use Value::Number;
use puce_vm::arith::split;

fn one(value: Value) -> Option<Args> {
    Some([value][..].into())
}

impl Simplifier<'_> {
    pub fn rewrite(&mut self, inst: &mut Inst) -> Option<Args> {
        match inst.op {
            Op::Copy => one(inst.args[0]),
            Op::Binary(Binary::Bound) => {
                let (index, args) = (self.facts.range(inst.args[0]), [inst.args[0], inst.args[1]]);
                let holds = |condition| self.facts.decides(condition, args) == Some(true);
                (holds(Condition::LtU) || index.is_natural() && holds(Condition::Lt))
                    .then(Args::new)
            }
            Op::Binary(_) | Op::Proven(_) => self.binary(inst).and_then(one),
            Op::Unary(op) => match (op.fits(), inst.args[0]) {
                (Some((low, high)), value) => {
                    self.facts.range(value).is_within(Range::new(low, high)).then(Args::new)
                }
                (None, value) => one(Number(op.apply(value.number()?).ok()?)),
            },
            Op::Test(mut condition) => {
                let mut args = [inst.args[0], inst.args[1]];
                let answer = self.rewrite_test(&mut condition, &mut args);
                (inst.op, inst.args) = (Op::Test(condition), args[..].into());
                match (answer, condition, args) {
                    (Some(holds), ..) => one(Number(holds.into())),
                    (_, Condition::Ne, [value, Value::ZERO]) if self.is_bool(value) => one(value),
                    (_, Condition::AnyBit, [_, Number(1)]) => {
                        one(self.compute(Op::Binary(Binary::And), &args))
                    }
                    _ => None,
                }
            }
            Op::Wide(op) => self.wide(op, inst),
            Op::Offset(stride) => self.offset(stride, inst).and_then(one),
            Op::Read(width) => {
                self.flatten(width, &mut inst.args);
                self.constant_at(width, &inst.args).and_then(one)
            }
            Op::Write(width) => {
                self.flatten(width, &mut inst.args);
                inst.args[2] = self.without_mask(width, inst.args[2]);
                None
            }
            Op::CallValue if let Some(&Value::Function(function)) = inst.args.last() => {
                inst.op = Op::Call(function);
                inst.args.pop();
                None
            }
            Op::Service(service @ (Service::Copy | Service::Fill)) => {
                self.few_cells(service, &inst.args)
            }
            _ => None,
        }
    }

    fn is_bool(&self, value: Value) -> bool {
        self.facts.range(value).is_within(Range::BOOL)
    }

    /// Whether the instruction being simplified is the only one to read `value`.
    fn is_sole_use(&self, value: Value) -> bool {
        value.temp().is_some_and(|temp| self.uses.get(temp.index()).is_none_or(|&uses| uses == 1))
    }

    /// A value that a write of this width stores just as it does `value`.
    fn without_mask(&self, width: Width, value: Value) -> Value {
        let stored = u32::MAX >> (32 - 8 * width.bytes());
        match self.facts.source(value).filter(|_| self.is_sole_use(value)) {
            Some((Op::Binary(Binary::And), [whole, Number(mask)])) if mask & stored == stored => {
                whole
            }
            _ => value,
        }
    }

    fn binary(&mut self, inst: &mut Inst) -> Option<Value> {
        use Binary::*;
        let (Op::Binary(mut op) | Op::Proven(mut op)) = inst.op else { return None };
        let (mut a, mut b) = (inst.args[0], inst.args[1]);
        if let (Number(a), Number(b)) = (a, b) {
            return op.apply(a, b).ok().map(Number);
        }
        if op.commutes() && a.temp().is_none() {
            (a, b) = (b, a);
        }
        if let (Sub | WrapSub, Number(n)) = (op, b)
            && (op == WrapSub || n != 1 << 31)
        {
            (op, b) = (if op == Sub { Add } else { WrapAdd }, Number(n.wrapping_neg()));
        }
        let (left, right) = (self.facts.range(a), self.facts.range(b));
        let fits = range::fits(op, left, right);
        let is_proven = matches!(inst.op, Op::Proven(_))
            || match op {
                Add | Sub | Mul => fits,
                Div | Rem | DivU | RemU => right.low > 0,
                Shl | Shr | ShrU => right.is_within(Range::new(0, 31)),
                _ => false,
            };
        let naturals = left.is_natural() && right.is_natural();
        let exponent = b.number().filter(|n| n.is_power_of_two()).map(|n| Number(n.ilog2()));
        let cheaper = match (op, b, exponent) {
            (Add | WrapAdd | Or | Xor | Shl | Shr | ShrU, Value::ZERO, _)
            | (Mul | WrapMul | Div | DivU, Number(1), _)
            | (And, Number(u32::MAX), _) => return Some(a),
            (Mul | WrapMul | And, Value::ZERO, _) | (Rem | RemU, Number(1), _) => {
                return Some(Value::ZERO);
            }
            (And, Number(n), _) if left.is_natural() && left.mask() as u32 & !n == 0 => {
                return Some(a);
            }
            (Rem, ..) if naturals && left.high < right.low => return Some(a),
            (Sub | WrapSub | Xor, ..) if a == b => return Some(Value::ZERO),
            (Sub | WrapSub, ..)
                if let Some((Op::Binary(Add) | Op::Proven(Add), [x, y])) = self.facts.source(a)
                    && (x == b || y == b) =>
            {
                return Some(self.facts.resolve(if x == b { y } else { x }));
            }
            (Xor, Number(1), _) if let Some((Op::Test(test), args)) = self.facts.source(a) => {
                Some((Op::Test(test.negated()), args))
            }
            (Add | WrapAdd, Number(n), _)
                if let Some(sum) = self.add_twice(op, is_proven, a, n) =>
            {
                Some(sum)
            }
            (Or | Xor, ..) if let Some(args) = self.rotation(a, b).or(self.rotation(b, a)) => {
                Some((Op::Binary(Rotate), args))
            }
            (WrapAdd | WrapSub | WrapMul, ..) if fits => {
                let checked =
                    [Add, Sub, Mul].into_iter().find(|&checked| wrapping(checked) == op)?;
                Some((Op::Proven(checked), [a, b]))
            }
            // A shift that is not seen to fit would lose the product's range.
            (Mul, _, Some(by)) if fits && right.low > 0 => Some((Op::Proven(Shl), [a, by])),
            (WrapMul, _, Some(by)) => Some((Op::Proven(Shl), [a, by])),
            (Mul, Number(2), _) => Some((Op::Binary(Add), [a, a])),
            (DivU | RemU, ..) if naturals => {
                Some((Op::Binary(if op == DivU { Div } else { Rem }), [a, b]))
            }
            (ShrU, ..) if left.is_natural() => Some((Op::Binary(Shr), [a, b])),
            (Div | DivU, _, Some(by)) if naturals || op == DivU => {
                Some((Op::Proven(ShrU), [a, by]))
            }
            (Rem | RemU, Number(n), Some(_)) if naturals || op == RemU => {
                Some((Op::Binary(And), [a, Number(n - 1)]))
            }
            // Dividing by a power of two is multiplying by its exact inverse.
            (FDiv, Number(n), _) if n << 9 == 0 && (1.0 / f32::from_bits(n)).is_normal() => {
                Some((Op::Binary(FMul), [a, Number((1.0 / f32::from_bits(n)).to_bits())]))
            }
            _ => None,
        };
        if let Some((op, args)) = cheaper {
            (inst.op, inst.args) = (op, args[..].into());
            return self.rewrite(inst).map(|results| results[0]);
        }
        (inst.op, inst.args) =
            (if is_proven { Op::Proven(op) } else { Op::Binary(op) }, [a, b][..].into());
        None
    }

    /// `x` and `n`, if these are `x << n` and the bits that it drops.
    fn rotation(&self, high: Value, low: Value) -> Option<[Value; 2]> {
        let (Op::Proven(Binary::Shl), [x, Number(n)]) = self.facts.source(high)? else {
            return None;
        };
        let rest = (Op::Proven(Binary::ShrU), [x, Number(32u32.checked_sub(n)?)]);
        (self.facts.source(low)? == rest).then_some([x, Number(n)])
    }

    /// `(x + m) + n` as `x + (m + n)`, where the inner sum cannot fault.
    fn add_twice(
        &self,
        op: Binary,
        is_proven: bool,
        sum: Value,
        n: u32,
    ) -> Option<(Op, [Value; 2])> {
        let (inner, [x, Number(m)]) = self.facts.source(sum)? else { return None };
        let total = match (op, inner) {
            (Binary::Add, Op::Proven(Binary::Add)) => Binary::Add.apply(m, n).ok()?,
            (Binary::WrapAdd, Op::Proven(Binary::Add) | Op::Binary(Binary::WrapAdd)) => {
                m.wrapping_add(n)
            }
            _ => return None,
        };
        Some((if is_proven { Op::Proven(op) } else { Op::Binary(op) }, [x, Number(total)]))
    }

    /// Gives the answer to a test, or leaves it in its cheapest form.
    pub fn rewrite_test(&self, condition: &mut Condition, args: &mut [Value; 2]) -> Option<bool> {
        use Condition::*;
        if args[0].temp().is_none() {
            (*condition, *args) = (condition.swapped(), [args[1], args[0]]);
        }
        // Apart from the two zeros and NaN, equal floats have equal bits.
        if let (FEq | FNe, Number(bits)) = (*condition, args[1])
            && !f32::from_bits(bits).is_nan()
        {
            let (equal, other) = if bits << 1 == 0 { (NoBit, u32::MAX >> 1) } else { (Eq, bits) };
            *condition = if *condition == FEq { equal } else { equal.negated() };
            args[1] = Number(other);
        }
        if matches!(condition, Eq | Ne) && self.is_bool(args[0]) && args[1] == Number(1) {
            (*condition, args[1]) = (condition.negated(), Value::ZERO);
        }
        if let (Eq | Ne, [value, Value::ZERO]) = (*condition, *args) {
            let nonzero = match self.facts.source(value) {
                Some((Op::Test(test), args)) => Some((test, args)),
                Some((Op::Binary(Binary::And), args)) if self.is_sole_use(value) => {
                    Some((AnyBit, args))
                }
                Some((Op::Proven(Binary::Rem), [x, Number(n)]))
                    if n.is_power_of_two() && self.is_sole_use(value) =>
                {
                    Some((AnyBit, [x, Number(n - 1)]))
                }
                Some((Op::Binary(Binary::Xor), args)) if self.is_sole_use(value) => {
                    Some((Ne, args))
                }
                _ => None,
            };
            if let Some((test, inner)) = nonzero {
                (*condition, *args) = (if *condition == Ne { test } else { test.negated() }, inner);
            }
        }
        if let Some(holds) = self.facts.decides(*condition, *args) {
            return Some(holds);
        }
        if args.iter().all(|&arg| self.facts.range(arg).is_natural()) {
            let signed = [(LtU, Lt), (GeU, Ge), (GtU, Gt), (LeU, Le)]
                .into_iter()
                .find(|pair| pair.0 == *condition);
            *condition = signed?.1;
            return self.facts.decides(*condition, *args);
        }
        None
    }

    fn wide(&mut self, op: Wide, inst: &mut Inst) -> Option<Args> {
        let is_extended = |cells: &[Value]| {
            let low = self.facts.range(cells[0]);
            match cells[1] {
                Value::ZERO => low.is_natural(),
                Number(u32::MAX) => low.high < 0,
                high => {
                    self.facts.source(high)
                        == Some((Op::Proven(Binary::Shr), [cells[0], Number(31)]))
                }
            }
        };
        if op == Wide::Mul && inst.args.chunks(2).all(is_extended) {
            (inst.op, inst.args) =
                (Op::Wide(Wide::Product), [inst.args[0], inst.args[2]][..].into());
            return self.rewrite(inst);
        }
        let mut cells = [0; 4];
        for (cell, arg) in cells.iter_mut().zip(&inst.args) {
            *cell = arg.number()?;
        }
        Some(split(op.apply(cells).ok()?).map(Number)[..].into())
    }

    fn offset(&mut self, stride: u32, inst: &mut Inst) -> Option<Value> {
        let bytes = inst.args[1].number()?.wrapping_mul(stride);
        match inst.args[0] {
            reference if bytes == 0 => Some(reference),
            Value::Address(object, offset) => {
                Some(Value::Address(object, offset.wrapping_add(bytes as i32)))
            }
            // A field of an element of a known array: the constant part goes into the address.
            reference => match self.facts.source(reference)? {
                (inner @ Op::Offset(_), [array @ Value::Address(..), index]) => {
                    let field = self.compute(Op::Offset(1), &[array, Number(bytes)]);
                    Some(self.compute(inner, &[field, index]))
                }
                (Op::Offset(inner), [whole, Number(index)]) => {
                    let bytes = bytes.wrapping_add(index.wrapping_mul(inner));
                    Some(self.compute(Op::Offset(1), &[whole, Number(bytes)]))
                }
                _ => None,
            },
        }
    }

    /// Moves a reference's arithmetic into the index, and the index's constant into an address.
    fn flatten(&mut self, width: Width, args: &mut Args) {
        let size = width.bytes();
        let (mut reference, mut index) = (args[0], args[1]);
        let is_fixed = self.facts.object(reference).is_some();
        let mut bytes = 0u32;
        loop {
            // An index that is still checked is in `top` anyway.
            let sum =
                self.facts.source(index).filter(|_| is_fixed && !self.checked.contains(&index));
            let constant;
            (index, constant) = match (index, sum) {
                (Number(n), _) => (Value::ZERO, n),
                (
                    _,
                    Some((Op::Proven(Binary::Add) | Op::Binary(Binary::WrapAdd), [x, Number(n)])),
                ) => (x, n),
                _ => (index, 0),
            };
            bytes = bytes.wrapping_add(constant.wrapping_mul(size));
            let Some((Op::Offset(stride), [whole, nth])) = self.facts.source(reference) else {
                break;
            };
            let is_first = index == Value::ZERO && bytes == 0;
            match nth {
                Number(n)
                    if is_fixed || index == Value::ZERO && n.wrapping_mul(stride) % size == 0 =>
                {
                    bytes = bytes.wrapping_add(n.wrapping_mul(stride));
                }
                _ if is_fixed && stride % size == 0 || is_first && stride == size => {
                    let elements =
                        self.compute(Op::Binary(Binary::WrapMul), &[nth, Number(stride / size)]);
                    index = self.compute(Op::Binary(Binary::WrapAdd), &[elements, index]);
                }
                _ => break,
            }
            reference = whole;
        }
        (args[0], args[1]) = match (reference, index) {
            (Value::Temp(_), Value::ZERO) if bytes.is_multiple_of(size) => {
                (reference, Number(bytes / size))
            }
            _ => (self.compute(Op::Offset(1), &[reference, Number(bytes)]), index),
        };
    }

    fn constant_at(&self, width: Width, args: &[Value]) -> Option<Value> {
        let &[Value::Address(Object::Constant(index), offset), Value::ZERO] = args else {
            return None;
        };
        let (constant, at) = (&self.constants[index as usize], offset as u32);
        let bytes = constant.bytes.get(at as usize..)?.get(..width.bytes() as usize)?;
        let overlaps = |link: &&(u32, Value)| link.0 < at + width.bytes() && at < link.0 + 4;
        match constant.links.iter().find(overlaps) {
            Some(&(start, value)) => (start == at && width == Width::Word).then_some(value),
            None => Some(Number(
                width.truncate(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u32::from(byte))),
            )),
        }
    }

    fn is_aligned(&self, reference: Value) -> bool {
        match (reference, self.facts.source(reference)) {
            (Value::Address(_, offset), _) => offset % 4 == 0,
            (_, Some((Op::Offset(stride), [Value::Address(_, offset), _]))) => {
                stride % 4 == 0 && offset % 4 == 0
            }
            _ => false,
        }
    }

    /// Copies or fills a few cells one by one, which is quicker and lets a struct be split.
    fn few_cells(&mut self, service: Service, args: &[Value]) -> Option<Args> {
        let most = if self.level == Level::Size { 8 } else { 24 };
        let cells = args[2].number().filter(|&bytes| bytes <= most && bytes % 4 == 0)? / 4;
        if !self.is_aligned(args[0]) || service == Service::Copy && !self.is_aligned(args[1]) {
            return None;
        }
        let value = |cell| match service {
            Service::Copy => self.compute(Op::Read(Width::Word), &[args[1], Number(cell)]),
            _ => args[1],
        };
        let values: Vec<Value> = (0..cells).map(value).collect();
        for (cell, value) in (0..).zip(values) {
            self.inst(Inst::new(
                Op::Write(Width::Word),
                &[args[0], Number(cell), value],
                None,
                self.origin,
            ));
        }
        Some(Args::new())
    }
}
