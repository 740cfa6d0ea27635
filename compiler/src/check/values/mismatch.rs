//! What to say about a value of the wrong type.

use super::fold;
use super::operand::Operand;
use crate::check::report::Files;
use crate::check::wording::type_name;
use crate::diagnostic::{Diagnostic, Topic};
use crate::source::Span;
use crate::syntax::tree::BinaryOp;
use crate::syntax::{Advice, Dialect};
use crate::typed::{Expr, Int, Type, Value};

/// The hint for a quotient of `i64`s or of durations, where a `float` is wanted.
const WIDE_QUOTIENT: &str = "`/` has dropped the fraction, so convert with `as` first; a duration in seconds is `(d / 1us) as float / 1e6`";

pub fn too_large_for_float(span: Span, dialect: Dialect) -> Diagnostic {
    let title = format!("this integer does not fit in `{}`", dialect.int_name());
    Diagnostic::error(title, span).hint(match dialect {
        Dialect::Puce => {
            "a `float` is written with a point or an exponent, as in `4e9`, or made with `as float`"
        }
        Dialect::Algo => "a `réel` is written with a point or an exponent, as in `4e9`",
    })
}

/// The error for a value that is not of the `wanted` type, and may be a quotient.
pub fn mismatch(found: &Expr, wanted: &Type, is_quotient: bool, files: &Files<'_>) -> Diagnostic {
    let text = files.quote(found.span, "x");
    let is_literal =
        fold::value(found).is_some() && text.starts_with(|first: char| first.is_ascii_digit());
    let operand = if text.contains(' ') && !text.starts_with('(') {
        format!("({text})")
    } else {
        text.clone()
    };

    let dialect = files.dialect_at(found.span);
    let hint = match (&found.ty, wanted) {
        (Type::Float, Type::Int(_)) if files.text(found.span).starts_with("math.round(") => {
            Some(format!("add `as {wanted}` after it"))
        }
        (Type::Int(_), Type::Float) if is_quotient => {
            Some(dialect.advise(WIDE_QUOTIENT, Advice::NoDurations))
        }
        (Type::Int(_), Type::Duration) if is_quotient => {
            Some("give it a unit before the division drops its fraction: `1s / n`".to_owned())
        }
        (Type::Int(_), Type::Text | Type::Buffer(_)) if text.starts_with('\'') => {
            Some("a character in single quotes is a number; text goes in double quotes".to_owned())
        }
        (Type::Float, Type::Int(_)) => Some(dialect.advise(
            format!("`{operand} as {wanted}` drops the fraction, and `math.round` rounds it"),
            Advice::DeclareAsReal,
        )),
        (Type::Int(_), Type::Float | Type::Enum(_))
        | (Type::Bool | Type::Enum(_), Type::Int(_)) => Some(
            dialect.advise(format!("convert it with `{operand} as {wanted}`"), Advice::NoDurations),
        ),
        (Type::Int(_), Type::Bool) if is_literal => Some("write `true` or `false`".to_owned()),
        (Type::Int(_), Type::Bool) => {
            Some(format!("a number is never true or false; compare it: `{operand} != 0`"))
        }
        (Type::Int(_) | Type::Float, Type::Duration) if is_literal => {
            Some(format!("give it a unit: `{text}ms` or `{text}s`"))
        }
        (Type::Int(_), Type::Duration) => Some(format!("give it a unit: `{operand} * 1ms`")),
        (Type::Duration, Type::Int(_)) => Some(
            dialect.advise(format!("divide it by a unit: `{operand} / 1ms`"), Advice::NoDurations),
        ),
        (Type::Text, Type::Int(_)) if matches!(fold::value(found), Some(Value::Text(text)) if text.len() == 1) => {
            Some("one character is written in single quotes, as in `'a'`".to_owned())
        }
        (Type::Text | Type::Buffer(_), Type::Int(_)) => {
            Some(format!("`{operand}.parse_int()` reads a number from text"))
        }
        (Type::Text | Type::Buffer(_), Type::Float) => {
            Some(format!("`{operand}.parse_float()` reads a number from text"))
        }
        (
            Type::Int(_) | Type::Float | Type::Bool | Type::Enum(_) | Type::Fault,
            Type::Text | Type::Buffer(_),
        ) => Some(format!("`\"{{{text}}}\"` makes text of it")),
        (Type::Function(signature), _) if signature.result == *wanted => {
            Some(format!("to call it, write `{text}(…)`"))
        }
        (from, Type::Array(..))
            if from.item() == wanted.item() && !matches!(from, Type::Array(..)) =>
        {
            Some("`copy_from` copies the items into an array".to_owned())
        }
        (Type::Array(item, length), Type::View(_) | Type::Text)
            if matches!(
                (&**item, wanted.item()),
                (Type::Int(_), Some(Type::Int(_) | Type::Float))
            ) =>
        {
            wanted.item().map(|item| {
                format!("items are never converted; declare the array as `[{item}; {length}]`")
            })
        }
        (from, Type::List(..)) if from.item() == wanted.item() => {
            Some("only a literal becomes a list; `push` the items one by one".to_owned())
        }
        (from, to) if from.to_string() == to.to_string() => {
            Some("these are two declarations of one name".to_owned())
        }
        _ => None,
    };
    let found_name = if found.ty == Type::Unit {
        "no value".to_owned()
    } else {
        format!("`{}`", type_name(&found.ty, dialect))
    };
    let title = format!("expected `{}`, found {found_name}", type_name(wanted, dialect));
    Diagnostic::error(title, found.span).about(Topic::Mismatch).hint_if(hint)
}

