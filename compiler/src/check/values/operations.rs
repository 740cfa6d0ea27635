//! Operations on typed values, computed at once if the operands are known.

use puce_vm::FaultKind;

use super::fold;
use super::types::promoted;
use crate::check::nodes::{literal, node, unknown};
use crate::check::report::Reporter;
use crate::check::wording::type_name;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::{Advice, Dialect};
use crate::typed::{Binary, Conversion, Expr, ExprKind, Int, Type, Unary, Value};

pub fn apply_unary(
    operator: Unary,
    operand: Expr,
    span: Span,
    reporter: &mut Reporter<'_>,
) -> Expr {
    let ty = operand.ty.clone();
    match fold::value(&operand).map(|value| fold::unary(operator, &ty, value)) {
        Some(Ok(value)) => literal(value, ty, span),
        Some(Err(kind)) => reporter.refuse(constant_fault(kind, span)),
        None => node(ExprKind::Unary(operator, Box::new(operand)), ty, span),
    }
}

/// `!condition`
pub fn negated(condition: Expr, span: Span, reporter: &mut Reporter<'_>) -> Expr {
    match condition.ty {
        Type::Bool => apply_unary(Unary::Not, condition, span, reporter),
        _ => condition,
    }
}

pub fn apply_binary(
    operator: Binary,
    left: Expr,
    right: Expr,
    ty: Type,
    span: Span,
    reporter: &mut Reporter<'_>,
) -> Expr {
    if left.ty == Type::Unknown || right.ty == Type::Unknown {
        return unknown(span);
    }
    if let Some(b) = fold::value(&right) {
        let a = fold::value(&left);
        match (fold::binary(operator, &ty, a.unwrap_or(&Value::Int(0)), b), a) {
            (Ok(value), Some(_)) => return literal(value, ty, span),
            (Err(kind), Some(_)) => return reporter.refuse(constant_fault(kind, span)),
            (Err(kind), None) if operator != Binary::Subtract => {
                always_faults(kind.message(), span, reporter)
            }
            _ => {}
        }
    }
    node(ExprKind::Binary(operator, Box::new(left), Box::new(right)), ty, span)
}

pub fn always_faults(why: &str, span: Span, reporter: &mut Reporter<'_>) {
    reporter.report(Diagnostic::warning("this always faults", span).label(why));
}

/// A conversion between scalars, made now if the value is known.
pub fn convert(
    expr: Expr,
    conversion: Conversion,
    ty: Type,
    span: Span,
    reporter: &mut Reporter<'_>,
) -> Expr {
    if expr.ty == ty || expr.ty == Type::Unknown {
        return expr;
    }
    let Some(value) = fold::value(&expr) else {
        return node(ExprKind::Convert(conversion, Box::new(expr)), ty, span);
    };
    let error = match (fold::convert(conversion, value, &ty), value, &ty) {
        (Ok(value), ..) => return literal(value, ty, span),
        (_, Value::Int(value), Type::Int(int)) => {
            does_not_fit((*value).into(), *int, span, reporter.files().dialect_at(span))
        }
        (_, Value::Int(value), _) => {
            Diagnostic::error(format!("`{ty}` has no variant with the value {value}"), span)
        }
        (Err(kind), ..) => constant_fault(kind, span),
    };
    reporter.refuse(error)
}

/// `expr` in the type that it has in arithmetic.
pub fn promote(expr: Expr, reporter: &mut Reporter<'_>) -> Expr {
    let (ty, span) = (promoted(&expr.ty), expr.span);
    convert(expr, Conversion::Checked, ty, span, reporter)
}

/// `value`, if `int` can hold it.
pub(super) fn fit(value: i128, int: Int) -> Option<i64> {
    i64::try_from(value).ok().filter(|value| int.range().contains(value))
}

pub fn does_not_fit(value: i128, int: Int, span: Span, dialect: Dialect) -> Diagnostic {
    let (name, range) = (type_name(&Type::Int(int), dialect), int.range());
    let error = Diagnostic::error(format!("{value} does not fit in `{name}`"), span)
        .label(format!("`{name}` holds {} to {}", range.start(), range.end()));
    let wider = [Int::U32, Int::I64].into_iter().find(|wider| fit(value, *wider).is_some());
    let hint = wider.map(|wider| match int {
        Int::I32 => {
            format!("give it the type `{}`, or write `as int` to keep its low bits", wider.name())
        }
        _ => format!("`as {name}` keeps its low bits"),
    });
    error.hint_if(hint.map(|hint| dialect.advise(hint, Advice::TooLarge)))
}

pub fn constant_fault(kind: FaultKind, span: Span) -> Diagnostic {
    Diagnostic::error(format!("{kind} in a constant expression"), span)
        .label("this would always fault")
}
