//! Operators, conversions and the built-in functions on numbers.

use super::body::{Body, Flow};
use super::types::Number;
use super::types::encode::number;
use crate::ir::{self, Args, Condition, FaultKind, Value, Wide};
use crate::typed::{self, Binary, Builtin, Compare, Conversion, Expr, ExprKind, Int, Type, Unary};

const SIGN_BIT: u32 = 1 << 31;
/// The bits that every NaN shows to a script.
const NAN_BITS: u32 = 0x7FC0_0000;

fn holds_all_of(to: Int, from: Int) -> bool {
    to.range().contains(from.range().start()) && to.range().contains(from.range().end())
}

/// Whether an `i64` expression is plainly no more than an `int`.
fn is_widened_int(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Literal(typed::Value::Int(value)) => i32::try_from(*value).is_ok(),
        ExprKind::Convert(_, operand) => {
            matches!(operand.ty, Type::Int(int) if holds_all_of(Int::I32, int))
        }
        _ => false,
    }
}

impl Body<'_, '_> {
    pub fn operation(&mut self, op: Binary, ty: &Type, left: &Expr, right: &Expr) -> Flow<Args> {
        let (a, b) = (self.value(left)?, self.value(right)?);
        if op == Binary::Multiply && a.len() == 2 && is_widened_int(left) && is_widened_int(right) {
            return Ok(self.code.wide(Wide::Product, &[a[0], b[0]]));
        }
        Ok(self.binary(op, ty, &a, &b))
    }

    pub fn binary(&mut self, op: Binary, ty: &Type, a: &[Value], b: &[Value]) -> Args {
        use ir::Binary::*;
        let (signed, unsigned, float, wide) = match op {
            Binary::Add => (Add, WrapAdd, FAdd, Some(Wide::Add)),
            Binary::Subtract => (Sub, WrapSub, FSub, Some(Wide::Sub)),
            Binary::Multiply => (Mul, WrapMul, FMul, Some(Wide::Mul)),
            Binary::Divide => (Div, DivU, FDiv, Some(Wide::Div)),
            Binary::Remainder => (Rem, RemU, Rem, Some(Wide::Rem)),
            Binary::ShiftLeft => (Shl, Shl, Shl, Some(Wide::Shl)),
            Binary::ShiftRight => (Shr, ShrU, Shr, Some(Wide::Shr)),
            Binary::And => (And, And, And, None),
            Binary::Or => (Or, Or, Or, None),
            Binary::Xor => (Xor, Xor, Xor, None),
        };
        let op = match (Number::of(ty), wide) {
            (Number::Integer(Int::I64), Some(wide)) => {
                return self.code.wide(wide, &[a, b].concat());
            }
            (Number::Integer(Int::U32), _) => unsigned,
            (Number::Integer(_), _) => signed,
            (Number::Float, _) => float,
        };
        a.iter().zip(b).map(|(&a, &b)| self.code.binary(op, a, b)).collect()
    }

    pub fn unary(&mut self, op: Unary, ty: &Type, a: &[Value]) -> Args {
        match (op, Number::of(ty)) {
            (Unary::Negate, Number::Float) => {
                self.binary(Binary::Xor, ty, a, &[Value::Number(SIGN_BIT)])
            }
            (Unary::Negate, Number::Integer(_)) => {
                self.binary(Binary::Subtract, ty, &number(0, ty), a)
            }
            (Unary::Not, _) => self.binary(Binary::Xor, ty, a, &number(1, ty)),
            (Unary::Complement, _) => self.binary(Binary::Xor, ty, a, &number(-1, ty)),
        }
    }

    pub fn convert(&mut self, how: Conversion, a: &[Value], from: &Type, to: &Type) -> Args {
        use Number::{Float, Integer};
        if from == to {
            return a.into();
        }
        let cells = match (Number::of(from), Number::of(to)) {
            (Float, Float) => a.into(),
            (Integer(from), Float) => self.integer_to_float(a, from),
            (Float, Integer(Int::I64)) => self.code.wide(Wide::FromFloat, a),
            (Float, Integer(Int::U32)) => {
                [self.code.unary(ir::Unary::FloatToUnsigned, a[0])][..].into()
            }
            (Float, Integer(to)) => {
                let int = self.code.unary(ir::Unary::FloatToInt, a[0]);
                [self.fit(&[int], Int::I32, to)][..].into()
            }
            (Integer(from), Integer(Int::I64)) => self.widen(a, from),
            (Integer(from), Integer(to)) => match how {
                Conversion::Wrapping => [self.wrap(a[0], from, to)][..].into(),
                Conversion::Checked => [self.fit(a, from, to)][..].into(),
            },
        };
        if let Type::Enum(definition) = to {
            self.require_variant(cells[0], definition);
        }
        cells
    }

