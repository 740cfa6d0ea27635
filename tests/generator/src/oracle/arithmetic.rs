//! Arithmetic as the language defines it: exact in 128 bits, then fitted to the type.

use std::cmp::Ordering;

use puce_compiler::typed::{Binary, Compare, Conversion, Int, Type, Unary};
use puce_vm::FaultKind::{self, *};

use super::memory::Value;

type Outcome = Result<Value, FaultKind>;

fn int_of(ty: &Type) -> Int {
    match ty {
        Type::Int(int) => *int,
        Type::Duration => Int::I64,
        _ => Int::I32,
    }
}

fn wrapped(int: Int, exact: i128) -> i128 {
    let modulus = 1 << int.bits();
    let least = if int.is_signed() { -modulus / 2 } else { 0 };
    (exact - least).rem_euclid(modulus) + least
}

fn fitted(int: Int, exact: i128, otherwise: FaultKind) -> Outcome {
    if wrapped(int, exact) == exact { Ok(Value::Int(exact as i64)) } else { Err(otherwise) }
}

pub(super) fn binary(operator: Binary, ty: &Type, a: Value, b: Value) -> Outcome {
    if let (Value::Float(a), Value::Float(b)) = (a, b) {
        return Ok(Value::Float(match operator {
            Binary::Add => a + b,
            Binary::Subtract => a - b,
            Binary::Multiply => a * b,
            Binary::Divide => a / b,
            _ => unreachable!("{operator:?} on floats"),
        }));
    }
    let (int, a, b) = (int_of(ty), i128::from(a.int()), i128::from(b.int()));
    let exact = match operator {
        Binary::Divide | Binary::Remainder if b == 0 => return Err(DivideByZero),
        Binary::ShiftLeft | Binary::ShiftRight if b < 0 || b >= int.bits().into() => {
            return Err(ShiftOutOfRange);
        }
        Binary::Add => a + b,
        Binary::Subtract => a - b,
        Binary::Multiply => a * b,
        Binary::Divide => a / b,
        Binary::Remainder => a % b,
        Binary::ShiftLeft => wrapped(int, a << b),
        Binary::ShiftRight => a >> b,
        Binary::And => a & b,
        Binary::Or => a | b,
        Binary::Xor => a ^ b,
    };
    fitted(int, if int == Int::U32 { wrapped(int, exact) } else { exact }, Overflow)
}

pub(super) fn unary(operator: Unary, ty: &Type, a: Value) -> Outcome {
    match (operator, a) {
        (Unary::Negate, Value::Float(a)) => Ok(Value::Float(-a)),
        (Unary::Negate, _) => binary(Binary::Subtract, ty, Value::Int(0), a),
        (Unary::Not, _) => Ok((!a.holds()).into()),
        (Unary::Complement, _) => Ok(Value::Int(wrapped(int_of(ty), (!a.int()).into()) as i64)),
    }
}

pub(super) fn convert(conversion: Conversion, to: &Type, a: Value) -> Outcome {
    match (a, to) {
        (Value::Float(_), Type::Float) => Ok(a),
        (Value::Float(a), _) if a.is_nan() => Err(ValueOutOfRange),
        (Value::Float(a), _) => fitted(int_of(to), a.clamp(-1e30, 1e30) as i128, ValueOutOfRange),
        (_, Type::Float) => Ok(Value::Float(a.int() as f32)),
        (_, Type::Enum(definition)) => {
            let exists = definition.variants.iter().any(|&(_, value)| a.int() == i64::from(value));
            exists.then_some(a).ok_or(ValueOutOfRange)
        }
        _ if conversion == Conversion::Wrapping => {
            Ok(Value::Int(wrapped(int_of(to), a.int().into()) as i64))
        }
        _ => fitted(int_of(to), a.int().into(), ValueOutOfRange),
    }
}

/// Whether two numbers are in this order.
pub(super) fn ordered(order: Compare, a: Value, b: Value) -> bool {
    let found = match a {
        Value::Float(a) => a.partial_cmp(&b.float()),
        _ => Some(a.int().cmp(&b.int())),
    };
    found.is_some_and(match order {
        Compare::Less => Ordering::is_lt,
        Compare::LessOrEqual => Ordering::is_le,
        Compare::Greater => Ordering::is_gt,
        Compare::GreaterOrEqual => Ordering::is_ge,
        Compare::Equal | Compare::NotEqual => unreachable!("equality is not an order"),
    })
}
