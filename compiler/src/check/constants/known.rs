//! Values that are known without running anything.

use crate::check::database::Database;
use crate::check::limits::MAX_CONSTANT_BYTES;
use crate::check::nodes::{literal, node, unknown};
use crate::check::values::fold;
use crate::source::Span;
use crate::typed::{Constant, ConstantId, Expr, ExprKind, Piece, Program, Type, Value};

/// An expression for a known value.
pub fn materialise(db: &mut Database<'_>, value: Value, ty: Type, span: Span) -> Expr {
    if !ty.is_aggregate() {
        return literal(value, ty, span);
    }
    if !db.size.count_constant(db.extents.bytes(&ty), span, &mut db.reporter) {
        return unknown(span);
    }
    db.room.add_constant(&value);
    db.program.constants.push(Constant { name: String::new(), ty: ty.clone(), value });
    node(ExprKind::Constant(ConstantId(db.program.constants.len() - 1)), ty, span)
}

/// The value of `expr`, if it is made of literals and constants alone.
pub fn known_value(db: &Database<'_>, expr: &Expr) -> Option<Value> {
    Some(match &expr.kind {
        ExprKind::Literal(value) => value.clone(),
        ExprKind::Constant(id) => db.program[*id].value.clone(),
        ExprKind::Items(items) => {
            Value::Items(items.iter().map(|item| known_value(db, item)).collect::<Option<_>>()?)
        }
        ExprKind::Repeat(..) if db.size.is_too_large() => return None,
        ExprKind::Repeat(item, count) if db.extents.bytes(&expr.ty) <= MAX_CONSTANT_BYTES => {
            Value::Items(std::iter::repeat_n(known_value(db, item)?, *count as usize).collect())
        }
        ExprKind::Struct(fields) => {
            let mut values = vec![Value::Zero; fields.len()];
            for (position, value) in fields {
                *values.get_mut(*position)? = known_value(db, value)?;
            }
            Value::Items(values.into())
        }
        ExprKind::Format(pieces) => match pieces.as_slice() {
            [] => Value::Text([].into()),
            [Piece::Text(text)] => Value::Text(text.as_slice().into()),
            _ => return None,
        },
        _ => return None,
    })
}

/// The part of a constant that `expr` picks out.
pub fn constant_part<'s>(expr: &'s Expr, program: &'s Program) -> Option<&'s Value> {
    let (whole, position) = match &expr.kind {
        ExprKind::Constant(id) => return Some(&program[*id].value),
        ExprKind::Literal(value) => return Some(value),
        ExprKind::Field(whole, position) => (whole, *position),
        ExprKind::Index(whole, index) => (whole, usize::try_from(fold::integer(index)?).ok()?),
        _ => return None,
    };
    if let Value::Items(items) = constant_part(whole, program)? {
        items.get(position)
    } else {
        None
    }
}

/// `expr`, as a literal if it picks a scalar out of a constant.
pub fn fold_part(expr: Expr, program: &Program) -> Expr {
    match constant_part(&expr, program) {
        Some(value) if !expr.ty.is_aggregate() => {
            literal(value.clone(), expr.ty.clone(), expr.span)
        }
        _ => expr,
    }
}

/// How many items an array, list or text has, if that is known at compile time.
pub fn known_length(expr: &Expr, program: &Program) -> Option<usize> {
    match (&expr.ty, constant_part(expr, program)) {
        (Type::Array(_, length), _) => Some(*length as usize),
        (_, Some(Value::Text(text))) => Some(text.len()),
        (_, Some(Value::Items(items))) => Some(items.len()),
        _ => None,
    }
}