    fn integer_to_float(&mut self, a: &[Value], from: Int) -> Args {
        let op = match from {
            Int::I64 => return self.code.wide(Wide::ToFloat, a),
            Int::U32 => ir::Unary::UnsignedToFloat,
            _ => ir::Unary::IntToFloat,
        };
        [self.code.unary(op, a[0])][..].into()
    }

    /// An integer as an `i64`.
    pub fn widen(&mut self, a: &[Value], from: Int) -> Args {
        let high = match from {
            Int::I64 => a[1],
            _ if from.is_signed() => self.code.binary(ir::Binary::Shr, a[0], Value::Number(31)),
            _ => Value::ZERO,
        };
        [a[0], high][..].into()
    }

    /// The low bits of a cell, as an integer of at most 32 bits.
    pub fn wrap(&mut self, a: Value, from: Int, to: Int) -> Value {
        let unused = 32 - to.bits();
        if unused == 0 || holds_all_of(to, from) {
            a
        } else if to.is_signed() {
            let raised = self.code.binary(ir::Binary::Shl, a, Value::Number(unused));
            self.code.binary(ir::Binary::Shr, raised, Value::Number(unused))
        } else {
            self.code.binary(ir::Binary::And, a, Value::Number(u32::MAX >> unused))
        }
    }

    /// The same number as an integer of at most 32 bits, or a fault.
    fn fit(&mut self, a: &[Value], mut from: Int, to: Int) -> Value {
        let mut low = a[0];
        if from == Int::I64 {
            from = if to.is_signed() { Int::I32 } else { Int::U32 };
            let high = self.widen(a, from)[1];
            self.require((Condition::Eq, a[1], high), FaultKind::ValueOutOfRange);
        }
        if holds_all_of(to, from) {
            return low;
        }
        let check = match to {
            Int::U8 => ir::Unary::FitU8,
            Int::I8 => ir::Unary::FitI8,
            Int::U16 => ir::Unary::FitU16,
            Int::I16 => ir::Unary::FitI16,
            _ => ir::Unary::FitU31,
        };
        // The greatest `u32`s have the bits of small negative numbers.
        if from == Int::U32 && matches!(to, Int::I8 | Int::I16) {
            low = self.code.unary(ir::Unary::FitU31, low);
        }
        self.code.unary(check, low)
    }

    /// A built-in function whose arguments, all of one type, are in `cells`.
    pub fn numeric_function(&mut self, function: Builtin, ty: &Type, cells: &[Value]) -> Args {
        let (a, rest) = cells.split_at(ty.cells());
        match (function, Number::of(ty)) {
            (Builtin::Abs, Number::Float) => {
                self.binary(Binary::And, ty, a, &[Value::Number(!SIGN_BIT)])
            }
            (Builtin::Abs, Number::Integer(_)) => {
                let negative = self.compare(Compare::Less, ty, a, &number(0, ty));
                self.replace_when(negative, a, |body| body.unary(Unary::Negate, ty, a))
            }
            (Builtin::Min | Builtin::Max, Number::Float) => {
                // A running extreme seldom changes, and then takes one test.
                let falls_short =
                    if function == Builtin::Min { Condition::FNotLe } else { Condition::FNotGe };
                self.replace_when((falls_short, a[0], rest[0]), a, |body| {
                    body.replace_when((Condition::FLe, rest[0], rest[0]), a, |_| rest.into())
                })
            }
            (Builtin::Min, Number::Integer(_)) => self.replace_if(Compare::Less, ty, rest, a),
            (Builtin::Max, Number::Integer(_)) => self.replace_if(Compare::Greater, ty, rest, a),
            (Builtin::Clamp, _) => {
                let (low, high) = rest.split_at(a.len());
                let ordered = self.compare(Compare::LessOrEqual, ty, low, high);
                self.require(ordered, FaultKind::ValueOutOfRange);
                let raised = self.replace_if(Compare::Greater, ty, low, a);
                self.replace_if(Compare::Less, ty, high, &raised)
            }
            (Builtin::Sqrt, _) => [self.code.unary(ir::Unary::Sqrt, a[0])][..].into(),
            (Builtin::FloatToBits, _) => {
                let is_nan = (Condition::FNe, a[0], a[0]);
                self.replace_when(is_nan, a, |_| number(NAN_BITS.into(), ty))
            }
            (Builtin::FloatFromBits, _) => a.into(),
            _ => unreachable!("{function:?} does not work on numbers"),
        }
    }

    /// `if rival beats holder { rival } else { holder }`
    fn replace_if(&mut self, beats: Compare, ty: &Type, rival: &[Value], holder: &[Value]) -> Args {
        let test = self.compare(beats, ty, rival, holder);
        self.replace_when(test, holder, |_| rival.into())
    }
}
