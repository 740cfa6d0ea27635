//! Changes of type: those that happen by themselves, and `as`.

use super::expr::{Operand, Want};
use super::fractions::lost_fraction;
use super::operators::shifts_into_sign;
use super::untyped::{constant_fault, does_not_fit};
use super::{Checker, fold, literal, node, type_name, unknown};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::{Advice, Dialect, tree};
use crate::typed::{Conversion, Expr, ExprKind, Int, Type, Value};

/// The hint for a quotient of `i64`s or of durations, where a `float` is wanted.
pub(super) const WIDE_QUOTIENT: &str = "`/` has dropped the fraction, so convert with `as` first; a duration in seconds is `(d / 1us) as float / 1e6`";

/// The type that values of `ty` have in arithmetic.
pub(super) fn promoted(ty: &Type) -> Type {
    match ty {
        Type::Int(int) if int.bits() < 32 => Type::INT,
        _ => ty.clone(),
    }
}

/// The type of an operation on two numbers, unless it needs `as`.
pub(super) fn common_number(a: &Type, b: &Type) -> Option<Type> {
    use Int::*;
    match (a, b) {
        (Type::Int(I64), Type::Float) | (Type::Float, Type::Int(I64)) => None,
        (Type::Float, Type::Float | Type::Int(_)) | (Type::Int(_), Type::Float) => {
            Some(Type::Float)
        }
        (Type::Int(I64), Type::Int(_)) | (Type::Int(_), Type::Int(I64)) => Some(Type::I64),
        (Type::Int(U32), Type::Int(other)) | (Type::Int(other), Type::Int(U32)) => {
            (!other.is_signed()).then_some(Type::U32)
        }
        (Type::Int(_), Type::Int(_)) => Some(Type::INT),
        _ => None,
    }
}

/// All of an array, list, view or text, as the view type `ty`.
pub(super) fn whole_view(expr: Expr, ty: Type) -> Expr {
    let span = expr.span;
    if expr.ty == ty { expr } else { node(ExprKind::Slice(Box::new(expr), None, None), ty, span) }
}

fn too_large_for_float(span: Span, dialect: Dialect) -> Diagnostic {
    let title = format!("this integer does not fit in `{}`", dialect.int_name());
    Diagnostic::error(title, span).hint(match dialect {
        Dialect::Puce => {
            "a `float` is written with a point or an exponent, as in `4e9`, or made with `as float`"
        }
        Dialect::Algo => "a `réel` is written with a point or an exponent, as in `4e9`",
    })
}

impl<'a> Checker<'a> {
    /// `operand` as it is stored, passed or returned as a `ty`.
    pub(super) fn coerce(&mut self, operand: Operand, ty: &Type) -> Expr {
        let span = operand.span();
        let expr = match (operand, ty) {
            (_, Type::Unknown) => return unknown(span),
            (Operand::Untyped(value), Type::Int(int)) => self.settle(value, *int),
            (Operand::Untyped(value), Type::Float)
                if value.exact().is_some_and(|it| i32::try_from(it).is_err()) =>
            {
                return self.refuse(too_large_for_float(span, self.dialect_at(span)));
            }
            (Operand::Untyped(value), _) => self.settle(value, Int::I32),
            (Operand::Typed(expr), _) => expr,
        };
        match (&expr.ty, ty) {
            (Type::Unknown | Type::Never, _) => expr,
            (from, to) if from == to => expr,
            (Type::Int(from), Type::Int(to)) => {
                if (*from, *to) == (Int::I32, Int::U32) && shifts_into_sign(&expr) {
                    let warning = Diagnostic::warning("this faults when its top bit is set", span)
                        .label("an `int`, which is then negative");
                    self.report(warning.hint("keep its bits with `(…) as u32`"));
                }
                self.convert(expr, Conversion::Checked, ty.clone(), span)
            }
            (Type::Int(from), Type::Float) if *from != Int::I64 => match self.division_at(span) {
                Some(division) => self.refuse(lost_fraction(division, span, self.dialect_at(span))),
                None => self.convert(expr, Conversion::Checked, Type::Float, span),
            },
            (from, Type::Text | Type::View(_)) if from.item() == ty.item() => {
                whole_view(expr, ty.clone())
            }
            (from, Type::Buffer(capacity)) if from.item() == Some(&Type::U8) => {
                self.owned_text(expr, *capacity)
            }
            (Type::Text, Type::Array(item, length)) if **item == Type::U8 => {
                match fold::value(&expr) {
                    Some(Value::Text(text)) if text.len() == *length as usize => {
                        let bytes = text.iter().map(|byte| Value::Int((*byte).into())).collect();
                        self.materialise(Value::Items(bytes), ty.clone(), span)
                    }
                    _ => self.mismatch(&expr, ty),
                }
            }
            _ => self.mismatch(&expr, ty),
        }
    }

