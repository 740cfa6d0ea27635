//! Operators on known values, computed with the VM's own arithmetic.

use puce_vm::FaultKind;
use puce_vm::arith::{self, Wide};

use crate::typed::{Binary, Builtin, Compare, Conversion, Expr, ExprKind, Int, Type, Unary, Value};

/// The value of a literal.
pub fn value(expr: &Expr) -> Option<&Value> {
    match &expr.kind {
        ExprKind::Literal(value) => Some(value),
        _ => None,
    }
}

/// The value of a literal integer, duration, enum or `bool`.
pub fn integer(expr: &Expr) -> Option<i64> {
    match value(expr)? {
        Value::Int(value) => Some(*value),
        _ => None,
    }
}

fn cell(value: &Value) -> u32 {
    match value {
        Value::Float(float) => float.to_bits(),
        _ => wide(value) as u32,
    }
}

fn wide(value: &Value) -> i64 {
    if let Value::Int(value) = value { *value } else { 0 }
}

fn from_cell(cell: u32, ty: &Type) -> Value {
    match ty {
        Type::Float => Value::Float(f32::from_bits(cell)),
        Type::Int(Int::U32) => Value::Int(cell.into()),
        _ => Value::Int((cell as i32).into()),
    }
}

/// `a operator b` in type `ty`.
pub fn binary(operator: Binary, ty: &Type, a: &Value, b: &Value) -> Result<Value, FaultKind> {
    use arith::Binary as Cell;
    let (signed, unsigned, float, long) = match operator {
        Binary::Add => (Cell::Add, Cell::WrapAdd, Cell::FAdd, Wide::Add),
        Binary::Subtract => (Cell::Sub, Cell::WrapSub, Cell::FSub, Wide::Sub),
        Binary::Multiply => (Cell::Mul, Cell::WrapMul, Cell::FMul, Wide::Mul),
        Binary::Divide => (Cell::Div, Cell::DivU, Cell::FDiv, Wide::Div),
        Binary::Remainder => (Cell::Rem, Cell::RemU, Cell::Rem, Wide::Rem),
        Binary::ShiftLeft => (Cell::Shl, Cell::Shl, Cell::Shl, Wide::Shl),
        Binary::ShiftRight => (Cell::Shr, Cell::ShrU, Cell::Shr, Wide::Shr),
        Binary::And => return Ok(Value::Int(wide(a) & wide(b))),
        Binary::Or => return Ok(Value::Int(wide(a) | wide(b))),
        Binary::Xor => return Ok(Value::Int(wide(a) ^ wide(b))),
    };
    let operation = match ty {
        Type::Int(Int::I64) | Type::Duration => {
            let ([a_low, a_high], [b_low, b_high]) = (arith::split(wide(a)), arith::split(wide(b)));
            return long.apply([a_low, a_high, b_low, b_high]).map(Value::Int);
        }
        Type::Int(Int::U32) => unsigned,
        Type::Float => float,
        _ => signed,
    };
    Ok(from_cell(operation.apply(cell(a), cell(b))?, ty))
}

/// `operator a` in type `ty`.
pub fn unary(operator: Unary, ty: &Type, a: &Value) -> Result<Value, FaultKind> {
    match (operator, a, ty) {
        (Unary::Negate, Value::Float(float), _) => Ok(Value::Float(-float)),
        (Unary::Negate, ..) => binary(Binary::Subtract, ty, &Value::Int(0), a),
        (Unary::Complement, _, Type::Int(int)) => Ok(Value::Int(int.wrap(!wide(a)))),
        _ => Ok(Value::Int(wide(a) ^ 1)),
    }
}

/// `abs`, `min`, `max` or `clamp` of integers, unless that is a fault.
pub fn on_integers(builtin: Builtin, operands: &[i64]) -> Option<i64> {
    match (builtin, operands) {
        (Builtin::Abs, [a]) => a.checked_abs(),
        (Builtin::Min, &[a, b]) => Some(a.min(b)),
        (Builtin::Max, &[a, b]) => Some(a.max(b)),
        (Builtin::Clamp, &[a, low, high]) if low <= high => Some(a.clamp(low, high)),
        _ => None,
    }
}

/// Whether `a comparison b` holds, for scalars and text.
pub fn compare(comparison: Compare, a: &Value, b: &Value) -> Option<bool> {
    use std::cmp::Ordering::*;
    let order = match (a, b) {
        (Value::Int(a), Value::Int(b)) => a.partial_cmp(b),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        (Value::Text(a), Value::Text(b)) => a.partial_cmp(b),
        _ => return None,
    };
    Some(match comparison {
        Compare::Equal => order == Some(Equal),
        Compare::NotEqual => order != Some(Equal),
        Compare::Less => order == Some(Less),
        Compare::LessOrEqual => matches!(order, Some(Less | Equal)),
        Compare::Greater => order == Some(Greater),
        Compare::GreaterOrEqual => matches!(order, Some(Greater | Equal)),
    })
}

/// `a` as a value of type `to`.
pub fn convert(conversion: Conversion, a: &Value, to: &Type) -> Result<Value, FaultKind> {
    let whole = match a {
        Value::Float(_) => Wide::FromFloat.apply([cell(a), 0, 0, 0])?,
        _ => wide(a),
    };
    let fits = match (conversion, to) {
        (Conversion::Wrapping, Type::Int(int)) => return Ok(Value::Int(int.wrap(whole))),
        (_, Type::Float) => {
            let [low, high] = arith::split(whole);
            return Ok(from_cell(Wide::ToFloat.apply([low, high, 0, 0])? as u32, to));
        }
        (_, Type::Int(int)) => int.range().contains(&whole),
        (_, Type::Enum(definition)) => {
            definition.variants.iter().any(|(_, value)| i64::from(*value) == whole)
        }
        _ => true,
    };
    if fits { Ok(Value::Int(whole)) } else { Err(FaultKind::ValueOutOfRange) }
}