/// The error for an operator that does not apply to its operands, of which one may be a quotient.
pub fn misfit(
    op: BinaryOp,
    op_span: Span,
    left: &Operand,
    right: &Operand,
    is_quotient: bool,
    dialect: Dialect,
) -> Diagnostic {
    let (a, b, symbol) = (left.shown_type(), right.shown_type(), op.symbol());
    let either = |test: fn(&Type) -> bool| test(a) || test(b);
    let are_numbers = [a, b].iter().all(|ty| matches!(ty, Type::Int(_) | Type::Float));
    let hint = if are_numbers && either(|ty| *ty == Type::Float) && op == BinaryOp::Rem {
        Some("for the remainder of floats, write `a - b * math.trunc(a / b)`")
    } else if are_numbers && either(|ty| *ty == Type::Float) && op == BinaryOp::BitXor {
        Some("`^` is exclusive or; a power is `math.pow(a, b)`")
    } else if are_numbers && either(|ty| *ty == Type::Float) {
        either(|ty| *ty == Type::I64).then_some(match is_quotient {
            true => WIDE_QUOTIENT,
            false => "a `float` cannot hold every `i64`; convert one side with `as`",
        })
    } else if are_numbers && either(|ty| matches!(ty, Type::Int(Int::U32))) {
        Some("`u32` wraps and has no sign, so say which arithmetic you mean: `as u32` or `as int`")
    } else if either(|ty| *ty == Type::Duration) && either(|ty| *ty == Type::Float) {
        Some("a duration is multiplied and divided by integers: `(seconds * 1000.0) as int * 1ms`")
    } else if either(|ty| *ty == Type::Duration) && either(|ty| matches!(ty, Type::Int(_))) {
        Some("give the number a unit, as in `500ms` or `n * 1ms`, or divide the duration by one")
    } else if either(Type::is_text) && op == BinaryOp::Add {
        Some("join text with `\"{a}{b}\"`, or `append` to a `string<N>`")
    } else if either(Type::is_text) && either(|ty| matches!(ty, Type::Int(_))) && op.is_comparison()
    {
        Some("one character is written in single quotes, as in `'a'`")
    } else if either(|ty| *ty == Type::Fault) {
        Some("compare its kind: `error.kind == ErrorKind.Overflow`")
    } else if either(|ty| matches!(ty, Type::Bool | Type::Enum(_)))
        && (a == b || either(|ty| matches!(ty, Type::Int(_))))
    {
        Some("`as int` makes a number of a `bool` or an enum")
    } else {
        None
    };
    // Only a duration, or a quotient of two, can be a misfit in the French dialect.
    let hint = hint.map(|hint| dialect.advise(hint, Advice::NoDurations));
    let (is_alike, a, b) = (a == b, type_name(a, dialect), type_name(b, dialect));
    let error = if is_alike {
        Diagnostic::error(format!("`{symbol}` does not apply to `{a}`"), op_span)
    } else {
        Diagnostic::error(format!("`{symbol}` does not apply to `{a}` and `{b}`"), op_span)
            .related(left.span(), format!("`{a}`"))
            .related(right.span(), format!("`{b}`"))
    };
    error.hint_if(hint)
}