    pub(super) fn mismatch(&mut self, found: &Expr, wanted: &Type) -> Expr {
        let text = self.quote(found.span, "x");
        let is_literal =
            fold::value(found).is_some() && text.starts_with(|first: char| first.is_ascii_digit());
        let operand = if text.contains(' ') && !text.starts_with('(') {
            format!("({text})")
        } else {
            text.clone()
        };
        let is_quotient = self.division_at(found.span).is_some();
        let dialect = self.dialect_at(found.span);
        let hint = match (&found.ty, wanted) {
            (Type::Float, Type::Int(_))
                if self.sources.text(found.span).starts_with("math.round(") =>
            {
                Some(format!("add `as {wanted}` after it"))
            }
            (Type::Int(_), Type::Float) if is_quotient => {
                Some(dialect.advise(WIDE_QUOTIENT, Advice::NoDurations))
            }
            (Type::Int(_), Type::Duration) if is_quotient => {
                Some("give it a unit before the division drops its fraction: `1s / n`".to_owned())
            }
            (Type::Int(_), Type::Text | Type::Buffer(_)) if text.starts_with('\'') => Some(
                "a character in single quotes is a number; text goes in double quotes".to_owned(),
            ),
            (Type::Float, Type::Int(_)) => Some(dialect.advise(
                format!("`{operand} as {wanted}` drops the fraction, and `math.round` rounds it"),
                Advice::DeclareAsReal,
            )),
            (Type::Int(_), Type::Float | Type::Enum(_))
            | (Type::Bool | Type::Enum(_), Type::Int(_)) => {
                Some(dialect.advise(
                    format!("convert it with `{operand} as {wanted}`"),
                    Advice::NoDurations,
                ))
            }
            (Type::Int(_), Type::Bool) if is_literal => Some("write `true` or `false`".to_owned()),
            (Type::Int(_), Type::Bool) => {
                Some(format!("a number is never true or false; compare it: `{operand} != 0`"))
            }
            (Type::Int(_) | Type::Float, Type::Duration) if is_literal => {
                Some(format!("give it a unit: `{text}ms` or `{text}s`"))
            }
            (Type::Int(_), Type::Duration) => Some(format!("give it a unit: `{operand} * 1ms`")),
            (Type::Duration, Type::Int(_)) => Some(
                dialect
                    .advise(format!("divide it by a unit: `{operand} / 1ms`"), Advice::NoDurations),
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
        let error = Diagnostic::error(title, found.span);
        self.refuse(error.hint_if(hint))
    }

    /// A conversion between scalars, made now if the value is known.
    pub(super) fn convert(
        &mut self,
        expr: Expr,
        conversion: Conversion,
        ty: Type,
        span: Span,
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
                does_not_fit((*value).into(), *int, span, self.dialect_at(span))
            }
            (_, Value::Int(value), _) => {
                Diagnostic::error(format!("`{ty}` has no variant with the value {value}"), span)
            }
            (Err(kind), ..) => constant_fault(kind, span),
        };
        self.refuse(error)
    }

