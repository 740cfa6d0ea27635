//! Changes of type: those that happen by themselves, and `as`.

use super::checker::BodyChecker;
use crate::check::constants::materialise;
use crate::check::nodes::{unknown, whole_view};
use crate::check::values::{
    Operand, Want, convert, fold, lost_fraction, mismatch, shifts_into_sign, too_large_for_float,
};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::tree;
use crate::typed::{Conversion, Expr, Int, Type, Value};

impl<'a> BodyChecker<'_, 'a> {
    /// `operand` as it is stored, passed or returned as a `ty`.
    pub(super) fn coerce(&mut self, operand: Operand, ty: &Type) -> Expr {
        let span = operand.span();
        let expr = match (operand, ty) {
            (_, Type::Unknown) => return unknown(span),
            (Operand::Untyped(value), Type::Int(int)) => value.settle(*int, &mut self.db.reporter),
            (Operand::Untyped(value), Type::Float)
                if value.exact().is_some_and(|it| i32::try_from(it).is_err()) =>
            {
                return self.refuse(too_large_for_float(span, self.files().dialect_at(span)));
            }
            (Operand::Untyped(value), _) => value.settle(Int::I32, &mut self.db.reporter),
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
                convert(expr, Conversion::Checked, ty.clone(), span, &mut self.db.reporter)
            }
            (Type::Int(from), Type::Float) if *from != Int::I64 => {
                match self.db.fractions.division_at(span) {
                    Some(division) => {
                        self.refuse(lost_fraction(division, span, self.files().dialect_at(span)))
                    }
                    None => {
                        convert(expr, Conversion::Checked, Type::Float, span, &mut self.db.reporter)
                    }
                }
            }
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
                        materialise(self.db, Value::Items(bytes), ty.clone(), span)
                    }
                    _ => self.mismatch(&expr, ty),
                }
            }
            _ => self.mismatch(&expr, ty),
        }
    }

    pub(super) fn mismatch(&mut self, found: &Expr, wanted: &Type) -> Expr {
        let is_quotient = self.db.fractions.division_at(found.span).is_some();
        self.refuse(mismatch(found, wanted, is_quotient, self.files()))
    }

    pub(super) fn cast(
        &mut self,
        value: &'a tree::Expr,
        written: &'a tree::Type,
        span: Span,
    ) -> Expr {
        let ty = self.written_type(written);
        self.db.fractions.accept_loss(span);
        let value = match self.valued(value, Want::Like(&ty)) {
            _ if ty == Type::Unknown => return unknown(span),
            Operand::Typed(value) => value,
            Operand::Untyped(value) => value.settle_for_cast(&ty, &mut self.db.reporter),
        };
        let result = match (&value.ty, &ty) {
            (Type::Unknown, _) => value,
            (from, to) if from == to && !to.is_aggregate() => value,
            (Type::Int(_), Type::Int(_)) => {
                convert(value, Conversion::Wrapping, ty, span, &mut self.db.reporter)
            }
            (Type::Int(_), Type::Float | Type::Enum(_)) | (Type::Float, Type::Int(_)) => {
                convert(value, Conversion::Checked, ty, span, &mut self.db.reporter)
            }
            (Type::Bool | Type::Enum(_), Type::Int(_)) => {
                let number =
                    convert(value, Conversion::Checked, Type::INT, span, &mut self.db.reporter);
                convert(number, Conversion::Wrapping, ty, span, &mut self.db.reporter)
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
}
