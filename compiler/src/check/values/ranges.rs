//! The values that an integer expression can have, and the mistakes that those show.

use super::fold;
use crate::check::report::Reporter;
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::typed::{Binary, Compare, Expr, ExprKind, Type, Unary, Value};

/// The least and greatest values that an integer expression can have.
fn range_of(expr: &Expr) -> (i64, i64) {
    let Type::Int(int) = expr.ty else { return (0, 1) };
    let whole = (*int.range().start(), *int.range().end());
    match &expr.kind {
        ExprKind::Literal(Value::Int(value)) => (*value, *value),
        ExprKind::Convert(_, inner) if matches!(inner.ty, Type::Int(_)) => Some(range_of(inner))
            .filter(|(low, high)| whole.0 <= *low && *high <= whole.1)
            .unwrap_or(whole),
        ExprKind::Unary(Unary::Complement, inner) => {
            let (low, high) = range_of(inner);
            (int.wrap(!high), int.wrap(!low))
        }
        ExprKind::Binary(Binary::And, left, right) => {
            let masks = [range_of(left), range_of(right)].into_iter().filter(|(low, _)| *low >= 0);
            masks.map(|(_, high)| (0, high)).min().unwrap_or(whole)
        }
        _ => whole,
    }
}

/// Whether `expr` is an `&`, a `|` or a `^`, so that what it is compared with is a mask.
pub fn combines_bits(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Binary(Binary::And | Binary::Or | Binary::Xor, ..))
}

/// Whether an `int` is put together with a shift that moves a byte's top bit into its sign.
pub fn shifts_into_sign(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Binary(Binary::Or | Binary::Xor | Binary::Add, left, right) => {
            shifts_into_sign(left) || shifts_into_sign(right)
        }
        ExprKind::Binary(Binary::ShiftLeft, value, count) => {
            matches!(
                (range_of(value), fold::integer(count)),
                ((0, 0xFF), Some(24)) | ((0, 0xFFFF), Some(16))
            )
        }
        _ => false,
    }
}

/// Reports an `==` or a `!=` whose sides have no value in common.
pub fn check_undecided(
    comparison: Compare,
    left: &Expr,
    right: &Expr,
    span: Span,
    reporter: &mut Reporter<'_>,
) {
    let (a, b) = (range_of(left), range_of(right));
    if a.0 <= b.1 && b.0 <= a.1 {
        return;
    }
    let shown =
        |(low, high)| if low == high { format!("{low}") } else { format!("{low} to {high}") };
    let error = Diagnostic::error(
        format!("this comparison is always {}", comparison == Compare::NotEqual),
        span,
    )
    .label(format!("the left side is {}, and the right side is {}", shown(a), shown(b)));
    let is_flipped =
        [left, right].iter().any(|side| matches!(side.kind, ExprKind::Unary(Unary::Complement, _)));
    let hint = "`~` flips all 32 bits; keep the low ones with `~x as u8` or `~x & 0xFF`";
    reporter.report(error.hint_if(is_flipped.then_some(hint)));
}