    /// `expr` in the type that it has in arithmetic.
    pub(super) fn promote(&mut self, expr: Expr) -> Expr {
        let (ty, span) = (promoted(&expr.ty), expr.span);
        self.convert(expr, Conversion::Checked, ty, span)
    }

    pub(super) fn cast(
        &mut self,
        value: &'a tree::Expr,
        written: &'a tree::Type,
        span: Span,
    ) -> Expr {
        let ty = self.written_type(written);
        self.accept_loss(span);
        let value = match self.valued(value, Want::Like(&ty)) {
            _ if ty == Type::Unknown => return unknown(span),
            Operand::Typed(value) => value,
            Operand::Untyped(value) => self.settle_for_cast(value, &ty),
        };
        let result = match (&value.ty, &ty) {
            (Type::Unknown, _) => value,
            (from, to) if from == to && !to.is_aggregate() => value,
            (Type::Int(_), Type::Int(_)) => self.convert(value, Conversion::Wrapping, ty, span),
            (Type::Int(_), Type::Float | Type::Enum(_)) | (Type::Float, Type::Int(_)) => {
                self.convert(value, Conversion::Checked, ty, span)
            }
            (Type::Bool | Type::Enum(_), Type::Int(_)) => {
                let number = self.convert(value, Conversion::Checked, Type::INT, span);
                self.convert(number, Conversion::Wrapping, ty, span)
            }
            (from, to) => {
                let hint = match (from, to) {
                    (Type::Int(_), Type::Bool) => "compare it with zero: `x != 0`",
                    (Type::Duration, Type::Float) => "count its units first: `(d / 1us) as float`",
                    (Type::Duration, _) => {
                        "divide it by a unit: `d / 1ms` is its whole milliseconds"
                    }
                    (_, Type::Duration) => "multiply an integer by a unit: `n * 1ms`",
                    (_, Type::Text | Type::Buffer(_)) => "put it in a text literal: `\"{x}\"`",
                    (Type::Text | Type::Buffer(_), _) => {
                        "`parse_int()` and `parse_float()` read a number from text"
                    }
                    (Type::Bool | Type::Enum(_), Type::Float) => "write `as int as float`",
                    _ => {
                        "`as` converts between numbers, from `bool` to an integer, and between enums and integers"
                    }
                };
                self.refuse(
                    Diagnostic::error(format!("`as` cannot turn `{from}` into `{to}`"), span)
                        .hint(hint),
                )
            }
        };
        Expr { span, ..result }
    }

    /// The one type that several values, such as the branches of an `if`, can all take.
    pub(super) fn common_type<'o>(
        &self,
        operands: impl Iterator<Item = &'o Operand>,
        want: Want<'_>,
    ) -> Type {
        let mut common = Type::Never;
        let mut has_untyped = false;
        for operand in operands {
            has_untyped |= operand.ty().is_none();
            common = match (&common, operand.ty().unwrap_or(&Type::Never)) {
                (_, Type::Unknown) => return Type::Unknown,
                (Type::Never, ty)
                    if has_untyped && !matches!(ty, Type::Int(_) | Type::Float | Type::Never) =>
                {
                    Type::INT
                }
                (Type::Never, ty) => ty.clone(),
                (so_far, ty) if so_far == ty => continue,
                (so_far, ty) if so_far.is_text() && ty.is_text() => Type::Text,
                (so_far, ty) => match (so_far.item(), common_number(so_far, ty)) {
                    (Some(item), _)
                        if so_far.item() == ty.item() && (so_far.is_view() || ty.is_view()) =>
                    {
                        Type::View(item.clone().into())
                    }
                    (_, Some(number)) => number,
                    _ => continue,
                },
            };
        }
        match (common, want.ty()) {
            (Type::Never, Some(wide @ Type::Int(Int::U32 | Int::I64))) if has_untyped => {
                wide.clone()
            }
            (Type::Never, _) if has_untyped => Type::INT,
            (ty, _) if has_untyped => promoted(&ty),
            (ty, _) => ty,
        }
    }
}
